"""What follows page one: the data, the method, and the evidence for the model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.analysis import comparison_charts, error_charts, score_tables, sensitivity
from core.analysis.comparison import Comparison
from core.analysis.every_test import every_test_errors
from core.analysis.formulas_and_rules import readings
from core.analysis.overview import statistics
from core.analysis.race import Runner, race_offers
from core.analysis.scored import Basis, all_scored, scored
from core.analysis.verdict import error_in_words, mixes, verdict
from core.common.formatting import count
from core.common.monitor import Monitor
from core.export.methods import model_sentences, with_references
from core.export.report.answer import FEW_MIXES, converted_sheet
from core.export.report.document import Block, Pair
from core.figures.converting import column_name
from core.figures.figure import Chart, Table
from core.prediction.sheets import PredictedSheet
from core.training.distribution import LEVELS
from core.training.outside import OutsidePredictions
from core.training.trained import TrainedModel

MOST_EFFECTS = 4
MOST_COEFFICIENTS = 60


def changes_table(title: str, changes: Sequence[tuple[str, str]]) -> Table:
    first = 0 if any(cell for cell, _ in changes) else 1
    return Table(title, ["Cell", "What was changed or doubted"][first:], [change[first:] for change in changes])


def data(model: TrainedModel, sheets: Sequence[PredictedSheet]) -> list[Block]:
    table = model.table
    origin = model.origin
    own = table.rows >= 0
    if origin.sheet and origin.sheet not in table.source:
        place = f"{table.source}, sheet “{origin.sheet}”"
    else:
        place = table.source
    result = column_name(table.target)
    words = f"The model learned {result} from {count(len(table), 'row')} of {mixes(table.mix_count)}"
    if (studies := len(np.unique(table.study[table.study >= 0]))) > 1:
        words += f", from {studies:,} studies"
    words += f". Of the {count(origin.rows_read, 'row')} in {place}, {int(own.sum()):,} were used"
    words += (
        "; the others lack a result or an essential input, or were left out." if own.sum() < origin.rows_read else "."
    )
    if origin.reference:
        words += f" The other {int((~own).sum()):,} are from {origin.reference}."
    blocks: list[Block] = [words, replace(statistics(table), title="The training data")]
    imports = [(table.source, origin.changes), *((s.source, tuple(s.changes)) for s in sheets if s.source)]
    for name, changes in dict.fromkeys(imports):
        clean = f"Import changed no value in {name}, and doubted none."
        blocks.append(changes_table(f"Import of {name}", changes) if changes else clean)
    return blocks


def method(model: TrainedModel) -> list[Block]:
    settings = replace(score_tables.settings_table(model), title="Settings")
    words, references = with_references([model_sentences(model)])
    blocks: list[Block] = [f"{words[0]} The same data, settings and seed give the same model.", *references, settings]
    for offer in readings(model):
        if not offer.variants and isinstance(formula := offer.make(0), Table):
            is_short = len(formula.rows) <= MOST_COEFFICIENTS
            blocks.append(replace(formula, title="Formula") if is_short else formula.caption.partition("\n")[0])
    blocks += [offer.make(0) for offer in race_offers([Runner.of(model)], model.table.target)]
    return blocks


def validation(model: TrainedModel) -> list[Block]:
    scores = score_tables.scores_table(model)
    if not model.main_trial:
        return [" ".join(error_in_words(model)), replace(scores, caption="")]
    held_out = [scored(model, Basis(model.main_case))]
    blocks: list[Block] = [
        "Mixes were hidden from the model, with all their ages and replicates, and then predicted. "
        "Every figure for accuracy in this report comes from those predictions.",
        scores,
        error_charts.parity(held_out),
        error_charts.relative_errors(held_out),
    ]
    tables = (
        _coverage(model),
        every_test_errors(model),
        score_tables.surprises_table(model),
        score_tables.paper_table([model]),
    )
    return blocks + [table for table in tables if table and table.rows]


def _coverage(model: TrainedModel) -> Table:
    """With numbers in place of words, for the workbook's sake."""
    table = score_tables.coverage_table(model)
    rows = [[name, *(int(str(share).rstrip("%")) for share in shares)] for name, *shares in table.rows]
    return replace(
        table, headers=[table.headers[0], *(f"Inside {level:.0%} interval (%)" for level in LEVELS)], rows=rows
    )


def comparison(model: TrainedModel, found: Comparison, outside: OutsidePredictions | None) -> list[Block]:
    target = model.table.target
    blocks: list[Block] = [" ".join([*verdict(found), f"The predictions in this report are those of {model.name}."])]
    blocks += [score_tables.ranking_table(found, target), score_tables.tests_table(found, target)]
    models = [entry.model for entry in found.ranked if entry.model]
    return [*blocks, comparison_charts.fold_boxes(all_scored(models, outside, Basis(model.deciding_case)), "mae")]


def importance(model: TrainedModel, monitor: Monitor) -> list[Block]:
    blocks: list[Block] = []
    if model.validation:
        blocks.append(sensitivity.permutation_chart(model))
    effects: list[Chart] = []
    for factor in sensitivity.by_importance(model)[:MOST_EFFECTS]:
        monitor.check()
        effects.append(sensitivity.effect_curve(model, factor))
    if effects:
        if model.validation:
            which = "the inputs that matter most"
        else:
            which = "the first inputs"
        blocks.append(f"The effects of {which} follow. {effects[0].caption}")
        effects = [replace(chart, caption="") for chart in effects]
    return blocks + [Pair(effects[start : start + 2]) for start in range(0, len(effects), 2)]


def mixes_given(model: TrainedModel, sheets: Sequence[PredictedSheet]) -> list[Block]:
    """Those that are too many for page one."""
    blocks: list[Block] = []
    for sheet in (converted_sheet(model, sheet) for sheet in sheets if sheet.headers and len(sheet.names) > FEW_MIXES):
        columns = zip(sheet.headers, zip(*sheet.cells, strict=True), strict=True)
        kept = {h: cells for h, cells in columns if cells != tuple(sheet.names) and any(c is not None for c in cells)}
        rows = list(zip(sheet.names, *kept.values(), strict=True))
        blocks.append(Table(f"Mixes in {sheet.source}" if sheet.source else "Mixes", ["Mix", *kept], rows, exact=True))
    return blocks
