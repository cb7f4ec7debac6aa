"""Sets a batch ticket on one page. This may run on any thread."""

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from core import __version__
from core.common.formatting import one_line
from core.export.spreadsheet import TINT, WARNING_TINT
from core.export.ticket.page import FOOT, SPECIMEN_HEADERS, SPECIMEN_ROWS, TITLE, Grid, TicketPage
from gui.report.pdf import RESOLUTION, SIDE, paint, with_plain_letters
from gui.report.typesetting import BODY, SMALL, STRONG, Mark, PageBox, Piece, Style, Typesetter, Words
from gui.theme import LIGHT

MARGIN = 40
SHRINKAGE = 0.96
HEADING = Style(11.5, True, LIGHT.accent)
MIX_NAME = Style(18, True)
HEADER = Style(8, True)
RULE = "#9aa5b1"
NAME_WIDTH = 115
PADDING = 4
WRITING_HEIGHT = 20
GAP = 10


def ticket_pdf(page: TicketPage) -> bytes:
    paper = QPageSize(QPageSize.PageSizeId[page.paper])
    width = paper.sizePoints().width() - 2 * SIDE
    height = paper.sizePoints().height() - 2 * MARGIN
    # A long ticket is set on a larger page, which is then reduced: nothing is ever cut off.
    scale = 1.0
    layout = _Layout(page, width)
    while layout.is_cramped or layout.y * scale > height:
        scale *= SHRINKAGE
        layout = _Layout(page, width / scale)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(paper)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(RESOLUTION)
    writer.setTitle(f"{TITLE}: {page.name}")
    writer.setCreator(f"Chlorcast {__version__}")
    with QPainter(writer) as painter:
        paint(painter, layout.setter, Piece(height, [_scaled(mark, scale) for mark in layout.marks]), MARGIN)
    return with_plain_letters(bytes(buffer.data().data()))


def _scaled(mark: Mark, scale: float) -> Mark:
    if isinstance(mark, Words):
        return Words(scale * mark.x, scale * mark.y, mark.text, mark.style._replace(size=scale * mark.style.size))
    assert isinstance(mark, PageBox)
    return PageBox(scale * mark.x, scale * mark.y, scale * mark.width, scale * mark.height, mark.colour)


class _Layout:
    """The marks of the whole page, from the top down to `y`. It `is_cramped` if it needs a wider page."""

    def __init__(self, page: TicketPage, width: float) -> None:
        self.setter = Typesetter(width)
        self.width = width
        self.marks: list[Mark] = []
        self.y = 0.0
        self.is_cramped = False
        self._text(" · ".join(filter(None, (TITLE, one_line(page.laboratory)))), HEADING, most=2)
        self._text(page.name, MIX_NAME, most=3)
        self.marks.append(PageBox(0, self.y + 3, width, 1.2, LIGHT.accent))
        self.y += GAP
        self._facts(page.facts)
        for grid in page.grids:
            self._grid(grid)
        self._warnings(page.warnings)
        self._blanks(page.blanks)
        self._specimens()
        for note in (*page.notes, FOOT):
            self._text(note, SMALL)

    def _text(self, text: str, style: Style, most: int | None = None) -> None:
        block = self.setter.block(text, style, 0, self.y, self.width, most)
        self.marks += block.marks
        self.y = block.height

    def _facts(self, facts: list[tuple[str, str]]) -> None:
        measure = self.setter.measure
        widths = [max(measure(label, SMALL), measure(value, STRONG)) for label, value in facts]
        gap = (self.width - sum(widths)) / (len(facts) - 1)
        self.is_cramped |= gap < PADDING
        x = 0.0
        for (label, value), width in zip(facts, widths, strict=True):
            self.marks += [Words(x, self.y, label, SMALL), Words(x, self.y + SMALL.leading, value, STRONG)]
            x += width + gap
        self.y += SMALL.leading + STRONG.leading + GAP

    def _grid(self, grid: Grid) -> None:
        count = len(grid.headers) - 1
        share = min((self.width - NAME_WIDTH) / count, 62)
        widths = []
        for column, header in enumerate(grid.headers[1:], 1):
            needed = [self.setter.measure(line, HEADER) for line in header.splitlines()]
            needed += [self.setter.measure(row[column], STRONG) for row in grid.rows]
            widths.append(max(share - 4, max(needed) + 2 * PADDING + 1))
        widths.insert(0, self.width - sum(widths))
        self.is_cramped |= widths[0] < NAME_WIDTH / 2
        self._row(grid.headers, widths, [HEADER] * len(widths), tint=TINT)
        styles = [STRONG if column == grid.main else BODY for column in range(len(widths))]
        for row in grid.rows:
            self._row(row, widths, styles)
        self.y += GAP

    def _row(
        self,
        cells: list[str],
        widths: list[float],
        styles: list[Style],
        *,
        tint: str = "",
        least: float = 0,
        is_text: bool = False,
    ) -> None:
        """Ruled all round. All but the first cell stand to the right, unless they are text."""
        wrapped = [
            self.setter.wrap(cell, style, width - 2 * PADDING)
            for cell, style, width in zip(cells, styles, widths, strict=True)
        ]
        height = max(len(lines) * style.leading for lines, style in zip(wrapped, styles, strict=True)) + 5
        height = max(height, least)
        if tint:
            self.marks.append(PageBox(0, self.y, self.width, height, tint))
        x = 0.0
        for lines, style, width in zip(wrapped, styles, widths, strict=True):
            for place, line in enumerate(lines):
                indent = width - PADDING - self.setter.measure(line, style) if x and not is_text else PADDING
                self.marks.append(Words(x + indent, self.y + 2.5 + place * style.leading, line, style))
            self.marks.append(PageBox(x, self.y, 0.4, height, RULE))
            x += width
        self.marks.append(PageBox(self.width, self.y, 0.4, height, RULE))
        self.marks += [PageBox(0, y, self.width, 0.4, RULE) for y in (self.y, self.y + height)]
        self.y += height

    def _warnings(self, warnings: list[str]) -> None:
        if not warnings:
            return
        block = self.setter.block("\n".join(warnings), STRONG._replace(size=9), 8, self.y + 4, self.width - 14)
        height = block.height + 4 - self.y
        self.marks += [PageBox(0, self.y, self.width, height, WARNING_TINT), PageBox(0, self.y, 2, height, LIGHT.ink)]
        self.marks += block.marks
        self.y += height + GAP

    def _blanks(self, labels: list[str]) -> None:
        widths = [share * self.width for share in (0.14, 0.1, 0.175, 0.185, 0.18, 0.22)]
        styles = [HEADER] * len(labels)
        self._row(labels, widths, styles, tint=TINT, is_text=True)
        self._row([""] * len(labels), widths, styles, least=WRITING_HEIGHT + 6)
        self.y += GAP

    def _specimens(self) -> None:
        headers = [*SPECIMEN_HEADERS, *SPECIMEN_HEADERS]
        widths = [share * self.width for share in (0.185, 0.185, 0.13)] * 2
        styles = [HEADER] * len(headers)
        self._row(headers, widths, styles, tint=TINT, is_text=True)
        for _ in range(SPECIMEN_ROWS):
            self._row([""] * len(headers), widths, styles, least=WRITING_HEIGHT)
        self.y += GAP
