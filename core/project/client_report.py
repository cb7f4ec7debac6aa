"""The sections of a client report: the chosen mixes, and nothing of any other."""

from collections.abc import Collection
from dataclasses import replace

from core.common.monitor import Monitor
from core.decisions.limits import CheckedSheet, Limit
from core.export.report import sections
from core.export.report.answer import answer
from core.export.report.client import client_sheet, proposed_mixes
from core.export.report.document import Block, Section
from core.export.report.settings import ReportSettings
from core.project.designing import MOST_COLUMNS, limit_rule, why_out_of_date
from core.project.life_section import life_blocks
from core.project.preparation import Prepared
from core.project.reported_mixes import MixKey, Place, chosen_life, chosen_rows, proposals, typed_mixes
from core.project.work import Work
from core.training.sheets import PredictedSheet, predict_typed

CLIENT_PARTS = ("limit", "design", "next", "life", "mixes")
"""The sections that a client report shares with the technical one, and that the user may leave out."""
PROPOSAL_PARTS = {Place.DESIGN: ("design", "Mix design"), Place.BATCH: ("next", "Trial mix")}


def client_sections(
    work: Work,
    prepared: Prepared | None,
    sheet: PredictedSheet | None,
    chosen: Collection[MixKey],
    monitor: Monitor,
) -> list[Section]:
    left_out = (work.report or ReportSettings()).left_out
    written = []
    if model := work.model:
        limit = Limit() if "limit" in left_out else work.limit
        sheets = [client_sheet(model, each, limit, monitor) for each in _predictions(work, sheet, chosen)]
        is_judged = any(isinstance(each, CheckedSheet) for each in sheets)
        rule = limit_rule(work, monitor) if is_judged else ""
        written.append(Section("Predictions", answer(model, sheets, rule, for_client=True)))
        if "mixes" not in left_out:
            written.append(Section("The mixes in full", sections.mixes_given(sheets)))
    for place, proposal in proposals(work).items():
        part, title = PROPOSAL_PARTS[place]
        if part in left_out:
            continue
        picked = _picked(work, place, chosen)
        is_current = not why_out_of_date(proposal, work, prepared)
        blocks: list[Block] = []
        for start in range(0, len(picked), MOST_COLUMNS):
            blocks += proposed_mixes(proposal, picked[start : start + MOST_COLUMNS], is_current)
        written.append(Section(title, blocks))
    if "life" not in left_out:
        own = work.model_copy(update={"life": chosen_life(work.life, chosen)})
        written.append(Section("Service life", life_blocks(own, monitor, in_brief=True)))
    return [section for section in written if section.blocks]


def _picked(work: Work, place: Place, chosen: Collection[MixKey]) -> list[int]:
    names = proposals(work)[place].mixes.names
    return [position for position, name in enumerate(names) if MixKey(place, name) in chosen]


def _predictions(work: Work, sheet: PredictedSheet | None, chosen: Collection[MixKey]) -> list[PredictedSheet]:
    """A proposed mix is predicted afresh, as a typed one is. Its recipe has a section of its own."""
    model = work.model
    assert model is not None
    found = []
    if typed := [mix for mix in typed_mixes(work) if MixKey(Place.TYPED, mix.name) in chosen]:
        found.append(predict_typed(model, typed, work.level))
    for place, proposal in proposals(work).items():
        if proposed := [proposal.typed_mix(position, model) for position in _picked(work, place, chosen)]:
            predicted = predict_typed(model, proposed, work.level)
            found.append(replace(predicted, headers=[], cells=[[] for _ in proposed]))
    if sheet and (rows := chosen_rows(sheet, chosen)):
        found.append(rows)
    return found
