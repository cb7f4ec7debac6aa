"""Picks a batch from candidates, given what a Gaussian process believes of them. It knows nothing of concrete."""

from typing import NamedTuple

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.models.gaussian_process.fit import GaussianProcessFit

DRAWS = 1500
VARIED = 0.2
"""Picks lie at least this far apart in `places`, for as long as any candidate does."""


class Posterior(NamedTuple):
    """The candidates' true results on the process's own scale, their covariance, and the variance of a test of each."""

    mean: Floats
    covariance: Floats
    noise: Floats

    @classmethod
    def of(cls, process: GaussianProcessFit, X: Floats, study: Ints) -> "Posterior":
        return cls(*process.posterior(X, study))

    def draws(self, rng: np.random.Generator) -> Floats:
        """`(DRAWS, candidates)`: ways in which all the true results may turn out together."""
        jitter = 1e-6 * (np.diag(self.covariance).max() + self.noise.max())
        root = np.linalg.cholesky(self.covariance + jitter * np.eye(len(self.mean)))
        return self.mean + rng.standard_normal((DRAWS, len(self.mean))) @ root.T


class Picks(NamedTuple):
    """`worth` is each pick's own, and `together` the batch's: a share of the doubt, or a chance of beating the best."""

    rows: Ints
    worth: Floats
    together: float


def most_variance_removed(posterior: Posterior, places: Floats, count: int) -> Picks:
    """Each pick removes the most variance from all the candidates, given the picks before it (Cohn, 1996).

    A test's effect on the variance does not depend on its result, so no results need be imagined.
    """
    covariance = posterior.covariance.copy()
    rows = list[int]()
    worth = []
    total_variance = max(np.trace(covariance), 1e-300)
    for _ in range(min(count, len(places))):
        total = np.diag(covariance) + posterior.noise
        removed = np.einsum("ij,ij->j", covariance, covariance) / total
        row = int(np.where(_open(places, rows), removed, -1).argmax())
        rows.append(row)
        worth.append(removed[row] / total_variance)
        covariance -= np.outer(covariance[row], covariance[row] / total[row])
    return Picks(np.array(rows), np.array(worth), float(sum(worth)))


def most_expected_improvement(merit: Floats, best: Floats, places: Floats, count: int) -> Picks:
    """Each pick adds the most to the batch's expected improvement on `best` (Wilson, Hutter and Deisenroth, 2018).

    `merit` is `(draws, candidates)` and `best` has an entry for each draw; higher is better. A pick gains nothing in
    the draws that an earlier one has won, so the batch spreads its bets.
    """
    rows = list[int]()
    bar = best
    # Where no draw improves on the best, the likeliest candidate still wins.
    nearness = 1e-9 * (merit.mean(axis=0) - merit.min())
    for _ in range(min(count, len(places))):
        gain = np.maximum(merit - bar[:, None], 0).mean(axis=0) + nearness
        rows.append(int(np.where(_open(places, rows), gain, -1).argmax()))
        bar = np.maximum(bar, merit[:, rows[-1]])
    return Picks(np.array(rows), (merit[:, rows] > best[:, None]).mean(axis=0), float((bar > best).mean()))


def _open(places: Floats, rows: list[int]) -> Flags:
    """The candidates that are far enough from every pick; failing any, those that are farthest."""
    gaps = np.linalg.norm(places[:, None] - places[rows], axis=2).min(axis=1, initial=np.inf)
    gaps[rows] = -1
    return gaps >= min(VARIED, gaps.max())
