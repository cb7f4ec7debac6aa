"""The link from a cast mix's result at an earlier age."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.common.records import Floats, Ints
from core.concrete.beliefs import earlier_belief
from core.concrete.columns import ColumnSpec
from core.concrete.meanings import TIMES
from core.data.grouping import row_groups
from core.data.measured import looks_measured
from core.data.table import TrainingTable
from core.training.calibration import Calibration
from core.training.estimates import HeldOut
from core.training.links import Link, Pairs, error_of, learn_link

STEADY_VARIATION = 0.05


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


class EarlyLink(Link):
    """`specimen_columns` are the inputs in which two results of one casting may differ, besides the `time`.

    `spans_surprises` is False for a model of format 1, which must give the numbers that it gave when it was saved.
    """

    time: int
    specimen_columns: tuple[int, ...] = ()
    spans_surprises: bool = True

    @classmethod
    def learn(cls, table: TrainingTable, calibration: Calibration, held_out: HeldOut | None) -> "EarlyLink | None":
        """None unless some mixes were tested at several ages, or the widths are other laboratories' anyway."""
        time = _varying_time(table.inputs, table.X)
        if time is None:
            return None
        specimen_columns = _specimen_columns(table)
        pairs = _pairs(table, held_out, time, specimen_columns) if held_out else None
        belief = earlier_belief()
        link = cls(time=time, specimen_columns=specimen_columns, **learn_link(table, calibration, belief, pairs))
        return link if link.mixes or calibration.is_borrowed else None


def _pairs(table: TrainingTable, held_out: HeldOut, time: int, specimen_columns: Sequence[int]) -> Pairs:
    first = held_out.take(held_out.repeat == 0)
    X = table.X[first.rows]
    casting = castings(X, [table.study[first.rows], first.mix], (time, *specimen_columns))
    earlier, result = latest_before(casting, X[:, time], casting, X[:, time], first.measured)
    paired = earlier >= 0
    return Pairs(first.take(paired), error_of(result[paired], first.value[earlier[paired]], bool(table.y.min() > 0)))
