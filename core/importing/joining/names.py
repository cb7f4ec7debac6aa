"""Give each row of results its mix, and list the names that match nothing, or twice. Nothing is guessed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.common.records import Flags, Ints
from core.importing.cells import NO_CELL, CellTable, Problem, ProblemKind, on_sheet
from core.importing.finding.ages_once import names_specimens
from core.importing.headers import read_parts
from core.importing.joining.keys import Link, mix_keys
from core.importing.workbook import BLANK

_MOST_NAMED = 20


class Pairing(NamedTuple):
    """For each row of results, the row of its mix or `NO_CELL`. Any rows of the `problems` are those of the mixes."""

    mix: Ints
    problems: list[Problem]


def pair_rows(mixes: CellTable, results: CellTable, link: Link) -> Pairing:
    ours = mix_keys(mixes, link.mixes)
    theirs = mix_keys(results, link.results)
    problems = []

    def tell(kind: ProblemKind, rows: Flags, words: str) -> None:
        if rows.any():
            problem = _listing(results, link.results, rows, kind, words)
            if kind == "unknown":
                problem = replace(problem, topic="passed over")
            problems.append(replace(problem, row=None, rows=(), column=None))

    if _has_several_rows_a_mix(results) and not results.columns[link.results].typed_twice:
        tell("changed", _fill_names_down(theirs, results, link.results), "A blank takes the name above it")
    row_of = {key: row for row, key in reversed(list(enumerate(ours))) if key}
    doubtful = {key for row, key in enumerate(ours) if key and not _are_equal(mixes, row, row_of[key], link.mixes)}
    mix = np.array([NO_CELL if key in doubtful else row_of.get(key, NO_CELL) for key in theirs], dtype=np.int64)

    if doubtful:
        words = f"These names stand twice on “{mixes.sheet}”, on rows that differ, so their results are not read"
        problem = _listing(mixes, link.mixes, np.isin(ours, list(doubtful)), "unknown", words)
        problems.append(replace(problem, topic="passed over"))
    is_named = np.array(theirs) != ""
    unknown = is_named & np.array([key not in row_of for key in theirs])
    tell("unknown", unknown, f"These names match no mix on “{mixes.sheet}”, so their results are not read")
    tell("unknown", ~is_named, "These rows name no mix, so their results are not read")
    if not _has_several_rows_a_mix(results):
        counts = Counter(theirs)
        twice = (mix != NO_CELL) & np.array([counts[key] > 1 for key in theirs])
        if 2 * twice.sum() <= len(theirs):
            tell("doubt", twice, f"These names stand twice on “{results.sheet}”, and both rows are read as specimens")
    return Pairing(mix, problems)


def without_results(mixes: CellTable, column: int, pairings: Sequence[Pairing]) -> list[Problem]:
    """Mixes that are still to be tested are no fault, but a misspelt name shows here as well."""
    rows = ~np.isin(np.arange(len(mixes)), np.concatenate([pairing.mix for pairing in pairings]))
    for pairing in pairings:
        for problem in pairing.problems:
            rows[list(problem.rows)] = False
    if not rows.any():
        return []
    return [_listing(mixes, column, rows, "changed", "No row of results names these mixes")]


def _has_several_rows_a_mix(results: CellTable) -> bool:
    """Whether it has one column that tells the rows of a mix apart."""
    headers = [read_parts(column.parts) for column in results.columns]
    ages = [header for header in headers if header.group == "condition"]
    specimens = [header for header in headers if names_specimens(header)]
    is_in_pairs = sum(header.candidates == ("age",) for header in ages) > 1
    return (bool(ages) and not is_in_pairs) or len(specimens) == 1


def _fill_names_down(keys: list[str], results: CellTable, column: int) -> Flags:
    """For a name that is written on its first row only. Changes `keys`, and gives the rows that were filled."""
    filled = np.zeros(len(keys), dtype=bool)
    blank = np.flatnonzero(results.columns[column].codes[1:] == BLANK) + 1
    # A single blank is more likely to be an oversight than a way of writing.
    for row in blank.tolist() if len(blank) > 1 else ():
        keys[row] = keys[row - 1]
        filled[row] = bool(keys[row])
    return filled


def _are_equal(table: CellTable, first: int, second: int, name_column: int) -> bool:
    columns = [column for column in range(len(table.columns)) if column != name_column]
    return first == second or all(table.text(first, column) == table.text(second, column) for column in columns)


def _listing(table: CellTable, column: int, rows: Flags, kind: ProblemKind, words: str) -> Problem:
    """A problem that gives each name with its cell."""
    picked = np.flatnonzero(rows).tolist()
    entries = []
    for row in picked[:_MOST_NAMED]:
        name = table.text(row, column)[:40]
        entries.append(f"“{name}” ({table.cell(row, column)})" if name else table.cell(row, column))
    more = f" and {len(picked) - _MOST_NAMED:,} more" if len(picked) > _MOST_NAMED else ""
    cell = on_sheet(table.sheet, table.cell(picked[0], column))
    return Problem(cell, f"{words}: {', '.join(entries)}{more}.", kind, picked[0], column, tuple(picked))
