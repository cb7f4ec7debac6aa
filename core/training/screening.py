"""What the other rows lead one to expect of each result. That completes bounds and exposes slipped digits.

The regression is Bayesian, on the logarithm of the result, with the textbook's slopes as its prior, an offset for each
study and Student-t errors. It costs little beside any model, and so serves them all alike.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array
from scipy.special import boxcox, erfcx, inv_boxcox, stdtrit

from core.common.records import Floats, Ints
from core.data.table import TrainingTable
from core.models.inputs.derived import concrete_terms, softened
from core.models.inputs.features import Features
from core.models.inputs.textbook import effects, usual_power

SLIP_FACTOR = 6.0
"""A slipped digit is a factor of ten, of which ordinary error can hide a part."""
GROSS_FACTOR = 30.0
"""No table is large enough for chance to put a result so far out."""
LEAST_SLIP_DEVIATIONS = 5.0
AGREEING_FACTOR = 2.5
"""Two results of one mix that miss their expectations by factors this close confirm each other."""

IMPOSSIBLE_LITRES = 1500.0
"""At the usual specific gravities. A cubic metre of baryte concrete seems to take up 1,400."""
POSSIBLE_WATER_BINDER = (0.1, 2.5)
MOST_IMPOSSIBLE_SHARE = 0.2
"""If more of the rows seem impossible, it is the columns that were misread."""

DEGREES_OF_FREEDOM = 4.0
SLOPE_PRIOR_SD = 0.15
STUDY_PRIOR_SD = 0.6
INTERCEPT_PRIOR_SD = 100.0
NOISE_PRIOR_SD = 0.15
NOISE_PRIOR_WEIGHT = 3.0
"""How many rows the prior on the noise counts for."""
MOST_ITERATIONS = 30
TOLERANCE = 2e-3


class Expectation(NamedTuple):
    """For each row, the mean and the Student-t scale of its result given all the other rows."""

    mean: Floats
    scale: Floats


def completed_results(table: TrainingTable) -> Floats:
    """`table.y` with each bound replaced by the result to be expected beyond it, as in Tobit regression."""
    if not table.side.any():
        return table.y
    if table.y.min() <= 0:
        unit = 2 * table.y.std()
        return np.where(table.side == 0, table.y, unit * _completed(table, table.y / unit, False))
    # A straight line overshoots high results on the logarithm, and low ones on the test's usual power: go halfway.
    power = (usual_power(table.target) or 0.0) / 2
    typical = np.median(table.y)
    completed = typical * inv_boxcox(_completed(table, boxcox(table.y / typical, power), True), power)
    return np.where(table.side == 0, table.y, np.fmax(completed, table.y / SLIP_FACTOR))


def _completed(table: TrainingTable, z: Floats, is_logarithm: bool) -> Floats:
    return _beyond(z, table.side, _expect(table, z, is_logarithm))[0]


def find_impossible_mixes(table: TrainingTable) -> dict[int, str]:
    """By row, what shows that its recipe was never cast as it is written."""
    composition = table.composition
    faults = {}
    if composition.water_binder:
        ratios = composition.water_binder.evaluate(table.X)
        least, most = POSSIBLE_WATER_BINDER
        for row in np.flatnonzero(((ratios > 0) & (ratios < least)) | (ratios > most)).tolist():
            faults[row] = f"its w/b comes to {ratios[row]:.2g}"
    if composition.volume:
        litres = composition.volume.evaluate(table.X)
        for row in np.flatnonzero(litres > IMPOSSIBLE_LITRES).tolist():
            faults[row] = f"its masses take up about {litres[row]:.0f} litres"
    if len(faults) > MOST_IMPOSSIBLE_SHARE * len(table):
        return {}
    return faults


def find_slips(table: TrainingTable) -> dict[int, float]:
    """By row, the result that was to be expected where the one given is out by about a power of ten or more."""
    if table.y.min() <= 0 or table.y.max() < SLIP_FACTOR * table.y.min():
        return {}
    z = np.log(table.y)
    expected = _expect(table, z, True)
    residual = z - expected.mean
    # Chauvenet's criterion: chance alone should give fewer than half a row so far out, in a table of this size.
    deviations = max(LEAST_SLIP_DEVIATIONS, stdtrit(DEGREES_OF_FREEDOM, 1 - 0.25 / len(z)))
    is_rare = np.abs(residual) > np.maximum(np.log(SLIP_FACTOR), deviations * expected.scale)
    is_gross = np.abs(residual) > np.maximum(np.log(GROSS_FACTOR), LEAST_SLIP_DEVIATIONS * expected.scale)
    slips = {}
    for row in np.flatnonzero((is_rare | is_gross) & (table.side == 0)).tolist():
        same_mix = (table.mix == table.mix[row]) & (table.study == table.study[row])
        agreeing = np.abs(residual[same_mix] - residual[row]) < np.log(AGREEING_FACTOR)
        is_confirmed = agreeing.sum() > 1 and agreeing.mean() > 0.5
        if not is_confirmed:
            slips[row] = float(np.exp(expected.mean[row]))
    return slips


def _beyond(z: Floats, side: Ints, expected: Expectation) -> tuple[Floats, Floats]:
    """Each true result's mean, and its mean squared residual in scales, from the truncated normal."""
    alpha = (z - expected.mean) / expected.scale
    inverse_mills = np.sqrt(2 / np.pi) / erfcx(side * alpha / np.sqrt(2))
    mean = np.where(side == 0, z, expected.mean + side * expected.scale * inverse_mills)
    square = np.where(side == 0, alpha**2, 1 + side * alpha * inverse_mills)
    return mean, square


def _design_matrix(table: TrainingTable, is_logarithm: bool) -> tuple[Floats, Floats]:
    """The columns, each scaled so that its coefficient has a standard normal prior, and the prior mean of each row."""
    X = table.X
    composition = table.composition
    features = Features.learn(softened(concrete_terms(composition, X), X), X)
    columns = [np.full(len(X), INTERCEPT_PRIOR_SD), SLOPE_PRIOR_SD * features.transform(X)]
    prior_mean = np.zeros(len(X))
    for _, term, slope, prior_sd in effects(composition, X, table.target) if is_logarithm else ():
        values = term.evaluate(X)
        if np.isfinite(values).any():
            centred = np.nan_to_num(values - np.nanmean(values))
            columns.append(prior_sd * centred)
            prior_mean += slope * centred
    return np.column_stack(columns), prior_mean


def _expect(table: TrainingTable, z: Floats, is_logarithm: bool) -> Expectation:
    """Expectation-maximisation over the rows' weights, the results beyond bounds and the noise."""
    Phi, prior_mean = _design_matrix(table, is_logarithm)
    study = np.unique(table.study, return_inverse=True)[1]
    z = z - prior_mean
    # The textbook alone gives a start that no slip can have pulled towards itself.
    expected = Expectation(np.full(len(z), np.median(z)), np.full(len(z), 2 * NOISE_PRIOR_SD))
    noise_variance = NOISE_PRIOR_SD**2
    for iteration in range(MOST_ITERATIONS):
        completed, square = _beyond(z, table.side, expected)
        weight = (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM + square)
        if iteration:
            total = noise_variance * (weight @ square) + NOISE_PRIOR_WEIGHT * NOISE_PRIOR_SD**2
            noise_variance = total / (weight.sum() + NOISE_PRIOR_WEIGHT)
        before = expected
        expected = _leave_one_out(Phi, study, completed, weight / noise_variance, noise_variance)
        if np.abs(np.subtract(expected, before)).mean() < TOLERANCE:
            break
    return Expectation(expected.mean + prior_mean, expected.scale)


def _leave_one_out(Phi: Floats, study: Ints, z: Floats, precision: Floats, noise_variance: float) -> Expectation:
    """Weighted ridge regression, with the studies' offsets eliminated by their Schur complement."""
    membership = csr_array((precision, (study, np.arange(len(z)))))
    study_precision = membership.sum(axis=1) + 1 / STUDY_PRIOR_SD**2
    study_Phi = membership @ Phi / study_precision[:, None]
    study_z = membership @ z / study_precision
    within = Phi - study_Phi[study]
    weighted = within.T * precision
    factor = cho_factor(weighted @ Phi + np.eye(Phi.shape[1]))
    fitted = within @ cho_solve(factor, weighted @ z) + study_z[study]
    fitted_variance = np.sum(within @ cho_solve(factor, np.eye(Phi.shape[1])) * within, axis=1)
    fitted_variance += 1 / study_precision[study]
    # Rasmussen and Williams, eq. 5.12: leaving a row out divides its residual by one less its leverage.
    kept = np.maximum(1 - precision * fitted_variance, 1e-9)
    return Expectation(z - (z - fitted) / kept, np.sqrt(noise_variance + fitted_variance / kept))
