"""Find the rows that head a table, and the columns that belong to it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.common.records import Flags, Ints
from core.importing.finding.grid import Grid
from core.importing.headers import AGE, is_unit, read_header, read_parts
from core.importing.lexicon import Kind
from core.importing.wording import name_key

_DEEPEST_HEADER = 100
_MOST_HEADER_ROWS = 4


@dataclass(frozen=True)
class HeaderRows:
    """`parts` gives, for each of the table's `columns`, what its header says from the top row down."""

    rows: range
    columns: Ints
    parts: list[tuple[str, ...]]


def _words(grid: Grid, row: int) -> Ints:
    return np.flatnonzero(grid.own[row] & (grid.kinds[row] == Kind.WORD))


def familiar(grid: Grid, row: int) -> int:
    """How much a row reads like headers: kinds of meaning, and units. Mix names such as OPC and Slag 50% count once."""
    headers = {read_header(grid.text(row, column)) for column in _words(grid, row)[:60]}
    groups = {header.group for header in headers if len(header.stem) > 1} - {None}
    return len(groups) + sum(header.unit not in (None, "%") for header in headers)


def header_row(grid: Grid) -> int | None:
    """The row that looks most like a header: different words, best of all known ones, over columns of numbers."""
    best = None
    best_score = 0.0
    for row in range(min(len(grid.lines), _DEEPEST_HEADER)):
        words = _words(grid, row)
        numeric = grid.numeric_below(row)
        plain_numbers = int((grid.own[row] & (grid.kinds[row] == Kind.NUMBER) & (grid.codes[row] < 0)).sum())
        if not len(words) or plain_numbers > 2 * len(words):
            continue
        over_numbers = len(set(grid.codes[row, words[numeric[words]]].tolist()))
        score = over_numbers + 0.25 * len(set(grid.codes[row, words].tolist())) + 0.5 * familiar(grid, row)
        score -= 0.5 * plain_numbers
        # A later row must do clearly better, or a second table further down would hide the first.
        if score > best_score * (1.0 if best is None or row - best < 3 or not _has_data(grid, best, row) else 2.0):
            best = row
            best_score = score
    return best


def _has_data(grid: Grid, header: int, end: int) -> bool:
    return int(((grid.kinds[header + 1 : end] == Kind.NUMBER).sum(axis=1) >= 3).sum()) >= 2


def _spanned(grid: Grid, row: int) -> Flags:
    """The columns under a cell that heads several: merged across them, or followed by blanks."""
    filled = grid.kinds[row] != Kind.BLANK
    same_as_left = np.r_[False, (grid.codes[row, 1:] == grid.codes[row, :-1]) & (grid.codes[row, 1:] >= 0)]
    follows = same_as_left | (~filled & (np.cumsum(filled) > 0) & grid.numeric_below(row))
    return follows | np.r_[follows[1:], False]


def _continues_below(grid: Grid, row: int) -> bool:
    """Whether the row after `row` is more header: units, names under a group, or 28 d, 56 d and 90 d."""
    if row + 2 >= len(grid.lines):
        return False
    own = grid.own[row + 1]
    kinds = grid.kinds[row + 1]
    numeric = grid.numeric_below(row + 1)
    numbers = own & (kinds == Kind.NUMBER)
    words = own & (kinds == Kind.WORD) & numeric
    if numbers.any():
        spanned = _spanned(grid, row)
        return numbers.sum() > 1 and not (numbers & ~spanned).any() and bool((numeric & ~numbers).any())
    units = sum(is_unit(grid.text(row + 1, column)) for column in np.flatnonzero(words))
    if units or (words & _spanned(grid, row)).any():
        return True
    # A row that has a mix name is a mix, even if it has remarks in place of all its numbers.
    named = own & (kinds == Kind.WORD) & ~numeric & grid.own[row]
    return words.sum() > 1 and (not named.any() or familiar(grid, row + 1) > 1)


def _continues_above(grid: Grid, row: int) -> bool:
    """Whether the row before `row` is more header, and not a title: it must add something that `row` lacks."""
    if row == 0 or grid.lines[row - 1] != grid.lines[row] - 1:
        return False
    # Ages such as "28 days" may head groups of specimens.
    numbers = np.flatnonzero(grid.own[row - 1] & (grid.kinds[row - 1] == Kind.NUMBER))
    ages = [column for column in numbers if AGE.fullmatch(grid.text(row - 1, column))]
    words = np.union1d(_words(grid, row - 1), ages if len(ages) > 1 else []).astype(np.int64)
    numeric = grid.numeric_below(row)
    texts = [grid.text(row - 1, column) for column in words]
    if not texts or any(text.endswith(":") or text.startswith("#") for text in texts):
        return False
    if not np.isin(numbers, words).all():
        return False
    headed = np.flatnonzero(grid.kinds[row] != Kind.BLANK)
    filled = np.flatnonzero((grid.kinds[row : row + 4] != Kind.BLANK).any(axis=0))
    if len(words) == 1 and words[0] <= filled[0]:
        reach = int((grid.kinds[row - 1] != Kind.BLANK).sum())
        return 1 < reach < len(headed) - 1 and bool(read_header(texts[0]).unit)
    below = [grid.text(row, column) for column in headed]
    return bool(
        (numeric[words] & ~grid.own[row, words]).any()
        or ((grid.kinds[row - 1] == Kind.WORD) & ~grid.own[row - 1]).any()
        or (grid.kinds[row, words] == Kind.NUMBER).any()
        or len(set(below)) < len(below)
        or any(is_unit(text) or AGE.fullmatch(text) for text in below if len(text) > 1)
        or any(read_header(text).unit for text in texts)
    )


def _belongs(group: str, name: str) -> bool:
    """Whether a header can stand under a group's name: "Age" is not one of the "Aggregates (kg/m³)"."""
    above = read_header(group)
    below = read_header(name)
    if above.group == "result" and below.group not in (None, "result"):
        return False
    return not (above.unit and below.candidates) or read_parts((group, name)).unit == above.unit


def _parts(grid: Grid, rows: range) -> list[tuple[str, ...]]:
    width = len(grid.places)
    texts = [[grid.text(row, column) for column in range(width)] for row in rows]
    lettered = {column for line in texts[1:] for column in lettered_specimens(line)}
    # From the bottom up, so that a test's name reaches over all its ages, and those over all their specimens.
    for row, upper, lower in reversed(list(zip(rows, texts, texts[1:], strict=False))):
        if _is_unit_row(lower) or _is_unit_row(upper):
            continue
        merged = (grid.kinds[row] != Kind.BLANK) & ~grid.own[row]
        for column in range(1, width):
            # A group that is not merged has its name in its first column only.
            adjoins = (
                lower[column - 1] and grid.places[column] == grid.places[column - 1] + 1 and not merged[column - 1]
            )
            is_open = adjoins and not upper[column] and lower[column]
            if is_open and (column in lettered or _belongs(upper[column - 1], lower[column])):
                upper[column] = upper[column - 1]
    for above, line in pairwise(texts):
        if _is_unit_row(line):
            # A unit that the name above already ends in is not said twice.
            line[:] = [
                "" if name.endswith(unit) else unit for name, unit in zip(above, map(_bracketed, line), strict=True)
            ]
    parts = [tuple(dict.fromkeys(text for text in column if text)) for column in zip(*texts, strict=True)]
    for column in lettered:
        # As a part of its own, B would be read as the binder and C as the cement.
        if read_header(" ".join(parts[column])).group == "result":
            parts[column] = (" ".join(parts[column]),)
    return parts


def lettered_specimens(texts: Sequence[str]) -> set[int]:
    """The places in a row of headers at which it runs A, B, and perhaps C and on."""
    letters = "".join(text.lower() if len(text) == 1 and text.isascii() else " " for text in texts)
    return {place for run in re.finditer("ab(?:c(?:d(?:ef?)?)?)?", letters) for place in range(*run.span())}


def _is_unit_row(texts: list[str]) -> bool:
    said = [text for text in texts if text.strip("-–—[]() ")]
    return 2 * sum(map(is_unit, said)) > len(said)


def _bracketed(unit: str) -> str:
    if not unit.strip("-–—/[]() ") or name_key(unit) in ("unit", "units"):
        return ""
    return unit if unit[0] in "([（" else f"({unit})"


def _columns(grid: Grid, rows: range, parts: list[tuple[str, ...]]) -> list[int]:
    """Headed columns, and full ones among them. Notes and small tables beside the main one are left out."""
    filled = (grid.kinds[rows.stop :] != Kind.BLANK).sum(axis=0)
    blocks: list[list[int]] = []
    for column, part in enumerate(parts):
        if part or 2 * filled[column] > filled.max():
            if not blocks or grid.places[column] > grid.places[blocks[-1][-1]] + 1:
                blocks.append([])
            blocks[-1].append(column)
    if not blocks:
        return []
    main = max(blocks, key=lambda block: sum(filled[column] + 1 for column in block if parts[column]))
    names = Counter(parts[column] for column in main if parts[column])
    kept = []
    for block in blocks:
        headers = [parts[column] for column in block if parts[column]]
        known = any(read_header(" ".join(header)).candidates for header in headers)
        full = 2 * filled[block].max() > filled[main].max()
        repeats = 2 * sum(header in names for header in headers) > len(headers)
        labels = grid.kinds[rows.stop : rows.stop + 5, max(block[0] - 1, 0) : block[0] + 1] == Kind.WORD
        texts = (grid.text(rows.stop + row, max(block[0] - 1, 0) + column) for row, column in np.argwhere(labels))
        summary = any(read_header(text).says_only("mean", "spread", "summary") for text in texts)
        # A short block that starts with names of its own, such as a list of materials, is another table.
        if len(block) > 1 and (grid.kinds[rows.stop : rows.stop + 2, block[0]] == Kind.WORD).all():
            known = False
        if block is main or (headers and (known or full) and not repeats and not summary):
            kept += block
    return kept


def find_heading(grid: Grid, row: int, *, fixed: bool = False) -> HeaderRows:
    """The heading around `row`. A `fixed` row, which the user chose, is its top."""
    first = last = row
    while last - first + 1 < _MOST_HEADER_ROWS and _continues_below(grid, last):
        last += 1
    while not fixed and last - first + 1 < _MOST_HEADER_ROWS and _continues_above(grid, first):
        first -= 1
    rows = range(first, last + 1)
    parts = _parts(grid, rows)
    columns = _columns(grid, rows, parts)
    return HeaderRows(rows, np.array(columns, dtype=np.int64), [parts[column] for column in columns])
