"""Proposed mixes as files that Chlorcast reads back: the designs, and the batch sheet of the next tests."""

from collections.abc import Sequence
from pathlib import Path

from core.analysis.figures import Cell, Table
from core.common.files import write_whole
from core.common.formatting import given
from core.decisions.mixes.proposal import Batch, Design
from core.decisions.mixes.tables import assumptions_table, weighing_table
from core.export.spreadsheet import WARNING_TINT, WORDS, Book
from core.export.text_tables import csv_bytes

MIX_SUFFIXES = (".xlsx", ".csv")
Columns = dict[str, Sequence[Cell]]


def save_mixes(proposal: Design | Batch, litres: float, path: Path, *, overwrite: bool = False) -> None:
    """`litres` is the trial volume. No trial mass stands as a number beside the inputs, where it could pass for one."""
    weighing, is_workbook = weighing_table(proposal, litres), path.suffix.lower() == ".xlsx"
    blank = [None] * len(proposal.mixes.names)
    columns = _own_columns(proposal, to_fill_in=is_workbook or isinstance(proposal, Batch))
    if isinstance(proposal, Design):
        columns = _joined(columns, _answers(proposal))
    else:
        columns = _joined(columns, {"Notes": blank if is_workbook else _weighing_notes(weighing, litres)})
    title = "Mixes" if isinstance(proposal, Design) else "Results"
    table = Table(title, list(columns), list(zip(*columns.values(), strict=True)), exact=True)
    content = _workbook(proposal, table, weighing) if is_workbook else csv_bytes(table)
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


def _answers(design: Design) -> Columns:
    """Each header has a word in it by which import knows not to use the column."""
    numbers = {
        "predicted": design.mixes.result,
        "predicted_bound": design.bound,
        "predicted_chance": design.chance,
        "predicted_co2": design.mixes.co2,
        "predicted_cost": design.mixes.cost,
    } | ({"predicted_strength": design.strength} if design.strength_target else {})
    answers: Columns = {header: [float(f"{value:.6g}") for value in values] for header, values in numbers.items()}
    verdict = "Predicted to meet" if design.met else "NOT predicted to meet"
    return answers | {"design_note": [f"{verdict} {design.wanted}."] * len(design.mixes.names)}


def _weighing_notes(weighing: Table, litres: float) -> list[Cell]:
    """For a csv file, which has room for only one table."""
    return [
        f"Weigh out for {given(litres)} L: "
        + "; ".join(f"{row[0]} {weighing.text(row[place])} kg" for row in weighing.rows[:-1] if row[place])
        for place in range(1, len(weighing.headers))
    ]


def _workbook(proposal: Design | Batch, table: Table, weighing: Table) -> bytes:
    book = Book("Designed mixes" if isinstance(proposal, Design) else "Batch sheet")
    sheet = book.table(table)
    for row in range(1, len(table.rows) + 1):
        book.put(sheet, row, table.headers.index(proposal.target.header), None, bg_color=WARNING_TINT, border=1)
    book.put(book.table(weighing), len(weighing.rows) + 2, 0, weighing.caption, **WORDS | {"text_wrap": False})
    about = assumptions_table(proposal)
    words = [("Summary", proposal.summary), *(("Bear in mind", caution) for caution in proposal.cautions)]
    book.table(Table(about.title, about.headers, [*words, *about.rows]))
    return book.finish()
