"""What ingredients weigh, emit and cost, from `resources/materials.toml`."""

import tomllib
from functools import cache
from typing import Any

from core.common.settings import Settings, setting
from resources import RESOURCES


class Material(Settings):
    """As the user's own figures, None leaves a figure at its usual value."""

    specific_gravity: float | None = setting(
        None, "Specific gravity", "Its density over that of water, such as 2.65.", ge=0.01, le=10
    )
    co2: float | None = setting(None, "CO₂", "Emitted in making it.", unit="kg/kg", ge=0, le=100)
    cost: float | None = setting(None, "Cost", "In your own currency.", unit="per tonne", ge=0, le=1e12)


@cache
def _tables() -> dict[str, dict[str, Any]]:
    return tomllib.loads((RESOURCES / "materials.toml").read_text(encoding="utf-8"))


def _entry(meaning: str | None) -> dict[str, Any]:
    materials = _tables()["materials"]
    return materials.get(meaning or "", materials["unknown"])


def usual_figures(meaning: str | None) -> dict[str, float]:
    """By the names of the fields of `Material`."""
    return {name: float(_entry(meaning)[name]) for name in Material.model_fields}


def is_assumed(meaning: str | None, figure: str) -> bool:
    """Whether a usual figure is the program's own assumption, and not a published value."""
    return figure == "cost" or figure in _entry(meaning).get("assumed", ())
