"""A message shown in place, with the things that can be done about it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from gui.widgets.basics import button, empty, label, restyle, row

Answer = tuple[str, Callable[[], object]]


class Notice(QFrame):
    def __init__(self, closable: bool = False) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self._label = label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._answers = row()
        closing = [button("Dismiss", self.clear, "link")] if closable else []
        layout = row((self._label, 1), self._answers, *closing, spacing=12)
        layout.setContentsMargins(12, 6, 12, 6)
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, kind: str = "warning", *answers: Answer) -> None:
        """`kind` is info, good, warning or error. With no text, the notice hides."""
        self._label.setText(text)
        empty(self._answers)
        self.buttons = [button(*answer) for answer in answers]
        for each in self.buttons:
            self._answers.addWidget(each)
        restyle(self, "role", kind)
        self.setVisible(bool(text))

    def clear(self) -> None:
        self.say("")
