"""The numbers behind a run's charts: every prediction with its fold, and every curve."""

from collections.abc import Sequence

import numpy as np

from core.analysis.scored import Basis, bases_of, scored
from core.figures.axes import with_unit
from core.figures.figure import Cell, Table
from core.models.measures import MEASURE_WORDS
from core.training.curves import FINAL
from core.training.trained import TrainedModel


def predictions_table(models: Sequence[TrainedModel]) -> Table:
    """The models of a run share their folds, so each is a column."""
    table = models[0].table
    rows: list[list[Cell]] = []
    for basis in bases_of(models[0]):
        places, folds, measured, values = _predictions(models, basis)
        for line in np.lexsort([places, folds]).tolist():
            place = places[line]
            study = table.studies[table.study[place]] if table.study[place] >= 0 else None
            where: list[Cell] = [basis.name, int(folds[line]) + 1, table.row_names[place], int(table.mix[place]) + 1]
            inputs = [spec.shown(value) for spec, value in zip(table.inputs, table.X[place].tolist(), strict=True)]
            rows.append([*where, study, *inputs, float(measured[line]), *values[line].tolist()])
    headers = ["Scored on", "Fold", "Row", "Group in the folds", "Study"]
    headers += [*(spec.header for spec in table.inputs), with_unit("Measured", table.target)]
    caption = "Each model's prediction of each row. Training rows are those of the first fold."
    return Table("Predictions", [*headers, *(model.name for model in models)], rows, caption, exact=True)


def _predictions(models: Sequence[TrainedModel], basis: Basis) -> tuple[np.ndarray, ...]:
    """The rows, their folds, what they measured, and a column of predictions for each model."""
    if basis.is_training:
        fits = [scored(model, basis) for model in models]
        values = np.column_stack([fit.value for fit in fits])
        return fits[0].rows, np.zeros(len(values), dtype=int), fits[0].measured, values
    held_out = [model.validation.trials[basis.case].held_out for model in models if model.validation]
    first = held_out[0]
    return first.rows, first.fold, first.measured, np.column_stack([each.value for each in held_out])


def curves_table(models: Sequence[TrainedModel]) -> Table:
    rows: list[list[Cell]] = []
    for model in models:
        for curve in model.curves:
            fit = "Final model" if curve.fit == FINAL else f"Fold {curve.fit}"
            for generation, evaluations, score, held_out in np.column_stack(
                [curve.generation, curve.evaluations, curve.score, curve.held_out]
            ).tolist():
                rows.append([model.name, fit, generation, evaluations, MEASURE_WORDS[curve.measure], score, held_out])
    target = models[0].table.target
    errors = [with_unit("Its value", target), with_unit("Held-out MAE", target)]
    headers = ["Model", "Fit", "Generation", "Evaluations", "The search's own score", *errors]
    caption = "The held-out error of the best candidate so far is measured at a few generations, and steers nothing."
    return Table("Curves", headers, rows, caption, exact=True)
