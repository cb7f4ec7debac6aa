"""The chance that one casting meets several limits at once. Its results are not independent of each other."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri

from core.common.records import Floats
from core.data.recorded import is_tested_age
from core.prediction.limits import LimitCheck
from core.training.links import error_of

PRIOR_MIXES = 10
"""A correlation is drawn towards 0 as if by so many mixes that show none."""
LEAST_MIXES = 5
_LEAST_CHANCE = 1e-9


def error_correlations(checks: Sequence[LimitCheck]) -> Floats:
    """Between the held-out errors of the same mixes, in each check's test and at its time."""
    errors = [_errors_by_mix(check) for check in checks] if len(checks) > 1 else []
    correlations = np.eye(len(checks))
    for first, second in combinations(range(len(errors)), 2):
        mixes = sorted(errors[first].keys() & errors[second].keys())
        pairs = np.array([[errors[place][mix] for mix in mixes] for place in (first, second)])
        if len(mixes) >= LEAST_MIXES and np.ptp(pairs, axis=1).all():
            weight = len(mixes) / (len(mixes) + PRIOR_MIXES)
            correlations[first, second] = correlations[second, first] = weight * np.corrcoef(pairs)[0, 1]
    return correlations


def chance_of_all(below_ends: Sequence[Floats], correlations: Floats) -> Floats:
    """Under a Gaussian copula, by the approximation of Mendell and Elston (1974).

    Each of `below_ends` is `(2, rows)`: the chances that a result lies below its low end, and below its high end. One
    result after another is taken to lie between its ends, and the normal scores of the rest are conditioned on that.
    """
    chances = np.diff(below_ends, axis=1)[:, 0]
    if len(below_ends) == 1:
        return np.asarray(chances[0])
    ends = ndtri(np.clip(below_ends, _LEAST_CHANCE, 1 - _LEAST_CHANCE))
    rows = ends.shape[2]
    mean = np.zeros((rows, len(ends)))
    covariance = np.tile(correlations, (rows, 1, 1))
    joint = np.ones(rows)
    for place, (low, high) in enumerate(ends):
        sd = np.sqrt(np.maximum(covariance[:, place, place], 1e-4))
        alpha = (low - mean[:, place]) / sd
        beta = (high - mean[:, place]) / sd
        inside = np.maximum(ndtr(beta) - ndtr(alpha), _LEAST_CHANCE)
        joint *= inside
        # The mean and the variance of a truncated standard normal.
        shift = (_density(alpha) - _density(beta)) / inside
        variance = 1 + (alpha * _density(alpha) - beta * _density(beta)) / inside - shift**2
        gain = covariance[:, :, place] / sd[:, None]
        mean += gain * shift[:, None]
        covariance -= gain[:, :, None] * gain[:, None, :] * (1 - np.clip(variance, 0, 1))[:, None, None]
    return np.minimum(joint, chances.min(axis=0))


def _density(z: Floats) -> Floats:
    return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def _errors_by_mix(check: LimitCheck) -> dict[int, float]:
    """Of one specimen of each mix. There are none for a test whose mixes are numbered otherwise than the target's."""
    test = check.test
    model = check.translation.model
    is_trained_beside = any(test is other for other in model.others) and not model.origin.reference
    held_out = test.validation and test.validation.held_out("mix")
    if not held_out or not (test is model or is_trained_beside):
        return {}
    if check.time is not None:
        held_out = held_out.take(is_tested_age(test.table.X[held_out.rows, test.table.time_column], [check.time]))
    errors = error_of(held_out.measured, held_out.value, log=test.floor > 0)
    return dict(zip(held_out.mix.tolist(), errors.tolist(), strict=True))
