"""Rearrange a table for the test that is to be predicted: a row for each of its specimens, with its own conditions."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.common.errors import InputError
from core.common.records import Flags
from core.concrete.columns import ColumnSpec
from core.concrete.units import convertible
from core.data.grouping import first_rows, row_groups
from core.importing.cells import NO_CELL, CellTable, moved
from core.importing.dataset import Dataset
from core.importing.headers import read_header, read_parts
from core.importing.names import find_name
from core.importing.options import ColumnChoice, ReadOptions
from core.importing.remembered import RememberedLayout
from core.importing.series import Series, find_series, may_be_spread
from core.importing.stacking import named_series, stack
from core.importing.workbook import BLANK


class Gathered(NamedTuple):
    """`choices`, by header, are what the rearranging has settled about the table's columns."""

    table: CellTable
    choices: dict[str, ColumnChoice]


def may_need_gathering(table: CellTable, options: ReadOptions) -> bool:
    headers = []
    for column in table.columns:
        header = read_parts(column.parts)
        if meaning := options.columns.get(column.header, ColumnChoice()).meaning:
            header = replace(header, candidates=(meaning,))
        headers.append(header)
    has_chosen_target = bool(options.target) or any(choice.role == "target" for choice in options.columns.values())
    return table.may_lack_cells or (options.gather and may_be_spread(headers, has_chosen_target=has_chosen_target))


def result_series(dataset: Dataset) -> list[Series]:
    """Every test of a table that is not stacked. The columns of a target of no known meaning pass for inputs."""
    is_unknown = any(not column.spec.known for column in dataset.with_role("target"))
    columns = [
        index
        for index, column in enumerate(dataset.columns)
        if column.role in ("target", "result") or (is_unknown and column.role == "input" and not column.spec.known)
    ]
    return find_series(dataset, [index for index in columns if not dataset.columns[index].spec.is_category])


def target_series(dataset: Dataset, found: list[Series], options: ReadOptions) -> Series | None:
    """The one that the user has named, or else that of the target column."""
    if options.target:
        return _named(dataset, found, options.target)
    for series in found:
        if options.columns.get(series.name, ColumnChoice()).role == "target":
            return series
    targets = [series for series in found if any(dataset.columns[index].role == "target" for index in series.columns)]
    return next(iter(targets), None)


def _named(dataset: Dataset, found: list[Series], name: str) -> Series | None:
    """A column's name stands for all the specimens of its age, and a test's name for all its ages."""
    assert dataset.cells is not None
    with suppress(InputError):
        column = dataset.cells.find(name)
        for series in (series for series in found if column in series.columns):
            named = series.members[series.columns.index(column)]
            if dataset.cells.columns[column].is_added:
                return series
            if named.is_mean:
                return find_series(dataset, [column])[0]
            return find_series(dataset, [member.column for member in series.members if member[1:3] == named[1:3]])[0]
        return None
    meanings = [dataset.columns[series.columns[0]].spec.meaning for series in found]
    try:
        series = found[find_name(name, [series.name for series in found], dataset.name, meanings=meanings)]
    except InputError:
        return None
    if age := read_header(name).age:
        return at_age(dataset, series, age)
    return series


def series_like(dataset: Dataset, target: ColumnSpec, layout: RememberedLayout) -> Series | None:
    """In another sheet that is not stacked, the columns of a model's result. None leaves it to one column's name."""
    headers = [column.spec.header for column in dataset.columns]
    if dataset.cells is None or dataset.cells.stacked_from or (target.header in headers and not layout.options.gather):
        return None
    found = []
    for series in result_series(dataset):
        spec = dataset.columns[series.columns[0]].spec
        is_same_test = target.meaning not in (None, "other_result") and spec.meaning == target.meaning
        if is_same_test and (spec.unit == target.unit or convertible(spec.unit, target.unit)):
            found.append(series)
    if len(found) > 1:
        known = {target.header, *layout.sources}
        found = [series for series in found if known & {series.name, *(headers[index] for index in series.columns)}]
    sources = [header for header in layout.sources if header in headers]
    if not found and len(sources) > 1:
        return named_series(dataset.cells, sources)
    if len(found) != 1:
        return None
    if target.age and found[0].members[0].age:
        return at_age(dataset, found[0], target.age)
    if len(found[0].members) > 1 or found[0].members[0].age or dataset.cells.may_lack_cells:
        return found[0]
    return None


def at_age(dataset: Dataset, series: Series, age: float) -> Series | None:
    columns = [member.column for member in series.members if member.age == age]
    return next(iter(find_series(dataset, columns)), None)


def choices_by_column(dataset: Dataset, found: list[Series], options: ReadOptions) -> dict[str, ColumnChoice]:
    """The user's choices, with what was said of a whole series said of each of its columns too."""
    choices = dict(options.columns)
    for series in found:
        said = options.columns.get(series.name, ColumnChoice()).model_dump(exclude_none=True)
        if said.get("role") == "target":
            del said["role"]
        for index in series.columns if said else ():
            header = dataset.columns[index].spec.header
            choices[header] = choices.get(header, ColumnChoice()).replace(**said)
    return choices


def focus(dataset: Dataset, series: Series, *, with_own_pairs: bool = False) -> Gathered:
    """The same rows, with each of the series' cells on one row only, and the other tests' conditions set aside.

    `with_own_pairs` sets aside the ages of its own pairs too, none of which is the age of a whole row.
    """
    table = dataset.cells
    assert table is not None
    unused = _of_other_tests(dataset, series)
    if with_own_pairs and _is_in_pairs(series):
        unused += [member.age_column for member in series.members if member.age_column is not None]
    choices = {table.headers[index]: ColumnChoice(role="ignored") for index in unused}
    others = [index for other in _other_series(dataset, series) for index in other.columns]
    added_for_others = (table.lines < 0) & _is_filled(table, others) & ~_is_filled(table, series.columns)
    table = replace(table, set_aside=frozenset(choices))
    if not table.joined:
        lacking = np.all([table.lacks(index) for index in series.columns], axis=0)
        return Gathered(replace(table, aside=added_for_others | lacking), choices)
    columns = list(table.columns)
    rows = np.arange(len(table))
    for index in series.columns:
        cells = columns[index]
        assert cells.sheets is not None
        assert cells.lines is not None
        first = first_rows(row_groups([cells.sheets.astype(float), cells.lines.astype(float)]))
        columns[index] = cells.take_or_blank(np.where((first == rows) | (cells.lines == NO_CELL), rows, NO_CELL))
    table = replace(table, columns=tuple(columns))
    lacking = np.all([table.lacks(index) for index in series.columns], axis=0)
    is_tested = np.isin(table.lines, table.lines[~lacking])
    is_further_row = is_tested | (first_rows(table.lines) != rows)
    return Gathered(replace(table, aside=added_for_others | (lacking & is_further_row)), choices)


def _is_filled(table: CellTable, columns: list[int]) -> Flags:
    return np.asarray(np.any([table.columns[index].codes != BLANK for index in columns], axis=0))


def without_aside(gathered: Gathered) -> Gathered:
    table = gathered.table
    if table.aside is None or table.aside.all():
        return gathered
    rows = np.flatnonzero(~table.aside)
    problems = tuple(moved(problem, rows, problem.column) for problem in table.problems)
    return gathered._replace(table=replace(table.take(rows), problems=problems))


def _of_other_tests(dataset: Dataset, series: Series) -> list[int]:
    """The inputs that stand on another test's sheet, or are the ages of another test alone."""
    table = dataset.cells
    assert table is not None
    own_sheets = {0, *(table.sheet_of(index) for index in series.columns)}
    columns = set()
    for index, column in enumerate(dataset.columns):
        is_of_test = column.spec.group in ("condition", None)
        if column.role == "input" and is_of_test and table.sheet_of(index) not in own_sheets:
            columns.add(index)
    for other in _other_series(dataset, series):
        paired = {member.age_column for member in other.members if member.age_column is not None}
        if other.has_own_ages:
            columns |= {index for index in paired if _is_in_pairs(series) or table.columns[index].is_added}
        elif _has_age_beside(other) and _has_age_beside(series):
            columns |= paired - {member.age_column for member in series.members}
    return sorted(columns)


def _has_age_beside(series: Series) -> bool:
    return any(member.age_column in (member.column - 1, member.column + 1) for member in series.members)


def _other_series(dataset: Dataset, series: Series) -> list[Series]:
    return [other for other in result_series(dataset) if not set(other.columns) & set(series.columns)]


def _is_in_pairs(series: Series) -> bool:
    """Rows that were added have a column of ages of their own, and count as a pair."""
    return series.has_own_ages and any(member.age_column is not None for member in series.members)


def gather(dataset: Dataset, series: Series, options: ReadOptions, *, with_ages: bool = False) -> Gathered:
    """As `focus`, and stacked if the series has several columns, or if its header's age is wanted `with_ages`."""
    table, choices = focus(dataset, series)
    with_ages = with_ages and series.members[0].age is not None and not _has_age(dataset, choices)
    if not (with_ages or (options.gather and is_spread(dataset, series, choices)) or options.stack):
        return Gathered(table, choices)
    unused = [table.headers.index(header) for header in choices]
    stacked = stack(table, series, unused, with_ages=with_ages)
    name = stacked.stacked_headers[1]
    return Gathered(stacked, choices | {name: _result_choice(dataset, series, options)})


def is_spread(dataset: Dataset, series: Series, unused: dict[str, ColumnChoice]) -> bool:
    """Whether it has several columns that can be stacked into one."""
    return len(series.members) > 1 and not _ages_would_clash(dataset, series, unused)


def _has_age(dataset: Dataset, unused: dict[str, ColumnChoice]) -> bool:
    assert dataset.cells is not None
    return any(
        column.spec.meaning == "age" and column.spec.header not in unused and not cells.is_added
        for column, cells in zip(dataset.columns, dataset.cells.columns, strict=True)
    )


def _ages_would_clash(dataset: Dataset, series: Series, unused: dict[str, ColumnChoice]) -> bool:
    """Whether each row is another test at an age of its own, with the series' columns written again beside it."""
    if not series.has_own_ages or series.members[0].age is None or not _has_age(dataset, unused):
        return False
    return any(
        column.role == "result" and column.spec.known and column.spec.known.chloride and not column.spec.age
        for column in dataset.columns
    )


def _result_choice(dataset: Dataset, series: Series, options: ReadOptions) -> ColumnChoice:
    """What the new header does not say by itself, or the user has said of the columns that it replaces."""
    spec = dataset.columns[series.columns[0]].spec
    header = read_header(series.name)
    said = options.columns.get(spec.header, ColumnChoice())
    choice = ColumnChoice(meaning=said.meaning, unit=said.unit, category=False)
    if header.candidates != (spec.meaning,):
        choice = choice.replace(meaning=spec.meaning or "")
    if header.unit is None and read_header(spec.header).unit:
        choice = choice.replace(unit=spec.unit)
    return choice
