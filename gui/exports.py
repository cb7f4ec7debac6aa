"""Everything that can be exported, for the File menu and the tabs' buttons."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from core.common.monitor import Monitor
from core.export.calculator.candidates import needs_stand_in
from core.export.prediction_files import save_predictions
from core.prediction.sheets import PredictedSheet, TypedMix
from core.project.issuing import issues_of, issues_of_ticket
from core.project.project import Project
from core.project.publishing import study_of
from core.project.reporting import ready_parts
from core.tracking.issues import Issue
from gui.dialogs.excel_calculator import ExcelCalculatorDialog
from gui.dialogs.report import ReportDialog
from gui.dialogs.study_export import StudyExportDialog
from gui.dialogs.ticket import TicketDialog
from gui.model_exports import export_model, marker, save_calculator
from gui.tabs.base import Tab
from gui.workspace import WRITING, Workspace

TABLE_KINDS = {".xlsx": "Excel workbook", ".csv": "Text for a spreadsheet"}


class Export(NamedTuple):
    words: str
    run: Callable[[Workspace], None]
    shortcut: str = ""
    is_ready: Callable[[Project], object] = lambda project: project.model


def export_predictions(workspace: Workspace, sheet: PredictedSheet) -> None:
    state = workspace.project.state
    model = state.model
    if model and (path := workspace.ask_save("Export predictions", f"{workspace.stem} predictions", TABLE_KINDS)):
        mark = marker(workspace)
        decimal = workspace.window.locale().decimalPoint()

        def save(_: Monitor) -> list[Issue]:
            save_predictions(mark(model), sheet, path, decimal=decimal)
            return issues_of(state, [sheet], "Export")

        workspace.write_and_issue(path, save)


def export_report(workspace: Workspace) -> None:
    ReportDialog(workspace).open()


def export_ticket(workspace: Workspace) -> None:
    def issue(batched: TypedMix) -> None:
        state = workspace.project.state
        workspace.jobs.queue(WRITING, lambda _: issues_of_ticket(state, batched), workspace.issue)

    tab = Tab.shown_in(workspace.window)
    dialog = TicketDialog(workspace, tab.mix_to_batch() if tab else None)
    dialog.saved.connect(issue)
    dialog.open()


def export_calculator(workspace: Workspace) -> None:
    model = workspace.project.model
    results = workspace.project.state.results
    if model and not needs_stand_in(model):
        save_calculator(workspace, model)
    elif model and results:
        ExcelCalculatorDialog(workspace, model, results.models).open()


def export_study(workspace: Workspace) -> None:
    contents = partial(study_of, workspace.project.state, workspace.project.prepared)
    StudyExportDialog(workspace, f"{workspace.stem} study", contents, workspace.window).open()


EXPORTS = (
    Export("Export re&port…", export_report, "Ctrl+P", lambda project: ready_parts(project.state)),
    Export("&Batch ticket…", export_ticket, "Ctrl+B", lambda project: not project.is_empty),
    Export("Export &model…", export_model, "Ctrl+E"),
    Export("Export as &Excel calculator…", export_calculator),
    Export("Export stu&dy…", export_study, "", lambda project: project.model and not project.model.summary),
)
