"""The results that a sheet to predict already holds, and the ages to predict if it gives none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core.common.records import Floats, Ints
from core.concrete.units import factor, quantity
from core.data.programme import STANDARD_AGE
from core.data.recorded import AGE_TOLERANCE
from core.importing.dataset import Bounds, Dataset
from core.importing.gathering import series_like
from core.importing.matching import match_column, match_result
from core.importing.specimens import specimens_of
from core.training.trained import TrainedModel


class Measured(NamedTuple):
    """For each row, the mean of its `specimens`: a `value`, or one of the `bounds` if any of them is a bound."""

    value: Floats
    bounds: Bounds | None
    specimens: Ints

    def take(self, rows: Ints) -> "Measured":
        bounds = self.bounds and Bounds(self.bounds.value[rows], self.bounds.side[rows])
        return Measured(self.value[rows], bounds, self.specimens[rows])


@dataclass(frozen=True, eq=False)
class SheetResults:
    """
    Attributes
    ----------
    headers
        Those of the columns that they come from.
    row, time, value, side
        For each result or bound, in the model's units. A `time` of NaN is that of its row.
    header_times
        The ages that the headers name, whether or not any result stands under them yet.
    """

    headers: tuple[str, ...]
    row: Ints
    time: Floats
    value: Floats
    side: Ints
    header_times: tuple[float, ...] = ()

    def at(self, times: Floats) -> Measured:
        """Those of each row that are at its one of `times`. NaN, for a model that knows no ages, takes any."""
        wanted = times[self.row]
        picked = np.isnan(self.time + wanted) | np.isclose(self.time, wanted, rtol=AGE_TOLERANCE, atol=0)
        rows = self.row[picked]
        specimens = np.bincount(rows, minlength=len(times))
        means = np.bincount(rows, self.value[picked], len(times)) / np.where(specimens, specimens, np.nan)
        sides = np.sign(np.bincount(rows, self.side[picked], len(times))).astype(np.int64)
        if not sides.any():
            return Measured(means, None, specimens)
        return Measured(np.where(sides, np.nan, means), Bounds(np.where(sides, means, np.nan), sides), specimens)


def time_column(model: TrainedModel) -> int | None:
    """The input that the ages in a sheet's headers stand for."""
    meanings = [spec.meaning for spec in model.table.inputs]
    if model.origin.layout.time_meaning in meanings:
        return meanings.index(model.origin.layout.time_meaning)
    return model.table.time_column


def _usual_times(model: TrainedModel) -> tuple[float, ...]:
    """The ages at which the laboratory tests, unless the model was trained without them."""
    layout = model.origin.layout
    return layout.times if any(spec.meaning == layout.time_meaning for spec in model.table.inputs) else ()


def _days_in_unit(model: TrainedModel) -> float:
    """NaN for a model that knows no ages."""
    time = time_column(model)
    if time is None:
        return np.nan
    return model.table.inputs[time].days_per_unit


def sheet_results(model: TrainedModel, dataset: Dataset) -> SheetResults:
    target = model.table.target
    series = series_like(dataset, target, model.origin.layout)
    days = _days_in_unit(model)
    # A model that knows no ages cannot say which of several is its own.
    if series and not (np.isnan(days) and series.has_own_ages):
        found = specimens_of(dataset, series)
        columns = [dataset.columns[index].spec for index in series.columns]
        times = found.age / days if series.has_own_ages or series.members[0].age else np.full(len(found.row), np.nan)
        return SheetResults(
            headers=tuple(spec.header for spec in columns),
            row=found.row,
            time=times,
            value=found.value * (factor(columns[0].unit, target.unit) or 1.0),
            side=found.side,
            header_times=tuple(member.age / days for member in series.members if member.age),
        )
    column = match_result(dataset, target)
    if column is None:
        nothing = np.zeros(0, dtype=np.int64)
        return SheetResults((), nothing, np.zeros(0), np.zeros(0), nothing)
    rows = np.flatnonzero(np.isfinite(column.values_or_bounds))
    times = np.full(len(rows), np.nan)
    return SheetResults((column.spec.header,), rows, times, column.values_or_bounds[rows], column.sides[rows])


def times_to_predict(model: TrainedModel, dataset: Dataset, results: SheetResults) -> list[float]:
    """For a sheet with no column of ages: those of its headers, and those at which the laboratory tests."""
    time = time_column(model)
    if time is None or match_column(dataset, model.table.inputs[time]) is not None:
        return []
    return sorted({*_usual_times(model), *results.header_times})


def first_age(model: TrainedModel, times: Sequence[float]) -> float | None:
    """The standard age if the model has tests of it, or else the latest age of which it has."""
    tested = [time for time in times if time in _usual_times(model)] or times
    standard = [time for time in tested if np.isclose(time * _days_in_unit(model), STANDARD_AGE)]
    return max(standard or tested, default=None)


def with_missing_times(model: TrainedModel, dataset: Dataset) -> tuple[Dataset, dict[int, str]]:
    """A mix that a sheet of results does not list yet has no cell for its age. It takes the usual one, with a note."""
    time = time_column(model)
    usual = first_age(model, _usual_times(model))
    if time is None or usual is None or dataset.cells is None:
        return dataset, {}
    spec = model.table.inputs[time]
    if spec.header not in dataset.cells.headers:
        return dataset, {}
    index = dataset.cells.headers.index(spec.header)
    column = dataset.columns[index]
    has_no_cell = dataset.cells.lacks(index) | (spec.header in dataset.cells.stacked_headers)
    rows = has_no_cell & np.isnan(column.values) & ~column.spoilt & (column.spec.unit == spec.unit)
    columns = list(dataset.columns)
    columns[index] = replace(column, values=np.where(rows, usual, column.values))
    note = f"No age is given, so it is predicted at {quantity(usual, spec.unit)}."
    return replace(dataset, columns=tuple(columns)), dict.fromkeys(np.flatnonzero(rows).tolist(), note)
