"""Overrule where the table is and how its text is read, with a preview."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRegularExpression, Qt, QTimer
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QTableView

from core.common.errors import InputError
from core.common.formatting import count
from core.common.monitor import Monitor
from core.importing import edits
from core.importing.build import build_dataset
from core.importing.dataset import Dataset
from core.importing.finding.layout import Layout
from core.importing.options import ReadOptions
from core.importing.readers.delimited import ENCODINGS
from core.importing.workbook import Sheet, Workbook, cell_text, column_index, column_letters
from core.project.state import ProjectState
from gui.tabs.data.table import DataTable
from gui.theme import theme
from gui.widgets.basics import STRETCH, button, column, combo, fill_combo, label, quietly, row, size_dialog, tooltip
from gui.widgets.notice import Notice
from gui.widgets.table_view import Index
from gui.workspace import Workspace

_LANE = "import preview"
_TYPING_PAUSE = 250
_AUTOMATIC = (None, "Automatic")


class _SheetModel(QAbstractTableModel):
    """A sheet as it was saved. The cells that are read as data are shaded."""

    sheet: Sheet | None = None
    _read: tuple[set[int], set[int]] | None = None

    def show(self, sheet: Sheet, dataset: Dataset | None) -> None:
        self.beginResetModel()
        self.sheet = sheet
        self._read = None
        if dataset and dataset.cells and sheet.name in dataset.sheets:
            self._read = dataset.cells.footprint(sheet.name)
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.sheet.rows) if self.sheet else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.sheet.columns) if self.sheet else 0

    def data(self, index: Index, role: int = 0) -> Any:
        assert self.sheet
        place = index.row(), index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return cell_text(int(self.sheet.codes[place]), float(self.sheet.numbers[place]), self.sheet.texts)[:200]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.data(index, Qt.ItemDataRole.DisplayRole))
        if role == Qt.ItemDataRole.BackgroundRole and self._read:
            is_read = self.sheet.rows[place[0]] in self._read[0] and self.sheet.columns[place[1]] in self._read[1]
            return theme().colour("tint") if is_read else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if not self.sheet or role != Qt.ItemDataRole.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return column_letters(int(self.sheet.columns[section]))
        return str(self.sheet.rows[section] + 1)


class ImportDialog(QDialog):
    """`use` is given the work as the user chose to read it. `dataset` is how it reads now, if it reads at all."""

    def __init__(
        self, workspace: Workspace, state: ProjectState, dataset: Dataset | None, use: Callable[[ProjectState], object]
    ) -> None:
        super().__init__(workspace.window)
        self.setWindowTitle("How the file is read")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        assert state.workbook
        self._workspace = workspace
        self._work = state
        self._workbook = state.workbook
        self._use = use
        self._cells = dataset.cells if dataset else None
        self._found: ProjectState | None = None
        options = state.options

        self.sheet, self.orientation, self.decimal_mark, self.encoding = (combo(characters=20) for _ in range(4))
        chosen = dataset.sheet if dataset else None
        if dataset and options.sheet in dataset.sheets:
            chosen = options.sheet
        fill_combo(self.sheet, ((name, name) for name in state.workbook.sheet_names), chosen)
        fill_combo(self.orientation, [_AUTOMATIC, ("rows", "A row"), ("columns", "A column")], options.orientation)
        fill_combo(
            self.decimal_mark, [_AUTOMATIC, (".", "Point: 3,592.5"), (",", "Comma: 3.592,5")], options.decimal_mark
        )
        encoding = state.workbook.encoding or ""
        fill_combo(self.encoding, ({encoding: encoding.upper()} | ENCODINGS).items(), encoding)
        self.header_row = QLineEdit(str(options.header_row or ""), placeholderText="Automatic")
        self.header_row.setValidator(
            QRegularExpressionValidator(QRegularExpression(r"[1-9]\d{0,6}|[A-Za-z]{1,3}"), self)
        )
        self.header_row.setToolTip(
            "The first row of the headers. With a mix in each column, the letter of their column."
        )
        self.cell_range = QLineEdit(options.cell_range or "", placeholderText="Automatic, or such as B3:H40")
        form = QFormLayout(verticalSpacing=8)
        fields = {"Sheet": self.sheet, "Each mix is": self.orientation, "Header row": self.header_row}
        for words, field in (fields | {"Range": self.cell_range, "Decimal mark": self.decimal_mark}).items():
            form.addRow(words, field)
        self.joined = QListWidget()
        self.joined.setAccessibleName("Sheets to join")
        self.joined.setToolTip("The sheets whose rows are matched to this one's by the mix name.")
        self.joined.setMaximumSize(self.sheet.sizeHint().width(), 4 * self.fontMetrics().height() + 24)
        self._joined = options.joined
        self._list_sheets(dataset.sheets if dataset else [])
        form.insertRow(1, "Joined to", self.joined)
        form.setRowVisible(self.joined, len(state.workbook.sheets) > 1)
        form.addRow("Encoding", self.encoding)
        form.setRowVisible(self.encoding, bool(encoding))
        # Another encoding means reading the file again.
        self.encoding.setEnabled(bool(state.source))

        self._sheet_model = _SheetModel(self)
        self.sheet_view = QTableView(wordWrap=False)
        self.sheet_view.setTabKeyNavigation(False)
        self.sheet_view.setAccessibleName("The sheet as saved")
        self.sheet_view.setModel(self._sheet_model)
        self.sheet_view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.preview = DataTable(editable=False)
        self.notice = Notice()
        self.outcome = label(role="heading")
        self.use_button = button("Read it this way", self.accept, "primary")
        saved = column(label("Your sheet, with the data shaded", "heading"), (self.sheet_view, 1))
        buttons = row((self.notice, 1), STRETCH, button("Cancel", self.reject), self.use_button)
        self.setLayout(
            column((row(form, (saved, 1), spacing=18), 1), self.outcome, (self.preview, 1), buttons, margin=14)
        )
        size_dialog(self, 1040, 620)

        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._pause.timeout.connect(self._read)
        self.sheet.currentIndexChanged.connect(self.header_row.clear)
        self.sheet.currentIndexChanged.connect(self.cell_range.clear)
        self.sheet.currentIndexChanged.connect(self._find_joined)
        self.joined.itemChanged.connect(self._choose_joined)
        for box in (self.sheet, self.orientation, self.decimal_mark, self.encoding):
            box.currentIndexChanged.connect(self._read)
        for line in (self.header_row, self.cell_range):
            line.textEdited.connect(self._wait)
        self._read()

    def _list_sheets(self, joined: Sequence[str]) -> None:
        with quietly(self.joined):
            self.joined.clear()
            for name in self._workbook.sheet_names:
                if name != self.sheet.currentData():
                    item = QListWidgetItem(name, self.joined)
                    item.setCheckState(Qt.CheckState.Checked if name in joined else Qt.CheckState.Unchecked)

    def _find_joined(self) -> None:
        self._joined = None
        self._list_sheets([])

    def _choose_joined(self) -> None:
        items = [self.joined.item(place) for place in range(self.joined.count())]
        self._joined = tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
        self._read()

    def _wait(self) -> None:
        self._workspace.jobs.stop(_LANE)
        self.use_button.setEnabled(False)
        self._pause.start()

    def _read(self) -> None:
        header = self.header_row.text()
        encoding = self.encoding.currentData()
        mark = self.decimal_mark.currentData()
        layout = Layout(
            sheet=self.sheet.currentData(),
            joined=self._joined,
            header_row=int(header) if header.isdigit() else column_index(header) + 1 or None,
            cell_range=self.cell_range.text().strip() or None,
            orientation=self.orientation.currentData() or ("columns" if header.isalpha() else None),
        )
        state = self._work
        cells = self._cells
        opened = self._workbook

        def read(monitor: Monitor) -> tuple[Workbook, ReadOptions, Dataset]:
            workbook = opened
            if encoding and encoding != opened.encoding:
                workbook = state.read_again(encoding, monitor)
            options = edits.with_layout(state.options, cells, workbook, layout).replace(decimal_mark=mark)
            return workbook, options, build_dataset(workbook, options, monitor)

        self.use_button.setEnabled(False)
        self._workspace.jobs.start(_LANE, read, self._show, failed=self._fail)

    def _show(self, found: tuple[Workbook, ReadOptions, Dataset]) -> None:
        workbook, options, dataset = found
        self._found = self._work.model_copy(update={"workbook": workbook, "options": options})
        self._sheet_model.show(workbook.sheets[self.sheet.currentIndex()], dataset)
        if self._joined is None:
            self._list_sheets(dataset.sheets)
        self.preview.show_dataset(dataset)
        self.preview.setEnabled(True)
        sizes = (len(dataset), "row"), (len(dataset.columns), "column"), (len(dataset.problems), "problem")
        self.outcome.setText("As it is read: " + ", ".join(count(*size) for size in sizes))
        before = self._work.options
        loses = (before.corrections or before.left_out or before.added) and not (
            options.corrections or options.left_out or options.added
        )
        self.notice.say(
            "Your corrections, added rows and left-out rows belong to the other table, and will go." if loses else ""
        )
        self.use_button.setEnabled(True)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            self._workspace.report(error)
            return
        self._sheet_model.show(self._workbook.sheets[self.sheet.currentIndex()], None)
        self.preview.setEnabled(False)
        self.outcome.setText("It cannot be read this way")
        self.notice.say(str(error), "error")

    def done(self, result: int) -> None:
        self._pause.stop()
        self._workspace.jobs.stop(_LANE)
        if result == QDialog.DialogCode.Accepted and self._found:
            self._use(self._found)
        super().done(result)
