"""A trained Gaussian process."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator
from scipy.linalg import lapack

from core.common.records import Floats, Ints, require_shape
from core.data.mixes import UNKNOWN_STUDY
from core.models.fitted import Fitted
from core.models.gaussian_process.kernel import Kernel, KernelInputs, same_study
from core.models.inputs.features import Features
from core.models.inputs.power_scale import PowerScale

MAX_CENTRES = 1000
_CHUNK = 192
"""Few enough rows at a time for their covariances to stay in the processor's cache."""
_BAND = 48
"""The whitener's rows that are multiplied together. A narrow band holds few of the upper triangle's zeros."""
_FARTHEST = 1e3
"""In standard deviations. Nothing is known so far out, and the limit keeps squares finite."""


def kernel_inputs(inputs: Features, textbook: Features, X: Floats, study: Ints) -> KernelInputs:
    scaled, known = (np.clip(features.transform(X), -_FARTHEST, _FARTHEST) for features in (inputs, textbook))
    return KernelInputs(scaled, np.column_stack([np.ones(len(X)), known, scaled]), study)


def whitener_of(kernel: Kernel, points: KernelInputs, batch: Ints, casting: Floats, noise: Floats) -> Floats:
    """The inverse Cholesky factor of the covariance of these rows' results, which is lower triangular."""
    upper = np.zeros((len(batch), len(batch)))
    for rows in _slices(len(batch), _CHUNK):
        later = slice(rows.start, None)
        upper[rows, later] = kernel.between(points.take(rows), points.take(later))
        upper[rows, later] += (batch[rows, None] == batch[later]) * casting[later]
    upper.ravel()[:: len(batch) + 1] += noise
    factor, fault = lapack.dpotrf(upper.T, lower=True, overwrite_a=True)
    if fault:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]


class GaussianProcessFit(Fitted):
    """The result is `target.inverse(z)`, with `u = inputs.transform(X)` and `t = [1, textbook.transform(X), u]`:

        z = t · (slopes + study_slopes[s]) + Σ_j weights[j] Σ_surfaces variance (1 + r_j) exp(-r_j)

    Here `r_j = |rates (u - centres[j])|`, and `s` is the place of the row's study in `studies`. A surface that is
    `per_study` counts only the centres whose `centre_study` is `s`. An unknown study has neither those nor slopes.

    Attributes
    ----------
    centres, centre_textbook, centre_study, centre_batch, centre_casting, centre_noise
        The training rows, or `MAX_CENTRES` of them: scaled terms, place in `studies`, mix within that study, and the
        variances of the casting, which a mix's rows share, and of the measurement.
    batch_variance, noise_variance
        The usual scatter between castings of one recipe, and between measurements of one casting.
    study_scatter
        Each study's scatter as a multiple of the usual.
    lone_study, stranger_variance
        The study of a table that names only one, and the variance that is added for any other.
    """

    kind: str = "gp"
    target: PowerScale
    inputs: Features
    textbook: Features
    kernel: Kernel
    slopes: Floats
    studies: Ints
    study_slopes: Floats
    study_scatter: Floats
    weights: Floats
    centres: Floats
    centre_textbook: Floats
    centre_study: Ints
    centre_batch: Ints
    centre_casting: Floats
    centre_noise: Floats
    batch_variance: float = Field(ge=0, allow_inf_nan=False)
    noise_variance: float = Field(ge=0, allow_inf_nan=False)
    lone_study: int | None = None
    stranger_variance: float = Field(0.0, ge=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("weights", self.weights, None)
        require_shape("studies", self.studies, None)
        count = len(self.weights)
        width = len(self.inputs.terms)
        known = len(self.textbook.terms)
        if not 0 < count <= MAX_CENTRES:
            raise ValueError("the number of centres is not possible")
        require_shape("centres", self.centres, count, width)
        require_shape("centre_textbook", self.centre_textbook, count, known)
        for name in ("centre_study", "centre_batch", "centre_casting", "centre_noise"):
            require_shape(name, getattr(self, name), count)
        for slopes in (self.slopes, self.kernel.slopes):
            require_shape("slopes", slopes, 1 + known + width)
        require_shape("study_slopes", self.study_slopes, len(self.studies), 1 + known + width)
        require_shape("study_scatter", self.study_scatter, len(self.studies))
        for surface in self.kernel.surfaces:
            require_shape("rates", surface.rates, width)
        if np.any(np.diff(self.studies) <= 0) or np.any(
            (self.centre_study < -1) | (self.centre_study >= len(self.studies))
        ):
            raise ValueError("the studies are not listed properly")
        if not np.all(np.r_[self.centre_casting, self.centre_noise, self.study_scatter] > 0):
            raise ValueError("a variance is not positive")
        return self

    def points(self, X: Floats, study: Ints) -> KernelInputs:
        place = np.where(np.isin(study, self.studies), np.searchsorted(self.studies, study), UNKNOWN_STUDY)
        return kernel_inputs(self.inputs, self.textbook, X, place)

    def predict(self, X: Floats, study: Ints) -> Floats:
        return self.target.inverse(self.mean(self.points(X, study)))

    def spread(self, X: Floats, study: Ints) -> Floats:
        return self.predict_with_spread(X, study)[1]

    def predict_with_spread(self, X: Floats, study: Ints) -> tuple[Floats, Floats]:
        mean, spread = self.mean_with_spread(X, study, self.points(X, study))
        return self.target.inverse(mean), spread

    def mean_with_spread(self, X: Floats, study: Ints, points: KernelInputs) -> tuple[Floats, Floats]:
        """`mean` and `spread` from one pass over the centres. `points` are those of the rows."""
        variance = self.kernel.variance(points) + self._scatter(X, study, points)
        mean = self._linear(points)
        for rows in _slices(len(X), _CHUNK):
            part = points.take(rows)
            pairs = same_study(part.study, self.centre_study)
            covariance = self.kernel.smooth(part, self._centres, pairs)
            mean[rows] += covariance @ self.weights
            explained = self._whiten(self.kernel.add_linear(covariance, part, self._centres, pairs))
            variance[rows] -= np.einsum("ij,ij->j", explained, explained)
        return mean, self.target.deviation(mean, np.sqrt(np.maximum(variance, 1e-12)))

    def posterior(self, X: Floats, study: Ints) -> tuple[Floats, Floats, Floats]:
        """On the scale of `target.forward`: the rows' true results, their covariance, and each new test's variance.

        Rows of unknown study are taken to come from one and the same new laboratory.
        """
        points = self.points(X, study)
        together = points._replace(study=np.where(points.study < 0, len(self.studies), points.study))
        explained = self._whiten(self.kernel.between(points, self._centres))
        covariance = self.kernel.between(together, together) - explained.T @ explained
        return self.mean(points), covariance, self._scatter(X, study, points)

    def mean(self, points: KernelInputs) -> Floats:
        """The expected result on the scale of `target.forward`."""
        mean = self._linear(points)
        for rows in _slices(len(mean), _CHUNK):
            mean[rows] += self.kernel.smooth(points.take(rows), self._centres) @ self.weights
        return mean

    def held_out_errors(self) -> Floats:
        """Each centre's result less its prediction from the other mixes, if every training row is a centre.

        For the rows b of one mix that is `(K⁻¹)_bb⁻¹ weights_b` (Rasmussen and Williams, 2006, section 5.4.2).
        """
        errors = np.empty(len(self.weights))
        by_mix = np.argsort(self.centre_batch, kind="stable")
        sizes = np.bincount(self.centre_batch)[self.centre_batch[by_mix]]
        for size in np.unique(sizes):
            rows = by_mix[sizes == size].reshape(-1, size)
            columns = self._whitener.T[rows]
            errors[rows] = np.linalg.solve(columns @ columns.mT, self.weights[rows, None])[:, :, 0]
        return errors

    def keep_whitener(self, whitener: Floats) -> None:
        """Spare it working out `whitener_of` its centres again."""
        vars(self)["_whitener"] = whitener

    def beyond_tested(self, X: Floats) -> Floats:
        """For each row, the most that one textbook term moves `z` beyond what it did in the training rows."""
        terms = self.textbook.transform(X)
        beyond = np.maximum(terms - self.centre_textbook.max(axis=0), self.centre_textbook.min(axis=0) - terms)
        sizes = np.hypot(self.slopes, np.sqrt(self.kernel.slopes))[1 : 1 + terms.shape[1]]
        return (beyond * sizes).max(axis=1, initial=0)

    def departures(self, points: KernelInputs) -> Floats:
        """Each row's `study_slopes`, which are zero for an unknown study."""
        return np.vstack([self.study_slopes, np.zeros(len(self.slopes))])[points.study]

    def _linear(self, points: KernelInputs) -> Floats:
        return (points.trend * (self.slopes + self.departures(points))).sum(axis=1)

    def _scatter(self, X: Floats, study: Ints, points: KernelInputs) -> Floats:
        """The variance of a new test about its expected result, with the doubt that each gap in the inputs adds."""
        gaps = np.isnan(np.column_stack([self.textbook.evaluate(X), self.inputs.evaluate(X)]))
        known = len(self.textbook.terms)
        lost = self.slopes[1:] ** 2 * np.r_[self.centre_textbook.var(axis=0), self.centres.var(axis=0)]
        lost[known:] += self.kernel.surfaces[0].variance * np.minimum(self.kernel.surfaces[0].rates ** 2, 1)
        stranger = self.stranger_variance * (study != self.lone_study)
        return (self.batch_variance + self.noise_variance) * self._new_scatter[points.study] + gaps @ lost + stranger

    def _whiten(self, covariance: Floats) -> Floats:
        """`whitener @ covariance.T`, without the upper triangle. Unlike scipy's BLAS, it lets other threads run."""
        whitened = np.empty(covariance.shape[::-1])
        for rows in _slices(len(whitened), _BAND):
            np.matmul(self._whitener[rows, : rows.stop], covariance[:, : rows.stop].T, out=whitened[rows])
        return whitened

    @cached_property
    def _new_scatter(self) -> Floats:
        """By study, then for an unknown one. The fewer mixes a study has, the less its tidiness so far is believed."""
        usual = self.study_scatter.mean() if len(self.studies) else 1.0
        first_rows = np.unique(self.centre_batch, return_index=True)[1]
        places = len(self.studies) + 1
        mixes = np.bincount(self.centre_study[first_rows] % places, minlength=places)
        return np.r_[self.study_scatter, usual] + usual * 2 / (2 + mixes)

    @cached_property
    def _centres(self) -> KernelInputs:
        trend = np.column_stack([np.ones(len(self.centres)), self.centre_textbook, self.centres])
        return KernelInputs(self.centres, trend, self.centre_study)

    @cached_property
    def _whitener(self) -> Floats:
        """It is quick to work out, and too large to save."""
        return whitener_of(self.kernel, self._centres, self.centre_batch, self.centre_casting, self.centre_noise)


def _slices(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))
