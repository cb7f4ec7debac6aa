"""Saving a model or a calculator, for this laboratory or for people outside."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMessageBox

from core.common.files import write_whole
from core.common.monitor import Monitor
from core.export.calculator import workbook as calculator
from core.export.calculator.candidates import as_exported, needs_stand_in
from core.export.sharing.stand_ins import shared_model
from core.export.sharing.wording import shared_notice, with_error
from core.project.out_of_date import marked
from core.storage.model_file import MODEL_FORMAT, rows_notice, save_model
from core.training.trained import TrainedModel
from gui.widgets.question import ask
from gui.workspace import WRITING, Workspace

OUTSIDE = "People outside"
INSIDE = "This laboratory"
MODEL_QUESTION = (
    "Who is the model file for?\n\n"
    "People outside get predictions, intervals and a range check, but no tested mix, result or name. "
    "If the model in use is made of your tests, the best one that is not takes its place.\n\n"
    "This laboratory gets the model as it is, with every tested mix and result."
)
CALCULATOR_QUESTION = (
    "Who is the calculator for?\n\n"
    "For people outside it names no laboratory. For this laboratory it lists those in the data, to choose from."
)


def export_model(workspace: Workspace) -> None:
    model = workspace.project.model
    results = workspace.project.state.results
    if not (model and results):
        return
    mark = marker(workspace)
    # A model that was shared already has nothing more to give away.
    if model.summary:
        audience = OUTSIDE
    else:
        audience = _ask_audience(workspace, MODEL_QUESTION)
    if audience == INSIDE:
        name = f"{workspace.stem} {model.name}"
    else:
        name = "Shared model"
    path = audience and workspace.ask_save("Export model", name, {MODEL_FORMAT.suffix: "Chlorcast model"})
    if not path:
        return
    if audience == INSIDE:
        workspace.write(path, lambda _: save_model(mark(model), path), rows_notice(model))
        return

    def share(monitor: Monitor) -> str:
        shared = shared_model(model, results.models, monitor, workspace.workers)
        save_model(mark(shared), path)
        return f"Saved {path.name}. {shared_notice(shared, model)}"

    workspace.message.emit(f"Making {path.name}, and testing it on held-out mixes…", "info")
    workspace.jobs.queue(WRITING, share, lambda words: workspace.saved.emit(path, words))


def marker(workspace: Workspace) -> Callable[[TrainedModel], TrainedModel]:
    """Marks a model as out of date if it is so now. It may have to read the data again, so it is for a job."""
    return partial(marked, state=workspace.project.state, prepared=workspace.project.prepared)


def _ask_audience(workspace: Workspace, question: str) -> str:
    """`OUTSIDE`, `INSIDE`, or "" for Cancel."""
    return ask(workspace.window, question, dict.fromkeys((OUTSIDE, INSIDE), QMessageBox.ButtonRole.AcceptRole))


def save_calculator(workspace: Workspace, model: TrainedModel) -> bool:
    """False if the user chose no file."""
    audience = OUTSIDE
    if len(model.table.studies) > 1 and not needs_stand_in(model):
        audience = _ask_audience(workspace, CALCULATOR_QUESTION)
    kinds = {".xlsx": "Excel workbook"}
    path = audience and workspace.ask_save("Export as Excel calculator", f"{model.name} calculator", kinds)
    if not path:
        return False
    mark = marker(workspace)

    def save(_: Monitor) -> str:
        exported = as_exported(mark(model), audience == INSIDE)
        write_whole(path, calculator.calculator_bytes(exported))
        return f"Saved {path.name}. It holds {with_error(exported)}. {calculator.rows_notice(exported)}".strip()

    workspace.jobs.queue(WRITING, save, lambda words: workspace.saved.emit(path, words))
    return True
