"""Apply the user's corrections and added rows to a table's cells."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.common.records import Flags
from core.importing.cells import ADDED_HEADER_CELL, KEY_SEPARATOR, NO_CELL, CellColumn, CellTable, Problem, RowPlace
from core.importing.options import Correction, ReadOptions, Typed
from core.importing.workbook import BLANK, NUMBER


def _coded(table: CellTable, values: Sequence[Typed]) -> tuple[np.ndarray, np.ndarray]:
    numbers = np.array([np.nan if value is None or isinstance(value, str) else value for value in values], dtype=float)
    codes = np.where(np.isfinite(numbers), NUMBER, BLANK)
    texts = {index: value for index, value in enumerate(values) if isinstance(value, str)}
    if texts:
        codes[list(texts)] = table.lexicon.add(list(texts.values()))
    return codes, numbers


def with_added_rows(table: CellTable, added: Sequence[dict[str, Typed]]) -> CellTable:
    if not added:
        return table
    columns = list(table.columns)
    nowhere = np.full(len(table), NO_CELL)
    for header in dict.fromkeys(header for row in added for header in row if header not in table.headers):
        blanks = np.full(len(table), BLANK), np.full(len(table), np.nan)
        column = CellColumn(header, (header,), ADDED_HEADER_CELL, *blanks, nowhere)
        if table.may_lack_cells:
            column = replace(column, sheets=np.zeros_like(nowhere), lines=nowhere)
        columns.append(column)
    if not len(table):
        return _of_added_rows(table, columns, added)
    rows = np.r_[np.arange(len(table)), np.full(len(added), NO_CELL)]
    return _of_added_rows(table, [column.take_or_blank(rows) for column in columns], added)


def _of_added_rows(table: CellTable, columns: Sequence[CellColumn], added: Sequence[dict[str, Typed]]) -> CellTable:
    """The table with these columns, in which the added rows' cells follow those of the file."""
    count = len(table)
    filled = []
    for column in columns:
        codes, numbers = _coded(table, [row.get(column.header) for row in added])
        filled.append(
            replace(
                column,
                codes=np.r_[column.codes[:count], codes],
                numbers=np.r_[column.numbers[:count], numbers],
                places=np.r_[column.places[:count], np.full(len(added), NO_CELL)],
            )
        )
    lines = -1 - np.arange(len(added))
    places = tuple(RowPlace(table.sheet, line) for line in lines.tolist())
    no = np.zeros(len(added), dtype=bool)
    return replace(
        table,
        columns=tuple(filled),
        lines=np.r_[table.lines, lines],
        hidden=np.r_[table.hidden, no],
        overfull=np.r_[table.overfull, no],
        joined_from=table.joined_from and table.joined_from + places,
    )


def _rows_under(table: CellTable, correction: Correction, column: int) -> Flags:
    cells = table.columns[column]
    names = [sheet.name for sheet in table.joined]
    if correction.sheet:
        if correction.sheet not in names:
            return np.zeros(len(table), dtype=bool)
        return np.asarray((cells.sheets == names.index(correction.sheet)) & (cells.lines == correction.line))
    rows = table.lines == correction.line
    if table.sheet_of(column):
        # A result typed in for a mix that the sheet of results does not list.
        rows &= table.lacks(column)
        rows &= np.cumsum(rows) == 1
    return rows


def with_corrections(table: CellTable, corrections: Sequence[Correction]) -> CellTable:
    """For a table that is not stacked yet: a correction is kept under the header that its cell has in the file."""
    columns = list(table.columns)
    problems: list[Problem] = []
    for correction, code, number in zip(corrections, *_coded(table, [c.value for c in corrections]), strict=True):
        if correction.header not in table.headers:
            continue
        index = table.headers.index(correction.header)
        rows = _rows_under(table, correction, index)
        if not rows.any():
            continue
        column = columns[index]
        first = int(rows.argmax())
        old, new = (
            f"“{text}”" if text else "a blank" for text in (table.text(first, index), table.lexicon.text(code, number))
        )
        if old == new:
            change = f"confirmed {old}"
        else:
            change = f"corrected {old} to {new}"
        problems.append(table.problem("changed", rows, index, f"You {change} in “{column.header}”."))
        codes = np.where(rows, code, column.codes)
        numbers = np.where(rows, number, column.numbers)
        columns[index] = replace(column, codes=codes, numbers=numbers)
    return replace(table, columns=tuple(columns), problems=(*table.problems, *problems))


def left_out_rows(table: CellTable, options: ReadOptions) -> Flags:
    rows = np.isin(table.lines, [line for line, part in options.left_out if not part])
    parts = {key for key in options.left_out if key[1]}
    for row in np.flatnonzero(np.isin(table.lines, [line for line, _ in parts])).tolist():
        line, part = table.row_key(row)
        source, separator, place = part.partition(KEY_SEPARATOR)
        # A key with only its column, or only its row of results, covers all that has come of it since.
        rows[row] |= not parts.isdisjoint({(line, part), (line, source), (line, separator + place)})
    return rows
