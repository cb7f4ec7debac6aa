"""The table of a Dataset: each column with its role and unit, and each problem marked on its cells."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from core.common.formatting import number, one_line
from core.concrete.columns import ROLE_WORDS
from core.concrete.units import pretty
from core.export.text_tables import clipboard_text
from core.figures.axes import shorten
from core.importing.dataset import Column, Dataset
from core.importing.workbook import column_letters
from gui.theme import theme
from gui.widgets.basics import tooltip
from gui.widgets.table_view import LEFT, RIGHT, Index, changing_row_headers

TINTS = {"unknown": "bad_tint", "doubt": "warning_tint", "changed": "good_tint"}
_ROLE_COLOURS = {"input": "accent", "target": "good"}
_PADDING = 6
_WIDEST = 190
_LONGEST_NAME = 24
# Columns get this much more where all of them still fit a laptop's window.
_ROOMY = 24
_USUAL_ROOM = 920
_ROLE = Qt.ItemDataRole


def _caption(column: Column) -> str:
    """What a column was taken for, in the few words that fit under its header."""
    spec = column.spec
    unit = pretty(spec.unit) or spec.unit
    if spec.is_category and column.role == "input":
        unit = "text"
    return " · ".join(filter(None, ("Result" if column.role == "target" else ROLE_WORDS[column.role], unit)))


def _two_lines(header: str, metrics: QFontMetrics) -> list[str]:
    """Broken between words, and before the unit if the name fits on one line."""
    name, bracket, unit = header.replace("（", "(").partition("(")
    if name and bracket and max(map(metrics.horizontalAdvance, (name, unit))) < _WIDEST * 0.7:
        return [name.strip(), header[len(name) :]]
    words = header.split()
    splits = ([" ".join(words[:cut]), " ".join(words[cut:])] for cut in range(len(words), 0, -1))
    return min(splits, key=lambda lines: max(map(metrics.horizontalAdvance, lines)), default=["", ""])


class _DatasetModel(QAbstractTableModel):
    typed = Signal(int, int, str)
    dataset: Dataset | None = None
    editable = False
    names_rows = False

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.dataset) if self.dataset else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.dataset.columns) if self.dataset else 0

    def flags(self, index: Index) -> Qt.ItemFlag:
        if self.editable:
            return super().flags(index) | Qt.ItemFlag.ItemIsEditable
        return super().flags(index)

    def text(self, row: int, column: int) -> str:
        """The value that is used; where there is none, what the cell holds."""
        assert self.dataset
        cells = self.dataset.cells
        return self.dataset.columns[column].text(row) or (cells.text(row, column) if cells else "")

    def shown(self, row: int, column: int) -> str:
        assert self.dataset
        found = self.dataset.columns[column]
        text = self.text(row, column)
        is_long_number = not found.spec.is_category and found.text(row) and (len(text) > 7 or "e" in text)
        return number(float(text), 4) if is_long_number else text

    def data(self, index: Index, role: int = 0) -> Any:
        dataset = self.dataset
        row = index.row()
        place = index.column()
        assert dataset
        column = dataset.columns[place]
        if role == _ROLE.DisplayRole:
            return self.shown(row, place)
        if role == _ROLE.EditRole:
            return self.text(row, place)
        if role == _ROLE.TextAlignmentRole:
            return LEFT if column.spec.is_category else RIGHT
        if role == _ROLE.ForegroundRole and (dataset.left_out[row] or column.role in ("ignored", "result")):
            return theme().colour("muted")
        if role == _ROLE.FontRole and dataset.left_out[row]:
            font = QFont()
            font.setStrikeOut(True)
            return font
        if role in (_ROLE.BackgroundRole, _ROLE.ToolTipRole):
            problems = [dataset.problems[found] for found in dataset.problem_map[row, [place, -1]] if found >= 0]
            if role == _ROLE.BackgroundRole:
                return theme().colour(TINTS[problems[0].kind]) if problems else None
            if dataset.cells:
                typed = [f"{dataset.cells.cell(row, place)}: {dataset.cells.text(row, place)[:300]}"]
            else:
                typed = []
            return tooltip("\n".join([*typed, *(problem.message for problem in problems)]))
        return None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        if str(value) != self.text(index.row(), index.column()):
            self.typed.emit(index.row(), index.column(), str(value))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if not self.dataset:
            return None
        if orientation == Qt.Orientation.Horizontal:
            spec = self.dataset.columns[section].spec
            meaning = f"\nRead as: {spec.known.label}" if spec.known else ""
            return {_ROLE.DisplayRole: spec.header, _ROLE.ToolTipRole: tooltip(spec.header + meaning)}.get(_ROLE(role))
        if role == _ROLE.DisplayRole:
            if self.names_rows:
                return f"{self._line(section)}   {shorten(one_line(self.dataset.row_names[section]), _LONGEST_NAME)}"
            return self._line(section)
        if role == _ROLE.ToolTipRole:
            return tooltip(self.dataset.row_names[section])
        if role == _ROLE.TextAlignmentRole:
            return LEFT if self.names_rows else RIGHT
        return None

    def _line(self, row: int) -> str:
        """Where the row is in the user's sheet."""
        assert self.dataset
        cells = self.dataset.cells
        line = int(cells.lines[row]) if cells else row + 1
        if line < 0:
            return "added"
        return column_letters(line) if cells and cells.turned else str(line + 1)


class _Header(QHeaderView):
    """Two lines of the user's header, over one that says what the column was taken for."""

    def __init__(self, model: _DatasetModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self.setSectionsClickable(True)

    def bold(self) -> QFont:
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def sizeHint(self) -> QSize:
        return QSize(0, 3 * self.fontMetrics().height() + 2 * _PADDING + 2)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        if not self._model.dataset:
            return
        column = self._model.dataset.columns[section]
        line = self.fontMetrics().height()
        current = self.selectionModel().currentIndex().column() == section
        colour = theme().colour(_ROLE_COLOURS.get(column.role, "muted"))
        if column.spec.is_category:
            side = Qt.AlignmentFlag.AlignLeft
        else:
            side = Qt.AlignmentFlag.AlignRight
        inner = rect.adjusted(_PADDING - 2, _PADDING - 2, 2 - _PADDING, -_PADDING)
        painter.save()
        painter.setClipRect(rect)
        painter.fillRect(rect, theme().colour("tint" if current else "stripe"))
        if column.role in _ROLE_COLOURS:
            rule = colour
        else:
            rule = theme().colour("border")
        painter.fillRect(rect.adjusted(1, rect.height() - 2, -1, 0), rule)
        painter.setPen(colour)
        painter.setFont(self.font())
        caption = self.fontMetrics().elidedText(_caption(column), Qt.TextElideMode.ElideRight, inner.width())
        painter.drawText(inner, side | Qt.AlignmentFlag.AlignBottom, caption)
        painter.setPen(theme().colour("muted" if column.role == "ignored" else "ink"))
        painter.setFont(self.bold())
        metrics = QFontMetrics(self.bold())
        for words in _two_lines(column.spec.header, metrics):
            shown = metrics.elidedText(words, Qt.TextElideMode.ElideRight, inner.width())
            painter.drawText(inner, side | Qt.AlignmentFlag.AlignTop, shown)
            inner.setTop(inner.top() + line)
        painter.restore()


class DataTable(QTableView):
    """`typed` gives the row, column and text of a correction. The table changes only when it is shown a new Dataset."""

    typed = Signal(int, int, str)

    def __init__(self, editable: bool = True) -> None:
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Mixes and results")
        self._model = _DatasetModel(self)
        self._model.editable = editable
        self._model.typed.connect(self.typed)
        self._header = _Header(self._model)
        self.setHorizontalHeader(self._header)
        self.setModel(self._model)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        # By whole columns, because half of 824.9 reads as 24.9.
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        # Highlighting asks the model about every cell of a selected column.
        self.verticalHeader().setHighlightSections(False)
        self.selectionModel().currentColumnChanged.connect(lambda: self._header.viewport().update())
        self.horizontalScrollBar().valueChanged.connect(self._keep_names_in_view)

    def _keep_names_in_view(self) -> None:
        """The row headers name the mixes once the column that does is scrolled away."""
        dataset = self._model.dataset
        labels = [place for place, each in enumerate(dataset.columns) if each.role == "label"] if dataset else []
        is_wanted = bool(labels) and self.horizontalScrollBar().value() > labels[0]
        if dataset and is_wanted != self._model.names_rows:
            self._model.names_rows = is_wanted
            with changing_row_headers(self):
                self._model.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(dataset) - 1)

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible) -> None:
        """Twice, since the first time may widen the row headers, which take some of the room."""
        super().scrollTo(index, hint)
        super().scrollTo(index, hint)

    def show_dataset(self, dataset: Dataset) -> None:
        """If the rows and columns are the same, so are the selection and a value that is being typed."""
        model = self._model
        old = self._model.dataset
        headers = [[column.spec.header for column in each.columns] for each in (old, dataset) if each]
        if old and len(old) == len(dataset) and headers[0] == headers[1]:
            model.dataset = dataset
            for part in (self, self._header, self.verticalHeader()):
                part.viewport().update()
            for place in range(len(dataset.columns)):
                if _caption(dataset.columns[place]) != _caption(old.columns[place]):
                    self.setColumnWidth(place, max(self.columnWidth(place), self._width(dataset, place)))
            self._keep_names_in_view()
            return
        model.beginResetModel()
        model.dataset = dataset
        model.endResetModel()
        widths = [self._width(dataset, place) for place in range(len(dataset.columns))]
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width + (_ROOMY if sum(widths) + _ROOMY * len(widths) < _USUAL_ROOM else 0))
        self._keep_names_in_view()

    def _width(self, dataset: Dataset, place: int) -> int:
        column = dataset.columns[place]
        measure = self.fontMetrics().horizontalAdvance
        bold = QFontMetrics(self._header.bold())
        two_lines = max(map(bold.horizontalAdvance, _two_lines(column.spec.header, bold)))
        sample = range(min(len(dataset), max(600 // len(dataset.columns), 1)))
        widest = max(two_lines, measure(_caption(column)), *(measure(self._model.shown(row, place)) for row in sample))
        return min(widest, _WIDEST) + 2 * _PADDING + 4

    def go_to(self, row: int | None, column: int | None) -> None:
        """Select a cell, a whole row or a column's first cell, and bring it into view."""
        index = self._model.index(row or 0, column or 0)
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(
            index, flags.ClearAndSelect | (flags.Rows if column is None else flags.NoUpdate)
        )
        self.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)

    def start_on(self, column: int) -> None:
        """Make a column the current one, while the table still begins at its left edge."""
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(self._model.index(0, column), QItemSelectionModel.SelectionFlag.NoUpdate)
        self.setAutoScroll(True)
        self.horizontalScrollBar().setValue(0)

    def selected_rows(self) -> list[int]:
        ranges = self.selectionModel().selection()
        return sorted(
            {row for i in range(ranges.count()) for row in range(ranges.at(i).top(), ranges.at(i).bottom() + 1)}
        )

    def selected_columns(self) -> list[int]:
        ranges = self.selectionModel().selection()
        return sorted({c for i in range(ranges.count()) for c in range(ranges.at(i).left(), ranges.at(i).right() + 1)})

    def copy_selection(self) -> None:
        if dataset := self._model.dataset:
            rows = self.selected_rows()
            columns = [dataset.columns[place].shown() for place in self.selected_columns()]
            lines = [[values[row] for values in columns] for row in rows]
            QApplication.clipboard().setText(clipboard_text(lines, self.locale().decimalPoint()))
