"""What the log shows of a model: whether its results have shifted, and how its predictions have fared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from core.common.formatting import count, percent
from core.concrete.columns import ColumnSpec
from core.data.periods import Period, day_in_words
from core.figures.axes import short_name
from core.tracking.log import PredictionLog
from core.tracking.outcomes import ControlChart, Outcome
from core.tracking.shifts import Alarm
from core.training.trained import TrainedModel


@dataclass(frozen=True)
class Shift:
    """The results of a `test` lie `ratio` times their predictions, or with 90% confidence from `low` to `high` times.

    That is over so many `mixes`, from `first_mix`, which was cast on the day `since` if that is known. Its
    `casting` rises down the sheet.
    """

    test: ColumnSpec
    ratio: float
    low: float
    high: float
    mixes: int
    first_mix: str
    since: str
    casting: int

    @classmethod
    def of(cls, test: ColumnSpec, chart: ControlChart, alarm: Alarm) -> Self:
        run = slice(alarm.start, alarm.end)
        misses = chart.misses.log_ratio[run]
        weights = chart.misses.sd[run] ** -2
        mean = np.average(misses, weights=weights)
        variance = (1 + len(misses) / (chart.misses.learnt[alarm.raised] + 1)) / weights.sum()
        half_width = ndtri(0.95) * np.sqrt(variance)
        first = chart.castings[alarm.start][0]
        ratios = np.exp([mean, mean - half_width, mean + half_width]).tolist()
        return cls(test, ratios[0], ratios[1], ratios[2], len(misses), first.mix, first.cast, first.casting)

    @property
    def period(self) -> Period:
        """The one that would answer it."""
        return Period(start=self.since) if self.since else Period(first_mix=self.first_mix)

    @property
    def sentence(self) -> str:
        """It names no mix, and so may go to a client."""
        since = f" since {day_in_words(self.since)}" if self.since else ""
        return (
            f"Results have shifted{since}: over the last {count(self.mixes, 'mix', 'mixes')}, "
            f"“{short_name(self.test, 60)}” ran {above_or_below(self.ratio)} the predictions."
        )


def earliest(shifts: Sequence[Shift]) -> Shift:
    """The one whose period answers them all."""
    if all(shift.since for shift in shifts):
        return min(shifts, key=lambda shift: shift.since)
    return min(shifts, key=lambda shift: shift.casting)


def above_or_below(ratio: float) -> str:
    """ "37% above", "12% below"."""
    return f"{percent(abs(ratio - 1))} {'above' if ratio >= 1 else 'below'}"


def chart_of(log: PredictionLog, test: TrainedModel) -> ControlChart | None:
    """That of the model's own period."""
    record = log.record_of(test.table.target.header)
    return record.charts.get(test.latest_period) if record else None


def standing_shifts(log: PredictionLog, model: TrainedModel) -> list[Shift]:
    """Those that the model has no period for, and from which results have not come back. The target's is first."""
    shifts = []
    for test in (model, *model.others):
        chart = chart_of(log, test)
        if chart and chart.standing:
            shifts.append(Shift.of(test.table.target, chart, chart.standing))
    return shifts


@dataclass(frozen=True)
class Stray:
    """A `mix` beyond the control limits of a `test`, whose results lie `ratio` times their predictions."""

    test: ColumnSpec
    mix: str
    ratio: float


def strays(log: PredictionLog, model: TrainedModel) -> list[Stray]:
    """Of every test, the farthest first."""
    found = []
    for test in (model, *model.others):
        if chart := chart_of(log, test):
            ratios = np.exp(chart.misses.log_ratio).tolist()
            found += [Stray(test.table.target, chart.castings[at][0].mix, ratios[at]) for at in chart.beyond_limits]
    return sorted(found, key=lambda stray: -abs(np.log(stray.ratio)))


@dataclass(frozen=True)
class Tally:
    """Of the `results` of so many `mixes`, some were `judged` against an interval, and some were `inside` it.

    `issued` had a prediction issued. `ratio` is the geometric mean of measured over predicted, if there is one.
    """

    results: int
    mixes: int
    issued: int
    judged: int
    inside: int
    ratio: float | None

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Self:
        inside = [each for outcome in outcomes for each in outcome.inside]
        misses = [miss for outcome in outcomes for miss in outcome.log_misses(outcome.forecast)]
        return cls(
            results=sum(len(outcome.measured) for outcome in outcomes),
            mixes=len({outcome.casting for outcome in outcomes}),
            issued=sum(len(outcome.measured) for outcome in outcomes if outcome.issued),
            judged=len(inside),
            inside=sum(inside),
            ratio=float(np.exp(np.mean(misses))) if misses else None,
        )
