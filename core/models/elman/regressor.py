"""The Elman network: the optimiser chooses its starting weights, and Levenberg-Marquardt trains it from there."""

from dataclasses import replace
from itertools import islice
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator
from scipy.linalg import block_diag

from core.common.monitor import Monitor
from core.common.records import Floats, require_shape
from core.common.settings import Settings, setting
from core.models.base import Fitting, Regressor
from core.models.elman.marquardt import levenberg_marquardt
from core.models.elman.recurrence import ElmanWeights, settle
from core.models.measures import Measure
from core.models.parts.evidence import Variances, learn_variances, read_out, ridge_fit, variance_sample, whitener
from core.models.parts.network import NetworkFit, layer_deviations, layer_gains, random_layer, with_ones
from core.models.parts.relevance import Hidden, gain_space
from core.models.parts.scaled_rows import SCORED_ROWS, ScaledRows
from core.models.parts.search import SearchSpace, search
from core.models.parts.trend import Trend
from core.optimizers.base import Box

_CONTEXT_SIZE = 0.5
"""The spectral radius of a recommended starting context. Below 1, the state settles."""
_TRAINED_ROWS = 600
"""The most rows on which each recommended network's hidden weights are trained. Its read-out uses every row."""
_GOAL = 1e-5
"""Published training stops at this mean squared error."""
_AUDITS = 3
"""A candidate is only a start, which must be trained before it can be audited."""


class ElmanFit(NetworkFit):
    """`context[i, j]` carries neuron j's last output to neuron i. Pooled networks are blocks along its diagonal."""

    kind: Literal["elman"] = "elman"
    context: Floats

    @model_validator(mode="after")
    def _check_context(self) -> Self:
        require_shape("context", self.context, len(self.output), len(self.output))
        return self

    def hidden(self, Z: Floats) -> Floats:
        return settle((Z @ self.weights + self.biases).T, self.context)[-1].T


class ElmanSettings(Settings):
    neurons: int = setting(13, "Hidden neurons", "How many neurons each network has.", ge=1, le=30)
    searches: int = setting(4, "Searches", "How many short searches are pooled.", published=1, ge=1, le=8)
    epochs: int = setting(10, "Epochs", "The most steps of training after the search.", published=100, ge=0, le=1000)


class Elman(Regressor):
    Fit = ElmanFit
    Settings = ElmanSettings
    search_defaults: ClassVar = {"recommended": {"population": 16, "generations": 20}}
    measures: ClassVar = {"recommended": Measure.PENALISED_ERROR, "published": Measure.UNTRAINED_RMSE}

    def _fit(self, fitting: Fitting) -> ElmanFit:
        problem = ScaledRows.of(fitting)
        problem.refuse_too_many(ElmanWeights.size(fitting.settings.neurons, problem.width), "neurons")
        if fitting.preset == "published":
            return search(fitting, _published(fitting, problem), share=0.8)
        return search(fitting, _recommended(fitting, problem), share=0.6)


def _elman(problem: ScaledRows, networks: list[ElmanWeights], trend: Trend) -> ElmanFit:
    """The mean of the networks, as one."""
    layer = np.vstack([network.layer for network in networks])
    return ElmanFit(
        features=problem.features,
        target=problem.target,
        weights=layer[:, :-1].T.copy(),
        biases=layer[:, -1].copy(),
        context=block_diag(*(network.context for network in networks)),
        output=np.concatenate([network.output for network in networks]) / len(networks),
        trend=trend,
    )


def _published(fitting: Fitting, problem: ScaledRows) -> SearchSpace[ElmanFit]:
    """Every starting weight is searched, for the least training RMSE before training."""
    settings = fitting.settings
    sample = problem.sample(SCORED_ROWS, fitting.rng)
    inputs = with_ones(sample.Z)
    single = inputs.astype(np.float32)

    def errors_at(flat: Floats) -> Floats:
        return ElmanWeights.unpack(flat, settings.neurons).outputs(inputs) - sample.z

    def jacobian_at(flat: Floats) -> Floats:
        return ElmanWeights.unpack(flat, settings.neurons).jacobian(inputs)

    def objective(population: Floats) -> Floats:
        errors = ElmanWeights.unpack(population.astype(np.float32), settings.neurons).outputs(single) - sample.z
        return np.sqrt((errors**2).mean(axis=1))

    def trained(start: Floats, monitor: Monitor) -> ElmanWeights:
        training = levenberg_marquardt(errors_at, jacobian_at, start, monitor, damping=1e-3)
        for epoch in range(settings.epochs + 1):
            step = next(training, None)
            if step is None:
                break
            weights, cost = step
            monitor.progress(epoch / (settings.epochs + 1))
            if cost / len(sample) < _GOAL:
                break
        monitor.progress(1.0)
        return ElmanWeights.unpack(weights, settings.neurons)

    def complete(starts: list[Floats], monitor: Monitor) -> ElmanFit:
        networks = []
        for place, start in enumerate(starts):
            networks.append(trained(start, monitor.part(place / len(starts), (place + 1) / len(starts))))
        bias = float(np.mean([network.bias for network in networks]))
        return _elman(problem, networks, Trend.level(problem.width, bias))

    reach = np.ones(ElmanWeights.size(settings.neurons, problem.width))
    cells = 4 * settings.neurons * len(sample)
    objectives = [objective] * settings.searches
    return SearchSpace(objectives, Box(-reach, reach), cells, problem.target.unit_error, complete, _AUDITS)


def _recommended(fitting: Fitting, problem: ScaledRows) -> SearchSpace[ElmanFit]:
    """The mean of several networks, each held near its searched start while it trains."""
    settings = fitting.settings
    rng = fitting.rng
    neurons = settings.neurons
    drawn = [_random_network(problem.width, neurons, rng) for _ in range(settings.searches)]
    ridge_sample = variance_sample(problem, rng)
    training_samples = [problem.sample(_TRAINED_ROWS, rng) for _ in drawn]

    def pooled(networks: list[ElmanWeights], rows: ScaledRows) -> Floats:
        states = np.vstack([network.states(with_ones(rows.Z))[-1] for network in networks])
        return states.T / len(states) ** 0.5

    def complete(gains: list[Floats], monitor: Monitor) -> ElmanFit:
        factors = [layer_gains(each) for each in gains]
        starts = [each._replace(layer=each.layer * factor) for each, factor in zip(drawn, factors, strict=True)]
        variances = starting_variances
        if fitting.optimizer:
            variances = learn_variances(ridge_sample, pooled(starts, ridge_sample), monitor)
        networks = []
        trends = []
        for start, factor, sample in zip(starts, factors, training_samples, strict=True):
            network = _train_near(start, factor, sample, pooled(starts, sample), variances, settings.epochs, monitor)
            output, trend = read_out(problem, pooled([network], problem), variances, monitor)
            networks.append(network._replace(output=output / neurons**0.5))
            trends.append(trend)
            monitor.progress(len(networks) / len(starts))
        return _elman(problem, networks, Trend.mean(trends))

    starting_variances = learn_variances(ridge_sample, pooled(drawn, ridge_sample), fitting.monitor)
    models = [_with_gains(network) for network in drawn]
    space = gain_space(
        fitting, problem, starting_variances, models, complete, gains=problem.width + 1, columns=4 * neurons
    )
    return replace(space, audits=_AUDITS)


def _random_network(width: int, neurons: int, rng: np.random.Generator) -> ElmanWeights:
    layer = random_layer(width, neurons, rng)
    context = rng.normal(0, _CONTEXT_SIZE / neurons**0.5, (neurons, neurons))
    return ElmanWeights(layer, context, np.zeros(neurons), np.zeros(1))


def _with_gains(start: ElmanWeights) -> Hidden:
    single = ElmanWeights(*(part.astype(np.float32) for part in start))

    def hidden(gains: Floats, Z: Floats) -> Floats:
        population = single._replace(layer=single.layer * layer_gains(gains)[:, None])
        return population.states(with_ones(Z))[-1] / len(start.layer) ** 0.5

    return hidden


def _train_near(
    start: ElmanWeights,
    factor: Floats,
    problem: ScaledRows,
    pooled: Floats,
    variances: Variances,
    epochs: int,
    monitor: Monitor,
) -> ElmanWeights:
    """The most probable weights under a normal prior centred on `start`, with the trend integrated out.

    The `pooled` hidden columns of all the starting networks say how large the noise is.
    """
    neurons = len(start.layer)
    inputs = with_ones(problem.Z)
    white = whitener(problem, variances)
    misfit, _ = ridge_fit(variances.hidden**0.5 * (white @ pooled).T[None], white @ problem.z)
    noise = np.sqrt(misfit[0] / len(problem))
    white /= noise
    anchor = start.pack()
    deviations = ElmanWeights(
        np.tile(layer_deviations(problem.width) * factor, (neurons, 1)),
        np.full((neurons, neurons), _CONTEXT_SIZE / neurons**0.5),
        np.full(neurons, noise * (variances.hidden / neurons) ** 0.5),
        np.zeros(1),
    ).pack()

    def network(moves: Floats) -> ElmanWeights:
        return ElmanWeights.unpack(anchor + deviations * moves, neurons)

    training = levenberg_marquardt(
        lambda moves: white @ (network(moves).outputs(inputs) - problem.z),
        lambda moves: white @ network(moves).jacobian(inputs) * deviations,
        np.zeros(len(anchor)),
        monitor,
        damping=1.0,
        pull=1.0,
    )
    *_, (moves, _) = islice(training, epochs + 1)
    return network(moves)
