"""Did it read my file properly?"""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLayout, QSizePolicy, QTabWidget

from core.analysis.grouping import grouping_remark, mixes_table
from core.analysis.overview import overview
from core.common.errors import InputError
from core.common.formatting import count
from core.figures.figure import LazyFigure
from core.importing import edits
from core.importing.options import ReadOptions
from core.importing.readers.delimited import ENCODINGS
from core.project.joining import JoinedFile, join_file
from core.project.preparation import Prepared
from core.project.state import ProjectState, SheetToPredict
from gui.dialogs.import_options import ImportDialog
from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.tabs.data.column import ColumnPanel
from gui.tabs.data.problems import ProblemList
from gui.tabs.data.table import DataTable
from gui.widgets.basics import button, card, column, combo, fill_combo, holder, label, row, tooltip
from gui.widgets.figure_view import FigureBrowser
from gui.widgets.notice import Notice
from gui.workspace import Workspace

SIDE_WIDTH = 330


class DataTab(Tab):
    step = Step.DATA
    title = "Data"
    watches = frozenset({"prepared", "units"})

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        workspace.row_wanted.connect(self._go_to_row)

    def need(self) -> Need | None:
        return self.need_data()

    def build(self) -> QLayout:
        self.file_name = label(role="heading")
        self.summary = label(role="muted")
        for line in (self.file_name, self.summary):
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.target = combo(tip="The test result that the model learns to predict.", characters=26)
        self.target.currentIndexChanged.connect(self._choose_target)
        self.next_button = button("Choose a model", lambda: self.workspace.tab_wanted.emit(Step.MODEL))
        self.train_button = button(
            "Trai&n",
            self.workspace.training_wanted.emit,
            "primary",
            "Train, test on hidden mixes, and see the results (F5).",
        )
        self.obstacle = Notice()
        self.grouping = Notice()

        self.column_panel = ColumnPanel()
        self.problems = ProblemList()
        self.column_panel.chosen.connect(lambda edit, value: self._edit(edit, self._column(), value))
        self.problems.cell_wanted.connect(self._go_to)
        self.problems.confirmed.connect(lambda *cell: self._edit(edits.with_confirmed, *cell))
        self.problems.leaving_wanted.connect(lambda rows: self._leave_out(rows, True))
        self.problems.reading_wanted.connect(self._ask_how_to_read)
        side = holder(column(card("", self.column_panel), (card("", self.problems), 1), spacing=10))
        side.setFixedWidth(SIDE_WIDTH)

        self.figures = FigureBrowser(self.workspace, list_width=185)
        self.figures.key_clicked.connect(self._go_to_row)
        self.views = QTabWidget()
        self.views.addTab(holder(self._build_table()), "Table")
        self.views.addTab(holder(column(self.figures, margin=6)), "Statistics and charts")
        self.views.currentChanged.connect(self._show_figures)
        self.reading_button = button(
            "Change how it is read…", self._ask_how_to_read, "link", "Sheet, header row, range."
        )
        self.join_button = button(
            "Join another file…", self._join_file, "link", "Results or mixes in another file, matched by the mix name."
        )
        self.views.setCornerWidget(holder(row(self.join_button, self.reading_button, spacing=14)))

        top = row(
            (self.file_name, 1),
            label("Result to predict", "strong"),
            self.target,
            self.next_button,
            self.train_button,
            spacing=10,
        )
        body = row((card("", self.views), 1), side, spacing=10)
        return column(column(top, self.summary, spacing=0), (body, 1), spacing=6)

    def _build_table(self) -> QLayout:
        table = self.table = DataTable()
        table.typed.connect(lambda *cell_and_text: self._edit(edits.with_value, *cell_and_text))
        table.selectionModel().currentColumnChanged.connect(self._show_column)
        table.selectionModel().selectionChanged.connect(self._show_selection)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._action("Copy", table.copy_selection, QKeySequence(QKeySequence.StandardKey.Copy))
        self.leave_action = self._action("", self._toggle_rows, QKeySequence("Ctrl+-"))
        self._action(
            "Restore the file's values in these rows",
            lambda: self._edit(edits.without_corrections, table.selected_rows()),
        )
        self.stack_action = self._action("Stack these columns into rows", self._stack_selected)
        self.leave_button = button(
            "", self._toggle_rows, tip="Rows that are left out stay here, but are not trained on."
        )
        self.hidden_button = button("", lambda: self._leave_out(self._prepared.dataset.hidden_rows, True))
        self.untested_button = button("", self._predict_untested)
        self.unstack_button = button(
            "Unstack", lambda: self._edit(edits.with_stack, ()), tip="Learn from one column of results only."
        )
        self.stack_button = button(
            "Stack into rows", lambda: self._edit(edits.with_gathering), tip="Learn from every age and specimen."
        )
        hint = label("Type in a cell to correct it. Your file is never changed.", "muted")
        hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        stacking = row(self.stack_button, self.unstack_button)
        actions = row(self.leave_button, self.hidden_button, stacking, (hint, 1), self.untested_button)
        layout = column((table, 1), self.obstacle, self.grouping, actions)
        layout.setContentsMargins(0, 8, 0, 0)
        return layout

    def _action(self, words: str, run: Callable[[], object], keys: QKeySequence | None = None) -> QAction:
        action = QAction(words, self.table, shortcut=keys or QKeySequence())
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: run())
        self.table.addAction(action)
        return action

    @property
    def _prepared(self) -> Prepared:
        assert self.project.prepared
        return self.project.prepared

    def refresh(self, changed: frozenset[str]) -> None:
        prepared = self._prepared
        dataset = prepared.dataset
        self.file_name.setText(dataset.name)
        self.summary.setText(_summary(prepared))
        self.summary.setToolTip(tooltip(self.summary.text()))
        target = next((place for place, each in enumerate(dataset.columns) if each.role == "target"), None)
        choices = prepared.target_choices
        fill_combo(self.target, choices if target in dict(choices) else [(None, "Choose a column"), *choices], target)
        self.obstacle.say(prepared.obstacle)
        self.train_button.setEnabled(not prepared.obstacle)
        remark = grouping_remark(prepared.data.table) if prepared.data else ""
        self.grouping.say(remark, "info", ("Show the mixes", self._show_mixes))
        self.table.show_dataset(dataset)
        if not self.table.currentIndex().isValid():
            self.table.start_on(target or 0)
        self.problems.show_problems(dataset.problems)
        hidden = len(dataset.hidden_rows)
        untested = len(prepared.untested_rows)
        self.hidden_button.setText(f"Leave out {count(hidden, 'hidden row')}")
        self.hidden_button.setVisible(hidden > 0)
        self.untested_button.setText(f"Predict {count(untested, 'row')} with no result")
        self.untested_button.setVisible(untested > 0)
        self.unstack_button.setVisible(bool(dataset.cells and dataset.cells.stacked_from))
        self.stack_button.setVisible(prepared.can_gather)
        self._show_column()
        self._show_selection()
        self._show_figures()

    def _show_figures(self) -> None:
        dataset = self._prepared.dataset
        data = self._prepared.data
        if self.views.currentIndex() == 1 and data and len(data.table):
            self.figures.show_offers(
                [*overview(data.table), LazyFigure("Mixes", lambda _: mixes_table(dataset, data.table))]
            )
        else:
            self.figures.show_offers([])

    def _show_mixes(self) -> None:
        self.views.setCurrentIndex(1)
        self.figures.list.setCurrentRow(self.figures.list.count() - 1)

    def _column(self) -> int:
        return max(self.table.currentIndex().column(), 0)

    def _show_column(self) -> None:
        self.column_panel.show_column(self._prepared.dataset.columns[self._column()])

    def _all_left_out(self, rows: list[int]) -> bool:
        return bool(rows) and bool(self._prepared.dataset.left_out[rows].all())

    def _show_selection(self) -> None:
        rows = self.table.selected_rows()
        words = (
            f"{'Put back' if self._all_left_out(rows) else 'Leave out'} {count(len(rows), 'row') if rows else 'rows'}"
        )
        for control in (self.leave_button, self.leave_action):
            control.setText(words)
            control.setEnabled(bool(rows))
        self.stack_action.setEnabled(len(self.table.selected_columns()) > 1 and not self.project.state.options.stack)

    def _edit(self, edit: Callable[..., ReadOptions], *arguments: Any) -> None:
        try:
            self.project.edit(edit(self.project.state.options, self._prepared.dataset, *arguments))
        except InputError as error:
            self.workspace.report(error)
            self._show_column()

    def _choose_target(self) -> None:
        if (place := self.target.currentData()) is not None:
            self._edit(edits.with_role, place, "target")

    def _leave_out(self, rows: Iterable[int], left_out: bool) -> None:
        self._edit(edits.with_left_out, rows, left_out)

    def _toggle_rows(self) -> None:
        rows = self.table.selected_rows()
        self._leave_out(rows, not self._all_left_out(rows))

    def _stack_selected(self) -> None:
        columns = self._prepared.dataset.columns
        self._edit(edits.with_stack, [columns[place].spec.header for place in self.table.selected_columns()])

    def _predict_untested(self) -> None:
        self.project.update(sheet=SheetToPredict())
        self.workspace.tab_wanted.emit(Step.PREDICT)

    def _join_file(self) -> None:
        state = self.project.state
        path = self.workspace.ask_open("Join another file")
        if path is None:
            return

        def use(found: JoinedFile) -> None:
            if self.project.state.options is not state.options:
                self.workspace.report(InputError(f"The data was edited while {path.name} was read: join it again."))
                return
            self.workspace.message.emit(found.words, "warning" if found.lost_edits else "good")
            self.project.update(workbook=found.workbook, options=found.options, joined_sources=found.sources)

        self.workspace.jobs.start("opening", lambda monitor: join_file(state, path, monitor), use)

    def _ask_how_to_read(self) -> None:
        def use(state: ProjectState) -> None:
            self.project.update(workbook=state.workbook, options=state.options)

        ImportDialog(self.workspace, self.project.state, self._prepared.dataset, use).open()

    def _go_to(self, row: int | None, column: int | None) -> None:
        self.views.setCurrentIndex(0)
        self.table.go_to(row, column)

    def _go_to_row(self, row: int) -> None:
        if row >= 0:
            self.catch_up()
            self._go_to(row, None)


def _summary(prepared: Prepared) -> str:
    dataset = prepared.dataset
    workbook = prepared.state.workbook
    parts = []
    if len(dataset.sheets) > 1:
        parts.append(" joined to ".join(f"“{name}”" for name in dataset.sheets))
    elif dataset.cells:
        if workbook and len(workbook.sheets) > 1:
            parts.append(f"Sheet “{dataset.sheet}”")
        parts.append(f"Cells {dataset.cells.cell_range}")
    parts += (
        [ENCODINGS.get(workbook.encoding.removesuffix("-sig"), workbook.encoding)]
        if workbook and workbook.encoding
        else []
    )
    parts.append(count(len(dataset), "row"))
    if prepared.data:
        table = prepared.data.table
        own = table.mix[table.rows >= 0].tolist()
        parts.append(f"{len(own):,} can train, from {count(len(set(own)), 'mix', 'mixes')}")
    if left_out := int(dataset.left_out.sum()):
        parts.append(f"{left_out:,} left out")
    return "  ·  ".join(parts)
