"""A filled-in batch sheet, added to the open data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count, given
from core.common.records import Ints
from core.data.results import ABOVE, BELOW
from core.importing.dataset import Column, Dataset
from core.importing.dates import cast_column
from core.importing.matching import match_column, match_result, read_rows
from core.importing.options import ReadOptions, Typed
from core.importing.repeated_results import find_matches, one_to_one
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
                added[self.earlier[place]] = row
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
    if results is None or np.isnan(results.values_or_bounds).all():
        raise InputError(f"{sheet.name} has no results under “{target.header}” yet.")
    wanted = [*inputs, *dataset.with_role("result")]
    found = {column.spec.header: cells for column in wanted if (cells := _cells(sheet, column))}
    found[target.header] = _result_cells(results)
    for spec in (column.spec for column in inputs if column.spec.header not in found):
        if spec.known and spec.known.essential:
            raise InputError(f"{sheet.name} has no column for “{spec.header}”, which every row needs.")
    for role in ("study", "label"):
        for ours, theirs in zip(dataset.with_role(role)[:1], sheet.with_role(role), strict=False):
            found[ours.spec.header] = theirs.shown()
    found |= _dates_and_other_ages(sheet, dataset)
    rows = np.flatnonzero(~np.isnan(results.values_or_bounds))
    known = _rows_in_data(sheet, results, rows, dataset)
    new = [{header: cells[row] for header, cells in found.items()} for row in rows if row not in known]
    if not new:
        raise InputError(f"The results of {sheet.name} are in the data already.")
    words = f"Added {count(len(new), 'result')} to the data."
    if known:
        words += f" {count(len(known), 'result was', 'results were')} in the data already."
    if waiting := int((~sheet.aside).sum()) - len(rows):
        words += f" {count(waiting, 'row has', 'rows have')} no result yet."
    if lacking := [f"“{column.spec.header}”" for column in inputs if column.spec.header not in found]:
        words += f" The sheet does not give {', '.join(lacking)}: fill that in on the Data tab."
    words += "".join(f" {problem.message}" for problem in sheet.row_notices if problem.kind != "changed")
    repeated = [{header: cells[row] for header, cells in found.items()} for row in known]
    identity = [column.spec.header for column in (*inputs, *studies, *dataset.with_role("label")[:1])]
    earlier = _earlier_rows(new, added, repeated, identity)
    return AddedResults(new, f"{words} Train again to learn from them.", earlier, target.header)


def _dates_and_other_ages(sheet: Dataset, dataset: Dataset) -> dict[str, list[Typed]]:
    """The cast dates, and the ages of other tests' results, under the headers that both tables have."""
    if dataset.cells is None:
        return {}
    wanted = set(dataset.cells.set_aside)
    if (cast := cast_column(dataset.cells)) is not None:
        wanted.add(dataset.cells.headers[cast])
    return {column.spec.header: column.shown() for column in sheet.columns if column.spec.header in wanted}


def _earlier_rows(
    new: Sequence[Row], added: Sequence[Row], repeated: Sequence[Row], identity: Sequence[str]
) -> dict[int, int]:
    """An added row that the sheet gives again, among the `repeated`, stands as it is."""
    free = [place for place, row in enumerate(added) if row not in repeated]
    earlier = {}
    for place, row in enumerate(new):
        for other in free:
            if all(row.get(header) == added[other].get(header) for header in identity):
                earlier[place] = other
                free.remove(other)
                break
    return earlier


def _rows_in_data(sheet: Dataset, results: Column, rows: Ints, dataset: Dataset) -> set[int]:
    """Those of the sheet's `rows` that the data has. Only a row typed into the workbook can have been rounded."""
    if dataset.cells:
        is_added = dataset.cells.lines < 0
    else:
        is_added = np.zeros(len(dataset), dtype=bool)
    matches = find_matches(sheet, results, rows, dataset, dataset.with_role("target")[0])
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


def _other_results(sheet: Dataset, column: Column) -> list[Typed]:
    """Each on one row only, since joining and stacking repeat a cell on every row of its mix."""
    cells = column.shown() if column.spec.is_category else _result_cells(column)
    if sheet.cells is None:
        return cells
    place = sheet.columns.index(column)
    seen = set()
    for row in np.flatnonzero(sheet.has_result).tolist():
        origin = sheet.cells.origin(row, place)
        if origin in seen:
            cells[row] = None
        seen.add(origin)
    return cells


def _cells(sheet: Dataset, column: Column) -> list[Typed] | None:
    """A column of the sheet in the terms of one of the data's. A category keeps its name, even a new one."""
    spec = column.spec
    if spec.is_category or column.role == "result":
        same = [other for other in sheet.columns if other.spec.header == spec.header]
        alike = [
            other for other in sheet.columns if spec.is_category and spec.meaning and other.spec.meaning == spec.meaning
        ]
        if column.role == "result" and same:
            return _other_results(sheet, same[0])
        return next((other.shown() for other in same + alike), None)
    values = match_column(sheet, spec)
    if values is None:
        return None
    return Column(spec, column.role, values).shown()
