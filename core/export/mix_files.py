"""Proposed mixes as files that Chlorcast reads back: the designs, and the batch sheet of the next tests."""

from collections.abc import Sequence
from pathlib import Path

from core.common.files import write_whole
from core.concrete.meanings import STRENGTH
from core.design.proposal import Batch, Design
from core.design.ticket_tables import weigh_out_table
from core.design.wording import words_of
from core.export.marks import INTERNAL, marked_notes, out_of_date_line, page_marks
from core.export.spreadsheet import WARNING_TINT, WORDS, Book
from core.export.text_tables import csv_bytes
from core.figures.figure import Cell, Table
from core.prediction.compliance import specification_in_words, unchecked_in_words
from core.prediction.compliance_tables import requirement_columns

MIX_SUFFIXES = (".xlsx", ".csv")
INTERNAL_REASON = "It holds every candidate mix, with costs. To send one to a client, export a report."
Columns = dict[str, Sequence[Cell]]


def save_mixes(
    proposal: Design | Batch,
    litres: float,
    path: Path,
    out_of_date: str = "",
    *,
    overwrite: bool = False,
    decimal: str = ".",
) -> None:
    """`litres` is the trial volume. No trial mass stands as a number beside the inputs, where it could pass for one."""
    weighing = weigh_out_table(proposal, litres)
    is_workbook = path.suffix.lower() == ".xlsx"
    columns = _own_columns(proposal, to_fill_in=is_workbook or isinstance(proposal, Batch))
    if isinstance(proposal, Design):
        columns = _joined(columns, _answers(proposal, out_of_date))
    else:
        notes: list[Cell] = [None] * len(proposal.mixes.names) if is_workbook else _weighing_notes(weighing)
        columns = _joined(columns, {"Notes": marked_notes(notes, out_of_date)})
    title = "Mixes" if isinstance(proposal, Design) else "Results"
    table = Table(title, list(columns), list(zip(*columns.values(), strict=True)), exact=True)
    if is_workbook:
        content = _workbook(proposal, table, weighing, out_of_date)
    else:
        content = csv_bytes(table, decimal)
    write_whole(path, content, overwrite=overwrite)


def _joined(first: Columns, second: Columns) -> Columns:
    """In their order. A column of the user's is never lost to one of ours with the same header."""
    return first | {header: cells for header, cells in second.items() if header not in first}


def _own_columns(proposal: Design | Batch, to_fill_in: bool) -> Columns:
    count = len(proposal.mixes.names)
    columns: Columns = {"Mix": proposal.mixes.names}
    if proposal.study and (to_fill_in or proposal.study[1]):
        columns[proposal.study[0]] = [proposal.study[1]] * count
    inputs = zip(*map(proposal.cells, proposal.mixes.X), strict=True)
    columns |= {spec.header: cells for spec, cells in zip(proposal.inputs, inputs, strict=True)}
    if to_fill_in and proposal.binder:
        columns["Total binder (kg/m³)"] = [proposal.binder] * count
    return columns | ({proposal.target.header: [None] * count} if to_fill_in else {})


def _answers(design: Design, out_of_date: str) -> Columns:
    """Each header has a word in it by which import knows not to use the column."""
    compliance = design.compliance
    numbers = {
        "predicted": design.mixes.result,
        "predicted_bound": design.bound,
        "predicted_chance": compliance.chance,
        "predicted_co2": design.mixes.co2,
        "predicted_cost": design.mixes.cost,
    }
    for finding in compliance.findings:
        if finding.requirement.test == STRENGTH and not (finding.obstacle or finding.is_of_target):
            numbers.setdefault("predicted_strength", finding.value)
    answers: Columns = {header: [float(f"{value:.6g}") for value in values] for header, values in numbers.items()}
    sentences = [f"{'Predicted' if design.met else 'NOT predicted'} to meet {words_of(design).wanted}."]
    if len(compliance.findings) > 1:
        sentences += [specification_in_words(design.specification), unchecked_in_words(compliance)]
    notes = [" ".join(sentences).strip()] * len(design.mixes.names)
    return answers | {"design_note": marked_notes(notes, out_of_date)} | requirement_columns(compliance)


def _weighing_notes(weighing: Table) -> list[Cell]:
    """For a csv file, which has room for only one table."""
    return [
        f"Weigh out, in {weighing.headers[0]}: "
        + "; ".join(f"{row[0]} {weighing.text(row[place])}" for row in weighing.rows[:-1] if row[place])
        for place in range(1, len(weighing.headers))
    ]


def _workbook(proposal: Design | Batch, table: Table, weighing: Table, out_of_date: str) -> bytes:
    """Designs are for choosing among, by cost. A batch sheet goes to whoever casts and tests, so it has no costs."""
    is_design = isinstance(proposal, Design)
    book = Book("Designed mixes" if is_design else "Batch sheet", marks=page_marks(out_of_date, is_design))
    sheet = book.table(table)
    for row in range(1, len(table.rows) + 1):
        book.put(sheet, row, table.headers.index(proposal.target.header), None, bg_color=WARNING_TINT, border=1)
    sheet = book.table(weighing)
    for row, line in enumerate((weighing.caption, out_of_date_line(out_of_date)), len(weighing.rows) + 2):
        book.put(sheet, row, 0, line, **WORDS | {"text_wrap": False})
    about = []
    if out_of_date:
        about.append(("Out of date", out_of_date))
    if is_design:
        about.append((INTERNAL, INTERNAL_REASON))
    words = words_of(proposal)
    about.append(("Summary", words.summary))
    about += [("Bear in mind", caution) for caution in words.cautions]
    if is_design:
        about += words.assumptions
    book.table(Table("Assumptions", ["Item", "Taken as"], about))
    return book.finish()
