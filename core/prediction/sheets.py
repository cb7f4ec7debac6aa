"""Predictions for a sheet of mixes, or for mixes typed into the form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats, Ints, Record
from core.concrete.units import quantity
from core.data.mixes import UNKNOWN_STUDY
from core.data.table import UNSEEN_CATEGORY, InputRows
from core.importing.cells import RowPlace, SourceSheet
from core.importing.dataset import Bounds, Dataset
from core.importing.matching import match_column, match_inputs, read_rows
from core.importing.mix_names import mix_names
from core.importing.workbook import Workbook
from core.prediction.evidence import Readings
from core.prediction.predictions import Predictions, predict
from core.prediction.readings import sheet_readings, typed_readings
from core.prediction.sharpening import EarlyResults
from core.prediction.sheet_results import (
    Measured,
    SheetResults,
    first_age,
    sheet_results,
    time_column,
    times_to_predict,
    with_missing_times,
)
from core.training.early import castings
from core.training.trained import TrainedModel

Cell = str | float | int | None
NEW_LABORATORY = ""


class AtAge(NamedTuple):
    """A sheet's predictions and measured results at one age, which `label` gives with its unit."""

    label: str
    predictions: Predictions
    measured: Measured

    def take(self, rows: Ints) -> "AtAge":
        return AtAge(self.label, self.predictions.take(rows), self.measured.take(rows))


@dataclass(frozen=True, eq=False)
class PredictedSheet:
    """The user's own `headers` and `cells`, with a prediction for each row.

    `measured` is the result that the sheet gives for a row, in the model's unit, or NaN, and `bounds` those that
    it gives only as ">4000". `changes` are what import changed, doubted or did not use, each with its cell.
    Where a row holds several `specimens`, `measured` is their mean. `places` say where each row lies on the `sheets`;
    if it `is_stacked`, several rows of different ages may share one.

    `readings` are the results of the mixes' other tests, and those that were typed beside a mix.
    `is_designed` marks the rows that a search picked.

    A sheet that gives no ages is predicted at each of `by_age`, and `age` is the one that the other fields are of.
    """

    source: str
    names: Sequence[str]
    headers: Sequence[str]
    cells: Sequence[Sequence[Cell]]
    measured: Floats
    predictions: Predictions
    changes: Sequence[tuple[str, str]] = ()
    bounds: Bounds | None = None
    specimens: Ints | None = None
    places: Sequence[RowPlace] = ()
    sheets: Sequence[SourceSheet] = ()
    is_stacked: bool = False
    age: float | None = None
    by_age: Mapping[float, AtAge] = field(default_factory=dict)
    readings: Sequence[Readings] = ()
    is_designed: Sequence[bool] = ()

    @property
    def age_label(self) -> str:
        """Such as "28 d". It is "" if each row is predicted at its own age."""
        return "" if self.age is None else self.by_age[self.age].label

    @property
    def other_ages(self) -> list[AtAge]:
        return [found for age, found in self.by_age.items() if age != self.age]

    def at_age(self, age: float | None) -> "PredictedSheet":
        """With this one of `by_age` in front. Any other age changes nothing."""
        if age is None or age not in self.by_age:
            return self
        _, predictions, measured = self.by_age[age]
        return replace(
            self,
            age=age,
            predictions=predictions,
            measured=measured.value,
            bounds=measured.bounds,
            specimens=measured.specimens,
        )

    def take(self, rows: Ints) -> "PredictedSheet":
        return replace(
            self,
            names=[self.names[row] for row in rows],
            cells=[self.cells[row] for row in rows],
            measured=self.measured[rows],
            predictions=self.predictions.take(rows),
            bounds=self.bounds and Bounds(self.bounds.value[rows], self.bounds.side[rows]),
            specimens=None if self.specimens is None else self.specimens[rows],
            places=self.places and [self.places[row] for row in rows],
            by_age={age: found.take(rows) for age, found in self.by_age.items()},
            readings=[each.take(rows) for each in self.readings],
            is_designed=self.is_designed and [self.is_designed[row] for row in rows],
        )

    def tally(self) -> str:
        """How many rows were predicted, and how many of them need a look."""
        made = ~np.isnan(self.predictions.value)
        parts = [f"{count(int(made.sum()), 'row')} predicted"]
        if self.by_age:
            parts[0] += f" at {' and '.join(found.label for found in self.by_age.values())}"
        if outside := int((made & ~self.predictions.in_range).sum()):
            parts.append(f"{outside:,} of them outside the tested range")
        if failed := int((~made).sum()):
            parts.append(f"{failed:,} could not be (see the notes)")
        return "; ".join(parts) + "."


class TypedMix(Record):
    """A mix from the form: `values` by header, in the model's units.

    `study` is a name or `NEW_LABORATORY`. With neither, as when it was typed for another model, it is the user's own.
    `guessed` are the headers of the values that Design filled in, though they may be measurements.
    `measured` has the results of its other tests, by the key of their link.
    """

    name: str
    values: dict[str, float | str | None]
    study: str | None = None
    early_result: float | None = None
    early_time: float | None = None
    guessed: tuple[str, ...] = ()
    measured: dict[str, float] = {}
    is_designed: bool = False

    def study_in(self, model: TrainedModel) -> int:
        if self.study == NEW_LABORATORY:
            return UNKNOWN_STUDY
        if self.study in model.table.studies:
            return model.table.studies.index(self.study)
        return model.usual_study


def read_sheet(model: TrainedModel, workbook: Workbook, sheet: str | None = None) -> Dataset:
    table = model.table
    return read_rows(workbook, table.inputs, table.target, table.study_header, sheet, model.origin.layout)


def predict_dataset(
    model: TrainedModel, dataset: Dataset, level: float = 0.9, use_early: bool = False, monitor: Monitor = SILENT
) -> PredictedSheet:
    """With `use_early`, a mix's earlier results in the sheet, and those of its other tests, sharpen its rows."""
    results = sheet_results(model, dataset)
    time = time_column(model)
    times = times_to_predict(model, dataset, results)
    given, untimed = with_missing_times(model, dataset)
    rows = _match(model, given, {model.table.inputs[time].header: times[0]} if time is not None and times else {})
    early = None
    of_other_tests: list[str] = []
    readings: Sequence[Readings] = ()
    if use_early or any(len(sheet_results(test, dataset).row) for test in model.others):
        known, of_other_tests = _early_results(model, dataset, rows, results)
        readings = known.others
        early = known if use_early else None
    headers, cells = dataset.as_typed()
    used = {*results.headers, *of_other_tests}
    used |= {column.spec.header for column in dataset.with_role("study") if model.table.studies}
    changes = [(problem.cell, problem.message) for problem in dataset.row_notices]
    changes += _unused_columns(dataset, set(rows.unused) - used)
    changes += [(problem.cell, problem.message) for problem in dataset.problems if not problem.topic]

    by_age = {}
    for place, age in enumerate(times):
        assert time is not None
        at_age = replace(rows, X=np.where(np.arange(rows.X.shape[1]) == time, age, rows.X))
        predictions = predict(model, at_age, level, early, monitor.part(place / len(times), (place + 1) / len(times)))
        label = quantity(age, model.table.inputs[time].unit)
        by_age[age] = AtAge(label, predictions, results.at(at_age.X[:, time]))
    first = first_age(model, times)
    if first is not None:
        _, predictions, measured = by_age[first]
    else:
        predictions = predict(model, rows, level, early, monitor)
        measured = results.at(np.full(len(dataset), np.nan) if time is None else rows.X[:, time])
    for row, remark in untimed.items():
        predictions.notes[row] = f"{remark} {predictions.notes[row]}".strip()
    return PredictedSheet(
        source=dataset.name,
        names=dataset.row_names,
        headers=headers,
        cells=cells,
        measured=measured.value,
        predictions=predictions,
        changes=changes,
        bounds=measured.bounds,
        specimens=measured.specimens,
        places=[dataset.cells.row_place(row) for row in range(len(dataset))] if dataset.cells else (),
        sheets=dataset.cells.source_sheets if dataset.cells else (),
        is_stacked=bool(dataset.cells and dataset.cells.stacked_from),
        age=first,
        by_age=by_age,
        readings=readings,
    )


def _early_results(
    model: TrainedModel, dataset: Dataset, rows: InputRows, results: SheetResults
) -> tuple[EarlyResults, list[str]]:
    """With the headers of the other tests that they draw on."""
    time = model.early.time if model.early else model.table.time_column
    unusable = np.isin(np.arange(len(dataset)), list(rows.faults)) | dataset.left_out
    # The model may lack an ingredient, or the name of a laboratory, that tells two castings apart.
    others = [c.values for c in dataset.columns if c.role == "study" or (c.spec.known and c.spec.known.is_amount)]
    # Two names are two castings, perhaps of two clients, even if their recipe is the same.
    others += mix_names(dataset.columns)[-1:]
    others.append(np.isin(np.arange(len(dataset)), list(rows.cautions)))
    specimen_columns = model.early.specimen_columns if model.early else ()
    casting = castings(rows.X, [rows.study, *others], specimen_columns if time is None else (time, *specimen_columns))
    times = np.full(len(results.row), np.nan) if time is None else rows.X[results.row, time]
    if time == time_column(model):
        times = np.where(np.isnan(results.time), times, results.time)
    result = np.where(unusable[results.row], np.nan, results.value)
    readings: list[Readings] = []
    headers: list[str] = []
    for test in model.others:
        found, used = sheet_readings(test, dataset, casting, unusable, [*results.headers, *headers])
        readings += found
        headers += used
    return EarlyResults(casting[results.row], times, result, results.side, casting, tuple(readings), True), headers


def _unused_columns(dataset: Dataset, headers: set[str]) -> list[tuple[str, str]]:
    """One line that names them all, with the cell of the first. The column of mix names is used, for the names."""
    places = []
    for place, column in enumerate(dataset.columns):
        names_rows = column.role == "label" and dataset.row_names[0] in (column.text(0), f"Mix {column.text(0)}")
        if column.spec.header in headers and not names_rows:
            places.append(place)
    if not places:
        return []
    names = ", ".join(f"“{dataset.columns[place].spec.header}”" for place in places)
    if dataset.cells:
        cell = dataset.cells.columns[places[0]].header_cell
    else:
        cell = ""
    return [(cell, f"The model does not use {names}.")]


def predict_typed(model: TrainedModel, mixes: Sequence[TypedMix], level: float = 0.9) -> PredictedSheet:
    headers = [spec.header for spec in model.table.inputs]
    rows = typed_rows(model, mixes)
    result = np.array([mix.early_result for mix in mixes], dtype=float)
    time = np.array([mix.early_time for mix in mixes], dtype=float)
    measured = [mix.measured for mix in mixes]
    others = tuple(each for test in model.others for each in typed_readings(model, test, measured))
    early = EarlyResults.one_for_each_row(result, time, others) if model.can_be_sharpened else None
    predictions = predict(model, rows, level, early)
    if model.early:
        for row in np.flatnonzero(~np.isnan(result) & ~(time < rows.X[:, model.early.time])).tolist():
            remark = "The earlier result is not used: it needs an earlier age."
            predictions.notes[row] = f"{predictions.notes[row]} {remark}".strip()
    cells = [[mix.name, *(mix.values.get(header) for header in headers)] for mix in mixes]
    if model.table.studies and model.table.study_header:
        # The answer depends on the laboratory, so a report or an exported table must say which it was.
        headers.append(model.table.study_header)
        for line, study in zip(cells, predictions.rows.study.tolist(), strict=True):
            line.append(model.table.studies[study] if study != UNKNOWN_STUDY else "A new laboratory")
    names = [mix.name for mix in mixes]
    readings = (Readings.single(model, np.where(np.isnan(time), np.nan, result), time), *others)
    return PredictedSheet(
        "",
        names,
        ["Mix", *headers],
        cells,
        np.full(len(mixes), np.nan),
        predictions,
        readings=readings,
        is_designed=[mix.is_designed for mix in mixes],
    )


def typed_rows(model: TrainedModel, mixes: Sequence[TypedMix]) -> InputRows:
    table = model.table
    X = np.full((len(mixes), len(table.inputs)), np.nan)
    faults = {}
    unseen = {}
    for row, mix in enumerate(mixes):
        for column, spec in enumerate(table.inputs):
            value = mix.values.get(spec.header)
            if spec.header not in mix.values or (value is None and spec.known and spec.known.essential):
                faults[row] = f"{spec.header} is needed."
            elif value is not None and spec.categories is not None:
                if value in spec.categories:
                    X[row, column] = spec.categories.index(value)
                else:
                    X[row, column] = UNSEEN_CATEGORY
                unseen[row, column] = str(value)
            elif isinstance(value, str):
                faults[row] = f"{spec.header} must be a number, not “{value}”."
            elif value is not None:
                X[row, column] = value
                if (
                    value < 0
                    and spec.known
                    and (spec.known.is_ingredient or spec.known.essential or spec.group == "ratio")
                ):
                    faults[row] = f"{spec.header} cannot be negative."
    study = np.array([mix.study_in(model) for mix in mixes], dtype=int)
    guessed = {row: mix.guessed for row, mix in enumerate(mixes) if mix.guessed}
    return InputRows(X, study, faults, unseen, guessed=guessed)


def _match(model: TrainedModel, dataset: Dataset, also_assumed: dict[str, float | None]) -> InputRows:
    table = model.table
    assumed = model.origin.assumed | also_assumed
    absent = [spec.header in assumed and match_column(dataset, spec) is None for spec in table.inputs]
    given = [column for column, missing in enumerate(absent) if not missing]
    if not given:
        raise InputError(f"{dataset.name} has none of the columns that the model needs.")
    recorded = table.recorded
    if age := table.target.age:
        recorded = recorded.replace(ages=(age,))
    inputs = [table.inputs[column] for column in given]
    rows = match_inputs(dataset, inputs, table.studies, table.study_header, recorded)
    X = np.tile(np.array([assumed.get(spec.header) for spec in table.inputs], dtype=float), (len(dataset), 1))
    X[:, given] = rows.X
    rows = replace(rows, X=X, unseen={(row, given[column]): name for (row, column), name in rows.unseen.items()})
    if model.origin.own_study != UNKNOWN_STUDY:
        return replace(rows, study=np.where(rows.study == UNKNOWN_STUDY, model.origin.own_study, rows.study))
    if dataset.with_role("study"):
        return rows
    return replace(rows, study=np.full(len(dataset), model.usual_study))
