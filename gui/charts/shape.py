"""Lines and filled areas that look the same on the screen and in any file.

pyqtgraph draws in the data's own coordinates, with pens that keep their width only by a special rule, and trusts a
clipping region to cut off the rest. Pictures at another scale, and other programs' readers of SVG, honour neither. So
a shape is turned into pixels and cut to the axes here, and drawn with an ordinary pen.
"""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen


def plain_pen(colour: QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    """One whose width is scaled with the picture."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(colour, width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)


class _Shape(pg.GraphicsObject):
    def boundingRect(self) -> QRectF:
        view = self.getViewBox()
        return view.viewRect() if isinstance(view, pg.ViewBox) else QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels = painter.transform()
        frame = to_pixels.mapRect(self.boundingRect())
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.draw(painter, to_pixels, frame)

    def draw(self, painter: QPainter, to_pixels: Any, frame: QRectF) -> None:
        raise NotImplementedError


class Polyline(_Shape):
    """NaN breaks it."""

    def __init__(self, x: np.ndarray, y: np.ndarray, pen: QPen) -> None:
        super().__init__()
        self._points = np.array([x, y])
        self._pen = pen

    def draw(self, painter: QPainter, to_pixels: Any, frame: QRectF) -> None:
        x, y = cut_to(pg.transformCoordinates(to_pixels, self._points), frame)
        if np.isfinite(x + y).sum() > 1:
            painter.setPen(self._pen)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPath(pg.arrayToQPath(x, y, connect="finite"))


class Area(_Shape):
    def __init__(self, x: np.ndarray, y: np.ndarray, colour: QColor) -> None:
        super().__init__()
        known = np.isfinite(x + y)
        self._outline = pg.arrayToQPath(x[known], y[known])
        self._colour = colour

    def draw(self, painter: QPainter, to_pixels: Any, frame: QRectF) -> None:
        inside = QPainterPath()
        inside.addRect(frame)
        painter.fillPath(to_pixels.map(self._outline).intersected(inside), self._colour)


class Rectangles(_Shape):
    """`edges` has a row for each: its left, its right, its bottom and its top, in either order."""

    def __init__(self, edges: np.ndarray, colours: list[QColor]) -> None:
        super().__init__()
        self._rectangles = [QRectF(x0, y0, x1 - x0, y1 - y0).normalized() for x0, x1, y0, y1 in edges.tolist()]
        self._colours = colours

    def draw(self, painter: QPainter, to_pixels: Any, frame: QRectF) -> None:
        for rectangle, colour in zip(self._rectangles, self._colours, strict=True):
            shown = to_pixels.mapRect(rectangle).intersected(frame)
            if not shown.isEmpty():
                painter.fillRect(shown, colour)


def cut_to(points: np.ndarray, frame: QRectF) -> np.ndarray:
    """The part of a polyline `(2, points)` that lies in the frame (Liang and Barsky), with NaN between its pieces."""
    low = np.array([[frame.left()], [frame.top()]]) - 0.5
    high = np.array([[frame.right()], [frame.bottom()]]) + 0.5
    if not ((points < low) | (points > high)).any():
        return points
    start = points[:, :-1]
    step = np.diff(points)
    step[step == 0] = 1e-9
    to_low = (low - start) / step
    to_high = (high - start) / step
    enters = np.maximum(np.minimum(to_low, to_high).max(axis=0), 0)
    leaves = np.minimum(np.maximum(to_low, to_high).min(axis=0), 1)
    kept = enters < leaves
    pieces = np.stack([start + enters * step, start + leaves * step, np.full_like(start, np.nan)], axis=2)
    # A piece that runs on into the next needs no end of its own, so that dashes and joins carry through.
    is_shown = np.column_stack([kept, kept & (leaves < 1), kept & (leaves < 1)])
    is_shown[:, 1:] |= (kept & ~np.r_[kept[1:], False])[:, None]
    return pieces[:, is_shown]
