"""Errors that nobody expected: they go to the log and to a dialog, and the program carries on."""

import faulthandler
import logging
import platform
import sys
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from core import __version__
from core.common.user_paths import home
from gui.widgets.basics import STRETCH, button, column, label, row

log = logging.getLogger("chlorcast")


def log_path() -> Path:
    return home() / "chlorcast.log"


def catch_unexpected_errors() -> None:
    """A program started by a double click has no console, so its output goes to the log as well."""
    with suppress(OSError):
        handler = RotatingFileHandler(log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
        if sys.stderr is None:
            sys.stdout = sys.stderr = (home() / "console.log").open("w", encoding="utf-8", buffering=1)
        faulthandler.enable()
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _trace: show_unexpected(error, QApplication.activeWindow())


class ErrorDialog(QDialog):
    def __init__(self, details: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Chlorcast")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.copy_button = button("&Copy details", lambda: QApplication.clipboard().setText(details))
        self.setLayout(
            column(
                label("That could not be finished", "heading"),
                label(
                    "This is a fault in Chlorcast, not in your data. Your work is still open and can be saved.",
                    wrap=True,
                ),
                label(f"The details are also in {log_path()}", "muted", wrap=True),
                row(self.copy_button, STRETCH, button("Close", self.accept, "primary")),
                margin=18,
            )
        )


_shown: list[ErrorDialog] = []


def show_unexpected(error: BaseException, parent: QWidget | None) -> None:
    """One dialog at a time: an error that repeats on every repaint must not bury the window."""
    details = f"Chlorcast {__version__}, {platform.platform()}\n{''.join(traceback.format_exception(error))}"
    log.error(details)
    if not any(isinstance(widget, ErrorDialog) and widget.isVisible() for widget in QApplication.topLevelWidgets()):
        _shown[:] = [ErrorDialog(details, parent)]
        _shown[0].show()
