"""How one fit went, generation by generation."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.monitor import Point
from core.common.records import Floats, Record, require_shape
from core.models.measures import Measure

FINAL = "final"


class Curve(Record):
    """A fit with no search has one point.

    Attributes
    ----------
    fit
        The number of its fold, from "1", or `FINAL` for the model that is kept.
    evaluations
        NaN in a file of format 1, which did not count them along the way.
    score
        The search's own, by `measure`, in the result's unit.
    held_out
        The mean absolute error of the best candidate so far on the fold's hidden rows, where that was measured.
    weight
        How many rows were hidden; 0 while the fit is still running.
    """

    fit: str
    measure: Measure
    generation: Floats
    evaluations: Floats
    score: Floats
    held_out: Floats
    weight: int

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for name in ("generation", "evaluations", "score", "held_out"):
            require_shape(name, getattr(self, name), max(self.generation.size, 1))
        return self

    @classmethod
    def of(cls, fit: str, measure: Measure, points: Sequence[Point]) -> Self:
        """Of two points at one step, the later stands."""
        by_step = {point.step: (point.step, point.evaluations, point.score, point.held_out) for point in points}
        generation, evaluations, score, held_out = np.array(list(by_step.values()), dtype=float).T
        return cls(
            fit=fit,
            measure=measure,
            generation=generation,
            evaluations=evaluations,
            score=score,
            held_out=held_out,
            weight=points[-1].weight,
        )

    @property
    def is_search(self) -> bool:
        return len(self.generation) > 1 or bool(self.evaluations[0] > 0)
