"""A ticket's facts in whole sentences."""

from collections.abc import Iterable

from core.common.formatting import given, one_line
from core.concrete.composition import Assumption
from core.design.ticket_batch import YIELD_TOLERANCE, Ticket
from core.design.ticket_recipe import Kind, Recipe
from core.design.ticket_units import TicketUnits

_BASES = {
    "ssd": "The design masses of aggregate are saturated surface-dry (SSD).",
    "dry": "The design masses of aggregate are oven-dry, and the design water is the free water.",
}
_ASSUMPTIONS = {
    Assumption.CEMENT_IS_THE_REST: "Cement is the rest of the binder.",
    Assumption.RECYCLED_IS_IN_COARSE: "The recycled share is taken out of the coarse aggregate, by mass.",
    Assumption.SHARES_ARE_OF_WHOLE_BINDER: "Shares are of the whole binder.",
    Assumption.DOSES_ARE_OF_BINDER: "Doses are of the whole binder.",
    Assumption.WATER_IS_RATIO_OF_CEMENT: "The water is w/c times the cement alone.",
    Assumption.WATER_CEMENT_IS_WATER_BINDER: "The w/c is taken as water over the whole binder.",
}


def not_weighed(recipe: Recipe, units: TicketUnits) -> list[str]:
    """What the mix may hold that has no line."""
    found = []
    if recipe.unweighed:
        amounts = _listed(f"{spec.header} = {given(value)}" for spec, value in recipe.unweighed)
        found.append(f"Not weighed, since no mass follows from the mix's figure: {amounts}.")
    if recipe.missing:
        found.append(f"Not weighed, since no amount is known for this mix: {_listed(recipe.missing)}.")
    for header, other in recipe.repeats.items():
        found.append(one_line(f"Not weighed again: {header}, which is taken to be {other} in another unit."))
    if recipe.unnamed_binder:
        mass = f"{units.content.of(recipe.unnamed_binder):.0f} {units.content.name}"
        found.append(f"Not weighed: {mass} of the stated binder, which is in none of the mix's ingredients.")
    return found


def cautions(ticket: Ticket) -> list[str]:
    """Those that depend on the day's figures."""
    found = []
    if unmeasured := [each.line.label for each in ticket.of_kind(Kind.AGGREGATE) if each.moisture is None]:
        found.append(f"No moisture correction for {_listed(unmeasured)}: the mass to weigh holds only at SSD.")
    if abs(ticket.relative_yield - 1) > YIELD_TOLERANCE:
        found.append(
            f"The batch makes {ticket.relative_yield:.0%} of the trial volume. "
            "Check the specific gravities and the air, and that no ingredient is missing."
        )
    return found


def notes(ticket: Ticket, units: TicketUnits) -> list[str]:
    """The basis of the figures, and all that was assumed."""
    recipe = ticket.recipe
    found = [f"{_BASES[ticket.basis]} Moisture and absorption are by oven-dry mass; moisture is all the water held."]
    if recipe.described:
        found.append(f"{_listed(f'{spec.header}: {value}' for spec, value in recipe.described)}.")
    if "binder" in recipe.asked:
        binder = f"{units.content.of(recipe.binder):.0f} {units.content.name}"
        found.append(f"The binder content, {binder}, was given for this ticket.")
    if "water_binder" in recipe.asked:
        found.append("The water/binder ratio was given for this ticket.")
    if "sand_share" in recipe.asked:
        found.append("The share of sand was given for this ticket.")
    if filling := [line.label for line in recipe.lines if line.fills]:
        found.append(f"Not given by the mix, and worked out at SSD to fill the volume: {_listed(filling)}.")
    if recipe.borrowed:
        found.append(f"Taken as in every mix of your data: {_listed(recipe.borrowed)}.")
    if unknown := [line.label for line in recipe.lines if line.meaning is None]:
        found.append(f"Not a known material, so weighed with no correction: {_listed(unknown)}.")
    if assumed := [words for assumption, words in _ASSUMPTIONS.items() if assumption in recipe.assumptions]:
        found.append(" ".join(assumed))
    if ticket.of_kind(Kind.ADMIXTURE):
        found.append("An admixture's water is taken off the mixing water only where its water content is given.")
    if any(not line.is_gravity_given and line.kind is not Kind.WATER for line in recipe.lines):
        found.append(
            "Specific gravities that were not given (*) are assumed, and so is the yield. They also turn mass into mL."
        )
    return found


def _listed(names: Iterable[str]) -> str:
    return "; ".join(map(one_line, names))
