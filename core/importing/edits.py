"""The user's edits to a Dataset, each as new `ReadOptions`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from core.common.errors import InputError
from core.common.records import Flags
from core.concrete.columns import Role
from core.concrete.meanings import meanings
from core.importing.amending import left_out_rows
from core.importing.cells import KEY_SEPARATOR, CellTable
from core.importing.dataset import Dataset
from core.importing.finding.layout import Layout
from core.importing.joining.sheets import read_table
from core.importing.numbers import parse_typed, read_number, text_kind
from core.importing.options import ColumnChoice, Correction, ReadOptions, Typed
from core.importing.stacking import SPECIMEN_HEADER
from core.importing.workbook import Workbook


def _cells(dataset: Dataset) -> CellTable:
    if dataset.cells is None:
        raise InputError(f"{dataset.name} was not read from a sheet, so it cannot be edited.")
    return dataset.cells


def _choosing(options: ReadOptions, header: str, **changes: Any) -> ReadOptions:
    choice = options.columns.get(header, ColumnChoice()).replace(**changes)
    return options.replace(columns=options.columns | {header: choice})


def with_role(options: ReadOptions, dataset: Dataset, column: int, role: Role) -> ReadOptions:
    """A table has one target and one study column, so the one that had the role gives it up."""
    spec = dataset.columns[column].spec
    if role == "target" and spec.is_category and dataset.columns[column].role not in ("label", "study"):
        raise InputError(f"“{spec.header}” holds text, so it cannot be predicted.")
    if options.target or options.study or options.inputs or options.ignore:
        options = options.replace(target=None, study=None, inputs=(), ignore=())
        for other in dataset.columns:
            options = _choosing(options, other.spec.header, role=other.role)
    for header, choice in options.columns.items():
        if choice.role == role and role in ("target", "study"):
            options = _choosing(options, header, role=None)
    return _choosing(options, spec.header, role=role)


def with_meaning(options: ReadOptions, dataset: Dataset, column: int, meaning: str | None) -> ReadOptions:
    """The unit is worked out afresh, since the old one may not suit the new meaning."""
    found = dataset.columns[column]
    options = _choosing(options, found.spec.header, meaning=meaning or "", unit=None)
    keeps_target = found.role == "target" and (not meaning or meanings()[meaning].group == "result")
    if keeps_target:
        return with_role(options, dataset, column, "target")
    return options


def with_unit(options: ReadOptions, dataset: Dataset, column: int, unit: str | None) -> ReadOptions:
    """Say which unit the values are in. They are not converted."""
    return _choosing(options, dataset.columns[column].spec.header, unit=unit or "")


def with_category(options: ReadOptions, dataset: Dataset, column: int, category: bool) -> ReadOptions:
    return _choosing(options, dataset.columns[column].spec.header, category=category)


def _typed_value(dataset: Dataset, column: int, text: str) -> Typed:
    found = dataset.columns[column]
    if found.spec.is_category or not text:
        return text or None
    sizes = sorted(found.values[found.values > 0].tolist())
    value = parse_typed(text, near=sizes[len(sizes) // 2] if sizes else None)
    if value is None and read_number(text) is None and text_kind(text) not in ("none", "unknown"):
        raise InputError(f"“{text}” is not a number, so “{found.spec.header}” is left as it was.")
    return text if value is None else value


def with_value(options: ReadOptions, dataset: Dataset, row: int, column: int, text: str) -> ReadOptions:
    """Correct one cell."""
    cells = _cells(dataset)
    value = _typed_value(dataset, column, text.strip())
    sheet, line = cells.origin(row, column)
    header = _header_in_file(cells, row, column)
    if line < 0:
        added = list(options.added)
        added[-line - 1] = added[-line - 1] | {header or cells.headers[column]: value}
        vouched = [row for row in options.vouched if row in added]
        if dataset.columns[column].role == "target":
            vouched.append(added[-line - 1])
        return options.replace(added=tuple(added), vouched=tuple(vouched))
    if not header:
        raise InputError(
            f"“{cells.headers[column]}” comes from the headers that were stacked, so it cannot be corrected here."
        )
    new = Correction(line=line, header=header, value=value, sheet=cells.joined[sheet].name if sheet else "")
    others = tuple(old for old in options.corrections if old.replace(value=value) != new)
    return options.replace(corrections=(*others, new))


def _header_in_file(cells: CellTable, row: int, column: int) -> str:
    sources = cells.columns[column].sources
    return cells.headers[column] if sources is None else str(sources[row])


def is_corrected(options: ReadOptions, dataset: Dataset, column: int) -> Flags:
    """The rows on which the user has corrected this column's value, or confirmed it. Adding a row does neither."""
    cells = _cells(dataset)
    vouched = [-number for number, row in enumerate(options.added, 1) if row in options.vouched]
    corrected = np.isin(cells.lines, vouched)
    keys = {(correction.sheet, correction.line, correction.header) for correction in options.corrections}
    for row in range(len(cells)) if keys else ():
        sheet, line = cells.origin(row, column)
        corrected[row] |= (cells.joined[sheet].name if sheet else "", line, _header_in_file(cells, row, column)) in keys
    return corrected


def with_confirmed(options: ReadOptions, dataset: Dataset, row: int, column: int) -> ReadOptions:
    """Vouch for a result that was taken for a slip, by typing it over itself."""
    return with_value(options, dataset, row, column, dataset.columns[column].text(row))


def without_corrections(options: ReadOptions, dataset: Dataset, rows: Iterable[int]) -> ReadOptions:
    cells = _cells(dataset)
    rows = list(rows)
    sheets = ["", *(sheet.name for sheet in cells.joined[1:])]
    lines = {(sheet, line) for index, sheet in enumerate(sheets) for line in cells.lines_on(index, rows)}
    return options.replace(corrections=tuple(old for old in options.corrections if (old.sheet, old.line) not in lines))


def with_left_out(options: ReadOptions, dataset: Dataset, rows: Iterable[int], left_out: bool) -> ReadOptions:
    cells = _cells(dataset)
    flags = left_out_rows(cells, options)
    flags[list(rows)] = left_out
    return options.replace(left_out=tuple(cells.row_key(row) for row in flags.nonzero()[0].tolist()))


def with_stack(options: ReadOptions, dataset: Dataset, headers: Sequence[str]) -> ReadOptions:
    """Stack some result columns, or with no headers stack none. A row partly left out is then left out whole."""
    stacked = _cells(dataset).stacked_headers
    if made := set(headers) & set(stacked):
        raise InputError(f"“{min(made)}” is stacked already. Unstack the table first.")
    affected = {*headers, *options.stack, *stacked}
    choices = {header: choice for header, choice in options.columns.items() if header not in affected}
    left_out = ((line, "".join(part.partition(KEY_SEPARATOR)[1:])) for line, part in options.left_out)
    return options.replace(
        stack=tuple(headers),
        gather=options.gather and bool(headers),
        target=None,
        columns={header: c.replace(role=None) if c.role == "target" else c for header, c in choices.items()},
        left_out=tuple(dict.fromkeys(left_out)),
    )


def with_gathering(options: ReadOptions, dataset: Dataset) -> ReadOptions:
    """Go back to reading every column of the result to predict."""
    return options.replace(gather=True, stack=())


def with_layout(options: ReadOptions, old: CellTable | None, workbook: Workbook, layout: Layout) -> ReadOptions:
    """Read another part of the workbook. Edits are kept only where they still name the same cells."""
    new = read_table(workbook, layout)
    if old is None or (old.sheet, old.turned) != (new.sheet, new.turned):
        return ReadOptions(decimal_mark=options.decimal_mark, **layout.model_dump())
    options = options.replace(**layout.model_dump())
    made = {*old.stacked_headers, SPECIMEN_HEADER}
    if set(old.headers) - made | set(options.stack) <= set(new.headers):
        return options
    return options.replace(target=None, study=None, inputs=(), ignore=(), stack=())
