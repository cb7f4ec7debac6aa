"""A table as the program understands it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.concrete.columns import ColumnSpec, Role
from core.data.periods import Period
from core.importing.cells import CellTable, Problem
from core.importing.doubts import Doubts
from core.importing.finding.grid import line_name
from core.importing.lexicon import Kind
from core.importing.remembered import RememberedLayout
from core.importing.workbook import BLANK, NUMBER

__all__ = ["Column", "Dataset", "Problem"]


class Bounds(NamedTuple):
    """For each row of a result written as ">4000" or "<100", the number and its side; elsewhere NaN and 0."""

    value: Floats
    side: Ints


@dataclass(frozen=True, eq=False)
class Column:
    """`values` are in the column's own unit, or are category codes; NaN is unknown.

    `unreadable` marks the cells that hold something, but nothing that could be used. It is empty if none does.
    A result that is known only as one of the `bounds` is NaN in `values`.
    """

    spec: ColumnSpec
    role: Role
    values: Floats
    unreadable: Flags = field(default_factory=lambda: np.zeros(0, dtype=bool))
    bounds: Bounds | None = None
    doubts: Doubts = field(default_factory=dict)

    @property
    def values_or_bounds(self) -> Floats:
        if self.bounds:
            return np.where(self.sides == 0, self.values, self.bounds.value)
        return self.values

    @property
    def sides(self) -> Ints:
        """Where each true result lies: `ABOVE` or `BELOW` its bound, or 0 if the row has no bound."""
        if self.bounds:
            return self.bounds.side
        return np.zeros(len(self.values), dtype=np.int64)

    @property
    def spoilt(self) -> Flags:
        """`unreadable`, with an entry for every row."""
        if len(self.unreadable):
            return self.unreadable
        return np.zeros(len(self.values), dtype=bool)

    def text(self, row: int) -> str:
        """One value in full, or "" if it is unknown."""
        value = self.values[row]
        names = self.spec.categories
        if np.isnan(value):
            return ""
        return f"{value:.10g}" if names is None else names[int(value)]

    def shown(self) -> list[float | str | None]:
        """The values as the user knows them: numbers, names and None."""
        return [self.spec.shown(value) for value in self.values.tolist()]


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
    cells
        The same rows and columns as they were typed, if they came from a file.
    unstacked
        If the result to predict was gathered from several columns, the rows and columns as they lie in the sheet.
    """

    name: str
    sheet: str
    columns: tuple[Column, ...]
    row_names: tuple[str, ...]
    left_out: Flags
    problems: tuple[Problem, ...] = ()
    cells: CellTable | None = None
    unstacked: "Dataset | None" = None
    layout: RememberedLayout = RememberedLayout()
    periods: tuple[Period, ...] = ()

    def __len__(self) -> int:
        return len(self.row_names)

    @property
    def sheets(self) -> list[str]:
        """`sheet`, then those that are joined to it."""
        if self.cells:
            return [sheet.name for sheet in self.cells.source_sheets]
        return [self.sheet]

    def with_role(self, role: Role) -> list[Column]:
        return [column for column in self.columns if column.role == role]

    @property
    def hidden_rows(self) -> list[int]:
        """The rows that are hidden in the file and have not been left out."""
        if self.cells:
            return np.flatnonzero(self.cells.hidden & ~self.left_out).tolist()
        return []

    def without_hidden_rows(self) -> "Dataset":
        """The same rows, with the hidden ones left out."""
        left_out = self.left_out.copy()
        left_out[self.hidden_rows] = True
        problems = tuple(problem for problem in self.problems if problem.topic != "hidden")
        return replace(self, left_out=left_out, problems=problems)

    @property
    def row_notices(self) -> list[Problem]:
        """The problems that name the rows which were passed over, or are used although hidden."""
        return [problem for problem in self.problems if problem.topic]

    def places(self, rows: Sequence[int]) -> str:
        """Where some rows lie in the sheet, such as "row 3, rows 7 to 12"."""
        if self.cells is None:
            return ", ".join(self.row_names[row] for row in rows)
        return self.cells.places(rows)

    def is_place(self, name: str) -> bool:
        """Whether one of `row_names` only says where a row lies."""
        cells = self.cells
        return cells is not None and any(name == line_name(line, cells.turned) for line in cells.lines.tolist())

    @property
    def hidden_places(self) -> str:
        """Where the `hidden_rows` lie."""
        return self.cells.places(self.hidden_rows, only_hidden=True) if self.cells else ""

    @property
    def has_result(self) -> Flags:
        """The rows that give the result to predict, or a bound on it."""
        for target in self.with_role("target"):
            return np.isfinite(target.values_or_bounds)
        return np.zeros(len(self), dtype=bool)

    @property
    def aside(self) -> Flags:
        """The rows that hold only other tests than the one to predict."""
        if self.cells is None or self.cells.aside is None:
            return np.zeros(len(self), dtype=bool)
        return self.cells.aside

    @cached_property
    def problem_map(self) -> Ints:
        """For each cell, the index of its gravest problem, or -1. A last column stands for the row as a whole."""
        found = np.full((len(self), len(self.columns) + 1), -1, dtype=np.int32)
        for kind in ("changed", "doubt", "unknown"):
            for index, problem in enumerate(self.problems):
                if problem.kind == kind and problem.rows:
                    found[np.array(problem.rows), -1 if problem.column is None else problem.column] = index
        return found

    def as_typed(self) -> tuple[list[str], list[list[float | str | None]]]:
        """The headers and the user's own cells: numbers as numbers, anything else as text, blanks as None."""
        typed = (self._typed(index) for index in range(len(self.columns)))
        return [column.spec.header for column in self.columns], [list(row) for row in zip(*typed, strict=True)]

    def _typed(self, index: int) -> list[float | str | None]:
        column = self.columns[index]
        if self.cells is None:
            return column.shown()
        cells = self.cells.columns[index]
        entries = self.cells.lexicon.entries(cells.codes, cells.numbers)
        bare = (entries["kind"] == Kind.NUMBER) & (entries["unit"] == 0) & ~entries["trimmed"]
        bare &= np.isfinite(column.values) & (not column.spec.is_category)
        numbers = np.where(cells.codes == NUMBER, cells.numbers, np.where(bare, column.values, np.nan))
        typed: list[float | str | None] = [int(n) if n.is_integer() and abs(n) < 1e15 else n for n in numbers.tolist()]
        for row in np.flatnonzero(np.isnan(numbers)).tolist():
            if cells.codes[row] == BLANK:
                typed[row] = None
            else:
                typed[row] = self.cells.text(row, index)
        return typed
