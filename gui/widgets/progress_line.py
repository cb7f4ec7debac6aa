"""A progress bar with the time left and a Stop button."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from core.figures.live import Clock
from gui.widgets.basics import button, label, row


class ProgressLine(QWidget):
    def __init__(self, stop: Callable[[], object]) -> None:
        super().__init__()
        self._clock = Clock()
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.words = label(role="muted")
        self.words.setMinimumWidth(170)
        self.stop_button = button("&Stop", stop, tip="Stop now. Whatever has finished is kept.")
        self.stop_button.setEnabled(False)
        self.setLayout(row((self.bar, 1), self.words, self.stop_button, spacing=12))

    def begin(self) -> None:
        self._clock = Clock()
        self.stop_button.setEnabled(True)
        self.advance(0)

    def advance(self, fraction: float) -> None:
        self.bar.setValue(round(1000 * fraction))
        self.words.setText(self._clock.time_left(fraction))

    def end(self, words: str = "") -> None:
        """With no words, the work was finished."""
        if not words:
            self.bar.setValue(1000)
        self.words.setText(words or f"Finished in {self._clock.time_taken()}")
        self.stop_button.setEnabled(False)
