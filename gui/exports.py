"""Everything that can be exported, for the File menu and the tabs' buttons."""

from collections.abc import Callable
from typing import NamedTuple

from core.common.files import write_whole
from core.export.calculator import workbook as calculator
from core.export.calculator.candidates import with_error
from core.export.model_file import MODEL_FORMAT, rows_notice, save_model
from core.export.prediction_files import save_predictions
from core.project.project import Project
from core.project.reporting import ready_parts
from core.training.sheets import PredictedSheet
from core.training.trained import TrainedModel
from gui.workspace import Workspace

TABLE_KINDS = {".xlsx": "Excel workbook", ".csv": "Text, separated by commas"}


class Export(NamedTuple):
    words: str
    run: Callable[[Workspace], None]
    shortcut: str = ""
    is_ready: Callable[[Project], object] = lambda project: project.model


def export_model(workspace: Workspace) -> None:
    model, kinds = workspace.project.model, {MODEL_FORMAT.suffix: "Chlorcast model"}
    if model and (path := workspace.ask_save("Export model", f"{workspace.stem} {model.name}", kinds)):
        workspace.write(path, lambda _: save_model(model, path), rows_notice(model))


def export_predictions(workspace: Workspace, sheet: PredictedSheet) -> None:
    model = workspace.project.model
    if model and (path := workspace.ask_save("Export predictions", f"{workspace.stem} predictions", TABLE_KINDS)):
        workspace.write(path, lambda _: save_predictions(model, sheet, path))


def export_report(workspace: Workspace) -> None:
    from gui.dialogs.report import ReportDialog

    ReportDialog(workspace).open()


def export_calculator(workspace: Workspace) -> None:
    from gui.dialogs.excel_calculator import CalculatorDialog

    model, results = workspace.project.model, workspace.project.work.results
    if model and calculator.can_export(model):
        save_calculator(workspace, model)
    elif model and results:
        CalculatorDialog(workspace, model, results.models).open()


def save_calculator(workspace: Workspace, model: TrainedModel) -> bool:
    """False if the user chose no file."""
    name, kinds = f"{workspace.stem} {model.name} calculator", {".xlsx": "Excel workbook"}
    if path := workspace.ask_save("Export as Excel calculator", name, kinds):
        remark = f"It holds {with_error(model)}. {calculator.rows_notice(model)}"
        workspace.write(path, lambda _: write_whole(path, calculator.calculator_bytes(model)), remark)
    return bool(path)


EXPORTS = (
    Export("Export re&port…", export_report, "Ctrl+P", lambda project: ready_parts(project.work)),
    Export("Export &model…", export_model, "Ctrl+E"),
    Export("Export as &Excel calculator…", export_calculator),
)
