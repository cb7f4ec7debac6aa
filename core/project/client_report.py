"""The sections of a client report: the chosen mixes, and nothing of any other."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from core.common.monitor import Monitor
from core.export.report import sections
from core.export.report.answer import client_answer
from core.export.report.client import client_sheet, proposed_mixes
from core.export.report.document import Block, Heading, Section
from core.export.report.settings import ReportSettings
from core.prediction.form import at_specified_age
from core.prediction.sheets import PredictedSheet, predict_typed
from core.prediction.specification import Specification
from core.prediction.verdicts import CheckedSheet
from core.project.designing import MOST_COLUMNS
from core.project.life_section import life_blocks
from core.project.reported_mixes import MixKey, Place, chosen_life, chosen_rows, proposals, typed_mixes
from core.project.state import ProjectState

CLIENT_PARTS = ("limit", "design", "next", "life", "mixes")
"""The sections that a client report shares with the technical one, and that the user may leave out."""
PROPOSAL_PARTS = {Place.DESIGN: "design", Place.BATCH: "next"}


def client_sections(
    state: ProjectState, sheets: Sequence[PredictedSheet], chosen: Collection[MixKey], monitor: Monitor
) -> list[Section]:
    """`sheets` are the `client_sheets`."""
    settings = state.report or ReportSettings()
    left_out = settings.left_out
    life: list[Block] = []
    if "life" not in left_out:
        own = state.model_copy(update={"life": chosen_life(state.life, chosen)})
        life = life_blocks(own, monitor, in_brief=True)
    remarks: list[Block] = [Heading("Remarks"), settings.remarks] if settings.remarks else []
    model = state.model
    if model is None or (life and not sheets):
        return [Section("Service life", life + remarks)] if life else []
    written = [Section("Predictions", client_answer(model, sheets, [*_recipes(state, sheets, chosen), *remarks]))]
    if "mixes" not in left_out:
        written.append(Section("The mixes in full", sections.mixes_given(model, sheets)))
    written.append(Section("Service life", life))
    return [section for section in written if section.blocks]


def client_sheets(
    state: ProjectState, sheet: PredictedSheet | None, chosen: Collection[MixKey], monitor: Monitor
) -> list[PredictedSheet]:
    """The chosen mixes as the client sees them."""
    if state.model is None:
        return []
    is_left_out = "limit" in (state.report or ReportSettings()).left_out
    specification = Specification() if is_left_out else state.specification
    return [client_sheet(state.model, each, specification, monitor) for each in _predictions(state, sheet, chosen)]


def _recipes(state: ProjectState, sheets: Sequence[PredictedSheet], chosen: Collection[MixKey]) -> list[Block]:
    compliance = next((sheet.compliance for sheet in sheets if isinstance(sheet, CheckedSheet)), None)
    blocks: list[Block] = []
    for place, proposal in proposals(state).items():
        if PROPOSAL_PARTS[place] in (state.report or ReportSettings()).left_out:
            continue
        picked = _picked(state, place, chosen)
        for start in range(0, len(picked), MOST_COLUMNS):
            blocks += proposed_mixes(proposal, picked[start : start + MOST_COLUMNS], compliance)
    return blocks


def _picked(state: ProjectState, place: Place, chosen: Collection[MixKey]) -> list[int]:
    names = proposals(state)[place].mixes.names
    return [position for position, name in enumerate(names) if MixKey(place, name) in chosen]


def _predictions(state: ProjectState, sheet: PredictedSheet | None, chosen: Collection[MixKey]) -> list[PredictedSheet]:
    """A proposed mix is predicted afresh, as a typed one is. Its recipe has a table of its own."""
    model = state.model
    assert model is not None
    found = []
    if typed := [mix for mix in typed_mixes(state) if MixKey(Place.TYPED, mix.name) in chosen]:
        typed = [at_specified_age(model, mix, state.specification) for mix in typed]
        found.append(predict_typed(model, typed, state.level))
    for place, proposal in proposals(state).items():
        if proposed := [proposal.typed_mix(position, model) for position in _picked(state, place, chosen)]:
            proposed = [at_specified_age(model, mix, state.specification) for mix in proposed]
            predicted = predict_typed(model, proposed, state.level)
            found.append(replace(predicted, headers=[], cells=[[] for _ in proposed]))
    if sheet and (rows := chosen_rows(sheet, chosen)):
        found.append(rows)
    return found
