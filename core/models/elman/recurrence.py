"""The arithmetic of an Elman network (whale paper, eqs. 29-31), for one network or a population of them.

A `layer` is `(..., neurons, inputs + 1)` with the biases last, and `inputs` is `(inputs + 1, rows)` with ones last.
"""

from typing import NamedTuple, Self

import numpy as np

from core.common.records import Floats

SETTLING_STEPS = 3
"""The context starts at zero for every row and runs this many steps on that row, so no row depends on another."""


def settle(drive: Floats, context: Floats) -> list[Floats]:
    """The hidden state after each step: `x(k) = tanh(drive + context x(k - 1))`, from `x(0) = 0`."""
    states = [np.tanh(drive)]
    for _ in range(SETTLING_STEPS - 1):
        total = context @ states[-1]
        total += drive
        states.append(np.tanh(total, out=total))
    return states


class ElmanWeights(NamedTuple):
    layer: Floats
    context: Floats
    output: Floats
    bias: Floats

    @staticmethod
    def size(neurons: int, width: int) -> int:
        return neurons * (width + 1 + neurons + 1) + 1

    @classmethod
    def unpack(cls, flat: Floats, neurons: int) -> Self:
        """From the last axis of `flat`, in the order of the fields."""
        outer = flat.shape[:-1]
        output = flat.shape[-1] - neurons - 1
        context = output - neurons**2
        return cls(
            flat[..., :context].reshape(*outer, neurons, -1),
            flat[..., context:output].reshape(*outer, neurons, neurons),
            flat[..., output:-1],
            flat[..., -1:],
        )

    def pack(self) -> Floats:
        return np.concatenate([part.ravel() for part in self])

    def states(self, inputs: Floats) -> list[Floats]:
        drive = (self.layer.reshape(-1, len(inputs)) @ inputs).reshape(*self.layer.shape[:-1], -1)
        return settle(drive, self.context)

    def outputs(self, inputs: Floats) -> Floats:
        return (self.output[..., None, :] @ self.states(inputs)[-1])[..., 0, :] + self.bias

    def jacobian(self, inputs: Floats) -> Floats:
        """How one network's output for each row changes with each weight, by back-propagation through the steps."""
        states = self.states(inputs)
        rows = inputs.shape[1]
        by_totals = [self.output[:, None] * (1 - states[-1] ** 2)]
        for state in states[-2::-1]:
            by_totals.insert(0, self.context.T @ by_totals[0] * (1 - state**2))
        by_layer = np.sum(by_totals, axis=0)[:, None] * inputs
        by_context = np.einsum("kir,kjr->ijr", by_totals[1:], states[:-1])
        return np.vstack([by_layer.reshape(-1, rows), by_context.reshape(-1, rows), states[-1], np.ones(rows)]).T
