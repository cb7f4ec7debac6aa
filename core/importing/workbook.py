"""The cells of a file, as they were saved."""

import math
from array import array
from datetime import datetime, timedelta
from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.errors import InputError
from core.common.records import Floats, Ints, Record, require_shape

# What a cell holds. A code from zero up is the index of its text.
BLANK = -1
NUMBER = -2
PERCENT = -3
DATE = -4
UNCALCULATED = -5

MOST_ROWS = 250_000
MOST_COLUMNS = 1_000
MOST_CELLS = 10_000_000
MOST_BYTES = 500_000_000
MOST_TEXT_BYTES = 100_000_000
DAY_ZERO = datetime(1899, 12, 30)


class Sheet(Record):
    """Only the rows and columns that hold something, so that a stray cell far away costs nothing.

    Attributes
    ----------
    rows, columns
        Where each row and column of `codes` and `numbers` lies in the user's sheet, counted from zero.
    numbers
        The value of a NUMBER, of a PERCENT as it is shown (10 for 10%), or of a DATE in days from `DAY_ZERO`.
    merges
        The top, left, bottom and right of each merged range, inclusive.
    widths
        For a text file, the number of fields on each row; otherwise empty.
    """

    name: str
    rows: Ints
    columns: Ints
    codes: Ints
    numbers: Floats
    texts: tuple[str, ...]
    merges: Ints
    hidden_rows: Ints
    hidden_columns: Ints
    widths: Ints
    hidden: bool = False

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("codes", self.codes, len(self.rows), len(self.columns))
        require_shape("numbers", self.numbers, *self.codes.shape)
        require_shape("merges", self.merges, None, 4)
        if self.codes.size and not UNCALCULATED <= self.codes.min() <= self.codes.max() < len(self.texts):
            raise ValueError("a cell refers to a text that is not listed")
        if len(self.widths) not in (0, len(self.rows)):
            raise ValueError("the widths do not match the rows")
        return self


class Workbook(Record):
    """`name` is the file's name, without its folder. Only a text file has an `encoding` and a `separator`.

    `chosen_encoding` is the same as `encoding` if the user chose it, and None if it was found from the bytes.
    """

    name: str
    sheets: tuple[Sheet, ...]
    encoding: str | None = None
    chosen_encoding: str | None = None
    separator: str | None = None

    @property
    def sheet_names(self) -> tuple[str, ...]:
        return tuple(sheet.name for sheet in self.sheets)


def cell_text(code: int, number: float, texts: tuple[str, ...]) -> str:
    """A cell as a spreadsheet would show it."""
    if code >= 0:
        return texts[code]
    if code == DATE and 0 <= number < 2_900_000:
        moment = DAY_ZERO + timedelta(seconds=round(number * 86400))
        return moment.isoformat(" ").removesuffix(" 00:00:00").removeprefix("1899-12-30 ")
    return {BLANK: "", UNCALCULATED: "=", PERCENT: f"{number:.15g}%"}.get(code, f"{number:.15g}")


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1


def check_size(rows: int = 0, columns: int = 0, cells: int = 0, size: int = 0, *, text: bool = False) -> None:
    """Refuse what is past the limits. The message goes after the file's name."""
    limits = (MOST_ROWS, "rows"), (MOST_COLUMNS, "columns"), (MOST_CELLS, "cells")
    for amount, (most, what) in zip((rows, columns, cells), limits, strict=True):
        if amount > most:
            raise InputError(f"has more than {most:,} {what}, which is the most that can be read.")
    if size > (most := MOST_TEXT_BYTES if text else MOST_BYTES):
        raise InputError(f"holds more than {most // 10**6} MB unpacked, which is the most that can be read.")


class SheetBuilder:
    """Collects cells from a reader. `earlier` sheets of the same file count towards the limit on cells."""

    def __init__(self, name: str, earlier: list[Sheet]) -> None:
        self.name = name
        self.merges: list[tuple[int, int, int, int]] = []
        self.hidden_rows = array("q")
        self.hidden_columns = array("q")
        self._cells_before = sum(sheet.codes.size for sheet in earlier)
        self._texts: dict[str, int] = {}
        self._row_places: dict[int, int] = {}
        self._column_places: dict[int, int] = {}
        self._rows = array("i")
        self._columns = array("i")
        self._codes = array("i")
        self._numbers = array("d")

    def add(self, row: int, column: int, code: int, number: float = math.nan) -> None:
        rows = self._row_places
        columns = self._column_places
        if row not in rows or column not in columns:
            rows.setdefault(row, len(rows))
            columns.setdefault(column, len(columns))
            check_size(len(rows), len(columns), self._cells_before + len(rows) * len(columns))
        self._rows.append(rows[row])
        self._columns.append(columns[column])
        self._codes.append(code)
        self._numbers.append(number)

    def add_many(self, rows: Ints, columns: Ints, codes: Ints, numbers: Floats) -> None:
        """`add`, with an entry in each array for each cell."""
        for lines, places, kept in (
            (rows, self._row_places, self._rows),
            (columns, self._column_places, self._columns),
        ):
            distinct, which = np.unique(lines, return_inverse=True)
            found = np.array([places.setdefault(line, len(places)) for line in distinct.tolist()], dtype=np.intc)
            kept.frombytes(found[which].tobytes())
        row_count = len(self._row_places)
        column_count = len(self._column_places)
        check_size(row_count, column_count, self._cells_before + row_count * column_count)
        self._codes.frombytes(codes.astype(np.intc).tobytes())
        self._numbers.frombytes(numbers.astype(np.float64).tobytes())

    def text_code(self, text: str) -> int:
        if not text or text.isspace():
            return BLANK
        return self._texts.setdefault(text, len(self._texts))

    def add_text(self, row: int, column: int, text: str) -> None:
        if (code := self.text_code(text)) != BLANK:
            self.add(row, column, code)

    def add_number(self, row: int, column: int, number: float, shown_as: int = NUMBER) -> None:
        if not math.isfinite(number):
            self.add_text(row, column, "#NUM!")
        else:
            self.add(row, column, shown_as, float(f"{number * 100:.15g}") if shown_as == PERCENT else number)

    def finish(self, *, hidden: bool = False, widths: Ints | None = None) -> Sheet:
        """`widths` has an entry for every row of the file, blank or not."""
        rows, row_order = np.unique(np.fromiter(self._row_places, np.int64), return_inverse=True)
        columns, column_order = np.unique(np.fromiter(self._column_places, np.int64), return_inverse=True)
        places = row_order[np.asarray(self._rows)], column_order[np.asarray(self._columns)]
        codes = np.full((len(rows), len(columns)), BLANK)
        numbers = np.full(codes.shape, np.nan)
        codes[places] = np.asarray(self._codes)
        numbers[places] = np.asarray(self._numbers)
        return Sheet(
            name=self.name,
            rows=rows,
            columns=columns,
            codes=codes,
            numbers=numbers,
            texts=tuple(self._texts),
            merges=np.array(self.merges, dtype=np.int64).reshape(-1, 4),
            hidden_rows=np.intersect1d(np.asarray(self.hidden_rows), rows),
            hidden_columns=np.intersect1d(np.asarray(self.hidden_columns), columns),
            widths=rows[:0] if widths is None else widths[rows],
            hidden=hidden,
        )
