"""What a model expects of candidate mixes, and the cautious figure that a search is allowed to rely on."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from core.common.monitor import Monitor
from core.common.records import Floats, Ints
from core.decisions.limits import Judge
from core.decisions.process import process_of, second_opinions

DISSENT = 2.5
"""The weight of a second opinion's difference when it is added to the margin in quadrature."""


class Outlook(NamedTuple):
    """`bound` is the result at the confidence asked for. `chance` is NaN where no confidence is claimed."""

    value: Floats
    bound: Floats
    chance: Floats
    doubts: Ints


class Forecaster:
    """A search finds the places where a model happens to be too hopeful. Two things keep it from profiting by them.

    The bound widens where the model is unsure. And where a second opinion expects worse than the model in use, the
    bound moves: by the whole difference if that is large beside the margin, so that a lucky leaf or a trend carried
    too far gains nothing, and by less if it is small, as the fits of noisy tests always differ a little.
    """

    def __init__(self, judge: Judge, study: int, confidence: float, monitor: Monitor) -> None:
        self.judge, self._study, self._confidence = judge, study, confidence
        self._opinions = second_opinions(judge.model, monitor)
        self._process = process_of(judge.model, monitor)

    def outlook(self, X: Floats) -> Outlook:
        judge, model, study = self.judge, self.judge.model, np.full(len(X), self._study)
        estimates = model.estimate(X, study)
        doubts = model.range_check.doubts(X, model.table.inputs, ~np.isnan(estimates.spread))
        if model.calibration:
            mean = judge.averaged(model.calibration.distribution(estimates), X, study)
            bound = judge.bound(mean, self._confidence)
            chance = judge.chance(mean, doubts)
        else:
            bound = estimates.value + judge.sign * ndtri(self._confidence) * self._process.spread(X, study)
            chance = np.full(len(X), np.nan)
        margin = np.abs(bound - estimates.value)
        worse = [judge.sign * (opinion.predict(X, study) - estimates.value) for opinion in self._opinions]
        dissent = np.maximum(np.max(worse, axis=0), 0)
        allowance = np.minimum(dissent, np.hypot(margin, DISSENT * dissent) - margin)
        return Outlook(estimates.value, bound + judge.sign * allowance, chance, doubts)

    def shortfall(self, bound: Floats) -> Floats:
        """By what share of the limit the bound misses it. Negative is a margin."""
        return self.judge.sign * (bound - self.judge.value) / self.judge.value
