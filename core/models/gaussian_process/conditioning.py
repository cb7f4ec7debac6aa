"""The weight that a Gaussian process gives to each of its centres, once its kernel is settled."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from core.common.monitor import Monitor
from core.common.records import Floats, Ints
from core.models.gaussian_process.kernel import Kernel
from core.models.gaussian_process.kernel_search import JITTER, TAIL_DEGREES_OF_FREEDOM, Sample

_CHUNK = 500


def whole_mixes(batch: Ints, most: int, rng: np.random.Generator) -> Ints:
    """Every row, or in a large table the rows of mixes drawn at random, which show each kind of scatter."""
    if len(batch) <= most:
        return np.arange(len(batch))
    return np.sort(np.lexsort([rng.random(len(batch)), rng.random(batch.max() + 1)[batch]])[:most])


def varied_rows(batch: Ints, study: Ints, most: int, rng: np.random.Generator) -> Ints:
    """Every row, or in a large table two from each study and then as many different mixes as there is room for."""
    if len(batch) <= most:
        return np.arange(len(batch))
    turn = _turns(batch, rng.random(len(batch))) + rng.random(len(batch))
    return np.sort(np.lexsort([turn, np.minimum(_turns(study, turn), 2)])[:most])


def _turns(group: Ints, key: Floats) -> Ints:
    """Each row's place within its group, in order of `key`."""
    order = np.lexsort([key, group])
    turns = np.empty(len(group), dtype=np.int64)
    turns[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return turns


def centre_weights(
    kernel: Kernel, sample: Sample, centres: Ints, noise: Floats, casting: Floats, monitor: Monitor
) -> Floats:
    """Exact if every row is a centre. Otherwise all rows still count, by FITC (Snelson and Ghahramani, 2006).

    `noise` and `casting` are each row's variance of measurement, and the variance that it shares with its mix.
    """
    chosen = sample.points.take(centres)
    covariance = kernel.between(chosen, chosen)
    if len(centres) == len(noise):
        covariance += (sample.batch[:, None] == sample.batch) * casting + np.diag(noise)
        return cho_solve(cho_factor(covariance), sample.results)
    root = np.linalg.cholesky(covariance + JITTER * np.eye(len(centres)))
    chunks = [slice(start, start + _CHUNK) for start in range(0, len(noise), _CHUNK)]
    basis = np.empty((len(noise), len(centres)))
    for rows in chunks:
        monitor.check()
        basis[rows] = solve_triangular(root, kernel.between(sample.points.take(rows), chosen).T, lower=True).T
    missed = np.maximum(kernel.variance(sample.points) - np.einsum("ij,ij->i", basis, basis), 0)
    usual = noise + casting + missed
    # A casting's error is shared by its rows, so each of them is worth less.
    shared = casting * (np.bincount(sample.batch)[sample.batch] - 1)
    surprise = np.ones(len(noise))
    for _ in range(2):
        deviation = np.sqrt(usual * (TAIL_DEGREES_OF_FREEDOM + surprise) / (TAIL_DEGREES_OF_FREEDOM + 1) + shared)
        precision = np.eye(len(centres))
        for rows in chunks:
            monitor.check()
            weighted = basis[rows] / deviation[rows, None]
            precision += weighted.T @ weighted
        solution = cho_solve(cho_factor(precision), (sample.results / deviation**2) @ basis)
        surprise = (sample.results - basis @ solution) ** 2 / usual
    return solve_triangular(root.T, solution)
