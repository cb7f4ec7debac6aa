"""What import changed or doubts, each entry linked to its cell."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QWidget

from core.common.formatting import count
from core.data.cells import Problem
from gui.theme import theme
from gui.widgets.basics import STRETCH, button, column, label, quietly, row

_KINDS = {"unknown": ("bad", "unknown"), "doubt": (1, "to check"), "changed": ("good", "changed")}
_MOST_LISTED = 300


def _dot(colour: int | str) -> QIcon:
    picture = QPixmap(32, 32)
    picture.fill(Qt.GlobalColor.transparent)
    painter = QPainter(picture)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme().colour(colour))
    painter.drawEllipse(6, 6, 20, 20)
    painter.end()
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon


class ProblemList(QWidget):
    """`cell_wanted` gives a row and a column of the Dataset, either of which may be None."""

    cell_wanted = Signal(object, object)
    leaving_wanted = Signal(object)
    reading_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._problems: list[Problem] = []
        self._step = 0
        self.title = label(role="heading")
        self.tally = label(role="muted", wrap=True)
        self.list = QListWidget(wordWrap=True, accessibleName="Problems")
        self.list.setProperty("role", "menu")
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._go)
        self.list.itemClicked.connect(self._go)
        self.copy_button = button("Copy", self._copy, "link", "Copy the whole list.")
        self.next_button = button("Next cell", self._next, "link", "Go to the next cell with this problem.")
        self.remedy_button = button("", self._remedy, "link")
        heading = row(self.title, STRETCH, self.copy_button)
        actions = row(self.next_button, STRETCH, self.remedy_button)
        self.setLayout(column(heading, self.tally, (self.list, 1), actions, spacing=4))

    def show_problems(self, problems: Sequence[Problem]) -> None:
        """The gravest come first."""
        ordered = sorted(problems, key=lambda problem: list(_KINDS).index(problem.kind))
        if ordered == self._problems and self.title.text():
            return
        self._problems = ordered
        icons = {kind: _dot(colour) for kind, (colour, _) in _KINDS.items()}
        with quietly(self.list):
            self.list.clear()
            for problem in ordered[:_MOST_LISTED]:
                self.list.addItem(QListWidgetItem(icons[problem.kind], f"{problem.cell}  {problem.message}"))
        amounts = {words: sum(problem.kind == kind for problem in problems) for kind, (_, words) in _KINDS.items()}
        tally = ", ".join(f"{amount} {words}" for words, amount in amounts.items() if amount)
        more = f" The first {_MOST_LISTED} are shown; Copy gives all." if len(problems) > _MOST_LISTED else ""
        self.title.setText(count(len(problems), "problem") if problems else "No problems")
        self.tally.setText(
            f"{tally}. Click one to see its cell.{more}" if problems else "Every value is used as you typed it."
        )
        self.copy_button.setVisible(bool(problems))
        self._show_actions()

    def _current(self) -> Problem | None:
        return self._problems[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    def _show_actions(self) -> None:
        problem = self._current()
        rows = len(problem.rows) if problem else 0
        reading = bool(problem and problem.remedy == "reading")
        self.next_button.setVisible(rows > 1)
        self.remedy_button.setVisible(reading or bool(problem and rows and problem.kind != "changed"))
        self.remedy_button.setText("Change how it is read…" if reading else f"Leave out {count(rows, 'row')}")

    def _go(self) -> None:
        self._step = 0
        self._show_actions()
        if (problem := self._current()) and (problem.row is not None or problem.column is not None):
            self.cell_wanted.emit(problem.row, problem.column)

    def _next(self) -> None:
        if problem := self._current():
            self._step = (self._step + 1) % len(problem.rows)
            self.cell_wanted.emit(problem.rows[self._step], problem.column)

    def _remedy(self) -> None:
        if problem := self._current():
            if problem.remedy == "reading":
                self.reading_wanted.emit()
            else:
                self.leaving_wanted.emit(problem.rows)

    def _copy(self) -> None:
        QApplication.clipboard().setText("\n".join(f"{problem.cell}\t{problem.message}" for problem in self._problems))
