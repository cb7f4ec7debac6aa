"""Draws one of core's charts. The same drawing serves the screen, the clipboard, files and reports."""

import html
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QGraphicsTextItem

from core.figures.figure import Axis, Chart, Points, Text
from gui.charts.axis import ValueAxis
from gui.charts.marks import draw, extent, is_point_label, legend_html
from gui.charts.point_labels import place_labels
from gui.theme import Theme, theme

BLANK = Chart("", Axis(), Axis(), [], bare=True)
_MOST_POINTS_AVOIDED = 100
"""A larger series is a cloud, which a label may cover."""


class ChartView(pg.GraphicsView):
    """`key_clicked` gives the key of a clicked point. With no `colours` it follows the window's theme."""

    key_clicked = Signal(int)

    def __init__(self, colours: Theme | None = None, font: QFont | None = None) -> None:
        self.plot: Any = None
        super().__init__()
        self._fixed_colours = colours
        self._drawn_in: Theme | None = None
        self._x = ValueAxis("bottom")
        self._y = ValueAxis("left")
        self._shape = 1.0
        self._labels: list[Any] = []
        self.chart = BLANK
        plot = pg.PlotItem(axisItems={"bottom": self._x, "left": self._y}, enableMenu=False)
        self._heading = QGraphicsTextItem(plot)
        self.plot = plot
        if font:
            self.scene().setFont(font)
            self._heading.setFont(font)
            for axis in (self._x, self._y):
                axis.setFont(font)
                axis.label.setFont(font)
                axis.setStyle(tickFont=font)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.vb.sigResized.connect(self._place_labels)
        plot.disableAutoRange()
        self.setCentralItem(plot)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(200, 110)
        self.show_chart(BLANK)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        colours = self._drawn_in = self._fixed_colours or theme()
        self.setBackground(colours.card)
        self.setAccessibleName(chart.title)
        self.plot.clear()
        self._labels = []
        reach = extent(chart.marks)
        is_empty = not all(np.isfinite(values).any() for values in reach)
        spans = []
        for item, axis, values in zip((self._x, self._y), (chart.x, chart.y), reach, strict=True):
            item.describe(axis, np.r_[values, axis.limits or ()], colours)
            self.plot.showAxis(item.orientation, not (chart.bare or is_empty))
            spans.append(_span(item.place(axis.limits or values), exact=bool(axis.limits), axis=axis))
        for mark in chart.marks:
            item = draw(mark, self._x.place, self._y.place, colours)
            if isinstance(item, pg.TextItem):
                item.setFont(self._heading.font())
            if isinstance(mark, Text) and is_point_label(mark, chart.marks):
                item.textItem.document().setDocumentMargin(0)
                item.setText(mark.text.strip())
                self._labels.append(item)
            self.plot.addItem(item, ignoreBounds=True)
            if isinstance(mark, Points) and mark.keys is not None:
                item.sigClicked.connect(partial(self._click, mark.keys))
        self.plot.invertY(chart.y.inverted)
        self.plot.setRange(xRange=spans[0], yRange=spans[1], padding=0)
        self._shape = float(np.ptp(spans[0]) / np.ptp(spans[1]))
        title = f"<b>{html.escape(chart.title)}</b>" if chart.title else ""
        self._heading.setDefaultTextColor(colours.colour("ink"))
        self._heading.setHtml(
            f"<center>{'<br>'.join(filter(None, (title, legend_html(chart.marks, colours))))}</center>"
        )
        self.arrange()
        self._place_labels()

    def arrange(self) -> None:
        """Make room for the heading, and keep a square chart's two scales equal."""
        self._heading.setTextWidth(self.width())
        if self._heading.toPlainText():
            top = self._heading.boundingRect().height() + 4
        else:
            top = 10
        side = foot = 0.0
        if self.chart.square:
            if self.chart.bare:
                axes = (0, 0)
            else:
                axes = (self._y.maximumWidth(), self._x.maximumHeight())
            width = self.width() - axes[0] - 22
            height = self.height() - top - axes[1] - 6
            side = max(width - height * self._shape, 0) / 2
            foot = max(height - width / self._shape, 0)
        self.plot.layout.setContentsMargins(4 + side, top, 18 + side, 6 + foot)

    def sizeHint(self) -> QSize:
        """A scrolling page gives it this much, where Qt's own hint would grow with the scene."""
        return QSize(400, 240)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if self.plot:
            self.arrange()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self.plot and self._drawn_in not in (None, self._fixed_colours or theme()):
            self.show_chart(self.chart)

    def _place_labels(self) -> None:
        if not self._labels:
            return
        view = self.plot.vb
        points = [view.mapFromView(item.pos()) for item in self._labels]
        sizes = [item.textItem.boundingRect().size() for item in self._labels]
        others = [
            view.mapFromView(QPointF(x, y))
            for mark in self.chart.marks
            if isinstance(mark, Points) and len(mark.x) <= _MOST_POINTS_AVOIDED
            for x, y in zip(self._x.place(mark.x), self._y.place(mark.y), strict=True)
            if np.isfinite(x + y)
        ]
        boxes = place_labels(points, sizes, view.rect(), others)
        for item, point, box in zip(self._labels, points, boxes, strict=True):
            item.setVisible(box is not None)
            if box is not None:
                offset = point - box.topLeft()
                item.setAnchor(QPointF(offset.x() / box.width(), offset.y() / box.height()))

    def _click(self, keys: np.ndarray, _item: Any, points: Any, _event: Any) -> None:
        self.key_clicked.emit(int(keys[points[0].data()]))


def _span(placed: np.ndarray, exact: bool, axis: Axis) -> tuple[float, float]:
    known = placed[~np.isnan(placed)]
    if known.size:
        least = float(known.min())
        greatest = float(known.max())
    else:
        least = 0.0
        greatest = 1.0
    if axis.ticks and not exact:
        return min(least, -0.5), max(greatest, len(axis.ticks) - 0.5)
    if greatest - least <= 1e-9 * abs(greatest):
        margin = 0.1 * abs(greatest) or 1.0
    else:
        margin = 0.0 if exact else 0.04 * (greatest - least)
    return least - margin, greatest + margin
