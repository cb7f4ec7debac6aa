"""Fits a Gaussian process: first its kernel, then the scatter of each study, mix and row, then its weights."""

from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from core.common.monitor import Monitor
from core.common.records import Flags, Floats, Ints
from core.concrete.composition import Composition
from core.concrete.terms import Term
from core.models.base import Fitting
from core.models.fitted import Context
from core.models.gaussian_process.blocks import JITTER, Sample
from core.models.gaussian_process.conditioning import condition, varied_rows, whole_mixes
from core.models.gaussian_process.fit import MAX_CENTRES, GaussianProcessFit, kernel_inputs
from core.models.gaussian_process.kernel import KernelInputs
from core.models.gaussian_process.kernel_search import BOLD, CAUTIOUS, Hyperprior, KernelSearch
from core.models.inputs.derived import concrete_terms, plain_terms, softened
from core.models.inputs.features import Features
from core.models.inputs.power_scale import PowerScale
from core.models.inputs.textbook import Effect, effects, usual_power

SEARCH_STEPS = 4
PLAIN_SEARCH_STEPS = 7
EM_STEPS = 4
"""How often the scatter is re-estimated once the kernel is roughly right."""
CATEGORY_SCALE = 0.7
"""With it, a change of category moves a row as far as two standard deviations of a number do."""
BETWEEN_LAB_SD = 0.35
"""How far `ln(result)` usually differs between laboratories, for a table that has only one."""
SIGNED_BETWEEN_LAB_SD = 0.5
"""The same for a result that can be negative, in standard deviations of the results."""


class Trained(NamedTuple):
    """A process, and its `mean` at each training row."""

    fit: GaussianProcessFit
    training_mean: Floats


@dataclass(frozen=True, eq=False)
class _Prior:
    """What a process assumes. After `search_steps`, it re-estimates the scatter `em_steps` times."""

    terms: list[Term]
    textbook: list[Effect]
    powers: tuple[float, ...]
    hyperprior: Hyperprior
    search_steps: int
    em_steps: int


class _Groups(NamedTuple):
    """Which rows belong together.

    Attributes
    ----------
    named
        The codes of the table's studies.
    studies
        The same, but none if there is only one, which cannot be told from the concrete itself.
    place
        Each row's place in `studies`, or -1.
    batch
        A code shared by the rows of one mix in one study.
    """

    named: Ints
    studies: Ints
    place: Ints
    batch: Ints

    @classmethod
    def of(cls, context: Context) -> "_Groups":
        named = np.unique(context.study[context.study >= 0])
        studies = named if len(named) > 1 else named[:0]
        place = np.where(np.isin(context.study, studies), np.searchsorted(studies, context.study), -1)
        batch = _in_order_of_appearance(context.mix * (len(studies) + 1) + place + 1)
        return cls(named, studies, place, batch)

    @property
    def kernel_study(self) -> Ints:
        """Each row's study as the kernel sees it: among several studies, a mix of none is a study of its own."""
        if not len(self.studies):
            return self.place
        return np.where(self.place < 0, len(self.studies) + self.batch, self.place)


class _Candidate(NamedTuple):
    """A search on one power of the result. `score` is its negative log evidence, comparable between powers."""

    score: float
    target: PowerScale
    prior_slopes: Floats
    sample: Sample
    search: KernelSearch


class _Scatter(NamedTuple):
    """Each study's scatter as a multiple of the usual, and each row's variances of casting and of measurement."""

    study: Floats
    casting: Floats
    noise: Floats


def in_order(fitting: Fitting) -> Fitting:
    """The same rows, sorted by their results, so that neither the sheet's order nor its form can matter."""
    order = np.lexsort([fitting.context.study, *fitting.X.T, fitting.y])
    return replace(fitting, X=fitting.X[order], y=fitting.y[order], context=fitting.context.take(order))


def known_effects(fitting: Fitting, composition: Composition) -> list[Effect]:
    """The textbook's effects that some row has the inputs for. They are on a logarithm, so need no negative result."""
    if fitting.y.min() < 0:
        return []
    found = effects(composition, fitting.X, fitting.context.target)
    return [effect for effect in found if np.isfinite(effect.term.evaluate(fitting.X)).any()]


def fit_process(fitting: Fitting, composition: Composition, monitor: Monitor) -> Trained:
    """The process that knows concrete: derived inputs, textbook slopes and a tolerance of outliers."""
    terms = softened(concrete_terms(composition, fitting.X), fitting.X)
    powers = _powers(fitting.y, fitting.context)
    prior = _Prior(terms, known_effects(fitting, composition), powers, CAUTIOUS, SEARCH_STEPS, EM_STEPS)
    return _fit(fitting, prior, monitor)


def fit_plain_process(fitting: Fitting, composition: Composition, power: float, monitor: Monitor) -> GaussianProcessFit:
    """A second opinion from the amounts alone, for tables that the textbook does not describe."""
    prior = _Prior(plain_terms(composition, fitting.X), [], (power,), BOLD, PLAIN_SEARCH_STEPS, 0)
    return _fit(fitting, prior, monitor).fit


def _fit(fitting: Fitting, prior: _Prior, monitor: Monitor) -> Trained:
    groups = _Groups.of(fitting.context)
    inputs = scaled_inputs(prior.terms, fitting.X)
    textbook = centred([effect.term for effect in prior.textbook], fitting.X)
    points = kernel_inputs(inputs, textbook, fitting.X, groups.kernel_study)
    searched = whole_mixes(groups.batch, MAX_CENTRES, fitting.rng)
    best = _search(fitting, prior, points, groups.batch, _describes_recipe(inputs, fitting.context), searched, monitor)

    search = best.search
    kernel = search.kernel()
    variances = search.variances()
    scatter = _scatter(search, searched, groups)
    centres = varied_rows(groups.batch, groups.place, MAX_CENTRES, fitting.rng)
    alpha, expected, whitener = condition(kernel, best.sample, centres, scatter.noise, scatter.casting, monitor)

    # Rasmussen and Williams, section 2.7: a slope's posterior mean is its prior mean plus its variance times Hα.
    H_alpha = alpha[:, None] * points.trend[centres]
    H_alpha_by_study = np.zeros((len(groups.studies) + 1, len(best.prior_slopes)))
    np.add.at(H_alpha_by_study, groups.place[centres], H_alpha)

    lone_study = None
    between_lab_sd = 0.0
    if len(groups.named) == 1:
        lone_study = int(groups.named[0])
        if fitting.y.min() >= 0:
            between_lab_sd = BETWEEN_LAB_SD * best.target.per_log
        else:
            between_lab_sd = SIGNED_BETWEEN_LAB_SD
    monitor.progress(1.0)
    fit = GaussianProcessFit(
        target=best.target,
        inputs=inputs,
        textbook=textbook,
        kernel=kernel,
        slopes=best.prior_slopes + kernel.slopes * H_alpha.sum(axis=0),
        studies=groups.studies,
        study_slopes=kernel.study_slopes * H_alpha_by_study[:-1],
        study_scatter=scatter.study,
        weights=alpha,
        centres=points.inputs[centres],
        centre_textbook=points.trend[centres, 1 : 1 + len(prior.textbook)],
        centre_study=groups.place[centres],
        centre_batch=groups.batch[centres],
        centre_casting=scatter.casting[centres],
        centre_noise=scatter.noise[centres],
        batch_variance=variances["batch"] * float(np.mean(search.mix_scatter / search.study_scatter)),
        noise_variance=variances["noise"] * float(np.mean(search.row_scatter / search.study_scatter)),
        lone_study=lone_study,
        stranger_variance=between_lab_sd**2,
    )
    expected = expected + points.trend @ best.prior_slopes
    # The record keeps no study for a mix of none, so such rows look otherwise to it than they did here.
    unnamed = np.flatnonzero(groups.kernel_study != groups.place)
    if len(unnamed):
        expected[unnamed] = fit.mean(fit.points(fitting.X[unnamed], fitting.context.study[unnamed]))
    elif whitener is not None:
        fit.keep_whitener(whitener)
    return Trained(fit, expected)


def _search(
    fitting: Fitting, prior: _Prior, points: KernelInputs, batch: Ints, recipe: Flags, searched: Ints, monitor: Monitor
) -> _Candidate:
    """Start a search on each power of the result, on the `searched` rows, and finish the most probable."""
    y = fitting.y
    textbook_slopes = np.array([effect.slope for effect in prior.textbook])
    textbook_sds = np.array([effect.prior_sd for effect in prior.textbook])
    expected_steps = (1 + prior.search_steps) * len(prior.powers) + prior.em_steps
    steps_taken = count()

    def report_step() -> None:
        monitor.progress(min(next(steps_taken) / expected_steps, 0.95))

    candidates = []
    for power in prior.powers:
        target = PowerScale.learn(y, power)
        prior_slopes = np.r_[0.0, textbook_slopes * target.per_log, np.zeros(len(recipe))]
        residuals = target.forward(y) - points.trend @ prior_slopes
        sample = Sample(points, residuals, batch, textbook_sds * target.per_log, recipe)
        search = KernelSearch(sample.take(searched), prior.hyperprior, report_step)
        score = search.advance(prior.search_steps)
        log_jacobian = target.log_stretch(y[searched]) if y.min() > 0 else 0.0
        candidates.append(_Candidate(score - log_jacobian, target, prior_slopes, sample, search))
    best = min(candidates, key=lambda candidate: candidate.score)
    best.search.reweigh(prior.em_steps)
    return best


def _scatter(search: KernelSearch, searched: Ints, groups: _Groups) -> _Scatter:
    """A row that was not searched scatters as its study does, and a study that was not as the usual one."""
    by_study = np.ones(len(groups.studies) + 1)
    by_study[groups.place[searched]] = search.study_scatter
    by_study[-1] = 1.0
    casting = by_study[groups.place]
    casting[searched] = search.mix_scatter
    noise = by_study[groups.place]
    noise[searched] = search.row_scatter
    variances = search.variances()
    return _Scatter(by_study[:-1], variances["batch"] * casting, variances["noise"] * noise + JITTER)


def _powers(y: Floats, context: Context) -> tuple[float, ...]:
    """The powers of the result that are worth trying."""
    if y.min() < 0:
        return (1.0,)
    if y.min() == 0:
        return (0.5,)
    if usual := usual_power(context.target):
        return (usual,)
    return (0.15, 0.5, 1.0)


def _describes_recipe(inputs: Features, context: Context) -> Flags:
    """For each input, whether it is of the mix and not only of the test."""
    is_condition = [spec.group == "condition" for spec in context.inputs]
    return np.array([not all(is_condition[column] for column in term.columns) for term in inputs.terms], dtype=bool)


def scaled_inputs(terms: list[Term], X: Floats) -> Features:
    """A change of category is one fixed step, however rare the category."""
    features = Features.learn(terms, X)
    is_category = np.array([term.category is not None for term in features.terms], dtype=bool)
    return features.replace(scale=np.where(is_category, CATEGORY_SCALE, features.scale))


def centred(terms: list[Term], X: Floats) -> Features:
    """Terms that keep their own scale, even those that the table never varies: the textbook still knows of them."""
    means = np.array([np.nanmean(term.evaluate(X)) for term in terms])
    return Features(terms=tuple(terms), fill=means, centre=means, scale=np.ones(len(terms)))


def _in_order_of_appearance(codes: Ints) -> Ints:
    _, first, member = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[member]
