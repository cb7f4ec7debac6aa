"""Shows one of core's tables. Any part of it copies into Excel."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from core.common.formatting import one_line
from core.export.marks import out_of_date_line
from core.export.text_tables import clipboard_text
from core.figures.figure import Cell, Table
from gui.tabs.base import Tab
from gui.widgets.basics import tooltip

Index = QModelIndex | QPersistentModelIndex
WIDEST_COLUMN = 420
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def _on_two_lines(header: str) -> str:
    """A long header is broken at the space nearest its middle."""
    header = one_line(header)
    spaces = [place for place, letter in enumerate(header) if letter == " " and len(header) > 8]
    middle = min(spaces, key=lambda place: abs(place - len(header) / 2), default=None)
    if middle is None:
        return header
    return f"{header[:middle]}\n{header[middle + 1 :]}"


class _TableModel(QAbstractTableModel):
    table = Table("", [], [])
    numeric: list[bool] = []

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        sample = table.rows[:50]
        self.numeric = [not any(isinstance(row[c], str) for row in sample) for c in range(len(table.headers))]
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.headers)

    def data(self, index: Index, role: int = 0) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            text = self.table.text(self.table.rows[index.row()][index.column()])
            if role == Qt.ItemDataRole.DisplayRole:
                return text
            return tooltip(text) if len(text) > 30 else None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if self.numeric[index.column()] else LEFT
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return _on_two_lines(self.table.headers[section])
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.TextAlignmentRole:
            if self.numeric[section]:
                side = Qt.AlignmentFlag.AlignRight
            else:
                side = Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignBottom
        return None


class TableView(QTableView):
    """`key_clicked` gives the table's key for a row that was double-clicked or entered."""

    key_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self._model = _TableModel(self)
        self._widths: list[int] = []
        self.setModel(self._model)
        self.setStyleSheet("QTableView::item { padding: 0 5px; }")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.activated.connect(self._activate)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = QAction("Copy", self, shortcut=QKeySequence(QKeySequence.StandardKey.Copy))
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self.copy_selection)
        self.addAction(copy)
        self.addAction("Copy whole table", self.copy_all)

    @property
    def table(self) -> Table:
        return self._model.table

    def show_table(self, table: Table) -> None:
        self._model.show(table)
        measure = self.fontMetrics().horizontalAdvance
        self._widths = []
        for column, header in enumerate(table.headers):
            texts = [*_on_two_lines(header).split("\n"), *(table.text(row[column]) for row in table.rows[:40])]
            self._widths.append(min(max(map(measure, texts)) + 22, WIDEST_COLUMN))
        self._share_width()

    def height_for_rows(self, rows: int) -> int:
        return self.horizontalHeader().sizeHint().height() + rows * self.verticalHeader().defaultSectionSize() + 4

    def copy_all(self) -> None:
        self._copy([self.table.headers, *self.table.rows])

    def copy_selection(self) -> None:
        """With their headers, if whole columns are selected."""
        ranges = list(self.selectionModel().selection())  # type: ignore[call-overload]
        if not ranges:
            self.copy_all()
            return
        rows = sorted({row for each in ranges for row in range(each.top(), each.bottom() + 1)})
        columns = sorted({column for each in ranges for column in range(each.left(), each.right() + 1)})
        lines = [self.table.rows[row] for row in rows]
        if len(rows) == len(self.table.rows) > 1:
            lines = [self.table.headers, *lines]
        self._copy([[line[column] for column in columns] for line in lines])

    def _copy(self, lines: list[Sequence[Cell]]) -> None:
        """Several lines of an out-of-date table get one more that says so. A single one must paste as one."""
        if len(lines) > 1 and (reason := Tab.out_of_date_at(self)):
            lines.append([out_of_date_line(reason)])
        QApplication.clipboard().setText(clipboard_text(lines, self.locale().decimalPoint()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        spare = max(self.viewport().width() - sum(self._widths), 0) // max(len(self._widths), 1)
        for column, width in enumerate(self._widths):
            self.setColumnWidth(column, width + spare)

    def _activate(self, index: QModelIndex) -> None:
        if len(self.table.keys):
            self.key_clicked.emit(self.table.keys[index.row()])
