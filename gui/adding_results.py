"""Add a file of new results to the open data."""

from PySide6.QtWidgets import QMessageBox

from core.common.monitor import Monitor
from core.design.batch_results import AddedResults, with_results
from core.importing.reading import read_workbook
from gui.widgets.question import ask
from gui.workspace import Workspace

CORRECTIONS = "Replace the earlier results"
FURTHER_SPECIMENS = "Keep both"


def add_results(workspace: Workspace) -> None:
    project = workspace.project
    path = workspace.ask_open("Add results")
    dataset = project.dataset
    if path is None or dataset is None:
        return
    earlier = project.state.options.added

    def read(monitor: Monitor) -> AddedResults:
        return with_results(dataset, read_workbook(path, monitor=monitor), earlier)

    def add(added: AddedResults) -> None:
        now = project.state.options
        answer = FURTHER_SPECIMENS
        if added.earlier:
            answers = dict.fromkeys((CORRECTIONS, FURTHER_SPECIMENS), QMessageBox.ButtonRole.AcceptRole)
            answer = ask(workspace.window, added.question(now), answers)
        if not answer:
            return
        project.edit(added.applied_to(now, as_corrections=answer == CORRECTIONS))
        workspace.message.emit(added.words, "good")

    workspace.jobs.start("reading results", read, add)
