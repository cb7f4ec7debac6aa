"""From the user's work to designed mixes and next tests, and to what a report says of them and of the limit."""

from collections.abc import Sequence
from dataclasses import replace

from core.analysis.figures import Table
from core.common.monitor import SILENT, Monitor
from core.data.table import TrainingTable
from core.decisions.limits import CheckedSheet, Judge, check_sheet
from core.decisions.mixes import tables
from core.decisions.mixes.charts import trade_off_chart
from core.decisions.mixes.design import design
from core.decisions.mixes.form import brief_for
from core.decisions.mixes.next_tests import next_tests
from core.decisions.mixes.proposal import Batch, Design, out_of_date
from core.decisions.mixes.strength import strength_table, train_strength
from core.export.report.document import Block, Callout
from core.project.out_of_date import what_changed
from core.project.preparation import Prepared, prepared_for
from core.project.work import Work
from core.training.sheets import PredictedSheet
from core.training.trained import CHANGED_WORDS
from core.training.workers import Workers

MOST_COLUMNS = 8
"""Mixes side by side on a page."""


def strength_data(work: Work, prepared: Prepared | None) -> TrainingTable | None:
    return strength_table(prepared.dataset, work.model) if prepared and work.model else None


def design_work(
    work: Work, prepared: Prepared | None, monitor: Monitor = SILENT, workers: Workers | None = None
) -> Design:
    """The strength model is trained from the project's own data, the first time that it is needed."""
    model, strength = work.model, None
    assert model is not None
    brief, table = brief_for(model, work.brief), strength_data(work, prepared)
    if table and brief.aims.strength is not None:
        strength, monitor = train_strength(table, monitor.part(0, 0.6), workers), monitor.part(0.6, 1)
    return design(model, work.limit.of(model), brief, strength, monitor)


def batch_work(work: Work, prepared: Prepared | None, monitor: Monitor = SILENT) -> Batch:
    model = work.model
    assert model is not None
    names = prepared.dataset.row_names if prepared else ()
    return next_tests(model, work.limit.of(model), brief_for(model, work.brief), work.trials, names, monitor)


def why_out_of_date(proposal: Design | Batch, work: Work, prepared: Prepared | None) -> str:
    if (model := work.model) is None:
        return "The model that found these mixes is no longer in the project."
    table = strength_data(work, prepared) if isinstance(proposal, Design) and proposal.strength_target else None
    limit, brief = work.limit.of(model), brief_for(model, work.brief)
    return out_of_date(proposal, model, limit, brief, work.trials, table.fingerprint if table else "")


def export_out_of_date(proposal: Design | Batch, work: Work, prepared: Prepared | None, monitor: Monitor) -> str:
    """Why an export of these mixes is out of date: through their model, or in themselves."""
    prepared = prepared_for(work, prepared, monitor)
    return CHANGED_WORDS[what_changed(work, prepared)] or why_out_of_date(proposal, work, prepared)


def limit_blocks(work: Work, sheets: Sequence[PredictedSheet], monitor: Monitor) -> list[Block]:
    model = work.model
    assert model is not None
    checked = [check_sheet(model, sheet, work.limit, monitor) for sheet in sheets]
    blocks: list[Block] = [
        Table(
            sheet.source or "Typed mixes",
            ["Mix", "Against the limit"],
            list(zip(sheet.names, sheet.verdicts, strict=True)),
        )
        for sheet in checked
        if isinstance(sheet, CheckedSheet)
    ]
    return [limit_rule(work, monitor), *blocks] if blocks else []


def limit_rule(work: Work, monitor: Monitor) -> str:
    """The limit, and what a chance of meeting it means."""
    model = work.model
    assert model is not None
    judge = Judge(model, work.limit.of(model), monitor)
    sentences = [f"The limit is {judge.in_words()}. A chance is one-sided, and includes test scatter."]
    if scatter := judge.scatter_in_words():
        sentences.append(f"Test scatter is taken as {scatter}.")
    return " ".join([*sentences, "Only a measured result can pass."])


def proposal_blocks(proposal: Design | Batch | None, work: Work, prepared: Prepared | None) -> list[Block]:
    if proposal is None:
        return []
    stale = why_out_of_date(proposal, work, prepared)
    blocks: list[Block] = [Callout("warning", "Out of date.", stale)] if stale else []
    blocks += filter(None, [tables.tested_in_words(proposal), proposal.summary])
    if proposal.cautions:
        blocks.append(Callout("warning", "Bear in mind.", " ".join(proposal.cautions)))
    blocks.append(tables.mixes_table(proposal, with_inputs=False))
    blocks.append(replace(trade_off_chart(proposal), title="The mixes beside those already tested"))
    places = list(range(len(proposal.mixes.names)))
    for start in range(0, len(places), MOST_COLUMNS):
        some = places[start : start + MOST_COLUMNS]
        blocks.append(tables.recipes_table(proposal, some))
        if isinstance(proposal, Batch):
            blocks.append(tables.weighing_table(proposal, work.trials.volume, some))
    return [*blocks, tables.assumptions_table(proposal)]
