"""From the user's work to designed mixes and next tests, and to what a report says of them and of the specification."""

from collections.abc import Sequence
from dataclasses import replace

from core.common.monitor import SILENT, Monitor
from core.concrete.meanings import STRENGTH
from core.design import tables
from core.design.charts import trade_off_chart
from core.design.choices import request_for
from core.design.design import design
from core.design.next_tests import next_tests
from core.design.proposal import Batch, Design, out_of_date
from core.design.ticket_tables import weigh_out_table
from core.design.wording import verdict_of, words_of
from core.export.report.document import Block, Callout
from core.export.report.requirements import compliance_blocks
from core.prediction.compliance_tables import requirements_table
from core.prediction.sheets import PredictedSheet
from core.prediction.verdicts import CheckedSheet, check_sheet
from core.project.out_of_date import what_changed
from core.project.preparation import Prepared, prepared_for
from core.project.state import ProjectState
from core.project.tracking import predicting_model, shift_warning
from core.training.model_set import ModelSet
from core.training.scope import Doubt
from core.training.trained import CHANGED_WORDS

MOST_COLUMNS = 8
"""Mixes side by side on a page."""


def design_mixes(state: ProjectState, monitor: Monitor = SILENT) -> Design:
    model = predicting_model(state)
    return design(ModelSet.of(model), state.specification, request_for(model, state.request), monitor)


def plan_tests(state: ProjectState, prepared: Prepared | None, monitor: Monitor = SILENT) -> Batch:
    model = predicting_model(state)
    names = prepared.dataset.row_names if prepared else ()
    return next_tests(model, state.specification, request_for(model, state.request), state.trials, names, monitor)


def as_it_stands(proposal: Design | Batch, state: ProjectState) -> Design | Batch:
    """A design claims no chance once the results have shifted, whenever it was found."""
    if not (isinstance(proposal, Design) and shift_warning(state)):
        return proposal
    return proposal.replace(compliance=proposal.compliance.doubted(Doubt.SHIFTED))


def why_out_of_date(proposal: Design | Batch, state: ProjectState, prepared: Prepared | None) -> str:
    if (model := state.model) is None:
        return "The model that found these mixes is no longer in the project."
    if isinstance(proposal, Design) and proposal.claims_confidence and shift_warning(state):
        return "The laboratory's results have shifted since these mixes were found."
    fingerprints = [other.table.fingerprint for other in model.others]
    if not fingerprints and isinstance(proposal, Design) and proposal.other_fingerprints:
        fingerprints = _in_data(prepared)
    request = request_for(model, state.request)
    return out_of_date(proposal, model, state.specification, request, state.trials, fingerprints)


def _in_data(prepared: Prepared | None) -> list[str]:
    """A design of format 1 trained its own model of strength, from the data."""
    programme = prepared.programme if prepared else None
    results = programme.results_of(STRENGTH) if programme else None
    return [programme.table(results).fingerprint] if programme and results else []


def export_out_of_date(
    proposal: Design | Batch, state: ProjectState, prepared: Prepared | None, monitor: Monitor
) -> str:
    """Why an export of these mixes is out of date: through their model, or in themselves."""
    prepared = prepared_for(state, prepared, monitor)
    reason = CHANGED_WORDS[what_changed(state, prepared)] or why_out_of_date(proposal, state, prepared)
    return f"{reason} {shift_warning(state)}".strip()


def specification_blocks(state: ProjectState, sheets: Sequence[PredictedSheet], monitor: Monitor) -> list[Block]:
    model = state.model
    assert model is not None
    checked = [check_sheet(model, sheet, state.specification, monitor) for sheet in sheets]
    return compliance_blocks(model, [sheet for sheet in checked if isinstance(sheet, CheckedSheet)])


def proposal_blocks(proposal: Design | Batch | None, state: ProjectState, prepared: Prepared | None) -> list[Block]:
    if proposal is None:
        return []
    stale = why_out_of_date(proposal, state, prepared)
    blocks: list[Block] = [Callout("warning", "Out of date.", stale)] if stale else []
    proposal = as_it_stands(proposal, state)
    blocks += verdict_of(proposal)
    if cautions := words_of(proposal).cautions:
        blocks.append(Callout("warning", "Bear in mind.", " ".join(cautions)))
    blocks.append(tables.mixes_table(proposal, with_inputs=False))
    if isinstance(proposal, Design):
        blocks.append(requirements_table(proposal.compliance, 0, f"{proposal.mixes.names[0]} against each requirement"))
    blocks.append(replace(trade_off_chart(proposal), title="The mixes beside those already tested"))
    places = list(range(len(proposal.mixes.names)))
    for start in range(0, len(places), MOST_COLUMNS):
        some = places[start : start + MOST_COLUMNS]
        blocks.append(tables.recipes_table(proposal, some))
        if isinstance(proposal, Batch):
            blocks.append(weigh_out_table(proposal, state.trials.volume, some))
    return [*blocks, tables.assumptions_table(proposal)]
