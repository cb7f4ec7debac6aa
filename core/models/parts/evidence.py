"""The Bayesian ridge read-out that the recommended models share.

The scaled result is the sum of a constant, a straight line, the model's own hidden columns, an offset and slopes for
each study, an offset for each mix, and noise. Every weight has a normal prior. The evidence (the probability of the
training results with the weights integrated out) rewards fit and charges for flexibility, so it can choose the priors
and steer a search without holding any rows out. See MacKay, "Bayesian interpolation", Neural Computation 4 (1992).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.optimize import minimize

from core.common.monitor import Monitor
from core.common.records import Floats
from core.models.parts.scaled_rows import ScaledRows
from core.models.parts.trend import Trend

_VARIANCE_ROWS = 500
"""The most rows from which the variances are learned; the cost grows with the cube."""
_ROWS_AT_ONCE = 1000
_CONSTANT = 1e4
_LEAST_MISFIT = 1e-3
"""Added to the sum of squares, so that results without any scatter do not drive the noise to zero."""


class Variances(NamedTuple):
    """The prior variance of each kind of weight, as a multiple of the noise variance."""

    hidden: float
    line: float
    study: float
    study_slopes: float
    mix: float


_USUAL = Variances(hidden=5.0, line=10.0, study=2.0, study_slopes=0.5, mix=0.3)
"""What each part is expected to add to a row's variance before the data are seen, again in units of the noise."""
_PRIOR_LOG_SD = 2.0
"""The deviation of the logarithm of each part about that expectation."""


def _covariances(problem: ScaledRows, hidden: Floats) -> Floats:
    """The covariance between rows that each kind of weight gives at a variance of 1, in the order of `Variances`."""
    line = problem.Z @ problem.Z.T / max(problem.width, 1)
    same_study = (problem.study[:, None] == problem.study) & (problem.study >= 0)
    same_mix = problem.batch[:, None] == problem.batch
    return np.array([hidden @ hidden.T, line, same_study, same_study * line, same_mix])


def variance_sample(problem: ScaledRows, rng: np.random.Generator) -> ScaledRows:
    """As many of the rows as `learn_variances` can take."""
    return problem.sample(_VARIANCE_ROWS, rng)


def straight_line_variances(problem: ScaledRows, rng: np.random.Generator, monitor: Monitor) -> Variances:
    """Those of a model with no hidden columns."""
    sample = variance_sample(problem, rng)
    return learn_variances(sample, sample.Z[:, :0], monitor)


def learn_variances(problem: ScaledRows, hidden: Floats, monitor: Monitor) -> Variances:
    """The most probable variances, given the `hidden` columns of the rows of a `variance_sample`."""
    rows = len(problem)
    parts = _covariances(problem, hidden).reshape(len(_USUAL), -1)
    usual = np.log(_USUAL)

    def cost(logs: Floats) -> tuple[float, Floats]:
        monitor.check()
        covariance = (np.exp(logs) @ parts).reshape(rows, rows) + _CONSTANT
        covariance[np.diag_indices(rows)] += 1
        factor = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)[0]
        half_log_determinant = np.log(factor.diagonal()).sum()
        weights = lapack.dpotrs(factor, problem.z, lower=True)[0]
        misfit = problem.z @ weights + _LEAST_MISFIT
        # LAPACK fills one triangle of the inverse, which therefore counts twice.
        inverse = 2 * lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
        inverse[np.diag_indices(rows)] /= 2
        inner = inverse - np.outer(weights, weights * ((rows - 1) / misfit))
        gradient = parts @ inner.ravel() * np.exp(logs) / 2
        standardised = (logs - usual) / _PRIOR_LOG_SD
        negative_log_evidence = (rows - 1) / 2 * np.log(misfit) + half_log_determinant
        return negative_log_evidence + standardised @ standardised / 2, gradient + standardised / _PRIOR_LOG_SD

    bounds = [(-10, 10)] * len(usual)
    best = minimize(cost, usual, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 25, "gtol": 0.05})
    return Variances(*np.exp(best.x).tolist())


def whitener(problem: ScaledRows, variances: Variances) -> Floats:
    """The matrix that turns everything but the hidden columns' part of the results into independent noise."""
    covariance = np.tensordot(variances[1:], _covariances(problem, problem.Z[:, :0])[1:], 1) + _CONSTANT
    identity = np.eye(len(problem))
    return solve_triangular(np.linalg.cholesky(covariance + identity), identity, lower=True)


def ridge_factors(columns: Floats, ridge: Floats | float) -> Floats:
    """For a batch of `[H, z]` as `(P, columns, rows)`, the diagonal of the Cholesky factor of its ridged products.

    The last entry squared is the least `|z - H b|² + ridge |b|²`; the others multiply to `det(H'H + ridge)^(1/2)`.
    """
    products = columns @ columns.transpose(0, 2, 1)
    products.reshape(len(products), -1)[:, :: products.shape[1] + 1] += ridge
    return np.linalg.cholesky(products).diagonal(axis1=1, axis2=2)


def ridge_fit(hidden: Floats, z: Floats) -> tuple[Floats, Floats]:
    """For a batch of H as `(P, columns, rows)`, the least `|z - H b|² + |b|²`, and `ln det(H'H + I) / 2`."""
    count, width, rows = hidden.shape
    if width <= rows:
        columns = np.concatenate([hidden, np.broadcast_to(z, (count, 1, rows))], axis=1)
        factors = ridge_factors(columns, np.append(np.ones(width), _LEAST_MISFIT))
        return factors[:, -1] ** 2, np.log(factors[:, :-1]).sum(axis=1)
    # With more columns than rows, HH' + I is the smaller matrix. Bordering it with z gives z'(HH' + I)^-1 z as well.
    bordered = np.empty((count, rows + 1, rows + 1))
    corner = z @ z + 1
    bordered[:, :-1, :-1] = hidden.transpose(0, 2, 1) @ hidden + np.eye(rows)
    bordered[:, -1] = bordered[:, :, -1] = np.append(z, corner)
    factors = np.linalg.cholesky(bordered).diagonal(axis1=1, axis2=2)
    return corner - factors[:, -1] ** 2 + _LEAST_MISFIT, np.log(factors[:, :-1]).sum(axis=1)


def penalised_error(problem: ScaledRows, variances: Variances) -> Callable[[Floats, Floats], Floats]:
    """Scores a batch of hidden columns `(P, columns, rows)`, each with the logarithm of a factor on their variance.

    The score is the evidence to the power `-1 / rows`, which reads like an error on the scaled result.
    """
    white = whitener(problem, variances)
    rows = len(problem)
    z = white @ problem.z
    single = white.T.astype(np.float32)
    base = -np.log(white.diagonal()).sum() - np.log(_CONSTANT * rows) / 2
    degrees_of_freedom = max(rows - 1, 1)

    def score(hidden: Floats, log_factor: Floats) -> Floats:
        whitened = (hidden.reshape(-1, rows) @ single).reshape(hidden.shape)
        misfit, flexibility = ridge_fit(whitened * np.sqrt(variances.hidden * np.exp(log_factor))[:, None, None], z)
        return np.sqrt(misfit / degrees_of_freedom) * np.exp(
            (base + flexibility + (log_factor / _PRIOR_LOG_SD) ** 2 / 2) / degrees_of_freedom
        )

    return score


def read_out(problem: ScaledRows, hidden: Floats, variances: Variances, monitor: Monitor) -> tuple[Floats, Trend]:
    """The most probable weights of the `hidden` columns, and the trend beside them, from any number of rows.

    The mixes' and the studies' weights are eliminated group by group, so the cost grows only in step with the rows.
    """
    count = hidden.shape[1]
    width = problem.width
    per_slope = 1 / max(width, 1)
    columns = np.column_stack([hidden, np.ones(len(problem)), problem.Z, problem.z])
    monitor.check()
    _remove_mix_offsets(columns, problem, variances.mix)
    products = np.zeros((columns.shape[1],) * 2)
    for first in range(0, len(columns), _ROWS_AT_ONCE):
        monitor.check()
        block = columns[first : first + _ROWS_AT_ONCE]
        products += block.T @ block
    own_ridge = np.diag(1 / np.append(variances.study, np.full(width, variances.study_slopes * per_slope)))
    order = np.argsort(problem.study, kind="stable")
    studies, firsts = np.unique(problem.study[order], return_index=True)
    members = {int(study): rows for study, rows in zip(studies, np.split(order, firsts[1:]), strict=True) if study >= 0}
    for rows in members.values():
        monitor.check()
        shared = columns[rows, count:-1].T @ columns[rows]
        products -= shared.T @ np.linalg.solve(shared[:, count:-1] + own_ridge, shared)
    priors = np.concatenate([np.full(count, variances.hidden), [_CONSTANT], np.full(width, variances.line * per_slope)])
    weights = np.linalg.solve(products[:-1, :-1] + np.diag(1 / priors), products[:-1, -1])
    left = columns[:, -1] - columns[:, :-1] @ weights
    own = np.zeros((problem.study.max() + 1, width + 1))
    for study, rows in members.items():
        monitor.check()
        line = columns[rows, count:-1]
        own[study] = np.linalg.solve(line.T @ line + own_ridge, line.T @ left[rows])
    trend = Trend(
        intercept=weights[count], slopes=weights[count + 1 :], study_offsets=own[:, 0], study_slopes=own[:, 1:]
    )
    return weights[:count], trend


def _remove_mix_offsets(columns: Floats, problem: ScaledRows, variance: float) -> None:
    """Take from each row just so much of its mix's mean that the rows become independent."""
    _, member, sizes = np.unique(problem.batch, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(columns[np.argsort(member, kind="stable")], np.cumsum(sizes) - sizes)
    columns -= (sums * ((1 - 1 / np.sqrt(1 + variance * sizes)) / sizes)[:, None])[member]
