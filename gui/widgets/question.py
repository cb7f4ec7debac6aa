"""The few questions that must be answered before anything else can happen."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def ask(parent: QWidget, question: str, answers: Mapping[str, QMessageBox.ButtonRole]) -> str:
    """The chosen answer, or "" for Cancel. The first answer is the default."""
    box = QMessageBox(QMessageBox.Icon.Question, "Chlorcast", question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {words: box.addButton(words, role) for words, role in answers.items()}
    box.setDefaultButton(next(iter(buttons.values())))
    box.exec()
    box.deleteLater()
    return next((words for words, each in buttons.items() if each is box.clickedButton()), "")
