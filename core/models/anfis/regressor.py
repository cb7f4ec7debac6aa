"""ANFIS: fuzzy c-means places the rules, and an optimiser or the hybrid rule tunes them."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from core.common.monitor import Monitor, Point
from core.common.records import Floats
from core.common.settings import Settings, setting
from core.models.anfis.fuzzy import fuzzy_c_means, powers, premise_gradient, strengths
from core.models.anfis.rules import AnfisFit
from core.models.base import Fitting, Regressor
from core.models.linear import least_squares
from core.models.measures import Measure
from core.models.parts.evidence import Variances, learn_variances, read_out, variance_sample
from core.models.parts.network import with_ones
from core.models.parts.relevance import gain_space
from core.models.parts.scaled_rows import SCORED_ROWS, ScaledRows
from core.models.parts.search import SearchSpace, search
from core.models.parts.trend import Trend
from core.optimizers.base import Box

_LEAST_WIDTH = 0.05
"""On the 0 to 1 scale of the published preset."""
_CENTRE_REACH = 0.25
_LEVEL_REACH = 0.25
_SLOPE_REACH = 0.5
"""How far a published search may move a rule from the starting system's."""
_RECOMMENDED_WIDTH = 0.6
"""Times the root of the number of inputs, so that neighbouring rules overlap alike however many there are."""
_HYBRID_STEP = 0.01
"""The length of the hybrid rule's first step, as a share of the length of all the widths."""
_DAMPING = 0.1
"""The ridge that holds published consequents near the regression plane. Ten rules over nine inputs have 100 of them,
more than the papers' tables have rows, so undamped least squares passes through every row and swings between them."""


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
    measures: ClassVar = {"recommended": Measure.PENALISED_ERROR, "published": Measure.TRAINING_RMSE}
    only_unsearched = ("epochs",)

    def _fit(self, fitting: Fitting) -> AnfisFit:
        problem = ScaledRows.of(fitting)
        settings = fitting.settings
        problem.refuse_too_many(settings.clusters * (problem.width + 1), "clusters")
        centres, spreads = fuzzy_c_means(problem.Z, settings.clusters, fitting.rng, settings.fuzziness, fitting.monitor)
        if fitting.preset == "recommended":
            return _recommended(fitting, problem, centres)
        return _published(fitting, problem, centres, np.maximum(spreads, _LEAST_WIDTH))


def _anfis(fitting: Fitting, problem: ScaledRows, system: _System, monitor: Monitor) -> AnfisFit:
    monitor.progress(1.0)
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
) -> tuple[_System, float]:
    """Jang's hybrid rule: solve for the consequents, take a gradient step on the premises, and repeat.

    A step that raises the training error is taken back and halved; one that lowers it grows by a tenth.
    It gives the best system, and its training RMSE.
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
        monitor.progress(epoch / (epochs + 1))
        move = step * gradient / (np.linalg.norm(gradient) + 1e-12)
        centres = best.centres - move[0]
        widths = np.maximum(best.widths - move[1], floor)
    return best, float(least)


def _least_squares_system(problem: ScaledRows, centres: Floats, widths: Floats) -> _System:
    """Jang's sequential least squares, started at the regression plane with `S0 = I / _DAMPING`."""
    inputs = with_ones(problem.Z)
    slopes = least_squares(problem.Z - problem.Z.mean(axis=0), problem.z)
    plane = np.append(slopes, np.mean(problem.z - problem.Z @ slopes))
    firing = strengths(centres, widths, powers(problem.Z))
    columns = (firing[:, None] * inputs).reshape(-1, len(problem))
    products = columns @ columns.T + _DAMPING * np.eye(len(columns))
    departures = cho_solve(cho_factor(products), columns @ (problem.z - plane @ inputs))
    return _System(centres, widths, plane + departures.reshape(len(centres), -1), Trend.level(problem.width))


def _published(fitting: Fitting, problem: ScaledRows, centres: Floats, widths: Floats) -> AnfisFit:
    sample = problem.sample(SCORED_ROWS, fitting.rng)
    if fitting.optimizer:
        start = _least_squares_system(problem, centres, widths)
        return search(fitting, _every_parameter(fitting, problem, sample, start), share=0.99)
    monitor = fitting.monitor
    system, error = _hybrid(sample, _least_squares_system, centres, widths, fitting.settings.epochs, monitor)
    monitor.point(Point("", 0, problem.target.unit_error * error))
    return _anfis(fitting, problem, _least_squares_system(problem, system.centres, system.widths), monitor)


def _every_parameter(
    fitting: Fitting, problem: ScaledRows, sample: ScaledRows, start: _System
) -> SearchSpace[AnfisFit]:
    """A search of every premise and consequent at once, round `start`, for the least training RMSE on `sample`."""
    centres = start.centres
    widths = start.widths
    rules, width = centres.shape
    # A consequent is searched as its slopes and its level at the cluster's centre, so that tilting does not lift it.
    slopes = start.consequents[:, :-1]
    consequents = np.column_stack([slopes, start.consequents[:, -1] + (slopes * centres).sum(axis=1)])
    reach = [_SLOPE_REACH] * width + [_LEVEL_REACH]

    def pack(*parts: Floats) -> Floats:
        return np.concatenate([part.ravel() for part in parts])

    box = Box(
        lower=pack(centres - _CENTRE_REACH, np.maximum(widths / 2, _LEAST_WIDTH), consequents - reach),
        upper=pack(centres + _CENTRE_REACH, 2 * widths, consequents + reach),
        start=pack(centres, widths, consequents),
    )
    row_powers = powers(sample.Z).astype(np.float32)
    inputs = with_ones(sample.Z).astype(np.float32)

    def unpack(population: Floats) -> list[Floats]:
        parts = np.split(population, [centres.size, 2 * centres.size], axis=1)
        shapes = (centres.shape, widths.shape, consequents.shape)
        parts = [part.reshape(len(population), *shape) for part, shape in zip(parts, shapes, strict=True)]
        parts[2][..., -1] -= np.einsum("prd,rd->pr", parts[2][..., :-1], centres.astype(population.dtype))
        return parts

    def objective(population: Floats) -> Floats:
        tried_centres, tried_widths, tried_consequents = unpack(population.astype(np.float32))
        firing = strengths(tried_centres, tried_widths, row_powers)
        outputs = (tried_consequents.reshape(-1, width + 1) @ inputs).reshape(firing.shape)
        errors = np.einsum("prn,prn->pn", firing, outputs) - sample.z
        return np.sqrt((errors**2).mean(axis=1))

    def complete(positions: list[Floats], monitor: Monitor) -> AnfisFit:
        found = unpack(np.array(positions))
        return _anfis(fitting, problem, _System(found[0][0], found[1][0], found[2][0], start.trend), monitor)

    return SearchSpace([objective], box, rules * len(sample), problem.target.unit_error, complete, audits=20)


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


def _recommended(fitting: Fitting, problem: ScaledRows, centres: Floats) -> AnfisFit:
    rules = len(centres)
    gain_count = problem.width + 2
    sample = variance_sample(problem, fitting.rng)

    def variances_with(widths: Floats, tilts: Floats, monitor: Monitor) -> Variances:
        return learn_variances(sample, _departures(sample.Z, centres, widths, tilts).T, monitor)

    def complete(gains: list[Floats], monitor: Monitor) -> AnfisFit:
        widths, tilts = _shapes(gains[0], rules)
        if fitting.optimizer:
            solve = _shrunk_solver(tilts, variances_with(widths, tilts, monitor), monitor)
            return _anfis(fitting, problem, solve(problem, centres, widths), monitor)
        solve = _shrunk_solver(tilts, starting_variances, monitor)
        tuned, _ = _hybrid(hybrid_sample, solve, centres, widths, fitting.settings.epochs, monitor)
        return _anfis(fitting, problem, solve(problem, tuned.centres, tuned.widths), monitor)

    def hidden(gains: Floats, Z: Floats) -> Floats:
        return _departures(Z, centres.astype(np.float32), *_shapes(gains, rules))

    hybrid_sample = problem.sample(SCORED_ROWS, fitting.rng)
    starting_variances = variances_with(*_shapes(np.ones(gain_count), rules), fitting.monitor)
    columns = rules * (problem.width + 1)
    space = gain_space(fitting, problem, starting_variances, [hidden], complete, gains=gain_count, columns=columns)
    return search(fitting, space, share=0.95)
