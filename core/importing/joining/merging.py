"""One table from a sheet of mixes and its sheets of results. Every cell keeps its sheet and its place there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.common.records import Flags, Ints
from core.importing.cells import NO_CELL, CellColumn, CellTable, Problem, RowPlace, moved, on_sheet
from core.importing.headers import read_parts
from core.importing.joining.keys import Link
from core.importing.joining.names import Pairing, pair_rows, without_results
from core.importing.lexicon import Lexicon
from core.importing.wording import name_key


@dataclass(frozen=True, eq=False)
class _Block:
    """Sheets of results that have the same headers, each under the last. `mix` gives each row's mix, or `NO_CELL`."""

    tables: list[CellTable]
    columns: list[CellColumn]
    mix: Ints

    @property
    def is_long(self) -> bool:
        """Whether a mix has several rows."""
        matched = self.mix[self.mix != NO_CELL]
        return len(np.unique(matched)) < len(matched)

    def flags(self, name: str, rows: Ints) -> Flags:
        flags = np.concatenate([getattr(table, name) for table in self.tables])
        return np.asarray(flags[rows] & (rows != NO_CELL))


def join(mixes: CellTable, results: Sequence[tuple[CellTable, Link]]) -> CellTable:
    """A row for each mix, in the order of its sheet; where a sheet has several rows for a mix, one for each."""
    tables = _on_one_lexicon([mixes, *(table for table, _ in results)])
    pairings = [pair_rows(mixes, table, link) for table, link in results]
    blocks = _blocks(tables, [link for _, link in results], pairings)
    mix_rows, block_rows = _merge(len(mixes), blocks)
    joined = tables[0].take(mix_rows)
    columns = list(joined.columns)
    problems = [moved(problem, mix_rows, problem.column) for problem in joined.problems]
    places = [RowPlace(mixes.sheet, line) for line in joined.lines.tolist()]
    for block, rows in zip(blocks, block_rows, strict=True):
        own_places = [RowPlace(table.sheet, line) for table in block.tables for line in table.lines.tolist()]
        for row in np.flatnonzero((rows != NO_CELL) & block.is_long).tolist():
            places[row] = own_places[rows[row]]
        problems += _moved_problems(block, rows, len(columns))
        for column in block.columns:
            columns.append(_with_free_header(column.take_or_blank(rows), columns, block.tables[0].sheet))
        hidden = joined.hidden | block.flags("hidden", rows)
        joined = replace(joined, hidden=hidden, overfull=joined.overfull | block.flags("overfull", rows))
    listed = [problem for pairing in pairings for problem in pairing.problems]
    listed += without_results(mixes, results[0][1].mixes, pairings)
    problems += [moved(problem, mix_rows, problem.column) for problem in dict.fromkeys(listed)]
    return replace(
        joined,
        columns=tuple(columns),
        problems=tuple(problems),
        noted_units=tuple(sorted({unit for table in tables for unit in table.noted_units})),
        joined=tuple(table.source_sheets[0] for table in tables),
        joined_from=tuple(places),
    )


def _on_one_lexicon(tables: Sequence[CellTable]) -> list[CellTable]:
    """The tables with their texts numbered in one list, and with their sheet in every cell and address."""
    lexicon = Lexicon(tuple(text for table in tables for text in table.lexicon.texts))
    first_code = 0
    placed = []
    for index, table in enumerate(tables):
        columns = tuple(
            replace(
                column,
                header_cell=on_sheet(table.sheet, column.header_cell),
                codes=np.where(column.codes >= 0, column.codes + first_code, column.codes),
                sheets=np.full(len(table), index),
                lines=table.lines if column.lines is None else column.lines,
            )
            for column in table.columns
        )
        problems = tuple(replace(problem, cell=on_sheet(table.sheet, problem.cell)) for problem in table.problems)
        placed.append(replace(table, columns=columns, problems=problems, lexicon=lexicon))
        first_code += len(table.lexicon.texts)
    return placed


def _blocks(tables: Sequence[CellTable], links: Sequence[Link], pairings: Sequence[Pairing]) -> list[_Block]:
    """`tables` begin with that of the mixes."""
    alike: dict[frozenset[str], list[tuple[CellTable, dict[str, CellColumn], Ints]]] = {}
    for table, link, pairing in zip(tables[1:], links, pairings, strict=True):
        columns = {
            name_key(column.header): column
            for index, column in enumerate(table.columns)
            if index != link.results and not _repeats_recipe(column, tables[0])
        }
        alike.setdefault(frozenset(columns), []).append((table, columns, pairing.mix))
    blocks = []
    for sheets in alike.values():
        stacked = [_end_to_end([columns[key] for _, columns, _ in sheets]) for key in sheets[0][1]]
        blocks.append(_Block([table for table, _, _ in sheets], stacked, np.concatenate([mix for *_, mix in sheets])))
    return blocks


def _repeats_recipe(column: CellColumn, mixes: CellTable) -> bool:
    """Whether it is an amount or a ratio that the sheet of mixes gives too."""
    header = read_parts(column.parts)
    if header.group in (None, "result", "condition"):
        return False
    return any(read_parts(other.parts).candidates == header.candidates for other in mixes.columns)


def _end_to_end(columns: Sequence[CellColumn]) -> CellColumn:
    arrays = {name: np.concatenate([column.arrays()[name] for column in columns]) for name in columns[0].arrays()}
    return replace(columns[0].with_arrays(arrays), has_fractions=any(column.has_fractions for column in columns))


def _merge(mix_count: int, blocks: Sequence[_Block]) -> tuple[Ints, list[Ints]]:
    """For each joined row, its row of the mixes, and its row of each block or `NO_CELL`."""
    import pandas as pd

    frames = [pd.DataFrame({"mix": block.mix, index: np.arange(len(block.mix))}) for index, block in enumerate(blocks)]
    long = [frame for frame, block in zip(frames, blocks, strict=True) if block.is_long]
    short = [frame for frame, block in zip(frames, blocks, strict=True) if not block.is_long]
    # The rows of two long sheets have nothing to do with each other, so they follow one another.
    if long:
        short.insert(0, pd.concat(long))
    joined = pd.DataFrame({"mix": np.arange(mix_count)})
    for frame in short:
        joined = joined.merge(frame, on="mix", how="left")
    joined = joined.fillna(NO_CELL).astype("int64")
    return joined["mix"].to_numpy(), [joined[index].to_numpy() for index in range(len(blocks))]


def _with_free_header(column: CellColumn, taken: Sequence[CellColumn], sheet: str) -> CellColumn:
    if any(other.header == column.header for other in taken):
        return replace(column, header=f"{column.header} [{sheet}]")
    return column


def _moved_problems(block: _Block, rows: Ints, first_column: int) -> list[Problem]:
    keys = [name_key(column.header) for column in block.columns]
    problems = []
    first_row = 0
    for table in block.tables:
        for problem in table.problems:
            column = None
            if problem.column is not None and (key := name_key(table.headers[problem.column])) in keys:
                column = first_column + keys.index(key)
            problems.append(moved(problem, rows - first_row, column))
        first_row += len(table)
    return problems
