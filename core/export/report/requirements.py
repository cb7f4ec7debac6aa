"""A report's mixes against their specification."""

from collections.abc import Sequence

import numpy as np

from core.common.formatting import count
from core.data.recorded import is_tested_age
from core.export.report.document import Block, Callout, SmallPrint
from core.figures.axes import shorten
from core.figures.figure import Table
from core.prediction.compliance import mark_of, rule_in_words, specification_in_words, title_of, unchecked_in_words
from core.prediction.compliance_tables import requirements_table, screen_columns
from core.prediction.findings import Verdict
from core.prediction.verdicts import CheckedSheet
from core.training.trained import TrainedModel

MOST_IN_FULL = 25
"""So many mixes get a table each. More get a row each."""


def one_row_for_each_mix(model: TrainedModel, sheet: CheckedSheet) -> CheckedSheet:
    """A mix is judged at each requirement's age, so its rows at other ages would only repeat the verdict."""
    X = sheet.predictions.rows.X
    time = model.table.time_column
    findings = sheet.compliance.findings
    is_at_age = np.zeros(len(X), dtype=bool)
    for finding in (each for each in findings if each.is_of_target and time is not None):
        is_at_age |= is_tested_age(X[:, time], list(set(finding.age.tolist())))
    recipes = np.delete(X, [] if time is None else [time], axis=1)
    keys = [(name, recipe.tobytes()) for name, recipe in zip(sheet.names, recipes, strict=True)]
    judged = {key for key, at_age in zip(keys, is_at_age, strict=True) if at_age}
    answers = np.column_stack([array for each in findings for array in (each.age, each.measured)])
    first_rows: dict[object, int] = {}
    for row, key in enumerate(keys):
        if is_at_age[row] or key not in judged:
            first_rows.setdefault((key, answers[row].tobytes()), row)
    return sheet.take(np.array(list(first_rows.values()), dtype=np.int64))


def tally_callout(sheets: Sequence[CheckedSheet]) -> Callout:
    """How many mixes have each verdict."""
    verdicts = np.concatenate([sheet.compliance.overall for sheet in sheets]).tolist()
    names = {(place, name) for place, sheet in enumerate(sheets) for name in sheet.names}
    lead = f"{count(len(names), 'mix', 'mixes')} against {title_of(sheets[0].compliance.specification)}"
    tally = [f"{mark_of(verdict)}: {verdicts.count(verdict):,}" for verdict in Verdict if verdict in verdicts]
    return Callout("answer", lead, "   ".join(tally))


def compliance_blocks(model: TrainedModel, sheets: Sequence[CheckedSheet]) -> list[Block]:
    """Each requirement of each mix, whatever could not be checked, and what the verdicts mean."""
    if not sheets:
        return []
    sheets = [one_row_for_each_mix(model, sheet) for sheet in sheets]
    first = sheets[0].compliance
    title = title_of(first.specification)
    blocks: list[Block] = []
    for sheet in sheets:
        if len(sheet.names) <= MOST_IN_FULL:
            for row, name in enumerate(sheet.names):
                blocks.append(requirements_table(sheet.compliance, row, f"{shorten(name, 60)} against {title}"))
            continue
        columns = [("Mix", sheet.names), *screen_columns(sheet.compliance)]
        rows = list(zip(*(cells for _, cells in columns), strict=True))
        caption = f"{specification_in_words(first.specification)} {unchecked_in_words(first)}".strip()
        blocks.append(Table(f"Against {title}", [header for header, _ in columns], rows, caption))
    return [*blocks, SmallPrint(rule_in_words(first))]
