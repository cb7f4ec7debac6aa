"""The chaotic maps and heavy-tailed steps that the improved optimisers use in place of plain random numbers."""

import math
from collections.abc import Callable

import numpy as np

from core.common.records import Floats

_TENT_PEAK = 0.499
_EDGE = 1e-12


def tent(x: Floats) -> Floats:
    """`x / p` below the peak `p` and `(1 - x) / (1 - p)` above it (whale paper, eq. 11).

    The paper's p = 0.5 shifts one bit out at each step and reaches exactly 0 after 53, so the peak is just off centre.
    """
    return np.where(x < _TENT_PEAK, x / _TENT_PEAK, (1 - x) / (1 - _TENT_PEAK))


def logistic(x: Floats) -> Floats:
    """`mu x (1 - x)` with mu = 4 (firefly paper, eq. 16)."""
    return 4 * x * (1 - x)


def gauss(x: Floats) -> Floats:
    """`1 / x mod 1` (firefly paper, eq. 7), for x above 0."""
    return 1 / x % 1


def orbit(step: Callable[[Floats], Floats], start: Floats, length: int, rng: np.random.Generator) -> Floats:
    """The next `length` values of a map from each of `start`. One that dies at 0 or 1 starts again at random."""
    values = np.empty((length, len(start)))
    x = start
    for index in range(length):
        x = step(np.clip(x, _EDGE, 1 - _EDGE))
        dead = (x <= _EDGE) | (x >= 1 - _EDGE)
        if dead.any():
            x[dead] = rng.random(dead.sum())
        values[index] = x
    return values


def levy_scale(index: float) -> float:
    """Mantegna's deviation sigma_u for the Lévy index tau (firefly paper, eq. 14)."""
    above = math.gamma(1 + index) * math.sin(math.pi * index / 2)
    below = math.gamma((1 + index) / 2) * index * 2 ** ((index - 1) / 2)
    return (above / below) ** (1 / index)


def levy_steps(index: float, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """`u / |v|^(1 / tau)`, with u normal of deviation sigma_u and v standard normal (firefly paper, eqs. 12-13).

    u and v are one Box-Muller pair in single precision, since drawing them is much of a long search's time.
    """
    first, second = rng.random((2, *shape), dtype=np.float32)
    radius = np.sqrt(-2 * np.log(1 - first))
    angle = 2 * math.pi * second
    return levy_scale(index) * radius * np.cos(angle) / (np.abs(radius * np.sin(angle)) + 1e-9) ** (1 / index)
