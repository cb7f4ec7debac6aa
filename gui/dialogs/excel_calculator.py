"""Offers the models that can be a calculator in place of one that cannot, or that holds the tested rows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from core.export.calculator import candidates
from core.export.calculator.models import FORMULAS
from core.export.calculator.workbook import rows_notice
from core.export.sharing.stand_ins import ROW_FREE_KINDS, is_shareable, missing_kinds, ranked, train_stand_ins
from core.export.sharing.wording import with_error
from core.training.trained import TrainedModel
from gui.model_exports import save_calculator
from gui.widgets.basics import STRETCH, button, column, combo, fill_combo, label, row, size_dialog
from gui.widgets.progress_line import ProgressLine
from gui.widgets.table_view import TableView
from gui.workspace import Workspace

LANE = "calculator"


class ExcelCalculatorDialog(QDialog):
    """It starts with those of the last run, and trains the other kinds.

    The best that holds no row is chosen until the user picks one.
    """

    def __init__(self, workspace: Workspace, model: TrainedModel, run: tuple[TrainedModel, ...]) -> None:
        super().__init__(workspace.window)
        self._workspace = workspace
        self._model = model
        self._found = candidates.already_trained(run)
        self._picked: TrainedModel | None = None
        self.setWindowTitle("Export as Excel calculator")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        size_dialog(self, 700, 460)

        why = label(f"{candidates.why_not(model)} They are tested here on the same hidden mixes.", wrap=True)
        self.table = TableView()
        self.progress = ProgressLine(self._stop)
        self.chooser = combo(characters=30)
        self.notice = label(role="muted", wrap=True)
        self.chooser.setAccessibleName("Model to export")
        self.chooser.activated.connect(self._pick)
        self.save_button = button("Save calculator…", self._save, "primary")
        self.save_button.setDefault(True)
        choice = row(label("Export"), (self.chooser, 1))
        actions = row(STRETCH, button("Cancel", self.reject), self.save_button)
        self.setLayout(column(why, (self.table, 1), self.progress, choice, self.notice, actions, margin=14, spacing=10))
        self._show()

        kinds = missing_kinds(self._found, sorted(FORMULAS, key=lambda kind: kind not in ROW_FREE_KINDS))
        self.progress.setVisible(bool(kinds))
        self.progress.begin()
        workspace.jobs.start(
            LANE,
            lambda monitor: train_stand_ins(model, kinds, monitor, workspace.workers),
            lambda _: self.progress.end(),
            progress=self.progress.advance,
            result=self._add,
            failed=self._fail,
        )

    def _add(self, model: TrainedModel) -> None:
        self._found = ranked([*self._found, model.replace(data_fingerprint=self._model.data_fingerprint)])
        self._show()

    def _pick(self, place: int) -> None:
        self._picked = self._found[place]
        self._show()

    def _show(self) -> None:
        self.table.show_table(candidates.candidates_table(self._model, self._found))
        chosen = self._picked or next(filter(is_shareable, self._found), None)
        fill_combo(self.chooser, enumerate(map(with_error, self._found)))
        self.chooser.setCurrentIndex(next((place for place, each in enumerate(self._found) if each is chosen), -1))
        self.notice.setText(rows_notice(chosen) if chosen and not is_shareable(chosen) else "")
        self.save_button.setEnabled(chosen is not None)

    def _stop(self) -> None:
        self._workspace.jobs.stop(LANE)
        self.progress.end("Stopped")

    def _fail(self, error: Exception) -> None:
        self.progress.end("Not finished")
        if not self._found:
            self.reject()
        self._workspace.report(error)

    def _save(self) -> None:
        if save_calculator(self._workspace, self._found[self.chooser.currentIndex()]):
            self.accept()

    def done(self, result: int) -> None:
        self._workspace.jobs.stop(LANE)
        super().done(result)
