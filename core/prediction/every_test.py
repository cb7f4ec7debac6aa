"""Every test of one mix, each at its usual ages and sharpened by what was measured in the others."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.common.formatting import percent
from core.common.monitor import SILENT, Monitor
from core.concrete.units import quantity
from core.data.recorded import is_tested_age
from core.data.table import TrainingTable
from core.figures.axes import short_name
from core.figures.display_units import as_given, to_display, unit_words
from core.figures.figure import Cell, Given, Table
from core.prediction.evidence import Readings
from core.prediction.predictions import Predictions, predict
from core.prediction.sharpening import EarlyResults
from core.prediction.sheets import PredictedSheet, TypedMix, predict_typed
from core.prediction.translation import Translation
from core.training.model_set import ModelSet
from core.training.other_tests import OtherTestLink, usual_ages
from core.training.trained import TrainedModel


def name_at(table: TrainingTable, age: float | None) -> str:
    """Such as "Surface resistivity at 28 d"."""
    name = short_name(table.target, 60)
    if age is None or table.time_input is None:
        return name
    return f"{name} at {quantity(age, table.time_input.unit)}"


def link_name(model: TrainedModel, link: OtherTestLink) -> str:
    return name_at(ModelSet.of(model).by_header[link.test].table, link.age)


def predict_test(
    translation: Translation, sheet: PredictedSheet, time: float | None, monitor: Monitor = SILENT
) -> Predictions:
    """The sheet's mixes in one test at one time, sharpened if the sheet's own predictions are."""
    test = translation.test
    found = sheet.at_age(time).predictions if test is translation.model else sheet.predictions
    rows = translation.rows(found.rows, time)
    if test is not translation.model:
        return predict(test, rows, found.level, _early_for(test, sheet), monitor)
    if np.array_equal(rows.X, found.rows.X, equal_nan=True):
        return found
    return predict(test, rows, found.level, found.early, monitor)


def other_tests_of(
    model: TrainedModel, sheet: PredictedSheet
) -> Iterator[tuple[TrainedModel, float | None, Predictions]]:
    """Each other test that these mixes give enough for, at each of its usual times."""
    for test in model.others:
        translation = Translation(model, test)
        for time in () if translation.lacks_essential else usual_ages(test.table):
            yield test, time, predict_test(translation, sheet, time)


def measured_in(sheet: PredictedSheet, test: TrainedModel, time: float | None) -> Readings | None:
    """What the sheet's `readings` hold of one test at one time, with NaN for the other rows."""
    found = None
    for readings in (each for each in sheet.readings if each.test.table is test.table):
        is_wanted = ~np.isnan(readings.result)
        if time is not None:
            is_wanted &= is_tested_age(readings.time, [time])
        if found is None:
            found = replace(readings, result=np.where(is_wanted, readings.result, np.nan))
        else:
            found = found.with_rows(is_wanted & np.isnan(found.result), readings)
    return found


def every_test_table(model: TrainedModel, mix: TypedMix, level: float) -> Table:
    sheet = predict_typed(model, [mix], level)
    predicted = []
    if not (sheet.predictions.rows.faults or model.summary):
        itself = Translation(model, model)
        predicted = [(model, time, predict_test(itself, sheet, time)) for time in usual_ages(model.table)]
        predicted += other_tests_of(model, sheet)
    lines: list[list[Cell]] = []
    for test, time, found in predicted:
        unit = test.table.target.unit
        numbers = [to_display(float(values[0]), unit) for values in (found.value, found.lower, found.upper)]
        readings = measured_in(sheet, test, time)
        measured = None
        if readings and not np.isnan(readings.result[0]):
            measured = Given(as_given(readings.result[0], unit))
        lines.append([name_at(test.table, time), unit_words(unit), *numbers, measured, found.notes[0]])
    headers = ["Test", "Unit", "Predicted", f"{percent(level)} from", f"{percent(level)} to", "Measured", "Note"]
    return Table("Every test of this mix", headers, lines, "No result is used in its own prediction.")


def _early_for(test: TrainedModel, sheet: PredictedSheet) -> EarlyResults | None:
    """The sheet's readings as they bear on another test than the one that it predicts."""
    early = sheet.predictions.early
    if early is None or not test.can_be_sharpened:
        return None
    own = [each for each in sheet.readings if each.test.table is test.table]
    return replace(
        early,
        casting=np.tile(early.row_casting, len(own)),
        time=np.ravel([each.time for each in own]),
        result=np.ravel([each.result for each in own]),
        side=np.ravel([each.side for each in own]),
        others=tuple(each for each in sheet.readings if each.test.table is not test.table),
    )
