"""The training rows as the papers' models see them: scaled, and without gaps."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from core.common.errors import InputError
from core.common.records import Floats, Ints
from core.concrete.composition import Composition
from core.data.mixes import UNKNOWN_STUDY
from core.models.base import Fitting
from core.models.inputs.derived import concrete_terms
from core.models.inputs.features import Features, column_terms
from core.models.inputs.target import TargetScale

SCORED_ROWS = 2000
"""The most rows on which a forest or a published model scores the candidates of its search."""
MOST_WEIGHTS = 3500
"""The most weights that are solved for together; the time grows with the cube."""
_DECIMALS = 10
"""Rounding away the last digits makes a search take the very same path in every unit."""


@dataclass(frozen=True, eq=False)
class ScaledRows:
    """`Z` and `z` are the scaled inputs and result. `batch` numbers the mixes, apart for each study."""

    features: Features
    target: TargetScale
    Z: Floats
    z: Floats
    study: Ints
    batch: Ints

    @classmethod
    def of(cls, fitting: Fitting) -> Self:
        """Published: the table's columns, from 0 to 1. Recommended: derived inputs and logarithms, standardised."""
        published = fitting.preset == "published"
        context = fitting.context
        scaling: Literal["standard", "range"] = "range" if published else "standard"
        if published:
            terms = column_terms(fitting.X, context.inputs)
        else:
            terms = concrete_terms(Composition(context.inputs, fitting.X), fitting.X)
        features = Features.learn(terms, fitting.X, scaling)
        return cls.scaled(fitting, features, TargetScale.learn(fitting.y, fitting.preset, scaling))

    @classmethod
    def scaled(cls, fitting: Fitting, features: Features, target: TargetScale) -> Self:
        study = fitting.context.study
        mix = fitting.context.mix
        if not np.ptp(study):
            # One laboratory cannot be told from the concrete itself.
            study = np.full(len(study), UNKNOWN_STUDY)
        Z = features.transform(fitting.X).round(_DECIMALS)
        z = target.forward(fitting.y).round(_DECIMALS)
        batch = np.unique(study * (mix.max() + 1) + mix, return_inverse=True)[1]
        fitting.monitor.check()
        # Sorted by value, so that the order of the sheet cannot matter.
        return cls(features, target, Z, z, study, batch).take(np.lexsort([study, z, *Z.T]))

    def __len__(self) -> int:
        return len(self.z)

    @property
    def width(self) -> int:
        return self.Z.shape[1]

    def refuse_too_many(self, weights: int, setting: str) -> None:
        """`setting` is the one that the number of weights grows with."""
        if weights > MOST_WEIGHTS:
            raise InputError(
                f"With {self.width} inputs this model would have {weights:,} weights, over the limit of "
                f"{MOST_WEIGHTS:,}: use fewer inputs or fewer {setting}.",
                setting,
            )

    def take(self, rows: Ints) -> Self:
        return replace(self, Z=self.Z[rows], z=self.z[rows], study=self.study[rows], batch=self.batch[rows])

    def sample(self, limit: int, rng: np.random.Generator) -> Self:
        """At most `limit` rows, as whole mixes so that what their rows share can still be seen."""
        if len(self) <= limit:
            return self
        turn = rng.permutation(self.batch.max() + 1)[self.batch] + rng.random(len(self))
        # Where a few mixes hold every row, taking them whole would leave the others out.
        turn[np.bincount(self.batch)[self.batch] > limit / 20] = np.nan
        turn = np.where(np.isnan(turn), rng.uniform(0, self.batch.max() + 1, len(self)), turn)
        return self.take(np.sort(np.argsort(turn)[:limit]))
