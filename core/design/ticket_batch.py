"""A recipe scaled to a trial volume and corrected for the day's moisture, as in ACI 211.1."""

from dataclasses import dataclass

from core.common.errors import InputError
from core.design.batching import CUBIC_METRE
from core.design.ticket import MassBasis, Moisture, TicketInputs, TicketMaterial, TicketSettings
from core.design.ticket_recipe import Kind, Line, Recipe

YIELD_TOLERANCE = 0.03


@dataclass(frozen=True)
class Weighing:
    """One line of a batch. Masses are in kg, and the figures that the user gave in percent.

    Attributes
    ----------
    mass
        What goes on the scales.
    free_water
        What it adds to the mixing water. An aggregate that is drier than SSD takes some, so it is negative.
    litres
        Its absolute volume in the concrete.
    """

    line: Line
    mass: float
    litres: float
    free_water: float = 0.0
    absorption: float | None = None
    moisture: float | None = None
    water_content: float | None = None

    @property
    def millilitres(self) -> float:
        return 1000 * self.litres


@dataclass(frozen=True)
class Ticket:
    """`volume` is the trial volume in litres."""

    recipe: Recipe
    volume: float
    basis: MassBasis
    weighings: tuple[Weighing, ...]

    def of_kind(self, kind: Kind) -> list[Weighing]:
        return [each for each in self.weighings if each.line.kind is kind]

    @property
    def mass(self) -> float:
        return sum(each.mass for each in self.weighings)

    @property
    def yield_litres(self) -> float:
        """What the batch makes, with its air."""
        return sum(each.litres for each in self.weighings) / (1 - self.recipe.air / 100)

    @property
    def relative_yield(self) -> float:
        return self.yield_litres / self.volume

    @property
    def density(self) -> float:
        """Of the fresh concrete, in kg/m³."""
        return CUBIC_METRE * self.mass / self.yield_litres

    @property
    def water_binder(self) -> float:
        return self.recipe.mass_of(Kind.WATER) / self.recipe.binder

    def dose(self, line: Line) -> float:
        """In litres for a kilogram of binder."""
        return line.mass / line.specific_gravity / self.recipe.binder


def ticket_of(recipe: Recipe, settings: TicketSettings, inputs: TicketInputs) -> Ticket:
    """An `InputError` has the key of the ingredient at fault, if there is one."""
    assert settings.volume is not None
    cubic_metres = settings.volume / CUBIC_METRE
    weighings = {}
    for line in recipe.lines:
        material = settings.materials.get(line.key, TicketMaterial())
        mass = line.mass * cubic_metres
        if line.kind is Kind.AGGREGATE:
            moisture = inputs.moisture.get(line.key, Moisture()).moisture
            weighings[line] = _aggregate(line, mass, basis_of(line, settings.basis), material.absorption, moisture)
        elif line.kind is Kind.ADMIXTURE:
            water = mass * (material.water or 0) / 100
            weighings[line] = Weighing(line, mass, mass / line.specific_gravity, water, water_content=material.water)
        else:
            weighings[line] = Weighing(line, mass, mass / line.specific_gravity)
    carried = sum(each.free_water for each in weighings.values())
    in_admixtures = sum(each.free_water for line, each in weighings.items() if line.kind is Kind.ADMIXTURE)
    if mixing := mixing_water(recipe):
        mass = weighings[mixing].mass
        if carried > mass:
            raise InputError(
                "The aggregates and admixtures hold more free water than the whole mix has. "
                "Check the moisture, or dry the aggregate."
            )
        # An admixture's water is in that admixture's volume already.
        weighings[mixing] = Weighing(mixing, mass - carried, (mass - in_admixtures) / mixing.specific_gravity)
    return Ticket(recipe, settings.volume, settings.basis, tuple(weighings.values()))


def mixing_water(recipe: Recipe) -> Line | None:
    """The line that takes the corrections: of several, such as water and ice, the largest."""
    waters = [line for line in recipe.lines if line.kind is Kind.WATER]
    return max(waters, key=lambda line: line.mass, default=None)


def basis_of(line: Line, basis: MassBasis) -> MassBasis:
    """A mass that was worked out from a volume and an SSD specific gravity is SSD, whatever the data's are."""
    return "ssd" if line.fills or line.is_by_volume else basis


def _aggregate(line: Line, mass: float, basis: MassBasis, absorption: float | None, moisture: float | None) -> Weighing:
    """With no moisture, it is weighed saturated and surface-dry."""
    if absorption is None and (moisture is not None or basis == "dry"):
        raise InputError(f"The absorption of {line.label} is needed to correct for its water.", line.key)
    A = (absorption or 0) / 100
    MC = A if moisture is None else moisture / 100
    dry = mass if basis == "dry" else mass / (1 + A)
    saturated = dry * (1 + A)
    wet = dry * (1 + MC)
    return Weighing(line, wet, saturated / line.specific_gravity, wet - saturated, absorption, moisture)
