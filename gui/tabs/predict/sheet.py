"""The Predict tab's page for a whole sheet of mixes."""

from PySide6.QtWidgets import QApplication, QWidget

from core.analysis.verdict import gains_in_words
from core.common.formatting import count
from core.common.monitor import Monitor
from core.export.workbook_copy.saving import COPY_SUFFIXES, save_copy
from core.figures.figure import Table
from core.importing.dataset import Dataset
from core.importing.reading import read_pasted, read_workbook
from core.prediction.sheets import PredictedSheet, read_sheet
from core.prediction.verdicts import check_sheet
from core.prediction.what_if import predictions_table
from core.project.issuing import issues_of
from core.project.preparation import predict_sheet
from core.project.state import SheetToPredict
from core.project.tracking import predicting_model
from core.tracking.issues import Issue
from gui.exports import export_predictions
from gui.hidden_rows import ask_about_hidden_rows
from gui.model_exports import marker
from gui.widgets.basics import STRETCH, button, card, check_box, column, combo, fill_combo, label, row, tooltip
from gui.widgets.figure_view import FigureView
from gui.widgets.notice import Notice
from gui.workspace import WRITING, Workspace

LANE = "sheet of mixes"
INVITATION = "Open a spreadsheet with one mix in each row. Its columns are matched by name or meaning, in any order."
EARLY_HELP = (
    "Where the sheet has a mix's result at an earlier age, or of another test, let it sharpen that mix's prediction."
)
COPY_HELP = "Save your whole workbook under another name, with the predictions in new columns beside your rows."
MOST_CHANGES_SHOWN = 3


class SheetPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._project = workspace.project
        self.sheet: PredictedSheet | None = None
        self.open_button = button("&Open a sheet of mixes…", self._open)
        self.paste_button = button("Paste cells", self._paste, tip="Cells copied from Excel, with their headers.")
        self.untested_button = button(
            "", lambda: self._use(SheetToPredict()), tip="The rows of your data with no result yet."
        )
        self.sheets = combo(tip="The sheet of the workbook that holds the mixes.")
        self.sheets.activated.connect(self._choose_sheet)
        self.early = check_box("Use earlier results", EARLY_HELP)
        self.early.clicked.connect(lambda: self._change(use_early=self.early.isChecked()))
        self.export_button = button("E&xport predictions…", self._export, "primary")
        self.copy_button = button("Add to a copy of the &workbook…", self._export_copy, tip=COPY_HELP)
        self.tally = label(INVITATION, "muted", wrap=True)
        self.notice = Notice()
        self.table = FigureView(workspace)
        sources = (self.open_button, self.sheets, self.paste_button, self.untested_button)
        actions = row(*sources, STRETCH, self.copy_button, self.export_button)
        self.setLayout(column(card("", actions, row((self.tally, 1), self.early), (self.table, 1), self.notice)))

    def refresh(self) -> None:
        state = self._project.state
        prepared = self._project.prepared
        model = self._project.model
        assert model is not None
        untested = len(prepared.untested_rows) if prepared else 0
        self.untested_button.setText(f"Predict the {count(untested, 'untested row')}")
        self.untested_button.setVisible(bool(untested))
        if state.sheet and state.sheet.workbook:
            names = state.sheet.workbook.sheet_names
        else:
            names = ()
        entries = [(None, "Find the sheet"), *zip(names, names, strict=True)]
        fill_combo(self.sheets, entries, state.sheet and state.sheet.sheet)
        self.sheets.setVisible(len(names) > 1)
        self.early.setVisible(bool(model.can_be_sharpened and state.sheet))
        self.early.setToolTip(tooltip(" ".join([EARLY_HELP, *gains_in_words(model)])))
        self.early.setChecked(bool(state.sheet and state.sheet.use_early))
        self._show(None)

        def run(monitor: Monitor) -> tuple[PredictedSheet, Table] | None:
            sheet = predict_sheet(state, prepared, monitor)
            sheet = sheet and check_sheet(predicting_model(state), sheet, state.specification, monitor)
            return (sheet, predictions_table(model, sheet)) if sheet else None

        self._workspace.jobs.start(LANE, run, self._show, failed=self._fail, progress=self._advance)

    def _advance(self, fraction: float) -> None:
        self.tally.setText(f"Predicting… {fraction:.0%}")

    def _show(self, found: tuple[PredictedSheet, Table] | None) -> None:
        self.sheet, table = found or (None, None)
        self.table.show_figure(table)
        self.export_button.setEnabled(found is not None)
        predicted = self._project.state.predicted_file
        self.copy_button.setVisible(bool(found and predicted and predicted[0].suffix.lower() in COPY_SUFFIXES))
        self.tally.setText(f"{self.sheet.source}: {self.sheet.tally()}" if self.sheet else INVITATION)
        if self.sheet:
            changes = [f"{cell}: {message}" for cell, message in self.sheet.changes]
        else:
            changes = []
        more = [f"{len(changes) - MOST_CHANGES_SHOWN} more are listed in the exported workbook."] * (
            len(changes) > MOST_CHANGES_SHOWN
        )
        self.notice.say("\n".join(changes[:MOST_CHANGES_SHOWN] + more), "info")

    def _fail(self, error: Exception) -> None:
        self._show(None)
        self._workspace.report(error)

    def _use(self, sheet: SheetToPredict) -> None:
        self._workspace.message.emit("", "info")
        self._project.update(sheet=sheet)

    def _use_and_ask(self, sheet: SheetToPredict) -> None:
        """Use a sheet, and ask about its hidden rows. If it cannot be read, predicting it says why."""
        self._use(sheet)
        model = self._project.model
        workbook = sheet.workbook

        def ask(dataset: Dataset) -> None:
            if dataset.hidden_rows:
                ask_about_hidden_rows(self._workspace.window, dataset, lambda: self._change(without_hidden_rows=True))

        if model and workbook and any(len(each.hidden_rows) or len(each.hidden_columns) for each in workbook.sheets):
            self._workspace.jobs.start(
                "hidden mixes", lambda _: read_sheet(model, workbook, sheet.sheet), ask, failed=lambda _: None
            )

    def _choose_sheet(self) -> None:
        if sheet := self._project.state.sheet:
            self._use_and_ask(sheet.replace(sheet=self.sheets.currentData(), without_hidden_rows=False))

    def _open(self) -> None:
        if path := self._workspace.ask_open("Open a sheet of mixes"):

            def read(monitor: Monitor) -> SheetToPredict:
                return SheetToPredict(path=str(path.resolve()), workbook=read_workbook(path, monitor=monitor))

            self._workspace.jobs.start("reading mixes", read, self._use_and_ask)

    def _paste(self) -> None:
        text = QApplication.clipboard().text()
        self._workspace.jobs.start("reading mixes", lambda _: SheetToPredict(workbook=read_pasted(text)), self._use)

    def _change(self, **changes: object) -> None:
        if sheet := self._project.state.sheet:
            self._use(sheet.replace(**changes))

    def _export(self) -> None:
        if self.sheet:
            export_predictions(self._workspace, self.sheet)

    def _export_copy(self) -> None:
        workspace = self._workspace
        model = self._project.model
        sheet = self.sheet
        predicted = self._project.state.predicted_file
        if not (model and sheet and predicted):
            return
        source, workbook = predicted
        kinds = {source.suffix.lower(): "Excel workbook"}
        path = workspace.ask_save("Save a copy with predictions", f"{source.stem} with predictions", kinds)
        if path is None:
            return
        mark = marker(workspace)
        state = self._project.state

        def save(_: Monitor) -> tuple[str, list[Issue]]:
            return save_copy(mark(model), sheet, source, workbook, path), issues_of(state, [sheet], "Export")

        def announce(found: tuple[str, list[Issue]]) -> None:
            workspace.saved.emit(path, f"Saved {path.name}. {found[0]}")
            workspace.issue(found[1])

        workspace.status.emit(f"Saving {path.name}…")
        workspace.jobs.queue(WRITING, save, announce)
