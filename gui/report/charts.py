"""The charts of a report, drawn for the page. pyqtgraph draws only on the window's thread."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtGui import QFont, QFontMetricsF

from core.export.report.document import Pair, Report
from core.figures.axes import shorten
from core.figures.figure import Chart
from gui.charts.axis import LONGEST_LABEL
from gui.charts.pictures import Drawing, chart_drawing
from gui.report.typesetting import report_font

FULL_WIDTH = 720
HALF_WIDTH = 350
LETTER_PIXELS = 12
"""In the pixels of a chart on the screen."""


def drawings(report: Report) -> Iterator[tuple[Chart, Drawing]]:
    """One chart at each step. Titles are left for the page to set, with the figure's number."""
    font = report_font(LETTER_PIXELS)
    for block in report.blocks:
        for chart in block.charts if isinstance(block, Pair) else [block] if isinstance(block, Chart) else []:
            size = _size(chart, isinstance(block, Pair), font)
            yield chart, chart_drawing(replace(chart, title=""), size, font)


def _size(chart: Chart, is_small: bool, font: QFont) -> QSize:
    # The label of the upright axis must fit along it.
    least = round(QFontMetricsF(font).horizontalAdvance(shorten(chart.y.label, LONGEST_LABEL))) + 110
    if is_small:
        return QSize(HALF_WIDTH, max(240, least))
    if chart.y.ticks:
        return QSize(FULL_WIDTH, min(80 + 20 * len(chart.y.ticks), 800))
    return QSize(FULL_WIDTH, max(390 if chart.square else 250, least))
