"""The cells in which a colleague types a mix, each with its tested range and its own check."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.concrete.columns import ColumnSpec
from core.export.calculator.formulas import (
    ABS,
    EXACT,
    IF,
    IFERROR,
    ISNUMBER,
    ROUND,
    SUMPRODUCT,
    TRIM,
    Formula,
    formula,
    joined,
)
from core.export.calculator.pages import Page, write
from core.export.calculator.ranges import outside
from core.export.calculator.terms import GAP, Mix
from core.export.spreadsheet import HEADER, MUTED, WORDS, Book, height_of, number_format
from core.prediction.sheets import TypedMix
from core.training.trained import TrainedModel

WIDTHS = (40, 24, 13, 13, 44)
FIELD = {"bg_color": "#fffbe6", "border": 1, "border_color": "#b9c2cc", "locked": False, "align": "right"}
NEW_LABORATORY = "A new laboratory"
FINE, GUESSED, UNTESTED, UNUSABLE = range(4)
"""The states of an input, from the best to the worst."""


@dataclass(frozen=True, eq=False)
class Form:
    """`states` and `headers` are ranges with a cell for each input. `end` is the first row below."""

    mix: Mix
    states: Formula
    headers: Formula
    end: int


class FormWriter:
    def __init__(self, book: Book, front: Any, weights: Page, working: Page, lists: Page, model: TrainedModel) -> None:
        self._book = book
        self._front = front
        self._model = model
        self._weights = weights
        self._working = working
        self._lists = lists

    def write(self, top: int, typed: TypedMix) -> Form:
        inputs = self._model.table.inputs
        for column, header in enumerate(("Input", "Your mix", "Tested from", "Tested to", "Check")):
            self._book.put(
                self._front, top, column, header, **HEADER | ({"align": "right"} if 0 < column < 4 else WORDS)
            )
        rows = range(top + 1, top + 1 + len(inputs))
        read = [
            (self._category if spec.is_category else self._number)(row, column, typed.values.get(spec.header))
            for column, (row, spec) in enumerate(zip(rows, inputs, strict=True))
        ]
        headers = [spec.header for spec in inputs]
        lines = [[header, value, state] for header, (value, state, _) in zip(headers, read, strict=True)]
        cells = self._working.table("The mix as read", ["Name", "Value", "State"], headers, lines)
        studies = _studies_that_matter(self._model)
        if studies:
            laboratory = self._laboratory(rows.stop, studies, typed.study)
        else:
            laboratory = formula(1)
        values = [cells.cell(column, 1) for column in range(len(inputs))]
        mix = Mix(values, laboratory, studies, self._weights, self._working)
        for column, (row, (_, _, fault)) in enumerate(zip(rows, read, strict=True)):
            self._remark(row, mix, column, cells.cell(column, 2), fault)
        return Form(mix, cells.column(2), cells.column(0), rows.stop + bool(studies))

    def _field(self, row: int, label: str, value: float | str | None, **style: Any) -> Formula:
        self._book.put(self._front, row, 0, label, **WORDS)
        self._front.set_row(row, max(height_of(label, WIDTHS[0] - 2), height_of(str(value), WIDTHS[1])) + 4)
        return write(self._book, self._front, row, 1, "" if value is None else value, **FIELD, **style)

    def _number(self, row: int, column: int, value: float | str | None) -> tuple[Formula, Formula, Formula]:
        """The value, its state, and what is wrong with it if it is unusable."""
        spec = self._model.table.inputs[column]
        check = self._model.range_check
        field = self._field(row, spec.header, value)
        known = spec.known
        state = formula(FINE)
        blank = FINE
        fault = IF(ISNUMBER(field), "Cannot be negative.", "A number is needed.")
        if not np.isnan(check.low[column]):
            low = self._bound(row, 2, check.low[column])
            high = self._bound(row, 3, check.high[column])
            state = IF(outside(field, low, high, check, column), UNTESTED, FINE)
            blank = GUESSED
        if known and (known.is_ingredient or known.essential or spec.group == "ratio"):
            state = IF(field < 0, UNUSABLE, state)
        state = IF(ISNUMBER(field), state, IF(TRIM(field).equals(""), _if_blank(spec, blank), UNUSABLE))
        return IF(ISNUMBER(field), field, GAP), state, fault

    def _bound(self, row: int, column: int, value: float) -> Formula:
        if float(f"{value:.6g}") == value:
            digits = "General"
        else:
            digits = number_format(value, 4)
        return write(self._book, self._front, row, column, value, font_color=MUTED, num_format=digits)

    def _category(self, row: int, column: int, value: float | str | None) -> tuple[Formula, Formula, Formula]:
        spec = self._model.table.inputs[column]
        names = {code: (spec.categories or ())[code] for code in self._model.range_check.seen[column]}
        field = self._field(row, spec.header, value, num_format="@", text_wrap=True)
        code = self._chosen(row, spec.header, field, list(names.values()), list(names))
        is_blank = TRIM(field).equals("")
        state = IF(
            is_blank, _if_blank(spec, GUESSED if names else FINE), IF(code < 0, UNTESTED, FINE) if names else FINE
        )
        return IF(is_blank, GAP, code), state, formula("Pick one from the list.")

    def _chosen(self, row: int, title: str, field: Formula, names: Sequence[str], codes: Sequence[int]) -> Formula:
        """Give the field a drop-down list. The code of the name in it is -1 if that is not on the list."""
        if not names:
            return formula(-1)
        listed = self._lists.table(title, ["Name", "Code"], [""] * len(names), zip(names, codes, strict=True))
        warning = {"error_type": "warning", "error_message": "The model has seen no tests with this name."}
        source = f"={listed.column(0).text}"
        self._front.data_validation(row, 1, row, 1, {"validate": "list", "source": source} | warning)
        # Unlike MATCH, EXACT takes no * or ? in a name for a wildcard.
        return SUMPRODUCT(EXACT(listed.column(0), field) * (listed.column(1) + 1)) - 1

    def _laboratory(self, row: int, studies: dict[int, str], chosen: str | None) -> Formula:
        title = self._model.table.study_header or "Laboratory"
        chosen = chosen if chosen in studies.values() else NEW_LABORATORY
        field = self._field(row, title, chosen, num_format="@", text_wrap=True)
        names = list(dict.fromkeys([NEW_LABORATORY, *studies.values()]))
        numbers = {name: number for number, name in enumerate(studies.values(), 2)}
        code = self._chosen(row, title, field, names, [numbers.get(name, 1) for name in names])
        number = self._working.one("Laboratory number", IF(code < 0, 1, code))
        remark = IF(number.equals(1), "No tests of its own: the error is larger.", "")
        write(self._book, self._front, row, 4, remark, **WORDS)
        return number

    def _remark(self, row: int, mix: Mix, column: int, state: Formula, fault: Formula) -> None:
        remark = formula("")
        if tied := self._model.derived_columns.tied.get(column):
            implied = mix.term(tied.term)
            differs = ABS(mix.inputs[column] - implied) > 0.04 * implied
            remark = IFERROR(IF(differs, joined("The masses give ", ROUND(implied, 3), "."), ""), "")
        if self._model.table.inputs[column].is_category:
            untested = "Never tested."
        else:
            untested = "Outside the tested range."
        remark = IF(state.equals(GUESSED), "Not given: a typical value is used.", remark)
        remark = IF(state.equals(UNUSABLE), fault, IF(state.equals(UNTESTED), untested, remark))
        write(self._book, self._front, row, 4, remark, font_color="#b8420a", **WORDS)


def _if_blank(spec: ColumnSpec, otherwise: int) -> int:
    return UNUSABLE if spec.known and spec.known.essential else otherwise


def _studies_that_matter(model: TrainedModel) -> dict[int, str]:
    """The laboratories with tests, by code; none if the model answers the same for all of them."""
    table = model.table
    if not table.studies:
        return {}
    codes, rows = np.unique(table.study, return_index=True)
    X = table.X[rows]
    if np.array_equal(model.fitted.predict(X, codes), model.fitted.predict(X, np.full(len(codes), -1))):
        return {}
    return {code: table.studies[code] for code in codes.tolist() if code >= 0}
