"""What the models expect of candidate mixes, and the cautious figures that a search is allowed to rely on."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from core.common.monitor import Monitor
from core.common.records import Floats
from core.prediction.limits import LimitCheck
from core.prediction.processes import process_of, second_opinions
from core.prediction.selection import selection_allowance
from core.training.trained import TrainedModel

DISSENT = 2.5
"""The weight of a second opinion's difference when it is added to the margin in quadrature."""


class Forecast(NamedTuple):
    """`floor` and `ceiling` are one-sided bounds: the result is above the one, or below the other, at the confidence.

    `below_ends` are the cautious chances of a result below each end of the limit, if the model has a calibration.
    """

    floor: Floats
    ceiling: Floats
    below_ends: Floats | None


class Forecaster:
    """A search finds the places where a model happens to be too hopeful. Two things keep it from profiting by them.

    The bound widens where the model is unsure, and moves by the `selection_allowance`. And where a second opinion
    expects worse than the model in use, it may move farther: by the whole difference if that is large beside the
    margin, so that a lucky leaf or a trend carried too far gains nothing, and by less if it is small, as the fits of
    noisy tests always differ a little.
    """

    def __init__(self, test: TrainedModel, study: int, confidence: float, monitor: Monitor) -> None:
        self._test = test
        self._study = study
        self._confidence = confidence
        self._opinions = second_opinions(test, monitor)
        self._process = process_of(test, monitor)

    def forecast(self, X: Floats, check: LimitCheck | None) -> Forecast:
        """`X` are in the inputs of the test."""
        test = self._test
        study = np.full(len(X), self._study)
        estimates = test.estimate(X, study)
        value = estimates.value
        mean = test.calibration and test.calibration.distribution(estimates)
        if mean and check:
            mean = check.averaged(mean, X, study)
        if mean:
            floor = mean.quantile(1 - self._confidence)
            ceiling = mean.quantile(self._confidence)
        else:
            margin = ndtri(self._confidence) * self._process.spread(X, study)
            floor = value - margin
            ceiling = value + margin
        differences = np.array([opinion.predict(X, study) - value for opinion in self._opinions])
        for_selection = selection_allowance(test, self._process, X, self._study)
        downward = np.maximum(_allowance(np.abs(value - floor), -differences.min(axis=0)), for_selection)
        upward = np.maximum(_allowance(np.abs(ceiling - value), differences.max(axis=0)), for_selection)
        below_ends = check.below_ends(mean, downward, upward) if mean and check else None
        return Forecast(floor - downward, ceiling + upward, below_ends)


def _allowance(margin: Floats, difference: Floats) -> Floats:
    dissent = np.maximum(difference, 0)
    return np.minimum(dissent, np.hypot(margin, DISSENT * dissent) - margin)
