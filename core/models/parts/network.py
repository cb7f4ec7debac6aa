"""What the two networks, ELM and Elman, have in common."""

from abc import abstractmethod
from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.records import Floats, Ints, require_shape
from core.models.fitted import Fitted
from core.models.inputs.features import Features
from core.models.inputs.target import TargetScale
from core.models.parts.trend import Trend

_PREDICTED_AT_ONCE = 1024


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

    @abstractmethod
    def hidden(self, Z: Floats) -> Floats:
        """Each neuron's output, `(rows, neurons)`."""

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
    """`(inputs + 1, rows)`: the inputs, and below them the ones that carry the biases."""
    return np.vstack([Z.T, np.ones(len(Z), dtype=Z.dtype)])


def layer_deviations(width: int) -> Floats:
    """The spread of a tanh neuron's weights, and of its bias, that makes it bend gently across standardised inputs."""
    return np.append(np.full(width, 1.3 / max(width, 1) ** 0.5), 1.0)


def random_layer(width: int, neurons: int, rng: np.random.Generator) -> Floats:
    """Each neuron's input weights and then its bias, `(neurons, width + 1)`."""
    return rng.standard_normal((neurons, width + 1)) * layer_deviations(width)


def layer_gains(gains: Floats) -> Floats:
    """The factors on a layer's columns, from a gain for each input and a last one that they and the bias share."""
    shared = np.sqrt(gains[..., -1:])
    return np.concatenate([gains[..., :-1] * shared, shared], axis=-1)
