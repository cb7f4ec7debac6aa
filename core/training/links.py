"""How one measured result of a mix sharpens the prediction of another: an earlier age's, or another test's.

A mix that measured above its prediction in one will do so in the other. With r the error of a prediction (of its
logarithm, for a positive result), `r_predicted = slope * r_measured`. The slope starts from what is known of the two
tests, and the laboratory's pairs overrule it. They are held-out errors, so each model has seen nothing of the mix.
"""

from typing import Any, NamedTuple

import numpy as np

from core.common.records import Floats, Ints, Record
from core.concrete.beliefs import LinkBelief
from core.data.table import TrainingTable
from core.training.calibration import CALIBRATED_MIXES, Calibration
from core.training.estimates import Estimates, HeldOut, floor_of
from core.training.metrics import Scores

LEAST_MIXES = 4
"""With fewer pairs, the belief stands alone."""
_NARROWING_PRIOR_MIXES = 8


class Pairs(NamedTuple):
    """Held-out predictions, each with the error of the prediction of the result that was measured beside it."""

    predicted: HeldOut
    measured_error: Floats


class Link(Record):
    """`without` and `with_early` are held-out scores on the same results, of `mixes` mixes; None with no pairs.

    `whole` is the slope if the concrete itself has changed.
    """

    log: bool
    slope: float
    whole: float = 1.0
    calibration: Calibration
    mixes: int
    without: Scores | None
    with_early: Scores | None

    def moved(self, estimates: Estimates, shift: Floats, floor: float) -> Estimates:
        """A standard deviation keeps its proportion to a positive result."""
        value = np.maximum(shifted(estimates.value, shift, self.log), floor)
        if self.calibration.is_borrowed:
            return estimates.replace(value=value, spread=estimates.spread * value / estimates.value)
        return estimates.replace(value=value)


def learn_link(
    table: TrainingTable, calibration: Calibration, belief: LinkBelief, pairs: Pairs | None
) -> dict[str, Any]:
    """The fields of a `Link`. `calibration` is that of the model without it."""
    log = bool(table.y.min() > 0)
    fields = {"log": log, "whole": belief.whole}
    if pairs is None or pairs.predicted.mix_count < LEAST_MIXES:
        believed = {"slope": belief.slope, "calibration": calibration.scaled(belief.narrowing)}
        return fields | believed | {"mixes": 0, "without": None, "with_early": None}

    later, measured_error = pairs
    error = error_of(later.measured, later.value, log)
    slopes = np.empty(len(error))
    for fold in np.unique(later.fold):
        seen = later.fold != fold
        slopes[~seen] = _slope(belief, measured_error[seen], error[seen], later.mix[seen])
    sharpened = later.replace(value=np.maximum(shifted(later.value, slopes * measured_error, log), floor_of(table.y)))
    if later.mix_count >= CALIBRATED_MIXES:
        calibration = Calibration.learn(table.y, sharpened, None)
    else:
        left = np.mean((error - slopes * measured_error) ** 2) / (np.mean(error**2) or 1)
        weights = [_NARROWING_PRIOR_MIXES, later.mix_count]
        calibration = calibration.scaled(np.sqrt(np.average([belief.narrowing**2, left], weights=weights)))
    return fields | {
        "slope": _slope(belief, measured_error, error, later.mix),
        "calibration": calibration,
        "mixes": later.mix_count,
        "without": later.scores,
        "with_early": sharpened.scores,
    }


def _slope(belief: LinkBelief, x: Floats, y: Floats, mix: Ints) -> float:
    """Its posterior mean, in a regression through the origin in which each mix counts once."""
    _, which, rows = np.unique(mix, return_inverse=True, return_counts=True)
    weights = 1 / rows[which]
    variance = weights @ (y - belief.slope * x) ** 2 / max(len(rows), 1)
    if not variance:
        return belief.slope
    return posterior_slope(belief, x, y, weights / variance)


def posterior_slope(belief: LinkBelief, x: Floats, y: Floats, precisions: Floats) -> float:
    """Of a line through the origin. `precisions` are those of each `y` about it."""
    prior_precision = belief.sd**-2
    return float((precisions @ (x * y) + belief.slope * prior_precision) / (precisions @ x**2 + prior_precision))


def error_of(measured: Floats, predicted: Floats, log: bool) -> Floats:
    return np.log(measured / predicted) if log else measured - predicted


def shifted(value: Floats, shift: Floats, log: bool) -> Floats:
    return value * np.exp(shift) if log else value + shift
