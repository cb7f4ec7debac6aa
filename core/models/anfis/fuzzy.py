"""Fuzzy c-means and Gaussian rules: the parts of ANFIS. Equations are those of doi:10.1007/s11709-022-0801-9."""

import numpy as np

from core.common.monitor import SILENT, Monitor
from core.common.records import Floats

_ROUNDS = 100
_SETTLED = 1e-4


def memberships(Z: Floats, centres: Floats, fuzziness: float = 2.0) -> Floats:
    """`mu_sv = 1 / sum_k (d_sv / d_kv)^(2 / (m - 1))` for each cluster s and row v, with m the fuzziness (eq. 1)."""
    squared = (centres**2).sum(axis=1)[:, None] + (Z**2).sum(axis=1) - 2 * centres @ Z.T
    closeness = np.maximum(squared, 1e-12) ** (-1 / (fuzziness - 1))
    return closeness / closeness.sum(axis=0)


def fuzzy_c_means(
    Z: Floats, clusters: int, rng: np.random.Generator, fuzziness: float = 2.0, monitor: Monitor = SILENT
) -> tuple[Floats, Floats]:
    """Each cluster's centre (eq. 3) and its deviation along each input. There is at most one to a distinct row."""
    distinct = np.unique(Z, axis=0) if Z.shape[1] else Z[:1]
    centres = distinct[rng.permutation(len(distinct))[:clusters]]
    for _ in range(_ROUNDS):
        monitor.check()
        weights = memberships(Z, centres, fuzziness) ** fuzziness
        weights /= weights.sum(axis=1, keepdims=True)
        centres, previous = weights @ Z, centres
        if np.abs(centres - previous).max(initial=0) < _SETTLED:
            break
    return centres, np.sqrt(np.maximum(weights @ Z**2 - centres**2, 0))


def powers(Z: Floats) -> Floats:
    """`[x², x, 1]` for each row, as columns."""
    return np.vstack([Z.T**2, Z.T, np.ones(len(Z))])


def strengths(centres: Floats, widths: Floats, row_powers: Floats) -> Floats:
    """Each rule's share of each row, `(..., rules, rows)`: the product of `exp(-(x - c)² / 2 sigma²)`, normalised.

    The logarithm of that product is one matrix product with `powers`, and a softmax keeps it from underflowing.
    """
    sharpness = 1 / (widths * widths)
    pull = centres * sharpness
    constant = np.einsum("...d,...d->...", centres, pull)[..., None]
    coefficients = np.concatenate([-0.5 * sharpness, pull, -0.5 * constant], axis=-1)
    logs = (coefficients.reshape(-1, len(row_powers)) @ row_powers).reshape(*centres.shape[:-1], -1)
    logs -= logs.max(axis=-2, keepdims=True)
    # Stopping short of subnormal numbers, which are very slow to multiply, changes no digit of the result.
    firing = np.exp(np.maximum(logs, -40, out=logs), out=logs)
    firing /= firing.sum(axis=-2, keepdims=True)
    return firing


def premise_gradient(
    Z: Floats, centres: Floats, widths: Floats, firing: Floats, outputs: Floats, errors: Floats
) -> tuple[Floats, Floats]:
    """The gradient of half the squared `errors` (predicted less measured) by the centres and by the widths.

    `firing` and `outputs` are each rule's strength and its consequent for each row.
    """
    blame = firing * (outputs - (firing * outputs).sum(axis=0)) * errors
    total = blame.sum(axis=1, keepdims=True)
    first = blame @ Z
    second = blame @ Z**2
    return (first - centres * total) / widths**2, (second - 2 * centres * first + centres**2 * total) / widths**3
