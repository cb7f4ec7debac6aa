"""A table's cells as typed, each with its address, before anything is made of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.importing.finding.grid import address, line_name
from core.importing.lexicon import Lexicon
from core.importing.names import find_name

ProblemKind = Literal["changed", "unknown", "doubt"]
_CELLS_NAMED = 4


@dataclass(frozen=True)
class Problem:
    """Something that import changed or doubts.

    `cell` is the first cell concerned, in the user's sheet; `row` and `column` are its place in the Dataset.
    `rows` are all the rows concerned, and `remedy` names a one-step answer that the window can offer.
    `topic` marks the problems that say which of the sheet's rows were read, which every command tells first.
    """

    cell: str
    message: str
    kind: ProblemKind
    row: int | None = None
    column: int | None = None
    rows: tuple[int, ...] = ()
    remedy: Literal["leave out", "reading", "confirm"] | None = None
    cells_named: str = ""
    topic: Literal["passed over", "hidden"] | None = None

    @property
    def brief(self) -> str:
        """The message without the list of cells at its end."""
        return self.message.removesuffix(self.cells_named)


@dataclass(frozen=True, eq=False)
class CellColumn:
    """`parts` are the rows of its header. `places` gives each cell's column in the sheet, or -1 if it has none.

    `typed_twice` says that some text stands on two rows running without being merged over them.
    `has_fractions` says that the file, before any correction, has a NUMBER here that is not whole.
    """

    header: str
    parts: tuple[str, ...]
    header_cell: str
    codes: Ints
    numbers: Floats
    places: Ints
    typed_twice: bool = False
    has_fractions: bool = False

    def take(self, rows: Ints) -> Self:
        return replace(self, codes=self.codes[rows], numbers=self.numbers[rows], places=self.places[rows])


@dataclass(frozen=True, eq=False)
class CellTable:
    """
    Attributes
    ----------
    lines
        Each row's row in the sheet (its column, if `turned`), from zero; -1, -2, ... for the rows that were added.
    stacked_from
        For a stacked table, the header of the column from which each row's result came.
    stacked_headers
        For a stacked table, the headers of the two new columns: the age or specimen, and the result.
    overfull
        The rows of a text file that have more values than there are headers.
    noted_units
        The units named in the titles and notes around the table.
    """

    name: str
    sheet: str
    columns: tuple[CellColumn, ...]
    lines: Ints
    hidden: Flags
    overfull: Flags
    lexicon: Lexicon
    turned: bool = False
    cell_range: str = ""
    separator: str | None = None
    noted_units: tuple[str, ...] = ()
    stacked_from: tuple[str, ...] = ()
    stacked_headers: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    def text(self, row: int, column: int) -> str:
        cells = self.columns[column]
        return self.lexicon.text(cells.codes[row], cells.numbers[row])

    def cell(self, row: int, column: int | None = None) -> str:
        """A cell's address; for a whole row, that of its first cell."""
        return address(
            int(self.lines[row]), 0 if column is None else int(self.columns[column].places[row]), self.turned
        )

    def footprint(self) -> tuple[set[int], set[int]]:
        """The sheet's rows and columns that hold the data."""
        lines = set(self.lines.tolist())
        places = {place for column in self.columns for place in np.unique(column.places).tolist()}
        return (places, lines) if self.turned else (lines, places)

    def row_key(self, row: int) -> tuple[int, str]:
        """What identifies a row whatever else the user changes."""
        return int(self.lines[row]), self.stacked_from[row] if self.stacked_from else ""

    def problem(self, kind: ProblemKind, rows: Flags | Iterable[int], column: int | None, message: str) -> Problem:
        """A problem with some cells of a column, or with whole rows. If there are several, it lists the first few."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            picked = np.flatnonzero(rows)
        else:
            picked = np.fromiter(rows, int)
        first = int(picked[0])
        named = [
            line_name(int(self.lines[row]), self.turned).lower() if column is None else self.cell(row, column)
            for row in picked[:_CELLS_NAMED]
        ]
        if len(picked) > _CELLS_NAMED:
            more = f" and {len(picked) - _CELLS_NAMED:,} more"
        else:
            more = ""
        if len(picked) > 1:
            listed = f" ({', '.join(dict.fromkeys(named))}{more})"
        else:
            listed = ""
        return Problem(
            self.cell(first, column), message + listed, kind, first, column, tuple(picked.tolist()), None, listed
        )

    def column_problem(self, kind: ProblemKind, column: int, message: str) -> Problem:
        return Problem(self.columns[column].header_cell, message, kind, None, column)

    def find(self, name: str, field: str | None = None) -> int:
        """The column that the user means."""
        return find_name(name, self.headers, self.name, field=field)
