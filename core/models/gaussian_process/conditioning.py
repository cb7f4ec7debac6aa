"""The weight that a Gaussian process gives to each of its centres, once its kernel is settled."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve

from core.common.monitor import Monitor
from core.common.records import Floats, Ints
from core.models.gaussian_process.blocks import JITTER, Sample
from core.models.gaussian_process.fit import whitener_of
from core.models.gaussian_process.kernel import Kernel
from core.models.gaussian_process.kernel_search import TAIL_DEGREES_OF_FREEDOM

_CHUNK = 256
_USUAL_SURPRISE = 3.0
"""In a large table, a row counts in full if its squared error is at most so many variances."""


class Conditioned(NamedTuple):
    """The `weights` of the centres, what they make of each row's result, and the `whitener_of` an exact process."""

    weights: Floats
    expected: Floats
    whitener: Floats | None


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


def condition(
    kernel: Kernel, sample: Sample, centres: Ints, noise: Floats, casting: Floats, monitor: Monitor
) -> Conditioned:
    """Exact if every row is a centre. Otherwise all rows still count, by FITC (Snelson and Ghahramani, 2006).

    `noise` and `casting` are each row's variance of measurement, and the variance that it shares with its mix.
    """
    if len(centres) < len(noise):
        return _through_centres(kernel, sample, centres, noise, casting, monitor)
    whitener = whitener_of(kernel, sample.points, sample.batch, casting, noise)
    alpha = (whitener @ sample.results) @ whitener
    scatter = noise * alpha + casting * np.bincount(sample.batch, alpha)[sample.batch]
    return Conditioned(alpha, sample.results - scatter, whitener)


def _through_centres(
    kernel: Kernel, sample: Sample, centres: Ints, noise: Floats, casting: Floats, monitor: Monitor
) -> Conditioned:
    chosen = sample.points.take(centres)
    nothing = np.zeros(len(centres))
    root_inv = whitener_of(kernel, chosen, sample.batch[centres], nothing, nothing + JITTER)
    basis = np.empty((len(noise), len(centres)))
    for start in range(0, len(noise), _CHUNK):
        monitor.check()
        rows = slice(start, start + _CHUNK)
        covariance = kernel.between(sample.points.take(rows), chosen)
        basis[rows] = blas.dtrmm(1.0, root_inv, covariance.T, lower=True, overwrite_b=True).T
    missed = np.maximum(kernel.variance(sample.points) - np.einsum("ij,ij->i", basis, basis), 0)
    usual = noise + casting + missed
    # A casting's error is shared by its rows, so each of them is worth less.
    shared = casting * (np.bincount(sample.batch)[sample.batch] - 1)
    weights = 1 / (usual + shared)
    precision = np.eye(len(centres), order="F")
    _add_rows(precision, basis, weights, 1.0, monitor)
    solution = cho_solve(cho_factor(precision), (sample.results * weights) @ basis)

    # The few surprising rows then give back some of their weight, as under Student-t scatter.
    surprise = np.maximum((sample.results - basis @ solution) ** 2 / usual, _USUAL_SURPRISE)
    widening = (TAIL_DEGREES_OF_FREEDOM + surprise) / (TAIL_DEGREES_OF_FREEDOM + _USUAL_SURPRISE)
    robust_weights = 1 / (usual * widening + shared)
    _add_rows(precision, basis, weights - robust_weights, -1.0, monitor)
    solution = cho_solve(cho_factor(precision), (sample.results * robust_weights) @ basis)
    return Conditioned(solution @ root_inv, basis @ solution, None)


def _add_rows(precision: Floats, basis: Floats, weights: Floats, sign: float, monitor: Monitor) -> None:
    """Add `sign basisᵀ diag(weights) basis` to the upper triangle of `precision`, which is in Fortran's order."""
    counted = np.flatnonzero(weights > 0)
    for start in range(0, len(counted), _CHUNK):
        monitor.check()
        rows = counted[start : start + _CHUNK]
        weighted = basis[rows] * np.sqrt(weights[rows, None])
        blas.dsyrk(sign, weighted.T, beta=1.0, c=precision, overwrite_c=True)
