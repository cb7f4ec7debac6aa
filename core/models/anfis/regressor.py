"""ANFIS: fuzzy c-means places the rules, and an optimiser or the hybrid rule tunes them."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from core.common.monitor import Monitor
from core.common.records import Floats
from core.common.settings import Settings, setting
from core.models.anfis.fuzzy import fuzzy_c_means, powers, premise_gradient, strengths
from core.models.anfis.rules import AnfisFit
from core.models.base import Fitting, Regressor
from core.models.linear import least_squares
from core.models.parts.evidence import PENALISED_ERROR, Variances, learn_variances, read_out
from core.models.parts.network import with_ones
from core.models.parts.relevance import tuned_gains
from core.models.parts.scaled_rows import SCORED_ROWS, TRAINING_RMSE, ScaledRows
from core.models.parts.search import search
from core.models.parts.trend import Trend
from core.optimizers.base import Box

_LEAST_WIDTH = 0.05
"""On the 0 to 1 scale of the published preset."""
_CENTRE_REACH = 0.25
_LEVEL_REACH = 0.25
_SLOPE_REACH = 0.5
"""How far a published search may move a rule from its cluster's centre and from the regression plane."""
_RECOMMENDED_WIDTH = 0.6
"""Times the root of the number of inputs, so that neighbouring rules overlap alike however many there are."""
_HYBRID_STEP = 0.01
"""The length of the hybrid rule's first step, as a share of the length of all the widths."""
_ROUNDING_RIDGE = 1e-10


class _System(NamedTuple):
    """`consequents` is `(rules, inputs + 1)`, with the intercepts last."""

    centres: Floats
    widths: Floats
    consequents: Floats
    trend: Trend


_Solver = Callable[[ScaledRows, Floats, Floats], _System]
"""Completes a system from its centres and widths."""


class AnfisSettings(Settings):
    clusters: int = setting(10, "Rules (clusters)", "How many fuzzy c-means clusters become rules.", ge=1, le=30)
    fuzziness: float = setting(
        1.3, "Fuzzy exponent (m)", "Higher values make the clusters overlap more.", published=2.0, ge=1.1, le=5
    )
    epochs: int = setting(
        10, "Epochs", "Rounds of the hybrid rule, without an optimiser.", published=100, ge=0, le=5000
    )


class Anfis(Regressor):
    Fit = AnfisFit
    Settings = AnfisSettings
    search_defaults: ClassVar = {"recommended": {"population": 20, "generations": 40}}
    score_labels: ClassVar = {"recommended": PENALISED_ERROR, "published": TRAINING_RMSE}

    def _fit(self, fitting: Fitting) -> AnfisFit:
        problem = ScaledRows.of(fitting)
        settings = fitting.settings
        problem.refuse_too_many(settings.clusters * (problem.width + 1), "clusters")
        centres, spreads = fuzzy_c_means(problem.Z, settings.clusters, fitting.rng, settings.fuzziness, fitting.monitor)
        if fitting.preset == "recommended":
            system = _recommended(fitting, problem, centres)
        else:
            system = _published(fitting, problem, centres, np.maximum(spreads, _LEAST_WIDTH))
        fitting.monitor.progress(1.0)
        return AnfisFit(
            result=fitting.context.target.header,
            features=problem.features,
            target=problem.target,
            centres=system.centres,
            widths=system.widths,
            intercepts=system.consequents[:, -1].copy(),
            slopes=system.consequents[:, :-1].copy(),
            shares=strengths(system.centres, system.widths, powers(problem.Z)).mean(axis=1),
            trend=system.trend,
        )


def _hybrid(
    problem: ScaledRows, solve: _Solver, centres: Floats, widths: Floats, epochs: int, monitor: Monitor
) -> _System:
    """Jang's hybrid rule: solve for the consequents, take a gradient step on the premises, and repeat.

    A step that raises the training error is taken back and halved; one that lowers it grows by a tenth.
    """
    inputs = with_ones(problem.Z)
    row_powers = powers(problem.Z)
    floor = np.minimum(widths, _LEAST_WIDTH)
    step = _HYBRID_STEP * np.linalg.norm(widths)
    least = np.inf
    for epoch in range(epochs + 1):
        system = solve(problem, centres, widths)
        firing = strengths(centres, widths, row_powers)
        outputs = system.consequents @ inputs
        errors = (firing * outputs).sum(axis=0) + system.trend.predict(problem.Z, problem.study) - problem.z
        error = np.sqrt(np.mean(errors**2))
        if error < least:
            best = system
            least = error
            step = 1.1 * step
            gradient = np.array(premise_gradient(problem.Z, centres, widths, firing, outputs, errors))
        else:
            step /= 2
        monitor.point(epoch, least)
        monitor.progress(epoch / (epochs + 1))
        move = step * gradient / (np.linalg.norm(gradient) + 1e-12)
        centres = best.centres - move[0]
        widths = np.maximum(best.widths - move[1], floor)
    return best


def _least_squares_system(problem: ScaledRows, centres: Floats, widths: Floats) -> _System:
    firing = strengths(centres, widths, powers(problem.Z))
    columns = (firing[:, None] * with_ones(problem.Z)).reshape(-1, len(problem))
    products = columns @ columns.T
    products[np.diag_indices(len(products))] += _ROUNDING_RIDGE * len(problem)
    consequents = cho_solve(cho_factor(products), columns @ problem.z)
    return _System(centres, widths, consequents.reshape(len(centres), -1), Trend.level(problem.width))


def _published(fitting: Fitting, problem: ScaledRows, centres: Floats, widths: Floats) -> _System:
    """An optimiser searches every premise and consequent at once, for the least training RMSE."""
    sample = problem.sample(SCORED_ROWS, fitting.rng)
    monitor = fitting.monitor
    if fitting.optimizer is None:
        system = _hybrid(sample, _least_squares_system, centres, widths, fitting.settings.epochs, monitor)
        return _least_squares_system(problem, system.centres, system.widths)
    rules, width = centres.shape
    slopes = least_squares(problem.Z - problem.Z.mean(axis=0), problem.z)
    # A consequent is searched as its slopes and its level at the cluster's centre, so that tilting does not lift it.
    levels = np.mean(problem.z - problem.Z @ slopes) + centres @ slopes
    plane = np.column_stack([np.tile(slopes, (rules, 1)), levels])
    reach = [_SLOPE_REACH] * width + [_LEVEL_REACH]
    lower = (centres - _CENTRE_REACH, np.maximum(widths / 2, _LEAST_WIDTH), plane - reach)
    upper = (centres + _CENTRE_REACH, 2 * widths, plane + reach)
    box = Box(*(np.concatenate([part.ravel() for part in corner]) for corner in (lower, upper)))
    row_powers = powers(sample.Z).astype(np.float32)
    inputs = with_ones(sample.Z).astype(np.float32)

    def unpack(population: Floats) -> list[Floats]:
        parts = np.split(population, [centres.size, 2 * centres.size], axis=1)
        parts = [part.reshape(len(population), *like.shape) for part, like in zip(parts, lower, strict=True)]
        parts[2][..., -1] -= np.einsum("prd,rd->pr", parts[2][..., :-1], centres.astype(population.dtype))
        return parts

    def objective(population: Floats) -> Floats:
        tried_centres, tried_widths, consequents = unpack(population.astype(np.float32))
        firing = strengths(tried_centres, tried_widths, row_powers)
        outputs = (consequents.reshape(-1, width + 1) @ inputs).reshape(firing.shape)
        errors = np.einsum("prn,prn->pn", firing, outputs) - sample.z
        return np.sqrt((errors**2).mean(axis=1))

    (best,) = search(fitting, [objective], box, rules * len(sample), monitor)
    found = unpack(best[None].copy())
    return _System(found[0][0], found[1][0], found[2][0], Trend.level(width))


def _departures(Z: Floats, centres: Floats, widths: Floats, tilts: Floats) -> Floats:
    """The hidden columns `(..., columns, rows)`: how each rule may tilt about its centre, and rise, from the plane."""
    firing = strengths(np.broadcast_to(centres, widths.shape), widths, powers(Z).astype(Z.dtype))
    local = np.concatenate([Z.T - centres[:, :, None], np.ones((len(centres), 1, len(Z)), dtype=Z.dtype)], axis=1)
    sizes = np.concatenate([tilts, np.ones((*tilts.shape[:-1], 1), dtype=Z.dtype)], axis=-1)
    columns = local * sizes[..., None, :, None]
    columns *= firing[..., None, :]
    return columns.reshape(*tilts.shape[:-1], -1, len(Z))


def _shapes(gains: Floats, rules: int) -> tuple[Floats, Floats]:
    """Widths and tilts from a gain for each input, one that all the widths share and one that all the tilts share."""
    each = gains[..., :-2]
    root = max(gains.shape[-1] - 2, 1) ** 0.5
    widths = _RECOMMENDED_WIDTH * root / (each * np.sqrt(gains[..., -2:-1]))
    return np.repeat(widths[..., None, :], rules, axis=-2), each * np.sqrt(gains[..., -1:]) / root


def _shrunk_solver(tilts: Floats, variances: Variances, monitor: Monitor) -> _Solver:
    """Consequents that are one shared plane plus each rule's own departure from it, which a ridge keeps small."""

    def solve(problem: ScaledRows, centres: Floats, widths: Floats) -> _System:
        weights, trend = read_out(problem, _departures(problem.Z, centres, widths, tilts).T, variances, monitor)
        weights = weights.reshape(len(centres), -1)
        own = weights[:, :-1] * tilts
        intercepts = trend.intercept + weights[:, -1] - (own * centres).sum(axis=1)
        laboratories = trend.replace(intercept=0.0, slopes=np.zeros(problem.width))
        return _System(centres, widths, np.column_stack([trend.slopes + own, intercepts]), laboratories)

    return solve


def _recommended(fitting: Fitting, problem: ScaledRows, centres: Floats) -> _System:
    rules = len(centres)
    rng = fitting.rng
    monitor = fitting.monitor
    widths, tilts = _shapes(np.ones(problem.width + 2), rules)

    def hidden_of(Z: Floats) -> Floats:
        return _departures(Z, centres, widths, tilts).T

    variances = learn_variances(problem, hidden_of, rng, monitor)
    if fitting.optimizer is None:
        sample = problem.sample(SCORED_ROWS, rng)
        solve = _shrunk_solver(tilts, variances, monitor)
        centres, widths, *_ = _hybrid(sample, solve, centres, widths, fitting.settings.epochs, monitor)
    else:
        single = centres.astype(np.float32)
        (gains,) = tuned_gains(
            fitting,
            problem,
            variances,
            [lambda tried, Z: _departures(Z, single, *_shapes(tried, rules))],
            gains=problem.width + 2,
            columns=rules * (problem.width + 1),
            monitor=monitor.part(0, 0.95),
        )
        widths, tilts = _shapes(gains, rules)
        variances = learn_variances(problem, hidden_of, rng, monitor)
    return _shrunk_solver(tilts, variances, monitor)(problem, centres, widths)
