"""A range check that is too coarse to show where any one mix lies."""

import numpy as np

from core.common.records import Floats
from core.data.table import TrainingTable
from core.export.sharing.rounding import rounded_down, widened
from core.training.range_check import RangeCheck

PARTS = 5
"""Odd, so that no row is moved to the very middle, where an evenly planned series has a mix."""


def coarse_range_check(table: TrainingTable, exact: RangeCheck) -> RangeCheck:
    """Ranges end at round numbers. The combinations are learned from rows moved to the nearest fifth of each range.

    Test conditions, such as ages, are no part of a recipe and stay as they are. Every tested row still passes.
    """
    low = exact.low.copy()
    high = exact.high.copy()
    is_recipe = [not spec.is_category and spec.group != "condition" for spec in table.inputs]
    for place in np.flatnonzero(is_recipe + [True] * len(exact.recipe)):
        low[place], high[place] = widened(float(low[place]), float(high[place]))

    X = table.X.copy()
    for column in np.flatnonzero(is_recipe):
        X[:, column] = _nearest_fifth(X[:, column], low[column], high[column])
    check = RangeCheck.learn(table.replace(X=X))

    centred = check.numbers.transform(table.X) - check.middle
    farthest = float(np.sum(centred @ check.precision * centred, axis=1).max())
    step = rounded_down(farthest / 10)
    if step:
        reach = max(check.reach, step * (farthest // step + 1))
    else:
        reach = check.reach
    return check.replace(low=low, high=high, reach=reach, scope=exact.scope)


def _nearest_fifth(values: Floats, low: float, high: float) -> Floats:
    if not low < high:
        return values
    fifth = (high - low) / PARTS
    return low + fifth * np.round((values - low) / fifth)
