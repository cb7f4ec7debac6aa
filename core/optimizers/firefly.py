"""The firefly algorithm (FA) and its chaotic version (CFA). Equations are those of doi:10.1007/s11709-022-0801-9.

Fireflies move in the unit box, so that a distance means the same in every problem.
"""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from core.common.records import Floats
from core.common.settings import setting
from core.optimizers.base import Box, LongSearchSettings, Optimizer, SearchSettings, Tally
from core.optimizers.chaos import gauss, levy_steps, logistic, orbit

_STEP_DECAY = 1e-3
"""What is left of CFA's random step at the end of a run."""
_ROUND_THE_BEST = 0.1
"""The share of CFA's fireflies that search round the best solution in each generation."""


def attraction(squared_distance: Floats, beta0: float, gamma: float) -> Floats:
    """`beta0 e^(-gamma r²)` (eq. 5)."""
    return beta0 * _fading(squared_distance, gamma)


def chaotic_attraction(squared_distance: Floats, beta0: float, gamma: float, chaos: float) -> Floats:
    """`(beta_chaotic - beta0) e^(-gamma r²) + beta0` (eq. 8)."""
    return (chaos - beta0) * _fading(squared_distance, gamma) + beta0


def _fading(squared_distance: Floats, gamma: float) -> Floats:
    # The cap changes nothing that matters and avoids subnormal numbers, which are very slow to multiply.
    return np.exp(-np.minimum(gamma * squared_distance, 50))


def squared_distances(positions: Floats) -> Floats:
    """The square of the Euclidean distance between every two rows (eq. 6)."""
    products = positions @ positions.T
    lengths = products.diagonal()
    return np.maximum(lengths[:, None] + lengths - 2 * products, 0)


def fly(positions: Floats, beta: Floats) -> Floats:
    """Where each firefly i ends after `x_i += beta[i, j] (x_j - x_i)` for j from the last to the first (eq. 9).

    Each move keeps `1 - beta` of all that came before, so the whole chain is one matrix product.
    """
    kept = np.cumprod(1 - beta, axis=1)
    weights = beta.copy()
    weights[:, 1:] *= kept[:, :-1]
    weights[np.diag_indices(len(beta))] += kept[:, -1]
    return weights @ positions


class FireflySettings(LongSearchSettings):
    gamma: float = setting(1.2, "Light absorption (γ)", "How fast attraction changes with distance.", ge=0, le=100)
    beta0: float = setting(
        1.0, "Attractiveness (β0)", "How far a firefly moves towards a brighter one.", published=2.0, ge=0, le=2
    )
    alpha0: float = setting(0.2, "Random step (α0)", "The random step, as a share of the search box.", ge=0, le=1)


class Firefly(Optimizer):
    Settings: ClassVar[type[SearchSettings]] = FireflySettings

    def _evolve(self, tally: Tally, box: Box, generations: int, rng: np.random.Generator) -> Iterator[None]:
        flies = self._start(len(box.lower), rng)
        if box.start is not None:
            flies[0] = box.shares(box.start)
        scores = tally.score(box.at(flies))
        yield
        # In hundreds of dimensions r² is so large that, as printed, FA stops attracting and CFA overshoots.
        divisor = 1 if self.preset == "published" else len(box.lower)
        chaos = rng.random(1)
        for generation in range(generations):
            order = np.argsort(scores, kind="stable")
            flies = flies[order]
            scores = scores[order]
            chaos = orbit(gauss, chaos, 1, rng)[0]
            beta = self._attraction(squared_distances(flies) / divisor, float(chaos[0]))
            flies = fly(flies, beta * (scores < scores[:, None]))
            self._wander(flies, box.shares(tally.best), generation / generations, rng)
            np.clip(flies, 0, 1, out=flies)
            scores = tally.score(box.at(flies))
            yield

    def _start(self, dimensions: int, rng: np.random.Generator) -> Floats:
        return rng.random((self.settings.population, dimensions))

    def _attraction(self, squared_distance: Floats, chaos: float) -> Floats:
        return attraction(squared_distance, self.settings.beta0, self.settings.gamma)

    def _wander(self, flies: Floats, best: Floats, elapsed: float, rng: np.random.Generator) -> None:
        """Give each firefly its random step, in place. They are in order, the brightest first."""
        flies += self._uniform_steps(flies.shape, rng)

    def _uniform_steps(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """`alpha (rand - 1/2)` (eq. 10)."""
        return self.settings.alpha0 * (rng.random(shape, dtype=np.float32) - 0.5)


class ChaoticFireflySettings(FireflySettings):
    levy_index: float = setting(1.5, "Lévy index (τ)", "Lower values give more very long steps.", ge=0.5, lt=2)


class ChaoticFirefly(Firefly):
    """FA with a logistic-map start, attraction from the Gauss map, Lévy flights and a decaying step."""

    Settings = ChaoticFireflySettings

    def _start(self, dimensions: int, rng: np.random.Generator) -> Floats:
        return orbit(logistic, rng.random(dimensions), self.settings.population, rng)

    def _attraction(self, squared_distance: Floats, chaos: float) -> Floats:
        return chaotic_attraction(squared_distance, self.settings.beta0, self.settings.gamma, chaos)

    def _wander(self, flies: Floats, best: Floats, elapsed: float, rng: np.random.Generator) -> None:
        """The dimmest take their flights from the best solution so far (step 3 of section 3.3)."""
        flies[-math.ceil(_ROUND_THE_BEST * len(flies)) :] = best
        # alpha0 theta^t (rand - 1/2) L(s) (eqs. 9-12)
        flights = self._uniform_steps(flies.shape, rng) * levy_steps(self.settings.levy_index, flies.shape, rng)
        flies += _STEP_DECAY**elapsed * flights
