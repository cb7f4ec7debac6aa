"""What some mixes measured in one test, beside what was expected: ordinary, a surprise, a slip, or a shift."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from core.common.formatting import count, number, percent
from core.common.records import Flags, Floats, Ints
from core.concrete.columns import ColumnSpec
from core.concrete.units import factor, quantity
from core.figures.axes import short_name
from core.figures.display_units import shown, to_display
from core.training.distribution import Distribution
from core.training.links import Link, error_of, shifted
from core.training.trained import TrainedModel

SURPRISE_LEVEL = 0.95
"""An early result outside its own interval at this level is a surprise."""
IMPOSSIBLE_FACTOR = 8.0
"""A surprise so many times greater or smaller than was expected is taken for a slip, or for another test's result."""
SHIFTED_MIXES = 4
SHIFTED_SHARE = 0.8
SHIFT_LEVEL = 0.7
"""A sheet's mixes have shifted if there are so many, this share of them err to one side, and their median lies outside
its interval at this level."""


@dataclass(frozen=True, eq=False)
class Readings:
    """For each row to be predicted, what one test of its mix measured (or NaN), at what time, and its side if a bound.

    `test` is the model of that test, and `specimens` says of how many each result is the mean.
    """

    test: TrainedModel
    result: Floats
    time: Floats
    side: Floats
    specimens: Ints

    def take(self, rows: Ints) -> Self:
        return replace(self, **{name: array[rows] for name, array in self._arrays().items()})

    def with_rows(self, picked: Flags, other: "Readings") -> Self:
        """This, with the rows of `other` where they are `picked`."""
        arrays = self._arrays().items()
        return replace(self, **{name: np.where(picked, getattr(other, name), array) for name, array in arrays})

    @classmethod
    def single(cls, test: TrainedModel, result: Floats, time: Floats) -> Self:
        """Each of one specimen, and no bound."""
        return cls(test, result, time, np.zeros(len(result)), np.ones(len(result), dtype=np.int64))

    def _arrays(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}


@dataclass(frozen=True, eq=False)
class Evidence:
    """Every array has an entry for each of `rows`, which are among the rows to be predicted.

    Attributes
    ----------
    error
        That of the prediction of the measured result, on the link's scale.
    shift
        The part of it that all the mixes of a series share, or 0. Each result is judged after allowing for it.
    is_ordinary, is_spanned, is_queried
        It sharpens the prediction; the interval is to cover none and all of it; it is not used. A bound that the
        prediction meets already is none of these.
    """

    link: Link
    readings: Readings
    rows: Ints
    expected: Distribution
    error: Floats
    shift: float
    shifted_mixes: int
    is_ordinary: Flags
    is_spanned: Flags
    is_queried: Flags
    is_surprise: Flags
    is_doubtful: Flags
    is_conflicting: Flags

    @classmethod
    def of(
        cls,
        link: Link,
        test: TrainedModel,
        rows: Ints,
        X: Floats,
        study: Ints,
        readings: Readings,
        casting: Ints | None,
    ) -> Self:
        """`X` are the mixes in the inputs of `test`. `casting` tells the mixes of a series apart, for all the rows."""
        expected = test.distribution(X, study)
        assert expected is not None
        result = readings.result
        side = readings.side
        with np.errstate(all="ignore"):
            error = error_of(result, expected.value, link.log)
        is_news = side * (expected.value - result) <= 0
        is_impossible = cannot_be(test.table.target, result, expected.value, link.log)
        is_untested = test.range_check.scope.is_untested_time(X)
        spans_surprises = getattr(link, "spans_surprises", True)

        shift = 0.0
        firsts = rows[:0]
        if casting is not None and spans_surprises:
            sound = np.flatnonzero(~is_impossible & ~is_untested & (side == 0))
            firsts = sound[np.unique(casting[rows[sound]], return_index=True)[1]]
            shift = _common_shift(error[firsts], expected.take(firsts).below(result[firsts]))
        is_surprise = is_news & (
            np.abs(expected.below(shifted(result, np.array(-shift), link.log)) - 0.5) > SURPRISE_LEVEL / 2
        )
        is_queried = is_surprise & is_impossible
        is_ordinary = ~is_surprise & ~is_untested & (side == 0)
        is_spanned = is_news & ~is_ordinary & ~is_queried
        is_doubtful = is_spanned | is_queried | bool(shift)
        if not spans_surprises:
            is_ordinary |= (is_spanned | is_queried) & (side == 0) & (result > 0)
            is_spanned &= ~is_ordinary
        return cls(
            link=link,
            readings=readings,
            rows=rows,
            expected=expected,
            error=error,
            shift=shift,
            shifted_mixes=len(firsts),
            is_ordinary=is_ordinary,
            is_spanned=is_spanned,
            is_queried=is_queried,
            is_surprise=is_surprise,
            is_doubtful=is_doubtful,
            is_conflicting=np.zeros(len(rows), dtype=bool),
        )

    @property
    def carried(self) -> Floats:
        """What each result would move the prediction by, apart from any shift."""
        return self.link.slope * (self.error - self.shift)

    def doubted_at(self, is_conflict: Flags) -> Self:
        """`is_conflict` marks, among all the rows, those whose results disagree."""
        conflicting = self.is_ordinary & is_conflict[self.rows]
        return replace(
            self,
            is_ordinary=self.is_ordinary & ~conflicting,
            is_spanned=self.is_spanned | conflicting,
            is_doubtful=self.is_doubtful | conflicting,
            is_conflicting=conflicting,
        )

    def remarks(self, predicted: TrainedModel, level: float) -> dict[int, str]:
        """By row to be predicted."""
        unit = self.readings.test.table.target.unit
        lower, upper = (shifted(end, np.array(self.shift), self.link.log) for end in self.expected.interval(level))
        remarks = {}
        for place in np.flatnonzero(self.is_ordinary | self.is_spanned | self.is_queried).tolist():
            span = f"{number(to_display(lower[place], unit))} to {shown(upper[place], unit)}"
            remarks[int(self.rows[place])] = self._remark(place, self._in_words(place, predicted), span)
        return remarks

    def _in_words(self, place: int, predicted: TrainedModel) -> str:
        readings = self.readings
        table = readings.test.table
        name = "result" if readings.test is predicted else f"“{short_name(table.target, 60)}”"
        sign = {1: "over ", -1: "under ", 0: ""}[int(np.sign(readings.side[place]))]
        words = f"{name} of {sign}{shown(readings.result[place], table.target.unit, 4)}"
        time = table.time_input
        return f"{words} at {quantity(readings.time[place], time.unit)}" if time else words

    def _remark(self, place: int, measured: str, span: str) -> str:
        if self.is_ordinary[place] and self.shift:
            size = f"{percent(abs(np.expm1(self.shift)))} " if self.link.log else ""
            return (
                f"Moved by the {measured}. The {count(self.shifted_mixes, 'mix', 'mixes')} with this test run {size}"
                f"{'above' if self.shift > 0 else 'below'} what was expected, so the concrete seems to have changed. "
                "The interval also holds the former prediction, in case it is the test that has: check it."
            )
        if self.is_ordinary[place] and self.is_doubtful[place]:
            return (
                f"The {measured} is in doubt: {span} was expected. This model was saved before Chlorcast allowed "
                "for that, so do not rely on its interval: train it again."
            )
        if self.is_conflicting[place]:
            return f"The {measured} disagrees with another result of this mix. The interval covers both: check them."
        if self.is_queried[place]:
            return f"The {measured} is not used: this test should give {span}. Is it another test's, or a slip?"
        if self.is_surprise[place]:
            return (
                f"The {measured} is a surprise: {span} was expected. Either that test was bad or the concrete has "
                "changed, and the interval covers both. Check the test."
            )
        if self.is_spanned[place]:
            return f"The model has no test of how a {measured} carries over, so the interval covers none and all of it."
        return f"Sharpened by the {measured}."


def _common_shift(errors: Floats, chances: Floats) -> float:
    """`chances` say where each mix's result fell in its distribution."""
    if len(errors) < SHIFTED_MIXES:
        return 0.0
    median = float(np.median(errors))
    is_one_sided = np.mean(np.sign(errors) == np.sign(median)) >= SHIFTED_SHARE
    return median if is_one_sided and abs(np.median(chances) - 0.5) > SHIFT_LEVEL / 2 else 0.0


def cannot_be(target: ColumnSpec, result: Floats, expected: Floats, is_positive: bool) -> Flags:
    """Whether each value is beyond what this kind of test gives, or beyond what this mix could."""
    impossible = np.zeros(len(result), dtype=bool)
    if is_positive:
        impossible = (result > IMPOSSIBLE_FACTOR * expected) | (result < expected / IMPOSSIBLE_FACTOR)
    known = target.known
    if known and known.plausible and (size := factor(known.unit, target.unit)):
        impossible |= (result < size * known.plausible[0]) | (result > size * known.plausible[1])
    return impossible
