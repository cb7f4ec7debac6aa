"""Draws an SVG into a Windows icon: `icon.py DRAWING.svg ICON.ico`. Qt's own writer stores only one size."""

import struct
import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader, QImageWriter

SIZES = (16, 20, 24, 32, 40, 48, 64, 256)


def _png(drawing: Path, size: int) -> bytes:
    reader, buffer = QImageReader(str(drawing)), QBuffer()
    reader.setScaledSize(QSize(size, size))
    if not QImageWriter(buffer, b"png").write(reader.read()):
        sys.exit(f"{drawing} could not be drawn: {reader.errorString()}")
    return bytes(buffer.data().data())


def icon_bytes(drawing: Path) -> bytes:
    pictures = [_png(drawing, size) for size in SIZES]
    directory, offset = struct.pack("<3H", 0, 1, len(SIZES)), 6 + 16 * len(SIZES)
    for size, picture in zip(SIZES, pictures, strict=True):
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    return directory + b"".join(pictures)


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(icon_bytes(Path(sys.argv[1])))
