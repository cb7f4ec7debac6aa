"""What a column can mean. The meanings themselves are data, in `resources/vocabulary.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Literal

from resources import RESOURCES

Group = Literal["binder", "water", "aggregate", "admixture", "total", "ratio", "property", "condition", "result"]


@dataclass(frozen=True)
class Meaning:
    """A quantity that the program knows.

    Attributes
    ----------
    unit
        The unit in which core reasons about it, or "" for a pure number or a category.
    essential
        A row without it cannot be trained on or predicted (cement, water, age).
    chloride
        It is the result of a chloride test.
    """

    key: str
    label: str
    group: Group
    unit: str = ""
    essential: bool = False
    chloride: bool = False

    @property
    def is_ingredient(self) -> bool:
        return self.group in ("binder", "water", "aggregate", "admixture")


@cache
def meanings() -> dict[str, Meaning]:
    entries = tomllib.loads((RESOURCES / "vocabulary.toml").read_text(encoding="utf-8"))["meanings"]
    return {key: Meaning(key, **entry) for key, entry in entries.items()}
