"""Rows such as "28 days" that give the age of every test under them."""

from dataclasses import dataclass

import numpy as np

from core.common.records import Floats, Ints
from core.importing.finding.grid import Grid
from core.importing.finding.heading import HeaderRows
from core.importing.headers import read_header, read_parts

_LONGEST_TITLE = 60


@dataclass(frozen=True, eq=False)
class Sections:
    """Rows of the Grid that each head a section, in order, and the days that each gives. `header` names the days."""

    rows: Ints
    days: Floats
    header: str

    def days_of(self, rows: Ints) -> Floats:
        return self.days[np.searchsorted(self.rows, rows) - 1]


def age_titles(grid: Grid, heading: HeaderRows) -> dict[int, str]:
    """By row, each text that stands alone and names an age, from just above the headers down."""
    meanings = {meaning for parts in heading.parts for meaning in read_parts(parts).candidates[:1]}
    titles = {}
    for row in np.flatnonzero(np.isin(grid.own.sum(axis=1), (1, 2))).tolist():
        if row in heading.rows or row < heading.rows.start - 1:
            continue
        columns = np.flatnonzero(grid.own[row])
        text = " ".join(grid.text(row, column) for column in columns)
        # "Age" may stand in one cell and "28 days" in the next; a mix's name and its age may too.
        is_title = len(columns) == 1 or read_header(grid.text(row, columns[0])).group == "condition"
        if is_title and len(text) <= _LONGEST_TITLE and read_header(text).age and _meaning(text) not in meanings:
            titles[row] = text
    return titles


def _meaning(title: str) -> str:
    if "exposure" in read_header(title).candidates:
        return "exposure"
    return "age"


def find_sections(titles: dict[int, str], data_rows: Ints) -> Sections | None:
    """None unless every row of data stands under a title, and the titles are more than one remark that names an age."""
    if not titles or not len(data_rows):
        return None
    rows = np.array(list(titles))
    above = np.searchsorted(rows, data_rows) - 1
    if above[0] < 0:
        return None
    rows = rows[np.unique(above)]
    texts = [titles[row] for row in rows.tolist()]
    days = np.array([read_header(text).age for text in texts], dtype=float)
    is_bare_age = read_header(texts[0]).stem == f"{days[0]:g} d"
    if len(np.unique(days)) < 2 and not is_bare_age:
        return None
    return Sections(rows, days, "Exposure time (days)" if _meaning(texts[0]) == "exposure" else "Age (days)")
