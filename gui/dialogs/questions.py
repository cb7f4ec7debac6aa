"""The short list of what the file leaves open, each with its likeliest answer ready."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QSizePolicy, QWidget

from core.common.formatting import count, one_line
from core.importing.question_wording import answer_in_words, question_in_words
from core.importing.questions import Question
from gui.widgets.basics import STRETCH, button, column, combo, label, row, scrolling

_WIDTH = 680
_ANSWER_WIDTH = 300
_MOST_HEIGHT = 380
"""Of the list, beyond which it scrolls."""


class QuestionsDialog(QDialog):
    def __init__(self, parent: QWidget, file_name: str, questions: Sequence[Question]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Before training")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.boxes: dict[Question, QComboBox] = {}
        lines = []
        for question in questions:
            words = label(one_line(question_in_words(question)), wrap=True)
            words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            box = self.boxes[question] = combo((each, answer_in_words(question, each)) for each in question.answers)
            box.setAccessibleName(words.text())
            box.setFixedWidth(_ANSWER_WIDTH)
            lines.append(row((words, 1), box, spacing=12))
        listing = column(*lines, STRETCH, spacing=10)
        area = scrolling(listing)
        area.setFixedHeight(min(listing.totalHeightForWidth(_WIDTH - 60) + 4, _MOST_HEIGHT))
        heading = label(f"{count(len(questions), 'question')} about {file_name}", "heading", wrap=True)
        advice = "The likeliest answers are filled in. They are kept, and you can change them on the Data tab."
        self.train_button = button("&Train", self.accept, "primary")
        self.train_button.setDefault(True)
        self.cancel_button = button("Cancel", self.reject)
        buttons = row(STRETCH, self.cancel_button, self.train_button)
        self.setLayout(column(heading, label(advice, "muted", wrap=True), area, buttons, margin=16, spacing=12))
        self.setFixedWidth(_WIDTH)

    @property
    def answers(self) -> dict[Question, str]:
        return {question: box.currentData() for question, box in self.boxes.items()}
