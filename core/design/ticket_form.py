"""A ticket's figures as they are asked for."""

from collections.abc import Mapping
from typing import Any, TypeVar

from core.common.errors import InputError
from core.common.settings import Settings, setting
from core.design.ticket import MASS_BASES, MassBasis, Moisture, TicketInputs, TicketMaterial, TicketSettings
from core.design.ticket_recipe import Kind, Line

_Schema = TypeVar("_Schema", bound=Settings)
FIGURES: dict[str, Any] = TicketMaterial.model_fields | Moisture.model_fields
"""The declarations of what can be typed for an ingredient."""


class TicketForm(TicketInputs):
    volume: float = setting(
        ..., "Trial volume", "How much is made, with what you allow for waste.", unit="L", gt=0, le=20_000
    )
    basis: MassBasis = setting(
        "ssd",
        "Aggregate in your data is",
        "The state in which your mixes give the masses of aggregate. Their water is the free water in either case.",
        choices=MASS_BASES,
    )


def figures_for(line: Line) -> tuple[str, ...]:
    """The names of those `FIGURES` that an ingredient of this kind has."""
    if line.kind is Kind.AGGREGATE:
        return ("moisture", "absorption", "specific_gravity")
    if line.kind is Kind.ADMIXTURE:
        return ("water", "specific_gravity")
    return () if line.kind is Kind.WATER else ("specific_gravity",)


def read_form(
    form: TicketForm, figures: Mapping[Line, Mapping[str, Any]], before: TicketSettings
) -> tuple[TicketSettings, TicketInputs]:
    """`figures` are by the names in `FIGURES`, and replace those of `before`. An `InputError` has the line's key."""
    materials = dict(before.materials)
    moisture = {}
    for line, typed in figures.items():
        lasting = {name: value for name, value in typed.items() if name != "moisture"}
        materials[line.key] = _parse(TicketMaterial, dict(materials.get(line.key, TicketMaterial())) | lasting, line)
        moisture[line.key] = _parse(Moisture, {"moisture": typed.get("moisture")}, line)
    settings = TicketSettings(
        volume=form.volume,
        basis=form.basis,
        materials={key: each for key, each in materials.items() if each != TicketMaterial()},
    )
    inputs = TicketInputs(
        binder=form.binder,
        water_binder=form.water_binder,
        sand_share=form.sand_share,
        air=form.air,
        moisture=moisture,
    )
    return settings, inputs


def _parse(schema: type[_Schema], values: Mapping[str, Any], line: Line) -> _Schema:
    try:
        return schema.parse(values)
    except InputError as error:
        raise InputError(f"{line.label}: {error}", line.key) from None
