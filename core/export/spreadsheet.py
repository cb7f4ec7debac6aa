"""Writing workbooks: text stays text, and numbers stay numbers in a format that shows them."""

import io
import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from core import __version__
from core.figures.figure import Cell, Given, Table

INK, MUTED, ACCENT, TINT, WARNING_TINT = "#1c2530", "#5d6976", "#0b6aa8", "#e1eef8", "#fdf1d6"
FONT = {"font_name": "Arial", "font_size": 10}
TITLE = {"bold": True, "font_size": 16, "font_color": ACCENT}
HEADER = {"bold": True, "bg_color": TINT, "text_wrap": True, "valign": "bottom", "bottom": 1}
WORDS = {"align": "left", "indent": 1, "text_wrap": True}
WIDEST_COLUMN = 64
PAGE_DIGITS = 135
"""The width of a page on its side."""
LINE_POINTS = 13
TALLEST_ROW = 409
ROWS_MEASURED = 2000
"""A column's width is set from so many rows."""


def number_format(value: float, digits: int = 3) -> str:
    """`digits` significant digits, with whole numbers in full, as the window shows them."""
    power = math.floor(math.log10(abs(value))) if value else 0
    if not -3 <= power <= 6:
        return f"0.{'0' * (digits - 1)}E+00"
    if power >= digits - 1 or value == round(value):
        return "0"
    return "0." + "0" * (digits - 1 - power)


def text_width(text: str) -> float:
    """In digits. A Chinese character takes two."""
    return 1.05 * (len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text))


def height_of(text: str, width: float) -> float:
    """The points that wrapped text needs in a column. LibreOffice does not work this out on opening."""
    lines = sum(math.ceil(text_width(line) / width) or 1 for line in text.splitlines())
    return min(LINE_POINTS * max(lines, 1), TALLEST_ROW)


class Book:
    """An xlsxwriter workbook in memory. `page` is its paper size, and `marks` are printed at the foot of every page."""

    def __init__(self, title: str, page: str = "A4", marks: Sequence[str] = ()) -> None:
        import xlsxwriter

        self._buffer = io.BytesIO()
        self._page = page
        self._marks = " · ".join(marks)
        self._formats: dict[tuple, Any] = {}
        self.workbook = xlsxwriter.Workbook(self._buffer, {"in_memory": True, "default_format_properties": FONT})
        self.workbook.set_properties(
            {"title": title, "status": self._marks, "comments": f"Written by Chlorcast {__version__}"}
        )

    def style(self, **properties: Any) -> Any:
        key = tuple(properties.items())
        if key not in self._formats:
            self._formats[key] = self.workbook.add_format({"valign": "top"} | properties)
        return self._formats[key]

    def sheet(self, title: str) -> Any:
        """Named as nearly `title` as Excel allows, and printed one page wide."""
        words = " ".join(re.sub(r"[\[\]:*?/\\'!\"\x00-\x1f\U00010000-\U0010ffff]", " ", title).split()) or "Sheet"
        taken = {sheet.name.lower() for sheet in self.workbook.worksheets()}
        name = words if len(words) <= 31 else words[:30] + "…"
        copy = 1
        while name.lower() in taken:
            copy += 1
            name = f"{words[:26]} {copy}"
        sheet = self.workbook.add_worksheet(name)
        sheet.set_paper(9 if self._page == "A4" else 1)
        sheet.fit_to_pages(1, 0)
        sheet.set_margins(0.5, 0.5)
        sheet.set_footer(f"&L&A&C&B{self._marks}&B&RPage &P of &N")
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return sheet

    def put(self, sheet: Any, row: int, column: int, cell: Cell, **style: Any) -> None:
        """Text is never taken for a formula, a link or markup."""
        look = self.style(**style)
        if isinstance(cell, str) and cell.startswith("<r>") and cell.endswith("</r>"):
            # xlsxwriter would copy such a string into the file as XML. In pieces, it is escaped.
            sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], look)
        elif isinstance(cell, str) and cell:
            sheet.write_string(row, column, cell, look)
        elif not isinstance(cell, str | None) and math.isfinite(cell):
            sheet.write_number(row, column, cell, look)
        elif style:
            sheet.write_blank(row, column, None, look)

    def table(self, table: Table, title: str = "", given_columns: int = 0) -> Any:
        """On a sheet of its own, with a frozen header in row 1. The first `given_columns` are shown unrounded."""
        return self.fill(self.sheet(title or table.title), table, given_columns)

    def fill(self, sheet: Any, table: Table, given_columns: int = 0) -> Any:
        """As `table`, on a sheet that was made before."""
        widths = []
        heights = {0: float(LINE_POINTS)}
        for column, header in enumerate(table.headers):
            cells = [row[column] for row in table.rows]
            widths.append(width := _column_width(header, cells[:ROWS_MEASURED]))
            heights[0] = max(heights[0], height_of(header, width - 3))
            is_text = any(isinstance(cell, str) for cell in cells[:ROWS_MEASURED])
            sheet.set_column(column, column, width)
            self.put(sheet, 0, column, header, **HEADER | (WORDS if is_text else {"align": "right"}))
            exact = table.exact or column < given_columns
            for row, cell in enumerate(cells, 1):
                if isinstance(cell, str):
                    self.put(sheet, row, column, cell, **WORDS)
                    if (height := height_of(cell, width - 2)) > heights.get(row, LINE_POINTS):
                        heights[row] = height
                elif cell is not None and math.isfinite(cell):
                    in_full = exact or isinstance(cell, Given)
                    self.put(sheet, row, column, cell, num_format="General" if in_full else number_format(cell))
        for row, height in heights.items():
            sheet.set_row(row, height + 3)
        is_wide = sum(widths) > PAGE_DIGITS
        is_named = widths[0] < 30 and any(row[0] for row in table.rows)
        sheet.freeze_panes(1, 1 if is_wide and is_named else 0)
        sheet.repeat_rows(0)
        if sum(widths) > 0.7 * PAGE_DIGITS:
            sheet.set_landscape()
            sheet.fit_to_pages(math.ceil(sum(widths) / (1.25 * PAGE_DIGITS)), 0)
        if is_wide and is_named:
            sheet.repeat_columns(0)
        return sheet

    def finish(self) -> bytes:
        self.workbook.close()
        return self._buffer.getvalue()


def _column_width(header: str, cells: Sequence[Cell]) -> float:
    longest = max((text_width(cell) for cell in cells if isinstance(cell, str)), default=0)
    word = max(map(text_width, header.split()), default=0)
    return min(max(longest, min(word, 24), min(text_width(header) / 2, 24), 9) + 3, WIDEST_COLUMN)
