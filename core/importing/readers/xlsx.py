"""Excel workbooks (xlsx, xlsm).

The cells are streamed here because no library's one pass gives merges, hidden rows, percent formats and formulas
without a stored result, and each of those, if missed, is a silent misread.
"""

import posixpath
import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.importing.readers.number_formats import NumberFormat, add_formatted, read_format
from core.importing.readers.shared import DAYS_TO_1904, NOT_A_TABLE, stream
from core.importing.workbook import (
    DATE,
    DAY_ZERO,
    PERCENT,
    UNCALCULATED,
    Sheet,
    SheetBuilder,
    check_size,
    column_index,
)

# ECMA-376 part 1, 18.8.30; 27 to 36 and 50 to 58 are East Asian dates.
_BUILT_IN = dict.fromkeys([9, 10], NumberFormat(PERCENT)) | dict.fromkeys(
    [*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59)], NumberFormat(DATE)
)
_GENERAL = NumberFormat()
_LAST_COLUMN = 16384
_WORTH_COUNTING = 5_000_000
_column = lru_cache(maxsize=_LAST_COLUMN)(column_index)


class _Elements:
    """The attributes of a small part's elements, by tag and by parent/tag, without namespace prefixes."""

    def __init__(self, archive: ZipFile, part: str | None, monitor: Monitor, *wanted: str) -> None:
        self.found: dict[str, list[dict[str, str]]] = {path: [] for path in wanted}
        self._open = [""]
        if part:
            stream(archive, part, self, monitor.part(0, 0))

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        for path in (tag, f"{self._open[-1]}/{tag}"):
            if path in self.found:
                self.found[path].append({name.rpartition(":")[2]: value for name, value in attributes.items()})
        self._open.append(tag)

    def end(self, tag: str) -> None:
        self._open.pop()

    def text(self, text: str) -> None:
        pass


class _Strings:
    """The workbook's shared texts. Phonetic guides are left out."""

    def __init__(self) -> None:
        self.strings: list[str] = []
        self._text = ""
        self._reading = self._phonetic = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self._phonetic |= tag == "rPh"
        self._reading = tag == "t" and not self._phonetic

    def end(self, tag: str) -> None:
        self._reading = False
        if tag.rpartition(":")[2] == "si":
            self.strings.append(_unescaped(self._text))
            self._text = ""
            self._phonetic = False
            check_size(cells=len(self.strings))

    def text(self, text: str) -> None:
        if self._reading:
            self._text += text


class _Book(NamedTuple):
    """What every sheet needs from the workbook. `stale` says that it was saved by a program that cannot calculate."""

    strings: list[str]
    styles: dict[str, NumberFormat]
    first_day: int
    stale: bool


class _Cells:
    def __init__(self, sheet: SheetBuilder, book: _Book) -> None:
        self._sheet = sheet
        self._strings, self._styles, self._first_day, self._stale = book
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._text = ""
        self._reading = self._formula = self._stored = self._phonetic = self._inline = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "c":
            self._cell = attributes
            self._text = ""
            self._formula = self._stored = self._phonetic = self._inline = False
            place = attributes.get("r")
            if place:
                self._column = _column(place.rstrip("0123456789"))
            else:
                self._column = self._column + 1
        elif tag == "v":
            self._reading = not self._inline
            self._stored = True
        elif tag == "t":
            # Some programs write a text both as the cell's value and inline.
            if not self._inline:
                self._text = ""
            self._reading = not self._phonetic
            self._stored = self._inline = True
        elif tag == "row":
            self._row = int(attributes.get("r", self._row + 2)) - 1
            self._column = -1
            if attributes.get("hidden") in ("1", "true"):
                self._sheet.hidden_rows.append(self._row)
        elif tag == "f":
            self._formula = True
        elif tag == "rPh":
            self._phonetic = True
        elif tag == "mergeCell":
            corners = re.findall(r"([A-Z]{1,3})\$?(\d{1,7})", attributes["ref"])
            (left, top) = corners[0]
            (right, bottom) = corners[-1]
            self._sheet.merges.append((int(top) - 1, _column(left), int(bottom) - 1, _column(right)))
        elif tag == "col" and attributes.get("hidden") in ("1", "true"):
            last = min(int(attributes["max"]), _LAST_COLUMN)
            self._sheet.hidden_columns.extend(range(max(int(attributes["min"]) - 1, 0), last))
        elif ":" in tag and tag.partition(":")[0] != "xm":
            self.start(tag.rpartition(":")[2], attributes)

    def text(self, text: str) -> None:
        if self._reading:
            self._text += text

    def end(self, tag: str) -> None:
        self._reading = False
        if tag != "c" and not tag.endswith(":c"):
            return
        sheet = self._sheet
        row = self._row
        column = self._column
        text = self._text
        kind = self._cell.get("t", "n")
        if not text:
            # A formula that gives "" has a stored result, which is a blank.
            if self._formula and not (kind == "str" and self._stored):
                sheet.add(row, column, UNCALCULATED)
        elif self._formula and self._stale and text == "0":
            sheet.add(row, column, UNCALCULATED)  # such programs store a zero in place of each result
        elif self._inline:
            sheet.add_text(row, column, _unescaped(text))
        elif kind == "n":
            style = self._styles.get(self._cell.get("s", "0"), _GENERAL)
            if style.code == DATE:
                sheet.add_number(row, column, float(text) + self._first_day, DATE)
            elif style.unit:
                add_formatted(sheet, row, column, float(text), style)
            else:
                sheet.add_number(row, column, float(text), style.code)
        elif kind == "s":
            sheet.add_text(row, column, self._strings[int(text)])
        elif kind == "b":
            sheet.add_text(row, column, "TRUE" if text == "1" else "FALSE")
        elif kind == "d" and "-" in text:
            sheet.add(row, column, DATE, (datetime.fromisoformat(text[:19]) - DAY_ZERO) / timedelta(days=1))
        else:
            sheet.add_text(row, column, _unescaped(text))


def _unescaped(text: str) -> str:
    if "_x00" in text:
        return re.sub(r"_x(00[0-9A-Fa-f]{2})_", lambda code: chr(int(code[1], 16)), text)
    return text


def _part_key(name: str) -> str:
    """Part names are URIs, and their case does not matter (ECMA-376 part 2, 6.2.2)."""
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()


def _links(archive: ZipFile, part: str, monitor: Monitor) -> dict[str, tuple[str, str]]:
    """By id, the kind of each part that `part` refers to, and its name in the archive."""
    stored = {_part_key(name): name for name in archive.namelist()}
    folder, name = posixpath.split(part.replace("\\", "/"))
    listing = stored.get(_part_key(posixpath.join(folder, "_rels", f"{name}.rels")))
    links = {}
    for link in _Elements(archive, listing, monitor, "Relationship").found["Relationship"]:
        target = _part_key(posixpath.join(folder, link["Target"]))
        links[link["Id"]] = (link["Type"].rpartition("/")[2], stored.get(target, target))
    return links


def _styles(archive: ZipFile, part: str | None, monitor: Monitor) -> dict[str, NumberFormat]:
    found = _Elements(archive, part, monitor, "numFmts/numFmt", "cellXfs/xf").found
    own = {int(entry["numFmtId"]): read_format(entry["formatCode"]) for entry in found["numFmts/numFmt"]}
    formats = _BUILT_IN | own
    return {str(i): formats.get(int(style.get("numFmtId", 0)), _GENERAL) for i, style in enumerate(found["cellXfs/xf"])}


def _count_first(archive: ZipFile, part: str, monitor: Monitor) -> None:
    """Refuse an oversized sheet from a count of its tags, which takes a fiftieth of the time of reading it."""
    rows = cells = 0
    with archive.open(part) as source:
        while chunk := source.read(1 << 20):
            chunk = chunk.replace(b"<v></v>", b"")
            rows += sum(b"</v>" in row or b"</is>" in row for row in chunk.split(b"</row>")[:-1])
            cells += chunk.count(b"</v>") + chunk.count(b"</is>")
            check_size(rows=rows, cells=cells)
            monitor.check()


def read_xlsx(archive: ZipFile, monitor: Monitor) -> list[Sheet]:
    main = dict(_links(archive, "", monitor).values()).get("officeDocument")
    if main is None or main.endswith(".bin"):
        raise InputError(NOT_A_TABLE)
    book = _Elements(archive, main, monitor, "sheet", "workbookPr", "calcPr").found
    if not book["sheet"]:
        raise InputError(NOT_A_TABLE)
    links = _links(archive, main, monitor)
    parts = {kind: part for kind, part in links.values() if part in archive.namelist()}
    # A module of macros is listed as a sheet with no part.
    listed = [entry for entry in book["sheet"] if entry.get("id")]
    entries = [(entry, links[entry["id"]][1]) for entry in listed if links[entry["id"]][0] == "worksheet"]
    sizes = [archive.getinfo(part).file_size for _, part in entries]
    for (_, part), size in zip(entries, sizes, strict=True):
        if size > _WORTH_COUNTING:
            _count_first(archive, part, monitor)

    strings = _Strings()
    if "sharedStrings" in parts:
        stream(archive, parts["sharedStrings"], strings, monitor.part(0, 0.05))
    styles = _styles(archive, parts.get("styles"), monitor)
    first_day = DAYS_TO_1904 * any(entry.get("date1904") in ("1", "true") for entry in book["workbookPr"])
    stale = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in book["calcPr"])
    shared = _Book(strings.strings, styles, first_day, stale)
    sheets: list[Sheet] = []
    done = 0.05
    for (entry, part), size in zip(entries, sizes, strict=True):
        sheet = SheetBuilder(entry["name"], sheets)
        share = 0.95 * size / max(sum(sizes), 1)
        stream(archive, part, _Cells(sheet, shared), monitor.part(done, done + share))
        sheets.append(sheet.finish(hidden=entry.get("state", "visible") != "visible"))
        done += share
    return sheets
