"""A filled-in batch sheet, added to the open data."""

from dataclasses import dataclass

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count
from core.common.records import Ints
from core.data.dataset import Column, Dataset
from core.data.matching import match_column, match_result, read_rows
from core.data.numbers import ABOVE, BELOW
from core.data.options import Typed
from core.data.repeated_results import find_matches, one_to_one
from core.data.workbook import Workbook


@dataclass(frozen=True)
class AddedResults:
    """`rows` are for `ReadOptions.added`."""

    rows: list[dict[str, Typed]]
    words: str


def with_results(dataset: Dataset, workbook: Workbook) -> AddedResults:
    """Rows with no result yet are left for later, and so are rows that the data has: a sheet may come twice."""
    inputs, targets, studies = (dataset.with_role(role) for role in ("input", "target", "study"))
    if not targets:
        raise InputError(f"{dataset.name} has no result column to add results to.")
    target = targets[0].spec
    sheet = read_rows(workbook, [c.spec for c in inputs], target, studies[0].spec.header if studies else None)
    for column in sheet.columns:
        if column.role in ("input", "target") and column.spoilt.any() and sheet.cells:
            row, place = int(column.spoilt.argmax()), sheet.columns.index(column)
            cell, text = sheet.cells.cell(row, place), sheet.cells.text(row, place)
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
    rows = np.flatnonzero(~np.isnan(results.values_or_bounds))
    known = _rows_in_data(sheet, results, rows, dataset)
    new = [{header: cells[row] for header, cells in found.items()} for row in rows if row not in known]
    if not new:
        raise InputError(f"The results of {sheet.name} are in the data already.")
    words = f"Added {count(len(new), 'result')} to the data."
    if known:
        words += f" {count(len(known), 'result was', 'results were')} in the data already."
    if waiting := len(sheet) - len(rows):
        words += f" {count(waiting, 'row has', 'rows have')} no result yet."
    if lacking := [f"“{column.spec.header}”" for column in inputs if column.spec.header not in found]:
        words += f" The sheet does not give {', '.join(lacking)}: fill that in on the Data tab."
    return AddedResults(new, f"{words} Train again to learn from them.")


def _rows_in_data(sheet: Dataset, results: Column, rows: Ints, dataset: Dataset) -> set[int]:
    """Those of the sheet's `rows` that the data has. Only a row typed into the workbook can have been rounded."""
    is_added = dataset.cells.lines < 0 if dataset.cells else np.zeros(len(dataset), dtype=bool)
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


def _cells(sheet: Dataset, column: Column) -> list[Typed] | None:
    """A column of the sheet in the terms of one of the data's. A category keeps its name, even a new one."""
    spec = column.spec
    if spec.is_category or column.role == "result":
        same = [other for other in sheet.columns if other.spec.header == spec.header]
        alike = [
            other for other in sheet.columns if spec.is_category and spec.meaning and other.spec.meaning == spec.meaning
        ]
        return next((other.shown() for other in same + alike), None)
    values = match_column(sheet, spec)
    return None if values is None else Column(spec, column.role, values).shown()
