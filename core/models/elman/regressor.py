"""The Elman network: the optimiser chooses its starting weights, and Levenberg-Marquardt trains it from there."""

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
from core.models.parts.evidence import PENALISED_ERROR, Variances, learn_variances, read_out, ridge_fit, whitener
from core.models.parts.network import NetworkFit, layer_deviations, layer_gains, random_layer, with_ones
from core.models.parts.relevance import Hidden, tuned_gains
from core.models.parts.scaled_rows import SCORED_ROWS, TRAINING_RMSE, ScaledRows
from core.models.parts.search import last_step, search
from core.models.parts.trend import Trend
from core.optimizers.base import Box

_CONTEXT_SIZE = 0.5
"""The spectral radius of a recommended starting context. Below 1, the state settles."""
_TRAINED_ROWS = 600
"""The most rows on which each recommended network's hidden weights are trained. Its read-out uses every row."""
_GOAL = 1e-5
"""Published training stops at this mean squared error."""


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
    score_labels: ClassVar = {"recommended": PENALISED_ERROR, "published": TRAINING_RMSE}

    def _fit(self, fitting: Fitting) -> ElmanFit:
        problem = ScaledRows.of(fitting)
        problem.refuse_too_many(ElmanWeights.size(fitting.settings.neurons, problem.width), "neurons")
        networks, trend = (_published if fitting.preset == "published" else _recommended)(fitting, problem)
        layer = np.vstack([network.layer for network in networks])
        fitting.monitor.progress(1.0)
        return ElmanFit(
            features=problem.features,
            target=problem.target,
            weights=layer[:, :-1].T.copy(),
            biases=layer[:, -1].copy(),
            context=block_diag(*(network.context for network in networks)),
            output=np.concatenate([network.output for network in networks]) / len(networks),
            trend=trend,
        )


def _published(fitting: Fitting, problem: ScaledRows) -> tuple[list[ElmanWeights], Trend]:
    """Every weight is searched for the least training RMSE, and the curve runs on through the epochs."""
    settings = fitting.settings
    monitor = fitting.monitor
    sample = problem.sample(SCORED_ROWS, fitting.rng)
    inputs = with_ones(sample.Z)
    reach = np.ones(ElmanWeights.size(settings.neurons, problem.width))
    single = inputs.astype(np.float32)

    def errors_at(flat: Floats) -> Floats:
        return ElmanWeights.unpack(flat, settings.neurons).outputs(inputs) - sample.z

    def jacobian_at(flat: Floats) -> Floats:
        return ElmanWeights.unpack(flat, settings.neurons).jacobian(inputs)

    def objective(population: Floats) -> Floats:
        errors = ElmanWeights.unpack(population.astype(np.float32), settings.neurons).outputs(single) - sample.z
        return np.sqrt((errors**2).mean(axis=1))

    box = Box(-reach, reach)
    cells = 4 * settings.neurons * len(sample)
    if fitting.optimizer is None:
        flats = list(box.sample(settings.searches, fitting.rng))
        monitor.point(0, objective(np.array(flats)).mean())
    else:
        flats = search(fitting, [objective] * settings.searches, box, cells, monitor.part(0, 0.8))
    trainings = [levenberg_marquardt(errors_at, jacobian_at, flat, monitor, damping=1e-3) for flat in flats]
    latest = [next(training) for training in trainings]
    for epoch in range(1, settings.epochs + 1):
        before = latest
        latest = [next(training, last) for training, last in zip(trainings, latest, strict=True)]
        if all(new is old for new, old in zip(latest, before, strict=True)):
            break
        mean_squares = np.array([cost for _, cost in latest]) / len(sample)
        monitor.point(last_step(fitting) + epoch, np.sqrt(mean_squares).mean())
        monitor.part(0.8 * bool(fitting.optimizer), 1).progress(epoch / settings.epochs)
        if mean_squares.max() < _GOAL:
            break
    networks = [ElmanWeights.unpack(flat, settings.neurons) for flat, _ in latest]
    return networks, Trend.level(problem.width, float(np.mean([network.bias for network in networks])))


def _recommended(fitting: Fitting, problem: ScaledRows) -> tuple[list[ElmanWeights], Trend]:
    """The mean of several networks, each held near its searched start while it trains."""
    settings = fitting.settings
    rng = fitting.rng
    monitor = fitting.monitor
    neurons = settings.neurons
    searches = settings.searches
    starts = [
        ElmanWeights(
            random_layer(problem.width, neurons, rng),
            rng.normal(0, _CONTEXT_SIZE / neurons**0.5, (neurons, neurons)),
            np.zeros(neurons),
            np.zeros(1),
        )
        for _ in range(searches)
    ]

    def hidden_of(Z: Floats) -> Floats:
        return np.vstack([start.states(with_ones(Z))[-1] for start in starts]).T / (neurons * searches) ** 0.5

    variances = learn_variances(problem, hidden_of, rng, monitor)
    models = [_with_gains(start) for start in starts]
    found = tuned_gains(
        fitting, problem, variances, models, gains=problem.width + 1, columns=4 * neurons, monitor=monitor.part(0, 0.6)
    )
    factors = [layer_gains(gains) for gains in found]
    if fitting.optimizer is not None:
        starts = [start._replace(layer=start.layer * factor) for start, factor in zip(starts, factors, strict=True)]
        variances = learn_variances(problem, hidden_of, rng, monitor)
    networks = []
    trends = []
    for start, factor in zip(starts, factors, strict=True):
        sample = problem.sample(_TRAINED_ROWS, rng)
        network = _train_near(start, factor, sample, hidden_of(sample.Z), variances, settings.epochs, monitor)
        hidden = network.states(with_ones(problem.Z))[-1].T / neurons**0.5
        output, trend = read_out(problem, hidden, variances, monitor)
        networks.append(network._replace(output=output / neurons**0.5))
        trends.append(trend)
        monitor.part(0.6, 1).progress(len(networks) / searches)
    return networks, Trend.mean(trends)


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
