"""Tell a table's data rows from the summaries, notes and repeated headers among them."""

from dataclasses import dataclass, field

import numpy as np

from core.common.records import Flags, Ints
from core.data.finding.grid import Grid
from core.data.finding.heading import Heading, familiar
from core.data.finding.summaries import closing_summaries, specimen_means
from core.data.lexicon import Kind
from core.data.wording import listed, name_key, tokens


@dataclass
class Body:
    """Rows of the Grid: the data, and by reason those passed over. `second_table` is where other headers begin."""

    rows: Ints
    skipped: dict[str, Ints] = field(default_factory=dict)
    second_table: int | None = None


def _ruled(grid: Grid, rows: Ints, columns: Ints) -> Flags:
    """Rows of nothing but dashes and the like, which are drawn lines."""
    block = np.ix_(rows, columns)
    ruled = ~(grid.kinds[block] == Kind.NUMBER).any(axis=1)
    for index in np.flatnonzero(ruled):
        ruled[index] = not any(grid.text(rows[index], column).strip("-–—=_*:+[]() ") for column in columns)
    return ruled


def _summaries(grid: Grid, rows: Ints, columns: Ints) -> Flags:
    """Rows in which a word such as Average stands before the first number."""
    columns = np.arange(max(columns[0] - 1, 0), columns[-1] + 1)
    block = np.ix_(rows, columns)
    kinds, own = grid.kinds[block], grid.own[block]
    leading = (kinds == Kind.WORD) & ~np.logical_or.accumulate((kinds == Kind.NUMBER) & own, axis=1)
    leading &= np.cumsum(own, axis=1, dtype=np.int16) <= 4
    codes, pattern = grid.codes[block], listed("summary", "mean", "spread")
    named = np.unique(codes[leading]).tolist()
    labels = [code for code in named if len(text := grid.lexicon.texts[code]) < 30 and pattern.fullmatch(tokens(text))]
    # With no mean beside them, SD and CV are the names of mixes.
    if all(len(text := tokens(grid.lexicon.texts[code])) == 2 and listed("spread").match(text) for code in labels):
        labels = []
    # Among Good and Poor, Average is a grade.
    grade = listed("grade")
    grades = [code for code in named if labels and grade.fullmatch(tokens(grid.lexicon.texts[code][:30]))]
    after_name = np.cumsum(leading, axis=1, dtype=np.int16) > 1
    leading &= ~(np.isin(codes, np.setdiff1d(grades, labels)) & after_name).any(axis=0)
    found = (np.isin(codes, labels) & leading).any(axis=1)
    # Min and Max on most rows are the levels of a factor.
    return found if found.sum() < 0.8 * len(rows) else np.zeros_like(found)


def _numbers_columns(grid: Grid, row: int, columns: Ints) -> bool:
    """Whether a row runs 1, 2, 3, ... or (1), (2), (3), ... across the table."""
    texts = [text.strip("()[]") for column in columns if (text := grid.text(row, column))]
    return len(texts) > 3 and texts == [str(number + 1) for number in range(len(texts))]


def _notes(grid: Grid, rows: Ints, columns: Ints, numeric: Flags) -> Flags:
    """Remarks, titles of sections, and short lines such as "Tested by: J. Smith" under the table."""
    kinds = np.where(grid.own, grid.kinds, Kind.BLANK)[np.ix_(rows, columns)]
    filled, numbers = (kinds != Kind.BLANK).sum(axis=1), (kinds == Kind.NUMBER).sum(axis=1)
    values = ((kinds != Kind.BLANK) & (kinds != Kind.WORD) & (kinds != Kind.DATE) & numeric).any(axis=1)
    usual = np.percentile(filled[numbers > 0], 75) if numbers.any() else 0
    notes = ~values & ((filled == 1) | (filled < usual)) & numeric.any()
    first = (kinds != Kind.BLANK).argmax(axis=1)
    short = (kinds[np.arange(len(rows)), first] == Kind.WORD) & (2 * filled <= usual + 1) & (numbers <= 1)
    for index in np.flatnonzero(short):
        text = grid.text(rows[index], columns[first[index]])
        notes[index] |= text.endswith(":") or text.startswith("#")
    full = np.flatnonzero(~short & ~notes)
    after = np.arange(len(rows)) > (full[-1] if len(full) else len(rows))
    return notes | (np.cumsum(after & (np.diff(grid.lines[rows], prepend=0) > 1)) > 0)


def _heads_table(grid: Grid, rows: Ints, columns: Ints, worded: float) -> bool:
    """Whether the first of `rows` is headers, and not a mix with remarks for a `worded` share of its numbers."""
    row = rows[0]
    set_apart = grid.lines[row] - grid.lines[row - 1] > 1 or not (grid.kinds[row - 1] == Kind.NUMBER).any()
    if worded <= 0.5:
        # A narrower table leaves the other columns empty from there on.
        others = columns[~grid.own[row, columns]]
        if not set_apart or not len(others) or grid.own[np.ix_(rows[:1000], others)].any():
            return False
    return bool((grid.kinds[row + 1 : row + 4] == Kind.NUMBER).any() and (set_apart or familiar(grid, row) > 1))


def _only_named(grid: Grid, rows: Ints, columns: Ints, notes: Flags) -> Flags:
    """The `notes` that may be a mix with nothing filled in but its name."""
    named = np.zeros_like(notes)
    if grid.kinds[rows[~notes][:1], columns[0]].tolist() != [Kind.WORD]:
        return named
    for index in np.flatnonzero(notes & (np.diff(grid.lines[rows], prepend=-2) == 1)):
        text = grid.text(rows[index], columns[0])
        named[index] = 0 < len(text) <= 12 and " " not in text and text[0].isalnum() and ":" not in text
    return named


def find_body(grid: Grid, heading: Heading) -> Body:
    columns = heading.columns
    rows = np.flatnonzero(grid.own[:, columns].any(axis=1))
    rows = rows[rows >= heading.rows.stop]
    rows = rows[~_ruled(grid, rows, columns)]
    body = Body(rows)
    if not len(rows):
        return body
    numeric = grid.numeric_below(heading.rows.stop - 1)[columns]
    kinds = grid.kinds[np.ix_(rows, columns)]
    words = ((kinds == Kind.WORD) & grid.own[np.ix_(rows, columns)] & numeric).sum(axis=1)
    headers = [[name_key(grid.text(row, column)) for column in columns] for row in heading.rows]
    repeated = np.zeros(len(rows), dtype=bool)
    like_header = (words > 0) & (
        words >= ((kinds == Kind.NUMBER) & (grid.codes[np.ix_(rows, columns)] < 0)).sum(axis=1)
    )
    for index in np.flatnonzero(like_header):
        texts = [name_key(grid.text(rows[index], column)) for column in columns]
        over_numbers = [texts[column] for column in np.flatnonzero(numeric)]
        if any(over_numbers == [header[column] for column in np.flatnonzero(numeric)] for header in headers):
            repeated[index] = True
        elif index and _heads_table(grid, rows[index:], columns, len(set(over_numbers) - {""}) / max(numeric.sum(), 2)):
            body.second_table = int(rows[index])
            rows, repeated = rows[:index], repeated[:index]
            break
    body.skipped["repeats the header"], rows = rows[repeated], rows[~repeated]
    summaries = _summaries(grid, rows, columns) | specimen_means(grid, rows, columns)
    body.skipped["is a summary"], rows = rows[summaries], rows[~summaries]
    notes = _notes(grid, rows, columns, numeric)
    notes &= ~_only_named(grid, rows, columns, notes)
    body.skipped["is a note"], rows = rows[notes], rows[~notes]
    end = len(rows) - closing_summaries(grid, rows, columns[numeric])
    body.skipped["sums up the others"], rows = rows[end:], rows[:end]
    if len(rows) and _numbers_columns(grid, int(rows[0]), columns):
        body.skipped["numbers the columns"], rows = rows[:1], rows[1:]
    body.rows = rows
    return body
