"""Tables as text that a spreadsheet will read: csv files and the clipboard."""

import csv
import io
from collections.abc import Iterable, Sequence

from core.figures.figure import Cell, Table


def _harmless(cell: Cell, decimal: str) -> Cell:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(cell, float):
        return f"{cell:.15g}".replace(".", decimal) if cell == cell else None
    is_formula = isinstance(cell, str) and len(cell.strip()) > 1 and cell.lstrip()[0] in "=+-@"
    return f"'{cell}" if is_formula else cell


def _text(rows: Iterable[Sequence[Cell]], delimiter: str, decimal: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([_harmless(cell, decimal) for cell in row] for row in rows)
    return text.getvalue()


def csv_bytes(table: Table, decimal: str = ".") -> bytes:
    """With the byte-order mark by which Excel knows UTF-8. Where the `decimal` mark is a comma, Excel expects ";"."""
    rows = [table.headers, *table.rows]
    text = _text(rows, ";", ",") if decimal == "," else _text(rows, ",", ".")
    return text.encode("utf-8-sig")


def clipboard_text(rows: Iterable[Sequence[Cell]], decimal: str = ".") -> str:
    return _text(rows, "\t", decimal)
