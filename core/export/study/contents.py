"""What goes into the folder."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from core.common.monitor import Monitor
from core.export.marks import marked_chart, page_marks
from core.export.spreadsheet import Book
from core.figures.figure import Cell, Chart, Figure, LazyFigure, Table

WORKBOOK = "numbers.xlsx"
METHODS = "methods.md"
_LONGEST_NAME = 70


@dataclass(frozen=True, eq=False)
class StudyContents:
    """Both are by their path in the folder. A chart's has no suffix, since it is saved in every format."""

    charts: dict[str, Chart]
    files: dict[str, bytes]


def study_contents(
    offers: Mapping[str, Sequence[LazyFigure]],
    numbers: Sequence[Table],
    methods: str,
    out_of_date: str,
    monitor: Monitor,
) -> StudyContents:
    """`offers` are by the name of their subfolder. `numbers` are the tables that come first in the workbook."""
    book = Book("Study", marks=page_marks(out_of_date))
    index = book.sheet("Contents")
    lines: list[list[Cell]] = [[book.table(table).name, table.title, table.caption] for table in numbers]
    charts: dict[str, Chart] = {}
    for group, name, figure in _figures(offers, monitor):
        if isinstance(figure, Table):
            sheet = book.table(figure, f"{len(lines) + 1} {figure.title}")
            lines.append([sheet.name, f"{group}: {figure.title}", figure.caption])
            continue
        path = f"{_file_name(group)}/{len(charts) + 1:03} {_file_name(name)}"
        charts[path] = marked_chart(figure, out_of_date)
        lines.append([path, figure.title, figure.caption])
    if out_of_date:
        lines.insert(0, ["Out of date", out_of_date, ""])
    book.fill(index, Table("Contents", ["Sheet or picture", "Title", "Caption"], lines))
    return StudyContents(charts, {WORKBOOK: book.finish(), METHODS: methods.encode()})


def _figures(offers: Mapping[str, Sequence[LazyFigure]], monitor: Monitor) -> Iterator[tuple[str, str, Figure]]:
    """Every variant of every offer, with its group and a name."""
    every = [(group, offer) for group, own in offers.items() for offer in own]
    for place, (group, offer) in enumerate(every):
        for variant, words in enumerate(offer.variants or [""]):
            monitor.progress(place / len(every))
            yield group, f"{offer.title} {words}", offer.make(variant)


def _file_name(words: str) -> str:
    """One that Windows allows, whatever a header holds."""
    return " ".join(re.sub(r"[^\w()%-]+", " ", words).split())[:_LONGEST_NAME].strip()
