"""Runs a model's search with the chosen optimiser, reporting its curve and heeding Stop."""

import time
from collections.abc import Sequence

import numpy as np

from core.common.monitor import Monitor
from core.common.records import Floats
from core.models.base import Fitting
from core.optimizers.base import Box, Objective

_CELLS_AT_ONCE = 200_000
"""Small enough to stay in the processor's cache, and for Stop to be heeded at once."""


def search(fitting: Fitting, objectives: Sequence[Objective], box: Box, cells: int, monitor: Monitor) -> list[Floats]:
    """The best position for each objective. Their searches step together, and the curve is the mean of their bests.

    `cells` is about how many numbers an objective holds in memory for each candidate.
    """
    optimizer = fitting.optimizer
    assert optimizer is not None
    started = time.perf_counter()
    searches = [optimizer.search(_in_batches(each, cells, monitor), box, fitting.rng) for each in objectives]
    for latest in zip(*searches, strict=True):
        monitor.point(latest[0].number, sum(generation.score for generation in latest) / len(latest))
        monitor.progress(latest[0].number / optimizer.settings.generations)
    fitting.evaluations += sum(generation.evaluations for generation in latest)
    fitting.search_seconds += time.perf_counter() - started
    return [generation.best for generation in latest]


def last_step(fitting: Fitting) -> int:
    """Where a curve that goes on after the search takes it up."""
    if fitting.optimizer is None:
        return 0
    return fitting.optimizer.settings.generations


def _in_batches(objective: Objective, cells: int, monitor: Monitor) -> Objective:
    batch = max(_CELLS_AT_ONCE // max(cells, 1), 1)

    def score(population: Floats) -> Floats:
        scores = np.empty(len(population))
        for first in range(0, len(population), batch):
            monitor.check()
            scores[first : first + batch] = objective(population[first : first + batch])
        return scores

    return score
