"""An age that is written beside the first specimen of each test only."""

from dataclasses import replace

import numpy as np

from core.importing.cells import CellTable
from core.importing.headers import Header, read_parts
from core.importing.workbook import BLANK


def names_specimens(header: Header) -> bool:
    """Such as "Specimen no.", but not "Specimen 2", which holds that specimen's readings."""
    is_numbered = any(word.isdecimal() for word in header.stem.split())
    return header.says("specimen") and header.says_only("specimen", "label") and not is_numbered


def with_ages_filled_down(table: CellTable) -> CellTable:
    """Only where every first specimen has an age and no other has, so that no blank can be an oversight."""
    headers = [read_parts(column.parts) for column in table.columns]
    ages = [index for index, header in enumerate(headers) if header.candidates == ("age",)]
    specimens = [index for index, header in enumerate(headers) if names_specimens(header)]
    if len(ages) != 1 or len(specimens) != 1:
        return table
    cells = table.columns[ages[0]]
    is_blank = cells.codes == BLANK
    if is_blank.sum() < 2:
        return table
    names = np.array([table.text(row, specimens[0]) for row in range(len(table))])
    if not np.array_equal(is_blank, names != names[0]):
        return table
    above = np.maximum.accumulate(np.where(is_blank, 0, np.arange(len(table))))
    columns = list(table.columns)
    columns[ages[0]] = replace(cells, codes=cells.codes[above], numbers=cells.numbers[above])
    problem = table.problem("changed", is_blank, ages[0], f"{cells.header}: a blank takes its first specimen's age.")
    return replace(table, columns=tuple(columns), problems=(*table.problems, problem))
