"""What a mix's early result does to the prediction of its later one, also when that result is a surprise."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from core.common.errors import InputError
from core.common.records import Flags, Floats, Ints
from core.concrete.columns import ColumnSpec
from core.concrete.units import factor, quantity
from core.training.distribution import Distribution
from core.training.early import latest_before
from core.training.estimates import Estimates
from core.training.trained import TrainedModel

SURPRISE_LEVEL = 0.95
"""An early result outside its own interval at this level is a surprise."""
IMPOSSIBLE_FACTOR = 8.0
"""A surprise so many times greater or smaller than was expected is taken for a slip, or for another test's result."""


@dataclass(frozen=True, eq=False)
class EarlyResults:
    """The results that are known of some cast mixes, and the mix that each row to be predicted is.

    Attributes
    ----------
    casting, time, result, side
        For each result: a code for its mix, its age, its value, and its side if it is only a bound. NaN is no result.
    row_casting
        For each row to be predicted, the code of its mix.
    """

    casting: Ints
    time: Floats
    result: Floats
    side: Ints
    row_casting: Ints

    @classmethod
    def one_for_each_row(cls, result: Floats, time: Floats) -> Self:
        casting = np.arange(len(result))
        return cls(casting, time, result, np.zeros_like(casting), casting)

    def take(self, rows: Ints) -> Self:
        return replace(self, row_casting=self.row_casting[rows])


class Sharpened(NamedTuple):
    """`is_doubtful` marks the rows whose early result was not an ordinary one."""

    distribution: Distribution
    remarks: dict[int, str]
    is_doubtful: Flags


def sharpen(
    model: TrainedModel, X: Floats, study: Ints, estimates: Estimates, early: EarlyResults, level: float
) -> Sharpened:
    """The rows' distribution, given for each the mean result of its mix at the latest earlier age."""
    link = model.early
    calibration = model.calibration
    if link is None or calibration is None:
        raise InputError("Early results cannot be used: the model needs at least four mixes tested at several ages.")
    plain = calibration.distribution(estimates)
    is_doubtful = np.zeros(len(X), dtype=bool)
    latest = latest_before(early.row_casting, X[:, link.time], early.casting, early.time, early.result)
    rows = np.flatnonzero(latest.first >= 0)
    if not rows.size:
        return Sharpened(plain, {}, is_doubtful)
    result = latest.mean[rows]
    side = latest_before(early.row_casting, X[:, link.time], early.casting, early.time, _sides(early)).mean[rows]
    X_early = X[rows]
    X_early[:, link.time] = early.time[latest.first[rows]]
    expected = calibration.distribution(model.estimate(X_early, study[rows]))

    # A bound that the prediction meets already says nothing new.
    is_news = side * (expected.value - result) <= 0
    is_surprise = is_news & (np.abs(expected.below(result) - 0.5) > SURPRISE_LEVEL / 2)
    is_queried = is_surprise & cannot_be(model.table.target, result, expected.value, link.log)
    is_untested = model.range_check.scope.is_untested_time(X_early)
    is_ordinary = ~is_surprise & ~is_untested & (side == 0)
    is_spanned = is_news & ~is_ordinary & ~is_queried
    is_doubtful[rows] = is_spanned | is_queried
    if not link.spans_surprises:
        is_ordinary |= (is_spanned | is_queried) & (side == 0) & (result > 0)
        is_spanned &= ~is_ordinary

    def carried(picked: Flags, slope: float) -> Distribution:
        later = estimates.take(rows[picked])
        moved = link.carry(later, expected.value[picked], result[picked], slope, model.floor)
        return link.calibration.distribution(moved)

    distribution = plain.with_rows(rows[is_ordinary], carried(is_ordinary, link.slope))
    both = _spanning(plain.take(rows[is_spanned]), carried(is_spanned, 1.0), level, link.log)
    distribution = distribution.with_rows(rows[is_spanned], both)

    remarks = {}
    unit = model.table.target.unit
    lower, upper = expected.interval(level)
    for place in np.flatnonzero(is_news).tolist():
        sign = {1: "over ", -1: "under ", 0: ""}[int(np.sign(side[place]))]
        moment = quantity(X_early[place, link.time], model.table.inputs[link.time].unit)
        measured = f"result of {sign}{quantity(result[place], unit, 4)} at {moment}"
        span = f"{quantity(lower[place], None)} to {quantity(upper[place], unit)}"
        if is_ordinary[place] and is_doubtful[rows[place]]:
            remark = (
                f"The {measured} is in doubt: {span} was expected. This model was saved before Chlorcast allowed "
                "for that, so do not rely on its interval: train it again."
            )
        elif is_queried[place]:
            remark = f"The {measured} is not used: this test should give {span}. Is it another test's, or a slip?"
        elif is_surprise[place]:
            remark = (
                f"The {measured} is a surprise: {span} was expected. Either that test was bad or the concrete has "
                "changed, and the interval covers both. Check the test."
            )
        elif is_spanned[place]:
            remark = (
                f"The model has no test of how a {measured} carries over, so the interval covers none and all of it."
            )
        else:
            remark = f"Sharpened by the {measured}."
        remarks[int(rows[place])] = remark
    return Sharpened(distribution, remarks, is_doubtful)


def _sides(early: EarlyResults) -> Floats:
    return np.where(np.isnan(early.result), np.nan, early.side)


def cannot_be(target: ColumnSpec, result: Floats, expected: Floats, is_positive: bool) -> Flags:
    """Whether each value is beyond what this kind of test gives, or beyond what this mix could."""
    impossible = np.zeros(len(result), dtype=bool)
    if is_positive:
        impossible = (result > IMPOSSIBLE_FACTOR * expected) | (result < expected / IMPOSSIBLE_FACTOR)
    known = target.known
    if known and known.plausible and (size := factor(known.unit, target.unit)):
        impossible |= (result < size * known.plausible[0]) | (result > size * known.plausible[1])
    return impossible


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
