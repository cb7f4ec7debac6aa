"""The tables of a web page. Many laboratory systems export one under the name of an xls file."""

import re
from html.parser import HTMLParser

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.importing.readers.delimited import add_field
from core.importing.workbook import MOST_COLUMNS, MOST_ROWS, Sheet, SheetBuilder

_MARKUP = re.compile(
    r"\s*<(?:!doctype|!--|\?xml|(?:html|head|meta|body|div|table|style|title|h\d|p|center)[\s>])", re.I
)
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_CHUNK = 1 << 16


def is_markup(text: str) -> bool:
    return bool(_MARKUP.match(text[:1000]))


def _span(text: str | None, most: int) -> int:
    if text and text.strip().isdecimal():
        return min(max(int(text), 1), most)
    return 1


class _Table:
    """Lays cells out as a browser does: each goes in the next place that no cell from a row above covers."""

    def __init__(self, sheet: SheetBuilder) -> None:
        self.sheet = sheet
        self.pieces: list[str] | None = None
        self._row = -1
        self._column = 0
        self._next_column = 0
        self._covered_to_row: dict[int, int] = {}

    def start_row(self) -> None:
        self.end_cell()
        self._row += 1
        self._next_column = 0

    def start_cell(self, attributes: dict[str, str | None]) -> None:
        self.end_cell()
        self._row = max(self._row, 0)
        self._column = self._next_column
        while self._covered_to_row.get(self._column, -1) >= self._row:
            self._column += 1
        bottom = self._row + _span(attributes.get("rowspan"), MOST_ROWS) - 1
        self._next_column = self._column + _span(attributes.get("colspan"), MOST_COLUMNS)
        right = self._next_column - 1
        if bottom > self._row:
            self._covered_to_row |= dict.fromkeys(range(self._column, self._next_column), bottom)
        if bottom > self._row or right > self._column:
            self.sheet.merges.append((self._row, self._column, bottom, right))
        self.pieces = []

    def end_cell(self) -> None:
        if self.pieces:
            add_field(self.sheet, self._row, self._column, " ".join("".join(self.pieces).split()))
        self.pieces = None


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.sheets: list[Sheet] = []
        self._open: list[_Table] = []
        self._count = 0
        self._is_raised = False
        self._is_code = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self._count += 1
            self._open.append(_Table(SheetBuilder(f"Table {self._count}", self.sheets)))
        elif tag in ("script", "style"):
            self._is_code = True
        elif tag == "sup":
            self._is_raised = True
        elif tag in ("br", "p", "div"):
            self.handle_data(" ")
        elif tag == "tr" and self._open:
            self._open[-1].start_row()
        elif tag in ("td", "th") and self._open:
            self._open[-1].start_cell(dict(attrs))

    def handle_endtag(self, tag: str) -> None:
        if tag in ("script", "style"):
            self._is_code = False
        elif tag == "sup":
            self._is_raised = False
        elif tag in ("td", "th", "tr") and self._open:
            self._open[-1].end_cell()
        elif tag == "table" and self._open:
            table = self._open.pop()
            table.end_cell()
            self.sheets.append(table.sheet.finish())

    def handle_data(self, data: str) -> None:
        if self._is_code or not self._open or self._open[-1].pieces is None:
            return
        self._open[-1].pieces.append(data.translate(_RAISED) if self._is_raised else data)

    def close(self) -> None:
        super().close()
        while self._open:
            self.handle_endtag("table")


def read_web_page(text: str, monitor: Monitor) -> list[Sheet]:
    """A sheet for each table that holds something."""
    page = _Page()
    for start in range(0, len(text), _CHUNK):
        monitor.progress(start / len(text))
        page.feed(text[start : start + _CHUNK])
    page.close()
    sheets = [sheet for sheet in page.sheets if sheet.codes.size]
    if not sheets:
        raise InputError("is a web page or XML with no table that can be read: open it in Excel and save it as xlsx.")
    return sheets
