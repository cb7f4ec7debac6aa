"""Batches as tables for the window and the command line."""

from collections.abc import Sequence

from core.common.formatting import given
from core.concrete.composition import Composition
from core.concrete.materials import Material, usual_figures
from core.concrete.units import kind_of
from core.design.batching import FILLER_GRAVITY, STAND_IN_BINDER
from core.design.proposal import Proposal
from core.design.ticket import TicketInputs, TicketSettings
from core.design.ticket_batch import Ticket, mixing_water, ticket_of
from core.design.ticket_recipe import Kind, Line, Recipe, kind_for
from core.design.ticket_units import FLUID_OUNCE, UNITS, TicketUnits
from core.figures.display_units import chosen_units
from core.figures.figure import Cell, Given, Table

FILLER = "Aggregate, to fill"


def line_name(ticket: Ticket, line: Line) -> str:
    if line == mixing_water(ticket.recipe):
        return f"{line.label}, to add"
    return f"{line.label}, to fill" if line.fills else line.label


def summary(ticket: Ticket, units: TicketUnits) -> list[tuple[str, str]]:
    """The figures of the whole batch, each with its label."""
    volume = units.volume.of(ticket.volume)
    air = f"Air, {'assumed' if ticket.recipe.is_air_assumed else 'expected'}"
    made = f"{_four_digits(units.volume.of(ticket.yield_litres))} {units.volume.name}"
    density = units.density.of(ticket.density)
    return [
        (
            "Trial volume",
            f"{_four_digits(volume)} {units.volume.name} ({volume / units.volumes_in_whole:.3g} {units.whole})",
        ),
        ("Binder", f"{units.content.of(ticket.recipe.binder):.0f} {units.content.name}"),
        ("Water/binder", f"{ticket.water_binder:.3f}"),
        (air, f"{ticket.recipe.air:.1f}%"),
        ("Yield", f"{made} ({ticket.relative_yield:.1%})"),
        ("Density, calculated", f"{density:.4g} {units.density.name}"),
    ]


def ticket_table(ticket: Ticket, units: TicketUnits) -> Table:
    mass = units.mass
    headers = ["Ingredient", f"Design ({units.content.name})", f"Free water ({mass.name})", f"Weigh ({mass.name})"]
    if ticket.of_kind(Kind.ADMIXTURE):
        headers.append("Measure (mL)")
        if units.has_ounces:
            headers.append("Measure (fl oz)")
    rows: list[list[Cell]] = []
    for each in ticket.weighings:
        row: list[Cell] = [line_name(ticket, each.line), Given(round(units.content.of(each.line.mass), 2))]
        row.append(_rounded(mass.of(each.free_water)) if each.free_water else None)
        row.append(_rounded(mass.of(each.mass)))
        if each.line.kind is Kind.ADMIXTURE:
            row += [Given(round(each.millilitres, 1)), Given(round(each.millilitres / FLUID_OUNCE, 2))]
        rows.append([*row, None, None][: len(headers)])
    total: list[Cell] = ["Total", None, None, _rounded(mass.of(ticket.mass)), None, None]
    rows.append(total[: len(headers)])
    caption = " · ".join(f"{label} {value}" for label, value in summary(ticket, units))
    return Table(f"Batch ticket: {ticket.recipe.name}", headers, rows, caption)


def weigh_out_table(proposal: Proposal, litres: float, places: Sequence[int] | None = None) -> Table:
    """Proposed mixes side by side, with no moisture correction. An admixture has a second line, in mL."""
    units = UNITS[chosen_units()]
    if places is None:
        places = range(len(proposal.mixes.names))
    composition = Composition(proposal.inputs, proposal.mixes.X, STAND_IN_BINDER)
    settings = TicketSettings(volume=litres)
    tickets = [ticket_of(_proposed(proposal, place, composition), settings, TicketInputs()) for place in places]
    rows: list[list[Cell]] = []
    for across in zip(*(ticket.weighings for ticket in tickets), strict=True):
        line = across[0].line
        if not any(each.mass for each in across):
            continue
        rows.append([line.label, *(_rounded(units.mass.of(each.mass)) for each in across)])
        if line.kind is Kind.ADMIXTURE:
            rows.append([f"{line.label}, as mL", *(Given(round(each.millilitres, 1)) for each in across)])
    rows.append(["Total", *(_rounded(units.mass.of(ticket.mass)) for ticket in tickets)])
    volume = _four_digits(units.volume.of(litres))
    headers = [f"{units.mass.name} for {volume} {units.volume.name}", *(ticket.recipe.name for ticket in tickets)]
    caption = "Masses are on the same basis as your data. A batch ticket corrects them for the aggregate's moisture."
    left = [
        spec.header
        for column, spec in enumerate(proposal.inputs)
        if column in composition.unweighed and spec.meaning not in proposal.ingredients
        if (proposal.mixes.X[list(places), column] > 0).any()
    ]
    if left:
        caption += f" Not weighed, since no mass follows: {'; '.join(left)}."
    return Table("Weigh out", headers, rows, caption)


def _proposed(proposal: Proposal, place: int, composition: Composition) -> Recipe:
    """With the masses that the proposal has saved."""
    specs = {spec.header: spec for spec in composition.columns}
    masses = proposal.mixes.masses[place].tolist()
    lines = []
    for key, label, mass in zip(proposal.ingredients, proposal.ingredient_labels, masses, strict=True):
        meaning = specs[key].meaning if key in specs else key
        usual = usual_figures(meaning)["specific_gravity"]
        gravity = proposal.request.materials.get(key, Material()).specific_gravity or usual
        kind = kind_for(meaning)
        if kind is Kind.ADMIXTURE and key in specs and kind_of(specs[key].unit) in ("volume", "dose"):
            mass *= gravity / usual
        lines.append(Line(key, label, meaning, kind, mass, gravity))
    lines.append(Line("", FILLER, None, Kind.AGGREGATE, float(proposal.filler[place]), FILLER_GRAVITY))
    return Recipe(proposal.mixes.names[place], tuple(lines), air=0)


def _four_digits(value: float) -> str:
    return given(float(f"{value:.4g}"))


def _rounded(mass: float) -> Given:
    return Given(round(mass, 4 if abs(mass) < 0.1 else 3))
