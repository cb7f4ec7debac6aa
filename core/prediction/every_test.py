"""Every test of one mix, each at its usual ages and sharpened by what was measured in the others."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.common.formatting import percent
from core.concrete.units import pretty, quantity
from core.data.table import InputRows, TrainingTable
from core.figures.axes import short_name
from core.figures.figure import Cell, Given, Table
from core.prediction.evidence import Readings
from core.prediction.predictions import Predictions, predict
from core.prediction.readings import linked_tests, typed_readings
from core.prediction.sharpening import EarlyResults
from core.prediction.sheets import TypedMix, typed_rows
from core.training.model_set import ModelSet
from core.training.other_tests import OtherTestLink, rows_for, shares_recipe, usual_ages
from core.training.trained import TrainedModel


def name_at(table: TrainingTable, age: float | None) -> str:
    """Such as "Surface resistivity at 28 d"."""
    name = short_name(table.target, 60)
    if age is None or table.time_input is None:
        return name
    return f"{name} at {quantity(age, table.time_input.unit)}"


def link_name(model: TrainedModel, link: OtherTestLink) -> str:
    return name_at(ModelSet.of(model).by_header[link.test].table, link.age)


def every_test_table(model: TrainedModel, mix: TypedMix, level: float) -> Table:
    rows = typed_rows(model, [mix])
    lines: list[list[Cell]] = []
    for test in () if rows.faults or model.summary else ModelSet.of(model).by_header.values():
        if not shares_recipe(model.table, test.table):
            continue
        for age, found in _at_each_age(model, test, mix, rows, level):
            measured = _measured(model, test, mix).get(age)
            numbers = [float(values[0]) for values in (found.value, found.lower, found.upper)]
            unit = pretty(test.table.target.unit)
            shown = None if measured is None else Given(measured)
            lines.append([name_at(test.table, age), unit, *numbers, shown, found.notes[0]])
    headers = ["Test", "Unit", "Predicted", f"{percent(level)} from", f"{percent(level)} to", "Measured", "Note"]
    return Table("Every test of this mix", headers, lines, "No result is used in its own prediction.")


def _at_each_age(
    model: TrainedModel, test: TrainedModel, mix: TypedMix, rows: InputRows, level: float
) -> Iterator[tuple[float | None, Predictions]]:
    readings = []
    for other in linked_tests(test, ModelSet.of(model).by_header):
        if other is not model:
            readings += typed_readings(model, other, [mix.measured])
        elif mix.early_result is not None and mix.early_time is not None:
            readings.append(Readings(model, np.array([mix.early_result]), np.array([mix.early_time]), np.zeros(1)))
    own = {age: value for age, value in _measured(model, test, mix).items() if age is not None}
    castings = np.zeros(len(own), dtype=np.int64)
    early = EarlyResults(
        castings, np.array(list(own)), np.array(list(own.values())), castings, np.zeros(1, np.int64), tuple(readings)
    )
    for age in usual_ages(test.table):
        at_age = replace(rows, X=rows_for(test.table, model.table, rows.X, age), unseen={})
        if test is not model and model.origin.reference:
            at_age = replace(at_age, study=np.array([test.usual_study]))
        yield age, predict(test, at_age, level, early if test.can_be_sharpened else None)


def _measured(model: TrainedModel, test: TrainedModel, mix: TypedMix) -> dict[float | None, float]:
    """By age."""
    if test is model:
        return {} if mix.early_result is None else {mix.early_time: mix.early_result}
    links = [link for link in model.links if link.test == test.table.target.header and link.key in mix.measured]
    return {link.age: mix.measured[link.key] for link in links}
