"""What import changed or doubts, each entry linked to its cell."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from core.common.formatting import count
from core.importing.cells import Problem
from gui.theme import theme
from gui.widgets.basics import STRETCH, button, column, label, quietly, row
from gui.widgets.table_view import Index

_REMEDIES = {"reading": "Change how it is read…", "confirm": "It is right: use it"}
_KINDS: dict[str, tuple[int | str, str]] = {
    "unknown": ("bad", "unknown"),
    "doubt": (1, "to check"),
    "changed": ("good", "changed"),
}
_MOST_LISTED = 300
_GAP = 5
_INDENT = 13


class _Entry(QStyledItemDelegate):
    """A coloured bar for the kind of problem, its cell in bold, and its message in full."""

    def __init__(self, listing: QListWidget) -> None:
        super().__init__(listing)
        self._list = listing

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        metrics = self._list.fontMetrics()
        width = self._list.viewport().width()
        room = QRect(0, 0, width - _INDENT - _GAP, 0)
        text = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, index.data(Qt.ItemDataRole.UserRole).brief)
        return QSize(width, metrics.height() + text.height() + 2 * _GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        problem, area = index.data(Qt.ItemDataRole.UserRole), option.rect  # type: ignore[attr-defined, unused-ignore]
        colour, kind = _KINDS[problem.kind]
        painter.save()
        if index.row() == self._list.currentRow():
            painter.fillRect(area, theme().colour("tint"))
        painter.fillRect(area.adjusted(2, _GAP, 5 - area.width(), -_GAP), theme().colour(colour))
        inner = area.adjusted(_INDENT, _GAP, -_GAP, -_GAP)
        font = self._list.font()
        painter.setPen(theme().colour("muted"))
        painter.drawText(inner, Qt.AlignmentFlag.AlignRight, kind)
        painter.setPen(theme().colour("ink"))
        below = inner.adjusted(0, self._list.fontMetrics().height(), 0, _GAP)
        painter.drawText(below, Qt.TextFlag.TextWordWrap, problem.brief)
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        more = f" and {problem.more_cells:,} more" if problem.more_cells else ""
        room = inner.width() - self._list.fontMetrics().horizontalAdvance(kind) - 2 * _GAP
        place = QFontMetrics(font).elidedText(problem.cell + more, Qt.TextElideMode.ElideMiddle, room)
        painter.drawText(inner, 0, place)
        painter.restore()


class ProblemList(QWidget):
    """`cell_wanted` gives a row and a column of the Dataset, either of which may be None."""

    cell_wanted = Signal(object, object)
    leaving_wanted = Signal(object)
    reading_wanted = Signal()
    confirmed = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self._problems: list[Problem] = []
        self._step = 0
        self.title = label(role="heading")
        self.tally = label(role="muted", wrap=True)
        self.list = QListWidget()
        self.list.setAccessibleName("Problems")
        self.list.setProperty("role", "menu")
        self.list.setItemDelegate(_Entry(self.list))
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
        with quietly(self.list):
            self.list.clear()
            for problem in ordered[:_MOST_LISTED]:
                item = QListWidgetItem(f"{problem.cell}  {problem.message}")
                item.setData(Qt.ItemDataRole.UserRole, problem)
                item.setToolTip(f"<qt>{escape(problem.cell)}</qt>")
                self.list.addItem(item)
        self.title.setText(count(len(problems), "problem") if problems else "No problems")
        self.tally.setText(
            f"The first {_MOST_LISTED} are shown; Copy gives all."
            if problems
            else "Every value is used as you typed it."
        )
        self.tally.setVisible(not 0 < len(problems) <= _MOST_LISTED)
        self.copy_button.setVisible(bool(problems))
        self._show_actions()

    def _current(self) -> Problem | None:
        if self.list.currentRow() >= 0:
            return self._problems[self.list.currentRow()]
        return None

    def _show_actions(self) -> None:
        problem = self._current()
        rows = len(problem.rows) if problem else 0
        words = _REMEDIES.get(problem.remedy or "") if problem else None
        self.next_button.setVisible(rows > 1)
        self.remedy_button.setVisible(bool(words) or bool(problem and rows and problem.kind != "changed"))
        self.remedy_button.setText(words or f"Leave out {count(rows, 'row')}")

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
            elif problem.remedy == "confirm":
                self.confirmed.emit(problem.row, problem.column)
            else:
                self.leaving_wanted.emit(problem.rows)

    def _copy(self) -> None:
        QApplication.clipboard().setText("\n".join(f"{problem.cell}\t{problem.message}" for problem in self._problems))
