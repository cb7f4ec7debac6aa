"""What a column can mean. The meanings themselves are data, in `resources/vocabulary.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from resources import RESOURCES

Group = Literal["binder", "water", "aggregate", "admixture", "total", "ratio", "property", "condition", "result"]
TIMES = ("age", "exposure")
STRENGTH = "compressive_strength"
SLUMP = "slump"
"""It is measured on fresh concrete, and so has no age."""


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
    optional
        Many mixes have none of it, so a blank cell means zero.
    category
        Its values are names, even where they look like numbers (cement type 42.5).
    plausible
        The lowest and highest value other than zero that concrete gives, in `unit`.
    names
        Phrases that mean it wherever they stand in a header.
    symbols
        Short forms that mean it only when they are the whole header.
    """

    key: str
    label: str
    group: Group
    unit: str = ""
    essential: bool = False
    chloride: bool = False
    optional: bool = False
    category: bool = False
    plausible: tuple[float, ...] = ()
    names: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()

    @property
    def is_ingredient(self) -> bool:
        return self.group in ("binder", "water", "aggregate", "admixture")

    @property
    def is_amount(self) -> bool:
        """An ingredient, or a total of ingredients."""
        return self.is_ingredient or self.group == "total"


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "vocabulary.toml").read_text(encoding="utf-8"))


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split(",") if phrase.strip())


@cache
def meanings() -> dict[str, Meaning]:
    found = {}
    for key, entry in _vocabulary()["meanings"].items():
        lists: dict[str, Any] = {name: _phrases(entry.get(name, "")) for name in ("names", "symbols")}
        found[key] = Meaning(key, **entry | lists | {"plausible": tuple(entry.get("plausible", ()))})
    return found


@cache
def words(purpose: str) -> tuple[str, ...]:
    """One of the vocabulary's lists of words, such as those that mark a summary row."""
    return _phrases(_vocabulary()["words"][purpose])
