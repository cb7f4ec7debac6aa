"""Units, named in plain ASCII ("kg/m3", "1e-12 m2/s"), and conversion between them."""

import re
import tomllib
from functools import cache

from core.common.formatting import number, superscript
from resources import RESOURCES


@cache
def _kinds() -> dict[str, dict[str, float]]:
    return tomllib.loads((RESOURCES / "units.toml").read_text(encoding="utf-8"))


def factor(source: str | None, target: str | None) -> float | None:
    """What to multiply by to go from one unit to the other, or None if they measure different things."""
    if (source or "") == (target or ""):
        return 1.0
    for sizes in _kinds().values():
        if source in sizes and target in sizes:
            return sizes[source] / sizes[target]
    return None


def pretty(unit: str | None) -> str:
    """The unit as it is printed: kg/m³, ×10⁻¹² m²/s."""
    text = re.sub(r"1e(-?\d+)", lambda power: f"×10{superscript(int(power[1]))}", unit or "")
    text = re.sub(r"(?<=[a-z])[23]", lambda power: superscript(int(power[0])), text)
    return text.replace("degC", "°C").replace("ohm.", "Ω·").replace("fraction", "")


def quantity(value: float | None, unit: str | None, digits: int = 3) -> str:
    """A number with its unit: "3592 C"."""
    return f"{number(value, digits)} {pretty(unit)}".strip()
