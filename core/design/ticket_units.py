"""The units of a ticket."""

from typing import NamedTuple

from core.figures.display_units import UnitSystem

POUND = 0.45359237
CUBIC_FOOT = 28.316846592
FLUID_OUNCE = 29.5735295625
"""In kg, litres and mL, each by its definition."""


class Unit(NamedTuple):
    """`size` is in the unit that the arithmetic uses."""

    name: str
    size: float = 1.0

    def of(self, value: float) -> float:
        return value / self.size


class TicketUnits(NamedTuple):
    """Sizes are in kg, L, kg/m³, kg/m³ and L/kg. `volumes_in_whole` is the litres in a m³, or the ft³ in a yd³."""

    mass: Unit
    volume: Unit
    content: Unit
    density: Unit
    dose: Unit
    whole: str
    volumes_in_whole: int
    slump: str
    temperature: str
    has_ounces: bool


UNITS: dict[UnitSystem, TicketUnits] = {
    "si": TicketUnits(
        mass=Unit("kg"),
        volume=Unit("L"),
        content=Unit("kg/m³"),
        density=Unit("kg/m³"),
        dose=Unit("mL/100 kg", 1e-5),
        whole="m³",
        volumes_in_whole=1000,
        slump="mm",
        temperature="°C",
        has_ounces=False,
    ),
    "us": TicketUnits(
        mass=Unit("lb", POUND),
        volume=Unit("ft³", CUBIC_FOOT),
        content=Unit("lb/yd³", 1000 * POUND / (27 * CUBIC_FOOT)),
        density=Unit("lb/ft³", 1000 * POUND / CUBIC_FOOT),
        dose=Unit("oz/cwt", FLUID_OUNCE / 1000 / (100 * POUND)),
        whole="yd³",
        volumes_in_whole=27,
        slump="in",
        temperature="°F",
        has_ounces=True,
    ),
}
