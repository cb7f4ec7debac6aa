"""A filled-in batch sheet, or next month's workbook, added to the open data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count, given
from core.common.records import Ints
from core.concrete.units import convertible, factor
from core.data.results import ABOVE, BELOW
from core.importing.dataset import Column, Dataset
from core.importing.dates import cast_column
from core.importing.matching import match_column, match_result, read_rows
from core.importing.mix_names import mix_names
from core.importing.options import ReadOptions, Typed
from core.importing.repeated_results import find_matches, one_to_one
from core.importing.wording import name_key
from core.importing.workbook import Workbook

Row = dict[str, Typed]


@dataclass(frozen=True)
class AddedResults:
    """
    Attributes
    ----------
    rows
        For `ReadOptions.added`.
    earlier
        By the place of one of `rows`, that of a row added before with the same name and inputs but another result.
        The new one may be its correction, or a further specimen.
    """

    rows: list[Row]
    words: str
    earlier: dict[int, int]
    result_header: str

    def question(self, options: ReadOptions) -> str:
        """What to ask if any of the rows has an `earlier` one."""
        place, earlier = next(iter(self.earlier.items()))
        old = options.added[earlier][self.result_header]
        new = self.rows[place][self.result_header]
        return (
            f"{count(len(self.earlier), 'result differs', 'results differ')} from what was added before for the same "
            f"mix and test: {_in_words(new)} where there was {_in_words(old)}.\n\n"
            "Does this sheet correct the earlier results, or is it of further specimens?"
        )

    def applied_to(self, options: ReadOptions, *, as_corrections: bool = False) -> ReadOptions:
        added = list(options.added)
        for place, row in enumerate(self.rows):
            if as_corrections and place in self.earlier:
                given_anew = {header: value for header, value in row.items() if value is not None}
                added[self.earlier[place]] = row | added[self.earlier[place]] | given_anew
            else:
                added.append(row)
        return options.replace(added=tuple(added))


def _in_words(result: Typed) -> str:
    return given(result) if isinstance(result, float) else str(result)


def with_results(dataset: Dataset, workbook: Workbook, added: Sequence[Row] = ()) -> AddedResults:
    """Rows with no result yet are left for later, and so are rows that the data has: a sheet may come twice.

    `added` are the rows that earlier sheets have added to the data.
    """
    inputs, targets, studies = (dataset.with_role(role) for role in ("input", "target", "study"))
    if not targets:
        raise InputError(f"{dataset.name} has no result column to add results to.")
    target = targets[0].spec
    study_header = studies[0].spec.header if studies else None
    sheet = read_rows(workbook, [c.spec for c in inputs], target, study_header, layout=dataset.layout, stacked=True)
    for column in sheet.columns:
        if column.role in ("input", "target") and column.spoilt.any() and sheet.cells:
            row = int(column.spoilt.argmax())
            place = sheet.columns.index(column)
            cell = sheet.cells.cell(row, place)
            text = sheet.cells.text(row, place)
            raise InputError(f"{sheet.name}, {cell}: “{text[:40]}” cannot be used, so nothing was added.")
    results = match_result(sheet, target)
    rows = np.arange(0) if results is None else np.flatnonzero(~np.isnan(results.values_or_bounds))
    taken = {column.spec.header for column in dataset.columns}
    others = {column: twin for column in dataset.with_role("result") if (twin := _same_test(sheet, column, taken))}
    has_other = np.zeros(len(sheet), dtype=bool)
    for twin in others.values():
        has_other |= ~np.isnan(twin.values_or_bounds) & (twin.spec.group == "result")
    if not rows.size and not has_other.any():
        raise InputError(f"{sheet.name} has no results under “{target.header}” yet.")
    found = {column.spec.header: cells for column in inputs if (cells := _input_cells(sheet, column))}
    lacking = [column.spec for column in inputs if column.spec.header not in found]
    if not rows.size:
        lacking = [spec for spec in lacking if spec.group != "condition"]
    for spec in lacking:
        if spec.known and spec.known.essential:
            raise InputError(f"{sheet.name} has no column for “{spec.header}”, which every row needs.")
    found |= {column.spec.header: _other_results(sheet, twin, dataset, column) for column, twin in others.items()}
    found[target.header] = [None] * len(sheet) if results is None else _result_cells(results)
    for role in ("study", "label"):
        for ours, theirs in zip(dataset.with_role(role)[:1], sheet.with_role(role), strict=False):
            found[ours.spec.header] = theirs.shown()
    found |= _dates_and_other_ages(sheet, dataset)
    known = set() if results is None else _rows_in_data(sheet, results, rows, dataset, targets[0])
    new = [{header: cells[row] for header, cells in found.items()} for row in rows if row not in known]
    tests = [column.spec.header for column in others if column.spec.group == "result"]
    beside = [
        {header: cells[row] for header, cells in found.items()} | {target.header: None}
        for row in sorted({*range(len(sheet))} - {*rows.tolist()} | known)
        if any(found[header][row] is not None for header in tests)
    ]
    if not new and not beside:
        raise InputError(f"The results of {sheet.name} are in the data already.")
    words = _added_in_words(len(new), sum(row[header] is not None for row in (*new, *beside) for header in tests))
    if known:
        words += f" {count(len(known), 'result was', 'results were')} in the data already."
    if waiting := int((~sheet.aside & ~has_other).sum() - (~has_other[rows]).sum()):
        words += f" {count(waiting, 'row has', 'rows have')} no result yet."
    if lacking:
        headers = ", ".join(f"“{spec.header}”" for spec in lacking)
        words += f" The sheet does not give {headers}: fill that in on the Data tab."
    words += "".join(f" {problem.message}" for problem in sheet.row_notices if problem.kind != "changed")
    repeated = [{header: cells[row] for header, cells in found.items()} for row in known]
    identity = [column.spec.header for column in (*inputs, *studies, *dataset.with_role("label")[:1])]
    earlier = _earlier_rows(new, added, repeated, identity, target.header)
    return AddedResults([*new, *beside], f"{words} Train again to learn from them.", earlier, target.header)


def _added_in_words(results: int, of_other_tests: int) -> str:
    if not results:
        return f"Added {count(of_other_tests, 'result')} of other tests to the data."
    if of_other_tests:
        return f"Added {count(results, 'result')} to the data, and {of_other_tests:,} of other tests."
    return f"Added {count(results, 'result')} to the data."


def _dates_and_other_ages(sheet: Dataset, dataset: Dataset) -> dict[str, list[Typed]]:
    """The cast dates, and the ages of other tests' results, under the headers that both tables have."""
    if dataset.cells is None:
        return {}
    wanted = set(dataset.cells.set_aside)
    if (cast := cast_column(dataset.cells)) is not None:
        wanted.add(dataset.cells.headers[cast])
    return {column.spec.header: column.shown() for column in sheet.columns if column.spec.header in wanted}


def _earlier_rows(
    new: Sequence[Row], added: Sequence[Row], repeated: Sequence[Row], identity: Sequence[str], header_of_result: str
) -> dict[int, int]:
    """An added row that the sheet gives again, among the `repeated`, stands as it is."""
    repeats = {_test(row, identity, header_of_result) for row in repeated}
    free = [
        place
        for place, row in enumerate(added)
        if row.get(header_of_result) is not None and _test(row, identity, header_of_result) not in repeats
    ]
    earlier = {}
    for place, row in enumerate(new):
        for other in free:
            if all(row.get(header) == added[other].get(header) for header in identity):
                earlier[place] = other
                free.remove(other)
                break
    return earlier


def _test(row: Row, identity: Sequence[str], header_of_result: str) -> tuple[Typed, ...]:
    return tuple(row.get(header) for header in (*identity, header_of_result))


def _rows_in_data(sheet: Dataset, results: Column, rows: Ints, dataset: Dataset, column: Column) -> set[int]:
    """Those of the sheet's `rows` that the data has. Only a row typed into the workbook can have been rounded."""
    if dataset.cells:
        is_added = dataset.cells.lines < 0
    else:
        is_added = np.zeros(len(dataset), dtype=bool)
    matches = find_matches(sheet, results, rows, dataset, column)
    return set(one_to_one([match for match in matches if match.is_exact or not is_added[match.table_row]]))


def _result_cells(results: Column) -> list[Typed]:
    """A bound is written as it would be typed, such as ">4000"."""
    signs = {ABOVE: ">", BELOW: "<"}
    cells: list[Typed] = []
    for value, side in zip(results.values_or_bounds.tolist(), results.sides.tolist(), strict=True):
        if side:
            cells.append(f"{signs[side]}{value:.10g}")
        else:
            cells.append(None if np.isnan(value) else value)
    return cells


def _same_test(sheet: Dataset, column: Column, headers: Collection[str]) -> Column | None:
    """The sheet's column of one of the data's other results: under its header, or else the same test at its age.

    A column that has one of the data's `headers` is not taken for any other.
    """
    spec = column.spec
    same = [other for other in sheet.columns if other.spec.header == spec.header]
    if not same and spec.age and spec.meaning not in (None, "other_result"):
        same = [other for other in sheet.columns if (other.spec.meaning, other.spec.age) == (spec.meaning, spec.age)]
        same = [other for other in same if convertible(other.spec.unit, spec.unit)]
        same = [other for other in same if other.spec.header not in headers]
    return same[0] if len(same) == 1 else None


def _other_results(sheet: Dataset, twin: Column, dataset: Dataset, column: Column) -> list[Typed]:
    """Those that the data lacks. Each is on one row only, since joining and stacking repeat a cell on every row."""
    if twin.spec.is_category or column.spec.is_category:
        return twin.shown()
    by = factor(twin.spec.unit, column.spec.unit) or 1.0
    bounds = twin.bounds and twin.bounds._replace(value=twin.bounds.value * by)
    results = replace(twin, values=twin.values * by, bounds=bounds)
    place = sheet.columns.index(twin)
    first_rows: dict[object, int] = {}
    for row in np.argsort(~sheet.has_result, kind="stable").tolist():
        first_rows.setdefault(sheet.cells.origin(row, place) if sheet.cells else row, row)
    rows = np.array([row for row in first_rows.values() if not np.isnan(results.values_or_bounds[row])], dtype=int)
    new = {*rows.tolist()} - _of_same_mix_in_data(sheet, results, rows, dataset, column)
    return [cell if row in new else None for row, cell in enumerate(_result_cells(results))]


def _of_same_mix_in_data(sheet: Dataset, results: Column, rows: Ints, dataset: Dataset, column: Column) -> set[int]:
    """As `_rows_in_data`. The conditions of the result to predict say nothing of a test whose header has its age."""
    if column.spec.age:
        columns = [
            replace(each, role="ignored") if each.spec.group == "condition" else each for each in dataset.columns
        ]
        dataset = replace(dataset, columns=tuple(columns))
    matches = find_matches(sheet, results, rows, dataset, column)
    if mix_names(sheet.columns) and mix_names(dataset.columns):
        # A reading of two or three digits may well recur when a recipe is cast again under another name.
        names = (sheet.row_names, dataset.row_names)
        matches = [
            each for each in matches if name_key(names[0][each.source_row]) == name_key(names[1][each.table_row])
        ]
    return set(one_to_one(matches))


def _input_cells(sheet: Dataset, column: Column) -> list[Typed] | None:
    """A column of the sheet in the terms of one of the data's. A category keeps its name, even a new one."""
    spec = column.spec
    if spec.is_category:
        same = [other for other in sheet.columns if other.spec.header == spec.header]
        alike = [other for other in sheet.columns if spec.meaning and other.spec.meaning == spec.meaning]
        return next((other.shown() for other in same + alike), None)
    values = match_column(sheet, spec)
    if values is None:
        return None
    return Column(spec, column.role, values).shown()
