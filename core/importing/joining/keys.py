"""Which column of each of two sheets holds the mix names, and when two names are the same."""

from typing import NamedTuple

import numpy as np

from core.importing.cells import CellTable
from core.importing.headers import Header, read_parts
from core.importing.lexicon import Kind
from core.importing.wording import name_key


class Link(NamedTuple):
    """The column of names on the sheet of mixes, and that on a sheet of results."""

    mixes: int
    results: int


class _Names(NamedTuple):
    column: int
    header: Header
    distinct: set[str]
    filled: int
    are_numbers: bool


def mix_keys(table: CellTable, column: int) -> list[str]:
    """Each row's name without its case, spaces and trailing dot. A blank, a dash or "n/a" gives ""."""
    cells = table.columns[column]
    kinds = table.lexicon.kinds(cells.codes)
    keys = [name_key(table.text(row, column)).rstrip(".") for row in range(len(table))]
    for row in np.flatnonzero(np.isin(kinds, (Kind.NONE, Kind.UNKNOWN, Kind.ERROR))).tolist():
        # X and NA can be the names of mixes.
        if not keys[row].isalnum():
            keys[row] = ""
    return keys


def _name_columns(table: CellTable) -> list[_Names]:
    found = []
    for column, cells in enumerate(table.columns):
        header = read_parts(cells.parts)
        kinds = table.lexicon.kinds(cells.codes)
        words = int((kinds == Kind.WORD).sum())
        may_name = header.says("mix") or header.says_only("label") or (words > 0 and not header.says("unused"))
        if may_name and not header.unit and (words or not header.candidates):
            keys = [key for key in mix_keys(table, column) if key]
            found.append(_Names(column, header, set(keys), len(keys), 2 * words < len(keys)))
    return found


def _may_link(mixes: _Names, results: _Names) -> bool:
    say_mix = mixes.header.says("mix") and results.header.says("mix")
    if 2 * len(mixes.distinct) <= mixes.filled:
        return False
    shared = len(mixes.distinct & results.distinct)
    if say_mix:
        return shared > 0
    if mixes.are_numbers:
        # Any two sheets number their rows 1, 2, 3.
        counts_rows = results.distinct == {str(number + 1) for number in range(results.filled)}
        if counts_rows and not results.header.says("mix"):
            return False
        if mixes.header.stem != results.header.stem and not results.header.says("mix"):
            return False
    return shared > 0 and 2 * shared >= min(len(mixes.distinct), len(results.distinct))


def find_link(mixes: CellTable, results: CellTable) -> Link | None:
    """The two columns that share the most names. Words come before numbers that no header calls a mix's."""
    theirs = _name_columns(results)
    pairs = [(ours, other) for ours in _name_columns(mixes) for other in theirs if _may_link(ours, other)]
    if not pairs:
        return None

    def strength(pair: tuple[_Names, _Names]) -> tuple[bool, int, int]:
        saying_mix = sum(names.header.says("mix") for names in pair)
        return saying_mix == 2 or not pair[0].are_numbers, len(pair[0].distinct & pair[1].distinct), saying_mix

    ours, other = max(pairs, key=strength)
    return Link(ours.column, other.column)
