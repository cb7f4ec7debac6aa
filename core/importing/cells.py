"""A table's cells as typed, each with its address, before anything is made of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.importing.finding.grid import address, line_name, lines_in_words
from core.importing.lexicon import Lexicon
from core.importing.names import find_name
from core.importing.workbook import BLANK

ProblemKind = Literal["changed", "unknown", "doubt"]
NO_CELL = -1
ADDED_HEADER_CELL = "added row 1"
KEY_SEPARATOR = "\n"
"""Between the parts of a row's key. No header holds it."""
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
    cell_count: int | None = None

    @property
    def more_cells(self) -> int:
        """How many cells it concerns besides the first. In a stacked or joined table one stands on several rows."""
        return max((self.cell_count or len(self.rows)) - 1, 0)

    @property
    def brief(self) -> str:
        """The message without the list of cells at its end."""
        return self.message.removesuffix(self.cells_named)


def moved(problem: Problem, old_rows: Ints, column: int | None) -> Problem:
    """The same problem in a rearranged table. `old_rows` gives, for each of its rows, the row that it was."""
    rows = tuple(np.flatnonzero(np.isin(old_rows, problem.rows)).tolist())
    return replace(problem, row=rows[0] if rows else None, rows=rows, column=column, cell_count=problem.more_cells + 1)


def on_sheet(sheet: str, cell: str) -> str:
    return f"{sheet}!{cell}"


class RowPlace(NamedTuple):
    sheet: str
    line: int


class SourceSheet(NamedTuple):
    """Where a table lies on one of its sheets. `hidden_lines` are those of its rows of data that are hidden."""

    name: str
    turned: bool
    header_line: int
    cell_range: str
    hidden_lines: frozenset[int]


@dataclass(frozen=True, eq=False)
class CellColumn:
    """`parts` are the rows of its header. `places` gives each cell's column in the sheet, or -1 if it has none.

    `typed_twice` says that some text stands on two rows running without being merged over them.
    `has_fractions` says that the file, before any correction, has a NUMBER here that is not whole.
    In a joined table, `sheets` gives each cell's index in `CellTable.joined`, and `lines` its line there or `NO_CELL`.
    In a stacked column, `sources` gives the header under which each cell stands in the file, or "" if it has no cell.
    `is_derived` says that it is worked out from the cells at its `places`, as an age is from a date.
    """

    header: str
    parts: tuple[str, ...]
    header_cell: str
    codes: Ints
    numbers: Floats
    places: Ints
    typed_twice: bool = False
    has_fractions: bool = False
    sheets: Ints | None = None
    lines: Ints | None = None
    sources: np.ndarray | None = None
    is_derived: bool = False

    def arrays(self) -> dict[str, np.ndarray]:
        """By name, the fields that have an entry for each cell."""
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def with_arrays(self, arrays: dict[str, np.ndarray]) -> Self:
        return replace(self, **arrays)  # type: ignore[arg-type]

    def take(self, rows: Ints) -> Self:
        return self.with_arrays({name: array[rows] for name, array in self.arrays().items()})

    def take_or_blank(self, rows: Ints) -> Self:
        """As `take`, with a blank that stands in no sheet wherever `rows` is `NO_CELL`."""
        arrays = self.take(rows).arrays()
        for name, blank in (("codes", BLANK), ("numbers", np.nan), ("places", NO_CELL), ("lines", NO_CELL)):
            if name in arrays:
                arrays[name] = np.where(rows == NO_CELL, blank, arrays[name])
        return self.with_arrays(arrays)

    @property
    def is_added(self) -> bool:
        """Whether the user's added rows started it."""
        return self.header_cell == ADDED_HEADER_CELL


@dataclass(frozen=True, eq=False)
class CellTable:
    """
    Attributes
    ----------
    lines
        Each row's row in the sheet (its column, if `turned`), from zero; -1, -2, ... for the rows that were added.
        In a joined table, it is the line of the row's mix.
    rivals
        The other sheets that could have been meant.
    joined
        For a joined table, its sheets: first that of the mixes.
    joined_from
        For a joined table, the `RowPlace` of each row: on a sheet of results, if that has several rows for a mix.
    aside
        The rows that hold only other tests than the one to predict, and do not wait for its result.
    set_aside
        The headers of ages and other conditions that belong to some results only, and not to a whole row.
    unstacked_rows
        For a stacked table, the row from which each row came.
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
    header_line: int = 0
    cell_range: str = ""
    separator: str | None = None
    noted_units: tuple[str, ...] = ()
    stacked_from: tuple[str, ...] = ()
    stacked_headers: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    rivals: tuple[str, ...] = ()
    joined: tuple[SourceSheet, ...] = ()
    joined_from: tuple[RowPlace, ...] = ()
    aside: Flags | None = None
    set_aside: frozenset[str] = frozenset()
    unstacked_rows: Ints | None = None

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def may_lack_cells(self) -> bool:
        """Whether it was joined, or its rows name their tests: a row then need not have a cell in every column."""
        return any(column.lines is not None for column in self.columns)

    @property
    def source_sheets(self) -> tuple[SourceSheet, ...]:
        """The `joined` sheets, or its only one."""
        hidden_lines = frozenset(self.lines[self.hidden].tolist())
        return self.joined or (SourceSheet(self.sheet, self.turned, self.header_line, self.cell_range, hidden_lines),)

    def take(self, rows: Ints) -> Self:
        """Its problems still point at the rows as they were: see `moved`."""
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            lines=self.lines[rows],
            hidden=self.hidden[rows],
            overfull=self.overfull[rows],
            joined_from=self.joined_from and tuple(self.joined_from[row] for row in rows.tolist()),
            aside=None if self.aside is None else self.aside[rows],
        )

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    def text(self, row: int, column: int) -> str:
        cells = self.columns[column]
        return self.lexicon.text(cells.codes[row], cells.numbers[row])

    def origin(self, row: int, column: int | None) -> tuple[int, int]:
        """A cell's index in `joined`, and its line there. A cell that the file lacks is put on its mix's line."""
        if column is not None and self.lines[row] >= 0:
            cells = self.columns[column]
            if cells.sheets is not None and cells.lines is not None and cells.lines[row] != NO_CELL:
                return int(cells.sheets[row]), int(cells.lines[row])
        return 0, int(self.lines[row])

    def cell(self, row: int, column: int | None = None) -> str:
        """A cell's address; for a whole row, that of its first cell."""
        sheet, line = self.origin(row, column)
        place = 0 if column is None else int(self.columns[column].places[row])
        if self.joined and line >= 0:
            return on_sheet(self.joined[sheet].name, address(line, place, self.joined[sheet].turned))
        return address(line, place, self.turned)

    def lacks(self, column: int) -> Flags:
        """The rows for which the file has no cell in this column, and nothing was typed in."""
        cells = self.columns[column]
        if cells.lines is None:
            return np.zeros(len(self), dtype=bool)
        return np.asarray((cells.lines == NO_CELL) & (cells.codes == BLANK) & (self.lines >= 0))

    def sheet_of(self, column: int) -> int:
        """The index in `joined` of the first sheet that has this column."""
        sheets = self.columns[column].sheets
        return 0 if sheets is None else int(sheets.min())

    def row_place(self, row: int) -> RowPlace:
        if self.joined_from:
            return self.joined_from[row]
        return RowPlace(self.sheet, int(self.lines[row]))

    def lines_on(self, sheet: int, rows: Sequence[int]) -> list[int]:
        """The lines of one of the `joined` sheets that these rows hold."""
        if not sheet:
            return list(dict.fromkeys(self.lines[list(rows)].tolist()))
        lines: set[int] = set()
        for cells in (column.take(np.array(rows, dtype=int)) for column in self.columns):
            if cells.lines is not None:
                lines.update(cells.lines[cells.sheets == sheet].tolist())
        return sorted(lines - {NO_CELL})

    def places(self, rows: Sequence[int], *, only_hidden: bool = False) -> str:
        """Where some rows lie, such as "row 3, rows 7 to 12" or "row 3 of “Mixes”; row 9 of “Tests”"."""
        if not self.joined:
            return lines_in_words(self.lines[list(rows)].tolist(), self.turned)
        parts = []
        for index, sheet in enumerate(self.joined):
            lines = [line for line in self.lines_on(index, rows) if not only_hidden or line in sheet.hidden_lines]
            if lines:
                parts.append(f"{lines_in_words(lines, sheet.turned)} of “{sheet.name}”")
        return "; ".join(parts)

    def footprint(self, sheet: str) -> tuple[set[int], set[int]]:
        """The rows and columns of one of its sheets that hold the data."""
        index = [each.name for each in self.source_sheets].index(sheet)
        lines = set(self.lines_on(index, range(len(self))))
        places: set[int] = set()
        for cells in self.columns:
            places.update(np.unique(cells.places if cells.sheets is None else cells.places[cells.sheets == index]))
        return (places, lines) if self.source_sheets[index].turned else (lines, places)

    def row_key(self, row: int) -> tuple[int, str]:
        """What identifies a row whatever else the user changes: its line, and which of that line's rows it is."""
        source = self.stacked_from[row] if self.stacked_from else ""
        place = self.row_place(row)
        if place.sheet == self.sheet:
            return place.line, source
        return int(self.lines[row]), KEY_SEPARATOR.join((source, place.sheet, str(place.line)))

    def problem(self, kind: ProblemKind, rows: Flags | Iterable[int], column: int | None, message: str) -> Problem:
        """A problem with some cells of a column, or with whole rows. If there are several, it lists the first few."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            picked = np.flatnonzero(rows)
        else:
            picked = np.fromiter(rows, int)
        first = int(picked[0])
        rows_concerned = tuple(picked.tolist())
        if self.joined or self.stacked_from:
            picked = self._one_row_for_each_cell(picked, column)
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
        cell = self.cell(first, column)
        return Problem(
            cell, message + listed, kind, first, column, rows_concerned, None, listed, cell_count=len(picked)
        )

    def _one_row_for_each_cell(self, rows: Ints, column: int | None) -> Ints:
        """A mix's cells stand on each of its rows."""
        identity = [self.lines[rows]]
        if column is not None:
            cells = self.columns[column]
            identity += [array[rows] for array in (cells.places, cells.sheets, cells.lines) if array is not None]
        return rows[np.sort(np.unique(identity, axis=1, return_index=True)[1])]

    def column_problem(self, kind: ProblemKind, column: int, message: str) -> Problem:
        return Problem(self.columns[column].header_cell, message, kind, None, column)

    def find(self, name: str, field: str | None = None) -> int:
        """The column that the user means."""
        return find_name(name, self.headers, self.name, field=field)
