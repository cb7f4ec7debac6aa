"""What a client may see of predicted mixes. Nothing of a sheet is carried over unless it is named here."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from core.common.monitor import Monitor
from core.concrete.columns import ColumnSpec
from core.design.proposal import Batch, Design
from core.design.tables import recipes_table
from core.design.wording import beyond_practice, not_held
from core.export.report.document import Block
from core.figures.converting import column_name
from core.figures.figure import Table
from core.importing.wording import listed, tokens
from core.prediction.findings import Compliance
from core.prediction.sheets import PredictedSheet
from core.prediction.specification import Specification
from core.prediction.verdicts import check_sheet
from core.training.trained import TrainedModel


def is_confidential(header: str) -> bool:
    """A cost, a client or a note. It stays in the laboratory even if the model takes it as an input."""
    has_currency_sign = any(unicodedata.category(letter) == "Sc" for letter in header)
    return has_currency_sign or bool(listed("confidential", "unused").search(tokens(header)))


def client_sheet(
    model: TrainedModel, sheet: PredictedSheet, specification: Specification, monitor: Monitor
) -> PredictedSheet:
    """The rows as judged, with only the columns that the model reads, and no file name or problems."""
    # With no source, a mix would also be judged by the training results of every mix that has its recipe.
    sheet = check_sheet(model, replace(sheet, source="reported mixes"), specification, monitor)
    private = [header for header in sheet.headers if is_confidential(header)]
    hidden = {*private, *sheet.predictions.rows.unused, model.table.study_header}
    columns = [column for column, header in enumerate(sheet.headers) if header not in hidden]
    private += _confidential_names(model.table.inputs)
    notes = [_without_mention(note, private) for note in sheet.predictions.notes]
    return replace(
        sheet,
        source="",
        headers=[sheet.headers[column] for column in columns],
        cells=[[cells[column] for column in columns] for cells in sheet.cells],
        predictions=replace(sheet.predictions, notes=notes),
        changes=(),
    )


def _confidential_names(inputs: Sequence[ColumnSpec]) -> list[str]:
    """Each as it was typed, and as it is shown in the other system of units."""
    return [name for spec in inputs if is_confidential(spec.header) for name in (spec.header, column_name(spec))]


def _without_mention(note: str, headers: list[str]) -> str:
    """A range check's sentence gives the value of the column that it names, so the whole sentence goes."""
    for header in headers:
        note = note.replace(header, "\0")
    sentences = re.split(r"(?<=\.) ", note)
    kept = [sentence for sentence in sentences if "\0" not in sentence]
    if len(kept) < len(sentences):
        kept.append("An input that is not printed here is missing, or unlike those of the tested mixes.")
    return " ".join(kept)


def proposed_mixes(proposal: Design | Batch, places: list[int], compliance: Compliance | None) -> list[Block]:
    """The recipes at `places`, without their costs, their rivals or the mixes that were tested.

    `compliance` is what the report says of them.
    """
    if isinstance(proposal, Design):
        proposal = proposal.replace(best_tested=None)
    recipes = recipes_table(proposal, places)
    private = _confidential_names(proposal.inputs)
    rows = [row for row in recipes.rows if not (is_confidential(str(row[0])) or row[0] in private)]
    sentences = (
        "This is a proposal, which has not been cast.",
        not_held(compliance),
        beyond_practice(proposal, places),
    )
    caption = " ".join(filter(None, sentences))
    return [Table("Proportions", ["Ingredient or condition", *recipes.headers[1:]], rows, caption)]
