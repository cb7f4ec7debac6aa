"""Everything that the user has said about how to read a workbook. Each edit gives new options, so undo is a stack."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal

from core.common.errors import InputError
from core.common.records import Record
from core.concrete.columns import Role
from core.importing.cells import CellTable
from core.importing.finding.layout import Layout, find_table
from core.importing.workbook import Workbook

Typed = float | str | None


class ColumnChoice(Record):
    """None leaves it to the program. A `meaning` or `unit` of "" says that the column has none."""

    role: Role | None = None
    meaning: str | None = None
    unit: str | None = None
    category: bool | None = None


class Correction(Record):
    """A value in place of the cell on a `CellTable` line under a header. A number is in the column's own unit."""

    line: int
    header: str
    value: Typed


class ReadOptions(Layout):
    """
    Attributes
    ----------
    target, study, inputs, ignore
        Columns named as on the command line. `inputs` are the only inputs, unless none of them would have been an
        input anyway (other results, say): then they are added to the usual ones.
    decimal_mark
        Settles numbers such as 3,592.
    columns
        Choices by exact header.
    left_out
        `CellTable.row_key`s. One with no second part covers every row that was stacked from its line.
    stack
        The headers of result columns to stack into rows.
    added
        Rows to append, each by header.
    """

    target: str | None = None
    study: str | None = None
    inputs: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    decimal_mark: Literal[".", ","] | None = None
    columns: dict[str, ColumnChoice] = {}
    corrections: tuple[Correction, ...] = ()
    left_out: tuple[tuple[int, str], ...] = ()
    stack: tuple[str, ...] = ()
    added: tuple[dict[str, Typed], ...] = ()


def with_row(options: ReadOptions, values: Mapping[str, Typed]) -> ReadOptions:
    """The same options with one more row. A header that the table lacks starts a new column."""
    return options.replace(added=(*options.added, dict(values)))


def _contents(table: CellTable, headers: list[str]) -> dict[int, tuple[str, ...]]:
    columns = [table.headers.index(header) for header in headers]
    return {line: tuple(table.text(row, column) for column in columns) for row, line in enumerate(table.lines.tolist())}


def _moved_lines(old: CellTable, new: CellTable) -> dict[int, int]:
    """Where each row went, for the rows that are unchanged and cannot be mistaken for another."""
    shared = [header for header in old.headers if header in new.headers]
    if 2 * len(shared) <= len(old.headers):
        return {}
    before = _contents(old, shared)
    after = _contents(new, shared)
    if list(before.values()) == list(after.values())[: len(before)]:
        return dict(zip(before, after, strict=False))
    counts_before = Counter(before.values())
    counts_after = Counter(after.values())
    places = {cells: line for line, cells in after.items()}
    return {line: places[cells] for line, cells in before.items() if counts_before[cells] == counts_after[cells] == 1}


def carry_over(options: ReadOptions, old_workbook: Workbook, new_workbook: Workbook) -> ReadOptions:
    """The options for a workbook that has changed since it was read.

    Choices stay with their headers. A correction or a left-out row follows its row's contents, and is dropped if that
    row was changed or removed; `lost_edits` counts those.
    """
    if options.sheet not in new_workbook.sheet_names:
        options = options.replace(sheet=None)
    try:
        old = find_table(old_workbook, options)
    except InputError:
        return ReadOptions(added=options.added)
    if old.sheet in new_workbook.sheet_names and len(new_workbook.sheets) > 1:
        options = options.replace(sheet=old.sheet)
    # A fixed header row or range is kept only while it still finds the same headers.
    for layout in (options, options.replace(header_row=None, cell_range=None, orientation=None)):
        try:
            new = find_table(new_workbook, layout)
        except InputError:
            if layout is not options:
                raise
            continue
        if set(old.headers) <= set(new.headers):
            break
    gone = set(old.headers) - set(new.headers)
    if gone & set(options.stack):
        layout = layout.replace(stack=())

    def remains(name: str | None) -> bool:
        try:
            return name is not None and old.headers[old.find(name)] not in gone
        except InputError:
            return bool(layout.stack or layout.added)

    if options.corrections or options.left_out:
        moved = _moved_lines(old, new)
    else:
        moved = {}
    moved |= {-number: -number for number in range(1, len(options.added) + 1)}
    return layout.replace(
        target=options.target if remains(options.target) else None,
        study=options.study if remains(options.study) else None,
        inputs=tuple(filter(remains, options.inputs)),
        ignore=tuple(filter(remains, options.ignore)),
        columns={header: choice for header, choice in options.columns.items() if header not in gone},
        corrections=tuple(
            correction.replace(line=moved[correction.line])
            for correction in options.corrections
            if correction.line in moved and correction.header not in gone
        ),
        left_out=tuple((moved[line], part) for line, part in options.left_out if line in moved),
    )


def lost_edits(before: ReadOptions, after: ReadOptions) -> int:
    """How many corrections and left-out rows `carry_over` could not place."""
    return len(before.corrections) + len(before.left_out) - len(after.corrections) - len(after.left_out)
