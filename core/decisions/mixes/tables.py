"""Proposed mixes as tables for reading."""

import numpy as np

from core.analysis.axes import short_names, shorten, with_unit
from core.analysis.figures import Cell, Given, Table
from core.common.formatting import given, one_line
from core.common.records import Floats
from core.decisions.limits import chance_in_words
from core.decisions.mixes.proportions import WATER_BINDER
from core.decisions.mixes.proposal import Batch, Design, Mixes, Proposal

CO2, COST = "CO₂ (kg/m³)", "Cost (per m³)"
FILLER = "Aggregate, to fill"
Columns = dict[str, list[Cell]]


def _chances(chances: Floats) -> list[Cell]:
    return [None if np.isnan(chance) else chance_in_words(chance) for chance in chances.tolist()]


def _exact(cells: list) -> list[Cell]:
    return [Given(cell) if isinstance(cell, float) else cell for cell in cells]


def bound_title(design: Design) -> str:
    return f"At {given(design.brief.aims.confidence)}% confidence" if design.claims_confidence else "With margin"


def _table(title: str, proposal: Proposal, answers: Columns, with_inputs: bool, caption: str) -> Table:
    """Columns that say nothing are left out: answers that are all unknown, and inputs that are all zero."""
    mixes = proposal.mixes
    if with_inputs and not _has_ratio(proposal):
        answers = answers | {"w/b": [Given(ratio) for ratio in mixes.water_binder.round(2)]}
    answers = {header: cells for header, cells in answers.items() if any(c is not None and c == c for c in cells)}
    used = [c for c in range(len(proposal.inputs)) if with_inputs and mixes.X[:, c].any()]
    names = short_names(list(proposal.inputs))
    rows = [
        [name, *(cells[place] for cells in answers.values()), *(_exact(proposal.cells(x))[c] for c in used)]
        for place, (name, x) in enumerate(zip(mixes.names, mixes.X, strict=True))
    ]
    return Table(title, ["Mix", *answers, *(names[c] for c in used)], rows, caption, keys=range(len(rows)))


def design_table(design: Design, with_inputs: bool = True) -> Table:
    mixes, target = design.mixes, design.target
    answers: Columns = {
        CO2: mixes.co2.tolist(),
        COST: mixes.cost.tolist(),
        "Predicted": mixes.result.tolist(),
        bound_title(design): design.bound.tolist(),
        "Chance": _chances(design.chance),
    }
    if design.strength_target:
        answers[with_unit("Strength", design.strength_target)] = design.strength.tolist()
    caption = f"Results are of “{target.header}”. Asked for: {design.wanted}."
    return _table("Designed mixes" if design.met else "The nearest mixes", design, answers, with_inputs, caption)


def batch_table(batch: Batch, with_inputs: bool = True) -> Table:
    answers: Columns = {"Predicted": batch.mixes.result.tolist()}
    answers |= {"90% from": batch.lower.tolist(), "90% to": batch.upper.tolist(), CO2: batch.mixes.co2.tolist()}
    if batch.trials.goal == "learn":
        answers["Doubt removed (%)"] = (100 * batch.worth).tolist()
    else:
        answers["Chance to beat"] = _chances(batch.worth)
    return _table("Next tests", batch, answers, with_inputs, f"Results are of “{batch.target.header}”.")


def mixes_table(proposal: Design | Batch, with_inputs: bool = True) -> Table:
    return design_table(proposal, with_inputs) if isinstance(proposal, Design) else batch_table(proposal, with_inputs)


def _has_ratio(proposal: Proposal) -> bool:
    """Whether one of the table's own columns shows w/b, under whatever header."""
    return any(np.allclose(values, proposal.mixes.water_binder, atol=0.006) for values in proposal.mixes.X.T)


def _recipe(proposal: Proposal, mixes: Mixes, place: int) -> dict[str, Cell]:
    """One mix's masses and w/b, then those of its own columns that are not these masses again."""
    masses = zip(proposal.ingredients, mixes.masses[place].round(2), strict=True)
    lines: dict[str, Cell] = {f"{name} (kg/m³)": Given(mass) for name, mass in masses}
    if np.isfinite(ratio := mixes.water_binder[place]) and not _has_ratio(proposal):
        lines[WATER_BINDER] = Given(round(ratio, 2))
    names = short_names(list(proposal.inputs))
    for spec, name, cell in zip(proposal.inputs, names, _exact(proposal.cells(mixes.X[place])), strict=True):
        if not (name in proposal.ingredients and spec.unit == "kg/m3"):
            lines[one_line(spec.header)] = cell
    return lines


def _side_by_side(proposal: Design | Batch, places: list[int]) -> tuple[list[str], list[tuple[Mixes, int]]]:
    """For a design, the best tested mix comes first."""
    headers, shown = [proposal.mixes.names[place] for place in places], [(proposal.mixes, place) for place in places]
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
    recipes, answers = recipes_table(proposal, [place]), mixes_table(proposal, with_inputs=False)
    rows: list[list[Cell]] = [list(pair) for pair in zip(answers.headers[1:], answers.rows[place][1:], strict=True)]
    rows.sort(key=lambda row: row[0] in (CO2, COST))
    if isinstance(proposal, Design) and (best := proposal.best_tested) is not None:
        tested = proposal.tested
        theirs = {CO2: float(tested.co2[best]), COST: float(tested.cost[best])}
        rows = [[name, theirs.get(str(name)), cell] for name, cell in rows]
        rows.insert(0, ["Measured", Given(f"{tested.result[best]:.5g}"), None])
    # As text, so that a column of numbers with a chance among them lines up.
    lines = [[shorten(str(row[0]), 26), *map(recipes.text, row[1:])] for row in (*rows, *recipes.rows)]
    return Table("", recipes.headers, lines)


def tested_in_words(proposal: Design | Batch) -> str:
    if not isinstance(proposal, Design):
        return ""
    if proposal.best_tested is None:
        return "No tested mix keeps to all that you asked."
    name = proposal.tested.names[proposal.best_tested]
    return f"The best tested mix within the ranges is {name}. {proposal.tested_words}"


def weighing_table(proposal: Proposal, litres: float, places: list[int] | None = None) -> Table:
    """What to weigh out for a trial, a line for each ingredient: to 10 g, and to 0.1 g for less than a kilogram."""
    places = list(range(len(proposal.mixes.names))) if places is None else places
    kilograms = np.column_stack([proposal.mixes.masses, proposal.filler])[places].T * litres / 1000
    kilograms = np.where(kilograms < 1, kilograms.round(4), kilograms.round(2))
    rows: list[list[Cell]] = [
        [name, *map(Given, line)]
        for name, line in zip((*proposal.ingredients, FILLER), kilograms, strict=True)
        if line.any()
    ]
    rows.append(["Total", *map(Given, kilograms.sum(axis=0).round(2))])
    headers = [f"kg for {given(litres)} L", *(proposal.mixes.names[place] for place in places)]
    caption = "Masses are on the same basis as your data: correct them for the moisture of the aggregate."
    return Table("Weigh out", headers, rows, caption)


def assumptions_table(proposal: Proposal) -> Table:
    return Table("Assumptions", ["Item", "Taken as"], proposal.assumptions)
