"""What was taken for one mix, for the user to check."""

import numpy as np

from core.common.formatting import count
from core.common.records import Flags, Ints
from core.data.grouping import first_rows
from core.data.table import TrainingTable
from core.figures.figure import Cell, Table
from core.importing.dataset import Dataset

RULE = "Rows are one mix if they share a name within a study, or the same recognised recipe."
_MOST_NAMED = 4


def own_mixes(table: TrainingTable) -> list[Ints]:
    """The table's rows of each mix, in the order of the sheet. Reference data is left out."""
    own = np.flatnonzero(table.rows >= 0)
    firsts = first_rows(table.mix[own])
    order = np.argsort(firsts, kind="stable")
    if len(own):
        return np.split(own[order], np.flatnonzero(np.diff(firsts[order])) + 1)
    return []


def names_of(table: TrainingTable, rows: Ints) -> list[str]:
    return list(dict.fromkeys(table.row_names[row] for row in rows.tolist()))


def grouping_remark(table: TrainingTable) -> str:
    """Which columns differ within mixes, apart from the test conditions; "" if none does."""
    differs = table.differs_within_mix()
    headers = _headers(table, differs)
    if not headers:
        return ""
    own = table.rows >= 0
    mixes = count(len(np.unique(table.mix[own])), "mix", "mixes")
    return (
        f"{count(int(own.sum()), 'row')} are grouped into {mixes}, although they differ in {_listed(headers)}. "
        f"{RULE} Each mix is hidden whole when a model is tested."
    )


def mixes_table(dataset: Dataset, table: TrainingTable) -> Table:
    differs = table.differs_within_mix()
    mixes = own_mixes(table)
    lines: list[list[Cell]] = []
    for rows in mixes:
        places = dataset.places(table.rows[rows].tolist())
        differing = _headers(table, differs[rows])
        lines.append([_listed(names_of(table, rows)), len(rows), places, _listed(differing)])
    keys = [int(table.rows[rows[0]]) for rows in mixes]
    title = f"{count(len(mixes), 'mix', 'mixes')} that can train"
    return Table(title, ["Mix", "Results", "In the sheet", "Its rows differ in"], lines, RULE, keys)


def _headers(table: TrainingTable, differs: Flags) -> list[str]:
    return [f"“{table.inputs[column].header}”" for column in np.flatnonzero(differs.any(axis=0))]


def _listed(names: list[str]) -> str:
    shown = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        return f"{shown} and {len(names) - _MOST_NAMED:,} more"
    return shown
