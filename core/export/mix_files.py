"""Proposed mixes as files that Chlorcast reads back: the designs, and the batch sheet of the next tests."""

from collections.abc import Sequence
from pathlib import Path

from core.analysis.figures import Cell, Table
from core.common.files import write_whole
from core.common.formatting import given
from core.decisions.mixes.proposal import Batch, Design, Proposal
from core.decisions.mixes.tables import assumptions_table, weighing_table
from core.export.spreadsheet import WARNING_TINT, WORDS, Book
from core.export.text_tables import csv_bytes

MIX_SUFFIXES = (".xlsx", ".csv")


def _own_columns(proposal: Proposal) -> tuple[list[str], list[list[Cell]]]:
    study, headers = proposal.study or (), [spec.header for spec in proposal.inputs]
    named = "Mix" not in headers
    pairs = zip(proposal.mixes.names, proposal.mixes.X, strict=True)
    return ["Mix"] * named + [*study[:1], *headers], [
        [name] * named + [*study[1:], *proposal.cells(x)] for name, x in pairs
    ]


def _with(title: str, proposal: Proposal, more: dict[str, Sequence[Cell]]) -> Table:
    headers, rows = _own_columns(proposal)
    rows = [[*row, *(cells[place] for cells in more.values())] for place, row in enumerate(rows)]
    return Table(title, [*headers, *more], rows, exact=True)


def design_sheet(design: Design) -> Table:
    """Each header after the model's own has a word in it by which import knows not to use the column."""
    numbers = {
        "predicted": design.mixes.result,
        "predicted_bound": design.bound,
        "predicted_chance": design.chance,
        "predicted_co2": design.mixes.co2,
        "predicted_cost": design.mixes.cost,
    } | ({"predicted_strength": design.strength} if design.strength_target else {})
    more: dict[str, Sequence[Cell]] = {name: [float(f"{v:.6g}") for v in values] for name, values in numbers.items()}
    verdict = "Predicted to meet" if design.met else "NOT predicted to meet all that was asked, with"
    more["design_note"] = [f"{verdict} the limit of {design.limit_words}."] * len(design.mixes.names)
    return _with("Mixes", design, more)


def batch_sheet(batch: Batch, notes: Sequence[Cell]) -> Table:
    """A row for each test, with an empty cell for its result. It holds no trial mass as a number."""
    blank: list[Cell] = [None] * len(notes)
    more: dict[str, Sequence[Cell]] = {"Total binder (kg/m³)": [batch.binder] * len(notes)} if batch.binder else {}
    return _with("Results", batch, more | {batch.target.header: blank, "Notes": notes})


def save_mixes(proposal: Design | Batch, litres: float, path: Path) -> None:
    """`litres` is the trial volume."""
    weighing = weighing_table(proposal, litres)
    if path.suffix.lower() == ".xlsx":
        content = _workbook(proposal, weighing)
    elif isinstance(proposal, Design):
        content = csv_bytes(design_sheet(proposal))
    else:
        # A csv file has one table, so the trial masses go into its notes.
        notes = [
            f"Weigh out for {given(litres)} L: "
            + "; ".join(f"{row[0]} {weighing.text(row[place])} kg" for row in weighing.rows[:-1] if row[place])
            for place in range(1, len(weighing.headers))
        ]
        content = csv_bytes(batch_sheet(proposal, notes))
    write_whole(path, content)


def _workbook(proposal: Design | Batch, weighing: Table) -> bytes:
    count = len(proposal.mixes.names)
    book = Book("Designed mixes" if isinstance(proposal, Design) else "Batch sheet")
    if isinstance(proposal, Design):
        book.table(design_sheet(proposal))
    else:
        table = batch_sheet(proposal, [None] * count)
        sheet = book.table(table)
        for row in range(count):
            book.put(sheet, row + 1, len(table.headers) - 2, None, bg_color=WARNING_TINT, border=1)
    sheet = book.table(weighing)
    book.put(sheet, len(weighing.rows) + 2, 0, weighing.caption, **WORDS | {"text_wrap": False})
    about = assumptions_table(proposal)
    words = [("Summary", proposal.summary), *(("Bear in mind", caution) for caution in proposal.cautions)]
    book.table(Table("Assumptions", about.headers, [*words, *about.rows]))
    return book.finish()
