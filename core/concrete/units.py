"""Units, named in plain ASCII ("kg/m3", "1e-12 m2/s"), and conversion between them."""

import re
import tomllib
from functools import cache
from typing import Any, TypeVar

from core.common.formatting import number, superscript
from core.concrete.meanings import Meaning
from resources import RESOURCES

AMOUNT_KINDS = ("mass", "share", "batch", "volume", "dose", None)
"""The kinds of unit in which an ingredient can be given."""
_Values = TypeVar("_Values")


@cache
def _tables() -> dict[str, dict[str, Any]]:
    return tomllib.loads((RESOURCES / "units.toml").read_text(encoding="utf-8"))


def spellings() -> dict[str, str]:
    """For each unit, a regular expression for the ways in which people write it."""
    return _tables()["spellings"]


def _measure(unit: str | None) -> tuple[str, float] | None:
    """The kind of thing that a unit measures, and its size."""
    scaled = re.fullmatch(r"(1e-?\d{1,2}) (.+)", unit or "")
    for kind, sizes in _tables()["sizes"].items():
        if unit in sizes:
            return kind, sizes[unit]
        if scaled and scaled[2] in sizes:
            return kind, float(f"{float(scaled[1]) * sizes[scaled[2]]:.15g}")
    return None


def kind_of(unit: str | None) -> str | None:
    """ "mass", "share", "time" and so on, or None for a unit that converts to no other."""
    if unit in _tables()["temperatures"]:
        return "temperature"
    measure = _measure(unit)
    return measure[0] if measure else None


@cache
def units_for(meaning: Meaning | None) -> list[str]:
    """The units that a column with this meaning can be in."""
    every = list(dict.fromkeys([*(unit for sizes in _tables()["sizes"].values() for unit in sizes), *spellings()]))
    if meaning is None or meaning.key == "other_result":
        return every
    if meaning.is_amount:
        # A density's units convert to kg/m³, but no amount is given in them.
        return [unit for unit in every if kind_of(unit) in AMOUNT_KINDS and unit not in ("g/cm3", "lb/ft3")]
    return [unit for unit in every if convertible(unit, meaning.unit)]


def factor(source: str | None, target: str | None) -> float | None:
    """What to multiply by to go from one unit to the other, or None if they measure different things.

    A share converts to a pure number (45% is 0.45), but a number with no unit is not taken for a share.
    """
    if (source or "") == (target or ""):
        return 1.0
    old = _measure(source)
    new = _measure(target or "fraction")
    return old[1] / new[1] if old and new and old[0] == new[0] else None


def convert(values: _Values, source: str | None, target: str | None) -> _Values | None:
    """A number or an array in another unit. Unlike `factor`, this also serves temperatures."""
    given: Any = values
    if (by := factor(source, target)) is not None:
        return given * by
    scales = _tables()["temperatures"]
    if source in scales and target in scales:
        return (given + scales[source][0]) * scales[source][1] / scales[target][1] - scales[target][0]
    return None


def convertible(source: str | None, target: str | None) -> bool:
    return convert(1.0, source, target) is not None


@cache
def pretty(unit: str | None) -> str:
    """The unit as it is printed: kg/m³, ×10⁻¹² m²/s."""
    text = re.sub(r"1e(-?\d+)", lambda power: f"×10{superscript(int(power[1]))}", unit or "")
    text = re.sub(r"(?<=[a-z])[23]", lambda power: superscript(int(power[0])), text)
    text = text.replace("100kg", "100 kg")
    return text.replace("deg", "°").replace("ohm.", "Ω·").replace("fraction", "").replace("um", "µm")


def quantity(value: float | None, unit: str | None, digits: int = 3) -> str:
    """A number with its unit: "3592 C"."""
    return f"{number(value, digits)} {pretty(unit)}".strip()
