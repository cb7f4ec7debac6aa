"""How far candidate mixes are from meeting a whole specification with the chance that it asks for."""

from typing import NamedTuple

import numpy as np

from core.common.monitor import Monitor
from core.common.records import Flags, Floats
from core.concrete.classes import higher_is_better
from core.design.forecast import Forecast, Forecaster
from core.prediction.joint_chance import chance_of_all
from core.prediction.limits import LimitCheck
from core.prediction.verdicts import SpecificationCheck
from core.training.trained import TrainedModel

UNCOVERED_SHORTFALL = 1.0
"""That of a mix outside the range of another test's model: as if it had no strength at all."""


class Score(NamedTuple):
    """`result` is the bound on the model's own result, times a sign that makes lower better.

    `shortfall` is by what share that misses its limit. `other_shortfall` sums the same for the other requirements,
    with what the chance of meeting all of them lacks. Neither is negative.
    """

    result: Floats
    shortfall: Floats
    other_shortfall: Floats


class Scorer:
    """`sign` is 1 where lower results of the model's own test are better, and -1 where higher ones are."""

    def __init__(self, model: TrainedModel, check: SpecificationCheck, study: int, monitor: Monitor) -> None:
        self._check = check
        self._confidence = check.specification.confidence / 100
        self._primary = check.of_target
        self._own = Forecaster(model, study, self._confidence, monitor)
        self.sign = -1 if higher_is_better(model.table.target.meaning) else 1
        if self._primary:
            self.sign = self._primary.sign
        self.others: dict[LimitCheck, Forecaster] = {}
        for limit in check.limits:
            if limit is not self._primary and limit.is_at_tested_time:
                its_study = int(limit.translation.studies(np.array([study]))[0])
                self.others[limit] = Forecaster(limit.test, its_study, self._confidence, monitor.quiet)

    def __call__(self, X: Floats) -> Score:
        own = self._own.forecast(X, self._primary)
        forecasts = {self._primary: own} if self._primary else {}
        shortfall = _shortfall(self._primary, own) if self._primary else np.zeros(len(X))
        other_shortfall = np.zeros(len(X))
        for limit, forecaster in self.others.items():
            forecasts[limit] = forecaster.forecast(limit.translation.inputs(X, limit.time), limit)
            other_shortfall += np.where(covers(limit, X), _shortfall(limit, forecasts[limit]), UNCOVERED_SHORTFALL)
        result = own.ceiling if self.sign > 0 else -own.floor
        return Score(result, shortfall, other_shortfall + self._chance_lacking(forecasts))

    def _chance_lacking(self, forecasts: dict[LimitCheck, Forecast]) -> Floats | float:
        """One limit with one end needs none: its bound says the same."""
        below_ends = {limit: each.below_ends for limit, each in forecasts.items() if each.below_ends is not None}
        ends = sum(int(np.isfinite(end)) for limit in below_ends for end in (limit.low, limit.high))
        if ends < 2:
            return 0.0
        places = [self._check.limits.index(limit) for limit in below_ends]
        chance = chance_of_all(list(below_ends.values()), self._check.correlations[np.ix_(places, places)])
        return np.maximum(self._confidence - chance, 0)


def covers(limit: LimitCheck, X: Floats) -> Flags:
    """Which mixes are in the range of the limit's test, and hold no ingredient of which its model knows nothing."""
    translation = limit.translation
    return limit.test.range_check.passes(translation.inputs(X, limit.time)) & ~translation.holds_unknown(X)


def _shortfall(limit: LimitCheck, forecast: Forecast) -> Floats:
    shortfall = np.zeros(len(forecast.floor))
    if np.isfinite(limit.low):
        shortfall += np.maximum(1 - forecast.floor / limit.low, 0)
    if np.isfinite(limit.high):
        shortfall += np.maximum(forecast.ceiling / limit.high - 1, 0)
    return shortfall
