"""OpenDocument spreadsheets (ods)."""

from datetime import datetime, timedelta
from zipfile import ZipFile

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.importing.readers.number_formats import NumberFormat, add_formatted, format_shown_by
from core.importing.readers.shared import PROTECTED, stream
from core.importing.workbook import DATE, DAY_ZERO, PERCENT, UNCALCULATED, Sheet, SheetBuilder, check_size

_CELLS = ("table:table-cell", "table:covered-table-cell")
_SPACES = {"text:s": " ", "text:tab": " ", "text:line-break": "\n"}
# Comments, text boxes and other drawings lie over a cell, and are no part of it.
_OVERLAYS = ("office:annotation", "draw:", "dr3d:")
_LAST_ROW = 1 << 20
_LAST_COLUMN = 1 << 14


class _Content:
    def __init__(self, monitor: Monitor) -> None:
        self.sheets: list[Sheet] = []
        self._monitor = monitor
        self._sheet = SheetBuilder("", [])
        self._row = self._column = self._row_count = self._declared_columns = self._overlays = 0
        self._cell: dict[str, str] = {}
        self._lines: list[str] = []
        self._reading = False
        self._style = self._table_style = ""
        self._hidden_styles: set[str] = set()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.startswith(_OVERLAYS):
            self._overlays += 1
        if self._overlays:
            return
        hidden = attributes.get("table:visibility", "visible") != "visible"
        if tag in _CELLS:
            self._cell = attributes
            self._lines = []
        elif tag == "text:p":
            self._lines.append("")
            self._reading = True
        elif tag in _SPACES:
            self.text(_SPACES[tag])
        elif tag == "table:table-row":
            self._column = 0
            self._row_count = int(attributes.get("table:number-rows-repeated", 1))
            if hidden:
                self._sheet.hidden_rows.extend(range(self._row, min(self._row + self._row_count, _LAST_ROW)))
        elif tag == "table:table-column":
            first = self._declared_columns
            self._declared_columns += int(attributes.get("table:number-columns-repeated", 1))
            if hidden:
                self._sheet.hidden_columns.extend(range(first, min(self._declared_columns, _LAST_COLUMN)))
        elif tag == "table:table":
            self._sheet = SheetBuilder(attributes.get("table:name", "Sheet"), self.sheets)
            self._row = self._declared_columns = 0
            self._table_style = attributes.get("table:style-name", "")
        elif tag == "style:style":
            self._style = attributes.get("style:name", "")
        elif tag == "style:table-properties" and attributes.get("table:display") == "false":
            self._hidden_styles.add(self._style)

    def text(self, text: str) -> None:
        if self._reading and not self._overlays:
            self._lines[-1] += text

    def end(self, tag: str) -> None:
        if tag.startswith(_OVERLAYS):
            self._overlays -= 1
        elif self._overlays:
            return
        elif tag == "text:p":
            self._reading = False
        elif tag in _CELLS:
            repeats = int(self._cell.get("table:number-columns-repeated", 1))
            if tag == _CELLS[0]:
                self._keep_cell(repeats)
            self._column += repeats
        elif tag == "table:table-row":
            self._row += self._row_count
        elif tag == "table:table":
            self.sheets.append(self._sheet.finish(hidden=self._table_style in self._hidden_styles))

    def _keep_cell(self, repeats: int) -> None:
        cell = self._cell
        sheet = self._sheet
        down, across = (int(cell.get(f"table:number-{what}-spanned", 1)) - 1 for what in ("rows", "columns"))
        if down or across:
            sheet.merges.append((self._row, self._column, self._row + down, self._column + across))
        kind = cell.get("office:value-type")
        if cell.get("calcext:value-type") == "error":
            kind = "error"
        text = "\n".join(self._lines) or cell.get("office:string-value", "")
        if kind is None and not self._lines and "table:formula" in cell:
            shown = NumberFormat(UNCALCULATED)
            number = 0.0
        elif kind in ("float", "currency", "percentage"):
            shown = NumberFormat(PERCENT) if kind == "percentage" else format_shown_by(text)
            number = float(cell["office:value"])
        elif kind == "date":
            shown = NumberFormat(DATE)
            number = (datetime.fromisoformat(cell["office:date-value"][:19]) - DAY_ZERO) / timedelta(1)
        elif text.strip():
            shown = None
            number = 0.0
        else:
            return
        check_size(self._row_count, repeats, self._row_count * repeats)
        for row in range(self._row, self._row + self._row_count):
            if row > self._row:
                self._monitor.check()
            for column in range(self._column, self._column + repeats):
                if shown is None:
                    sheet.add_text(row, column, text)
                else:
                    add_formatted(sheet, row, column, number, shown)


def read_ods(archive: ZipFile, monitor: Monitor) -> list[Sheet]:
    names = archive.namelist()
    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(PROTECTED)
    content = _Content(monitor)
    stream(archive, "content.xml", content, monitor)
    return content.sheets
