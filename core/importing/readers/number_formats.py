"""What a cell's number format adds to its number: that it is a percentage or a date, or a unit."""

import re
from functools import lru_cache
from typing import NamedTuple

from core.importing.numbers import read_number
from core.importing.workbook import DATE, NUMBER, PERCENT, SheetBuilder

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[(?![hms]+\])[^\]]*\]', re.IGNORECASE)
# After the digits' places. A comma there would divide the number by a thousand, as in 0,"K".
_SUFFIX = re.compile(r'(?:[0#?]|general)((?:"[^"]*"|\\.|[_*].|[ °µΩ²³·/]|[^\x00-\x7f])+)(?:;|$)', re.IGNORECASE)
_SHOWN_NUMBER = re.compile(r"[-+−]?[\d.,'\s]+(?:[eE][-+]?\d+)?")


class NumberFormat(NamedTuple):
    """`code` is NUMBER, PERCENT or DATE. `unit` is the text shown after a NUMBER, if that spells a unit."""

    code: int = NUMBER
    unit: str = ""


def read_format(number_format: str) -> NumberFormat:
    """Of an Excel number format, such as 0.0% or 0" days"."""
    bare = _LITERAL.sub("", number_format.lower()).partition(";")[0]
    if "%" in bare:
        return NumberFormat(PERCENT)
    if re.search("[dmyhs]", bare) and bare.strip() not in ("general", "standard", "g/standard"):
        return NumberFormat(DATE)
    if suffix := _SUFFIX.search(number_format):
        return _with_suffix(_LITERAL.sub(lambda literal: literal[1] or literal[2] or "", suffix[1]))
    return NumberFormat()


def format_shown_by(text: str) -> NumberFormat:
    """That of a plain number which a spreadsheet shows as `text`."""
    if number := _SHOWN_NUMBER.match(text):
        return _with_suffix(text[number.end() :])
    return NumberFormat()


@lru_cache(maxsize=256)
def _with_suffix(suffix: str) -> NumberFormat:
    reading = read_number(f"1 {suffix}")
    if reading and reading.unit:
        return NumberFormat(NUMBER, suffix.strip())
    return NumberFormat()


def add_formatted(sheet: SheetBuilder, row: int, column: int, number: float, shown: NumberFormat) -> None:
    """A number shown with a unit is kept as if the unit had been typed, with all of its digits."""
    if not shown.unit:
        sheet.add_number(row, column, number, shown.code)
        return
    digits = f"{number:.15g}"
    if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", digits):
        digits += "0"  # In a text, the point of 1.250 might separate thousands.
    sheet.add_text(row, column, f"{digits} {shown.unit}")
