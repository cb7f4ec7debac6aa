"""Each kind of mark as pyqtgraph items."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from core.figures.figure import Band, Bars, Heatmap, Line, Mark, Points, Text
from gui.charts.shape import Area, Polyline, Rectangles, plain_pen
from gui.theme import Theme
from gui.widgets.basics import tooltip

Place = Callable[[Any], np.ndarray]
SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆"}


def extent(marks: Sequence[Mark]) -> tuple[np.ndarray, np.ndarray]:
    """Every x and every y that the marks reach."""
    xs: list[Any] = [[]]
    ys: list[Any] = [[]]
    for mark in marks:
        if isinstance(mark, Bars):
            along, across = (xs, ys) if mark.horizontal else (ys, xs)
            along += [mark.start, mark.end]
            across += [mark.position - mark.thickness / 2, mark.position + mark.thickness / 2]
        elif isinstance(mark, Heatmap):
            xs.append([-0.5, mark.values.shape[1] - 0.5])
            ys.append([-0.5, mark.values.shape[0] - 0.5])
        else:
            xs.append(mark.x)
            ys += [mark.lower, mark.upper] if isinstance(mark, Band) else [mark.y]
    return np.hstack(xs).astype(float), np.hstack(ys).astype(float)


def is_point_label(text: Text, marks: Sequence[Mark]) -> bool:
    points = (mark for mark in marks if isinstance(mark, Points))
    return bool(text.text.strip()) and any(np.any((each.x == text.x) & (each.y == text.y)) for each in points)


def _faded(colour: QColor, alpha: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)


def _symbol(mark: Points) -> str:
    """Shape as well as colour tells series apart."""
    if isinstance(mark.colour, int):
        return list(SYMBOLS)[mark.colour % len(SYMBOLS)]
    return "o"


def draw(mark: Mark, x: Place, y: Place, colours: Theme) -> Any:
    if isinstance(mark, Heatmap):
        return _heatmap(mark, colours)
    colour = colours.colour(mark.colour)
    match mark:
        case Points():
            return _points(mark, x(mark.x), y(mark.y), colour)
        case Line():
            return Polyline(x(mark.x), y(mark.y), plain_pen(colour, mark.width, mark.dashed))
        case Band():
            across = np.r_[x(mark.x), x(mark.x)[::-1]]
            up = np.r_[y(mark.lower), y(mark.upper)[::-1]]
            return Area(across, up, _faded(colour, 30 if mark.colour == "muted" else 50))
        case Bars():
            return _bars(mark, x, y, colour)
        case Text():
            item = pg.TextItem(mark.text, colour, anchor=mark.anchor)
            item.setPos(float(x(mark.x)), float(y(mark.y)))
            return item


def _points(mark: Points, x: np.ndarray, y: np.ndarray, colour: QColor) -> Any:
    shown = np.flatnonzero(np.isfinite(x + y))
    return pg.ScatterPlotItem(
        x[shown],
        y[shown],
        data=shown,
        size=mark.size,
        symbol=_symbol(mark),
        pen=plain_pen(colour, 1.1 / mark.size) if mark.hollow else None,
        brush=pg.mkBrush(None if mark.hollow else _faded(colour, 255 if len(shown) < 30 else 175)),
        antialias=True,
        hoverable=bool(len(mark.tips)),
        hoverSize=mark.size + 5,
        tip=lambda x, y, data: tooltip(mark.tips[data]),
    )


def _bars(mark: Bars, x: Place, y: Place, colour: QColor) -> Any:
    along, across = (x, y) if mark.horizontal else (y, x)
    sides = [across(mark.position + side * mark.thickness / 2) for side in (-1, 1)]
    ends = [along(mark.start), along(mark.end)]
    edges = np.column_stack(np.broadcast_arrays(*(ends + sides if mark.horizontal else sides + ends)))
    edges = edges[np.isfinite(edges).all(axis=1)]
    return Rectangles(edges, [_faded(colour, 90 if mark.faint else 225)] * len(edges))


def _heatmap(mark: Heatmap, colours: Theme) -> Any:
    rows, columns = np.nonzero(~np.isnan(mark.values))
    fills = [_faded(colours.colour(0 if v > 0 else 1), round(150 * abs(v))) for v in mark.values[rows, columns]]
    return Rectangles(np.column_stack([columns - 0.485, columns + 0.485, rows - 0.475, rows + 0.475]), fills)


def legend_html(marks: Sequence[Mark], colours: Theme) -> str:
    entries = []
    for mark in marks:
        if isinstance(mark, Heatmap | Text) or not mark.name:
            continue
        colour = colours.colour(mark.colour)
        if isinstance(mark, Points):
            sign = "○" if mark.hollow else SYMBOLS[_symbol(mark)]
        elif isinstance(mark, Line):
            sign = "<b>-&#8288;-&#8288;-</b>" if mark.dashed else "▬"
        else:
            sign = "■"
            colour = _faded(colour, 90 if isinstance(mark, Band) or mark.faint else 255)
        name = html.escape(mark.name).replace(" ", "&nbsp;").replace("-", "-&#8288;")
        entries.append(f"<span style='color:{colour.name(QColor.NameFormat.HexArgb)}'>{sign}&#8288;</span>&nbsp;{name}")
    return "&nbsp;&nbsp;&nbsp; ".join(dict.fromkeys(entries))
