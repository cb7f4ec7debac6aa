"""Apply the user's corrections and added rows to a table's cells."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.common.records import Flags
from core.importing.cells import CellColumn, CellTable, Problem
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
    nowhere = np.full(len(table), -1)
    for header in dict.fromkeys(header for row in added for header in row if header not in table.headers):
        blanks = np.full(len(table), BLANK), np.full(len(table), np.nan)
        columns.append(CellColumn(header, (header,), "added row 1", *blanks, nowhere))
    for index, column in enumerate(columns):
        codes, numbers = _coded(table, [row.get(column.header) for row in added])
        places = np.r_[column.places, np.full(len(added), -1)]
        columns[index] = replace(
            column, codes=np.r_[column.codes, codes], numbers=np.r_[column.numbers, numbers], places=places
        )
    no = np.zeros(len(added), dtype=bool)
    return replace(
        table,
        columns=tuple(columns),
        lines=np.r_[table.lines, -1 - np.arange(len(added))],
        hidden=np.r_[table.hidden, no],
        overfull=np.r_[table.overfull, no],
        stacked_from=table.stacked_from and table.stacked_from + ("",) * len(added),
    )


def _rows_under(table: CellTable, correction: Correction) -> tuple[Flags, int] | None:
    rows = table.lines == correction.line
    if correction.header in table.headers:
        return rows, table.headers.index(correction.header)
    if correction.header in table.stacked_from:
        return rows & (np.array(table.stacked_from) == correction.header), table.headers.index(table.stacked_headers[1])
    return None


def with_corrections(table: CellTable, corrections: Sequence[Correction]) -> CellTable:
    """A correction to a stacked result is kept under the header that its cell has in the file."""
    columns = list(table.columns)
    problems: list[Problem] = []
    for correction, code, number in zip(corrections, *_coded(table, [c.value for c in corrections]), strict=True):
        found = _rows_under(table, correction)
        if found is None or not found[0].any():
            continue
        rows, index = found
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
        rows[row] |= table.row_key(row) in parts
    return rows
