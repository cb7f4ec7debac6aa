"""The extreme learning machine (ELM): one hidden layer of sigmoid neurons, and output weights by least squares."""

from typing import ClassVar, Literal

import numpy as np

from core.common.records import Floats
from core.common.settings import Settings, setting
from core.models.base import Fitting, Regressor
from core.models.parts.evidence import PENALISED_ERROR, learn_variances, read_out, ridge_factors
from core.models.parts.network import NetworkFit, layer_gains, random_layer, with_ones
from core.models.parts.relevance import Hidden, tuned_gains
from core.models.parts.scaled_rows import SCORED_ROWS, TRAINING_RMSE, ScaledRows
from core.models.parts.search import search
from core.models.parts.trend import Trend
from core.optimizers.base import Box, Objective

_ROUNDING_RIDGE = 1e-13
"""For each cell of the hidden layer's outputs: just enough to solve for neurons that repeat one another."""
_SCORED_NEURONS = 40
"""A recommended search judges its gains on this many of its neurons. They are all drawn alike, so a sample serves."""


def sigmoid(x: Floats) -> Floats:
    """`1 / (1 + e^-x)`, in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(x / 2)


class ElmFit(NetworkFit):
    kind: Literal["elm"] = "elm"

    def hidden(self, Z: Floats) -> Floats:
        """`sigmoid(Z @ weights + biases)` (whale paper, eq. 19)."""
        return sigmoid(Z @ self.weights + self.biases)


class ElmSettings(Settings):
    neurons: int = setting(100, "Hidden neurons", "How many neurons each search adds.", published=28, ge=1, le=200)
    searches: int = setting(4, "Searches", "How many short searches are pooled.", published=1, ge=1, le=8)


class Elm(Regressor):
    Fit = ElmFit
    Settings = ElmSettings
    search_defaults: ClassVar = {"recommended": {"population": 16, "generations": 20}}
    score_labels: ClassVar = {"recommended": PENALISED_ERROR, "published": TRAINING_RMSE}

    def _fit(self, fitting: Fitting) -> ElmFit:
        problem = ScaledRows.of(fitting)
        layer, output, trend = (_published if fitting.preset == "published" else _recommended)(fitting, problem)
        fitting.monitor.progress(1.0)
        return ElmFit(
            features=problem.features,
            target=problem.target,
            weights=layer[:, :-1].T.copy(),
            biases=layer[:, -1].copy(),
            output=output,
            trend=trend,
        )


def training_error(problem: ScaledRows, neurons: int) -> Objective:
    """The RMSE left by the least-squares output weights of each candidate layer (whale paper, eqs. 21-23)."""
    inputs = -np.ascontiguousarray(with_ones(problem.Z))
    rows = len(problem)

    def objective(layers: Floats) -> Floats:
        columns = np.empty((len(layers), neurons + 1, rows))
        np.matmul(layers.reshape(len(layers), neurons, -1), inputs, out=columns[:, :-1])
        columns[:, -1] = 0
        np.exp(columns, out=columns)
        columns += 1
        np.reciprocal(columns, out=columns)
        columns[:, -1] = problem.z
        return ridge_factors(columns, _ROUNDING_RIDGE * rows * neurons)[:, -1] / np.sqrt(rows)

    return objective


def _published(fitting: Fitting, problem: ScaledRows) -> tuple[Floats, Floats, Trend]:
    neurons = fitting.settings.neurons
    searches = fitting.settings.searches
    monitor = fitting.monitor
    sample = problem.sample(SCORED_ROWS, fitting.rng)
    objective = training_error(sample, neurons)
    reach = np.ones(neurons * (problem.width + 1))
    if fitting.optimizer is None:
        found = list(Box(-reach, reach).sample(searches, fitting.rng))
        monitor.point(0, objective(np.array(found)).mean())
    else:
        found = search(
            fitting, [objective] * searches, Box(-reach, reach), neurons * len(sample), monitor.part(0, 0.98)
        )
    layers = np.reshape(found, (searches, neurons, -1))
    outputs = []
    for layer in layers:
        monitor.check()
        hidden = sigmoid(layer @ with_ones(problem.Z)).T
        ridged = np.vstack([hidden, np.sqrt(_ROUNDING_RIDGE * hidden.size) * np.eye(neurons)])
        outputs.append(np.linalg.lstsq(ridged, np.append(problem.z, np.zeros(neurons)))[0])
    return np.vstack(list(layers)), np.concatenate(outputs) / searches, Trend.level(problem.width)


def _recommended(fitting: Fitting, problem: ScaledRows) -> tuple[Floats, Floats, Trend]:
    """Tanh neurons, which are centred, with a ridge read-out; they are turned into sigmoid ones at the end."""
    settings = fitting.settings
    rng = fitting.rng
    monitor = fitting.monitor
    layers = [random_layer(problem.width, settings.neurons, rng) for _ in range(settings.searches)]
    size = np.sqrt(settings.neurons * settings.searches)

    def hidden_of(Z: Floats) -> Floats:
        return np.tanh(np.vstack(layers) @ with_ones(Z)).T / size

    variances = learn_variances(problem, hidden_of, rng, monitor)
    models = [_with_gains(layer[:_SCORED_NEURONS]) for layer in layers]
    found = tuned_gains(
        fitting,
        problem,
        variances,
        models,
        gains=problem.width + 1,
        columns=_SCORED_NEURONS,
        monitor=monitor.part(0, 0.9),
    )
    if fitting.optimizer is not None:
        layers = [layer * layer_gains(gains) for layer, gains in zip(layers, found, strict=True)]
        variances = learn_variances(problem, hidden_of, rng, monitor)
    output, trend = read_out(problem, hidden_of(problem.Z), variances, monitor)
    # tanh(x) = 2 sigmoid(2x) - 1
    return 2 * np.vstack(layers), 2 * output / size, trend.replace(intercept=trend.intercept - output.sum() / size)


def _with_gains(layer: Floats) -> Hidden:
    single = layer.astype(np.float32)
    return lambda gains, Z: np.tanh((single * layer_gains(gains)[:, None]) @ with_ones(Z)) / len(layer) ** 0.5
