"""What a fit learns from and what it leaves."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from core.common.records import Floats, Ints, Record
from core.concrete.columns import ColumnSpec
from core.data.grouping import mix_codes
from core.data.mixes import UNKNOWN_STUDY
from core.data.table import TrainingTable


@dataclass(frozen=True, eq=False)
class Context:
    """What is known of the training rows besides their numbers: their columns, mixes and studies."""

    inputs: tuple[ColumnSpec, ...]
    target: ColumnSpec
    mix: Ints
    study: Ints

    @classmethod
    def of(cls, table: TrainingTable) -> "Context":
        return cls(table.inputs, table.target, table.mix, table.study)

    @classmethod
    def plain(cls, X: Floats) -> "Context":
        """For bare numbers of no known meaning."""
        inputs = tuple(ColumnSpec(header=f"x{index + 1}") for index in range(X.shape[1]))
        return cls(inputs, ColumnSpec(header="y"), mix_codes(X, inputs), np.full(len(X), UNKNOWN_STUDY))

    def take(self, rows: Ints) -> "Context":
        return Context(self.inputs, self.target, self.mix[rows], self.study[rows])


class Fitted(Record):
    """All that a model has learned, as JSON values and arrays. A subclass checks its arrays' shapes in a validator.

    `kind` is the model's name in the registry. Its methods work row by row, on the table's own columns and units.
    """

    kind: str

    @abstractmethod
    def predict(self, X: Floats, study: Ints) -> Floats:
        """The likeliest (median) result of each row."""

    def spread(self, X: Floats, study: Ints) -> Floats | None:
        """The model's own idea of each prediction's standard deviation, before calibration, if it has one."""
        return None

    def predict_with_spread(self, X: Floats, study: Ints) -> tuple[Floats, Floats | None]:
        """Both at once, for a model that can share the work."""
        return self.predict(X, study), self.spread(X, study)

    def found_settings(self) -> dict[str, float]:
        """By name, the value that it ended with for each setting that a search chooses."""
        return {}
