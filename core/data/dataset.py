"""A table as the program understands it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.common.records import Flags, Floats
from core.data.columns import ColumnSpec, Role


@dataclass(frozen=True)
class Problem:
    """Something that import changed or doubts.

    `cell` is the first cell concerned, in the user's sheet; `row` and `column` are its place in the Dataset.
    """

    cell: str
    message: str
    kind: Literal["changed", "unknown", "doubt"]
    row: int | None = None
    column: int | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """`values` are in the column's own unit, or are category codes; NaN is unknown."""

    spec: ColumnSpec
    role: Role
    values: Floats

    def shown(self) -> list[float | str | None]:
        """The values as the user knows them: numbers, names and None."""
        names = self.spec.categories
        return [None if np.isnan(v) else v if names is None else names[int(v)] for v in self.values.tolist()]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every data row of a sheet, including those that cannot train.

    Attributes
    ----------
    name
        The file's name, without its folder.
    row_names
        What to call each row: its mix name, or else its place, such as "Row 7".
    left_out
        The rows that the user chose not to train on.
    """

    name: str
    sheet: str
    columns: tuple[Column, ...]
    row_names: tuple[str, ...]
    left_out: Flags
    problems: tuple[Problem, ...] = ()

    def __len__(self) -> int:
        return len(self.row_names)

    def with_role(self, role: Role) -> list[Column]:
        return [column for column in self.columns if column.role == role]
