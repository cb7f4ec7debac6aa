"""The errors of all the tests that a run learnt, and what each measured result does for the one to predict."""

from core.analysis.verdict import typical_error
from core.common.formatting import percent
from core.figures.converting import column_name, converted_table, titled
from core.figures.display_units import difference
from core.figures.figure import Cell, Table
from core.prediction.every_test import link_name
from core.training.links import Link
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel


def every_test_errors(model: TrainedModel) -> Table | None:
    """None for a model of one test alone."""
    if not model.others:
        return None
    rows: list[list[Cell]] = []
    for test in ModelSet.of(model).by_header.values():
        row: list[Cell] = [column_name(test.table.target), test.name, test.mix_count, len(test.table)]
        if trial := test.main_trial:
            row += [typical_error(test, trial.held_out), trial.held_out.scores.r2]
        else:
            row += ["not tested", None]
        rows.append(row)
    headers = ["Test", "Model", "Mixes", "Results", "Typical held-out error", "R²"]
    return Table("Every test", headers, rows, "A mix is hidden with all of its tests together.")


def gains_table(model: TrainedModel) -> Table:
    links: list[tuple[str, Link]] = [("Its own earlier result", model.early)] if model.early else []
    links += [(link_name(model, link), link) for link in model.links]
    rows: list[list[Cell]] = []
    for name, link in links:
        errors: list[Cell] = [None, None, "not measured"]
        if link.without and link.with_early:
            gain = 1 - link.with_early.mae / link.without.mae if link.without.mae else 0
            errors = [link.without.mae, link.with_early.mae, percent(gain)]
        rows.append([name, link.mixes, *errors, link.slope])
    target = model.table.target
    headers = [
        "Given",
        "Mixes",
        titled("Error without", target.unit),
        titled("Error with", target.unit),
        "Gain",
        "Slope",
    ]
    caption = (
        "Held-out errors on the mixes that have both results. The slope is the share of the measured result's "
        "departure that carries over; with too few mixes it is what is known of such tests."
    )
    table = Table("Gain from measured results", headers, rows, caption)
    return converted_table(table, dict.fromkeys((2, 3), difference(target.unit)))
