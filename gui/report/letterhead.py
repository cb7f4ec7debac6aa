"""The laboratory's name, logo, author and paper size, which are remembered between projects."""

import base64
from pathlib import Path

from PySide6.QtCore import QBuffer, QLocale, QSize, Qt
from PySide6.QtGui import QImageReader

from core.common.errors import InputError
from core.export.report.settings import ReportSettings
from core.figures.display_units import chosen_units
from gui.preferences import preferences

REMEMBERED = ("laboratory", "author", "paper")
LOGO_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".svg")
LOGO_SIZE = QSize(900, 300)
"""Enough to print sharply."""


def _key(name: str) -> str:
    """Each system of units has its own paper, so that the A4 of an earlier report is not taken for a choice."""
    if name == "paper" and chosen_units() == "us":
        return "report/us_paper"
    return f"report/{name}"


def remembered() -> ReportSettings:
    stored = preferences()
    letter = chosen_units() == "us" or QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    values = {name: stored.value(_key(name)) for name in REMEMBERED if stored.contains(_key(name))}
    try:
        logo = base64.b64decode(str(stored.value("report/logo", "")))
        return ReportSettings.parse({"paper": "Letter" if letter else "A4", "logo": logo} | values)
    except ValueError:
        return ReportSettings()


def remember(settings: ReportSettings) -> None:
    stored = preferences()
    for name in REMEMBERED:
        stored.setValue(_key(name), getattr(settings, name))
    stored.setValue("report/logo", base64.b64encode(settings.logo).decode())


def read_logo(path: Path) -> bytes:
    """As a PNG of modest size, whatever the file was."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    reader.setDecideFormatFromContent(True)
    size = reader.size()
    if reader.format().data() == b"svg" or size.boundedTo(LOGO_SIZE) != size:
        reader.setScaledSize(size.scaled(LOGO_SIZE, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1)))
    image = reader.read()
    buffer = QBuffer()
    if image.isNull():
        raise InputError(f"{path.name} is not a picture that can be read. Choose a PNG or JPEG file.")
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
