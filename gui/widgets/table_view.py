"""Shows one of core's tables. Any part of it copies into Excel."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QAction, QFont, QFontMetrics, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from core.common.formatting import one_line
from core.export.marks import out_of_date_line
from core.export.text_tables import clipboard_text
from core.figures.figure import SIGNS, Cell, Outcome, Table, outcome_of
from gui.tabs.base import Tab
from gui.theme import theme
from gui.widgets.basics import label, tooltip

Index = QModelIndex | QPersistentModelIndex
WIDEST_COLUMN = 420
NARROWEST_WRAPPED = 190
MOST_WRAPPED_ROWS = 200
MOST_OVERFLOW = 1.3
"""A longer table keeps to one line a row, and a cell that is cut short is read in its tooltip."""
_PADDING = 22
_SPARE_PADDING = 4
_OUTCOME_COLOURS: dict[Outcome, str] = {"pass": "good", "doubt": "warning", "fail": "bad"}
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


def _bold(font: QFont) -> QFont:
    bold = QFont(font)
    bold.setBold(True)
    return bold


def _is_bold(cell: Cell) -> bool:
    return outcome_of(cell) in ("doubt", "fail")


def _shown(table: Table, cell: Cell) -> str:
    text = table.text(cell)
    outcome = outcome_of(cell)
    if outcome and not text.startswith(SIGNS[outcome]):
        return f"{SIGNS[outcome]} {text}"
    return text


def _fitted(widths: list[int], least: list[int], room: int) -> list[int]:
    """Spare room is shared equally. A shortage is taken from each column in proportion to what it can give.

    A table that must scroll sideways anyway is not squeezed, which would only make its rows tall.
    """
    if sum(least) > room * MOST_OVERFLOW:
        return widths
    spare = room - sum(widths)
    if spare >= 0:
        return [width + spare // len(widths) for width in widths]
    slack = sum(widths) - sum(least)
    kept = max(slack + spare, 0) / max(slack, 1)
    return [low + int(kept * (width - low)) for width, low in zip(widths, least, strict=True)]


@contextmanager
def changing_row_headers(view: QTableView) -> Iterator[None]:
    """Lays the view out again afterwards. One that was scrolled to its end stays there."""
    bar = view.horizontalScrollBar()
    was_at_end = 0 < bar.value() == bar.maximum()
    yield
    view.updateGeometries()
    if was_at_end:
        bar.setValue(bar.maximum())
        # The room has changed even if the number of steps has not.
        view.horizontalHeader().setOffsetToLastSection()
        view.viewport().update()


class _TableModel(QAbstractTableModel):
    table = Table("", [], [])
    numeric: list[bool] = []
    name_column = 0

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        sample = table.rows[:50]
        self.numeric = [not any(isinstance(row[c], str) for row in sample) for c in range(len(table.headers))]
        self.name_column = self.numeric.index(False) if False in self.numeric[:2] else 0
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.headers)

    def data(self, index: Index, role: int = 0) -> Any:
        cell = self.table.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return _shown(self.table, cell)
        if role == Qt.ItemDataRole.ToolTipRole and isinstance(cell, str):
            return tooltip(cell)
        if role == Qt.ItemDataRole.ForegroundRole and (outcome := outcome_of(cell)):
            return theme().colour(_OUTCOME_COLOURS[outcome])
        if role == Qt.ItemDataRole.FontRole and _is_bold(cell):
            return _bold(QFont())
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
        if orientation == Qt.Orientation.Vertical and self.table.headers:
            return self.data(self.index(section, self.name_column), role)
        return None


class TableView(QTableView):
    """`key_clicked` gives the table's key for a row that was double-clicked or entered.

    The first column names the rows, or the second if the first only numbers them. Once it is scrolled out of view,
    the row headers take its place.
    """

    key_clicked = Signal(int)

    def __init__(self, most_rows: int | None = None) -> None:
        """With `most_rows`, it is just as high as its rows, up to that many."""
        super().__init__(showGrid=False)
        self._most_rows = most_rows
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self._model = _TableModel(self)
        self._widths: list[int] = []
        self._least_widths: list[int] = []
        self._names_title = label(role="muted")
        self._names_title.setParent(self)
        self._names_title.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self._names_title.setContentsMargins(7, 0, 0, 5)
        self._names_title.hide()
        self.setModel(self._model)
        self.setStyleSheet("QTableView::item { padding: 0 5px; }")
        # By whole columns, because half of 824.9 reads as 24.9.
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalScrollBar().valueChanged.connect(self._keep_names_in_view)
        self.verticalHeader().hide()
        self.verticalHeader().setProperty("role", "names")
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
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
        # A reset can resize the view, which must not then fit the new rows to the old columns.
        self._widths = []
        self._model.show(table)
        for row in range(min(len(table.rows), MOST_WRAPPED_ROWS)):
            self.setRowHeight(row, self.verticalHeader().defaultSectionSize())
        wraps = len(table.rows) <= MOST_WRAPPED_ROWS
        self.setWordWrap(wraps)
        self._least_widths = []
        for column, header in enumerate(table.headers):
            title = max(map(self.fontMetrics().horizontalAdvance, _on_two_lines(header).split("\n")))
            sample = table.rows if wraps and not self._model.numeric[column] else table.rows[:40]
            widest = max([title, *(self._text_width(row[column]) for row in sample)])
            width = min(widest + _PADDING, WIDEST_COLUMN)
            self._widths.append(width)
            least = width
            if self._model.numeric[column]:
                least = width - _SPARE_PADDING
            elif wraps:
                least = min(width, max(title + _PADDING, NARROWEST_WRAPPED))
            self._least_widths.append(least)
        self._share_width()

    def height_for_rows(self, rows: int) -> int:
        """With room for the scroll bar, if the columns need one."""
        usual = self.verticalHeader().defaultSectionSize()
        height = sum(self.rowHeight(row) or usual for row in range(rows))
        if sum(self._least_widths) > self.viewport().width():
            height += self.horizontalScrollBar().sizeHint().height()
        return self.horizontalHeader().sizeHint().height() + height + 4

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

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible) -> None:
        """Twice, since the first time may bring in the row headers, which take some of the room."""
        super().scrollTo(index, hint)
        super().scrollTo(index, hint)

    def _metrics(self, cell: Cell) -> QFontMetrics:
        return QFontMetrics(_bold(self.font())) if _is_bold(cell) else self.fontMetrics()

    def _text_width(self, cell: Cell) -> int:
        return self._metrics(cell).horizontalAdvance(_shown(self.table, cell))

    def _share_width(self) -> None:
        if not self._widths:
            return
        room = self.viewport().width()
        if not self.verticalHeader().isHidden():
            room += self.verticalHeader().width()
        widths = _fitted(self._widths, self._least_widths, room)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        if self.wordWrap():
            self._wrap_rows(widths)
        if self._most_rows:
            self.setFixedHeight(self.height_for_rows(min(len(self.table.rows), self._most_rows)))
        self._keep_names_in_view()

    def _wrap_rows(self, widths: list[int]) -> None:
        usual = self.verticalHeader().defaultSectionSize()
        padding = usual - self.fontMetrics().height()
        long = [column for column, width in enumerate(self._widths) if width > NARROWEST_WRAPPED]
        for place, row in enumerate(self.table.rows):
            heights = [self._text_height(row[column], widths[column]) + padding for column in long]
            self.setRowHeight(place, max([usual, *heights]))

    def _text_height(self, cell: Cell, column_width: int) -> int:
        room = QRect(0, 0, column_width - _PADDING + 2, 0)
        return self._metrics(cell).boundingRect(room, Qt.TextFlag.TextWordWrap, _shown(self.table, cell)).height()

    def _keep_names_in_view(self) -> None:
        names = self._model.name_column
        is_scrolled = self.horizontalScrollBar().value() > names and bool(self.table.headers)
        if is_scrolled:
            width = min(self.columnWidth(names), self.width() // 3)
            self.verticalHeader().setFixedWidth(width)
            self._names_title.setText(_on_two_lines(self.table.headers[names]))
            self._names_title.setGeometry(1, 1, width, self.horizontalHeader().height())
            self._names_title.raise_()
        self._names_title.setVisible(is_scrolled)
        if self.verticalHeader().isHidden() == is_scrolled:
            with changing_row_headers(self):
                self.verticalHeader().setVisible(is_scrolled)

    def _activate(self, index: QModelIndex) -> None:
        if len(self.table.keys):
            self.key_clicked.emit(self.table.keys[index.row()])
