"""An axis of cast dates."""

import numpy as np

from core.common.records import Floats
from core.data.periods import day_in_words, iso_day
from core.figures.figure import Axis

MOST_TICKS = 7


def date_axis(days: Floats) -> tuple[Floats, Axis]:
    """Where each of these days since 1970 is drawn, on an axis with a tick every so many whole weeks."""
    step = 7 * max(np.ceil(np.ptp(days) / 7 / (MOST_TICKS - 1)), 1)
    ticks = [day_in_words(iso_day(day)) for day in np.arange(days.min(), days.max() + 1, step)]
    x = (days - days.min()) / step
    return x, Axis("Date cast", ticks=ticks, limits=(-0.5, float(x.max()) + 0.5))
