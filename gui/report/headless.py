"""Writes a PDF with no window and no display, for the command line."""

import sys

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from core.export.report.document import Report
from gui.report.charts import drawings
from gui.report.pdf import pdf_bytes
from gui.system import missing_libraries


def headless_pdf(report: Report) -> bytes:
    # Elsewhere the system's own platform needs no display, and the offscreen one would find no fonts.
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    if QApplication.instance() is None:
        QApplication([sys.argv[0], *platform])
    if not QFontDatabase.families():
        raise missing_libraries("no font is installed")
    return pdf_bytes(report, dict(drawings(report)))
