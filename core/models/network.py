"""What the two networks, ELM and Elman, have in common."""

from collections.abc import Callable
from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.monitor import Monitor
from core.common.records import Floats, Ints, require_shape
from core.models.base import Fitting
from core.models.evidence import VARIANCE_ROWS, Variances, learn_variances, penalised_error
from core.models.fitted import Fitted
from core.models.problem import Problem
from core.models.search import search
from core.models.target import TargetScale
from core.models.terms import Features
from core.models.trend import Trend
from core.optimizers.base import Box, Objective

K = dict(rows=250, doubt=0.8, reach=2.0, gain=1.0, bias=1.0)
_PREDICTED_AT_ONCE = 4096


class NetworkFit(Fitted):
    """`target.inverse(hidden(Z) @ output + trend.predict(Z, study))`, with `Z = features.transform(X)`."""

    features: Features
    target: TargetScale
    weights: Floats
    biases: Floats
    output: Floats
    trend: Trend

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("output", self.output, None)
        require_shape("biases", self.biases, len(self.output))
        require_shape("weights", self.weights, len(self.features.terms), len(self.output))
        require_shape("slopes", self.trend.slopes, len(self.features.terms))
        return self

    def hidden(self, Z: Floats) -> Floats:
        raise NotImplementedError

    def predict(self, X: Floats, study: Ints) -> Floats:
        Z = self.features.transform(X)
        z = self.trend.predict(Z, study)
        for first in range(0, len(Z), _PREDICTED_AT_ONCE):
            rows = slice(first, first + _PREDICTED_AT_ONCE)
            z[rows] += self.hidden(Z[rows]) @ self.output
        return self.target.inverse(z)

    def connection_importance(self) -> Floats:
        """Garson's share for each of `features.terms`, in percent (firefly paper, eq. 23, with absolute weights).

        A slope of the trend counts as a neuron that has that one input.
        """
        sizes = np.abs(self.weights)
        totals = sizes.sum(axis=0)
        return percentages(sizes / np.where(totals > 0, totals, 1) @ np.abs(self.output) + np.abs(self.trend.slopes))


def percentages(sizes: Floats) -> Floats:
    return 100 * sizes / (sizes.sum() or 1)


def with_ones(Z: Floats) -> Floats:
    """The inputs and a last column of ones, which carries the biases."""
    return np.column_stack([Z, np.ones(len(Z))])


def random_layer(width: int, neurons: int, rng: np.random.Generator) -> Floats:
    """Each neuron's input weights and then its bias, `(neurons, width + 1)`, sized for standardised inputs."""
    return rng.standard_normal((neurons, width + 1)) * np.append(
        np.full(width, K["gain"] / max(width, 1) ** 0.5), K["bias"]
    )


def tuned_gains(
    fitting: Fitting, problem: Problem, searches: int, neurons: int, monitor: Monitor
) -> tuple[list[Floats], list[Floats], Variances]:
    """Random layers, with the weights from each input made larger or smaller by a search for the best evidence."""
    rng = fitting.rng
    layers = [random_layer(problem.width, neurons, rng) for _ in range(searches)]
    pilot = problem.sample(VARIANCE_ROWS, rng)
    wide = np.vstack(layers)
    variances = learn_variances(pilot, np.tanh(with_ones(pilot.Z) @ wide.T) / len(wide) ** 0.5, monitor)
    samples = [problem.sample(K["rows"], rng) for _ in layers]
    objectives = [_gain_objective(s, layer, variances) for s, layer in zip(samples, layers, strict=True)]
    reach = np.full(problem.width + 2, K["reach"])
    if fitting.optimizer is None:
        monitor.point(0, np.mean([objective(0 * reach[None]) for objective in objectives]))
        return layers, [np.ones(problem.width + 1)] * searches, variances
    found = search(fitting, objectives, Box(-reach, reach), neurons * len(samples[0]), monitor)
    return layers, [_gains(position[None])[0] for position in found], variances


def _gains(positions: Floats) -> Floats:
    logs = positions[:, :-2] + positions[:, -2:-1] / 2
    return np.exp(np.column_stack([logs, positions[:, -2] / 2]))


def _gain_objective(problem: Problem, layer: Floats, variances: Variances) -> Objective:
    error = penalised_error(problem, variances)
    inputs = with_ones(problem.Z).T.astype(np.float32)

    def objective(positions: Floats) -> Floats:
        weights = (layer * _gains(positions)[:, None]).astype(np.float32)
        hidden = np.tanh(weights.reshape(-1, len(inputs)) @ inputs).reshape(len(positions), len(layer), -1)
        surprise = (positions[:, :-1] ** 2).sum(axis=1) / (2 * K["doubt"] ** 2)
        return error(hidden, positions[:, -1] * 1.5, 1 / len(layer)) * np.exp(surprise / len(problem))

    return objective
