"""Text files (csv, tsv, txt) and cells pasted from a spreadsheet."""

import csv
import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.importing.readers.lone_quotes import has_lone_quote, with_lone_quotes_escaped
from core.importing.workbook import BLANK, MOST_ROWS, NUMBER, Sheet, SheetBuilder, check_size

# What Windows and spreadsheets save, with the name that the user is shown.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1256": "Arabic",
    "gb18030": "Chinese (simplified)",
    "cp950": "Chinese (traditional)",
    "cp932": "Japanese",
    "cp949": "Korean",
}
# A Western file whose only accents are ³, ° and µ is easily taken for cp1250 or cp950, so those must be asked for.
_DETECTED = [
    *(name for name in ENCODINGS if name not in ("cp1250", "cp950")),
    "utf-8-sig",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
]
# A number that means the same in every locale and loses nothing as a float: not 3.592, 007 or 1.10.
_PLAIN = re.compile(r"-?(?![1-9]\d{0,2}\.\d{3}$)(?:0|[1-9]\d{0,14})(?:\.\d{0,20}[1-9])?", re.ASCII)
_GUARDED = re.compile('="[^"]*"')
_LONE_QUOTE = re.compile(r'([,;\t|])"(?=\1)')
_LONGEST_LINE = 1_000_000
_FIELDS_AT_ONCE = 100_000
_LINE = re.compile(r"[^\r\n]*(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding in which it was read."""
    import chardet

    if encoding is None:
        found = chardet.detect(data, max_bytes=len(data), include_encodings=_DETECTED, compat_names=False)
        encoding = found["encoding"]
    if encoding is None:
        raise InputError("is not a spreadsheet or a text table.")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError):
        raise InputError(f"cannot be read as {encoding} text: choose another encoding, or save it as UTF-8.") from None


def _lines(text: str) -> Iterator[str]:
    for line in _LINE.finditer(text):
        if line.end() - line.start() > _LONGEST_LINE:
            raise InputError(f"has a line of more than {_LONGEST_LINE:,} characters, so it is not a table.")
        yield line[0].rstrip(" \r\n") + "\n"


def _separator(text: str) -> str:
    import clevercsv

    sample = "".join(line[:2000].rstrip("\n") + "\n" for line in islice(filter(str.strip, _lines(text[:200_000])), 50))
    sample = _LONE_QUOTE.sub(r"\1x", sample.replace("\0", ""))
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    return dialect.delimiter if dialect and dialect.delimiter else " "


def _read_field(sheet: SheetBuilder, field: str) -> tuple[int, float]:
    """Its code and its number. Exports write ="007" to keep Excel from changing a value."""
    if '"' in field and _GUARDED.fullmatch(field):
        field = field[2:-1]
    if _PLAIN.fullmatch(field):
        return NUMBER, float(field)
    return sheet.text_code(field), math.nan


def add_field(sheet: SheetBuilder, row: int, column: int, field: str) -> None:
    code, number = _read_field(sheet, field)
    if code != BLANK:
        sheet.add(row, column, code, number)


def _add_rows(sheet: SheetBuilder, first_row: int, widths: Sequence[int], fields: list[str]) -> None:
    """`fields` are those of the rows, end to end. Most come many times, so each distinct one is read once."""
    if not fields:
        return
    place_of: dict[str, int] = defaultdict(count().__next__)
    places = np.fromiter(map(place_of.__getitem__, fields), np.int64, len(fields))
    read = [_read_field(sheet, field) for field in place_of]
    codes = np.array([code for code, _ in read])[places]
    numbers = np.array([number for _, number in read])[places]
    rows = np.repeat(np.arange(len(widths)), widths)
    columns = np.arange(len(fields)) - (np.cumsum(widths) - widths)[rows]
    filled = codes != BLANK
    sheet.add_many(first_row + rows[filled], columns[filled], codes[filled], numbers[filled])


def read_delimited(name: str, text: str, monitor: Monitor, separator: str | None = None) -> tuple[Sheet, str]:
    """The cells, and the separator between them."""
    if hint := re.match(r'"?sep=(.)"?[,;]*(?:\r\n|\r|\n)', text):
        separator = hint[1]
        text = text[hint.end() :]
    separator = separator or _separator(text)
    if has_lone_quote(text, separator):
        text = "".join(with_lone_quotes_escaped(list(_lines(text)), separator))
    line_count = text.count("\n") or text.count("\r")
    sheet = SheetBuilder(name, [])
    widths = array("q")
    try:
        if line_count > MOST_ROWS:
            filled = filter(any, csv.reader(_lines(text), delimiter=separator, skipinitialspace=True))
            check_size(rows=sum(1 for _ in islice(filled, MOST_ROWS + 1)))
        reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
        first_row = 0
        waiting: list[str] = []
        for row, fields in enumerate(reader):
            widths.append(len(fields))
            waiting += fields
            if row % 100 == 0:
                monitor.progress(min(reader.line_num / (line_count + 1), 1))
            if len(waiting) >= _FIELDS_AT_ONCE:
                _add_rows(sheet, first_row, widths[first_row:], waiting)
                first_row = row + 1
                waiting.clear()
        _add_rows(sheet, first_row, widths[first_row:], waiting)
    except csv.Error:
        raise InputError(f"has a quotation mark out of place, or an overlong cell, in row {len(widths) + 1}.") from None
    return sheet.finish(widths=np.asarray(widths)), separator
