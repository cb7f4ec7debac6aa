"""What a model expects of candidate mixes, and the cautious figure that a search is allowed to rely on."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from core.common.monitor import Monitor
from core.common.records import Floats, Ints
from core.prediction.limits import LimitCheck
from core.prediction.processes import process_of, second_opinions

DISSENT = 2.5
"""The weight of a second opinion's difference when it is added to the margin in quadrature."""


class Forecast(NamedTuple):
    """`bound` is the result at the confidence asked for. `chance` is NaN where no confidence is claimed."""

    value: Floats
    bound: Floats
    chance: Floats
    doubts: Ints

    @classmethod
    def unknown(cls, count: int) -> "Forecast":
        nothing = np.full(count, np.nan)
        return cls(nothing, nothing, nothing, np.zeros(count, dtype=np.int64))

    @property
    def has_chances(self) -> bool:
        return not np.isnan(self.chance).any()


class Forecaster:
    """A search finds the places where a model happens to be too hopeful. Two things keep it from profiting by them.

    The bound widens where the model is unsure. And where a second opinion expects worse than the model in use, the
    bound moves: by the whole difference if that is large beside the margin, so that a lucky leaf or a trend carried
    too far gains nothing, and by less if it is small, as the fits of noisy tests always differ a little.
    """

    def __init__(self, limit_check: LimitCheck, study: int, confidence: float, monitor: Monitor) -> None:
        self.limit_check = limit_check
        self._study = study
        self._confidence = confidence
        self._opinions = second_opinions(limit_check.model, monitor)
        self._process = process_of(limit_check.model, monitor)

    def forecast(self, X: Floats) -> Forecast:
        limit_check = self.limit_check
        model = self.limit_check.model
        study = np.full(len(X), self._study)
        estimates = model.estimate(X, study)
        doubts = model.doubts(X, estimates)
        if model.calibration:
            mean = limit_check.averaged(model.calibration.distribution(estimates), X, study)
            bound = limit_check.bound(mean, self._confidence)
            chance = limit_check.chance(mean, doubts)
        else:
            bound = estimates.value + limit_check.sign * ndtri(self._confidence) * self._process.spread(X, study)
            chance = np.full(len(X), np.nan)
        margin = np.abs(bound - estimates.value)
        worse = [limit_check.sign * (opinion.predict(X, study) - estimates.value) for opinion in self._opinions]
        dissent = np.maximum(np.max(worse, axis=0), 0)
        allowance = np.minimum(dissent, np.hypot(margin, DISSENT * dissent) - margin)
        return Forecast(estimates.value, bound + limit_check.sign * allowance, chance, doubts)

    def shortfall(self, bound: Floats) -> Floats:
        """By what share of the limit the bound misses it. Negative is a margin."""
        return self.limit_check.sign * (bound - self.limit_check.value) / self.limit_check.value
