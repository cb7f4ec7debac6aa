"""The sections of a client report: the chosen mixes, and nothing of any other."""

from collections.abc import Collection
from dataclasses import replace

from core.common.monitor import Monitor
from core.export.report import sections
from core.export.report.answer import answer
from core.export.report.client import client_sheet, proposed_mixes
from core.export.report.document import Block, Section
from core.export.report.settings import ReportSettings
from core.prediction.limits import Limit
from core.prediction.sheets import PredictedSheet, predict_typed
from core.prediction.verdicts import CheckedSheet
from core.project.designing import MOST_COLUMNS, limit_rule, why_out_of_date
from core.project.life_section import life_blocks
from core.project.preparation import Prepared
from core.project.reported_mixes import MixKey, Place, chosen_life, chosen_rows, proposals, typed_mixes
from core.project.state import ProjectState

CLIENT_PARTS = ("limit", "design", "next", "life", "mixes")
"""The sections that a client report shares with the technical one, and that the user may leave out."""
PROPOSAL_PARTS = {Place.DESIGN: ("design", "Mix design"), Place.BATCH: ("next", "Trial mix")}


def client_sections(
    state: ProjectState,
    prepared: Prepared | None,
    sheet: PredictedSheet | None,
    chosen: Collection[MixKey],
    monitor: Monitor,
) -> list[Section]:
    left_out = (state.report or ReportSettings()).left_out
    written = []
    if model := state.model:
        limit = Limit() if "limit" in left_out else state.limit
        sheets = [client_sheet(model, each, limit, monitor) for each in _predictions(state, sheet, chosen)]
        is_judged = any(isinstance(each, CheckedSheet) for each in sheets)
        rule = limit_rule(state, monitor) if is_judged else ""
        written.append(Section("Predictions", answer(model, sheets, rule, for_client=True)))
        if "mixes" not in left_out:
            written.append(Section("The mixes in full", sections.mixes_given(sheets)))
    for place, proposal in proposals(state).items():
        part, title = PROPOSAL_PARTS[place]
        if part in left_out:
            continue
        picked = _picked(state, place, chosen)
        is_current = not why_out_of_date(proposal, state, prepared)
        blocks: list[Block] = []
        for start in range(0, len(picked), MOST_COLUMNS):
            blocks += proposed_mixes(proposal, picked[start : start + MOST_COLUMNS], is_current)
        written.append(Section(title, blocks))
    if "life" not in left_out:
        own = state.model_copy(update={"life": chosen_life(state.life, chosen)})
        written.append(Section("Service life", life_blocks(own, monitor, in_brief=True)))
    return [section for section in written if section.blocks]


def _picked(state: ProjectState, place: Place, chosen: Collection[MixKey]) -> list[int]:
    names = proposals(state)[place].mixes.names
    return [position for position, name in enumerate(names) if MixKey(place, name) in chosen]


def _predictions(state: ProjectState, sheet: PredictedSheet | None, chosen: Collection[MixKey]) -> list[PredictedSheet]:
    """A proposed mix is predicted afresh, as a typed one is. Its recipe has a section of its own."""
    model = state.model
    assert model is not None
    found = []
    if typed := [mix for mix in typed_mixes(state) if MixKey(Place.TYPED, mix.name) in chosen]:
        found.append(predict_typed(model, typed, state.level))
    for place, proposal in proposals(state).items():
        if proposed := [proposal.typed_mix(position, model) for position in _picked(state, place, chosen)]:
            predicted = predict_typed(model, proposed, state.level)
            found.append(replace(predicted, headers=[], cells=[[] for _ in proposed]))
    if sheet and (rows := chosen_rows(sheet, chosen)):
        found.append(rows)
    return found
