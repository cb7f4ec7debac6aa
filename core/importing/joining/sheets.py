"""Choose the sheets that make one table: that of the mixes, and those of their results."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.importing.cells import NO_CELL, CellColumn, CellTable, Problem, on_sheet
from core.importing.finding.ages_once import with_ages_filled_down
from core.importing.finding.heading import lettered_specimens
from core.importing.finding.layout import Layout, find_table, glance
from core.importing.headers import Header, read_header, read_parts
from core.importing.joining.keys import Link, find_link, mix_keys
from core.importing.joining.merging import join
from core.importing.lexicon import Kind
from core.importing.named_tests import is_bare_value, with_a_column_for_each_test
from core.importing.workbook import NUMBER, Workbook

_RECIPE_GROUPS = ("binder", "water", "aggregate", "admixture", "total", "ratio")


def read_table(workbook: Workbook, layout: Layout, monitor: Monitor = SILENT, *, gather: bool = True) -> CellTable:
    """The table that `layout` points at, joined to the sheets that it names, or else to those that belong to it.

    Without `gather`, no age is filled down, and a list whose rows name their tests keeps its one column of values.
    """

    def read(where: Layout) -> CellTable:
        table = find_table(workbook, where, monitor)
        return with_a_column_for_each_test(with_ages_filled_down(table)) if gather else table

    first = read(layout)
    table = first
    if layout.joined is not None:
        table = _join_named([first, *(read(Layout(sheet=name)) for name in layout.joined if name != first.sheet)])
    elif len(workbook.sheets) > 1 and len(first):
        others = [read(Layout(sheet=name)) for name in _sheets_to_try(workbook, first, monitor)]
        table = _join_found(first, [other for other in others if len(other)])
    return _with_rivals_named(table, first.rivals)


def _with_rivals_named(table: CellTable, rivals: Sequence[str]) -> CellTable:
    read = [sheet.name for sheet in table.source_sheets]
    others = ", ".join(f"“{name}”" for name in rivals if name not in read)
    if not others:
        return table
    corner = table.cell_range.partition(":")[0]
    message = f"Only the sheet “{table.sheet}” is read. There are also mixes on {others}."
    if table.joined:
        corner = on_sheet(table.sheet, corner)
        message = f"Only the mixes of “{table.sheet}” are read. There are also mixes on {others}."
    return replace(table, problems=(*table.problems, Problem(corner, message, "doubt", remedy="reading")))


def _headers(table: CellTable) -> list[Header]:
    """A note or an earlier prediction says nothing, whatever test or age its header names."""
    headers = [read_parts(column.parts) for column in table.columns]
    return [Header(header.stem) if header.says("unused") else header for header in headers]


def _recipe_size(headers: Sequence[Header]) -> int:
    lettered = lettered_specimens([header.stem for header in headers])
    return sum(header.group in _RECIPE_GROUPS for place, header in enumerate(headers) if place not in lettered)


def _tests(table: CellTable) -> set[tuple[str, float | None]]:
    """The meaning and age of each column of results."""
    return {(header.candidates[0], header.age) for header in _headers(table) if header.group == "result"}


def _sheets_to_try(workbook: Workbook, first: CellTable, monitor: Monitor) -> list[str]:
    """The visible ones that have results and less of a recipe than `first`, or more of a recipe."""
    size = _recipe_size(_headers(first))
    names = []
    for sheet in workbook.sheets:
        if sheet.name == first.sheet or sheet.hidden or not sheet.codes.size:
            continue
        headers = glance(sheet, monitor).headers
        said = (*headers, read_header(sheet.name))
        has_results = any(header.group == "result" or header.age or is_bare_value(header) for header in said)
        if headers and (_recipe_size(headers) > size or (has_results and _recipe_size(headers) < size)):
            names.append(sheet.name)
    return names


def _join_named(tables: list[CellTable]) -> CellTable:
    mixes = max(tables, key=lambda table: _recipe_size(_headers(table)))
    linked = []
    for table in tables:
        if table is mixes:
            continue
        link = find_link(mixes, table) if len(table) else None
        if link is None:
            raise InputError(_no_link(mixes, table), "joined")
        linked.append((_with_sheet_name(table), link))
    return join(mixes, linked) if linked else mixes


def _join_found(first: CellTable, others: list[CellTable]) -> CellTable:
    size = _recipe_size(_headers(first))
    # A sheet of results may repeat w/b or the cement; a fuller recipe elsewhere then shows it for what it is.
    fuller = [table for table in others if _recipe_size(_headers(table)) > 2 * size and find_link(table, first)]
    mixes = max(fuller, key=lambda table: _recipe_size(_headers(table)), default=first)
    size = _recipe_size(_headers(mixes))
    results = [_with_sheet_name(table) for table in (first, *others) if 2 * _recipe_size(_headers(table)) < size + 1]
    results = [table for table in results if table.sheet != mixes.sheet and _tests(table)]
    linked: list[tuple[CellTable, Link]] = []
    notices = []
    for table in sorted(results, key=_count_numbers, reverse=True):
        link = find_link(mixes, table)
        if link is None:
            if _would_be_missed(table, mixes):
                notices.append(_notice(table, f"{_no_link(mixes, table)} Its results are not read."))
        elif earlier := _repeated_sheet(table, link, mixes, linked):
            notices.append(_notice(table, f"“{table.sheet}” is not read: it gives the tests of “{earlier}” again."))
        else:
            linked.append((table, link))
    if not linked:
        return replace(first, problems=(*first.problems, *notices))
    order = [table.sheet for table in (first, *others)]
    joined = join(mixes, sorted(linked, key=lambda pair: order.index(pair[0].sheet)))
    return replace(joined, problems=(*joined.problems, *notices))


def _would_be_missed(table: CellTable, mixes: CellTable) -> bool:
    """Whether a sheet that cannot be joined is a list of results, of a test that the mixes' sheet lacks."""
    unread = {meaning for meaning, _ in _tests(table)} - {meaning for meaning, _ in _tests(mixes)} - {"other_result"}
    is_list = any(header.says_only("label") for header in _headers(table)) or _count_numbers(table) >= len(table)
    return bool(unread) and is_list and _count_numbers(table) > 0


def _no_link(mixes: CellTable, results: CellTable) -> str:
    return (
        f"“{results.sheet}” cannot be joined to “{mixes.sheet}”: they need a column of mix names in common, "
        f"with one row for each mix on “{mixes.sheet}”."
    )


def _notice(table: CellTable, message: str) -> Problem:
    cell = on_sheet(table.sheet, table.columns[0].header_cell)
    return Problem(cell, message, "doubt", remedy="reading", topic="passed over")


def _count_numbers(table: CellTable) -> int:
    """In its columns of results."""
    results = [cells for cells, header in zip(table.columns, _headers(table), strict=True) if header.group == "result"]
    return sum(int((table.lexicon.kinds(cells.codes) == Kind.NUMBER).sum()) for cells in results)


def _contents(table: CellTable) -> set[tuple[str, ...]]:
    return {tuple(table.text(row, column) for column in range(len(table.columns))) for row in range(len(table))}


def _repeated_sheet(table: CellTable, link: Link, mixes: CellTable, linked: list[tuple[CellTable, Link]]) -> str:
    """The sheet of which `table` is a copy or a summary, or "". Reading both would count each specimen twice."""
    names = set(mix_keys(table, link.results))
    new_tests = _tests(table)
    for other, column in [(mixes, link.mixes), *((other, its_link.results) for other, its_link in linked)]:
        if other.headers == table.headers:
            if 2 * len(_contents(table) & _contents(other)) > len(table):
                return other.sheet
        elif _count_numbers(other) and 2 * len(names & set(mix_keys(other, column))) > len(names):
            for meaning, age in _tests(other):
                new_tests -= {test for test in new_tests if test[0] == meaning and (not age or test[1] in (age, None))}
            if not new_tests:
                return other.sheet
    return ""


def _with_sheet_name(table: CellTable) -> CellTable:
    """A sheet called "RCPT" or "56 days" says what its headers leave out."""
    title = read_header(table.sheet)
    headers = _headers(table)
    columns = list(table.columns)
    lettered = lettered_specimens(table.headers)
    names_test = title.group == "result" and title.candidates != ("other_result",)
    for index, header in enumerate(headers):
        is_bare = is_bare_value(replace(header, unit=None)) or index in lettered
        is_bare |= not header.candidates and (bool(header.age) or _is_numbered_specimen(header))
        if names_test and is_bare:
            name = f"{table.sheet} {columns[index].header}"
            columns[index] = replace(columns[index], header=name, parts=(name,))
    headers = _headers(replace(table, columns=tuple(columns)))
    if title.age and not any(header.age or header.candidates == ("age",) for header in headers):
        cells = np.full(len(table), NUMBER), np.full(len(table), title.age), np.full(len(table), NO_CELL)
        columns.append(CellColumn("Age (days)", ("Age (days)",), columns[0].header_cell, *cells))
        message = f"“Age (days)” is taken from the name of the sheet “{table.sheet}”."
        problem = Problem(columns[0].header_cell, message, "changed", None, len(columns) - 1)
        table = replace(table, problems=(*table.problems, problem))
    return replace(table, columns=tuple(columns))


def _is_numbered_specimen(header: Header) -> bool:
    """Such as "Specimen 2", "2" or "Mean", which holds readings, whereas "Specimen" names them."""
    words = header.stem.split()
    if header.says_only("mean"):
        return True
    return bool(words) and len(words[-1]) == 1 and (len(words) == 1 or header.says("specimen"))
