"""Which model a calculator holds, and how much of it."""

from collections.abc import Sequence

from core.export.calculator.workbook import can_export
from core.export.sharing.stand_ins import is_shareable, ranked
from core.export.sharing.stripping import shared_case, without_rows
from core.export.sharing.weights import holds_rows
from core.figures.axes import with_unit
from core.figures.figure import Cell, Table
from core.training.trained import TrainedModel


def needs_stand_in(model: TrainedModel) -> bool:
    """Whether the model becomes a calculator only if the user asks for it by name, or not at all."""
    return not can_export(model) or not is_shareable(model)


def as_exported(model: TrainedModel, is_internal: bool = False) -> TrainedModel:
    """Without its rows and names, unless it is for the laboratory itself or its weights hold the rows anyway."""
    if is_internal or not is_shareable(model):
        return model
    return without_rows(model)


def already_trained(run: Sequence[TrainedModel]) -> list[TrainedModel]:
    return ranked([model for model in run if can_export(model) and model.validation])


def why_not(model: TrainedModel) -> str:
    if can_export(model):
        return f"A calculator of this {model.name} would give away the tested mixes, but some other models do not."
    return f"{model.name} cannot be written as spreadsheet formulas, but some other models can."


def candidates_table(model: TrainedModel, candidates: Sequence[TrainedModel]) -> Table:
    """The candidates, and last of all the model in use if it is not one of them."""
    listed = list(candidates)
    if all(each is not model for each in listed):
        listed.append(model)
    rows: list[list[Cell]] = []
    for each in listed:
        if each.validation:
            scores = each.validation.trials[shared_case(each)].held_out.scores
            rows.append([each.name, scores.mae, scores.r2, _holds(each)])
    headers = ["Model", with_unit("Typical error", model.table.target), "R²", "The file holds"]
    if candidates and shared_case(candidates[0]) == "study":
        hidden = "laboratories"
    else:
        hidden = "mixes"
    caption = f"Errors are on held-out {hidden}, the same for every model."
    return Table("Models for a calculator", headers, rows, caption)


def _holds(model: TrainedModel) -> str:
    if not can_export(model):
        return "cannot be exported"
    if holds_rows(model):
        return "your rows"
    return "weights" if is_shareable(model) else "names of mixes"
