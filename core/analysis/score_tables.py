"""The scores of one model or of several, as tables."""

from collections.abc import Sequence

import numpy as np

from core.analysis.comparison import Comparison
from core.analysis.fitted_parameters import found_values
from core.analysis.scored import HELD_OUT_NAMES, PAPER_NAMES, Basis, Scored, bases_of, scored
from core.common.formatting import count, number, percent
from core.concrete.columns import ColumnSpec
from core.concrete.units import quantity
from core.data.table import TrainingTable
from core.figures.converting import converted_table, titled
from core.figures.display_units import difference, is_converted, to_display, unit_words
from core.figures.figure import Cell, Table
from core.training.distribution import LEVELS
from core.training.metrics import Scores
from core.training.trained import TrainedModel

SURPRISES = 10
SURPRISING = 0.2
R_NOTE = "R² is 1 − SSE/SST. Pearson's r, which the whale paper's eq. 33 calls R², is blind to bias."


def _score_headers(target: ColumnSpec) -> list[str]:
    return ["R²", "Pearson's r", titled("RMSE", target.unit), titled("MAE", target.unit), "MAPE (%)"]


def _cells(scores: Scores, unit: str | None) -> list[Cell]:
    errors = [to_display(error, difference(unit)) for error in (scores.rmse, scores.mae)]
    return [scores.r2, scores.r, *errors, scores.mape]


def scores_table(model: TrainedModel) -> Table:
    unit = model.table.target.unit
    rows: list[list[Cell]] = []
    for case, name in HELD_OUT_NAMES.items():
        if held_out := model.validation and model.validation.held_out(case):
            rows.append([name, held_out.mix_count, *_cells(held_out.scores, unit)])
    rows.append(["Training rows (not a measure of accuracy)", model.table.mix_count, *_cells(model.training, unit)])
    caption = "Held-out scores are over the pooled predictions of all folds. MAE is the typical error."
    return Table(f"Scores of {model.name}", ["Scored on", "Mixes", *_score_headers(model.table.target)], rows, caption)


def coverage_table(model: TrainedModel) -> Table:
    trials = model.validation.trials if model.validation else {}
    rows = [
        [name, *(percent(trials[case].coverage(level)) for level in LEVELS)]
        for case, name in HELD_OUT_NAMES.items()
        if case in trials and trials[case].coverage(LEVELS[0]) is not None
    ]
    headers = ["Scored on", *(f"Inside the {percent(level)} interval" for level in LEVELS)]
    return Table(
        "How often the intervals held", headers, rows, "Each fold is scored with the other folds' calibration."
    )


def ranking_table(comparison: Comparison, target: ColumnSpec) -> Table:
    rows: list[list[Cell]] = []
    for place, (entry, rank) in enumerate(zip(comparison.ranked, comparison.mean_ranks, strict=True), 1):
        scores = entry.held_out.scores
        model = entry.model
        by_fold = [fold.scores.mae for fold in entry.held_out.by_fold()]
        spread = float(np.std(by_fold, ddof=1)) if len(by_fold) > 1 else None
        effort: list[Cell] = [None] * 4
        if model:
            effort = [model.training.mae, model.training.r2, model.evaluations, model.seconds]
        rows.append([place, entry.name, scores.mae, spread, scores.rmse, scores.mape, scores.r2, float(rank), *effort])
    headers = ["", "Model", "MAE", "± over folds", "RMSE", "MAPE (%)", "R²", "Mean rank"]
    headers += ["Training MAE", "Training R²", "Evaluations", "Time (s)"]
    caption = (
        f"{titled('Held-out errors', target.unit)}, best first. The mean rank is Friedman's, by {comparison.unit}. "
        "Evaluations are those of the final search; time is that of all the fits."
    )
    if any(entry.model is None for entry in comparison.ranked):
        caption += " Whether the outside predictions were made without these results is not known."
    return converted_table(
        Table("Ranking", headers, rows, caption), dict.fromkeys((2, 3, 4, 8), difference(target.unit))
    )


def averages_table(entries: Sequence[Scored]) -> Table:
    basis = entries[0].basis
    rows: list[list[Cell]] = [[entry.name, *_cells(entry.scores, entry.table.target.unit)] for entry in entries]
    over = "averaged over the folds" if basis.is_training or basis.is_papers else "over the pooled folds"
    caption = f"{basis.name}, {over}. {basis.caution} {R_NOTE}"
    return Table(f"Scores: {basis.name}", ["Model", *_score_headers(entries[0].table.target)], rows, caption)


def folds_table(entries: Sequence[Scored]) -> Table:
    basis = entries[0].basis
    rows: list[list[Cell]] = []
    for entry in entries:
        unit = entry.table.target.unit
        rows += [[entry.name, place, *_cells(scores, unit)] for place, scores in enumerate(entry.folds, 1)]
    headers = ["Model", "Fold", *_score_headers(entries[0].table.target)]
    return Table(f"Fold by fold: {basis.name}", headers, rows, basis.caution)


def tests_table(comparison: Comparison, target: ColumnSpec) -> Table:
    rows: list[list[Cell]] = [
        [c.first.name, c.second.name, c.gain, c.low, c.high, c.p, c.finding] for c in comparison.contrasts
    ]
    headers = ["Model", "Against", titled("MAE lower by", target.unit), "95% from", "95% to", "p (Holm)", "Finding"]
    caption = (
        f"Wilcoxon signed-rank tests and bootstrap intervals on {comparison.pairs} errors paired by {comparison.unit}."
    )
    if comparison.friedman_p is not None:
        caption += f" Friedman's test that all the models are alike gives p = {number(comparison.friedman_p, 2)}."
    table = Table("Is the difference real?", headers, rows, caption)
    return converted_table(table, dict.fromkeys((2, 3, 4), difference(target.unit)))


def paper_table(models: Sequence[TrainedModel]) -> Table | None:
    """The figures as the papers work them out: rows split at random, and the scores of the folds averaged."""
    rows: list[list[Cell]] = []
    unit_scale = models[0].plan.validation.paper == "firefly"
    unit = None if unit_scale else models[0].table.target.unit
    for model in models:
        size = float(np.ptp(model.table.y)) if unit_scale else 1.0
        for case in PAPER_NAMES:
            if Basis(case) not in bases_of(model):
                continue
            test = scored(model, Basis(case))
            split = "80/20" if case == "paper_split" else f"{len(test.folds)} folds"
            rows.append([model.name, split])
            for scores in (test.scores, scored(model, Basis(case, is_training=True)).scores):
                rows[-1] += _cells(scores.replace(rmse=scores.rmse / size, mae=scores.mae / size), unit)
    caption = (
        "Optimistic: rows are split at random, so a mix can be in both training and testing. Use these figures only to "
        "compare with the paper." + (" RMSE and MAE are on a 0 to 1 scale of the result." if unit_scale else "")
    )
    if is_converted(unit):
        caption += f" RMSE and MAE are in {unit_words(unit)}."
    measures = ["R²", "Pearson's r", "RMSE", "MAE", "MAPE (%)"]
    headers = ["Model", "Split", *measures, *(f"Training {measure}" for measure in measures)]
    caption = f"{caption} {R_NOTE}"
    if rows:
        return Table("By the paper's own protocol (optimistic)", headers, rows, caption)
    return None


def surprises_table(model: TrainedModel) -> Table:
    """The measurements that lie farthest out in their held-out distribution."""
    table = model.table
    rows: list[list[Cell]] = []
    keys = []
    if model.validation and model.calibration:
        held_out = model.validation.trials["mix"].held_out
        held_out = held_out.take((held_out.repeat == 0) & (table.rows[held_out.rows] >= 0))
        distribution = model.calibration.distribution(held_out)
        lower, upper = distribution.interval()
        rarity = 1 - 2 * np.abs(distribution.below(held_out.measured) - 0.5)
        for place in np.argsort(rarity, kind="stable")[: min(SURPRISES, (rarity < SURPRISING).sum())]:
            arrays = (held_out.measured, held_out.value, lower, upper)
            figures = [to_display(float(array[place]), table.target.unit) for array in arrays]
            if rarity[place] > 1e-3:
                odds = f"1 in {1 / rarity[place]:.0f}"
            else:
                odds = "rarer than 1 in 1000"
            rows.append([_name_with_age(table, held_out.rows[place]), *figures, odds])
            keys.append(int(table.rows[held_out.rows[place]]))
    headers = [
        "Mix",
        titled("Measured", table.target.unit),
        "Predicted when hidden",
        "90% from",
        "90% to",
        "So far off",
    ]
    caption = "Worth checking against the laboratory's records. In any large table a few results are rare by chance."
    if not rows:
        caption = "None: every measurement lies inside its 80% interval."
    return Table("The most surprising measurements", headers, rows, caption, keys)


def _name_with_age(table: TrainingTable, row: int) -> str:
    time = table.time_column
    if time is None:
        return table.row_names[row]
    return f"{table.row_names[row]}, {quantity(table.X[row, time], table.inputs[time].unit)}"


def settings_table(model: TrainedModel, with_file_names: bool = True, *, brief: bool = False) -> Table:
    """If `brief`, it leaves out what all the models of a run share."""
    validation = model.plan.validation
    tested = validation.describe(without=() if validation.scheme == "repeated" else ("repeats",))
    if model.validation is None and not model.summary:
        tested = [("Test on", "Nothing was held out")]
    files = []
    if with_file_names:
        files.append(("Data", model.table.source))
        if model.origin.reference:
            files.append(("Reference data", model.origin.reference))
    origin = [
        *files,
        ("Trained on", f"{count(model.row_count, 'row')} of {count(model.mix_count, 'mix', 'mixes')}"),
        ("Result", model.table.target.header),
        ("Data fingerprint", model.data_fingerprint),
        ("Trained", f"{model.created[:16].replace('T', ' ')} UTC, by Chlorcast {model.program_version}"),
    ]
    plan = model.plan.replace(settings=model.settings)
    rows = [*plan.describe(model.fitted.found_settings()), *found_values(model)]
    if not brief:
        rows += [*tested, *origin]
    return Table("Method and settings", ["Setting", "Value"], rows)
