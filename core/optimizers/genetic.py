"""A real-coded genetic algorithm (GA)."""

from collections.abc import Iterator

import numpy as np

from core.common.settings import setting
from core.optimizers.base import Box, LongSearchSettings, Optimizer, Tally

_BLEND = 0.5
"""How far beyond either parent a child's gene may lie, as a share of the gap between them (BLX-alpha)."""
_MUTATION_STEP = 0.1
"""The deviation of a mutation, as a share of the box."""


class GeneticSettings(LongSearchSettings):
    crossover: float = setting(0.8, "Crossover rate", "The share of children that blend two parents.", ge=0, le=1)
    mutation: float = setting(0.02, "Mutation rate", "The chance that each gene takes a random step.", ge=0, le=1)


class Genetic(Optimizer):
    """Tournaments of two, blend crossover, Gaussian mutation; the best so far replaces the worst child."""

    Settings = GeneticSettings

    def _evolve(self, tally: Tally, box: Box, generations: int, rng: np.random.Generator) -> Iterator[None]:
        settings = self.settings
        size = self.settings.population
        members = box.with_start(box.sample(size, rng))
        scores = tally.score(members)
        yield
        for _ in range(generations):
            one, other = rng.integers(size, size=(2, 2, size))
            mothers, fathers = members[np.where(scores[one] <= scores[other], one, other)]
            crossing = rng.random((size, 1)) < settings.crossover
            blend = (1 + 2 * _BLEND) * rng.random(mothers.shape, dtype=np.float32) - _BLEND
            members = mothers + (fathers - mothers) * (crossing * blend)
            mutants = rng.choice(members.size, rng.binomial(members.size, settings.mutation), replace=False)
            child, gene = np.divmod(mutants, members.shape[1])
            members[child, gene] += _MUTATION_STEP * box.width[gene] * rng.standard_normal(len(gene))
            scores = tally.score(members)
            worst = scores.argmax()
            members[worst] = tally.best
            scores[worst] = tally.best_score
            yield
