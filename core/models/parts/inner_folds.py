"""Scores a model's settings on folds within its own training rows, which keep each mix whole."""

from collections.abc import Callable

import numpy as np

from core.common.records import Flags, Floats
from core.models.parts.scaled_rows import ScaledRows
from core.models.splits import grouped_folds

INNER_FOLDS = 3
INNER_ROWS = 400
"""The most rows on which settings are scored."""


class InnerFolds:
    """`sample` has the rows that are dealt into the folds."""

    def __init__(self, problem: ScaledRows, rng: np.random.Generator) -> None:
        self.sample = problem.sample(INNER_ROWS, rng)
        fold_of = grouped_folds(self.sample.batch, INNER_FOLDS, rng)
        folds = [fold_of == fold for fold in range(fold_of.max() + 1)]
        self._hidden = [hidden for hidden in folds if not hidden.all()]

    def rmse(self, errors_of: Callable[[Flags], Floats]) -> Floats:
        """`errors_of` fits all but the hidden rows, and gives its errors on those: `(hidden,)` or `(models, hidden)`.

        A single mix cannot be dealt into folds, so then all settings score alike.
        """
        squares = [(errors_of(hidden) ** 2).sum(axis=-1) for hidden in self._hidden]
        return np.sqrt(np.sum(squares, axis=0) / len(self.sample))
