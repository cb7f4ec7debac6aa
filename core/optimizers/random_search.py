"""Random search: the control that any optimiser should beat at equal evaluations."""

from collections.abc import Iterator

import numpy as np

from core.optimizers.base import Box, Optimizer, Tally


class RandomSearch(Optimizer):
    def _evolve(self, tally: Tally, box: Box, generations: int, rng: np.random.Generator) -> Iterator[None]:
        tally.score(box.with_start(box.sample(self.settings.population, rng)))
        yield
        for _ in range(generations):
            tally.score(box.sample(self.settings.population, rng))
            yield
