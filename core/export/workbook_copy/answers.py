"""The new columns of a copy: what they are headed, and what they hold beside each of the user's rows."""

from collections.abc import Iterator

import numpy as np

from core.common.formatting import percent
from core.concrete.units import pretty, quantity
from core.export.marks import out_of_date_line
from core.figures.figure import Cell
from core.importing.cells import RowPlace
from core.prediction.compliance import specification_in_words, verdict_in_words
from core.prediction.predictions import Predictions
from core.prediction.sheet_results import time_column
from core.prediction.sheets import PredictedSheet
from core.prediction.verdicts import CheckedSheet
from core.training.trained import TrainedModel

# Every header says "predicted" or "prediction", by which import knows that it is no test result.
IN_RANGE = "Prediction in range"
NOTE = "Prediction note"
CHANCE = "Predicted chance of meeting the limit"
LIMIT_NOTE = "Note on the limit"

Answers = dict[str, dict[RowPlace, Cell]]


def answers_by_place(model: TrainedModel, sheet: PredictedSheet) -> Answers:
    """By header. Rows that were added in Chlorcast have no place in the file, and are left out."""
    answers: Answers = {}
    in_range: dict[RowPlace, bool] = {}
    notes: dict[RowPlace, dict[str, list[str]]] = {}
    for label, found, row in _predictions(model, sheet):
        place = sheet.places[row]
        if place.line < 0:
            continue
        for header, cell in _numbers(model, label, found, row).items():
            answers.setdefault(header, {})[place] = cell
        in_range[place] = in_range.get(place, True) and bool(found.in_range[row])
        notes.setdefault(place, {}).setdefault(found.notes[row], []).append(label)
    answers[IN_RANGE] = {place: "yes" if passed else "no" for place, passed in in_range.items()}
    if isinstance(sheet, CheckedSheet):
        compliance = sheet.compliance
        wanted = specification_in_words(compliance.specification)
        for row, place in enumerate(sheet.places):
            if place.line >= 0 and (verdict := verdict_in_words(compliance, row)):
                answers.setdefault(CHANCE, {})[place] = float(compliance.chance[row])
                answers.setdefault(LIMIT_NOTE, {})[place] = f"{verdict} {wanted}"
    answers[NOTE] = {place: _note(by_text, model.out_of_date) for place, by_text in notes.items()}
    return answers


def _predictions(model: TrainedModel, sheet: PredictedSheet) -> Iterator[tuple[str, Predictions, int]]:
    """Each with its age, where a row of the user's has no one age of its own. The earliest ages come first."""
    for label, found, _ in sheet.by_age.values():
        yield from ((label, found, row) for row in range(len(found)))
    if sheet.by_age:
        return
    found = sheet.predictions
    time = time_column(model)
    if time is None or not sheet.is_stacked:
        yield from (("", found, row) for row in range(len(found)))
        return
    times = found.rows.X[:, time]
    for row in np.argsort(times, kind="stable").tolist():
        yield "" if np.isnan(times[row]) else quantity(times[row], model.table.inputs[time].unit), found, row


def _numbers(model: TrainedModel, label: str, found: Predictions, row: int) -> dict[str, Cell]:
    target = model.table.target
    name = target.known.label.partition(" (")[0].lower() if target.known else target.header
    label = label or (quantity(target.age, "d") if target.age else "")
    at_age = f" at {label}" if label else ""
    unit = f" ({pretty(target.unit)})" if pretty(target.unit) else ""
    cells: dict[str, Cell] = {f"Predicted {name}{at_age}{unit}": float(found.value[row])}
    if found.distribution:
        cells[f"Predicted lower{at_age} ({percent(found.level)})"] = float(found.lower[row])
        cells[f"Predicted upper{at_age} ({percent(found.level)})"] = float(found.upper[row])
    if found.classes[row]:
        cells[f"Predicted class{at_age}"] = found.classes[row]
    return cells


def _note(labels_by_text: dict[str, list[str]], out_of_date: str) -> str:
    """A note that holds at some ages only says at which."""
    sentences = [out_of_date_line(out_of_date)]
    for text, labels in labels_by_text.items():
        if text and len(labels_by_text) > 1 and all(labels):
            text = f"At {' and '.join(dict.fromkeys(labels))}: {text}"
        sentences.append(text)
    return " ".join(filter(None, sentences))
