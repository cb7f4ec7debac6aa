"""Every mix of a project that a ticket can be written for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from core.common.errors import InputError
from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.data.grouping import row_groups
from core.design.batching import Batching
from core.design.proposal import Proposal
from core.design.ticket_mix import TicketMix, recipe_columns
from core.design.ticket_recipe import Figures
from core.export.report.settings import ReportSettings
from core.export.ticket.page import Paper
from core.figures.display_units import UnitSystem
from core.importing.dataset import Dataset
from core.importing.matching import match_column
from core.prediction.form import fits_model
from core.prediction.sheets import TypedMix, read_sheet
from core.prediction.what_if import typical_mix
from core.project.reported_mixes import typed_mixes
from core.project.state import ProjectState
from core.training.trained import TrainedModel

MOST_LISTED = 12


@dataclass(frozen=True, eq=False)
class TypedChoice:
    """`source` says in words where the mix is from. `binder` is the content in kg/m³ that it was designed with."""

    mix: TypedMix
    source: str
    columns: tuple[ColumnSpec, ...]
    X: Floats
    dataset: Dataset | None
    binder: float | None = None

    @property
    def name(self) -> str:
        return self.mix.name

    def ticket_mix(self) -> TicketMix:
        mix = TicketMix.typed(self.mix, self.columns, self.X)
        return mix.beside(self.dataset) if self.dataset else mix

    def typed_mix(self) -> TypedMix:
        return self.mix


@dataclass(frozen=True, eq=False)
class RowChoice:
    """A row of the laboratory's data, or of a sheet to predict."""

    dataset: Dataset
    row: int
    source: str
    model: TrainedModel | None
    binder: float | None = None

    @property
    def name(self) -> str:
        return self.dataset.row_names[self.row]

    def ticket_mix(self) -> TicketMix:
        return TicketMix.of_row(self.dataset, self.row)

    def typed_mix(self) -> TypedMix:
        """In the model's columns. A test condition that the row does not give is the usual one."""
        model = self.model
        if model is None:
            mix = self.ticket_mix()
            return TypedMix(name=mix.name, values=dict(zip((s.header for s in mix.columns), mix.values, strict=True)))
        usual = typical_mix(model).values
        values: dict[str, float | str | None] = {}
        for spec in model.table.inputs:
            found = match_column(self.dataset, spec)
            value = np.nan if found is None else float(found[self.row])
            if np.isnan(value) and spec.group == "condition":
                values[spec.header] = usual[spec.header]
            elif found is None:
                values[spec.header] = model.origin.assumed.get(spec.header)
            elif spec.is_category and value < 0:
                values[spec.header] = self._text(spec.header)
            else:
                values[spec.header] = spec.shown(value)
        studies = [column.text(self.row) for column in self.dataset.with_role("study")]
        return TypedMix(name=self.name, values=values, study=studies[0] if studies and studies[0] else None)

    def _text(self, header: str) -> str | None:
        return next((each.text(self.row) for each in self.dataset.columns if each.spec.header == header), None)


Choice = TypedChoice | RowChoice


def own_choices(state: ProjectState, dataset: Dataset | None) -> list[Choice]:
    """The typed and kept mixes, the last first; the designed ones; and the next tests."""
    model = state.model
    if model is None:
        return []
    binder = state.request.aims.binder
    found: list[Choice] = []
    for mix in reversed(typed_mixes(state)):
        if fits_model(mix, model):
            found.append(TypedChoice(mix, "typed", model.table.inputs, model.table.X, dataset, binder))
    proposals: dict[str, Proposal | None] = {"designed": state.design, "next test": state.batch}
    for source, proposal in proposals.items():
        if proposal is None:
            continue
        # It may have been made for a model with other columns.
        X = model.table.X if proposal.inputs == model.table.inputs else proposal.mixes.X
        for place in range(len(proposal.mixes.names)):
            mix = proposal.typed_mix(place, model)
            found.append(TypedChoice(mix, source, proposal.inputs, X, dataset, proposal.request.aims.binder))
    return found


def row_choices(
    dataset: Dataset, source: str, model: TrainedModel | None, skips_left_out: bool = False
) -> list[Choice]:
    """One for each name and recipe. Where a name has two recipes, each says which row it is."""
    columns = recipe_columns(dataset)
    if not columns:
        return []
    names = np.unique(dataset.row_names, return_inverse=True)[1]
    rows = np.flatnonzero(~dataset.left_out) if skips_left_out else np.arange(len(dataset))
    groups = row_groups([names[rows], *(column.values[rows] for column in columns)])
    first = rows[np.sort(np.unique(groups, return_index=True)[1])]
    recipes = np.bincount(names[first])
    found: list[Choice] = []
    for row in first.tolist():
        words = f"{source}, {dataset.places([row])}" if recipes[names[row]] > 1 else source
        found.append(RowChoice(dataset, row, words, model))
    return found


def sheet_choices(state: ProjectState) -> list[Choice]:
    """The rows of the sheet on the Predict tab."""
    sheet = state.sheet
    if not (state.model and sheet and sheet.workbook):
        return []
    dataset = read_sheet(state.model, sheet.workbook, sheet.sheet)
    if sheet.without_hidden_rows:
        dataset = dataset.without_hidden_rows()
    return row_choices(dataset, sheet.workbook.name, state.model, skips_left_out=True)


def data_choices(state: ProjectState, dataset: Dataset | None) -> list[Choice]:
    return row_choices(dataset, "your data", state.model) if dataset else []


def with_first(mix: TypedMix, choices: list[Choice], state: ProjectState, dataset: Dataset | None) -> list[Choice]:
    """With this mix in front: as it is listed if it is, since a row may hold more than the model reads."""
    model = state.model
    if model is None:
        return choices
    headers = [spec.header for spec in model.table.inputs if spec.group != "condition"]
    for choice in choices:
        if choice.name != mix.name:
            continue
        values = choice.typed_mix().values
        if all(values.get(header) == mix.values.get(header) for header in headers):
            return [choice, *(each for each in choices if each is not choice)]
    return [TypedChoice(mix, "typed", model.table.inputs, model.table.X, dataset, state.request.aims.binder), *choices]


def label_of(choice: Choice) -> str:
    return f"{choice.name} ({choice.source})"


def choice_named(choices: Sequence[Choice], name: str | None) -> Choice:
    """By its name or its whole label. With no name, the only one."""
    found = [each for each in choices if name in (None, each.name, label_of(each))]
    if len(found) == 1:
        return found[0]
    shown = found or choices
    labels = ", ".join(f"“{label_of(each) if name and found else each.name}”" for each in shown[:MOST_LISTED])
    if len(shown) > MOST_LISTED:
        labels += f" and {len(shown) - MOST_LISTED:,} more"
    if found:
        raise InputError(f"Say with --mix which mix to batch: {labels}.")
    if choices:
        raise InputError(f"There is no mix called “{name}”. The mixes are: {labels}.")
    raise InputError("There is no mix to batch: give a spreadsheet of mixes, or a project that holds some.")


def figures_of(state: ProjectState) -> Figures:
    """The specific gravities and the air that Design works with, so that its mixes have the yield it gave them."""
    request = state.request
    given = {key: each.specific_gravity for key, each in request.materials.items() if each.specific_gravity}
    air = request.aims.air
    usual = {}
    if state.model and not state.model.summary:
        with suppress(InputError):
            batching = Batching(state.model, request)
            usual = dict(zip(batching.keys, batching.usual["specific_gravity"].tolist(), strict=True))
            air = batching.air
    return Figures(given, usual) if air is None else Figures(given, usual, air)


def starting_values(state: ProjectState, choice: Choice | None) -> dict[str, float | str]:
    """For the form. The volume is that of the last ticket, or else that of the next tests."""
    values: dict[str, float | str] = {"volume": state.ticket.volume or state.trials.volume, "basis": state.ticket.basis}
    if choice and choice.binder:
        values["binder"] = round(choice.binder, 1)
    return values


def usual_paper(system: UnitSystem, report: ReportSettings | None) -> Paper:
    if system == "us":
        return "Letter"
    return report.paper if report else "A4"
