"""The table that `predict` writes: the user's columns, then the answers."""

import csv
import io
from pathlib import Path

from core.analysis.figures import Cell, Table
from core.common.files import write_whole
from core.training.sheets import PredictedSheet
from core.training.trained import TrainedModel

PREDICTION_SUFFIXES = (".xlsx", ".csv")
ANSWERS = ("prediction", "lower", "upper", "in_range", "class", "note")


def answers_table(sheet: PredictedSheet) -> Table:
    """A column of the user's that has an answer's name, from an earlier run, is kept as "earlier prediction"."""
    found = sheet.predictions
    numbers = [
        [None if value != value else value for value in array.tolist()]
        for array in (found.value, found.lower, found.upper)
    ]
    in_range = ["yes" if passed else "no" for passed in found.in_range]
    answers = zip(*numbers, in_range, found.classes, found.notes, strict=True)
    headers = [f"earlier {header}" if header in ANSWERS else header for header in sheet.headers]
    return Table(
        "Predictions", [*headers, *ANSWERS], [[*own, *more] for own, more in zip(sheet.cells, answers, strict=True)]
    )


def csv_bytes(table: Table) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def safe(cell: Cell) -> Cell:
        return f"'{cell}" if isinstance(cell, str) and len(cell) > 1 and cell.lstrip()[:1] in tuple("=+-@") else cell

    text = io.StringIO()
    csv.writer(text).writerows([safe(cell) for cell in row] for row in (table.headers, *table.rows))
    return text.getvalue().encode("utf-8-sig")


def save_predictions(model: TrainedModel, sheet: PredictedSheet, path: Path) -> None:
    write_whole(path, csv_bytes(answers_table(sheet)))
