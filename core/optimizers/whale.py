"""Whale optimisation (WOA) and the mixed version (MWOA). Equation numbers are those of Polymers 2023, 15, 308."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.common.settings import setting
from core.optimizers.base import Box, Optimizer, SearchSettings, Tally
from core.optimizers.chaos import orbit, tent

_CELLS_AT_ONCE = 1_000_000
_MUTATION_REACH = 0.2
"""The recommended mutation's first step, as a share of the box."""


def encircle(whales: Floats, guide: Floats, anchor: Floats, A: Floats, C: Floats) -> Floats:
    """`anchor - A |C guide - X|`: eqs. 1-2 and 14 if the guide is the prey, eqs. 9-10 if it is another whale."""
    return anchor - A * np.abs(C * guide - whales)


def spiral(whales: Floats, prey: Floats, anchor: Floats, shape: float, turn: Floats) -> Floats:
    """`|X* - X| e^(b l) cos(2 pi l) + anchor`, with b the `shape` and l the `turn` (eqs. 6-7 and 15)."""
    return np.abs(prey - whales) * (np.exp(shape * turn) * np.cos(2 * np.pi * turn)) + anchor


def adaptive_weight(worst: Floats, best: Floats, width: Floats, generation: int, d1: float, d2: float) -> Floats:
    """`w = d1 (P_worst - P_best) + d2 (upper - lower) / t` (eq. 13)."""
    return d1 * (worst - best) + d2 * width / generation


def restart_threshold(scores: Floats) -> float:
    """`Q = |mean f - f_min| / |f_max - f_min|` (eq. 16), or 0 if the scores are all alike."""
    finite = scores[np.isfinite(scores)]
    spread = np.ptp(finite) if finite.size else 0.0
    if spread > 0:
        return float((finite.mean() - finite.min()) / spread)
    return 0.0


class WhaleSettings(SearchSettings):
    spiral: float = setting(1.0, "Spiral shape (b)", "How fast the whales' spiral widens.", ge=0, le=10)


class Whale(Optimizer):
    Settings: ClassVar[type[SearchSettings]] = WhaleSettings

    def _evolve(self, tally: Tally, box: Box, generations: int, rng: np.random.Generator) -> Iterator[None]:
        whales = box.with_start(box.sample(self.settings.population, rng))
        tally.score(whales)
        yield
        for generation in range(generations):
            whales, _ = self._hunt(whales, tally.best, tally.best, generation / generations, rng)
            tally.score(whales)
            yield

    def _hunt(
        self, whales: Floats, prey: Floats, anchor: Floats, elapsed: float, rng: np.random.Generator
    ) -> tuple[Floats, Flags]:
        """Each whale's next position (eqs. 3-5, 8 and 10), and which of them went searching far from the prey.

        `elapsed` is the share of the generations that have passed.
        """
        r1, r2, turn, choice, other = rng.random((5, len(whales), 1))
        a = 2 - 2 * elapsed
        A = 2 * a * r1 - a
        C = 2 * r2
        spiralling = choice[:, 0] >= 0.5
        searching = ~spiralling & (np.abs(A[:, 0]) >= 1)
        closing = ~spiralling & ~searching
        guides = whales[(other[searching, 0] * len(whales)).astype(np.int64)]
        moved = np.empty_like(whales)
        moved[spiralling] = spiral(whales[spiralling], prey, anchor, self.settings.spiral, 2 * turn[spiralling] - 1)
        moved[closing] = encircle(whales[closing], prey, anchor, A[closing], C[closing])
        moved[searching] = encircle(whales[searching], guides, guides, A[searching], C[searching])
        return moved, searching


class MixedWhaleSettings(WhaleSettings):
    d1: float = setting(1e-4, "Weight d1", "How much the spread of the whales adds to the weight.", ge=0, le=1)
    d2: float = setting(1e-4, "Weight d2", "How much the size of the search box adds to the weight.", ge=0, le=1)


class MixedWhale(Whale):
    """WOA with a tent-map start, an adaptive weight, an adaptive restart threshold and a t-distribution mutation."""

    Settings = MixedWhaleSettings

    def evaluations_per_generation(self, dimensions: int) -> int:
        return self.settings.population + self._mutations(dimensions)

    def _mutations(self, dimensions: int) -> int:
        if self.preset == "published":
            return dimensions
        return min(dimensions, self.settings.population)

    def _evolve(self, tally: Tally, box: Box, generations: int, rng: np.random.Generator) -> Iterator[None]:
        settings = self.settings
        whales = box.with_start(box.at(orbit(tent, rng.random(len(box.lower)), settings.population, rng)))
        scores = tally.score(whales)
        yield
        for generation in range(1, generations + 1):
            worst = whales[scores.argmax()]
            best = whales[scores.argmin()]
            weight = adaptive_weight(worst, best, box.width, generation, settings.d1, settings.d2)
            # As printed the weight is nearly 0, which pulls every whale to the origin wherever the answer lies.
            anchor = (weight if self.preset == "published" else 1 + weight) * tally.best
            elapsed = (generation - 1) / generations
            whales, searching = self._hunt(whales, tally.best, anchor, elapsed, rng)
            restarting = searching & (rng.random(len(whales)) < restart_threshold(scores))
            whales[restarting] = box.sample(int(restarting.sum()), rng)
            scores = tally.score(whales)
            self._mutate(tally, box, generation, elapsed, rng)
            yield

    def _mutate(self, tally: Tally, box: Box, generation: int, elapsed: float, rng: np.random.Generator) -> None:
        """Try `x + x t(generation)` on one dimension of the best at a time (eq. 18), then all that helped together."""
        prey = tally.best
        to_beat = tally.best_score
        dimensions = rng.permutation(len(prey))[: self._mutations(len(prey))]
        if self.preset == "published":
            reach = prey[dimensions]
        else:
            # A step in proportion to x itself could never leave 0.
            reach = _MUTATION_REACH * box.width[dimensions] * (1 - elapsed) ** 2
        values = prey[dimensions] + reach * rng.standard_t(generation, len(dimensions))
        batch = max(_CELLS_AT_ONCE // len(prey), 1)
        scores = [
            tally.score(_one_change_each(prey, dimensions[first : first + batch], values[first : first + batch]))
            for first in range(0, len(dimensions), batch)
        ]
        helped = np.concatenate(scores) < to_beat
        if helped.sum() > 1:
            together = prey.copy()
            together[dimensions[helped]] = values[helped]
            tally.score(together[None])


def _one_change_each(position: Floats, dimensions: Ints, values: Floats) -> Floats:
    copies = np.tile(position, (len(dimensions), 1))
    copies[np.arange(len(dimensions)), dimensions] = values
    return copies
