"""How alike the Gaussian process expects two results to be."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from core.common.records import Floats, Ints, Record, require_shape


class KernelInputs(NamedTuple):
    """Rows as the process sees them: scaled inputs, the terms of its trend, and a study (negative if unknown)."""

    inputs: Floats
    trend: Floats
    study: Ints

    def take(self, rows: Ints | slice) -> "KernelInputs":
        return KernelInputs(self.inputs[rows], self.trend[rows], self.study[rows])


def squared_distances(first: Floats, second: Floats) -> Floats:
    """Between each row of `first` and each of `second`, in one matrix product."""
    left = np.column_stack([-2 * first, np.einsum("ij,ij->i", first, first), np.ones(len(first))])
    right = np.column_stack([second, np.ones(len(second)), np.einsum("ij,ij->i", second, second)])
    squares = left @ right.T
    return np.abs(squares, out=squares)


def matern(squares: Floats) -> tuple[Floats, Floats]:
    """The Matérn 3/2 correlation `(1 + r) exp(-r)`, and `exp(-r)`, from `r²`, which is overwritten."""
    distance = np.sqrt(squares, out=squares)
    decay = np.negative(distance)
    np.exp(decay, out=decay)
    distance += 1
    distance *= decay
    return distance, decay


def same_study(first: Ints, second: Ints) -> Ints:
    """The places, in a flattened matrix, of the pairs of rows that come from one known study."""
    if (first < 0).all():
        return np.zeros(0, dtype=np.int64)
    return np.flatnonzero(np.where(first < 0, -2, first)[:, None] == second)


class Surface(Record):
    """A smooth random surface: `variance (1 + r) exp(-r)`, where `r = |rates (a - b)|` for scaled inputs a and b.

    If `per_study`, each study has a surface of its own, and rows of different or unknown studies share nothing.
    """

    variance: float = Field(ge=0, allow_inf_nan=False)
    rates: Floats
    per_study: bool


class Kernel(Record):
    """The covariance of the true results: surfaces, a shared linear trend, and each study's departure from it.

    `slopes` and `study_slopes` are the variances of the coefficient of each term of the trend.
    """

    surfaces: tuple[Surface, ...]
    slopes: Floats
    study_slopes: Floats

    @model_validator(mode="after")
    def _check_variances(self) -> Self:
        require_shape("slopes", self.slopes, None)
        require_shape("study_slopes", self.study_slopes, len(self.slopes))
        if not (np.all(self.slopes >= 0) and np.all(self.study_slopes >= 0)):
            raise ValueError("a variance is negative")
        return self

    def smooth(self, first: KernelInputs, second: KernelInputs, pairs: Ints | None = None) -> Floats:
        """The part of the covariance that comes from the surfaces."""
        if pairs is None:
            pairs = same_study(first.study, second.study)
        total = np.zeros((len(first.study), len(second.study)))
        for surface in self.surfaces:
            if surface.per_study and not len(pairs):
                continue
            squares = squared_distances(first.inputs * surface.rates, second.inputs * surface.rates)
            if surface.per_study:
                total.ravel()[pairs] += surface.variance * matern(squares.take(pairs))[0]
            else:
                correlation = matern(squares)[0]
                correlation *= surface.variance
                total += correlation
        return total

    def between(self, first: KernelInputs, second: KernelInputs) -> Floats:
        pairs = same_study(first.study, second.study)
        return self.add_linear(self.smooth(first, second, pairs), first, second, pairs)

    def add_linear(self, total: Floats, first: KernelInputs, second: KernelInputs, pairs: Ints) -> Floats:
        """Add the trends' part to `total`, in place."""
        total += (first.trend * self.slopes) @ second.trend.T
        if len(pairs):
            total.ravel()[pairs] += ((first.trend * self.study_slopes) @ second.trend.T).take(pairs)
        return total

    def variance(self, points: KernelInputs) -> Floats:
        """Of each row's true result before any test. An unknown study still departs from the others."""
        linear = np.square(points.trend) @ (self.slopes + self.study_slopes)
        return linear + sum(surface.variance for surface in self.surfaces)
