"""The one interface of every optimiser."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from core.common.records import Floats
from core.common.settings import Preset, Settings, setting

Objective = Callable[[Floats], Floats]
"""Scores a whole population at once, `(P, D) -> (P,)`. Lower is better."""


@dataclass(frozen=True, eq=False)
class Box:
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class Generation:
    """The best position found so far, after the starting population (number 0) or a later generation."""

    number: int
    evaluations: int
    best: Floats
    score: float


class SearchSettings(Settings):
    population: int = setting(30, "Population", "How many candidates are tried in each generation.", ge=2, le=2000)
    generations: int = setting(100, "Generations", "How many times the candidates are improved.", ge=1, le=100_000)


class Optimizer(ABC):
    Settings: ClassVar[type[SearchSettings]] = SearchSettings

    def __init__(self, settings: SearchSettings, preset: Preset = "recommended") -> None:
        self.settings = settings
        self.preset = preset

    @abstractmethod
    def search(self, objective: Objective, box: Box, rng: np.random.Generator) -> Iterator[Generation]:
        """Yield once for the starting population and once for each generation."""
