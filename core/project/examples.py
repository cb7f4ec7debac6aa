"""The workbooks that ship with the program, as examples and as reference data."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from resources import RESOURCES


@dataclass(frozen=True)
class Example:
    """`reference` marks a table that a laboratory may add its own tests to."""

    key: str
    title: str
    summary: str
    credit: str
    limits: str
    reference: bool
    is_made_up: bool = False

    @property
    def path(self) -> Path:
        return RESOURCES / "examples" / f"{self.key}.xlsx"


@cache
def examples() -> dict[str, Example]:
    entries = tomllib.loads((RESOURCES / "examples" / "examples.toml").read_text(encoding="utf-8"))
    return {key: Example(key, **entry) for key, entry in entries.items()}
