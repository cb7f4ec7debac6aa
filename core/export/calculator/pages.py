"""The sheets behind a calculator: tables one under another, whose cells formulas can refer to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.export.calculator.formulas import Formula, formula
from core.export.spreadsheet import ACCENT, HEADER, MUTED, TITLE, Book, height_of, number_format

LABEL_WIDTH = 40
CELL_WIDTH = 15


def reference(sheet: Any, row: int, column: int, values: Any) -> Formula:
    """To one cell, or with a 2-D array of values to the cells that begin there."""
    from xlsxwriter.utility import xl_rowcol_to_cell

    start = f"{sheet.name}!{xl_rowcol_to_cell(row, column, True, True)}"
    if not isinstance(values, np.ndarray):
        return Formula(start, values)
    if not values.size:
        return formula(0)
    end = xl_rowcol_to_cell(row + values.shape[0] - 1, column + values.shape[1] - 1, True, True)
    return Formula(f"{start}:{end}", np.array(values.ravel().tolist()))


def write(book: Book, sheet: Any, row: int, column: int, content: Any, **style: Any) -> Formula:
    """Put a constant or a formula in a cell, and give the reference to it."""
    if not isinstance(content, Formula):
        content = content if isinstance(content, str) else float(content)
        book.put(sheet, row, column, content, **style)
        return reference(sheet, row, column, content)
    value: str | float
    if isinstance(content.value, str):
        value = str(content.value)
    else:
        value = float(content.value)
    stored = "#VALUE!" if isinstance(value, float) and math.isnan(value) else value
    sheet.write_formula(row, column, content.text.replace(f"{sheet.name}!$", "$"), book.style(**style), stored)
    return reference(sheet, row, column, value)


@dataclass(frozen=True, eq=False)
class Cells:
    """A table's body."""

    sheet: Any
    top: int
    values: np.ndarray

    def cell(self, row: int, column: int) -> Formula:
        return reference(self.sheet, self.top + row, 1 + column, self.values[row, column])

    def row(self, row: int, start: int = 0, stop: int | None = None) -> Formula:
        return reference(self.sheet, self.top + row, 1 + start, self.values[row : row + 1, start:stop])

    def column(self, column: int) -> Formula:
        return reference(self.sheet, self.top, 1 + column, self.values[:, column : column + 1])

    def __len__(self) -> int:
        return len(self.values)


class Page:
    def __init__(self, book: Book, name: str, purpose: str) -> None:
        self._book = book
        self.sheet = book.sheet(name)
        self._row = 2
        self.sheet.set_column(0, 0, LABEL_WIDTH)
        self.sheet.set_column(1, 1000, CELL_WIDTH)
        self.sheet.freeze_panes(0, 1)
        self.sheet.set_landscape()
        self.sheet.fit_to_pages(0, 0)
        self.sheet.protect(options={"format_columns": True, "format_rows": True})
        book.put(self.sheet, 0, 0, name, **TITLE)
        book.put(self.sheet, 1, 0, purpose, font_color=MUTED)
        self.sheet.set_row(0, 24)

    def table(self, title: str, headers: Sequence[str], labels: Sequence[str], rows: Any) -> Cells:
        """`rows` hold numbers, texts or formulas."""
        book = self._book
        top = self._row + 2
        for column, header in enumerate([title, *headers]):
            look = {"align": "right"} if column else {"font_color": ACCENT}
            book.put(self.sheet, top - 1, column, header, **HEADER | look)
        tallest = max([height_of(title, LABEL_WIDTH - 3), *(height_of(h, CELL_WIDTH - 3) for h in headers)])
        self.sheet.set_row(top - 1, tallest + 3)
        values = np.empty((len(labels), len(headers)), dtype=object)
        self._row = top
        for place, (label, contents) in enumerate(zip(labels, rows, strict=True)):
            values[place] = self._line(label, contents)
        return Cells(self.sheet, top, values)

    def more(self, label: str, contents: Any) -> Cells:
        """Another row at the foot of the last table, which may refer to the rows above it."""
        values = np.empty((1, len(contents)), dtype=object)
        values[0] = self._line(label, contents)
        return Cells(self.sheet, self._row - 1, values)

    def one(self, label: str, content: Any) -> Formula:
        """A single named value."""
        self._row += 1
        return self.more(label, [content]).cell(0, 0)

    def _line(self, label: str, contents: Any) -> list[Any]:
        row = self._row
        self._row = self._row + 1
        self._book.put(self.sheet, row, 0, label, text_wrap=True)
        self.sheet.set_row(row, height_of(label, LABEL_WIDTH) + 1)
        return [write(self._book, self.sheet, row, 1 + c, cell, **_look(cell)).value for c, cell in enumerate(contents)]


def _look(content: Any) -> dict[str, str]:
    if isinstance(content, str | Formula):
        return {}
    return {"num_format": number_format(float(content), 6)}
