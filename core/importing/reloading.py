"""Reading a changed workbook again: the user's edits follow their rows, and an added result never counts twice."""

from dataclasses import dataclass, replace

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count
from core.concrete.columns import ColumnSpec
from core.concrete.units import convert
from core.importing.build import build_dataset
from core.importing.carrying import carry_over, lost_edits
from core.importing.dataset import Column, Dataset
from core.importing.matching import match_result
from core.importing.options import ReadOptions, Typed
from core.importing.repeated_results import find_matches, one_to_one
from core.importing.workbook import BLANK, Workbook


@dataclass(frozen=True)
class Reloaded:
    """
    Attributes
    ----------
    lost_edits
        The corrections and left-out rows that could not be placed in the changed sheet.
    results_in_file
        The added results that the workbook now holds too, and that were therefore taken out of the added rows.
        A row counts as one with its other tests, as it did when it was added.
    """

    workbook: Workbook
    options: ReadOptions
    lost_edits: int
    results_in_file: int

    @property
    def words(self) -> str:
        sentences = [f"Read {self.workbook.name} again, with your roles kept."]
        if self.results_in_file:
            results = count(self.results_in_file, "result that you added is", "results that you added are")
            sentences.append(f"{results} now in the spreadsheet too, and will count once.")
        if self.options.added:
            rows = count(len(self.options.added), "added row stays", "added rows stay")
            sentences.append(f"{rows} in the project, holding results that the spreadsheet does not have.")
        if self.lost_edits:
            edits = count(self.lost_edits, "correction or left-out row", "corrections or left-out rows")
            sentences.append(f"{edits} no longer applied, because the sheet has changed there. Undo goes back.")
        return " ".join(sentences)


@dataclass(frozen=True)
class _Repeat:
    """The result under `header` in the added row at `place`, which the file now holds in the row with `row_key`."""

    place: int
    header: str
    row_key: tuple[int, str]


def reload(options: ReadOptions, old_workbook: Workbook, new_workbook: Workbook) -> Reloaded:
    carried = carry_over(options, old_workbook, new_workbook)
    lost = lost_edits(options, carried)
    if not options.added:
        return Reloaded(new_workbook, carried, lost, 0)
    try:
        old = _with_added_blanks_unknown(build_dataset(old_workbook, options))
        new = build_dataset(new_workbook, carried.replace(added=()))
        repeats = [repeat for result in _results(new) for repeat in _find_repeats(old, new, result)]
        renamed = _renamed_columns(old, new)
    except InputError:
        # The file makes no table without the added rows, so it cannot hold them.
        return Reloaded(new_workbook, carried, lost, 0)
    result_headers = {column.spec.header for column in _results(old)}
    carried = _without_repeats(carried, repeats, result_headers)
    carried = carried.replace(added=tuple(_under_new_headers(row, renamed) for row in carried.added))
    return Reloaded(new_workbook, carried, lost, len({repeat.place for repeat in repeats}))


def _results(dataset: Dataset) -> list[Column]:
    return [*dataset.with_role("target"), *dataset.with_role("result")]


def _renamed_columns(old: Dataset, new: Dataset) -> list[tuple[ColumnSpec, ColumnSpec]]:
    """Each column of numbers whose header has changed, as it was and as it is."""
    new_headers = {column.spec.header for column in new.columns}
    renamed = []
    for column in (*new.with_role("input"), *_results(new)):
        if column.spec.is_category:
            before = None
        else:
            before = match_result(old, column.spec)
        if before and before.spec.header not in new_headers and before.spec.meaning == column.spec.meaning:
            renamed.append((before.spec, column.spec))
    return renamed


def _under_new_headers(row: dict[str, Typed], renamed: list[tuple[ColumnSpec, ColumnSpec]]) -> dict[str, Typed]:
    """Left under its old header, a value would start a column of its own. Text, such as a bound, is not converted."""
    row = dict(row)
    for before, after in renamed:
        value = row.get(before.header)
        if value is None or before.unit == after.unit:
            row[after.header] = row.pop(before.header, None)
        elif not isinstance(value, str) and (converted := convert(value, before.unit, after.unit)) is not None:
            row[after.header] = converted
            del row[before.header]
    return row


def _with_added_blanks_unknown(dataset: Dataset) -> Dataset:
    """Import reads some blanks as zero, but the user may have filled them in when copying the row to the workbook."""
    assert dataset.cells is not None
    is_added = dataset.cells.lines < 0
    columns = [
        replace(column, values=np.where(is_added & (cells.codes == BLANK), np.nan, column.values))
        for column, cells in zip(dataset.columns, dataset.cells.columns, strict=True)
    ]
    return replace(dataset, columns=tuple(columns))


def _find_repeats(old: Dataset, new: Dataset, result: Column) -> list[_Repeat]:
    """The file's earlier rows claim their own first: an added result that equals one of them is a true replicate."""
    assert old.cells is not None
    assert new.cells is not None
    old_result = match_result(old, result.spec)
    if old_result is None:
        return []
    header = old_result.spec.header
    if header != result.spec.header and header in new.cells.headers:
        return []
    lines = old.cells.lines
    added = find_matches(old, old_result, np.flatnonzero(lines < 0), new, result)
    # No earlier row can compete for a row of the new file unless its result is near an added one.
    contested = result.values_or_bounds[[match.table_row for match in added]]
    is_near = np.isclose(old_result.values_or_bounds[:, None], np.unique(contested), rtol=0.05, atol=0).any(axis=1)
    earlier = find_matches(old, old_result, np.flatnonzero(is_near & (lines >= 0)), new, result)
    return [
        _Repeat(-int(lines[row]) - 1, header, new.cells.row_key(new_row))
        for row, new_row in one_to_one([*earlier, *added]).items()
        if lines[row] < 0
    ]


def _without_repeats(options: ReadOptions, repeats: list[_Repeat], result_headers: set[str]) -> ReadOptions:
    """An added row goes once the file has all its results. If it was left out, the file's row is left out instead."""
    rows = [dict(row) for row in options.added]
    left_out_places = {-line - 1 for line, _ in options.left_out if line < 0}
    left_out = [key for key in options.left_out if key[0] >= 0]
    for repeat in repeats:
        rows[repeat.place][repeat.header] = None
        if repeat.place in left_out_places:
            left_out.append(repeat.row_key)
    repeated_places = {repeat.place for repeat in repeats}
    kept = []
    for place, row in enumerate(rows):
        has_result = any(row.get(header) is not None for header in result_headers)
        if has_result or place not in repeated_places:
            kept.append(row)
            if place in left_out_places:
                left_out.append((-len(kept), ""))
    return options.replace(added=tuple(kept), left_out=tuple(dict.fromkeys(left_out)))
