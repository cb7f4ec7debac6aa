"""Predictions as they were issued."""

from collections.abc import Sequence
from datetime import date
from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.records import Flags, Floats, Record, require_shape
from core.concrete.columns import ColumnSpec
from core.data.results import ABOVE, BELOW
from core.prediction.predictions import Predictions
from core.training.trained import TrainedModel


class Forecast(Record):
    """One frozen prediction: on which `day` it was made, by which `model`, when that was `trained`, and `how`."""

    value: float
    lower: float | None
    upper: float | None
    level: float
    day: str
    model: str
    trained: str
    how: str = ""

    def place_of(self, value: float, side: int) -> int | None:
        """`ABOVE`, `BELOW` or 0 for inside the interval. None if there is none, or a bound leaves it open."""
        if self.lower is None or self.upper is None:
            return None
        if value > self.upper and side != BELOW:
            return ABOVE
        if value < self.lower and side != ABOVE:
            return BELOW
        return None if side else 0


class Issue(Record):
    """Predictions of one test that were issued together. `X` has a column for each of `inputs`."""

    test: ColumnSpec
    inputs: tuple[ColumnSpec, ...]
    names: tuple[str, ...]
    X: Floats
    value: Floats
    lower: Floats
    upper: Floats
    level: float
    day: str
    model: str
    trained: str
    how: str

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("X", self.X, len(self), len(self.inputs))
        for name in ("value", "lower", "upper"):
            require_shape(name, getattr(self, name), len(self))
        return self

    @classmethod
    def of(
        cls, model: TrainedModel, names: Sequence[str], predictions: Predictions, how: str, wanted: Flags | bool = True
    ) -> Self:
        """Of the `wanted` rows that could be predicted, dated today."""
        rows = np.flatnonzero(np.isfinite(predictions.value) & wanted)
        return cls(
            test=model.table.target,
            inputs=model.table.inputs,
            names=tuple(names[row] for row in rows.tolist()),
            X=predictions.rows.X[rows],
            value=predictions.value[rows],
            lower=predictions.lower[rows],
            upper=predictions.upper[rows],
            level=predictions.level,
            day=date.today().isoformat(),
            model=model.name,
            trained=model.created,
            how=how,
        )

    def __len__(self) -> int:
        return len(self.names)

    def repeats(self, other: "Issue") -> bool:
        if any(getattr(self, name) != getattr(other, name) for name in ("test", "trained", "level", "how", "names")):
            return False
        return np.array_equal(self.X, other.X, equal_nan=True) and np.array_equal(self.value, other.value)

    def age(self, row: int) -> float | None:
        """In days."""
        for spec, value in zip(self.inputs, self.X[row].tolist(), strict=True):
            if spec.meaning == "age" and not np.isnan(value):
                return value * spec.days_per_unit
        return self.test.age

    def forecast(self, row: int) -> Forecast:
        has_interval = bool(np.isfinite(self.lower[row]))
        return Forecast(
            value=float(self.value[row]),
            lower=float(self.lower[row]) if has_interval else None,
            upper=float(self.upper[row]) if has_interval else None,
            level=self.level,
            day=self.day,
            model=self.model,
            trained=self.trained,
            how=self.how,
        )
