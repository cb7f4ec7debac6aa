"""Deals a report's pieces onto pages and writes the PDF. This may run on any thread.

The pages are set piece by piece, and not by QTextDocument, which holds Python's lock while it lays out a long table,
so that the window would freeze.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter

from core import __version__
from core.common.monitor import SILENT, Monitor
from core.export.marks import INTERNAL
from core.export.report.document import INTERNAL_REASON, Callout, Report
from core.figures.figure import Chart
from gui.charts.pictures import Drawing
from gui.report import page_frame
from gui.report.blocks import Flow
from gui.report.typesetting import FINENESS, PageBox, Picture, Piece, Typesetter, Words

SIDE = 54
TOP = 56
BOTTOM = 58
RESOLUTION = 108
BASELINE = 1.02
MOST_PREVIEWED = 3

Page = list[tuple[float, Piece]]
"""Each piece with its distance from the top of the text."""


def paginate(pieces: Sequence[Piece], height: float, first_height: float) -> list[Page]:
    pages: list[Page] = [[]]
    y = 0.0
    for place, (piece, needed) in enumerate(zip(pieces, _kept_heights(pieces), strict=True)):
        room = height if len(pages) > 1 else first_height
        # Pieces that are tied together move as one, unless they would not fit on any page.
        is_tied = place > 0 and pieces[place - 1].keep
        if pages[-1] and y + piece.gap + (piece.height if is_tied or needed > height else needed) > room:
            pages.append([(0, piece.header)] if piece.header else [])
            y = piece.header.height if piece.header else 0
        y += piece.gap if pages[-1] else 0
        pages[-1].append((y, piece))
        y += piece.height
    return pages


def _kept_heights(pieces: Sequence[Piece]) -> Iterator[float]:
    """The height of each piece together with those that it is tied to."""
    heights = []
    below = 0.0
    for piece in reversed(pieces):
        heights.append(piece.height + (below if piece.keep else 0))
        below = heights[-1] + piece.gap
    return reversed(heights)


def lay_out(report: Report, drawn: Mapping[Chart, Drawing], monitor: Monitor) -> tuple[Typesetter, list[Page]]:
    """The pages, with their heads, feet and the lines to sign."""
    paper = _paper(report).sizePoints()
    setter = Typesetter(paper.width() - 2 * SIDE)
    height = paper.height() - TOP - BOTTOM
    signatures = page_frame.sign_off(setter, report)
    above_signatures = height - signatures.height
    flow = Flow(setter, drawn, monitor)
    answer, *others = flow.sections(report)
    opening = [page_frame.letterhead(setter, report)]
    if report.is_internal:
        opening.append(flow.callout(Callout("warning", f"{INTERNAL}.", INTERNAL_REASON)))
    opening += answer
    rest = [piece for section in others for piece in section]
    # Every page of a client report is signed. Of the technical report only the first is, and holds the answer alone.
    later_height = height if report.is_internal else above_signatures
    pages = paginate(opening, later_height, above_signatures)
    if len(pages) > 1:
        pages = paginate(opening + rest, later_height, above_signatures)
    elif rest:
        pages += paginate(rest, later_height, later_height)
    for number, page in enumerate(pages, 1):
        if number > 1:
            page.insert(0, (-24, page_frame.running_head(setter, report)))
        if number == 1 or not report.is_internal:
            page.append((above_signatures, signatures))
        page.append((height + 12, page_frame.foot(setter, report, number, len(pages))))
    return setter, pages


def page_images(
    report: Report, drawn: Mapping[Chart, Drawing], width: int, monitor: Monitor
) -> tuple[list[QImage], int]:
    """The first pages as the PDF will have them, `width` pixels wide, and the number of all its pages."""
    setter, pages = lay_out(report, drawn, monitor)
    paper = _paper(report).sizePoints()
    scale = width / paper.width()
    images = []
    for page in pages[:MOST_PREVIEWED]:
        monitor.check()
        image = QImage(width, round(scale * paper.height()), QImage.Format.Format_RGB32)
        image.fill(QColor("white"))
        with QPainter(image) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            for y, piece in page:
                paint(painter, setter, piece, TOP + y, 72 * scale)
        images.append(image)
    return images, len(pages)


def _paper(report: Report) -> QPageSize:
    return QPageSize(QPageSize.PageSizeId[report.settings.paper])


def pdf_bytes(report: Report, drawn: Mapping[Chart, Drawing], monitor: Monitor = SILENT) -> bytes:
    setter, pages = lay_out(report, drawn, monitor)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(_paper(report))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(RESOLUTION)
    writer.setTitle(" · ".join(filter(None, (report.title, report.settings.project))))
    writer.setAuthor(report.settings.author)
    writer.setCreator(f"Chlorcast {__version__}")
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for number, page in enumerate(pages, 1):
            monitor.progress(number / len(pages))
            if number > 1:
                writer.newPage()
            for y, piece in page:
                paint(painter, setter, piece, TOP + y)
    return with_plain_letters(bytes(buffer.data().data()))


def with_plain_letters(pdf: bytes) -> bytes:
    """Make text copy and search as it reads.

    Qt names a glyph by the first character that has it: a tab for a space, and a Kangxi radical for some Chinese
    characters. Each is replaced by a code of the same length, so nothing in the file moves.
    """

    def plain(code: re.Match[bytes]) -> bytes:
        letter = chr(int(code[1], 16))
        return b"<%04X>" % ord(" " if letter == "\t" else unicodedata.normalize("NFKC", letter))

    table = rb"(?<=beginbfrange\n<0000> <0000> <0000>\n).*?endbfrange"
    lists = re.compile(rb"\[[^\]]*\]")
    odd = re.compile(rb"<(0009|2F[0-9A-D][0-9A-F])>")
    return re.sub(
        table, lambda found: lists.sub(lambda codes: odd.sub(plain, codes[0]), found[0]), pdf, flags=re.DOTALL
    )


def paint(painter: QPainter, setter: Typesetter, piece: Piece, top: float, resolution: float = RESOLUTION) -> None:
    painter.resetTransform()
    painter.scale(*[resolution / 72 / FINENESS] * 2)
    style = None
    for mark in piece.marks:
        corner = QPointF((SIDE + mark.x) * FINENESS, (top + mark.y) * FINENESS)
        if isinstance(mark, Words):
            if mark.style != style:
                style = mark.style
                painter.setFont(setter.font(style))
                painter.setPen(QColor(style.colour))
            painter.drawText(QPointF(corner.x(), corner.y() + BASELINE * mark.style.size * FINENESS), mark.text)
        elif isinstance(mark, PageBox):
            area = QRectF(corner.x(), corner.y(), mark.width * FINENESS, mark.height * FINENESS)
            painter.fillRect(area, QColor(mark.colour))
        else:
            _paint_picture(painter, mark, corner)


def _paint_picture(painter: QPainter, picture: Picture, corner: QPointF) -> None:
    painter.save()
    painter.translate(corner)
    painter.scale(*[picture.scale * FINENESS] * 2)
    if isinstance(picture.content, QImage):
        painter.drawImage(0, 0, picture.content)
    else:
        picture.content.replay(painter, 1)
    painter.restore()
