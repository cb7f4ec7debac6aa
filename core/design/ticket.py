"""What the user says of a trial batch. Every figure is kept in SI units."""

from typing import Literal

from pydantic import Field

from core.common.records import Record
from core.common.settings import Settings, setting

MassBasis = Literal["ssd", "dry"]
MASS_BASES: dict[MassBasis, str] = {"ssd": "Saturated surface-dry", "dry": "Oven-dry"}
MOST_MOISTURE = 40.0
"""In percent. Soaked lightweight aggregate holds about 30."""


class TicketMaterial(Settings):
    """What stays the same from one day to the next. None is not known."""

    specific_gravity: float | None = setting(
        None, "Specific gravity", "For an aggregate, saturated and surface-dry.", ge=0.01, le=10
    )
    absorption: float | None = setting(
        None, "Absorption", "Of an aggregate, by its oven-dry mass.", unit="%", ge=0, le=MOST_MOISTURE
    )
    water: float | None = setting(
        None, "Water", "The part of an admixture's mass that is water: 100 less its solids.", unit="%", ge=0, le=100
    )


class Moisture(Settings):
    moisture: float | None = setting(
        None,
        "Moisture",
        "All the water in an aggregate today, by its oven-dry mass. It is 0 if it was dried in the oven.",
        unit="%",
        ge=0,
        le=MOST_MOISTURE,
    )


class TicketSettings(Record):
    """What a project remembers between tickets. `volume` is in litres, and `materials` are by an ingredient's key."""

    volume: float | None = Field(None, gt=0)
    basis: MassBasis = "ssd"
    materials: dict[str, TicketMaterial] = {}


class TicketInputs(Settings):
    """What holds for one ticket, and is never remembered: yesterday's moisture would spoil today's batch unseen."""

    binder: float | None = setting(
        None, "Binder content", "The mix gives proportions, and no masses for a volume.", unit="kg/m³", ge=100, le=1500
    )
    water_binder: float | None = setting(None, "Water/binder", "The mix does not give its water.", ge=0.1, le=2.5)
    sand_share: float | None = setting(
        None,
        "Sand in the aggregate",
        "The mix does not say how much of its aggregate, by mass, is sand.",
        unit="%",
        ge=0,
        le=100,
    )
    air: float | None = setting(None, "Air", "The air expected, for the yield.", unit="%", ge=0, le=30)
    moisture: dict[str, Moisture] = {}
