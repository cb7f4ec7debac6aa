"""Find the table in a workbook: its sheet, its orientation, its headers and its rows."""

import re
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Ints, Record
from core.importing.cells import CellColumn, CellTable, Problem
from core.importing.finding.body import Body, find_body
from core.importing.finding.dittos import ditto_codes, rows_repeated
from core.importing.finding.grid import Grid, address, line_name, lines_in_words
from core.importing.finding.heading import HeaderRows, familiar, find_heading, header_row
from core.importing.finding.named_sections import NamedSections
from core.importing.finding.sections import Sections
from core.importing.headers import Header, read_header, read_parts
from core.importing.lexicon import Kind, Lexicon
from core.importing.readers.delimited import ENCODINGS
from core.importing.wording import name_key
from core.importing.workbook import NUMBER, Sheet, Workbook

Orientation = Literal["rows", "columns"]
_GLANCE = 300
# What Central European text looks like if it is read as Western, and traditional Chinese if read as simplified.
_GARBLED = re.compile(
    r"[\ue000-\uf8ff]|[£¥¯¼¾Œ][a-z]{2}|[^\W\d][³¹¿¾ì][a-z]|[aeioóuy]³|\bœ[b-df-hj-tv-z]|[áíý]ø|ø[áí]|\bè[a-z]"
)


class Layout(Record):
    """Where the table is. What is None is found from the cells.

    Attributes
    ----------
    header_row
        The first row of the header, counted from 1; with mixes in columns, the column, where 1 is A.
    orientation
        Whether each mix is one of the "rows" or one of the "columns".
    joined
        The sheets to join to `sheet` on the mix name.
    """

    sheet: str | None = None
    header_row: int | None = None
    cell_range: str | None = None
    orientation: Orientation | None = None
    joined: tuple[str, ...] | None = None


def _oriented(grid: Grid, layout: Layout) -> tuple[Grid, int | None]:
    """The grid with a mix on each line, and its header row."""
    turn = layout.orientation == "columns"
    if layout.orientation is None and layout.header_row is None and len(grid.lines) <= _GLANCE:
        across = header_row(grid)
        down = header_row(grid.turn())
        # One familiar word among numbers is the header of a single column, not the names of turned rows.
        if down is not None and (grid.turn().kinds[down] == Kind.WORD).sum() > 1:
            turn = familiar(grid.turn(), down) > max(familiar(grid, across) if across is not None else 0, 1)
    grid = grid.turn() if turn else grid
    if layout.header_row is None:
        return grid, header_row(grid)
    if layout.header_row - 1 not in grid.lines:
        raise InputError(f"{line_name(max(layout.header_row - 1, 0), turn)} holds no headers.", "header_row")
    return grid, int(np.searchsorted(grid.lines, layout.header_row - 1))


class Glance(NamedTuple):
    """What the first rows of a sheet show: its headers, and about how many numbers stand under them."""

    headers: list[Header]
    numbers: float


def glance(sheet: Sheet, monitor: Monitor = SILENT) -> Glance:
    grid, row = _oriented(Grid.of(sheet, Lexicon(sheet.texts, monitor), first=_GLANCE + 1), Layout())
    if row is None:
        return Glance([], 0)
    heading = find_heading(grid, row)
    numbers = int((grid.kinds[heading.rows.stop :, heading.columns] == Kind.NUMBER).sum())
    headers = [read_parts(parts) for parts in heading.parts]
    return Glance(headers, numbers * len(sheet.rows) / min(len(sheet.rows), _GLANCE + 1))


def _promise(sheet: Sheet, monitor: Monitor) -> tuple[bool, bool, int, float]:
    """How likely a sheet is to hold the table: it has data, is visible, has mixes and results, and is large."""
    seen = glance(sheet, monitor)
    groups = {header.group for header in seen.headers if not header.says("unused")}
    recipe = bool(groups & {"binder", "water", "ratio", "total"})
    return (
        seen.numbers > 0,
        bool(seen.headers) and not sheet.hidden,
        recipe + (recipe and "result" in groups),
        seen.numbers,
    )


def _choose_sheet(workbook: Workbook, name: str | None, monitor: Monitor) -> tuple[Sheet, list[Sheet]]:
    """The sheet to read, and the others that could be meant."""
    if name is not None:
        for same in (str, name_key):
            for sheet in workbook.sheets:
                if same(sheet.name) == same(name):
                    return sheet, []
        if workbook.separator is None:
            listed = ", ".join(f"“{known}”" for known in workbook.sheet_names)
            raise InputError(f"{workbook.name} has no sheet “{name}”; its sheets are {listed}.", "sheet")
    sheets = [sheet for sheet in workbook.sheets if sheet.codes.size]
    if not sheets:
        raise InputError(f"{workbook.name} is empty.")
    if len(sheets) == 1:
        return sheets[0], []
    scores = [_promise(sheet, monitor) for sheet in sheets]
    best = scores.index(max(scores))
    rivals = [s for s, score in zip(sheets, scores, strict=True) if score[:3] == scores[best][:3] and score[2]]
    return sheets[best], [sheet for sheet in rivals if sheet is not sheets[best]]


def _cell_columns(grid: Grid, heading: HeaderRows, body: Body) -> tuple[list[CellColumn], list[Problem]]:
    columns: list[CellColumn] = []
    problems = []
    dittos = ditto_codes(grid.lexicon)
    for column, parts in zip(heading.columns.tolist(), heading.parts, strict=True):
        place = int(grid.places[column])
        top = next((row for row in reversed(heading.rows) if grid.own[row, column]), heading.rows[0])
        cell = grid.cell(top, column)
        name = line_name(place, not grid.turned)
        header = " ".join(parts) or name
        if any(other.header == header for other in columns):
            message = f"Two columns are headed “{header}”, so this one is called “{header} [{name}]”."
            problems.append(Problem(cell, message, "doubt", None, len(columns)))
            header = f"{header} [{name}]"
        written_in = body.rows[rows_repeated(grid.codes[body.rows, column], dittos)]
        cells = grid.codes[written_in, column], grid.numbers[written_in, column]
        same = (np.diff(cells[0]) == 0) & ((cells[0][1:] >= 0) | (np.diff(cells[1]) == 0))
        twice = bool((same & grid.own[body.rows[1:], column]).any())
        fractions = bool((cells[1] % 1 > 0).any())
        columns.append(CellColumn(header, parts, cell, *cells, np.full(len(body.rows), place), twice, fractions))
    for sections in filter(None, [body.sections, *body.named_sections]):
        columns.append(_section_column(grid, sections, body.rows))
        places = lines_in_words(grid.lines[sections.rows].tolist(), grid.turned)
        message = f"“{sections.header}” is taken from the titles above the tests: {places}."
        problems.append(Problem(columns[-1].header_cell, message, "changed", None, len(columns) - 1))
    return columns, problems


def _section_column(grid: Grid, sections: Sections | NamedSections, rows: Ints) -> CellColumn:
    first = int(sections.rows[0])
    cell = grid.cell(first, int(grid.own[first].argmax()))
    if isinstance(sections, Sections):
        codes = np.full(len(rows), NUMBER)
        numbers = sections.days_of(rows)
    else:
        names, which = np.unique(sections.names, return_inverse=True)
        codes = grid.lexicon.add(names.tolist())[which][sections.sections_of(rows)]
        numbers = np.full(len(rows), np.nan)
    no_places = np.full(len(rows), -1)
    return CellColumn(sections.header, (sections.header,), cell, codes, numbers, no_places)


def _without_subheadings(grid: Grid, heading: HeaderRows) -> HeaderRows:
    """Where mixes run across columns, an empty row such as "Mix design" or "Results" only heads those under it."""
    kept = []
    for index, parts in enumerate(heading.parts):
        header = read_parts(parts)
        is_empty = not grid.own[heading.rows.stop :, heading.columns[index]].any()
        is_last = index == len(heading.parts) - 1
        if not is_empty or is_last or header.unit or not header.says_only("heading", "filler", "label"):
            kept.append(index)
    return HeaderRows(heading.rows, heading.columns[kept], [heading.parts[index] for index in kept])


def _passed_over(grid: Grid, heading: HeaderRows, body: Body, overfull: Flags) -> list[Problem]:
    """Say which rows and columns were not read as data."""
    problems = []
    for reason, rows in body.skipped.items():
        if len(rows):
            lines = grid.lines[rows].tolist()
            first = grid.text(rows[0], int(np.argmax(grid.kinds[rows[0]] != Kind.BLANK)))[:40]
            message = f"{line_name(lines[0], grid.turned)} (“{first}”) {reason}, so it is not read as a mix."
            if lines[1:]:
                message += f" The same goes for {lines_in_words(lines[1:], grid.turned)}."
            problems.append(Problem(address(lines[0], 0, grid.turned), message, "changed", topic="passed over"))
    if body.second_table is not None:
        line = int(grid.lines[body.second_table])
        message = f"{line_name(line, grid.turned)} starts a table with other headers, which is not read."
        problems.append(Problem(address(line, 0, grid.turned), message, "doubt", remedy="reading", topic="passed over"))
    outside = np.setdiff1d(np.arange(len(grid.places)), heading.columns)
    rows, columns = np.nonzero(grid.own[np.ix_(body.rows, outside)] & ~overfull[:, None])
    if len(rows):
        message = "This cell and any like it lie beside the table, under none of its headers, and are not read."
        cell = grid.cell(body.rows[rows[0]], int(outside[columns[0]]))
        problems.append(Problem(cell, message, "doubt", remedy="reading"))
    return problems


def _uneven(sheet: Sheet, grid: Grid, heading: HeaderRows, body: Body) -> tuple[Flags, Flags]:
    """The rows of a text file with a value too many, or too few: their values may stand under the wrong headers."""
    if not len(sheet.widths) or grid.turned or not len(body.rows):
        return np.zeros(len(body.rows), dtype=bool), np.zeros(len(body.rows), dtype=bool)
    widths = sheet.widths[np.searchsorted(sheet.rows, grid.lines)]
    width = widths[heading.rows.start : heading.rows.stop].max()
    spilt = (grid.kinds[body.rows][:, grid.places >= width] == Kind.NUMBER).any(axis=1)
    spilt |= (widths[body.rows] > width) & (np.median(widths[body.rows]) == width) & (grid.places[-1] < width)
    return spilt, widths[body.rows] <= grid.places[heading.columns[-1]]


def _misspelt(workbook: Workbook, grid: Grid) -> list[Problem]:
    """Say so if the encoding, which had to be guessed, gives words that no language has."""
    if workbook.chosen_encoding or (workbook.encoding or "utf").startswith("utf"):
        return []
    for code, text in enumerate(grid.lexicon.texts):
        if not text.isascii() and _GARBLED.search(text) and len(places := np.argwhere(grid.codes == code)):
            message = (
                f"“{text[:40]}” looks misspelt. The file was read as {ENCODINGS.get(workbook.encoding or '', 'plain')} "
                "text: choose its encoding, such as cp1250 (Central European) or cp950 (traditional Chinese)."
            )
            return [Problem(grid.cell(*places[0]), message, "doubt", remedy="reading")]
    return []


def _noted_units(grid: Grid, heading: HeaderRows, body: Body) -> tuple[str, ...]:
    """The units that a title or a note gives, as in "All masses in lb/yd³"."""
    rows = np.r_[: heading.rows.start, body.skipped.get("is a note", body.rows[:0])][:_GLANCE]
    words = np.unique(grid.codes[rows][grid.kinds[rows] == Kind.WORD])[:_GLANCE]
    return tuple(sorted({unit for code in words.tolist() if (unit := read_header(grid.lexicon.texts[code]).unit)}))


def find_table(workbook: Workbook, layout: Layout, monitor: Monitor = SILENT) -> CellTable:
    """That of one sheet. `read_table` joins others to it."""
    sheet, rivals = _choose_sheet(workbook, layout.sheet, monitor)
    lexicon = Lexicon(sheet.texts, monitor)
    grid, row = _oriented(Grid.of(sheet, lexicon, layout.cell_range), layout)
    if len(workbook.sheets) == 1:
        where = workbook.name
    else:
        where = f"The sheet “{sheet.name}” of {workbook.name}"
    if row is None:
        heading = None
    else:
        heading = find_heading(grid, row, fixed=layout.header_row is not None)
    if heading is None or not len(heading.columns):
        raise InputError(f"{where} holds no table: it needs a row of headers, with the mixes below it.")
    monitor.check()
    if grid.turned:
        heading = _without_subheadings(grid, heading)
    body = find_body(grid, heading)
    columns, problems = _cell_columns(grid, heading, body)
    lines = grid.lines[body.rows]
    places = grid.places[heading.columns]
    top = int(grid.lines[heading.rows[0]])
    hidden_lines, hidden_places = (sheet.hidden_rows, sheet.hidden_columns)[:: -1 if grid.turned else 1]
    overfull, short = _uneven(sheet, grid, heading, body)
    corners = address(top, places[0], grid.turned), address(lines.max(initial=top), places[-1], grid.turned)
    table = CellTable(
        name=workbook.name,
        sheet=sheet.name,
        columns=tuple(columns),
        lines=lines,
        hidden=np.isin(lines, hidden_lines),
        overfull=overfull,
        lexicon=lexicon,
        turned=grid.turned,
        header_line=top,
        rivals=tuple(rival.name for rival in rivals),
        cell_range=":".join(corners),
        separator=workbook.separator,
        noted_units=_noted_units(grid, heading, body),
    )
    problems += _misspelt(workbook, grid) + _passed_over(grid, heading, body, overfull)
    dittos = np.isin(grid.codes[np.ix_(body.rows, heading.columns)][1:], ditto_codes(lexicon))
    for index in np.flatnonzero(dittos.any(axis=0)).tolist():
        message = f"{columns[index].header}: a ditto mark takes the value above it."
        problems.append(table.problem("changed", np.flatnonzero(dittos[:, index]) + 1, index, message))
    if body.named_like_summaries.any():
        message = "This row is named like a summary, but it does not sum up other rows, so it is read as a mix."
        problems.append(replace(table.problem("doubt", body.named_like_summaries, None, message), remedy="leave out"))
    if short.any():
        message = "This row has fewer values than there are headers: check that each stands under the right one."
        problems.append(table.problem("doubt", short, None, message))
    for index in np.flatnonzero(np.isin(places, hidden_places)).tolist():
        problems.append(table.column_problem("doubt", index, f"“{columns[index].header}” is hidden in the file."))
    return replace(table, problems=tuple(problems))
