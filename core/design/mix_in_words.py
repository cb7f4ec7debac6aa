"""A proposed mix on one line."""

from core.common.formatting import given
from core.design.proposal import Proposal
from core.figures.display_units import as_given, shown, unit_words


def mix_in_words(proposal: Proposal, place: int) -> str:
    """Its masses, its CO₂ and its cost."""
    mixes = proposal.mixes
    masses = zip(proposal.ingredient_labels, mixes.masses[place].tolist(), strict=True)
    parts = [f"{name} {given(round(as_given(mass, 'kg/m3'), 2))}" for name, mass in masses if mass]
    burdens = f"CO₂ {shown(mixes.co2[place], 'kg/m3')}, cost {shown(mixes.cost[place], 'per m3')}"
    return f"In {unit_words('kg/m3')}: {', '.join(parts)}. {burdens}."
