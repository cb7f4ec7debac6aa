"""The table that `predict` writes: the user's columns, then the answers."""

from collections.abc import Sequence
from pathlib import Path

from core.analysis.score_tables import scores_table, settings_table
from core.analysis.verdict import error_in_words
from core.common.files import write_whole
from core.common.formatting import percent
from core.concrete.units import pretty
from core.export.marks import marked_notes, page_marks
from core.export.report.answer import class_rule
from core.export.report.sections import changes_table
from core.export.spreadsheet import Book
from core.export.text_tables import csv_bytes
from core.figures.figure import Cell, Table
from core.prediction.compliance_tables import export_columns
from core.prediction.every_test import name_at, other_tests_of
from core.prediction.sheets import PredictedSheet
from core.prediction.verdicts import CheckedSheet
from core.training.trained import TrainedModel

PREDICTION_SUFFIXES = (".xlsx", ".csv")
ANSWERS = ("prediction", "lower", "upper", "in_range", "class", "note")
AGES = "The age at which prediction is made. The columns after it give the other ages at which you test."
CHANCE = "The chance, from 0 to 1, of meeting all that limit_note names and could check. Empty where none is claimed."


def answers_table(model: TrainedModel, sheet: PredictedSheet) -> Table:
    """A column of the user's that has an answer's name, from an earlier run, is kept as "earlier prediction"."""
    found = sheet.predictions
    numbers = [array.tolist() for array in (found.value, found.lower, found.upper)]
    in_range = ["yes" if passed else "no" for passed in found.in_range]
    extra = export_columns(sheet.compliance) if isinstance(sheet, CheckedSheet) else {}
    extra |= _age_columns(sheet) | _other_test_columns(model, sheet)
    names = (*ANSWERS, *extra)
    notes = marked_notes(found.notes, model.out_of_date)
    answers = zip(*numbers, in_range, found.classes, notes, *extra.values(), strict=True)
    headers = [f"earlier {header}" if header in names else header for header in sheet.headers]
    return Table(
        "Predictions", [*headers, *names], [[*own, *more] for own, more in zip(sheet.cells, answers, strict=True)]
    )


def _age_columns(sheet: PredictedSheet) -> dict[str, list[Cell]]:
    """For a sheet that gives no ages: that of the standard answers, and the answers at each of the others."""
    if not sheet.age_label:
        return {}
    columns: dict[str, list[Cell]] = {"predicted_for": [sheet.age_label] * len(sheet.names)}
    for label, found, _ in sheet.other_ages:
        name = f"prediction_{label.replace(' ', '')}"
        columns[name] = found.value.tolist()
        columns[f"{name}_lower"] = found.lower.tolist()
        columns[f"{name}_upper"] = found.upper.tolist()
        columns[f"{name}_in_range"] = ["yes" if passed else "no" for passed in found.in_range]
        columns[f"{name}_note"] = list(found.notes)
    return columns


def _other_test_columns(model: TrainedModel, sheet: PredictedSheet) -> dict[str, list[Cell]]:
    columns: dict[str, list[Cell]] = {}
    for test, time, found in other_tests_of(model, sheet):
        name = f"Predicted {name_at(test.table, time)}"
        unit = pretty(test.table.target.unit)
        columns[f"{name} ({unit})" if unit else name] = found.value.tolist()
        columns[f"{name}, lower"] = found.lower.tolist()
        columns[f"{name}, upper"] = found.upper.tolist()
        columns[f"{name}, in range"] = ["yes" if passed else "no" for passed in found.in_range]
    return columns


def save_predictions(
    model: TrainedModel, sheet: PredictedSheet, path: Path, *, overwrite: bool = False, decimal: str = "."
) -> None:
    is_workbook = path.suffix.lower() == ".xlsx"
    if is_workbook:
        content = _workbook_bytes(model, sheet)
    else:
        content = csv_bytes(answers_table(model, sheet), decimal)
    write_whole(path, content, overwrite=overwrite)


def _workbook_bytes(model: TrainedModel, sheet: PredictedSheet) -> bytes:
    book = Book("Predictions", marks=page_marks(model.out_of_date))
    answers = answers_table(model, sheet)
    book.table(answers, given_columns=len(sheet.headers)).autofilter(0, 0, len(answers.rows), len(answers.headers) - 1)
    book.table(_about(model, sheet))
    book.table(scores_table(model), "Error")
    if sheet.changes:
        book.table(changes_table("Import changes", sheet.changes))
    return book.finish()


def _about(model: TrainedModel, sheet: PredictedSheet) -> Table:
    target = model.table.target
    found = sheet.predictions
    if found.distribution:
        ends = f"The ends of the {percent(found.level)} interval, in the same unit."
    else:
        ends = "Empty."
    rows: list[Sequence[Cell]] = [
        ("prediction", f"{target.header}, as the model predicts it. It is not a test result."),
        ("Unit", pretty(target.unit) or "As in the training data."),
        ("lower, upper", ends),
        ("in_range", "Whether the mix is like those that were tested. If it is not, the note says why."),
        ("class", class_rule(target) or "This kind of result has no classes."),
        *([("predicted_chance", CHANCE)] if isinstance(sheet, CheckedSheet) else []),
        *([("predicted_for", AGES)] if sheet.age_label else []),
    ]
    return about_table(model, rows)


def about_table(model: TrainedModel, first_rows: Sequence[Sequence[Cell]]) -> Table:
    """What the columns mean, then what the model is."""
    rows = [*first_rows, ("Error", " ".join(error_in_words(model))), *settings_table(model, with_file_names=False).rows]
    if model.origin.credit:
        rows.append(("Credit", model.origin.credit))
    if model.out_of_date:
        rows.insert(0, ("Out of date", model.out_of_date))
    return Table("About", ["Item", "Meaning or value"], rows)
