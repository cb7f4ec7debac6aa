"""How a cast mix's early result sharpens the prediction of a later one.

A mix that measured above its prediction at 7 days will do so at 90 as well. With r the error of the prediction (of its
logarithm, for a positive result), `r_later = slope * r_early`. The slope comes from held-out mixes, so the model has
seen nothing of the mix but the early result that it is given.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.common.records import Flags, Floats, Ints, Record
from core.concrete.columns import ColumnSpec
from core.concrete.meanings import TIMES
from core.data.grouping import row_groups
from core.data.measured import looks_measured
from core.data.table import TrainingTable
from core.training.calibration import Calibration
from core.training.estimates import Estimates, HeldOut, floor_of
from core.training.metrics import Scores

LEAST_MIXES = 4
STEADY_VARIATION = 0.05
# The slope is drawn towards this value with the weight of this many mixes, which steadies a small table.
PRIOR_SLOPE = 0.7
PRIOR_MIXES = 2


def _varying_time(inputs: Sequence[ColumnSpec], X: Floats) -> int | None:
    """The age column, or the exposure time where that is what varies."""
    for meaning in TIMES:
        for column, spec in enumerate(inputs):
            if (
                spec.meaning == meaning
                and not spec.is_category
                and len(np.unique(X[~np.isnan(X[:, column]), column])) > 1
            ):
                return column
    return None


class Latest(NamedTuple):
    """For each row: the first of its mix's results at the latest earlier time (or -1), and their mean (or NaN)."""

    first: Ints
    mean: Floats


def _specimen_columns(table: TrainingTable) -> tuple[int, ...]:
    """The inputs of unknown meaning that are measured on each specimen, or that barely vary, as its diameter does."""
    found = []
    for column, (spec, values) in enumerate(zip(table.inputs, table.X.T, strict=True)):
        given = ~np.isnan(values)
        if spec.known or spec.is_category or not given.any():
            continue
        is_steady = values[given].std() < STEADY_VARIATION * abs(values[given].mean())
        if is_steady or looks_measured(values[given], table.mix[given]):
            found.append(column)
    return tuple(found)


def castings(X: Floats, others: Sequence[Floats], apart_from: Sequence[int]) -> Ints:
    """A code shared by the rows that differ only in some columns. `others` tell mixes and laboratories apart too."""
    return row_groups([*np.delete(X, list(apart_from), axis=1).T, *others])


def latest_before(row_casting: Ints, row_time: Floats, casting: Ints, time: Floats, result: Floats) -> Latest:
    """Look up, for each row, the results that have its casting and were measured before its time."""
    known = np.flatnonzero(~np.isnan(result) & ~np.isnan(time))
    if not known.size:
        return Latest(np.full(len(row_time), -1), np.full(len(row_time), np.nan))
    moments = np.unique(time[known])
    stride = len(moments) + 1
    keys = casting[known] * stride + np.searchsorted(moments, time[known])
    tests, first, which, specimens = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    means = np.bincount(which, result[known]) / specimens
    test = np.searchsorted(tests, row_casting * stride + np.searchsorted(moments, row_time)) - 1
    found = (test >= 0) & (tests[test] // stride == row_casting) & ~np.isnan(row_time)
    return Latest(np.where(found, known[first[test]], -1), np.where(found, means[test], np.nan))


class EarlyLink(Record):
    """`without` and `with_early` are held-out scores on the same later results, of `mixes` mixes.

    `specimen_columns` are the inputs in which two results of one casting may differ, besides the `time`.
    `spans_surprises` is False for a model of format 1, which must give the numbers that it gave when it was saved.
    """

    time: int
    log: bool
    slope: float
    calibration: Calibration
    mixes: int
    without: Scores
    with_early: Scores
    specimen_columns: tuple[int, ...] = ()
    spans_surprises: bool = True

    @classmethod
    def learn(cls, table: TrainingTable, held_out: HeldOut) -> "EarlyLink | None":
        time = _varying_time(table.inputs, table.X)
        if time is None:
            return None
        first = held_out.take(held_out.repeat == 0)
        X = table.X[first.rows]
        specimen_columns = _specimen_columns(table)
        casting = castings(X, [table.study[first.rows], first.mix], (time, *specimen_columns))
        earlier, result = latest_before(casting, X[:, time], casting, X[:, time], first.measured)
        paired = earlier >= 0
        later = first.take(paired)
        if later.mix_count < LEAST_MIXES:
            return None
        log = bool(table.y.min() > 0)
        early_error = _error(result[paired], first.value[earlier[paired]], log)
        late_error = _error(later.measured, later.value, log)

        def slope(rows: Flags) -> float:
            mixes = len(np.unique(later.mix[rows]))
            power = early_error[rows] @ early_error[rows]
            if power:
                seen = np.clip(early_error[rows] @ late_error[rows] / power, 0, 1)
            else:
                seen = PRIOR_SLOPE
            return float((mixes * seen + PRIOR_MIXES * PRIOR_SLOPE) / (mixes + PRIOR_MIXES))

        slopes = np.empty(len(later.rows))
        for fold in np.unique(later.fold):
            slopes[later.fold == fold] = slope(later.fold != fold)
        sharpened = later.replace(value=np.maximum(_shift(later.value, slopes * early_error, log), floor_of(table.y)))
        return cls(
            time=time,
            log=log,
            slope=slope(np.ones(len(slopes), dtype=bool)),
            calibration=Calibration.learn(table.y, sharpened, None),
            mixes=later.mix_count,
            without=later.scores,
            with_early=sharpened.scores,
            specimen_columns=specimen_columns,
        )

    def carry(self, later: Estimates, predicted: Floats, measured: Floats, slope: float, floor: float) -> Estimates:
        """The later estimates, moved by `slope` times the error of the early prediction."""
        shift = slope * _error(measured, predicted, self.log)
        return later.replace(value=np.maximum(_shift(later.value, shift, self.log), floor))


def _error(measured: Floats, predicted: Floats, log: bool) -> Floats:
    return np.log(measured / predicted) if log else measured - predicted


def _shift(value: Floats, shift: Floats, log: bool) -> Floats:
    return value * np.exp(shift) if log else value + shift
