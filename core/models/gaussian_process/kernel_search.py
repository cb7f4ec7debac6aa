"""The search for the kernel and the scatter that make the training results most probable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.common.records import Floats
from core.models.gaussian_process.blocks import Block, Evidence, Sample, neighbouring_rows
from core.models.gaussian_process.kernel import Kernel, Surface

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
_LONGEST_STEP = 1.5
"""The most that one step changes the logarithm of a length or a size."""
_DAMPING = 0.7
"""The share of a step that is taken while the scatter is moving too. With the whole, the two overshoot each other."""
_LEAST_GAIN = 0.1
"""A search ends when a step promises less than this gain in the log posterior for each block."""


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
    has_near_surface: bool = True


CAUTIOUS = Hyperprior(_SIZES, (1.0, 1.0), 0.5)
"""Every input probably matters a little, and part of what is left belongs to the single mix."""
BOLD = Hyperprior(
    _SIZES | {"smooth": (2.0, 0.8), "linear": (0.01, 0.8), "batch": (0.05, 0.8)},
    (1.5, 1.5),
    0.7,
    has_near_surface=False,
)
"""One smooth surface over a few of the inputs explains nearly everything."""


class KernelSearch:
    """Lowers the negative log posterior of the kernel's settings (Rasmussen and Williams, 2006, section 5.4).

    It moves `position`, in which the prior is a standard normal, by Newton's method. The scatter can be re-estimated
    along the way, so that stray results, stray mixes and untidy studies count for less.
    """

    def __init__(self, sample: Sample, hyperprior: Hyperprior, report: Callable[[], None]) -> None:
        self.sample = sample
        self.report = report
        count, self.width = sample.points.inputs.shape
        self.has_studies = bool((sample.points.study >= 0).any())
        medians, spreads = np.array([hyperprior.sizes[name] for name in _SIZES]).T
        length, length_sd = hyperprior.length
        self.centre = np.log(np.r_[np.full(self.width, length * np.sqrt(self.width / 3)), medians])
        prior = np.diag(np.r_[np.full(self.width, length_sd), spreads] ** 2)
        prior[: self.width, : self.width] += hyperprior.shared_length_sd**2
        self.root = np.linalg.cholesky(prior)
        self.position = np.zeros(len(self.centre))
        self.row_scatter, self.mix_scatter, self.study_scatter = np.ones((3, count))

        self.near_rates = None
        if hyperprior.has_near_surface:
            self.near_rates = sample.recipe * np.sqrt(3 / max(sample.recipe.sum(), 1)) / _NEAR_LENGTH
        self._rows = neighbouring_rows(sample)
        self._blocks = [Block(sample.take(rows), self.near_rates, self.has_studies) for rows in self._rows]

    def settings(self, position: Floats) -> tuple[Floats, dict[str, float]]:
        """The rate (1 / length) of each input, and each variance by name."""
        logs = self.centre + self.root @ position
        return np.exp(-logs[: self.width]), dict(zip(_SIZES, np.exp(2 * logs[self.width :]).tolist(), strict=True))

    def variances(self) -> dict[str, float]:
        """By name, each variance where the search now stands."""
        return self.settings(self.position)[1]

    def kernel(self) -> Kernel:
        rates, size = self.settings(self.position)
        constant, textbook, linear = self.sample.slope_variances()
        surfaces = [Surface(variance=size["smooth"], rates=rates, per_study=False)]
        if self.near_rates is not None:
            surfaces.append(Surface(variance=size["near"], rates=self.near_rates, per_study=self.has_studies))
        departures = np.zeros(len(linear))
        if self.has_studies:
            own_rates = rates / np.sqrt(size["study_length"])
            surfaces.append(Surface(variance=size["study_smooth"], rates=own_rates, per_study=True))
            departures = size["study_offset"] * constant + size["study_textbook"] * textbook
            departures += size["study_linear"] * linear
        slopes = constant + textbook + size["linear"] * linear
        return Kernel(surfaces=tuple(surfaces), slopes=slopes, study_slopes=departures)

    def advance(self, steps: int) -> float:
        """Take at most so many steps, and give the cost at their end. A step that does not lower it is halved."""
        step = self._newton_step()
        for _ in range(steps):
            if -self._here.gradient @ step / 2 < _LEAST_GAIN * len(self._blocks):
                break
            there = self.cost(self.position + step)
            if there.misfit < self._here.misfit:
                self.position = self.position + step
                self._here = there
                step = self._newton_step()
            else:
                step = step / 2
        return self._here.misfit

    def reweigh(self, steps: int) -> None:
        """Re-estimate the scatter so many times, with a step of the search beside each."""
        for _ in range(steps):
            self._update_scatter()
            self.position = self.position + _DAMPING * self._newton_step()
            del self._here

    @cached_property
    def _here(self) -> Evidence:
        return self.cost(self.position)

    def cost(self, position: Floats) -> Evidence:
        """The blocks' evidence with the prior, and its derivatives by `position`."""
        rates, size = self.settings(position)
        misfit = position @ position / 2
        gradient = np.zeros(len(position))
        information = np.zeros((len(position), len(position)))
        by_row = np.empty((4, len(self.row_scatter)))
        for rows, block in zip(self._rows, self._blocks, strict=True):
            found = block.evidence(rates, size, self.row_scatter[rows], self.mix_scatter[rows])
            misfit += found.misfit
            gradient += found.gradient
            information += found.information
            by_row[:, rows] = [found.alpha, found.row_precision, found.mix_alpha, found.mix_precision]
        self.report()
        gradient = self.root.T @ gradient + position
        information = self.root.T @ information @ self.root + np.eye(len(position))
        return Evidence(float(misfit), gradient, information, *by_row)

    def _newton_step(self) -> Floats:
        step = -np.linalg.solve(self._here.information, self._here.gradient)
        step /= max(np.abs(self.root @ step).max() / _LONGEST_STEP, 1)
        return np.clip(self.position + step, -7, 7) - self.position

    def _update_scatter(self) -> None:
        """One expectation-maximisation step for the scatter of each study, row and mix."""
        here = self._here
        size = self.variances()
        nu = TAIL_DEGREES_OF_FREEDOM
        noise = size["noise"] * self.row_scatter
        misfit = (here.alpha * noise) ** 2 / size["noise"]
        residual_share = noise * here.row_precision
        if self.has_studies:
            study = np.unique(self.sample.points.study, return_inverse=True)[1]
            total = np.bincount(study, misfit * self.study_scatter / self.row_scatter) + _STUDY_PRIOR_WEIGHT
            self.study_scatter = (total / (np.bincount(study, residual_share) + _STUDY_PRIOR_WEIGHT))[study]
        expected = misfit + self.row_scatter * (1 - residual_share)
        self.row_scatter = (nu * self.study_scatter + expected) / (nu + 1)

        casting = size["batch"] * self.mix_scatter
        batch = self.sample.batch
        expected = self.mix_scatter * (1 + casting * (here.mix_alpha**2 - here.mix_precision))
        # A mix that is too large for one block takes the mean of its parts' estimates.
        expected = np.bincount(batch, expected)[batch] / np.bincount(batch)[batch]
        self.mix_scatter = (nu * self.study_scatter + expected) / (nu + 1)
