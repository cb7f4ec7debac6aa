"""Tell a table's data rows from the summaries, notes and repeated headers among them."""

from dataclasses import dataclass, field

import numpy as np

from core.common.records import Flags, Ints
from core.importing.finding.grid import Grid
from core.importing.finding.heading import HeaderRows, familiar
from core.importing.finding.named_sections import NamedSections, find_named_sections, without_age
from core.importing.finding.sections import Sections, age_titles, find_sections
from core.importing.finding.summaries import (
    NO_LABEL,
    closing_summaries,
    labelled_summaries,
    specimen_means,
    summary_labels,
)
from core.importing.headers import read_parts
from core.importing.lexicon import Kind
from core.importing.wording import name_key

_RECIPE_GROUPS = ("binder", "water", "aggregate", "total", "ratio")


@dataclass
class Body:
    """Rows of the Grid: the data, and by reason those passed over. `second_table` is where other headers begin."""

    rows: Ints
    skipped: dict[str, Ints] = field(default_factory=dict)
    second_table: int | None = None
    sections: Sections | None = None
    named_sections: list[NamedSections] = field(default_factory=list)
    named_like_summaries: Flags = field(default_factory=lambda: np.zeros(0, dtype=bool))


def _ruled(grid: Grid, rows: Ints, columns: Ints) -> Flags:
    """Rows of nothing but dashes and the like, which are drawn lines."""
    block = np.ix_(rows, columns)
    ruled = ~(grid.kinds[block] == Kind.NUMBER).any(axis=1)
    for index in np.flatnonzero(ruled):
        ruled[index] = not any(grid.text(rows[index], column).strip("-–—=_*:+[]() ") for column in columns)
    return ruled


def _numbers_columns(grid: Grid, row: int, columns: Ints) -> bool:
    """Whether a row runs 1, 2, 3, ... or (1), (2), (3), ... across the table."""
    texts = [text.strip("()[]") for column in columns if (text := grid.text(row, column))]
    return len(texts) > 3 and texts == [str(number + 1) for number in range(len(texts))]


def _notes(grid: Grid, rows: Ints, columns: Ints, numeric: Flags) -> Flags:
    """Remarks, titles of sections, and short lines such as "Tested by: J. Smith" under the table."""
    kinds = np.where(grid.own, grid.kinds, Kind.BLANK)[np.ix_(rows, columns)]
    filled = (kinds != Kind.BLANK).sum(axis=1)
    numbers = (kinds == Kind.NUMBER).sum(axis=1)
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


def _lone_texts(grid: Grid, rows: Ints, only_named: Ints) -> dict[int, str]:
    """By row, the words that stand alone. Of the rows that are `only_named`, "FA30" is a mix and "Slag" may not be."""
    texts = {}
    for row in rows[grid.own[rows].sum(axis=1) == 1].tolist():
        column = grid.own[row].argmax()
        text = grid.text(row, column)
        is_mix = row in only_named and not (text.isalpha() and len(text) > 1)
        if grid.kinds[row, column] == Kind.WORD and not is_mix:
            texts[row] = text
    return texts


def find_body(grid: Grid, heading: HeaderRows) -> Body:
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
            rows = rows[:index]
            repeated = repeated[:index]
            break
    body.skipped["repeats the header"] = rows[repeated]
    rows = rows[~repeated]
    labels = summary_labels(grid, rows, columns)
    named_like_summaries = rows[labels != NO_LABEL]
    is_recipe = np.array([read_parts(parts).group in _RECIPE_GROUPS for parts in heading.parts])
    summaries = labelled_summaries(grid, rows, columns[numeric], is_recipe[numeric], labels)
    summaries |= specimen_means(grid, rows, columns)
    body.skipped["is a summary"] = rows[summaries]
    rows = rows[~summaries]
    titles = age_titles(grid, heading)
    notes = _notes(grid, rows, columns, numeric)
    only_named = _only_named(grid, rows, columns, notes)
    notes |= np.isin(rows, list(titles))
    lone = _lone_texts(grid, rows[notes], rows[only_named])
    if len(body.skipped["repeats the header"]) and heading.rows.start:
        # Where each section repeats the headers, the first title stands above them.
        lone = _lone_texts(grid, np.array([heading.rows.start - 1]), rows[:0]) | lone
    lone |= {row: without_age(lone[row]) for row in titles if row in lone}
    body.named_sections = find_named_sections(lone, rows[~notes], [read_parts(parts) for parts in heading.parts])
    title_rows = [row for sections in body.named_sections for row in sections.rows.tolist()]
    notes &= ~only_named | np.isin(rows, [*titles, *title_rows])
    body.sections = find_sections(titles, rows[~notes])
    if body.sections:
        title_rows += body.sections.rows.tolist()
    body.skipped["is a note"] = rows[notes & ~np.isin(rows, title_rows)]
    rows = rows[~notes]
    end = len(rows) - closing_summaries(grid, rows, columns[numeric])
    body.skipped["sums up the others"] = rows[end:]
    rows = rows[:end]
    if len(rows) and _numbers_columns(grid, int(rows[0]), columns):
        body.skipped["numbers the columns"] = rows[:1]
        rows = rows[1:]
    body.rows = rows
    # Under the table, such a row may be a summary that was typed before the numbers above it changed.
    at_end = np.logical_and.accumulate(np.isin(rows, named_like_summaries)[::-1])[::-1]
    body.named_like_summaries = at_end & ~at_end.all()
    return body
