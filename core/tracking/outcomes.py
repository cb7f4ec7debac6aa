"""Results beside what was predicted of them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.common.records import Record
from core.concrete.columns import ColumnSpec
from core.data.periods import Period, casting_order, day_number
from core.tracking.issues import Forecast
from core.tracking.scatter import Scatter
from core.tracking.shifts import CONTROL_LIMIT, OTHER_TEST_CONTROL_LIMIT, Alarm, Misses, find_alarms

Values = dict[str, float | str | None]


class Outcome(Record):
    """The specimens of one casting at one age, and under one set of conditions.

    Attributes
    ----------
    mix, cast
        What its row is called, and its cast date as 2026-08-10, or "".
    casting
        A code shared by the outcomes of one casting. It rises down the sheet.
    recipe, conditions
        By header, in the units of the model that predicted it. `age` is in days.
    measured, sides
        Each specimen's result, and its side if it is only a bound.
    expected
        What the model in use said of it when it arrived, from the recipe alone.
    issued, answers
        The last prediction that was issued for it before it arrived, and the places in the log of them all.
    scatter, period
        How far `expected` should miss, and the model's latest period. There is no `scatter` if the miss says nothing
        of a shift: the model had learnt from this casting, or never claimed to know such a mix.
    is_withdrawn
        It is no longer in the data, as after Undo. Its predictions are kept for its return.
    """

    mix: str
    cast: str
    casting: int
    recipe: Values
    conditions: Values
    age: float | None
    measured: tuple[float, ...]
    sides: tuple[int, ...]
    expected: Forecast
    issued: Forecast | None = None
    answers: tuple[tuple[int, int], ...] = ()
    scatter: Scatter | None = None
    period: Period | None = None
    is_withdrawn: bool = False

    @property
    def forecast(self) -> Forecast:
        """The prediction to answer for."""
        return self.issued or self.expected

    def log_misses(self, forecast: Forecast) -> list[float]:
        """`ln(measured / predicted)` of each specimen. A bound counts only if the prediction falls short of it."""
        misses = []
        for value, side in zip(self.measured, self.sides, strict=True):
            if min(value, forecast.value) > 0 and side * (value - forecast.value) >= 0:
                misses.append(float(np.log(value / forecast.value)))
        return misses

    @property
    def inside(self) -> list[bool]:
        """For each specimen of which it can be told, whether it lies in the interval."""
        places = map(self.forecast.place_of, self.measured, self.sides)
        return [place == 0 for place in places if place is not None]


class ControlChart:
    """One point for each casting whose miss is evidence, in the order of casting, and the alarms among them."""

    def __init__(self, outcomes: Sequence[Outcome], is_target: bool) -> None:
        by_casting: dict[int, list[Outcome]] = {}
        for outcome in sorted(outcomes, key=lambda outcome: outcome.casting):
            if outcome.scatter and outcome.log_misses(outcome.expected):
                by_casting.setdefault(outcome.casting, []).append(outcome)
        castings = list(by_casting.values())
        order = casting_order(np.array([day_number(casting[0].cast) for casting in castings]))
        self.castings = [castings[place] for place in np.argsort(order)]
        self.misses = _misses(self.castings)
        self.alarms = find_alarms(self.misses, is_target=is_target)
        self.limits = (CONTROL_LIMIT if is_target else OTHER_TEST_CONTROL_LIMIT) * self.misses.sd

    @property
    def standing(self) -> Alarm | None:
        """The alarm from which results have not come back."""
        return next((alarm for alarm in self.alarms if alarm.end is None), None)

    @property
    def beyond_limits(self) -> list[int]:
        """The places of the mixes beyond the control limits, but for those that a shift accounts for."""
        misses = self.misses
        limits = self.limits
        is_beyond = np.abs(misses.log_ratio) > limits
        for alarm in self.alarms:
            run = slice(alarm.start, alarm.end)
            is_beyond[run] &= np.abs(misses.log_ratio[run] - np.median(misses.log_ratio[run])) > limits[run]
        return np.flatnonzero(is_beyond).tolist()


def _misses(castings: Sequence[Sequence[Outcome]]) -> Misses:
    rows = []
    recipes: dict[tuple[object, ...], int] = {}
    for casting in castings:
        misses = [miss for outcome in casting for miss in outcome.log_misses(outcome.expected)]
        scatters = [outcome.scatter for outcome in casting if outcome.scatter]
        sd = np.mean([scatter.of_mean(len(misses)) for scatter in scatters])
        recipe = recipes.setdefault(tuple(casting[0].recipe.values()), len(recipes))
        rows.append([np.mean(misses), sd, scatters[0].mixes, recipe])
    return Misses(*np.array(rows, dtype=float).reshape(-1, 4).T)


class SetAside(Record):
    """A new result that is not believed, since a digit seems to have slipped in it or in its recipe."""

    mix: str
    measured: float


class TrackRecord(Record):
    """The outcomes of one test. Several tests would raise more false alarms, so only the target has the keenest."""

    test: ColumnSpec
    is_target: bool
    outcomes: tuple[Outcome, ...]
    set_aside: tuple[SetAside, ...] = ()

    @cached_property
    def current(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.is_withdrawn]

    @cached_property
    def charts(self) -> dict[Period | None, ControlChart]:
        """A model with a new period starts afresh, so each has a chart of its own."""
        periods = dict.fromkeys(outcome.period for outcome in self.current)
        return {
            period: ControlChart([outcome for outcome in self.current if outcome.period == period], self.is_target)
            for period in periods
        }
