"""A sheet turned so that each mix is a line, with merged cells filled in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.common.errors import InputError
from core.common.records import Flags, Floats, Ints
from core.importing.finding.dittos import ditto_codes
from core.importing.lexicon import Kind, Lexicon
from core.importing.wording import tidy
from core.importing.workbook import BLANK, Sheet, column_index, column_letters

_MOST_RUNS = 100


def address(line: int, place: int, turned: bool) -> str:
    """A cell's address in the user's sheet. Rows that the user added have negative lines."""
    if line < 0:
        return f"added row {-line}"
    if place < 0:
        place = 0
    row, column = (place, line) if turned else (line, place)
    return f"{column_letters(int(column))}{row + 1}"


def line_name(line: int, turned: bool) -> str:
    if line < 0:
        return f"Added row {-line}"
    return f"Column {column_letters(line)}" if turned else f"Row {line + 1}"


def lines_in_words(lines: Iterable[int], turned: bool) -> str:
    """Such as "row 3, rows 7 to 12, added row 1"."""
    runs: list[list[int]] = []
    for line in dict.fromkeys(lines):
        if runs and line > 0 and line == runs[-1][-1] + 1:
            runs[-1].append(line)
        else:
            runs.append([line])
    parts = []
    for run in runs[:_MOST_RUNS]:
        kind, first = line_name(run[0], turned).rsplit(" ", 1)
        last = line_name(run[-1], turned).split()[-1]
        parts.append(f"{kind.lower()}s {first} to {last}" if len(run) > 1 else f"{kind.lower()} {first}")
    rest = sum(map(len, runs[_MOST_RUNS:]))
    return ", ".join(parts) + (f" and {rest:,} more" if rest else "")


@dataclass(frozen=True, eq=False)
class Grid:
    """
    Attributes
    ----------
    lines, places
        The sheet's row and column of each row and column here; its column and row if `turned`.
    own
        Cells that hold something themselves, and not through a merge.
    """

    codes: Ints
    numbers: Floats
    kinds: Ints
    own: Flags
    lines: Ints
    places: Ints
    lexicon: Lexicon
    turned: bool = False

    @classmethod
    def of(cls, sheet: Sheet, lexicon: Lexicon, cell_range: str | None = None, first: int | None = None) -> Self:
        """The cells within a range such as B3:H40, or only the `first` rows of them."""
        top, left, bottom, right = _corners(cell_range)
        rows = slice(*np.searchsorted(sheet.rows, [top, bottom + 1]))
        columns = slice(*np.searchsorted(sheet.columns, [left, right + 1]))
        lines = sheet.rows[rows][:first]
        places = sheet.columns[columns]
        codes = sheet.codes[rows, columns][:first]
        numbers = sheet.numbers[rows, columns][:first]
        own = codes != BLANK
        if len(sheet.merges):
            codes = codes.copy()
            numbers = numbers.copy()
            merges = sheet.merges[np.isin(sheet.merges[:, 0], lines) & np.isin(sheet.merges[:, 1], places)]
            downs = np.searchsorted(lines, merges[:, ::2] + [0, 1])
            acrosses = np.searchsorted(places, merges[:, 1::2] + [0, 1])
            for down, across in zip(downs, acrosses, strict=True):
                block = (slice(*down), slice(*across))
                corner = (down[0], across[0])
                # What a merge hides is not part of the table that the user sees.
                codes[block] = codes[corner]
                numbers[block] = numbers[corner]
                own[block] = False
                own[corner] = codes[corner] != BLANK
        kinds = lexicon.kinds(codes)
        # A ditto mark is no word: a row of them is neither headers nor a note.
        kinds[np.isin(codes, ditto_codes(lexicon))] = Kind.NONE
        return cls(codes, numbers, kinds, own, lines, places, lexicon)

    def turn(self) -> Self:
        flipped = {name: getattr(self, name).T for name in ("codes", "numbers", "kinds", "own")}
        return replace(self, lines=self.places, places=self.lines, turned=not self.turned, **flipped)

    def text(self, row: int | np.integer, column: int | np.integer) -> str:
        return tidy(self.lexicon.text(self.codes[row, column], self.numbers[row, column]))

    def cell(self, row: int, column: int) -> str:
        return address(int(self.lines[row]), int(self.places[column]), self.turned)

    def numeric_below(self, row: int) -> Flags:
        """The columns that hold more numbers than words in the rows just under `row`."""
        below = self.kinds[row + 1 : row + 31]
        numbers = (below == Kind.NUMBER).sum(axis=0)
        return (numbers > 0) & (numbers >= (below[2:] == Kind.WORD).sum(axis=0))


def _corners(cell_range: str | None) -> tuple[int, int, int, int]:
    if not cell_range:
        return 0, 0, 1 << 40, 1 << 40
    found = re.fullmatch(r"([A-Z]{1,3})(\d{1,7})?:([A-Z]{1,3})(\d{1,7})?", re.sub(r"[$\s]", "", cell_range.upper()))
    if not found:
        raise InputError(f"“{cell_range}” is not a range of cells: write it like B3:H40.", "cell_range")
    top, bottom = sorted((int(found[2] or 1) - 1, int(found[4] or 1 << 40) - 1))
    left, right = sorted((column_index(found[1]), column_index(found[3])))
    return top, left, bottom, right
