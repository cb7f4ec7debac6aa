"""The straight-line part of a recommended model, and how each laboratory departs from it."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from core.common.records import Floats, Ints, Record, require_shape


class Trend(Record):
    """`intercept + Z @ slopes`, plus `study_offsets[s] + Z @ study_slopes[s]` for a row from a listed study s.

    A study that is unknown (-1), or past the end of the list, adds nothing.
    """

    intercept: float
    slopes: Floats
    study_offsets: Floats
    study_slopes: Floats

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("slopes", self.slopes, None)
        require_shape("study_offsets", self.study_offsets, None)
        require_shape("study_slopes", self.study_slopes, len(self.study_offsets), len(self.slopes))
        return self

    @classmethod
    def level(cls, width: int, intercept: float = 0.0) -> Self:
        """The same for every row."""
        none = np.zeros((0, width))
        return cls(intercept=intercept, slopes=np.zeros(width), study_offsets=np.zeros(0), study_slopes=none)

    @classmethod
    def mean(cls, trends: Sequence[Self]) -> Self:
        means: dict[str, Any] = {name: np.mean([getattr(t, name) for t in trends], axis=0) for name in cls.model_fields}
        return cls(**means)

    def offsets(self, study: Ints) -> Floats:
        """Each row's study offset."""
        listed = (study >= 0) & (study < len(self.study_offsets))
        return np.append(self.study_offsets, 0.0)[np.where(listed, study, -1)]

    def predict(self, Z: Floats, study: Ints) -> Floats:
        values = self.intercept + Z @ self.slopes
        known = np.flatnonzero((study >= 0) & (study < len(self.study_offsets)))
        values[known] += self.study_offsets[study[known]] + (Z[known] * self.study_slopes[study[known]]).sum(axis=1)
        return values
