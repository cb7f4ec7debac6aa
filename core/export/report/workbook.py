"""A report as a workbook: its words on the first sheet, and each table and chart on a sheet of its own."""

import io
from typing import Any

from core.common.errors import InputError
from core.export.marks import INTERNAL
from core.export.report.chart_sheets import chart_sheet
from core.export.report.document import INTERNAL_REASON, SIGNATURES, Block, Callout, Heading, Pair, Report, SmallPrint
from core.export.spreadsheet import ACCENT, MUTED, TINT, TITLE, WARNING_TINT, Book, height_of
from core.figures.figure import Chart, Table

LABEL_WIDTH = 24
TEXT_WIDTH = 80
LOGO_PIXELS = (240, 64)


def workbook_bytes(report: Report) -> bytes:
    settings = report.settings
    book = Book(report.title, settings.paper, report.marks)
    front = _Front(book)
    if report.is_internal:
        front.line(f"{INTERNAL}. {INTERNAL_REASON}", bold=True, bg_color=WARNING_TINT)
    if settings.logo:
        front.logo(settings.logo)
    if settings.laboratory:
        front.line(settings.laboratory, bold=True)
    front.line(report.title, height=26, **TITLE)
    for name, value in report.facts:
        front.pair(name, value)
    front.line(report.notice, bold=True)
    for section in report.sections:
        front.line(section.title, height=34, bold=True, font_size=13, font_color=ACCENT, bottom=1, valign="bottom")
        for block in section.blocks:
            front.block(block)
    front.row += 1
    for name in SIGNATURES:
        front.pair(f"{name}, date", "", height=32, bottom=1)
    front.line(report.trace, font_color=MUTED)
    return book.finish()


class _Front:
    """The first sheet, written from the top down."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.sheet = book.sheet("Report")
        self.row = 0
        self.sheet.hide_gridlines(2)
        self.sheet.set_column(0, 0, LABEL_WIDTH)
        self.sheet.set_column(1, 1, TEXT_WIDTH)

    def logo(self, picture: bytes) -> None:
        from xlsxwriter.image import Image

        try:
            image = Image(io.BytesIO(picture))
            width = image.width * 96 / image.x_dpi
            height = image.height * 96 / image.y_dpi
            scale = min(LOGO_PIXELS[0] / width, LOGO_PIXELS[1] / height)
        except Exception as error:
            raise InputError("The logo is not a PNG or JPEG picture that can be read.") from error
        self.sheet.set_row_pixels(self.row, LOGO_PIXELS[1] + 8)
        self.sheet.insert_image(self.row, 0, image, {"x_scale": scale, "y_scale": scale, "description": "Logo"})
        self.row += 1

    def line(self, text: str, height: float = 0, **style: Any) -> None:
        style = {"text_wrap": True, "valign": "vcenter"} | style
        self.sheet.merge_range(self.row, 0, self.row, 1, "", self.book.style(**style))
        self.book.put(self.sheet, self.row, 0, text, **style)
        self._next(max(height, height_of(text, LABEL_WIDTH + TEXT_WIDTH) + 6))

    def pair(self, name: str, value: str, height: float = 0, **style: Any) -> None:
        self.book.put(self.sheet, self.row, 0, name, font_color=MUTED, valign="bottom" if height else "top")
        self.book.put(self.sheet, self.row, 1, value, text_wrap=True, **style)
        self._next(max(height, height_of(value, TEXT_WIDTH)))

    def block(self, block: Block) -> None:
        match block:
            case str():
                self.line(block)
            case Heading():
                self.line(block.text, bold=True)
            case SmallPrint():
                self.line(block.text, font_color=MUTED)
            case Callout(kind="answer"):
                self.line(block.lead, height=28, bold=True, font_size=13, bg_color=TINT)
                if block.text:
                    self.line(block.text, bg_color=TINT)
            case Callout():
                self.line(f"{block.lead} {block.text}", bg_color=WARNING_TINT)
            case Table():
                self._link(block, self.book.table(block))
            case Chart():
                if sheet := chart_sheet(self.book, block):
                    self._link(block, sheet)
            case Pair():
                for chart in block.charts:
                    self.block(chart)

    def _link(self, figure: Chart | Table, sheet: Any) -> None:
        words = f"{figure.title.rstrip('?')}. {figure.caption}".strip()
        self.book.put(self.sheet, self.row, 1, words, text_wrap=True)
        link = self.book.style(font_color=ACCENT, underline=1)
        self.sheet.write_url(self.row, 0, f"internal:'{sheet.name}'!A1", link, "Go to the sheet")
        self._next(height_of(words, TEXT_WIDTH) + 3)

    def _next(self, height: float) -> None:
        self.sheet.set_row(self.row, height)
        self.row += 1
