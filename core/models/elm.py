"""The extreme learning machine (ELM): one hidden layer of sigmoid neurons, and output weights by least squares."""

from typing import ClassVar, Literal

import numpy as np

from core.common.monitor import Monitor
from core.common.records import Floats
from core.common.settings import Settings, setting
from core.models.base import Fitting, Regressor
from core.models.measures import Measure
from core.models.parts.evidence import learn_variances, read_out, ridge_factors, variance_sample
from core.models.parts.network import NetworkFit, layer_gains, random_layer, with_ones
from core.models.parts.relevance import Hidden, gain_space
from core.models.parts.scaled_rows import SCORED_ROWS, ScaledRows
from core.models.parts.search import SearchSpace, search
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
    measures: ClassVar = {"recommended": Measure.PENALISED_ERROR, "published": Measure.TRAINING_RMSE}

    def _fit(self, fitting: Fitting) -> ElmFit:
        problem = ScaledRows.of(fitting)
        if fitting.preset == "published":
            return search(fitting, _published(fitting, problem), share=0.98)
        return search(fitting, _recommended(fitting, problem))


def _elm(problem: ScaledRows, layer: Floats, output: Floats, trend: Trend) -> ElmFit:
    """`layer` has each neuron's input weights and then its bias."""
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


def _published(fitting: Fitting, problem: ScaledRows) -> SearchSpace[ElmFit]:
    """Every input weight and bias is searched, for the least training RMSE."""
    neurons = fitting.settings.neurons
    searches = fitting.settings.searches
    sample = problem.sample(SCORED_ROWS, fitting.rng)

    def complete(positions: list[Floats], monitor: Monitor) -> ElmFit:
        layers = np.reshape(positions, (searches, neurons, -1))
        outputs = []
        for layer in layers:
            monitor.check()
            hidden = sigmoid(layer @ with_ones(problem.Z)).T
            ridged = np.vstack([hidden, np.sqrt(_ROUNDING_RIDGE * hidden.size) * np.eye(neurons)])
            outputs.append(np.linalg.lstsq(ridged, np.append(problem.z, np.zeros(neurons)))[0])
        monitor.progress(1.0)
        return _elm(problem, np.vstack(list(layers)), np.concatenate(outputs) / searches, Trend.level(problem.width))

    objectives = [training_error(sample, neurons)] * searches
    reach = np.ones(neurons * (problem.width + 1))
    cells = neurons * len(sample)
    return SearchSpace(objectives, Box(-reach, reach), cells, problem.target.unit_error, complete, audits=20)


def _recommended(fitting: Fitting, problem: ScaledRows) -> SearchSpace[ElmFit]:
    """Tanh neurons, which are centred, with a ridge read-out; they are turned into sigmoid ones at the end."""
    settings = fitting.settings
    layers = [random_layer(problem.width, settings.neurons, fitting.rng) for _ in range(settings.searches)]
    size = np.sqrt(settings.neurons * settings.searches)
    sample = variance_sample(problem, fitting.rng)

    def hidden(layer: Floats, rows: ScaledRows) -> Floats:
        return np.tanh(layer @ with_ones(rows.Z)).T / size

    def complete(gains: list[Floats], monitor: Monitor) -> ElmFit:
        layer = np.vstack([each * layer_gains(own) for each, own in zip(layers, gains, strict=True)])
        variances = starting_variances
        if fitting.optimizer:
            variances = learn_variances(sample, hidden(layer, sample), monitor)
        output, trend = read_out(problem, hidden(layer, problem), variances, monitor)
        monitor.progress(1.0)
        # tanh(x) = 2 sigmoid(2x) - 1
        trend = trend.replace(intercept=trend.intercept - output.sum() / size)
        return _elm(problem, 2 * layer, 2 * output / size, trend)

    starting_variances = learn_variances(sample, hidden(np.vstack(layers), sample), fitting.monitor)
    models = [_with_gains(layer[:_SCORED_NEURONS]) for layer in layers]
    return gain_space(
        fitting, problem, starting_variances, models, complete, gains=problem.width + 1, columns=_SCORED_NEURONS
    )


def _with_gains(layer: Floats) -> Hidden:
    single = layer.astype(np.float32)
    return lambda gains, Z: np.tanh((single * layer_gains(gains)[:, None]) @ with_ones(Z)) / len(layer) ** 0.5
