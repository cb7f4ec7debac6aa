"""What a model expects of candidate mixes, and the cautious figure that a search is allowed to rely on."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from core.common.monitor import Monitor
from core.common.records import Floats
from core.decisions.limits import Judge
from core.decisions.process import process_of


class Outlook(NamedTuple):
    """`bound` is the result at the confidence asked for. `chance` is NaN where no confidence is claimed."""

    value: Floats
    bound: Floats
    chance: Floats


class Forecaster:
    """A search finds the places where a model happens to be too hopeful. Two things keep it from profiting by them.

    The bound widens where the model is unsure. And where the smooth Gaussian process expects worse than the model in
    use, the bound is moved by the difference, so a lucky leaf or neuron gains nothing.
    """

    def __init__(self, judge: Judge, study: int, confidence: float, monitor: Monitor) -> None:
        self.judge, self._study, self._confidence = judge, study, confidence
        self._process = process_of(judge.model, monitor)

    def outlook(self, X: Floats) -> Outlook:
        judge, model, study = self.judge, self.judge.model, np.full(len(X), self._study)
        estimates = model.estimate(X, study)
        if model.calibration:
            mean = judge.averaged(model.calibration.distribution(estimates), X, study)
            bound, chance = judge.bound(mean, self._confidence), judge.chance(mean)
        else:
            bound = estimates.value + judge.sign * ndtri(self._confidence) * self._process.spread(X, study)
            chance = np.full(len(X), np.nan)
        if self._process is not model.fitted:
            doubt = judge.sign * (self._process.predict(X, study) - estimates.value)
            bound = bound + judge.sign * np.maximum(doubt, 0)
        return Outlook(estimates.value, bound, chance)

    def shortfall(self, bound: Floats) -> Floats:
        """By what share of the limit the bound misses it. Negative is a margin."""
        return self.judge.sign * (bound - self.judge.value) / self.judge.value
