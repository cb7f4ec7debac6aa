"""What a fitted model says of some rows before calibration, and the same for held-out rows."""

from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.records import Flags, Floats, Ints, Record, require_shape
from core.data.mixes import UNKNOWN_STUDY
from core.data.table import TrainingTable
from core.models.fitted import Fitted
from core.training.metrics import Scores
from core.training.neighbours import Neighbours

FLOOR_SHARE = 0.1


def floor_of(results: Floats) -> float:
    """The least value that is ever predicted: a tenth of the least result, unless results can be negative."""
    least = float(results.min())
    return FLOOR_SHARE * least if least >= 0 else -np.inf


class Estimates(Record):
    """One entry for each row.

    Attributes
    ----------
    spread
        The model's own standard deviation, on whatever scale it works; NaN from a model that has none.
    distance
        How far the row is from the nearest training row, as `Neighbours` measures it.
    known
        The row's laboratory is among the training rows, or the table names no laboratories.
    """

    value: Floats
    spread: Floats
    distance: Floats
    known: Flags

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for name in type(self).model_fields:
            require_shape(name, getattr(self, name), self.value.size)
        return self

    @classmethod
    def of(cls, fitted: Fitted, trained: TrainingTable, neighbours: Neighbours, X: Floats, study: Ints) -> "Estimates":
        studies = np.unique(trained.study[trained.study != UNKNOWN_STUDY])
        known = np.isin(study, studies)
        study = np.where(known, study, UNKNOWN_STUDY)
        value, spread = fitted.predict_with_spread(X, study)
        return cls(
            value=np.maximum(value, floor_of(trained.y)),
            spread=np.full(len(X), np.nan) if spread is None else spread,
            distance=neighbours.distance(X),
            known=known | (not studies.size),
        )

    @property
    def has_model_sd(self) -> bool:
        return not np.isnan(self.spread).any()

    def take(self, picked: Ints | Flags) -> Self:
        return type(self)(**{name: getattr(self, name)[picked] for name in type(self).model_fields})

    @classmethod
    def join(cls, parts: "list[Self]") -> Self:
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in cls.model_fields})


class HeldOut(Estimates):
    """Estimates of rows that their model never saw. Under repeated k-fold a row appears once in each repeat.

    `rows` index the training table; `measured` and `mix` are copied from it.
    """

    rows: Ints
    measured: Floats
    mix: Ints
    fold: Ints
    repeat: Ints

    @property
    def mix_count(self) -> int:
        return len(np.unique(self.mix))

    @property
    def scores(self) -> Scores:
        return Scores.of(self.measured, self.value)

    def by_fold(self) -> "list[HeldOut]":
        return [self.take(self.fold == fold) for fold in np.unique(self.fold)]


class TrainingFit(Record):
    """What a model says of rows that it learned from. That is no measure of accuracy. `rows` index the table."""

    rows: Ints
    measured: Floats
    value: Floats

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for name in type(self).model_fields:
            require_shape(name, getattr(self, name), self.value.size)
        return self
