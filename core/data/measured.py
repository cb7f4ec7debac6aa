"""Tell readings from an instrument, which scatter, from values that somebody chose."""

import numpy as np

from core.common.records import Floats, Ints
from core.data.grouping import row_groups

_FEWEST_LEVELS = 6
_MOST_STEPS = 20
"""Chosen values, such as 0, 25, ..., 300 cycles, span no more equal steps than this."""


def looks_measured(values: Floats, recipes: Ints) -> bool:
    """Whether the values are seldom zero, lie on no coarse grid, and seldom recur in another of the `recipes`."""
    levels = np.unique(values)
    if len(levels) < _FEWEST_LEVELS or (values == 0).mean() > 0.1:
        return False
    steps = np.diff(levels) / np.diff(levels).min()
    if steps.sum() <= _MOST_STEPS + 0.5 and np.allclose(steps, steps.round()) and _are_round(levels):
        return False
    occasions = len(np.unique(row_groups([values, recipes.astype(float)])))
    return len(levels) > min(occasions / 2, _MOST_STEPS)


def _are_round(levels: Floats) -> bool:
    """Whether a grid is not just the last digit of a reading, as in 11, 12, 14 kΩ·cm or 3.1, 3.2, 3.5%."""
    step = np.log10(np.diff(levels).min())
    return bool(levels[0] == 0 or not np.isclose(step, step.round()) or np.allclose(np.diff(levels), 10**step))
