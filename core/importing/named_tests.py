"""A list in which one column names each row's test and another holds its value, as laboratory databases export."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.common.records import Flags
from core.importing.cells import NO_CELL, CellColumn, CellTable, Problem, moved
from core.importing.headers import Header, is_unit, read_header, read_parts
from core.importing.lexicon import Kind
from core.importing.wording import name_key, tidy

_MOST_TESTS = 60


class _Columns(NamedTuple):
    test: int
    value: int
    unit: int | None


def is_bare_value(header: Header) -> bool:
    """Such as "Result" or "Value", with no test and no unit."""
    return header.says("value") and header.says_only("value", "tested", "mean") and not header.unit


def with_a_column_for_each_test(table: CellTable) -> CellTable:
    """The rows stay as they are: each has a cell under its own test, and lacks one under the others."""
    found = _find_columns(table)
    if found is None:
        return table
    rows = np.arange(len(table))
    columns = [replace(column, sheets=np.zeros_like(rows), lines=table.lines) for column in table.columns]
    names = [_test_name(table, row, found) for row in rows.tolist()]
    keys = np.array([name_key(name) for name in names])
    kept = [index for index in range(len(columns)) if index not in found]
    is_read = keys == ""
    tests: list[CellColumn] = []
    for row in np.sort(np.unique(keys, return_index=True)[1]).tolist():
        if read_header(names[row]).group == "result" and names[row] not in table.headers:
            cells = columns[found.value].take_or_blank(np.where(keys == keys[row], rows, NO_CELL))
            tests.append(replace(cells, header=names[row], parts=(names[row],)))
            is_read |= keys == keys[row]
    places = {index: place for place, index in enumerate(kept)}
    problems = [moved(each, rows, None if each.column is None else places.get(each.column)) for each in table.problems]
    problems += _notices(table, found, ~is_read, len(kept))
    return replace(table, columns=(*(columns[index] for index in kept), *tests), problems=tuple(problems))


def _find_columns(table: CellTable) -> _Columns | None:
    values = [index for index, column in enumerate(table.columns) if is_bare_value(read_parts(column.parts))]
    values = [index for index in values if (table.lexicon.kinds(table.columns[index].codes) == Kind.NUMBER).any()]
    if len(values) != 1:
        return None
    tests = []
    units = []
    for index, column in enumerate(table.columns):
        codes, counts = np.unique(column.codes[column.codes >= 0], return_counts=True)
        if index in values or not 0 < len(codes) <= _MOST_TESTS:
            continue
        texts = [table.lexicon.texts[code] for code in codes.tolist()]
        if 2 * counts[[is_unit(text) for text in texts]].sum() > len(table):
            units.append(index)
        elif 2 * counts[[read_header(text).group == "result" for text in texts]].sum() > len(table):
            tests.append(index)
    if not tests:
        return None
    # A column of ages such as "28 d" holds no units.
    units = [index for index in units if not read_parts(table.columns[index].parts).candidates]
    return _Columns(tests[0], values[0], next(iter(units), None))


def _test_name(table: CellTable, row: int, columns: _Columns) -> str:
    name = tidy(table.text(row, columns.test))
    if name and columns.unit is not None and is_unit(unit := tidy(table.text(row, columns.unit))):
        return f"{name} ({unit})"
    return name


def _notices(table: CellTable, columns: _Columns, unread: Flags, first_test: int) -> list[Problem]:
    value = table.columns[columns.value]
    message = f"“{value.header}” is read as a column for each test that “{table.headers[columns.test]}” names."
    notices = [Problem(value.header_cell, message, "changed", None, first_test)]
    if unread.any():
        names = dict.fromkeys(f"“{table.text(row, columns.test)[:40]}”" for row in np.flatnonzero(unread).tolist())
        problem = table.problem(
            "unknown", unread, None, f"These tests are not known, and not read: {', '.join(names)}."
        )
        notices.append(replace(problem, topic="passed over"))
    return notices
