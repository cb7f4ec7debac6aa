"""A filled-in batch sheet, added to the open data."""

from dataclasses import dataclass

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count
from core.data.dataset import Column, Dataset
from core.data.matching import match_column, read_rows
from core.data.options import Typed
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
    results = match_column(sheet, target)
    if results is None or np.isnan(results).all():
        raise InputError(f"{sheet.name} has no results under “{target.header}” yet.")
    wanted = [*inputs, *targets, *dataset.with_role("result")]
    found = {column.spec.header: cells for column in wanted if (cells := _cells(sheet, column))}
    for spec in (column.spec for column in inputs if column.spec.header not in found):
        if spec.known and spec.known.essential:
            raise InputError(f"{sheet.name} has no column for “{spec.header}”, which every row needs.")
    for role in ("study", "label"):
        for ours, theirs in zip(dataset.with_role(role)[:1], sheet.with_role(role), strict=False):
            found[ours.spec.header] = theirs.shown()
    rows = [{header: cells[row] for header, cells in found.items()} for row in np.flatnonzero(~np.isnan(results))]
    known = {column.spec.header: np.array(column.shown(), dtype=object) for column in (*inputs, *targets)}
    new = [row for row in rows if not _is_among(row, known)]
    if not new:
        raise InputError(f"The results of {sheet.name} are in the data already.")
    words = f"Added {count(len(new), 'result')} to the data."
    if waiting := len(sheet) - len(rows):
        words += f" {count(waiting, 'row has', 'rows have')} no result yet."
    if lacking := [f"“{column.spec.header}”" for column in inputs if column.spec.header not in found]:
        words += f" The sheet does not give {', '.join(lacking)}: fill that in on the Data tab."
    return AddedResults(new, f"{words} Train again to learn from them.")


def _is_among(row: dict[str, Typed], known: dict[str, np.ndarray]) -> bool:
    """Its blanks match anything, since the user may have filled them in."""
    same = [values == row[header] for header, values in known.items() if row.get(header) is not None]
    return bool(np.all(same, axis=0).any())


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
