"""A chart as a picture, always in the light theme. pyqtgraph draws only on the window's thread."""

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QImage, QPaintDevice, QPainter, QPicture
from PySide6.QtSvg import QSvgGenerator

from core.figures.figure import Chart
from gui.charts.chart_view import ChartView
from gui.theme import LIGHT

SIZE = QSize(760, 460)


def chart_image(chart: Chart, size: QSize = SIZE, scale: float = 3) -> QImage:
    """Laid out at `size`, with `scale` pixels to each unit of it."""
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    _paint(chart, image, size, scale)
    return image


def chart_drawing(chart: Chart, size: QSize, font: QFont) -> QPicture:
    """The strokes and words themselves, which any thread can replay, and which stay sharp at any size."""
    drawing = QPicture()
    _paint(chart, drawing, size, 1, font)
    return drawing


def png_bytes(chart: Chart) -> bytes:
    buffer = QBuffer()
    chart_image(chart).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_bytes(chart: Chart) -> bytes:
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(SIZE)
    generator.setViewBox(QRect(0, 0, SIZE.width(), SIZE.height()))
    _paint(chart, generator, SIZE, 1)
    return bytes(buffer.data().data())


def _paint(chart: Chart, device: QPaintDevice, size: QSize, scale: float, font: QFont | None = None) -> None:
    view = ChartView(LIGHT, font)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(size)
    view.show()
    view.show_chart(chart)
    view.plot.layout.activate()
    view.scene().prepareForPaint()
    for item in view.scene().items():
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, {"antialias": True})
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.scale(scale, scale)
        whole = QRectF(0, 0, size.width(), size.height())
        view.scene().render(painter, whole, whole)
    view.hide()
    view.deleteLater()
