"""What was measured of a sheet's mixes in the test, and at the age, that a requirement is about."""

from typing import Any

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.data.grouping import row_groups
from core.data.recorded import is_tested_age
from core.prediction.every_test import measured_in
from core.prediction.evidence import Readings, cannot_be
from core.prediction.limits import LimitCheck
from core.prediction.predictions import Predictions
from core.prediction.sheets import PredictedSheet
from core.training.scope import Doubt


def measured_fields(check: LimitCheck, sheet: PredictedSheet, found: Predictions) -> dict[str, Any]:
    """Those of a `Finding`. `found` are the predictions of the check's test."""
    readings = _in_sheet(check, sheet, found)
    if not sheet.source:
        readings = readings.with_rows(np.isnan(readings.result), _in_training(check, found))
    is_measured = ~np.isnan(readings.result) & ~np.isnan(found.value)
    # A slip, or another test's result, must not pass a mix.
    expected = np.where(found.doubts == Doubt.NONE, found.value, np.nan)
    is_impossible = cannot_be(check.test.table.target, readings.result, expected, check.test.floor > 0)
    return {
        "measured": np.where(is_measured, readings.result, np.nan),
        "specimens": np.where(is_measured, readings.specimens, 0),
        "side": np.sign(np.where(is_measured, readings.side, 0)).astype(np.int64),
        "is_queried": is_impossible & check.meets(readings.result),
    }


def missed_before(check: LimitCheck, found: Predictions) -> Flags:
    """The rows whose very recipe has been tested, with a mean beyond the limit. Its result may be another client's."""
    earlier = _in_training(check, found)
    return np.asarray(~np.isnan(earlier.result) & ~check.meets(earlier.result))


def _in_sheet(check: LimitCheck, sheet: PredictedSheet, found: Predictions) -> Readings:
    nothing = np.full(len(found), np.nan)
    readings = Readings.single(check.test, nothing, nothing)
    if check.time is None and check.test.table.time_column is not None:
        readings = _at_own_times(check, sheet, found, readings)
    else:
        readings = measured_in(sheet, check.test, check.time) or readings
    if check.is_of_target:
        return readings.with_rows(np.isnan(readings.result), _of_target(check, sheet, found))
    return readings


def _of_target(check: LimitCheck, sheet: PredictedSheet, found: Predictions) -> Readings:
    """A row with no result at the requirement's age takes those of the rows that have its name and recipe."""
    own = _own_results(check, sheet.at_age(check.time))
    recipes = [*found.rows.X.T, found.rows.study]
    # Rows that are alike are specimens of one test only if the requirement asks for several.
    if check.requirement.specimens > 1:
        return _pooled(own, row_groups(recipes))
    names = np.unique(sheet.names, return_inverse=True)[1]
    return own.with_rows(np.isnan(own.result), _pooled(own, row_groups([*recipes, names])))


def _at_own_times(check: LimitCheck, sheet: PredictedSheet, found: Predictions, readings: Readings) -> Readings:
    """For a requirement that names no age."""
    times = found.rows.X[:, check.test.table.time_column]
    has_readings = any(each.test.table is check.test.table for each in sheet.readings)
    for time in np.unique(times[~np.isnan(times)]).tolist() if has_readings else ():
        readings = readings.with_rows(times == time, measured_in(sheet, check.test, time) or readings)
    return readings


def _own_results(check: LimitCheck, sheet: PredictedSheet) -> Readings:
    """The sheet's results of the target, on the rows that are at the requirement's age."""
    count = len(sheet.names)
    results = sheet.measured
    sides = np.zeros(count)
    if sheet.bounds:
        sides = sheet.bounds.side
        results = np.where(sides == 0, results, sheet.bounds.value)
    if check.time is not None:
        times = sheet.predictions.rows.X[:, check.test.table.time_column]
        results = np.where(is_tested_age(times, [check.time]), results, np.nan)
    specimens = np.ones(count, dtype=np.int64) if sheet.specimens is None else sheet.specimens
    return Readings(check.test, results, np.zeros(count), sides, specimens)


def _in_training(check: LimitCheck, found: Predictions) -> Readings:
    """The tests of the same mix in the same laboratory."""
    table = check.test.table
    count = len(found)
    keys = np.vstack([np.column_stack([found.rows.X, found.rows.study]), np.column_stack([table.X, table.study])])
    results = np.r_[np.full(count, np.nan), table.y]
    both = Readings(
        check.test, results, np.zeros(len(keys)), np.r_[np.zeros(count), table.side], np.ones(len(keys), int)
    )
    return _pooled(both, row_groups(list(keys.T))).take(np.arange(count))


def _pooled(readings: Readings, groups: Ints) -> Readings:
    """For each row, the mean of the results of its group."""
    weights = ~np.isnan(readings.result) * readings.specimens

    def total(values: Floats) -> Floats:
        return np.bincount(groups, np.nan_to_num(values) * weights)[groups]

    counts = total(np.ones(len(groups)))
    means = total(readings.result) / np.where(counts, counts, np.nan)
    return Readings(readings.test, means, readings.time, np.sign(total(readings.side)), counts.astype(np.int64))
