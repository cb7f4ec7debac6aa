"""Runs a model's search with the chosen optimiser, reporting its curve and heeding Stop."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from core.common.monitor import Monitor, Point
from core.common.records import Floats
from core.models.base import Fitting
from core.models.fitted import Fitted
from core.optimizers.base import Box, Objective

_CELLS_AT_ONCE = 200_000
"""Small enough to stay in the processor's cache, and for Stop to be heeded at once."""
_MOST_POINTS = 200
_AUDITED_ROWS = 2400
"""A table of n rows has at most this many over n audits, since each is a whole fit; but always two."""

Model = TypeVar("Model", bound=Fitted)


@dataclass(frozen=True, eq=False)
class SearchSpace(Generic[Model]):
    """
    Attributes
    ----------
    objectives
        One for each of the searches that are pooled into the model.
    cells
        About how many numbers an objective holds in memory for each candidate.
    unit_error
        What a score of 1 is in the result's unit.
    complete
        Gives the model of a position for each objective. It must draw nothing from the fit's random numbers.
    audits
        How often at most the best candidate so far is completed and audited.
    """

    objectives: Sequence[Objective]
    box: Box
    cells: int
    unit_error: float
    complete: Callable[[list[Floats], Monitor], Model]
    audits: int = 6


def search(fitting: Fitting, space: SearchSpace[Model], share: float = 0.9) -> Model:
    """The model at the best positions found. With no optimiser it is that at the box's start, or at random ones.

    `share` is the search's part of the time, beside that of completing the model.
    """
    if fitting.optimizer is None:
        return space.complete(_unsearched(fitting, space), fitting.monitor)
    found = _searched(fitting, space, fitting.monitor.part(0, share))
    return space.complete(found, fitting.monitor.part(share, 1))


def _unsearched(fitting: Fitting, space: SearchSpace[Model]) -> list[Floats]:
    count = len(space.objectives)
    if space.box.start is None:
        positions = list(space.box.sample(count, fitting.rng))
    else:
        positions = [space.box.start] * count
    scores = [objective(position[None]) for objective, position in zip(space.objectives, positions, strict=True)]
    fitting.monitor.point(Point("", 0, space.unit_error * float(np.mean(scores))))
    return positions


def _searched(fitting: Fitting, space: SearchSpace[Model], monitor: Monitor) -> list[Floats]:
    """The searches step together. The curve is the mean of their bests, against the sum of their evaluations."""
    optimizer = fitting.optimizer
    assert optimizer is not None
    started = time.perf_counter()
    last = optimizer.generations(len(space.box.lower))
    stride = math.ceil(last / _MOST_POINTS)
    auditor = _Auditor(fitting, space, last)
    objectives = [_in_batches(objective, space.cells, monitor) for objective in space.objectives]
    searches = [optimizer.search(objective, space.box, fitting.rng) for objective in objectives]
    for latest in zip(*searches, strict=True):
        number = latest[0].number
        positions = [generation.best for generation in latest]
        evaluations = sum(generation.evaluations for generation in latest)
        score = space.unit_error * sum(generation.score for generation in latest) / len(latest)
        held_out = auditor.error(number, positions, score)
        if number % stride == 0 or number == last or not math.isnan(held_out):
            monitor.point(Point("", number, score, evaluations, held_out))
        monitor.progress(number / last)
    fitting.evaluations += evaluations
    fitting.audit_seconds += auditor.seconds
    fitting.search_seconds += time.perf_counter() - started - auditor.seconds
    return positions


class _Auditor:
    """Has the best candidate so far audited at a few generations, most of them early, when it changes fastest.

    The last generation's is the finished model, which whoever asked for the fit can audit.
    """

    def __init__(self, fitting: Fitting, space: SearchSpace[Model], last: int) -> None:
        self._fitting = fitting
        self._complete = space.complete
        count = min(space.audits, max(_AUDITED_ROWS // len(fitting.y), 2))
        self._due = {math.floor(last * (place / count) ** 2) for place in range(count)}
        self._score = math.nan
        self._error = math.nan
        self.seconds = 0.0

    def error(self, generation: int, positions: list[Floats], score: float) -> float:
        """NaN if no audit is due."""
        audit = self._fitting.audit
        if audit is None or generation not in self._due:
            return math.nan
        if score != self._score:
            started = time.perf_counter()
            self._error = audit(self._complete(positions, self._fitting.monitor.quiet))
            self._score = score
            self.seconds += time.perf_counter() - started
        return self._error


def _in_batches(objective: Objective, cells: int, monitor: Monitor) -> Objective:
    batch = max(_CELLS_AT_ONCE // max(cells, 1), 1)

    def score(population: Floats) -> Floats:
        scores = np.empty(len(population))
        for first in range(0, len(population), batch):
            monitor.check()
            scores[first : first + batch] = objective(population[first : first + batch])
        return scores

    return score
