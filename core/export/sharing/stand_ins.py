"""The models that can take the place of one that holds tested rows, tested on its own folds."""

from collections.abc import Sequence

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.data.grouping import LEAST_MIXES
from core.data.table import TrainingTable
from core.export.sharing.stripping import shared_case, without_rows
from core.export.sharing.weights import holds_rows
from core.models.registry import MODELS
from core.training.folds import is_too_few_to_test
from core.training.plan import TrainingPlan, ValidationSettings
from core.training.train import TrainingData, train
from core.training.trained import DECIDING_MIXES, TrainedModel
from core.training.workers import Workers

ROW_FREE_KINDS = ("linear", "empirical", "distilled")
"""These hold no row however small the table is."""
NAMING_SHARE = 0.8
"""A category with more names than this share of the mixes names the mixes."""


def shared_model(
    model: TrainedModel, run: Sequence[TrainedModel] = (), monitor: Monitor = SILENT, workers: Workers | None = None
) -> TrainedModel:
    """The model without its rows if its weights hold none, and otherwise the best stand-in without them.

    `run` are the models that were trained beside it.
    """
    if model.summary:
        return model
    if not is_shareable(model):
        model = row_free_stand_ins(model, run, monitor, workers)[0]
    elif model.validation is None:
        plan = model.plan.replace(validation=_validation_of(model))
        (tested,) = train(TrainingData(model.table, model.origin), [plan], monitor, workers)
        model = tested.replace(data_fingerprint=model.data_fingerprint)
    return without_rows(model)


def is_shareable(model: TrainedModel) -> bool:
    return not holds_rows(model) and not _naming_columns(model.table)


def row_free_stand_ins(
    model: TrainedModel, run: Sequence[TrainedModel], monitor: Monitor = SILENT, workers: Workers | None = None
) -> list[TrainedModel]:
    """The best first."""
    found = [each for each in run if each.validation and is_shareable(each)]
    return ranked([*found, *train_stand_ins(model, missing_kinds(found, ROW_FREE_KINDS), monitor, workers)])


def missing_kinds(found: Sequence[TrainedModel], kinds: Sequence[str]) -> list[str]:
    return [kind for kind in kinds if all(model.plan.model != kind for model in found)]


def train_stand_ins(
    model: TrainedModel, kinds: Sequence[str], monitor: Monitor = SILENT, workers: Workers | None = None
) -> list[TrainedModel]:
    """On the model's own rows and folds, so that the errors compare."""
    if not kinds:
        return []
    model.require_rows("train another kind of model")
    table = model.table
    if is_too_few_to_test(table):
        raise InputError(f"A model that holds no tested row cannot be made from fewer than {LEAST_MIXES} mixes.")
    kept = [column for column in range(len(table.inputs)) if column not in _naming_columns(table)]
    if not kept:
        raise InputError("The model's only inputs are the names of mixes or studies, so no other can stand in for it.")
    table = table.replace(inputs=tuple(table.inputs[column] for column in kept), X=table.X[:, kept])
    validation = _validation_of(model)
    plans = [TrainingPlan(model=kind, optimizer=MODELS[kind].optimizer, validation=validation) for kind in kinds]
    trained = train(TrainingData(table, model.origin), plans, monitor, workers)
    return [each.replace(data_fingerprint=model.data_fingerprint) for each in trained]


def ranked(models: Sequence[TrainedModel]) -> list[TrainedModel]:
    """Tested models, the lowest held-out error first."""
    return sorted(models, key=_deciding_error)


def _deciding_error(model: TrainedModel) -> float:
    assert model.validation is not None
    held_out = model.validation.trials[shared_case(model)].held_out
    if held_out.mix_count < DECIDING_MIXES:
        held_out = model.validation.trials["mix"].held_out
    return held_out.scores.mae


def _validation_of(model: TrainedModel) -> ValidationSettings:
    validation = model.plan.validation.replace(paper="none")
    if validation.folds:
        return validation
    return ValidationSettings(seed=validation.seed)


def _naming_columns(table: TrainingTable) -> list[int]:
    """The inputs whose categories are the names of mixes or of studies, or so many that they must be."""
    names = {*table.row_names, *table.studies}
    columns = []
    for column, spec in enumerate(table.inputs):
        categories = spec.categories or ()
        if names.intersection(categories) or len(categories) > NAMING_SHARE * table.mix_count:
            columns.append(column)
    return columns
