"""Measures and wraps plain text, and the marks that a page is made of. Lengths are in points."""

from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontMetricsF, QImage, QTextLayout, QTextOption

from gui.charts.pictures import Drawing
from gui.theme import LIGHT

FAMILIES = ["Segoe UI", "Helvetica Neue", "Liberation Sans", "Arial", "DejaVu Sans"]
FINENESS = 10
"""Text is measured and drawn at so many pixels to the point, so that no letter's place is rounded."""


class Style(NamedTuple):
    size: float
    bold: bool = False
    colour: str = LIGHT.ink

    @property
    def leading(self) -> float:
        return 1.36 * self.size


BODY = Style(9.5)
STRONG = Style(9.5, bold=True)
SMALL = Style(8, colour=LIGHT.muted)
CAPTION = Style(9, bold=True)


class Words(NamedTuple):
    """One line. `y` is the top of the line."""

    x: float
    y: float
    text: str
    style: Style


class PageBox(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str


class Picture(NamedTuple):
    """A drawing is replayed at `scale` points to its unit; an image is shown at `scale` points to its pixel."""

    x: float
    y: float
    scale: float
    content: Drawing | QImage


Mark = Words | PageBox | Picture


@dataclass(eq=False)
class Piece:
    """A strip across the page, which is never split. Its marks are placed from its top left corner.

    Attributes
    ----------
    gap
        The space above it, except at the top of a page.
    keep
        It stays on the same page as the next piece.
    header
        What to repeat above it if it begins a page.
    """

    height: float
    marks: list[Mark] = field(default_factory=list)
    gap: float = 0
    keep: bool = False
    header: "Piece | None" = None


def report_font(pixels: int, bold: bool = False) -> QFont:
    font = QFont(FAMILIES)
    font.setPixelSize(pixels)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A ligature would be searched for and copied as one odd letter.
    font.setFeature(QFont.Tag("liga"), 0)
    return font


class Typesetter:
    """Make one on the thread that uses it. `width` is that of the text on a page."""

    def __init__(self, width: float) -> None:
        self.width = width
        self._fonts: dict[Style, tuple[QFont, QFontMetricsF]] = {}
        self._widths: dict[tuple[str, Style], float] = {}

    def font(self, style: Style) -> QFont:
        if style not in self._fonts:
            font = report_font(round(style.size * FINENESS), style.bold)
            self._fonts[style] = font, QFontMetricsF(font)
        return self._fonts[style][0]

    def measure(self, text: str, style: Style) -> float:
        if (text, style) not in self._widths:
            self.font(style)
            self._widths[text, style] = self._fonts[style][1].horizontalAdvance(text) / FINENESS
        return self._widths[text, style]

    def wrap(self, text: str, style: Style, width: float, most: int | None = None) -> list[str]:
        """Text beyond `most` lines is cut, with a mark that says so."""
        lines = []
        for paragraph in text.replace("\t", " ").splitlines():
            fits = self.measure(paragraph, style) <= width + 0.01
            lines += [paragraph] if fits else self._break(paragraph, style, width)
        if most is None or len(lines) <= most:
            return lines
        return [*lines[: most - 1], lines[most - 1][:-2] + "…"]

    def block(self, text: str, style: Style, x: float, y: float, width: float, most: int | None = None) -> Piece:
        """Wrapped text. The piece's height reaches to its foot."""
        lines = self.wrap(text, style, width, most)
        marks: list[Mark] = [Words(x, y + place * style.leading, line, style) for place, line in enumerate(lines)]
        return Piece(y + len(lines) * style.leading, marks)

    def paragraph(self, text: str, style: Style, gap: float, keep: bool = False) -> list[Piece]:
        """A piece for each line. A page never ends after the first, or before the last."""
        lines = self.wrap(text, style, self.width)
        derived_columns = {0, len(lines) - 2} if len(lines) > 1 else set()
        return [
            Piece(style.leading, [Words(0, 0, line, style)], 0 if place else gap, keep or place in derived_columns)
            for place, line in enumerate(lines)
        ]

    def _break(self, text: str, style: Style, width: float) -> list[str]:
        layout = QTextLayout(text, self.font(style))
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        units, lines = text.encode("utf-16-le", "replace"), []  # Qt counts in these.
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width * FINENESS)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le", "replace").rstrip())
        layout.endLayout()
        return lines
