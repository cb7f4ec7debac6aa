"""From the user's work to designed mixes and next tests, and to what a report says of them and of the limit."""

from collections.abc import Sequence
from dataclasses import replace

from core.common.monitor import SILENT, Monitor
from core.data.table import TrainingTable
from core.design import tables
from core.design.charts import trade_off_chart
from core.design.choices import request_for
from core.design.design import design
from core.design.next_tests import next_tests
from core.design.proposal import Batch, Design, out_of_date
from core.design.strength import strength_table
from core.design.wording import verdict_of, words_of
from core.export.report.document import Block, Callout
from core.figures.figure import Table
from core.prediction.limits import LimitCheck, scatter_in_words
from core.prediction.sheets import PredictedSheet
from core.prediction.verdicts import CheckedSheet, check_sheet
from core.project.out_of_date import what_changed
from core.project.preparation import Prepared, prepared_for
from core.project.state import ProjectState
from core.training.model_set import ModelSet
from core.training.trained import CHANGED_WORDS

MOST_COLUMNS = 8
"""Mixes side by side on a page."""


def strength_data(state: ProjectState, prepared: Prepared | None) -> TrainingTable | None:
    if prepared and prepared.programme and state.model:
        return strength_table(prepared.programme, state.model)
    return None


def design_mixes(state: ProjectState, monitor: Monitor = SILENT) -> Design:
    model = state.model
    assert model is not None
    return design(ModelSet.of(model), state.limit.of(model), request_for(model, state.request), monitor)


def plan_tests(state: ProjectState, prepared: Prepared | None, monitor: Monitor = SILENT) -> Batch:
    model = state.model
    assert model is not None
    names = prepared.dataset.row_names if prepared else ()
    return next_tests(model, state.limit.of(model), request_for(model, state.request), state.trials, names, monitor)


def why_out_of_date(proposal: Design | Batch, state: ProjectState, prepared: Prepared | None) -> str:
    if (model := state.model) is None:
        return "The model that found these mixes is no longer in the project."
    table = None
    if isinstance(proposal, Design) and proposal.strength_target:
        table = strength_data(state, prepared)
    limit = state.limit.of(model)
    request = request_for(model, state.request)
    return out_of_date(proposal, model, limit, request, state.trials, table.fingerprint if table else "")


def export_out_of_date(
    proposal: Design | Batch, state: ProjectState, prepared: Prepared | None, monitor: Monitor
) -> str:
    """Why an export of these mixes is out of date: through their model, or in themselves."""
    prepared = prepared_for(state, prepared, monitor)
    return CHANGED_WORDS[what_changed(state, prepared)] or why_out_of_date(proposal, state, prepared)


def limit_blocks(state: ProjectState, sheets: Sequence[PredictedSheet], monitor: Monitor) -> list[Block]:
    model = state.model
    assert model is not None
    checked = [check_sheet(model, sheet, state.limit, monitor) for sheet in sheets]
    blocks: list[Block] = [
        Table(
            sheet.source or "Typed mixes",
            ["Mix", "Against the limit"],
            list(zip(sheet.names, sheet.verdicts, strict=True)),
        )
        for sheet in checked
        if isinstance(sheet, CheckedSheet)
    ]
    return [limit_rule(state, monitor), *blocks] if blocks else []


def limit_rule(state: ProjectState, monitor: Monitor) -> str:
    """The limit, and what a chance of meeting it means."""
    model = state.model
    assert model is not None
    limit_check = LimitCheck(model, state.limit.of(model), monitor)
    sentences = [f"The limit is {limit_check.in_words()}. A chance is one-sided, and includes test scatter."]
    if scatter := scatter_in_words(limit_check.target, limit_check.limit, limit_check.learned_scatter):
        sentences.append(f"Test scatter is taken as {scatter}.")
    return " ".join([*sentences, "Only a measured result can pass."])


def proposal_blocks(proposal: Design | Batch | None, state: ProjectState, prepared: Prepared | None) -> list[Block]:
    if proposal is None:
        return []
    stale = why_out_of_date(proposal, state, prepared)
    blocks: list[Block] = [Callout("warning", "Out of date.", stale)] if stale else []
    blocks += verdict_of(proposal)
    if cautions := words_of(proposal).cautions:
        blocks.append(Callout("warning", "Bear in mind.", " ".join(cautions)))
    blocks.append(tables.mixes_table(proposal, with_inputs=False))
    blocks.append(replace(trade_off_chart(proposal), title="The mixes beside those already tested"))
    places = list(range(len(proposal.mixes.names)))
    for start in range(0, len(places), MOST_COLUMNS):
        some = places[start : start + MOST_COLUMNS]
        blocks.append(tables.recipes_table(proposal, some))
        if isinstance(proposal, Batch):
            blocks.append(tables.weighing_table(proposal, state.trials.volume, some))
    return [*blocks, tables.assumptions_table(proposal)]
