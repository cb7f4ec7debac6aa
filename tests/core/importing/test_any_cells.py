"""Whatever is in the cells, reading ends in a Dataset or in one sentence."""

import random
from contextlib import suppress

import pytest

from core.common.errors import InputError
from core.importing.build import build_dataset
from core.importing.matching import match_inputs, read_rows
from core.importing.programme import training_table
from tests.core.importing.sheets import clean, read, workbook

ODDS = [
    "",
    "",
    "",
    "-",
    "n/a",
    "0",
    "-1",
    "3,592",
    "1.250",
    "10%",
    "28 d",
    "<100",
    "#REF!",
    "1e300",
    "1e-300",
    "{}",
    "Mean",
]
ODDS += [
    "2024-01-03",
    "FA",
    "C",
    "T",
    "D",
    "SF",
    "Study",
    "kg/m³",
    "RCPT 28 d",
    "RCPT 56 d",
    "Cement",
    "Cement type",
    "w/c",
    "Note:",
]
ODDS += [
    "Binder",
    "Slag (%)",
    "Sand",
    "Gravel",
    "Da (m2/s)",
    "Temp (°F)",
    "Rubber size",
    "硅灰/水泥比",
    "Q1",
    "Q2",
    "0 d",
]
MODEL = training_table(read(clean()))


def scrambled(seed):
    rng, rows = random.Random(seed), clean()
    for _ in range(rng.choice([1, 3, 8, 30])):
        row, column, step = rng.randrange(len(rows)), rng.randrange(len(rows[0])), rng.random()
        if step < 0.7:
            rows[row if step < 0.45 else 0][column] = rng.choice(ODDS)
        elif step < 0.8:
            rows.insert(row, [rng.choice(ODDS) if step < 0.75 else ""] * len(rows[0]))
        elif step < 0.87 and len(rows) > 1:
            del rows[row]
        elif step < 0.97:
            filling = rng.choice(ODDS)
            rows = [
                [*line[:column], filling if at else rng.choice(ODDS), *line[column:]] for at, line in enumerate(rows)
            ]
        else:
            rows = [list(line) for line in zip(*rows, strict=True)]
    return rows


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(120))
def test_scrambled_cells(seed):
    with suppress(InputError):
        book = workbook(scrambled(seed))
        dataset = build_dataset(book)
        assert {len(column.values) for column in dataset.columns} == {len(dataset.as_typed()[1])}
        assert dataset.problem_map.max() < len(dataset.problems)
        rows = read_rows(book, MODEL.inputs, MODEL.target, None)
        assert len(match_inputs(rows, MODEL.inputs, (), None).X) == len(dataset.unstacked or dataset)
