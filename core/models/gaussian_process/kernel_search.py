"""The search for the kernel and the scatter that make the training results most probable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from core.common.records import Flags, Floats, Ints
from core.models.gaussian_process.kernel import Kernel, KernelInputs, Surface, matern, same_study, squared_distances

_SIZES = {
    "smooth": (0.6, 0.8),
    "linear": (0.15, 0.8),
    "near": (0.2, 0.8),
    "batch": (0.18, 0.8),
    "noise": (0.2, 0.8),
    "study_offset": (0.4, 0.7),
    "study_smooth": (0.4, 0.7),
    "study_textbook": (0.6, 0.6),
    "study_linear": (0.15, 0.7),
    "study_length": (0.7, 0.6),
}
_NEAR_LENGTH = 0.5
TAIL_DEGREES_OF_FREEDOM = 5.0
"""The degrees of freedom of the Student-t scatter."""
_STUDY_PRIOR_WEIGHT = 3.0
"""How many results' worth of belief there is that a study scatters as the others do."""
JITTER = 1e-6


@dataclass(frozen=True)
class Hyperprior:
    """Log-normal priors on the kernel's settings, each as a median and the standard deviation of its logarithm.

    Attributes
    ----------
    sizes
        Of each part's standard deviation, with that of the results as 1.
    length, shared_length_sd
        Of each input's length, in units of the usual distance between rows, and of a factor common to them all.
    """

    sizes: Mapping[str, tuple[float, float]]
    length: tuple[float, float]
    shared_length_sd: float


CAUTIOUS = Hyperprior(_SIZES, (1.0, 1.0), 0.5)
"""Every input probably matters a little, and part of what is left belongs to the single mix."""
BOLD = Hyperprior(
    _SIZES | {"smooth": (2.0, 0.8), "linear": (0.01, 0.8), "near": (0.03, 0.8), "batch": (0.05, 0.8)}, (1.5, 1.5), 0.7
)
"""One smooth surface over a few of the inputs explains nearly everything."""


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


class KernelSearch:
    """The negative log posterior of the kernel's settings (Rasmussen and Williams, 2006, section 5.4).

    The search moves `position`, in which the prior is a standard normal. Between searches the scatter is
    re-estimated, so that stray results, stray mixes and untidy studies count for less.
    """

    def __init__(self, sample: Sample, hyperprior: Hyperprior, report: Callable[[], None]) -> None:
        self.sample = sample
        self.report = report
        inputs, trend, study = sample.points
        count, self.width = inputs.shape
        self.has_studies = bool((study >= 0).any())
        medians, spreads = np.array([hyperprior.sizes[name] for name in _SIZES]).T
        length, length_sd = hyperprior.length
        self.centre = np.log(np.r_[np.full(self.width, length * np.sqrt(self.width / 3)), medians])
        prior = np.diag(np.r_[np.full(self.width, length_sd), spreads] ** 2)
        prior[: self.width, : self.width] += hyperprior.shared_length_sd**2
        self.root = np.linalg.cholesky(prior)
        self.position = np.zeros(len(self.centre))
        self.row_scatter, self.mix_scatter, self.study_scatter = np.ones((3, count))
        self.score = np.inf

        kinds = np.repeat(np.arange(3), [1, len(sample.prior_sds), self.width])
        sizes = np.r_[1.0, sample.prior_sds**2, np.full(self.width, 1 / max(self.width, 1))]
        self.constant, self.textbook, self.linear = ((kinds == kind) * sizes for kind in range(3))
        self.pairs = same_study(study, study)
        self.batch_pairs = same_study(sample.batch, sample.batch)
        self.near_rates = sample.recipe * np.sqrt(3 / max(sample.recipe.sum(), 1)) / _NEAR_LENGTH
        near = matern(squared_distances(inputs * self.near_rates, inputs * self.near_rates))[0]
        self.near = near.take(self.pairs) if self.has_studies else near.ravel()
        self.paired = np.array([((trend * v) @ trend.T).take(self.pairs) for v in (self.textbook, self.linear)])

    def settings(self, position: Floats) -> tuple[Floats, dict[str, float]]:
        """The rate (1 / length) of each input, and each variance by name."""
        logs = self.centre + self.root @ np.clip(position, -7, 7)
        return np.exp(-logs[: self.width]), dict(zip(_SIZES, np.exp(2 * logs[self.width :]).tolist(), strict=True))

    def variances(self) -> dict[str, float]:
        """By name, each variance where the search now stands."""
        return self.settings(self.position)[1]

    def kernel(self) -> Kernel:
        rates, size = self.settings(self.position)
        surfaces = [
            Surface(variance=size["smooth"], rates=rates, per_study=False),
            Surface(variance=size["near"], rates=self.near_rates, per_study=self.has_studies),
        ]
        departures = np.zeros(len(self.linear))
        if self.has_studies:
            own_rates = rates / np.sqrt(size["study_length"])
            surfaces.append(Surface(variance=size["study_smooth"], rates=own_rates, per_study=True))
            departures = size["study_offset"] * self.constant + size["study_textbook"] * self.textbook
            departures += size["study_linear"] * self.linear
        slopes = self.constant + self.textbook + size["linear"] * self.linear
        return Kernel(surfaces=tuple(surfaces), slopes=slopes, study_slopes=departures)

    def advance(self, steps: int) -> None:
        found = minimize(
            self.cost, self.position, jac=True, method="L-BFGS-B", options={"maxiter": steps, "ftol": 1e-4}
        )
        self.position = found.x
        self.score = float(found.fun)

    def reweigh(self) -> None:
        """One expectation-maximisation step for the scatter of each study, row and mix."""
        alpha, K_inv, _ = self._solve(self._covariance(self.position)[0])
        size = self.variances()
        nu = TAIL_DEGREES_OF_FREEDOM
        noise = size["noise"] * self.row_scatter
        misfit = (alpha * noise) ** 2 / size["noise"]
        residual_share = noise * K_inv.diagonal()
        if self.has_studies:
            study = np.unique(self.sample.points.study, return_inverse=True)[1]
            total = np.bincount(study, misfit * self.study_scatter / self.row_scatter) + _STUDY_PRIOR_WEIGHT
            self.study_scatter = (total / (np.bincount(study, residual_share) + _STUDY_PRIOR_WEIGHT))[study]
        expected = misfit + self.row_scatter * (1 - residual_share)
        self.row_scatter = (nu * self.study_scatter + expected) / (nu + 1)

        batch = self.sample.batch
        casting = size["batch"] * self.mix_scatter
        batch_alpha = np.bincount(batch, alpha)[batch]
        precision = np.bincount(batch[self.batch_pairs // len(batch)], K_inv.take(self.batch_pairs))[batch]
        expected = self.mix_scatter * (1 + casting * (batch_alpha**2 - precision))
        self.mix_scatter = (nu * self.study_scatter + expected) / (nu + 1)

    def cost(self, position: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        rates, size = self.settings(position)
        covariance, smooth, decay, own, own_decay = self._covariance(position)
        try:
            alpha, K_inv, misfit = self._solve(covariance)
        except np.linalg.LinAlgError:
            return 1e12, position
        # Rasmussen and Williams, eq. 5.9: d/dθ = tr((K⁻¹ - ααᵀ) dK/dθ) / 2
        inner = np.subtract(K_inv, np.outer(alpha, alpha), out=K_inv)
        paired = inner.take(self.pairs)
        inputs = self.sample.points.inputs
        slope = {
            "smooth": np.vdot(inner, smooth),
            "linear": np.vdot(inner @ inputs, inputs) / max(self.width, 1),
            "near": (paired if self.has_studies else inner.ravel()) @ self.near,
            "batch": inner.take(self.batch_pairs) @ self._batch_scatter(),
            "noise": inner.diagonal() @ self.row_scatter,
            "study_offset": paired.sum(),
            "study_smooth": paired @ own,
            "study_textbook": paired @ self.paired[0],
            "study_linear": paired @ self.paired[1],
        }
        # d/d(ln length) of (1 + r) exp(-r) is exp(-r) times that input's share of r².
        own_inner = paired * own_decay * size["study_smooth"]
        stretch = own_inner @ np.log(np.maximum(own_decay, 1e-300)) ** 2 / 2
        decay *= inner
        decay *= size["smooth"]
        decay.ravel()[self.pairs] += own_inner / size["study_length"]
        scaled = inputs * rates
        lengths = decay.sum(axis=1) @ scaled**2 - (scaled * (decay @ scaled)).sum(axis=0)
        gradient = np.r_[lengths, [size[name] * value for name, value in slope.items()], stretch]
        value = misfit + position @ position / 2
        self.report()
        return value, self.root.T @ gradient + position

    def _batch_scatter(self) -> Floats:
        return self.mix_scatter[self.batch_pairs // len(self.mix_scatter)]

    def _covariance(self, position: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """What `kernel().between` gives, with scatter, from stored parts; then the pieces that the gradient needs."""
        rates, size = self.settings(position)
        inputs, trend, _ = self.sample.points
        squares = squared_distances(inputs * rates, inputs * rates)
        own, own_decay = matern(squares.take(self.pairs) / size["study_length"])
        smooth, decay = matern(squares)
        covariance = (trend * (self.constant + self.textbook + size["linear"] * self.linear)) @ trend.T
        covariance += size["smooth"] * smooth
        flat = covariance.ravel()
        if self.has_studies:
            linear = np.array([size["study_textbook"], size["study_linear"]]) @ self.paired
            flat[self.pairs] += size["study_offset"] + size["study_smooth"] * own + size["near"] * self.near + linear
        else:
            flat += size["near"] * self.near
        flat[self.batch_pairs] += size["batch"] * self._batch_scatter()
        flat[:: len(inputs) + 1] += size["noise"] * self.row_scatter + JITTER
        return covariance, smooth, decay, own, own_decay

    def _solve(self, covariance: Floats) -> tuple[Floats, Floats, float]:
        """`K⁻¹ z`, `K⁻¹` and the negative log likelihood."""
        factor, fault = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        if fault:
            raise np.linalg.LinAlgError("the covariance is not positive definite")
        weights = lapack.dpotrs(factor, self.sample.results, lower=True)[0]
        misfit = self.sample.results @ weights / 2 + np.log(factor.diagonal()).sum()
        half = lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
        inverse = np.add(half, half.T, order="C")
        inverse.ravel()[:: len(inverse) + 1] /= 2
        return weights, inverse, float(misfit)
