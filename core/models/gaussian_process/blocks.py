"""The evidence of a block of training rows, and its derivatives.

A table's evidence is taken as the product of its blocks' (a composite likelihood), since the cost of one grows with the
cube of its rows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from core.common.records import Flags, Floats, Ints
from core.models.gaussian_process.kernel import KernelInputs, matern, squared_distances

BLOCK_ROWS = 150
JITTER = 1e-6


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows on the process's scale.

    Attributes
    ----------
    points
        Their trend is a constant, then the textbook terms, then the inputs.
    results
        Less what the textbook expects.
    batch
        A code shared by the rows of one mix in one study.
    prior_sds
        The standard deviation of each textbook slope.
    recipe
        Which inputs describe the mix rather than the test.
    """

    points: KernelInputs
    results: Floats
    batch: Ints
    prior_sds: Floats
    recipe: Flags

    def take(self, rows: Ints) -> "Sample":
        return Sample(self.points.take(rows), self.results[rows], self.batch[rows], self.prior_sds, self.recipe)

    def slope_variances(self) -> Floats:
        """`(3, terms of the trend)`: those of the constant, the textbook's terms and the inputs, each alone."""
        width = len(self.recipe)
        kinds = np.repeat(np.arange(3), [1, len(self.prior_sds), width])
        variances = np.r_[1.0, self.prior_sds**2, np.full(width, 1 / max(width, 1))]
        return (kinds == np.arange(3)[:, None]) * variances


def neighbouring_rows(sample: Sample) -> list[Ints]:
    """The rows of each block. Similar mixes go together, and a study or a mix is parted only if it is large."""
    inputs, _, study = sample.points

    def part(rows: Ints, block_count: int) -> list[Ints]:
        if block_count == 1:
            return [rows]
        # Rounding keeps the last digits, which change with the unit, from deciding the order.
        centred = np.round(inputs[rows] - inputs[rows].mean(axis=0), 6) * sample.recipe
        along = centred @ _principal_axis(centred)
        batch = sample.batch[rows]
        order = np.lexsort([batch, _group_means(along, batch), study[rows], _group_means(along, study[rows])])
        rows = rows[order]
        first_count = block_count // 2
        cut = _boundary_near(len(rows) * first_count // block_count, study[rows], sample.batch[rows])
        return part(rows[:cut], first_count) + part(rows[cut:], block_count - first_count)

    return part(np.arange(len(study)), -(-len(study) // BLOCK_ROWS))


def _principal_axis(centred: Floats) -> Floats:
    """The direction in which the rows spread most, roughly, by the power method."""
    scatter = centred.T @ centred
    axis = np.linspace(1, 2, len(scatter))
    for _ in range(10):
        axis = scatter @ axis
        axis /= np.linalg.norm(axis) or 1
    return axis


def _group_means(values: Floats, groups: Ints) -> Floats:
    """For each row, the mean of its group."""
    _, member, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.round(np.bincount(member, values) / sizes, 4)[member]


def _boundary_near(place: int, study: Ints, batch: Ints) -> int:
    """Where a study ends within a tenth of a block of `place`, or else a mix, or else `place` itself."""
    for groups in (study, batch):
        offsets = np.flatnonzero(np.diff(groups)) + 1 - place
        if len(offsets) and np.abs(offsets).min() <= BLOCK_ROWS // 10:
            return place + int(offsets[np.abs(offsets).argmin()])
    return place


class Evidence(NamedTuple):
    """The negative log likelihood, with its derivatives by the logarithm of each length and then of each size.

    Attributes
    ----------
    information
        The average information, which stands in for the second derivatives (Gilmour, Thompson and Cullis, 1995).
    alpha, row_precision
        `K⁻¹ z`, and the diagonal of `K⁻¹`.
    mix_alpha, mix_precision
        For each row, the sums of `K⁻¹ z` and of `K⁻¹` over its mix.
    """

    misfit: float
    gradient: Floats
    information: Floats
    alpha: Floats
    row_precision: Floats
    mix_alpha: Floats
    mix_precision: Floats


class Block:
    """It keeps the parts of its covariance that a search only scales."""

    def __init__(self, sample: Sample, near_rates: Floats | None, has_studies: bool) -> None:
        inputs, trend, study = sample.points
        self._sample = sample
        self._same_study = (study[:, None] == study) * 1.0 if has_studies else None
        self._same_batch = (sample.batch[:, None] == sample.batch) * 1.0
        constant, textbook, linear = ((trend * variances) @ trend.T for variances in sample.slope_variances())
        self._fixed = constant + textbook
        self._parts = {"linear": linear}
        if near_rates is not None:
            self._parts["near"] = matern(squared_distances(inputs * near_rates, inputs * near_rates))[0]
        if self._same_study is not None:
            if "near" in self._parts:
                self._parts["near"] *= self._same_study
            self._parts["study_offset"] = self._same_study
            self._parts["study_textbook"] = textbook * self._same_study
            self._parts["study_linear"] = linear * self._same_study

    def evidence(self, rates: Floats, size: dict[str, float], row_scatter: Floats, mix_scatter: Floats) -> Evidence:
        """`size` has each part's variance, and the square of "study_length". It may raise `LinAlgError`."""
        scaled = self._sample.points.inputs * rates
        parts, stretch, decay = self._surfaces(squared_distances(scaled, scaled), size)
        parts |= self._parts
        parts["batch"] = self._same_batch * mix_scatter
        covariance = self._fixed.copy()
        for name, part in parts.items():
            covariance += size[name] * part
        covariance.ravel()[:: len(scaled) + 1] += size["noise"] * row_scatter + JITTER
        alpha, K_inv, misfit = _solve(covariance, self._sample.results)

        # With θ the logarithm of a standard deviation, dK/dθ is twice that part of K.
        traces = dict.fromkeys(size, 0.0)
        products = dict.fromkeys(size, np.zeros(len(alpha)))
        for name, part in parts.items():
            traces[name] = 2 * size[name] * float(np.vdot(K_inv, part))
            products[name] = 2 * size[name] * (part @ alpha)
        traces["noise"] = 2 * size["noise"] * float(K_inv.diagonal() @ row_scatter)
        products["noise"] = 2 * size["noise"] * row_scatter * alpha
        if stretch is not None:
            traces["study_length"] = float(np.vdot(K_inv, stretch))
            products["study_length"] = stretch @ alpha
        length_traces, length_products = _by_length(scaled, decay, K_inv, alpha)
        dK_alpha = np.column_stack([length_products, *products.values()])

        # Rasmussen and Williams, eq. 5.9: d/dθ = (tr(K⁻¹ dK/dθ) - αᵀ dK/dθ α) / 2
        gradient = (np.r_[length_traces, list(traces.values())] - alpha @ dK_alpha) / 2
        information = dK_alpha.T @ (K_inv @ dK_alpha) / 2
        mix_precision = self._same_batch @ np.einsum("ij,ij->i", K_inv, self._same_batch)
        mix_alpha = self._same_batch @ alpha
        return Evidence(misfit, gradient, information, alpha, K_inv.diagonal(), mix_alpha, mix_precision)

    def _surfaces(self, squares: Floats, size: dict[str, float]) -> tuple[dict[str, Floats], Floats | None, Floats]:
        """Their correlations; dK by the logarithm of the studies' length; and the sum of their `variance exp(-r)`."""
        if self._same_study is None:
            smooth, decay = matern(squares)
            decay *= size["smooth"]
            return {"smooth": smooth}, None, decay
        own, own_decay = matern(squares / size["study_length"])
        own *= self._same_study
        own_decay *= self._same_study
        own_decay *= size["study_smooth"] / size["study_length"]
        stretch = own_decay * squares
        smooth, decay = matern(squares)
        decay *= size["smooth"]
        decay += own_decay
        return {"smooth": smooth, "study_smooth": own}, stretch, decay


def _by_length(scaled: Floats, decay: Floats, K_inv: Floats, alpha: Floats) -> tuple[Floats, Floats]:
    """`tr(K⁻¹ dK/dθ)` and `dK/dθ α`, a column for each input, where θ is the logarithm of its length.

    d/dθ of (1 + r) exp(-r) is exp(-r) (a - b)², for that input's scaled values a and b.
    """
    squares = scaled**2
    products = squares * (decay @ alpha)[:, None] + decay @ (alpha[:, None] * squares)
    products -= 2 * scaled * (decay @ (alpha[:, None] * scaled))
    weighted = decay * K_inv
    traces = 2 * (weighted.sum(axis=1) @ squares - (scaled * (weighted @ scaled)).sum(axis=0))
    return traces, products


def _solve(covariance: Floats, results: Floats) -> tuple[Floats, Floats, float]:
    """`K⁻¹ z`, `K⁻¹` and the negative log likelihood. The covariance is overwritten."""
    factor, fault = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if fault:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    alpha = lapack.dpotrs(factor, results, lower=True)[0]
    misfit = results @ alpha / 2 + np.log(factor.diagonal()).sum()
    half = lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
    inverse = np.add(half, half.T, order="C")
    inverse.ravel()[:: len(inverse) + 1] /= 2
    return alpha, inverse, float(misfit)
