"""The user's options for a workbook that has changed since it was read."""

import re
from collections import Counter
from itertools import compress

from core.common.errors import InputError
from core.importing.cells import KEY_SEPARATOR, CellTable
from core.importing.finding.layout import Layout, find_table
from core.importing.joining.sheets import read_table
from core.importing.options import ReadOptions
from core.importing.workbook import Workbook

_LAST_ROW = re.compile(r"\$?(\d+)\s*$")


def _contents(table: CellTable, headers: list[str]) -> dict[int, tuple[str, ...]]:
    columns = [table.headers.index(header) for header in headers]
    return {line: tuple(table.text(row, column) for column in columns) for row, line in enumerate(table.lines.tolist())}


def _moved_lines(old: CellTable, new: CellTable) -> dict[int, int]:
    """Where each row went, for the rows that cannot be mistaken for another and have at most had blanks filled in."""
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
    moved = {line: places[cells] for line, cells in before.items() if counts_before[cells] == counts_after[cells] == 1}
    return moved | _filled_in(
        {line: cells for line, cells in before.items() if cells not in counts_after},
        {line: cells for line, cells in after.items() if cells not in counts_before},
    )


def _filled_in(before: dict[int, tuple[str, ...]], after: dict[int, tuple[str, ...]]) -> dict[int, int]:
    """The rows to which later results have been added: each agrees with one new row in all that it gave."""
    moved: dict[int, int] = {}
    for given in {tuple(map(bool, cells)) for cells in before.values()}:
        kept = {line: tuple(compress(cells, given)) for line, cells in after.items()}
        counts = Counter(kept.values())
        places = {cells: line for line, cells in kept.items() if counts[cells] == 1}
        for line, cells in before.items():
            if tuple(map(bool, cells)) == given and tuple(compress(cells, given)) in places:
                moved[line] = places[tuple(compress(cells, given))]
    claims = Counter(moved.values())
    return {line: place for line, place in moved.items() if claims[place] == 1}


def with_open_range(options: ReadOptions, workbook: Workbook, sheet: str) -> ReadOptions:
    """A range that ran to the last row of its sheet also takes the rows that are written under it later."""
    last = _LAST_ROW.search(options.cell_range or "")
    rows = workbook.sheets[workbook.sheet_names.index(sheet)].rows
    if last and options.cell_range and int(last[1]) > rows[-1]:
        return options.replace(cell_range=options.cell_range[: last.start()])
    return options


def carry_over(options: ReadOptions, old_workbook: Workbook, new_workbook: Workbook) -> ReadOptions:
    """Choices stay with their headers. A correction or a left-out row follows its row's contents.

    It is dropped if that row was changed or removed; `lost_edits` counts those.
    """
    before = options
    if options.sheet not in new_workbook.sheet_names:
        options = options.replace(sheet=None)
    if options.joined and not set(options.joined) <= set(new_workbook.sheet_names):
        options = options.replace(joined=None)
    try:
        old = read_table(old_workbook, before)
    except InputError:
        return ReadOptions(added=options.added, periods=options.periods)
    old_first = find_table(old_workbook, before)
    options = with_open_range(options, old_workbook, old_first.sheet)
    if old_first.sheet in new_workbook.sheet_names and len(new_workbook.sheets) > 1:
        options = options.replace(sheet=old_first.sheet)
    # A fixed header row or range is kept only while it still finds the same headers.
    for layout in (options, options.replace(header_row=None, cell_range=None, orientation=None)):
        try:
            new = read_table(new_workbook, layout)
        except InputError:
            if layout is not options:
                raise
            continue
        if set(old.headers) <= set(new.headers):
            break
    layout = _without_columns(layout, old, set(old.headers) - set(new.headers))
    if not (options.corrections or options.left_out):
        return layout

    new_first = find_table(new_workbook, layout)
    moves = {}
    # The sheet of mixes is that of the edits which name none, whatever it is called now.
    renamed = {sheet.name: sheet.name for sheet in old.joined[1:] if sheet.name in new_workbook.sheet_names}
    for name, new_name in ({old.sheet: new.sheet} | renamed).items():
        was = _one_sheet(old_workbook, name, old_first)
        moves["" if name == old.sheet else name] = (was, _one_sheet(new_workbook, new_name, new_first))
    return _with_rows_moved(layout, moves)


def _one_sheet(workbook: Workbook, name: str, first: CellTable) -> CellTable:
    return first if first.sheet == name else find_table(workbook, Layout(sheet=name))


def _without_columns(options: ReadOptions, old: CellTable, gone: set[str]) -> ReadOptions:
    if gone & set(options.stack):
        options = options.replace(stack=())

    def remains(name: str | None) -> bool:
        try:
            return name is not None and old.headers[old.find(name)] not in gone
        except InputError:
            # It names a column that stacking or an added row makes.
            return True

    return options.replace(
        target=options.target if remains(options.target) else None,
        study=options.study if remains(options.study) else None,
        inputs=tuple(filter(remains, options.inputs)),
        ignore=tuple(filter(remains, options.ignore)),
        columns={header: choice for header, choice in options.columns.items() if header not in gone},
        corrections=tuple(correction for correction in options.corrections if correction.header not in gone),
    )


def _with_rows_moved(options: ReadOptions, tables: dict[str, tuple[CellTable, CellTable]]) -> ReadOptions:
    """`tables` gives each sheet as it was and as it is."""
    moved = {(sheet, line): place for sheet, pair in tables.items() for line, place in _moved_lines(*pair).items()}
    moved |= {("", -number): -number for number in range(1, len(options.added) + 1)}
    corrections = []
    for correction in options.corrections:
        line = moved.get((correction.sheet, correction.line))
        if line is None:
            continue
        old, new = tables[correction.sheet]
        # A value that was typed over a blank gives way to the one that the file now has.
        if _cell_text(old, correction.line, correction.header) == _cell_text(new, line, correction.header):
            corrections.append(correction.replace(line=line))
    left_out = []
    for line, part in options.left_out:
        source, *place = part.split(KEY_SEPARATOR)
        if place and (place[0], int(place[1])) in moved:
            part = KEY_SEPARATOR.join((source, place[0], str(moved[place[0], int(place[1])])))
        elif place:
            continue
        if ("", line) in moved:
            left_out.append((moved["", line], part))
    return options.replace(corrections=tuple(corrections), left_out=tuple(left_out))


def _cell_text(table: CellTable, line: int, header: str) -> str:
    if header not in table.headers or line < 0:
        return ""
    return table.text(table.lines.tolist().index(line), table.headers.index(header))


def lost_edits(before: ReadOptions, after: ReadOptions) -> int:
    """How many corrections and left-out rows `carry_over` could not place."""
    return len(before.corrections) + len(before.left_out) - len(after.corrections) - len(after.left_out)
