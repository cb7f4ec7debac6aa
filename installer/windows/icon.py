"""Draws an SVG as a Windows icon and as the installer's side panel: `icon.py DRAWING.svg FOLDER`."""

import struct
import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImage, QImageReader, QImageWriter, QPainter

SIZES = (16, 20, 24, 32, 40, 48, 64, 256)


def _png(drawing: Path, size: int) -> bytes:
    reader = QImageReader(str(drawing))
    buffer = QBuffer()
    reader.setScaledSize(QSize(size, size))
    if not QImageWriter(buffer, b"png").write(reader.read()):
        sys.exit(f"{drawing} could not be drawn: {reader.errorString()}")
    return bytes(buffer.data().data())


def side_panel(drawing: Path) -> QImage:
    """Twice the size of the installer's own, for dense screens."""
    panel = QImage(328, 628, QImage.Format.Format_RGB32)
    panel.fill("#e1eef8")
    with QPainter(panel) as painter:
        painter.drawImage(68, 70, QImage.fromData(_png(drawing, 192)))
    return panel


def icon_bytes(drawing: Path) -> bytes:
    """Qt's own writer stores only one size."""
    pictures = [_png(drawing, size) for size in SIZES]
    directory = struct.pack("<3H", 0, 1, len(SIZES))
    offset = 6 + 16 * len(SIZES)
    for size, picture in zip(SIZES, pictures, strict=True):
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    return directory + b"".join(pictures)


if __name__ == "__main__":
    source, folder = map(Path, sys.argv[1:])
    (folder / "chlorcast.ico").write_bytes(icon_bytes(source))
    side_panel(source).save(str(folder / "panel.bmp"))
