"""Five standard test functions. Each scores a whole population, and its least value is 0."""

from typing import NamedTuple

import numpy as np

from core.common.records import Floats
from core.optimizers.base import Box, Objective

_SHIFT = 0.6
"""How far a shifted optimum may lie from the centre, as a share of the way to the wall."""


def sphere(x: Floats) -> Floats:
    """`sum x²`."""
    return (x * x).sum(axis=1)


def rastrigin(x: Floats) -> Floats:
    """`sum (x² - 10 cos 2 pi x + 10)`, written with a sine so that it keeps its digits near 0."""
    return (x * x + 20 * np.sin(np.pi * x) ** 2).sum(axis=1)


def ackley(x: Floats) -> Floats:
    """`20 + e - 20 exp(-0.2 sqrt(mean x²)) - exp(mean cos 2 pi x)`, arranged to be exactly 0 at the origin."""
    bowl = np.expm1(-0.2 * np.sqrt((x * x).mean(axis=1)))
    return -20 * bowl - np.e * np.expm1(np.cos(2 * np.pi * x).mean(axis=1) - 1) + 0.0


def griewank(x: Floats) -> Floats:
    """`sum x² / 4000 + 1 - product cos(x_i / sqrt i)`."""
    return sphere(x) / 4000 + (1 - np.cos(x / np.sqrt(np.arange(1, x.shape[1] + 1))).prod(axis=1))


def rosenbrock(x: Floats) -> Floats:
    """`sum 100 (x_(i+1) - x_i²)² + (x_i - 1)²`, which is least where every x is 1."""
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (x[:, :-1] - 1) ** 2).sum(axis=1)


class BenchmarkFunction(NamedTuple):
    """`reach` is the half-width of its usual box."""

    label: str
    formula: Objective
    reach: float

    def box(self, dimensions: int) -> Box:
        return Box(np.full(dimensions, -self.reach), np.full(dimensions, self.reach))

    def shift(self, dimensions: int) -> Floats:
        """Where the shifted function's origin lies: spread evenly by the golden ratio, and the same in every run."""
        return _SHIFT * self.reach * (2 * (np.arange(1, dimensions + 1) * (1 + 5**0.5) / 2 % 1) - 1)

    def objective(self, dimensions: int, *, shifted: bool) -> Objective:
        """Centred functions flatter an optimiser that drifts to the origin; shifted ones do not."""
        origin = self.shift(dimensions) if shifted else 0.0
        return lambda positions: self.formula(positions - origin)


FUNCTIONS = {
    "sphere": BenchmarkFunction("Sphere", sphere, 100.0),
    "rastrigin": BenchmarkFunction("Rastrigin", rastrigin, 5.12),
    "ackley": BenchmarkFunction("Ackley", ackley, 32.0),
    "griewank": BenchmarkFunction("Griewank", griewank, 600.0),
    "rosenbrock": BenchmarkFunction("Rosenbrock", rosenbrock, 30.0),
}
