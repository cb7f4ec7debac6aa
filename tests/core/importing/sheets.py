"""Small files to read, made from rows of cells."""

import csv
import io

import openpyxl

from core.importing.build import build_dataset, open_dataset
from core.importing.options import ReadOptions
from core.importing.reading import read_pasted

HEADERS = ["Mix", "Cement (kg/m³)", "Slag (kg/m³)", "Water (kg/m³)", "w/b", "Age (days)", "Charge passed (C)"]
ROWS = [
    ["A", 380, 0, 171, 0.45, 28, 4120],
    ["A", 380, 0, 171, 0.45, 90, 3310],
    ["B", 300, 100, 168, 0.42, 28, 2480],
    ["B", 300, 100, 168, 0.42, 90, 1730],
    ["C", 210, 210, 147, 0.35, 28, 1390],
    ["C", 210, 210, 147, 0.35, 90, 1050],
]


def clean():
    return [list(HEADERS), *(list(row) for row in ROWS)]


def changed(**cells):
    """The clean rows with some cells replaced, as in `changed(B3="n/a")`."""
    rows = clean()
    for cell, value in cells.items():
        rows[int(cell[1:]) - 1][ord(cell[0]) - ord("A")] = value
    return rows


def as_text(rows, separator="\t"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(rows):
    return read_pasted(as_text(rows))


def read(rows, **options):
    return build_dataset(workbook(rows), ReadOptions(**options))


def write_xlsx(path, rows, change=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if change:
        change(book.active)
    book.save(path)
    return path


def read_xlsx(folder, rows, change=None, **options):
    return open_dataset(write_xlsx(folder / "mixes.xlsx", rows, change), ReadOptions(**options))


def column(dataset, name):
    return dataset.columns[dataset.cells.find(name)]


def values(dataset, name):
    return column(dataset, name).shown()


def cells(dataset):
    return [problem.cell for problem in dataset.problems]


def understood(dataset):
    """What a model would get from it, whatever the headers are called."""
    return [(c.role, c.spec.meaning, c.spec.unit, c.shown()) for c in dataset.columns if c.role != "ignored"]


CLEAN = understood(read(clean()))
