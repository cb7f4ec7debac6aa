"""Rows are hidden to void them, or only to filter a view. The file does not say which, so the user is asked."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from core.common.formatting import count
from core.importing.dataset import Dataset
from core.importing.edits import with_left_out
from core.importing.workbook import Workbook
from gui.workspace import Workspace

LEAVE_OUT = "Leave them out"
USE = "Use them"


def ask_about_hidden_rows(parent: QWidget, dataset: Dataset, leave_out: Callable[[], object]) -> None:
    """Returns at once. Closing the question leaves the rows out, since a voided test does the greater harm."""
    rows = dataset.hidden_rows
    question = f"{dataset.name} has {count(len(rows), 'hidden row')}: {dataset.hidden_places}."
    box = QMessageBox(QMessageBox.Icon.Question, "Chlorcast", question, QMessageBox.StandardButton.NoButton, parent)
    box.setInformativeText("Leave them out if they were voided. Use them if a filter happens to hide them.")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    leave = box.addButton(LEAVE_OUT, QMessageBox.ButtonRole.AcceptRole)
    use = box.addButton(USE, QMessageBox.ButtonRole.NoRole)
    box.setDefaultButton(leave)
    box.setEscapeButton(leave)

    def answered() -> None:
        if box.clickedButton() is not use:
            leave_out()

    box.finished.connect(answered)
    box.open()


class HiddenRowsWatch:
    """Asks once about each sheet of each workbook that is opened or reloaded. A saved project holds its answer."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._settled: list[tuple[Workbook, str]] = []
        workspace.changed.connect(self._follow)

    def _follow(self, changed: frozenset[str]) -> None:
        project = self._workspace.project
        workbook = project.state.workbook
        dataset = project.dataset
        if "prepared" not in changed or workbook is None or dataset is None:
            return
        is_newly_opened = "workbook" in changed
        if is_newly_opened:
            self._settled.clear()
        if any(book is workbook and sheet == dataset.sheet for book, sheet in self._settled):
            return
        self._settled.append((workbook, dataset.sheet))
        if dataset.hidden_rows and not (is_newly_opened and project.path):
            ask_about_hidden_rows(self._workspace.window, dataset, lambda: self._leave_out(dataset))

    def _leave_out(self, dataset: Dataset) -> None:
        project = self._workspace.project
        if project.dataset is dataset:
            project.edit(with_left_out(project.state.options, dataset, dataset.hidden_rows, True))
