"""A chart as a picture, always in the light theme.

pyqtgraph draws only on the window's thread. A `Drawing` keeps its strokes and words, which any thread can replay.
"""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFont, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator

from core import __version__
from core.figures.figure import Chart
from core.figures.style import LETTER_UNITS, PictureStyle
from gui.charts.chart_view import ChartView
from gui.theme import LIGHT

FAMILIES = ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"]
"""Those that journals ask for, and that other programs have when they open an SVG file."""
_SVG_DPI = 720


class Drawing(NamedTuple):
    strokes: QPicture
    size: QSize

    def replay(self, painter: QPainter, scale: float) -> None:
        """With `scale` of the painter's units to each of the drawing's."""
        device = painter.device()
        painter.save()
        # Qt enlarges a drawing by the ratio of the two resolutions, which is undone here.
        across = scale * self.strokes.logicalDpiX() / device.logicalDpiX()
        down = scale * self.strokes.logicalDpiY() / device.logicalDpiY()
        painter.scale(across, down)
        painter.drawPicture(0, 0, self.strokes)
        painter.restore()


def chart_drawing(chart: Chart, size: QSize, font: QFont) -> Drawing:
    view = ChartView(LIGHT, font)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(size)
    view.show()
    view.show_chart(chart)
    view.plot.layout.activate()
    # Every mark is cut to the axes already, and other programs misread a clipping region.
    view.plot.vb.setFlag(view.plot.vb.GraphicsItemFlag.ItemClipsChildrenToShape, False)
    view.scene().prepareForPaint()
    for item in view.scene().items():
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, {"antialias": True})
    strokes = QPicture()
    with QPainter(strokes) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        whole = QRectF(0, 0, size.width(), size.height())
        view.scene().render(painter, whole, whole)
    view.hide()
    view.deleteLater()
    return Drawing(strokes, size)


def styled_drawing(chart: Chart, style: PictureStyle) -> Drawing:
    font = QFont(FAMILIES)
    font.setPixelSize(LETTER_UNITS)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    chart = style.applied_to(chart)
    return chart_drawing(chart, QSize(*style.size_of(chart)), font)


def picture_image(drawing: Drawing, style: PictureStyle) -> QImage:
    scale = style.points_per_unit(drawing.size.width()) * style.dpi / 72
    image = QImage(drawing.size * scale, QImage.Format.Format_RGB32)
    _paint(drawing, image, scale)
    image.setDotsPerMeterX(round(style.dpi / 0.0254))
    image.setDotsPerMeterY(round(style.dpi / 0.0254))
    return image


def picture_bytes(drawing: Drawing, style: PictureStyle, suffix: str) -> bytes:
    """`suffix` is .png, .svg or .pdf."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    _WRITERS[suffix](drawing, style, buffer)
    return bytes(buffer.data().data())


def picture_files(path: str, drawing: Drawing, style: PictureStyle) -> dict[str, bytes]:
    """The drawing in every format, by `path` with the suffix."""
    return {path + suffix: picture_bytes(drawing, style, suffix) for suffix in _WRITERS}


def _write_png(drawing: Drawing, style: PictureStyle, buffer: QBuffer) -> None:
    picture_image(drawing, style).save(buffer, "PNG", 80)  # type: ignore[call-overload]


def _write_svg(drawing: Drawing, style: PictureStyle, buffer: QBuffer) -> None:
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setTitle("Chart")
    generator.setDescription(f"Drawn by Chlorcast {__version__}")
    # The size and the resolution give only the millimetres. What is drawn is in the units of the view box.
    generator.setResolution(_SVG_DPI)
    generator.setSize(drawing.size * (style.points_per_unit(drawing.size.width()) * _SVG_DPI / 72))
    generator.setViewBox(QRectF(0, 0, drawing.size.width(), drawing.size.height()))
    _paint(drawing, generator, 1)


def _write_pdf(drawing: Drawing, style: PictureStyle, buffer: QBuffer) -> None:
    writer = QPdfWriter(buffer)
    writer.setCreator(f"Chlorcast {__version__}")
    points = QSizeF(drawing.size) * style.points_per_unit(drawing.size.width())
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    _paint(drawing, writer, style.points_per_unit(drawing.size.width()) * writer.resolution() / 72)


_WRITERS: dict[str, Callable[[Drawing, PictureStyle, QBuffer], None]] = {
    ".png": _write_png,
    ".svg": _write_svg,
    ".pdf": _write_pdf,
}


def _paint(drawing: Drawing, device: QPaintDevice, scale: float) -> None:
    with QPainter(device) as painter:
        size = QSizeF(drawing.size) * scale
        painter.fillRect(QRectF(0, 0, size.width() + 1, size.height() + 1), Qt.GlobalColor.white)
        drawing.replay(painter, scale)
