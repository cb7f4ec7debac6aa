"""The calculator's first sheet, and the workbook as a whole."""

import math
from typing import Any

import numpy as np

from core.analysis.verdict import error_in_words
from core.common.formatting import count
from core.concrete.classes import scale_for
from core.export.calculator.form import GUESSED, UNTESTED, UNUSABLE, WIDTHS, Form, FormWriter
from core.export.calculator.formulas import IF, IFERROR, INDEX, ISNUMBER, MATCH, MAX, SUMPRODUCT, Formula, joined
from core.export.calculator.models import FORMULAS
from core.export.calculator.opening import opening_mix
from core.export.calculator.pages import Page, write
from core.export.calculator.ranges import combination_fault
from core.export.marks import out_of_date_line, page_marks
from core.export.report.answer import class_rule
from core.export.sharing.weights import holds_rows
from core.export.spreadsheet import MUTED, TINT, TITLE, WARNING_TINT, WORDS, Book, height_of, number_format
from core.figures.axes import with_unit
from core.prediction.sheets import TypedMix, predict_typed
from core.training.trained import TrainedModel

ANSWER_ROW = 3
FORM_ROW = 8
AGREEMENT = 1e-9
INSTRUCTION = "Type a mix in the yellow cells. The answer is a prediction, not a test result."
NO_INTERVAL = (
    "The interval of each prediction is not worked out here, and early "
    "results cannot be used: for those, open the model in Chlorcast."
)
FLOORED = "The model's own answer is implausibly low, so the least that it may give is shown."


def can_export(model: TrainedModel) -> bool:
    return model.plan.model in FORMULAS


def rows_notice(model: TrainedModel) -> str:
    """What the user must know before passing the calculator on, or ""."""
    if model.summary:
        return ""
    if not holds_rows(model):
        return "This calculator names the data file and its laboratories. Keep it within the laboratory."
    return (
        f"The weights of this {model.name} give away the tested mixes, so this calculator contains mixes and, in "
        f"effect, results from the {count(model.row_count, 'row')} that it was trained on. "
        "Keep it within the laboratory."
    )


def calculator_bytes(model: TrainedModel, typed: TypedMix | None = None) -> bytes:
    """It holds whatever `model` does, and opens with `typed` in the form, or else with a made-up mix."""
    typed = typed or opening_mix(model)
    book = Book(f"Calculator for {model.table.target.header}", marks=page_marks(model.out_of_date))
    front = book.sheet("Calculator")
    weights = Page(book, "Weights", f"All that {model.name} learned.")
    working = Page(book, "Working", "The steps from the mix to the answer.")
    ranges = Page(book, "Ranges", "What was tested, for the lists and the range check.")
    form = FormWriter(book, front, weights, working, ranges, model).write(FORM_ROW, typed)
    own = working.one("The model's own answer", IFERROR(FORMULAS[model.plan.model](form.mix, model.fitted), ""))
    prediction = _answer(book, front, model, form, own, ranges)
    _check_agreement(model, typed, prediction)
    _words(book, front, model, form.end + 1)
    return book.finish()


def _answer(book: Book, front: Any, model: TrainedModel, form: Form, own: Formula, ranges: Page) -> Formula:
    working = form.mix.working
    target = model.table.target
    floor = model.floor
    combination = combination_fault(form.mix, model.range_check, ranges)
    worst = working.one("Worst state of an input", MAX(form.states))
    name = INDEX(form.headers, MATCH(worst, form.states, 0))

    def line(place: int, label: str, content: Formula, defined: str, **style: Any) -> Formula:
        row = ANSWER_ROW + place
        look = {"bg_color": TINT, "valign": "vcenter"} | WORDS
        book.put(front, row, 0, label, bold=True, **look)
        front.merge_range(row, 1, row, len(WIDTHS) - 1, "", book.style(**look))
        front.set_row(row, 30 if place in (0, 3) else 19)
        cell = write(book, front, row, 1, content, **look, **style)
        book.workbook.define_name(defined, f"={cell.text}")
        return cell

    value = IF(worst.equals(UNUSABLE), "", IF(ISNUMBER(own), MAX(own, floor) if math.isfinite(floor) else own, ""))
    digits = number_format(model.typical_result / 2)
    value = line(0, with_unit("Prediction", target), value, "Prediction", bold=True, font_size=16, num_format=digits)
    made = ISNUMBER(value)
    line(1, "Class", IF(made, _class_of(model, value, ranges), ""), "Class")
    passes = IF(worst < UNTESTED, IF(combination.equals(""), "yes", "no"), "no")
    in_range = line(2, "In the tested range", IF(made, passes, ""), "In_range", bold=True)
    note = IF(worst.equals(GUESSED), joined(name, " is not given: a typical value was used."), "")
    note = IF(own <= floor, FLOORED, note) if math.isfinite(floor) else note
    note = IF(combination.equals(""), note, combination)
    note = IF(worst.equals(UNTESTED), joined(name, " is outside what was tested."), note)
    note = IF(made, note, "The model gives no number for this mix.")
    line(3, "Note", IF(worst.equals(UNUSABLE), joined(name, ": see the check beside it."), note), "Note")
    warned = {"type": "formula", "criteria": f'={in_range.text.partition("!")[2]}<>"yes"'}
    red = book.workbook.add_format({"bg_color": "#fce6dc"})
    front.conditional_format(ANSWER_ROW, 0, ANSWER_ROW + 3, len(WIDTHS) - 1, warned | {"format": red})
    return value


def _class_of(model: TrainedModel, value: Formula, ranges: Page) -> Formula | str:
    if not (scale := scale_for(model.table.target.meaning, model.table.target.unit)):
        return "This kind of result has no classes."
    # A value within rounding of a limit is on it, and goes to the side to which the limit belongs.
    starts = np.r_[0, scale.limits * np.where(scale.belongs_above, 1 - 1e-9, 1 + 1e-9)]
    classes = ranges.table(
        "Classes", ["Name", "Begins above"], [""] * len(starts), zip(scale.names, starts, strict=True)
    )
    passed = SUMPRODUCT(1 * (classes.column(1) < value))
    return joined(INDEX(classes.column(0), MAX(passed, 1)), f" {scale.quality}")


def _check_agreement(model: TrainedModel, typed: TypedMix, prediction: Formula) -> None:
    """A calculator that differs from the program must never reach a colleague."""
    expected = predict_typed(model, [typed]).predictions.value[0]
    if isinstance(prediction.value, str):
        found = math.nan
    else:
        found = prediction.value
    if not np.isclose(found, expected, AGREEMENT, AGREEMENT * 1e-3 * model.typical_result, equal_nan=True):
        raise ArithmeticError(f"The calculator's formulas for {model.name} give {found}, and the model {expected}.")


def _words(book: Book, front: Any, model: TrainedModel, row: int) -> None:
    def paragraph(row: int, text: str, least: float = 0, **style: Any) -> None:
        front.merge_range(row, 0, row, len(WIDTHS) - 1, "", book.style(**style))
        book.put(front, row, 0, text, **WORDS, **style)
        front.set_row(row, max(height_of(text, sum(WIDTHS)) + 6, least))

    title = f"Calculator: {model.table.target.header}"
    paragraph(0, title, 1.7 * height_of(title, sum(WIDTHS) / 1.7) + 4, **TITLE)
    if model.out_of_date:
        paragraph(1, f"{out_of_date_line(model.out_of_date)}\n{INSTRUCTION}", bold=True, bg_color=WARNING_TINT)
    else:
        paragraph(1, INSTRUCTION)
    table = model.table
    origin = model.origin
    trace = (
        f"{model.name}, trained on {count(model.row_count, 'row')} of {table.source} on {model.created[:10]} "
        f"by Chlorcast {model.program_version}. "
        f"Seed {model.plan.validation.seed}, data fingerprint {model.data_fingerprint}."
    )
    errors = error_in_words(model.model_copy(update={"early": None}))
    if origin.reference:
        reference = f"The model rests on reference data: {origin.reference}. {origin.credit}"
    else:
        reference = ""
    paragraph(row, "How far it can be trusted", bold=True)
    texts = [" ".join(errors), NO_INTERVAL, class_rule(table.target), reference, rows_notice(model)]
    for row, text in enumerate(filter(None, texts), row + 1):  # noqa: B020
        paragraph(row, text)
    paragraph(row + 1, trace, font_color=MUTED)
    for column, width in enumerate(WIDTHS):
        front.set_column(column, column, width)
    front.set_row(2, 6)
    front.hide_gridlines(2)
    front.freeze_panes(FORM_ROW + 1, 0)
    front.set_selection(FORM_ROW + 1, 1, FORM_ROW + 1, 1)
    front.protect(options={"format_columns": True, "format_rows": True})
