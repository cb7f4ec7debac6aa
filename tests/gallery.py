"""Takes a picture of every tab, dialog and empty state, and lays them out as contact sheets.

python -m tests.gallery FOLDER [--screens 125] [--themes dark] [--only Results]

To add a picture, add a line to one of the lists in tests/gui/scenes.py. The test of what fits a laptop reads them too.
"""

import argparse
import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

# By scale in percent, the inside of a maximised window: 1366 × 768 at 100 and 125, and 2560 × 1440 at 200.
SCREENS = {100: (1366, 697), 125: (1093, 545), 200: (1280, 650)}
THEMES = ("light", "dark")
COLUMNS = 2
ON_A_SHEET = 6
CAPTION_HEIGHT = 26


def contact_sheet(pictures):
    """Of (caption, image) pairs, pixel for pixel."""
    from PySide6.QtGui import QColor, QImage, QPainter

    width = max(image.width() for _, image in pictures) + 12
    height = max(image.height() for _, image in pictures) + CAPTION_HEIGHT + 6
    sheet = QImage(COLUMNS * width, -(-len(pictures) // COLUMNS) * height, QImage.Format.Format_RGB32)
    sheet.fill(QColor("#70757c"))
    with QPainter(sheet) as painter:
        font = painter.font()
        font.setPixelSize(17)
        painter.setFont(font)
        painter.setPen(QColor("white"))
        for place, (caption, image) in enumerate(pictures):
            left = place % COLUMNS * width + 6
            top = place // COLUMNS * height + CAPTION_HEIGHT
            image.setDevicePixelRatio(1)
            painter.drawText(left, top - 6, caption)
            painter.drawImage(left, top, image)
    return sheet


def take_pictures(folder, screen, theme, only):
    from core.training.workers import Workers
    from gui.app import make_application
    from gui.driver import Driver
    from gui.frame import Frame
    from gui.theme import apply_theme
    from gui.window import Window
    from tests.gui.scenes import every_scene

    apply_theme(make_application(), theme)
    frame = Frame()
    frame.resize(*SCREENS[screen])
    frame.show()
    user = Driver(Window(frame, Workers(0)))
    pictures = []
    for name, widget in every_scene(user, Path(os.environ["CHLORCAST_HOME"])):
        if only.casefold() in name.casefold():
            pictures.append((f"{name}  ({widget.width()} × {widget.height()})", widget.grab().toImage()))
    frame.may_close = lambda: True
    frame.close()
    for number, start in enumerate(range(0, len(pictures), ON_A_SHEET), 1):
        path = folder / f"{screen}-{theme}-{number}.png"
        contact_sheet(pictures[start : start + ON_A_SHEET]).save(str(path))
        print(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--screens", type=int, nargs="+", choices=SCREENS, default=list(SCREENS))
    parser.add_argument("--themes", nargs="+", choices=THEMES, default=THEMES)
    parser.add_argument("--only", default="", help="only the pictures whose names hold these words")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    runs = list(product(arguments.screens, arguments.themes))
    if len(runs) == 1:
        screen, theme = runs[0]
        with TemporaryDirectory() as home:
            os.environ.update(CHLORCAST_HOME=home, QT_SCALE_FACTOR=str(screen / 100))
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
            take_pictures(arguments.folder, screen, theme, arguments.only)
        return
    # Qt reads the scale once, so each takes a process of its own.
    for screen, theme in runs:
        options = ["--screens", str(screen), "--themes", theme, "--only", arguments.only]
        subprocess.run([sys.executable, "-m", "tests.gallery", str(arguments.folder), *options], check=True)


if __name__ == "__main__":
    main()
