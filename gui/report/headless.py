"""Writes a PDF or pictures with no window and no display, for the command line."""

import sys
from collections.abc import Mapping

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from core.common.monitor import Monitor
from core.export.report.document import Report
from core.export.ticket.page import TicketPage
from core.figures.figure import Chart
from core.figures.style import PictureStyle
from gui.charts.pictures import picture_files, styled_drawing
from gui.report.charts import drawings
from gui.report.pdf import pdf_bytes
from gui.report.ticket import ticket_pdf
from gui.system import missing_libraries


def _start_qt() -> None:
    # Elsewhere the system's own platform needs no display, and the offscreen one would find no fonts.
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    if QApplication.instance() is None:
        QApplication([sys.argv[0], *platform])
    if not QFontDatabase.families():
        raise missing_libraries("no font is installed")


def headless_pdf(report: Report) -> bytes:
    _start_qt()
    return pdf_bytes(report, dict(drawings(report)))


def headless_ticket(page: TicketPage) -> bytes:
    _start_qt()
    return ticket_pdf(page)


def headless_pictures(charts: Mapping[str, Chart], style: PictureStyle, monitor: Monitor) -> dict[str, bytes]:
    _start_qt()
    files: dict[str, bytes] = {}
    for place, (path, chart) in enumerate(charts.items()):
        monitor.progress(place / len(charts))
        files |= picture_files(path, styled_drawing(chart, style), style)
        # With no event loop, nothing else would delete the chart's view.
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return files
