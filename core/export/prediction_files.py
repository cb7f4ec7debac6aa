"""The table that `predict` writes: the user's columns, then the answers."""

from pathlib import Path

from core.analysis.figures import Table
from core.common.files import write_whole
from core.export.text_tables import csv_bytes
from core.training.sheets import PredictedSheet
from core.training.trained import TrainedModel

PREDICTION_SUFFIXES = (".xlsx", ".csv")
ANSWERS = ("prediction", "lower", "upper", "in_range", "class", "note")


def answers_table(sheet: PredictedSheet) -> Table:
    """A column of the user's that has an answer's name, from an earlier run, is kept as "earlier prediction"."""
    found = sheet.predictions
    numbers = [array.tolist() for array in (found.value, found.lower, found.upper)]
    in_range = ["yes" if passed else "no" for passed in found.in_range]
    answers = zip(*numbers, in_range, found.classes, found.notes, strict=True)
    headers = [f"earlier {header}" if header in ANSWERS else header for header in sheet.headers]
    return Table(
        "Predictions", [*headers, *ANSWERS], [[*own, *more] for own, more in zip(sheet.cells, answers, strict=True)]
    )


def save_predictions(model: TrainedModel, sheet: PredictedSheet, path: Path) -> None:
    write_whole(path, csv_bytes(answers_table(sheet)))
