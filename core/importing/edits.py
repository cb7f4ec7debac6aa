"""The user's edits to a Dataset, each as new `ReadOptions`."""

from collections.abc import Iterable, Sequence
from typing import Any

from core.common.errors import InputError
from core.concrete.columns import Role
from core.concrete.meanings import meanings
from core.importing.amending import left_out_rows
from core.importing.cells import CellTable
from core.importing.dataset import Dataset
from core.importing.finding.layout import Layout, find_table
from core.importing.numbers import parse_typed, read_number, text_kind
from core.importing.options import ColumnChoice, Correction, ReadOptions, Typed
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
    (line, source) = cells.row_key(row)
    header = dataset.columns[column].spec.header
    if line < 0:
        added = list(options.added)
        added[-line - 1] = added[-line - 1] | {header: value}
        return options.replace(added=tuple(added))
    if source and header == cells.stacked_headers[0]:
        raise InputError(f"“{header}” comes from the headers that were stacked, so it cannot be corrected here.")
    if source and header == cells.stacked_headers[1]:
        header = source
    others = tuple(old for old in options.corrections if (old.line, old.header) != (line, header))
    return options.replace(corrections=(*others, Correction(line=line, header=header, value=value)))


def with_confirmed(options: ReadOptions, dataset: Dataset, row: int, column: int) -> ReadOptions:
    """Vouch for a result that was taken for a slip, by typing it over itself."""
    return with_value(options, dataset, row, column, dataset.columns[column].text(row))


def without_corrections(options: ReadOptions, dataset: Dataset, rows: Iterable[int]) -> ReadOptions:
    lines = {_cells(dataset).row_key(row)[0] for row in rows}
    return options.replace(corrections=tuple(old for old in options.corrections if old.line not in lines))


def with_left_out(options: ReadOptions, dataset: Dataset, rows: Iterable[int], left_out: bool) -> ReadOptions:
    cells = _cells(dataset)
    flags = left_out_rows(cells, options)
    flags[list(rows)] = left_out
    return options.replace(left_out=tuple(cells.row_key(row) for row in flags.nonzero()[0].tolist()))


def with_stack(options: ReadOptions, dataset: Dataset, headers: Sequence[str]) -> ReadOptions:
    """Stack some result columns, or with no headers undo that. A row that is partly left out is then left out whole."""
    affected = {*headers, *options.stack, *_cells(dataset).stacked_headers}
    choices = {header: choice for header, choice in options.columns.items() if header not in affected}
    return options.replace(
        stack=tuple(headers),
        target=None,
        columns={header: c.replace(role=None) if c.role == "target" else c for header, c in choices.items()},
        left_out=tuple(dict.fromkeys((line, "") for line, _ in options.left_out)),
    )


def with_layout(options: ReadOptions, old: CellTable | None, workbook: Workbook, layout: Layout) -> ReadOptions:
    """Read another part of the workbook. Edits are kept only where they still name the same cells."""
    new = find_table(workbook, layout)
    if old is None or (old.sheet, old.turned) != (new.sheet, new.turned):
        return ReadOptions(decimal_mark=options.decimal_mark, **layout.model_dump())
    options = options.replace(**layout.model_dump())
    if set(old.headers) - set(old.stacked_headers) | set(options.stack) <= set(new.headers):
        return options
    return options.replace(target=None, study=None, inputs=(), ignore=(), stack=())
