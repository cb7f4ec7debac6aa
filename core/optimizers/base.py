"""The one interface of every optimiser."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from core.common.records import Floats
from core.common.settings import Preset, Settings, setting

Objective = Callable[[Floats], Floats]
"""Scores a whole population at once, `(P, D) -> (P,)`. Lower is better."""


@dataclass(frozen=True, eq=False)
class Box:
    lower: Floats
    upper: Floats

    @property
    def width(self) -> Floats:
        return self.upper - self.lower

    def at(self, shares: Floats) -> Floats:
        """The positions that lie these shares, from 0 to 1, of the way along each side."""
        return self.lower + shares * self.width

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        return self.at(rng.random((count, len(self.lower))))


@dataclass(frozen=True, eq=False)
class Generation:
    """The best position found so far, after the starting population (number 0) or a later generation."""

    number: int
    evaluations: int
    best: Floats
    score: float


def population_setting(published: int | None = None) -> Any:
    words = "How many candidates are tried in each generation."
    return setting(30, "Population", words, published=published, ge=2, le=2000)


def generations_setting(published: int | None = None) -> Any:
    words = "How many times the candidates are improved."
    return setting(100, "Generations", words, published=published, ge=1, le=100_000)


class SearchSettings(Settings):
    population: int = population_setting()
    generations: int = generations_setting()


class LongSearchSettings(SearchSettings):
    """For the optimisers of the firefly paper, whose searches are far longer than the whale paper's."""

    population: int = population_setting(published=100)
    generations: int = generations_setting(published=1000)


class Tally:
    """Scores candidates for one search, counts them, and remembers the best."""

    def __init__(self, objective: Objective, box: Box) -> None:
        self._objective = objective
        self._box = box
        self.evaluations = 0
        self.best = box.lower
        self.best_score = np.inf

    def score(self, positions: Floats) -> Floats:
        """Move any position that is outside the box onto it, in place, and score them all. NaN is the worst score."""
        np.maximum(positions, self._box.lower, out=positions)
        np.minimum(positions, self._box.upper, out=positions)
        scores = np.asarray(self._objective(positions), dtype=np.float64)
        scores = np.where(np.isnan(scores), np.inf, scores)
        leader = scores.argmin()
        if scores[leader] < self.best_score or not self.evaluations:
            self.best = positions[leader].copy()
            self.best_score = float(scores[leader])
        self.evaluations += len(positions)
        return scores


class Optimizer(ABC):
    Settings: ClassVar[type[SearchSettings]] = SearchSettings

    def __init__(self, settings: SearchSettings, preset: Preset = "recommended") -> None:
        self.settings: Any = settings
        self.preset = preset

    def search(self, objective: Objective, box: Box, rng: np.random.Generator) -> Iterator[Generation]:
        """Yield once for the starting population and once for each generation."""
        tally = Tally(objective, box)
        for number, _ in enumerate(self._evolve(tally, box, rng)):
            yield Generation(number, tally.evaluations, tally.best, tally.best_score)

    def evaluations_per_generation(self, dimensions: int) -> int:
        """The most that one generation scores, from which searches can be given equal budgets."""
        return self.settings.population

    @abstractmethod
    def _evolve(self, tally: Tally, box: Box, rng: np.random.Generator) -> Iterator[None]:
        """Score candidates through `tally`, and yield after the starting population and after each generation."""
