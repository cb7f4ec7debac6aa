"""An axis that places values itself, so that logarithms and coefficients near 1e-12 need no care elsewhere."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from core.common.formatting import given, superscript
from core.figures.axes import shorten
from core.figures.figure import Axis
from gui.charts.shape import plain_pen
from gui.theme import Theme

LONGEST_LABEL = 60
NARROW_DECADES = 0.4
"""A logarithmic axis that spans less has ticks at round values, as a plain one does."""
_FINER = {10: 5, 5: 2, 2: 1, 1: 0.5, 0.5: 0}


class ValueAxis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        self._axis = Axis()
        self._power = 0
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickTextOffset=5, hideOverlappingLabels=False)
        self.setZValue(-1000)

    def describe(self, axis: Axis, values: np.ndarray, colours: Theme) -> None:
        """`values` are all that will be drawn against it."""
        largest = np.abs(values[np.isfinite(values)]).max(initial=0)
        extreme = largest and not axis.log and not 1e-3 <= largest < 1e6
        self._axis = axis
        self._power = 3 * math.floor(math.log10(largest) / 3) if extreme else 0
        text = shorten(axis.label, LONGEST_LABEL) + (f"  ×10{superscript(self._power)}" if self._power else "")
        self.setPen(plain_pen(colours.colour("muted")))
        self.setTextPen(colours.colour("ink"))
        self.setLabel(html.escape(text), color=colours.ink)
        self.setGrid(False if axis.ticks else 45)
        self.setStyle(tickLength=0)
        self.setTicks([[(place, shorten(name, 36)) for place, name in enumerate(axis.ticks)]] if axis.ticks else None)
        if self.orientation == "left":
            # A width fixed now, and not at the first paint, lets a chart be rendered without being shown.
            measure = pg.QtGui.QFontMetrics(self.font()).horizontalAdvance
            words = [shorten(name, 36) for name in axis.ticks] or ["-0.0000"]
            self.setWidth(max(map(measure, words)) + (30 if text else 12))

    def boundingRect(self) -> QRectF:
        """With a grid, pyqtgraph leaves no room for the labels of ticks at the very ends, and drops them."""
        across, down = (18, 0) if self.orientation == "bottom" else (0, 9)
        return super().boundingRect().adjusted(-across, -down, across, down)

    def place(self, values: Any) -> np.ndarray:
        """Where values are drawn. One that cannot be shown is NaN."""
        values = np.asarray(values, dtype=float)
        with np.errstate(all="ignore"):
            if self._axis.log:
                placed = np.log10(values)
            else:
                placed = values / 10.0**self._power
        return np.where(np.isfinite(placed), placed, np.nan)

    def tickValues(self, least: float, greatest: float, pixels: float) -> list[tuple[float, list[float]]]:
        least, greatest = sorted((least, greatest))
        room = max(pixels / (62 if self.orientation == "bottom" else 45), 2)
        span = greatest - least
        if not span > 0:
            return []
        if self._axis.log and span < NARROW_DECADES:
            return [(1, np.log10(_round_values(10.0**least, 10.0**greatest, room)).tolist())]
        if self._axis.log and span <= room:
            steps = (1, 2, 5) if span > 0.9 else (1, 1.5, 2, 3, 4, 5, 6, 8)
            steps = steps if 3 * span <= 1.6 * room else (1,)  # type: ignore[assignment]
            ticks = [
                power + math.log10(step)
                for power in range(math.floor(least), math.ceil(greatest) + 1)
                for step in steps
            ]
            return [(1, [tick for tick in ticks if least <= tick <= greatest])]
        return [(1, _round_values(least, greatest, room, least_spacing=1 if self._axis.log else 0))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if not self._axis.log:
            return [f"{round(value, 12) + 0.0:.7g}" for value in values]
        powers = [
            f"10{superscript(round(v))}" if abs(v - round(v)) < 1e-9 else given(10.0 ** min(v, 300)) for v in values
        ]
        return [
            given(10.0**v) if -4 < v < 6 else power.replace(".000", "") for v, power in zip(values, powers, strict=True)
        ]


def _round_values(least: float, greatest: float, room: float, least_spacing: float = 0) -> list[float]:
    """About `room` of them, and at least two, since one gives no scale."""
    span = greatest - least
    size = 10.0 ** math.floor(math.log10(span / room))
    for step in (10, 5, 2, 1, 0.5):
        spacing = max(size * step, least_spacing)
        values = [spacing * k for k in range(math.ceil(least / spacing), math.floor(greatest / spacing) + 1)]
        is_finest = size * _FINER[step] < span / room / 1.3
        if is_finest and len(values) > 1:
            break
    return values
