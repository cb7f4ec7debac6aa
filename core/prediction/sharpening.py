"""What a mix's measured results do to the prediction of another, also when one of them is a surprise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from core.common.errors import InputError
from core.common.records import Flags, Floats, Ints
from core.prediction.evidence import Evidence, Readings
from core.training.distribution import Distribution
from core.training.early import latest_before
from core.training.estimates import Estimates
from core.training.links import Link
from core.training.other_tests import OtherTestLink, Tested, logs_of_tested, rows_for
from core.training.trained import TrainedModel

CONFLICT_HALF_WIDTHS = 0.9
"""Two results disagree if what they say is this far apart, in halves of the 90% interval without them."""


@dataclass(frozen=True, eq=False)
class EarlyResults:
    """The results that are known of some cast mixes, and the mix that each row to be predicted is.

    Attributes
    ----------
    casting, time, result, side
        For each result of the predicted test: a code for its mix, its age, its value (or NaN), and its side if a bound.
    row_casting
        For each row to be predicted, the code of its mix.
    others
        The readings of other tests, each at one age, and for each test the latest first.
    is_one_series
        The mixes are those of one sheet, so what they all show is taken for a change in the concrete.
    """

    casting: Ints
    time: Floats
    result: Floats
    side: Ints
    row_casting: Ints
    others: tuple[Readings, ...] = ()
    is_one_series: bool = False

    @classmethod
    def one_for_each_row(cls, result: Floats, time: Floats, others: tuple[Readings, ...] = ()) -> Self:
        casting = np.arange(len(result))
        return cls(casting, time, result, np.zeros_like(casting), casting, others)

    def take(self, rows: Ints) -> Self:
        return replace(self, row_casting=self.row_casting[rows], others=tuple(each.take(rows) for each in self.others))


class Sharpened(NamedTuple):
    """`value` takes no account of a result that is in doubt, though the `distribution` reaches out to cover it.

    `is_doubtful` marks the rows with a measured result that was not an ordinary one.
    """

    value: Floats
    distribution: Distribution
    remarks: dict[int, str]
    is_doubtful: Flags


def sharpen(
    model: TrainedModel, X: Floats, study: Ints, estimates: Estimates, early: EarlyResults, level: float
) -> Sharpened:
    """The rows' distribution, given each mix's latest earlier result, and those of its other tests."""
    if model.calibration is None or not model.can_be_sharpened:
        raise InputError(
            "Early results cannot be used: the model has learnt no other test, and too few of its mixes were tested at "
            "several ages."
        )
    found = [
        Evidence.of(link, test, rows, X_test, study[rows], readings, early.row_casting if early.is_one_series else None)
        for link, test, rows, X_test, readings in _measured(model, X, early)
    ]
    plain = model.calibration.distribution(estimates)
    is_conflict = _in_conflict(found, plain)
    found = [evidence.doubted_at(is_conflict) for evidence in found]
    distribution = _given_ordinary(model, X, plain, estimates, found)
    value = distribution.value
    is_doubtful = np.zeros(len(X), dtype=bool)
    remarks: dict[int, list[str]] = {}
    for evidence in found:
        spanned = evidence.rows[evidence.is_spanned]
        link = evidence.link
        whole = link.moved(estimates.take(spanned), link.whole * evidence.error[evidence.is_spanned], model.floor)
        both = _spanning(distribution.take(spanned), link.calibration.distribution(whole), level, link.log)
        distribution = distribution.with_rows(spanned, both)
        is_doubtful[evidence.rows] |= evidence.is_doubtful
        for row, remark in evidence.remarks(model, level).items():
            remarks.setdefault(row, []).append(remark)
    for evidence in found:
        if evidence.shift:
            rows = evidence.rows
            distribution = distribution.with_rows(rows, _reaching(distribution.take(rows), plain.value[rows], level))
    return Sharpened(value, distribution, {row: " ".join(words) for row, words in remarks.items()}, is_doubtful)


def _in_conflict(found: Sequence[Evidence], plain: Distribution) -> Flags:
    """The rows with two results, each ordinary by itself, that would move the prediction to places far apart."""
    pulls = np.full((len(found) + 1, len(plain.value)), np.nan)
    for pull, evidence in zip(pulls, found, strict=False):
        if evidence.link.log:
            pull[evidence.rows[evidence.is_ordinary]] = evidence.carried[evidence.is_ordinary]
    lower, upper = plain.interval()
    with np.errstate(all="ignore"):
        half_width = np.log(upper / lower) / 2
    return np.asarray(np.fmax.reduce(pulls) - np.fmin.reduce(pulls) > CONFLICT_HALF_WIDTHS * half_width)


def _measured(
    model: TrainedModel, X: Floats, early: EarlyResults
) -> Iterator[tuple[Link, TrainedModel, Ints, Floats, Readings]]:
    """For each link with results: its test, the rows that have one, their inputs for that test, and the results."""
    if link := model.early:
        times = X[:, link.time]
        latest = latest_before(early.row_casting, times, early.casting, early.time, early.result)
        sides = latest_before(early.row_casting, times, early.casting, early.time, _sides(early)).mean
        if (rows := np.flatnonzero(latest.first >= 0)).size:
            readings = Readings.single(model, latest.mean[rows], early.time[latest.first[rows]])
            readings = replace(readings, side=sides[rows])
            X_early = X[rows]
            X_early[:, link.time] = readings.time
            yield link, model, rows, X_early, readings
    for readings in early.others:
        test = readings.test
        links = [each for each in model.links if each.test == test.table.target.header]
        if not links:
            continue
        ages = np.array([each.age or 0 for each in links])
        nearest = np.abs(np.nan_to_num(readings.time)[:, None] - ages).argmin(axis=1)
        for place, each in enumerate(links):
            if (rows := np.flatnonzero(~np.isnan(readings.result) & (nearest == place))).size:
                X_test = rows_for(test.table, model.table, X[rows], readings.time[rows])
                yield each, test, rows, X_test, readings.take(rows)


def _given_ordinary(
    model: TrainedModel, X: Floats, plain: Distribution, estimates: Estimates, found: Sequence[Evidence]
) -> Distribution:
    """Several results count by how much each explains. The width is that of the best alone, since they overlap.

    Of one test, only the latest counts, since it all but repeats the earlier ones.
    """
    assert model.calibration is not None
    count = len(plain.value)
    total = np.zeros(count)
    precision = np.ones(count)
    shifts = np.zeros(count)
    best = np.full(count, -1)
    least_left = np.full(count, np.inf)
    counted: dict[str, Flags] = {}
    for place, evidence in enumerate(found):
        link = evidence.link
        has_later = counted.setdefault(evidence.readings.test.table.target.header, np.zeros(count, dtype=bool))
        counts = evidence.is_ordinary & ~has_later[evidence.rows]
        rows = evidence.rows[counts]
        has_later[rows] = True
        if not rows.size:
            continue
        lower, upper = np.median(link.calibration.distribution(estimates.take(rows)).interval(), axis=1)
        left = np.clip((upper - lower) / np.ptp(np.median(plain.take(rows).interval(), axis=1)), 0.3, 1) ** 2
        carried = evidence.carried[counts]
        if isinstance(link, OtherTestLink) and link.line_share:
            expected = evidence.expected.value[counts]
            carried += link.line_share * _towards_line(model, link, X[rows], estimates.value[rows], expected)
        total[rows] += carried / left
        precision[rows] += (1 - left) / left
        whole = link.whole * evidence.shift
        shifts[rows] = np.where(abs(whole) > np.abs(shifts[rows]), whole, shifts[rows])
        best[rows[left < least_left[rows]]] = place
        least_left[rows] = np.minimum(least_left[rows], left)
    distribution = plain
    for place, evidence in enumerate(found):
        rows = np.flatnonzero(best == place)
        moved = evidence.link.moved(estimates.take(rows), (shifts + total / precision)[rows], model.floor)
        distribution = distribution.with_rows(rows, evidence.link.calibration.distribution(moved))
    return distribution


def _towards_line(model: TrainedModel, link: OtherTestLink, X: Floats, predicted: Floats, expected: Floats) -> Floats:
    """From the logarithm that each recipe predicts, to what the line gives for the reading that is `expected` of it."""
    table = model.table
    times = np.zeros(len(X)) if table.time_column is None else X[:, table.time_column]
    distinct, which = np.unique(times, return_inverse=True)
    levels = np.array([logs_of_tested(Tested(table, model.fitted, None), table, time).mean() for time in distinct])
    return levels[which] + link.slope * (np.log(expected) - link.level) - np.log(predicted)


def _sides(early: EarlyResults) -> Floats:
    return np.where(np.isnan(early.result), np.nan, early.side)


def _spanning(first: Distribution, second: Distribution, level: float, is_positive: bool) -> Distribution:
    """A distribution whose interval at `level` just covers the intervals of both."""
    ends = np.array([*first.interval(level), *second.interval(level)])
    lower = ends.min(axis=0)
    upper = ends.max(axis=0)
    if is_positive:
        value = np.sqrt(lower * upper)
        half_width = value * np.log(upper / value)
    else:
        value = (lower + upper) / 2
        half_width = upper - value
    scale = half_width / stdtrit(first.degrees_of_freedom, (1 + level) / 2)
    return replace(first, value=value, scale=scale, power=np.full(len(value), 0.0 if is_positive else 1.0))


def _reaching(distribution: Distribution, value: Floats, level: float) -> Distribution:
    """Widened, where need be, until its interval at `level` holds `value`."""
    needed = np.abs(distribution.standardised(value)) / stdtrit(distribution.degrees_of_freedom, (1 + level) / 2)
    return replace(distribution, scale=distribution.scale * np.maximum(needed, 1))
