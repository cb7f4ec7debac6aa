"""From the user's work to a Dataset, to trained models, and to predictions."""

from dataclasses import dataclass, replace

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.data.build import build_dataset
from core.data.dataset import Dataset, Problem
from core.data.options import ReadOptions
from core.project.work import Results, Work
from core.training.folds import check_trainable
from core.training.form import fits_model
from core.training.outside import OutsidePredictions
from core.training.pooling import pool
from core.training.sheets import PredictedSheet, predict_dataset, predict_typed, read_sheet
from core.training.train import TrainingData, train
from core.training.workers import Workers

DATA_FIELDS = frozenset({"workbook", "options", "reference", "outside_column"})
"""The fields of `Work` that `prepare` reads."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """The data as it now reads. If it cannot train, `obstacle` says why, though `data` may be there to look at."""

    work: Work
    dataset: Dataset
    data: TrainingData | None = None
    fingerprint: str = ""
    outside: OutsidePredictions | None = None
    obstacle: str = ""

    def is_of(self, work: Work) -> bool:
        return all(getattr(self.work, name) is getattr(work, name) for name in DATA_FIELDS)

    @property
    def untested_rows(self) -> np.ndarray:
        """The rows that have no result yet."""
        targets = self.dataset.with_role("target")
        return (
            np.flatnonzero(np.isnan(targets[0].values_or_bounds) & ~self.dataset.left_out) if targets else np.arange(0)
        )


def prepare(work: Work, monitor: Monitor = SILENT) -> Prepared:
    assert work.workbook is not None
    options = work.options
    if work.outside_column:
        options = options.replace(ignore=(*options.ignore, work.outside_column))
    dataset = build_dataset(work.workbook, options, monitor)
    prepared = Prepared(Work(**{name: getattr(work, name) for name in DATA_FIELDS}), dataset)
    try:
        data = TrainingData.of(dataset)
        prepared = replace(prepared, data=data)
        if reference := work.reference:
            data = pool(dataset, build_dataset(reference.workbook), reference.name, reference.credit)
        data, slips = data.without_slips(dataset, _corrected_results(dataset, options))
        prepared = replace(prepared, dataset=_with_problems(dataset, slips))
        prepared = replace(prepared, data=data, fingerprint=data.table.fingerprint)
        check_trainable(data.table)
        if work.outside_column:
            prepared = replace(prepared, outside=OutsidePredictions.of(dataset, data.table, work.outside_column))
    except InputError as error:
        return replace(prepared, obstacle=str(error))
    return prepared


def prepared_for(work: Work, prepared: Prepared | None, monitor: Monitor = SILENT) -> Prepared | None:
    """`prepared`, unless it lags behind the work. Work that has no data has none."""
    if work.workbook is None:
        return None
    return prepared if prepared and prepared.is_of(work) else prepare(work, monitor)


def _corrected_results(dataset: Dataset, options: ReadOptions) -> set[int]:
    """The rows whose result the user has typed into Chlorcast, or confirmed."""
    cells = dataset.cells
    if cells is None:
        return set()
    headers = {column.spec.header for column in dataset.with_role("target")} | set(cells.stacked_from)
    lines = [correction.line for correction in options.corrections if correction.header in headers]
    return set(np.flatnonzero(np.isin(cells.lines, lines) | (cells.lines < 0)).tolist())


def _with_problems(dataset: Dataset, problems: list[Problem]) -> Dataset:
    """They come first, in place of any doubt about the same cell alone."""
    places = {(problem.rows, problem.column) for problem in problems}
    others = [problem for problem in dataset.problems if (problem.rows, problem.column) not in places]
    return replace(dataset, problems=(*problems, *others))


def train_work(
    work: Work, prepared: Prepared | None, monitor: Monitor = SILENT, workers: Workers | None = None
) -> Results:
    """`monitor.result` gets the `Results` so far each time that a model is finished."""
    prepared = prepared if prepared and prepared.is_of(work) else prepare(work, monitor)
    if prepared.obstacle or prepared.data is None:
        raise InputError(prepared.obstacle)
    finished: list = []

    def results(models: list) -> Results:
        return Results(models=tuple(models), outside=prepared.outside, choices=work.choices)

    def keep(model: object) -> None:
        finished.append(model)
        monitor.on_result(results(finished))

    return results(train(prepared.data, work.choices.plans(), replace(monitor, on_result=keep), workers))


def predict_sheet(work: Work, prepared: Prepared | None, monitor: Monitor = SILENT) -> PredictedSheet | None:
    model, sheet = work.model, work.sheet
    if model is None or sheet is None:
        return None
    use_early = sheet.use_early and bool(model.early)
    if sheet.workbook:
        dataset = read_sheet(model, sheet.workbook, sheet.sheet)
        if not sheet.without_hidden_rows:
            return predict_dataset(model, dataset, work.level, use_early, monitor)
        shown = dataset.without_hidden_rows()
        return predict_dataset(model, shown, work.level, use_early, monitor).take(np.flatnonzero(~shown.left_out))
    if prepared is None or not prepared.untested_rows.size:
        return None
    # A problem quotes the cells that it concerns, so those of the tested rows must not go out with these.
    untested = set(prepared.untested_rows.tolist())
    problems = tuple(each for each in prepared.dataset.problems if each.rows and untested.issuperset(each.rows))
    whole = predict_dataset(model, replace(prepared.dataset, problems=problems), work.level, use_early, monitor)
    return whole.take(prepared.untested_rows)


def all_predictions(work: Work, prepared: Prepared | None, monitor: Monitor = SILENT) -> list[PredictedSheet]:
    """What the technical report shows: the mixes that were kept (or else the one in the form), then the sheet."""
    mixes = work.mixes or ((work.form,) if work.form and work.model and fits_model(work.form, work.model) else ())
    typed = predict_typed(work.model, mixes, work.level) if work.model and mixes else None
    return [sheet for sheet in (typed, predict_sheet(work, prepared, monitor)) if sheet]
