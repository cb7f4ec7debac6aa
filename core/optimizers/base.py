"""The one interface of every optimiser."""

import math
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
    """`start`, if there is one, is a good position that is known already. Every search tries it first."""

    lower: Floats
    upper: Floats
    start: Floats | None = None

    @property
    def width(self) -> Floats:
        return self.upper - self.lower

    def at(self, shares: Floats) -> Floats:
        """The positions that lie these shares, from 0 to 1, of the way along each side."""
        return self.lower + shares * self.width

    def shares(self, positions: Floats) -> Floats:
        """The inverse of `at`."""
        return (positions - self.lower) / np.where(self.width > 0, self.width, 1)

    def with_start(self, population: Floats) -> Floats:
        """A starting population, with `start` in place of its first member."""
        if self.start is not None:
            population[0] = self.start
        return population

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
    evaluations: int | None = setting(
        None, "Evaluations", "If given, the search scores exactly so many candidates, whatever the generations.", ge=10
    )


class LongSearchSettings(SearchSettings):
    """For the optimisers of the firefly paper, whose searches are far longer than the whale paper's."""

    population: int = population_setting(published=100)
    generations: int = generations_setting(published=1000)


class Tally:
    """Scores candidates for one search, counts them, and remembers the best. It scores none beyond its `budget`."""

    def __init__(self, objective: Objective, box: Box, budget: int | None = None) -> None:
        self._objective = objective
        self._box = box
        self._budget = budget
        self.evaluations = 0
        self.best = box.lower
        self.best_score = np.inf

    def score(self, positions: Floats) -> Floats:
        """Move any position that is outside the box onto it, in place, and score them all. NaN is the worst score."""
        np.maximum(positions, self._box.lower, out=positions)
        np.minimum(positions, self._box.upper, out=positions)
        affordable = len(positions)
        if self._budget is not None:
            affordable = min(affordable, self._budget - self.evaluations)
        scores = np.full(len(positions), np.inf)
        if affordable:
            scores[:affordable] = self._objective(positions[:affordable])
        scores[np.isnan(scores)] = np.inf
        leader = scores.argmin()
        if scores[leader] < self.best_score or not self.evaluations:
            self.best = positions[leader].copy()
            self.best_score = float(scores[leader])
        self.evaluations += affordable
        return scores


class Optimizer(ABC):
    Settings: ClassVar[type[SearchSettings]] = SearchSettings

    def __init__(self, settings: SearchSettings, preset: Preset = "recommended") -> None:
        self.settings: Any = settings
        self.preset = preset

    def search(self, objective: Objective, box: Box, rng: np.random.Generator) -> Iterator[Generation]:
        """Yield once for the starting population and once for each generation."""
        tally = Tally(objective, box, self.settings.evaluations)
        generations = self.generations(len(box.lower))
        for number, _ in enumerate(self._evolve(tally, box, generations, rng)):
            yield Generation(number, tally.evaluations, tally.best, tally.best_score)

    def generations(self, dimensions: int) -> int:
        """As many as are set, or as spend the evaluations that are set."""
        settings = self.settings
        if settings.evaluations is None:
            return settings.generations
        after_start = settings.evaluations - settings.population
        return max(math.ceil(after_start / self.evaluations_per_generation(dimensions)), 1)

    def evaluations_per_generation(self, dimensions: int) -> int:
        """The least that one generation scores."""
        return self.settings.population

    @abstractmethod
    def _evolve(self, tally: Tally, box: Box, generations: int, rng: np.random.Generator) -> Iterator[None]:
        """Score candidates through `tally`, and yield after the starting population and after each generation."""
