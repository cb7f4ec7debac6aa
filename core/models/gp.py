"""A Gaussian process that starts from textbook relations and allows for each laboratory."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from core.common.monitor import Monitor
from core.common.records import Floats, Ints
from core.models.base import Fitting, Regressor
from core.models.fitted import Context
from core.models.inputs.derived import concrete_terms, softened
from core.models.inputs.power_scale import PowerScale
from core.models.inputs.terms import Features, Term, column_terms
from core.models.inputs.textbook import Effect, effects, usual_power
from core.models.process.conditioning import centre_weights, varied_rows, whole_mixes
from core.models.process.fit import MAX_CENTRES, GaussianProcessFit, points_of
from core.models.process.kernel_search import BOLD, CAUTIOUS, JITTER, Beliefs, KernelSearch, Sample

SCORE_LABEL = "Misfit (negative log evidence per result)"
_REWEIGHINGS = 3
_CATEGORY_SCALE = 0.7
"""With it, a change of category moves a row as far as two standard deviations of a number do."""
_STRANGER = 0.35
"""How far `ln(result)` usually differs between laboratories, for a table that has only one."""


class GaussianProcess(Regressor):
    """See docs/auto-model.md. It has no settings."""

    Fit = GaussianProcessFit
    score_labels = {"recommended": SCORE_LABEL, "published": SCORE_LABEL}

    def _fit(self, fitting: Fitting) -> GaussianProcessFit:
        return fit_process(in_order(fitting), fitting.monitor)


def in_order(fitting: Fitting) -> Fitting:
    """The same rows, sorted by their values, so that the order of the sheet cannot matter."""
    order = np.lexsort([fitting.context.study, fitting.y, *fitting.X.T])
    return replace(fitting, X=fitting.X[order], y=fitting.y[order], context=fitting.context.take(order))


def fit_process(fitting: Fitting, monitor: Monitor) -> GaussianProcessFit:
    """The process that knows concrete: derived inputs, textbook slopes and a tolerance of outliers."""
    X, y, context = fitting.X, fitting.y, fitting.context
    known = effects(context.inputs, context.target) if y.min() >= 0 else []
    known = [effect for effect in known if np.isfinite(effect.term.evaluate(X)).any()]
    terms = softened(concrete_terms(X, context.inputs), X)
    return _fit(fitting, _Outlook(terms, known, _powers(y, context), CAUTIOUS, (16, 6, 6)), monitor)


def fit_plain_process(fitting: Fitting, power: float, monitor: Monitor) -> GaussianProcessFit:
    """A second opinion from the table's own columns alone, for tables that the textbook does not describe."""
    return _fit(fitting, _Outlook(column_terms(fitting.X, fitting.context.inputs), [], (power,), BOLD, (30,)), monitor)


class _Outlook(NamedTuple):
    """What a process assumes. `searches` has the steps of each; the rows' scatter is re-estimated between them."""

    terms: list[Term]
    known: list[Effect]
    powers: tuple[float, ...]
    beliefs: Beliefs
    searches: tuple[int, ...]


def _fit(fitting: Fitting, outlook: _Outlook, monitor: Monitor) -> GaussianProcessFit:
    X, y, context, known = fitting.X, fitting.y, fitting.context, outlook.known
    inputs = _scaled_inputs(outlook.terms, X)
    textbook = _centred([effect.term for effect in known], X)
    expected, doubts = np.reshape([(effect.slope, effect.doubt) for effect in known], (-1, 2)).T

    named = np.unique(context.study[context.study >= 0])
    studies = named if len(named) > 1 else named[:0]
    place = np.where(np.isin(context.study, studies), np.searchsorted(studies, context.study), -1)
    batch = _in_order_of_appearance(context.mix * (len(studies) + 1) + place + 1)
    # A row of no known study is a study of its own.
    apart = np.where(place < 0, len(studies) + batch, place) if len(studies) else place
    points = points_of(inputs, textbook, X, apart)
    recipe = np.array([any(context.inputs[c].group != "condition" for c in t.columns) for t in inputs.terms], bool)
    searched = whole_mixes(batch, MAX_CENTRES, fitting.rng)
    tracker = _Tracker(monitor, len(searched), 20 + 20 * len(outlook.powers))

    trials = []
    for power in outlook.powers:
        target = PowerScale.learn(y, power)
        prior = np.r_[0.0, expected * target.per_log, np.zeros(len(inputs.terms))]
        sample = Sample(points, target.forward(y) - points.trend @ prior, batch, doubts * target.per_log, recipe)
        search = KernelSearch(sample.take(searched), outlook.beliefs, tracker)
        search.advance(outlook.searches[0])
        stretch = target.log_stretch(y[searched]) if y.min() > 0 else 0.0
        trials.append((search.score - stretch, target, prior, sample, search))
    _, target, prior, sample, search = min(trials, key=lambda trial: trial[0])
    for steps in outlook.searches[1:]:
        for _ in range(_REWEIGHINGS):
            monitor.check()
            search.reweigh()
        search.advance(steps)

    kernel, size = search.kernel(), search.settings(search.position)[1]
    study_scatter, casting, noise = _scatters(search, searched, place, len(studies))
    centres = varied_rows(batch, place, MAX_CENTRES, fitting.rng)
    weights = centre_weights(kernel, sample, centres, noise, casting, monitor)
    pulls = weights[:, None] * points.trend[centres]
    study_pulls = np.zeros((len(studies) + 1, len(prior)))
    np.add.at(study_pulls, place[centres], pulls)
    monitor.progress(1.0)
    return GaussianProcessFit(
        target=target,
        inputs=inputs,
        textbook=textbook,
        kernel=kernel,
        slopes=prior + kernel.slopes * pulls.sum(axis=0),
        studies=studies,
        study_slopes=kernel.study_slopes * study_pulls[:-1],
        study_scatter=study_scatter,
        weights=weights,
        centres=points.inputs[centres],
        centre_textbook=points.trend[centres, 1 : 1 + len(known)],
        centre_study=place[centres],
        centre_batch=batch[centres],
        centre_casting=casting[centres],
        centre_noise=noise[centres],
        batch_variance=size["batch"] * float(np.mean(search.mix_scatter / search.study_scatter)),
        noise_variance=size["noise"] * float(np.mean(search.row_scatter / search.study_scatter)),
        lone_study=int(named[0]) if len(named) == 1 else None,
        stranger_variance=(_STRANGER * target.per_log if y.min() >= 0 else 0.5) ** 2 if len(named) == 1 else 0.0,
    )


def _scatters(search: KernelSearch, searched: Ints, place: Ints, studies: int) -> tuple[Floats, Floats, Floats]:
    """Each study's scatter, and each row's variances of casting and measurement. What was not searched is usual."""
    size = search.settings(search.position)[1]
    by_study = np.ones(studies + 1)
    by_study[place[searched]] = search.study_scatter
    by_study[-1] = 1.0
    casting, noise = by_study[place], by_study[place]
    casting[searched], noise[searched] = search.mix_scatter, search.row_scatter
    return by_study[:-1], size["batch"] * casting, size["noise"] * noise + JITTER


class _Tracker:
    """Turns each evaluation of the evidence into progress and a point on the live curve."""

    def __init__(self, monitor: Monitor, rows: int, expected: int) -> None:
        self.monitor, self.rows, self.expected = monitor, rows, expected
        self.steps, self.best = count(), np.inf

    def __call__(self, score: float) -> None:
        step = next(self.steps)
        self.best = min(self.best, score / self.rows)
        self.monitor.point(step, self.best)
        self.monitor.progress(min(step / self.expected, 0.95))


def _powers(y: Floats, context: Context) -> tuple[float, ...]:
    """The powers of the result that are worth trying."""
    if y.min() < 0:
        return (1.0,)
    if y.min() == 0:
        return (0.5,)
    usual = usual_power(context.target)
    return (usual,) if usual else (0.15, 0.5, 1.0)


def _scaled_inputs(terms: list[Term], X: Floats) -> Features:
    """A change of category is one fixed step, however rare the category."""
    features = Features.learn(terms, X)
    is_category = np.array([term.category is not None for term in features.terms], dtype=bool)
    return features.replace(scale=np.where(is_category, _CATEGORY_SCALE, features.scale))


def _centred(terms: list[Term], X: Floats) -> Features:
    """Terms that keep their own scale, even those that the table never varies: the textbook still knows of them."""
    means = np.array([np.nanmean(term.evaluate(X)) for term in terms])
    return Features(terms=tuple(terms), fill=means, centre=means, scale=np.ones(len(terms)))


def _in_order_of_appearance(codes: Ints) -> Ints:
    _, first, member = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[member]
