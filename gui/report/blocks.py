"""The sections of a report as a run of pieces, with its tables and figures numbered."""

from collections.abc import Mapping, Sequence
from itertools import count

from core.common.monitor import Monitor
from core.export.report.document import Block, Callout, Heading, Pair, Report, SmallPrint
from core.figures.figure import Chart, Table
from gui.report.charts import FULL_WIDTH, Drawing
from gui.report.tables import table_pieces
from gui.report.typesetting import BODY, CAPTION, SMALL, STRONG, Mark, PageBox, Picture, Piece, Style, Typesetter
from gui.theme import LIGHT

SECTION = Style(13, True, LIGHT.accent)
HEADING = Style(10.5, True)
ANSWER = Style(15, True)
WARNING_EDGE = "#c98a00"


class Flow:
    def __init__(self, setter: Typesetter, drawn: Mapping[Chart, Drawing], monitor: Monitor) -> None:
        self._setter = setter
        self._drawn = drawn
        self._monitor = monitor
        self._tables = count(1)
        self._figures = count(1)

    def sections(self, report: Report) -> list[list[Piece]]:
        """A client report is short, so its sections are not numbered, and its answer needs no heading."""
        sections = []
        for place, section in enumerate(report.sections, 1):
            title = f"{place}  {section.title}" if report.is_internal else section.title
            heading = self._setter.paragraph(title, SECTION, 20 if place > 1 else 10, keep=True)
            pieces = [piece for block in section.blocks for piece in self._pieces(block)]
            opens_with_answer = place == 1 and not report.is_internal and isinstance(section.blocks[0], Callout)
            sections.append(pieces if opens_with_answer else heading + pieces)
        return sections

    def _pieces(self, block: Block) -> list[Piece]:
        match block:
            case str():
                return self._setter.paragraph(block, BODY, 6)
            case Heading():
                return self._setter.paragraph(block.text, HEADING, 10, keep=True)
            case SmallPrint():
                return self._setter.paragraph(block.text, SMALL, 5)
            case Callout():
                return [self.callout(block)]
            case Table():
                return table_pieces(self._setter, block, f"Table {next(self._tables)}", self._monitor)
            case Chart():
                return [self._charts([block])]
            case Pair():
                return [self._charts(block.charts)]

    def callout(self, callout: Callout) -> Piece:
        setter = self._setter
        is_answer = callout.kind == "answer"
        pad = 8 if is_answer else 5
        lead = setter.block(callout.lead, ANSWER if is_answer else STRONG, 12, pad, setter.width - 20)
        text = setter.block(callout.text, BODY, 12, lead.height, setter.width - 20)
        height = text.height + pad
        if is_answer:
            fill = LIGHT.tint
            edge = LIGHT.accent
        else:
            fill = LIGHT.warning_tint
            edge = WARNING_EDGE
        boxes = [PageBox(0, 0, setter.width, height, fill), PageBox(0, 0, 3, height, edge)]
        return Piece(height, [*boxes, *lead.marks, *text.marks], gap=6)

    def _charts(self, charts: Sequence[Chart]) -> Piece:
        """Side by side, each under its title and caption."""
        setter = self._setter
        scale = self._setter.width / FULL_WIDTH
        marks: list[Mark] = []
        places = []
        top = 0.0
        for place, chart in enumerate(charts):
            width = self._drawn[chart].size.width() * scale
            places.append(x := place * (setter.width - width))
            title = setter.block(f"Figure {next(self._figures)}. {chart.title}".strip(), CAPTION, x, 0, width)
            caption = setter.block(chart.caption, SMALL, x, title.height + 1, width)
            marks += [*title.marks, *caption.marks]
            top = max(top, caption.height + 2)
        marks += [Picture(x, top, scale, self._drawn[chart]) for x, chart in zip(places, charts, strict=True)]
        return Piece(top + max(self._drawn[chart].size.height() for chart in charts) * scale, marks, gap=12)
