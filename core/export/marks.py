"""What an export says of itself when it is out of date, or is not for clients."""

from collections.abc import Sequence
from dataclasses import replace

from core.figures.figure import Cell, Chart

OUT_OF_DATE = "OUT OF DATE"
INTERNAL = "INTERNAL: not for clients"


def out_of_date_line(reason: str) -> str:
    """With no reason, it is empty."""
    return f"Out of date. {reason}" if reason else ""


def page_marks(out_of_date: str = "", is_internal: bool = False) -> list[str]:
    """For the foot of every page."""
    marks = []
    if is_internal:
        marks.append(INTERNAL)
    if out_of_date:
        marks.append(OUT_OF_DATE)
    return marks


def marked_notes(notes: Sequence[Cell], out_of_date: str) -> Sequence[Cell]:
    """Every row says so, since rows are sorted and copied one by one, and a csv file has no other place for it."""
    if not out_of_date:
        return notes
    return [f"{out_of_date_line(out_of_date)} {note or ''}".strip() for note in notes]


def marked_chart(chart: Chart, out_of_date: str) -> Chart:
    if not out_of_date:
        return chart
    return replace(chart, title=f"{out_of_date_line(out_of_date)} {chart.title}".strip())
