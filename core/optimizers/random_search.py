"""Random search: the control that any optimiser should beat at equal evaluations."""

from collections.abc import Iterator

import numpy as np

from core.optimizers.base import Box, Optimizer, Tally


class RandomSearch(Optimizer):
    def _evolve(self, tally: Tally, box: Box, rng: np.random.Generator) -> Iterator[None]:
        for _ in range(self.settings.generations + 1):
            tally.score(box.sample(self.settings.population, rng))
            yield
