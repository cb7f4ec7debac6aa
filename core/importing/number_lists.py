"""A few numbers typed into one field, or a small block of cells pasted into it."""

import re
from collections.abc import Sequence

from core.common.errors import InputError
from core.concrete.units import factor, pretty
from core.importing.numbers import parse_typed, read_number

MOST_CHARACTERS = 20_000


def _cells(line: str) -> list[str]:
    """One comma between digits is a decimal mark; any other comma, and any gap, parts two numbers."""
    if "\t" in line:
        return [cell.strip() for cell in line.split("\t") if cell.strip()]
    if (whole := read_number(line.strip())) and whole.unit:
        return [line.strip()]
    parts = re.split(r"[\s;，、]+|,\s|,$", line.strip())
    pieces = (part.split(",") if part.count(",") + part.count(".") > 1 else [part] for part in parts)
    return [cell for piece in pieces for cell in piece if cell]


def _is_words(cells: Sequence[str]) -> bool:
    """A heading begins with a letter, as "Depth (mm)" does, and none of its cells is a number."""
    return cells[0][0].isalpha() and not any(read_number(cell) for cell in cells)


def read_cells(text: str) -> list[list[str]]:
    """The cells of each line, without blank lines and without headings above the lines or in front of them."""
    if len(text) > MOST_CHARACTERS:
        raise InputError("That is too much text: paste only the readings.")
    lines = [cells for line in text.splitlines() if (cells := _cells(line))]
    while len(lines) > 1 and _is_words(lines[0]):
        del lines[0]
    while lines and all(len(cells) > 1 and _is_words(cells[:1]) for cells in lines):
        lines = [cells[1:] for cells in lines]
    return lines


def as_numbers(cells: Sequence[str], near: float, unit: str | None = None) -> list[float]:
    """`near` is a typical value, which settles 1,250. A cell may carry a unit that converts to `unit`."""
    values = []
    for cell in cells:
        reading = read_number(cell)
        value = parse_typed(cell, near=near if "," in cell else None)
        if unit and reading and reading.unit and not reading.trimmed and (by := factor(reading.unit, unit)):
            value = reading.value * by
        if value is None:
            raise InputError(f"“{cell[:30]}” is not a number{f' in {pretty(unit)}' if unit else ''}.")
        values.append(value)
    return values


def read_list(text: str, near: float, unit: str | None = None) -> list[float]:
    """One row or one column. A second column may be specimen numbers, so it is never read as more values."""
    lines = read_cells(text)
    if len(lines) > 1 and any(len(cells) > 1 for cells in lines):
        raise InputError("Paste one row or one column of values, with no numbering beside them.")
    return as_numbers([cell for cells in lines for cell in cells], near, unit)


def read_series(text: str) -> list[list[str]]:
    """The cells of one or two series, whether they run down the columns or along the rows."""
    lines = read_cells(text)
    if len(lines) == 1 or (len(lines) == 2 and any(len(cells) > 2 for cells in lines)):
        return lines
    if len({len(cells) for cells in lines}) > 1:
        usual = max(map(len, lines), key=[len(cells) for cells in lines].count)
        odd = next(cells for cells in lines if len(cells) != usual)
        raise InputError(f"The line “{' '.join(odd)[:40]}” does not have as many values as the others.")
    return [list(series) for series in zip(*lines, strict=True)]
