"""From the user's work to a Dataset, to trained models, and to predictions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags
from core.data.programme import Programme
from core.importing.build import build_dataset
from core.importing.dataset import Dataset, Problem
from core.importing.edits import is_corrected
from core.importing.gathering import result_series, target_series
from core.importing.options import ReadOptions
from core.importing.programme import programme_of
from core.importing.series import find_series
from core.prediction.form import fits_model
from core.prediction.sheets import PredictedSheet, predict_dataset, predict_typed, read_sheet
from core.project.examples import examples
from core.project.state import ProjectState, TrainingRun
from core.project.tracking import predicting_model
from core.tracking.arrivals import Arrivals, follow
from core.tracking.log import PredictionLog
from core.tracking.outcomes import TrackRecord
from core.training.folds import check_trainable
from core.training.outside import OutsidePredictions
from core.training.pooling import pool
from core.training.train import TrainingData, train
from core.training.workers import Workers

DATA_FIELDS = frozenset({"workbook", "joined_sources", "options", "reference", "outside_column"})
"""The fields of `ProjectState` that say what the data is."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """The data as it now reads. If it cannot train, `obstacle` says why, though `data` may be there to look at.

    `records` are those of the log once it has followed this data, or None if that changes nothing.
    """

    state: ProjectState
    dataset: Dataset
    programme: Programme | None = None
    data: TrainingData | None = None
    fingerprint: str = ""
    other_fingerprints: tuple[str, ...] = ()
    outside: OutsidePredictions | None = None
    obstacle: str = ""
    records: tuple[TrackRecord, ...] | None = None

    def is_of(self, state: ProjectState) -> bool:
        return all(getattr(self.state, name) is getattr(state, name) for name in DATA_FIELDS)

    def logged(self, state: ProjectState) -> ProjectState:
        """The work with the results that have arrived in its log."""
        if self.records is None:
            return state
        return state.model_copy(update={"log": PredictionLog(issues=state.log.issues, records=self.records)})

    @cached_property
    def target_choices(self) -> list[tuple[int, str]]:
        """Each column of numbers with its name. A test that would be gathered is there once, by its first column."""
        columns = self.dataset.columns
        names = {place: column.spec.header for place, column in enumerate(columns) if not column.spec.is_category}
        options = self.state.options
        if options.gather and not options.stack:
            others = [place for place in names if columns[place].role == "result"]
            for series in find_series(self.dataset, others):
                names[series.columns[0]] = series.name
                for place in series.columns[1:]:
                    del names[place]
        return list(names.items())

    @property
    def can_gather(self) -> bool:
        """Whether the result to predict has further columns, which the user has chosen not to read with it."""
        options = self.state.options
        if options.gather or options.stack:
            return False
        series = target_series(self.dataset, result_series(self.dataset), options)
        return series is not None and len(series.members) > 1

    @property
    def untested_rows(self) -> np.ndarray:
        """The rows that have no result yet."""
        targets = self.dataset.with_role("target")
        if targets:
            return np.flatnonzero(np.isnan(targets[0].values_or_bounds) & ~self.dataset.left_out & ~self.dataset.aside)
        return np.arange(0)


def prepare(state: ProjectState, monitor: Monitor = SILENT) -> Prepared:
    """Results that the model in use has not seen get its predictions now, before any training can learn them."""
    prepared = _read(state, monitor)
    if state.model is None or prepared.programme is None or prepared.data is None:
        return prepared
    slips = prepared.programme.target.row[_is_set_aside(prepared.programme, prepared.data)].tolist()
    arrivals = Arrivals(prepared.dataset, prepared.programme, slips=slips)
    records = follow(state.log, state.model, arrivals, state.level, monitor)
    if records == state.log.records:
        return prepared
    return replace(prepared, records=records)


def _is_set_aside(programme: Programme, data: TrainingData) -> Flags:
    """Which of the results to predict are not learnt from."""
    return ~np.isin(programme.target.row, data.table.rows)


def _read(state: ProjectState, monitor: Monitor) -> Prepared:
    assert state.workbook is not None
    options = state.options
    if state.outside_column:
        options = options.replace(ignore=(*options.ignore, state.outside_column))
    dataset = build_dataset(state.workbook, options, monitor)
    prepared = Prepared(ProjectState().model_copy(update={name: getattr(state, name) for name in DATA_FIELDS}), dataset)
    try:
        programme = programme_of(dataset)
        data = TrainingData.of(dataset, programme)
        prepared = replace(prepared, programme=programme, data=data)
        if reference := state.reference:
            data = pool(dataset, build_dataset(reference.workbook), reference.name, reference.credit)
        data, slips = data.without_slips(dataset, _corrected_results(dataset, options))
        data = data.with_other_tests(programme)
        is_made_up = any(each.is_made_up and each.path.name == state.workbook.name for each in examples().values())
        set_aside = tuple(programme.target.value[_is_set_aside(programme, data)].tolist())
        data = replace(data, origin=data.origin.replace(is_made_up=is_made_up, set_aside=set_aside))
        prepared = replace(prepared, dataset=_with_problems(dataset, slips))
        others = tuple(table.fingerprint for table in data.others)
        prepared = replace(prepared, data=data, fingerprint=data.table.fingerprint, other_fingerprints=others)
        check_trainable(data.table)
        if state.outside_column:
            prepared = replace(prepared, outside=OutsidePredictions.of(dataset, data.table, state.outside_column))
    except InputError as error:
        return replace(prepared, obstacle=str(error))
    return prepared


def prepared_for(state: ProjectState, prepared: Prepared | None, monitor: Monitor = SILENT) -> Prepared | None:
    """`prepared`, unless it lags behind the work. Work that has no data has none."""
    if state.workbook is None:
        return None
    if prepared and prepared.is_of(state):
        return prepared
    return prepare(state, monitor)


def _corrected_results(dataset: Dataset, options: ReadOptions) -> set[int]:
    """The rows whose result the user has corrected or confirmed."""
    (target,) = dataset.with_role("target")
    return set(np.flatnonzero(is_corrected(options, dataset, dataset.columns.index(target))).tolist())


def _with_problems(dataset: Dataset, problems: list[Problem]) -> Dataset:
    """They come first, in place of any doubt about the same cell alone."""
    places = {(problem.rows, problem.column) for problem in problems}
    others = [problem for problem in dataset.problems if (problem.rows, problem.column) not in places]
    return replace(dataset, problems=(*problems, *others))


def train_models(
    state: ProjectState,
    prepared: Prepared | None,
    monitor: Monitor = SILENT,
    workers: Workers | None = None,
    *,
    audits: bool = False,
) -> TrainingRun:
    """`monitor.result` gets the `TrainingRun` so far each time that a model is finished."""
    if not (prepared and prepared.is_of(state)):
        prepared = _read(state, monitor)
    if prepared.obstacle or prepared.data is None:
        raise InputError(prepared.obstacle)
    finished: list = []

    def results(models: list) -> TrainingRun:
        # A test that has no result in the latest period gets its warning.
        warned = tuple(model.warned_of("") for model in models)
        return TrainingRun(models=warned, outside=prepared.outside, choices=state.choices)

    def keep(model: object) -> None:
        finished.append(model)
        monitor.on_result(results(finished))

    plans = state.choices.for_table(prepared.data.table).plans()
    return results(train(prepared.data, plans, replace(monitor, on_result=keep), workers, audits=audits))


def predict_sheet(state: ProjectState, prepared: Prepared | None, monitor: Monitor = SILENT) -> PredictedSheet | None:
    sheet = state.sheet
    if state.model is None or sheet is None:
        return None
    model = predicting_model(state)
    use_early = sheet.use_early and model.can_be_sharpened
    if sheet.workbook:
        dataset = read_sheet(model, sheet.workbook, sheet.sheet)
        if not sheet.without_hidden_rows:
            return predict_dataset(model, dataset, state.level, use_early, monitor)
        shown = dataset.without_hidden_rows()
        return predict_dataset(model, shown, state.level, use_early, monitor).take(np.flatnonzero(~shown.left_out))
    if prepared is None or not prepared.untested_rows.size:
        return None
    # A problem quotes the cells that it concerns, so those of the tested rows must not go out with these.
    untested = set(prepared.untested_rows.tolist())
    problems = tuple(each for each in prepared.dataset.problems if each.rows and untested.issuperset(each.rows))
    whole = predict_dataset(model, replace(prepared.dataset, problems=problems), state.level, use_early, monitor)
    return whole.take(prepared.untested_rows)


def all_predictions(state: ProjectState, prepared: Prepared | None, monitor: Monitor = SILENT) -> list[PredictedSheet]:
    """What the technical report shows: the mixes that were kept (or else the one in the form), then the sheet."""
    mixes = state.mixes or ((state.form,) if state.form and state.model and fits_model(state.form, state.model) else ())
    typed = None
    if state.model and mixes:
        typed = predict_typed(predicting_model(state), mixes, state.level)
    return [sheet for sheet in (typed, predict_sheet(state, prepared, monitor)) if sheet]
