"""Multiple linear regression on the table's own columns: the baseline."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from core.common.records import Floats, Ints, require_shape
from core.models.base import Fitting, Regressor
from core.models.fitted import Fitted
from core.models.inputs.features import Features, column_terms
from core.models.inputs.target import TargetScale
from core.models.parts.formula import unscaled, written_sum

_COLLINEAR = 1e-3
"""Columns that agree this closely differ only by the rounding in a mix table."""


def least_squares(Z: Floats, z: Floats) -> Floats:
    """The shortest least-squares slopes for centred columns.

    It ignores directions in which the columns barely vary, and leaves at least one distinct row spare, because a
    plane forced through every row swings wildly between them.
    """
    if not Z.shape[1]:
        return np.zeros(0)
    left, sizes, right = np.linalg.svd(Z, full_matrices=False)
    rank = min(int(np.sum(sizes > _COLLINEAR * sizes[0])), max(len(np.unique(Z, axis=0)) - 2, 1))
    return right[:rank].T @ (left[:, :rank].T @ z / sizes[:rank])


class LinearFit(Fitted):
    """`target.inverse(features.transform(X) @ slopes)`."""

    kind: Literal["linear"] = "linear"
    result: str
    features: Features
    target: TargetScale
    slopes: Floats

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("slopes", self.slopes, len(self.features.terms))
        return self

    def predict(self, X: Floats, study: Ints) -> Floats:
        return self.target.inverse(self.features.transform(X) @ self.slopes)

    def formula(self) -> str:
        """The regression in the table's own units. A category's term is 1 for that category and 0 for others."""
        intercept, slopes = unscaled(self.features, self.target, 0.0, self.slopes)
        return f"{self.result} = {written_sum(intercept, slopes, (term.name for term in self.features.terms))}"


class Linear(Regressor):
    """Ordinary least squares, the same in both presets."""

    Fit = LinearFit

    def _fit(self, fitting: Fitting) -> LinearFit:
        features = Features.learn(column_terms(fitting.X, fitting.context.inputs), fitting.X)
        target = TargetScale.learn(fitting.y, "published")
        slopes = least_squares(features.transform(fitting.X), target.forward(fitting.y))
        fitting.monitor.progress(1.0)
        return LinearFit(result=fitting.context.target.header, features=features, target=target, slopes=slopes)
