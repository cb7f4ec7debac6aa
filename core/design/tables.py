"""Proposed mixes as tables for reading."""

from collections.abc import Sequence

import numpy as np

from core.common.formatting import given, one_line
from core.common.records import Floats
from core.design.proposal import Batch, Design, MixFigures, Proposal
from core.design.request import OBJECTIVES
from core.design.wording import words_of
from core.figures.axes import short_names, shorten
from core.figures.converting import column_name, titled
from core.figures.display_units import CONVERTED_DIGITS, as_given, display_unit, is_converted, to_display
from core.figures.figure import Cell, Given, Table
from core.prediction.compliance import chance_in_words
from core.prediction.compliance_tables import screen_columns

BURDEN_UNITS = {"co2": "kg/m3", "cost": "per m3"}
Columns = dict[str, list[Cell]]


def _chances(chances: Floats) -> list[Cell]:
    return [None if np.isnan(chance) else chance_in_words(chance) for chance in chances.tolist()]


def _exact(cell: Cell, unit: str | None) -> Cell:
    return Given(as_given(cell, unit)) if isinstance(cell, float) else cell


def burden_title(objective: str) -> str:
    return titled(OBJECTIVES[objective], BURDEN_UNITS[objective])


def shown_burden(mixes: MixFigures, objective: str) -> Floats:
    return to_display(mixes.co2 if objective == "co2" else mixes.cost, BURDEN_UNITS[objective])


def bound_title(design: Design) -> str:
    if design.claims_confidence:
        return f"At {given(design.specification.confidence)}% confidence"
    return "With margin"


def _burdens(proposal: Design | Batch) -> Columns:
    objectives = list(OBJECTIVES) if isinstance(proposal, Design) else ["co2"]
    return {burden_title(each): shown_burden(proposal.mixes, each).tolist() for each in objectives}


def _answers(proposal: Design | Batch) -> Columns:
    """Those that are known for some mix."""
    unit = proposal.target.unit
    answers: Columns = {"Predicted": to_display(proposal.mixes.result, unit).tolist()}
    if isinstance(proposal, Design):
        answers[bound_title(proposal)] = to_display(proposal.bound, unit).tolist()
    else:
        answers["90% from"] = to_display(proposal.lower, unit).tolist()
        answers["90% to"] = to_display(proposal.upper, unit).tolist()
        if proposal.trials.goal == "learn":
            answers["Doubt removed (%)"] = (100 * proposal.worth).tolist()
        else:
            answers["Chance to beat"] = _chances(proposal.worth)
    return {header: cells for header, cells in answers.items() if any(map(_is_known, cells))}


def _is_known(cell: Cell) -> bool:
    return isinstance(cell, str) or (cell is not None and not np.isnan(cell))


def mixes_table(proposal: Design | Batch, with_inputs: bool = True) -> Table:
    """A row for each mix. Inputs that are zero in all of them are left out."""
    mixes = proposal.mixes
    caption = f"Results are of “{column_name(proposal.target)}”."
    if isinstance(proposal, Design):
        columns: list[tuple[str, Sequence[Cell]]]
        title = "Designed mixes" if proposal.met else "The nearest mixes"
        caption = f"{caption} Asked for: {words_of(proposal).wanted}."
        columns = [*screen_columns(proposal.compliance), *_burdens(proposal).items(), *_answers(proposal).items()]
    else:
        title = "Next tests"
        columns = [*_answers(proposal).items(), *_burdens(proposal).items()]
    if with_inputs:
        if np.isfinite(mixes.water_binder).any() and not _has_ratio(proposal):
            columns.append(("w/b", [Given(ratio) for ratio in mixes.water_binder.round(2)]))
        for spec, name, values in zip(proposal.inputs, short_names(list(proposal.inputs)), mixes.X.T, strict=True):
            if values.any():
                cells = [_exact(spec.shown(value), spec.unit) for value in values.tolist()]
                columns.append((titled(name, spec.unit), cells))
    rows = [list(row) for row in zip(mixes.names, *(cells for _, cells in columns), strict=True)]
    return Table(title, ["Mix", *(header for header, _ in columns)], rows, caption, keys=range(len(rows)))


def _has_ratio(proposal: Proposal) -> bool:
    """Whether one of the table's own columns shows w/b, under whatever header."""
    return any(np.allclose(values, proposal.mixes.water_binder, atol=0.006) for values in proposal.mixes.X.T)


def _mass(proposal: Proposal, mass: float) -> Given:
    """From kg/m³. A mass from a column in another unit is rounded as that column is."""
    mass = to_display(mass, "kg/m3")
    if any(is_converted(spec.unit) for spec in proposal.inputs if spec.header in proposal.ingredients):
        mass = float(f"{mass:.{CONVERTED_DIGITS}g}")
    return Given(round(mass, 2))


def _recipe(proposal: Proposal, mixes: MixFigures, place: int) -> dict[str, Cell]:
    """One mix's masses and w/b, then those of its own columns that are not these masses again."""
    masses = zip(proposal.ingredient_labels, mixes.masses[place], strict=True)
    lines: dict[str, Cell] = {titled(name, "kg/m3"): _mass(proposal, mass) for name, mass in masses}
    if np.isfinite(ratio := mixes.water_binder[place]) and not _has_ratio(proposal):
        lines["Water/binder"] = Given(round(ratio, 2))
    for spec, cell in zip(proposal.inputs, proposal.cells(mixes.X[place]), strict=True):
        if not (spec.header in proposal.ingredients and display_unit(spec.unit) == display_unit("kg/m3")):
            lines[one_line(column_name(spec))] = _exact(cell, spec.unit)
    return lines


def _side_by_side(proposal: Design | Batch, places: list[int]) -> tuple[list[str], list[tuple[MixFigures, int]]]:
    """For a design, the best tested mix comes first."""
    headers = [proposal.mixes.names[place] for place in places]
    shown = [(proposal.mixes, place) for place in places]
    if isinstance(proposal, Design) and proposal.best_tested is not None:
        return ["Best tested", *headers], [(proposal.tested, proposal.best_tested), *shown]
    return headers, shown


def recipes_table(proposal: Design | Batch, places: list[int]) -> Table:
    """Mixes side by side, with a line for each ingredient and condition."""
    headers, shown = _side_by_side(proposal, places)
    recipes = [_recipe(proposal, mixes, place) for mixes, place in shown]
    rows: list[list[Cell]] = [[name, *(recipe.get(name) for recipe in recipes)] for name in recipes[-1]]
    return Table("The mixes in full", ["", *headers], [row for row in rows if any(row[1:])])


def one_mix_table(proposal: Design | Batch, place: int) -> Table:
    """Its answers, then its recipe."""
    recipes = recipes_table(proposal, [place])
    rows: list[list[Cell]] = [
        [header, cells[place]] for header, cells in (_answers(proposal) | _burdens(proposal)).items()
    ]
    if isinstance(proposal, Design) and (best := proposal.best_tested) is not None:
        tested = proposal.tested
        theirs: list[Cell] = [None] * len(_answers(proposal))
        theirs += [float(shown_burden(tested, objective)[best]) for objective in OBJECTIVES]
        rows = [[header, their, cell] for (header, cell), their in zip(rows, theirs, strict=True)]
        rows.insert(0, ["Measured", Given(f"{as_given(tested.result[best], proposal.target.unit):.5g}"), None])
    # As text, so that a column of numbers with a chance among them lines up.
    lines = [[shorten(str(row[0]), 26), *map(recipes.text, row[1:])] for row in (*rows, *recipes.rows)]
    return Table("", recipes.headers, lines)


def assumptions_table(proposal: Design | Batch) -> Table:
    return Table("Assumptions", ["Item", "Taken as"], words_of(proposal).assumptions)
