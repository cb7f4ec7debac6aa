"""The system of units in which the laboratory reads its numbers.

Like a locale, it is chosen once for the whole program, and it bears only on what is shown and typed. Models, records
and the tables that Chlorcast reads back stay in the data's own units. Until a system is chosen, nothing is converted.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, TypeVar

from core.common.formatting import given, number
from core.concrete.columns import ColumnSpec
from core.concrete.units import convert, pretty

UnitSystem = Literal["si", "us"]
SYSTEMS: dict[UnitSystem, str] = {"si": "SI (kg/m³, MPa, mm)", "us": "US customary (lb/yd³, psi, in)"}
CONVERTED_DIGITS = 4
TYPED_DIGITS = 6

_SI_TO_US = {
    "kg/m3": "lb/yd3",
    "MPa": "psi",
    "GPa": "ksi",
    "mm": "in",
    "degC": "degF",
    "degC difference": "degF difference",
    "kg": "lb",
    "l/m3": "gal/yd3",
    "ml/m3": "oz/yd3",
    "ml/100kg": "oz/cwt",
    "L": "ft3",
    "per m3": "per yd3",
    "per tonne": "per ton",
}
_COUNTERPARTS: dict[UnitSystem, dict[str, str]] = {
    "us": _SI_TO_US | {"kPa": "psi", "kgf/cm2": "psi", "cm": "in", "ml/kg": "oz/cwt", "l/100kg": "oz/cwt"},
    "si": {us: si for si, us in _SI_TO_US.items()} | {"ksi": "MPa", "lb/ft3": "kg/m3"},
}
_OWN_FACTORS: dict[tuple[str | None, str | None], float] = {
    ("degC difference", "degF difference"): 1.8,
    ("L", "ft3"): 1 / 28.316846592,
    ("per m3", "per yd3"): 0.7645549,
    ("per tonne", "per ton"): 0.9071847,
}
"""Those of the units that the program gives, but reads in no column."""
_Values = TypeVar("_Values")

_system: UnitSystem | None = None


def use_units(system: UnitSystem | None) -> None:
    global _system
    _system = system


def chosen_units() -> UnitSystem:
    """For the program's own quantities, which are in SI units until a system is chosen."""
    return _system or "si"


@contextmanager
def units_in_use(system: UnitSystem | None) -> Iterator[None]:
    before = _system
    use_units(system)
    try:
        yield
    finally:
        use_units(before)


def system_of(columns: Iterable[ColumnSpec]) -> UnitSystem:
    """That in which most of these columns are."""
    units = [spec.unit for spec in columns]
    in_us = sum(unit in _COUNTERPARTS["si"] for unit in units)
    in_si = sum(unit in _COUNTERPARTS["us"] for unit in units)
    return "us" if in_us > in_si else "si"


def display_unit(unit: str | None) -> str | None:
    if _system is None or unit is None:
        return unit
    return _COUNTERPARTS[_system].get(unit, unit)


def is_converted(unit: str | None) -> bool:
    return display_unit(unit) != unit


def difference(unit: str | None) -> str | None:
    """The unit of an error, a change or a standard deviation: 5 °C warmer is 9 °F warmer, and not 41."""
    return f"{unit} difference" if unit in ("degC", "degF") else unit


def si_unit_printed_as(words: str) -> str | None:
    """Of those that have a counterpart."""
    return next((unit for unit in _SI_TO_US if pretty(unit) == words), None)


def to_display(values: _Values, unit: str | None) -> _Values:
    """A number or an array, from `unit` to the one in which it is shown."""
    return _converted(values, unit, display_unit(unit))


def from_display(value: float, unit: str | None) -> float:
    """What the user typed, to `unit`. It is rounded, so that it can be read in a field if the units are switched."""
    if not is_converted(unit):
        return value
    return float(f"{_converted(value, display_unit(unit), unit):.{TYPED_DIGITS}g}")


def as_given(value: float, unit: str | None) -> float:
    """A typed or measured value as it is shown: in full in its own unit, and rounded in another."""
    if not is_converted(unit):
        return value
    return float(f"{to_display(value, unit):.{CONVERTED_DIGITS}g}")


def shown(value: float, unit: str | None, digits: int = 3) -> str:
    """A computed number with its unit: "5076 psi"."""
    return f"{number(to_display(value, unit), digits)} {unit_words(unit)}".strip()


def shown_as_given(value: float, unit: str | None) -> str:
    """A typed or measured number with its unit."""
    return f"{given(as_given(value, unit))} {unit_words(unit)}".strip()


def unit_words(unit: str | None) -> str:
    """The unit in which a value in `unit` is shown, as it is printed."""
    return pretty(display_unit(unit)).removesuffix(" difference")


def _converted(values: Any, source: str | None, target: str | None) -> Any:
    if source == target:
        return values
    if (source, target) in _OWN_FACTORS:
        return values * _OWN_FACTORS[source, target]
    if (target, source) in _OWN_FACTORS:
        return values / _OWN_FACTORS[target, source]
    return convert(values, source, target)
