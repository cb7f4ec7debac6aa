"""The models that can stand in for one that formulas cannot hold."""

from collections.abc import Sequence

from core.analysis.axes import with_unit
from core.analysis.figures import Cell, Table
from core.analysis.verdict import typical_error
from core.common.monitor import SILENT, Monitor
from core.export.calculator.models import FORMULAS, HOLDS_ROWS
from core.export.calculator.workbook import can_export
from core.models.registry import MODELS
from core.training.plan import TrainingPlan, ValidationSettings
from core.training.train import TrainingData, train
from core.training.trained import TrainedModel
from core.training.workers import Workers


def already_trained(run: Sequence[TrainedModel]) -> list[TrainedModel]:
    return ranked([model for model in run if can_export(model) and model.main_trial])


def train_candidates(
    model: TrainedModel, kinds: Sequence[str], monitor: Monitor = SILENT, workers: Workers | None = None
) -> list[TrainedModel]:
    """On the model's own rows and folds, so that the errors compare. Each goes to `monitor.result` when it is done."""
    validation = model.plan.validation.replace(paper="none")
    if not validation.folds:
        validation = ValidationSettings(seed=validation.seed)
    plans = [TrainingPlan(model=kind, optimizer=MODELS[kind].optimizer, validation=validation) for kind in kinds]
    return train(TrainingData(model.table, model.origin), plans, monitor, workers) if plans else []


def missing_kinds(found: Sequence[TrainedModel]) -> list[str]:
    return [kind for kind in FORMULAS if all(model.plan.model != kind for model in found)]


def ranked(models: Sequence[TrainedModel]) -> list[TrainedModel]:
    """Tested models, the lowest held-out error first."""
    return sorted(models, key=lambda model: model.main_trial.held_out.scores.mae if model.main_trial else 0)


def why_not(model: TrainedModel) -> str:
    return f"{model.name} cannot be written as spreadsheet formulas, but some other models can."


def with_error(model: TrainedModel) -> str:
    trial = model.main_trial
    return f"{model.name}, typical error {typical_error(model, trial.held_out)}" if trial else f"{model.name}, untested"


def candidates_table(model: TrainedModel, candidates: Sequence[TrainedModel]) -> Table:
    """The candidates, and last of all the model that they stand in for."""
    rows: list[list[Cell]] = []
    for each in (*candidates, model):
        if trial := each.main_trial:
            holds = (
                "cannot be exported" if each is model else "your rows" if each.plan.model in HOLDS_ROWS else "weights"
            )
            rows.append([each.name, trial.held_out.scores.mae, trial.held_out.scores.r2, holds])
    headers = ["Model", with_unit("Typical error", model.table.target), "R²", "The file holds"]
    return Table("Models for a calculator", headers, rows, "Errors are on held-out mixes, the same for every model.")
