"""The manual, read from the pages that ship with the program."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from gui.theme import theme
from gui.widgets.basics import column, quietly, row, side_list, size_dialog
from gui.workspace import Workspace
from resources import RESOURCES

PICTURE_WIDTH = 720
PAGES = (
    "walk-through",
    "preparing-data",
    "workbooks",
    "reading-results",
    "predicting",
    "design",
    "batch-ticket",
    "tracking",
    "service-life",
    "reports",
    "sharing",
    "auto-model",
    "methods",
    "publishing",
    "performance",
    "file-formats",
    "command-line",
    "installing",
    "architecture",
)


def manual_folder() -> Path:
    """Packages carry the pages inside `resources`; a checkout has them in `docs`."""
    packaged = RESOURCES / "manual"
    return packaged if packaged.is_dir() else RESOURCES.parent / "docs"


class _ManualPage(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        # On Windows, a file's URL has a slash before the drive, so its path is not the file's.
        path = self.source().resolved(QUrl(name)).toLocalFile()
        image = QImage(path)
        density = self.devicePixelRatioF()
        image = image.scaledToWidth(round(PICTURE_WIDTH * density), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(density)
        return image


class ManualDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Chlorcast manual")
        size_dialog(self, 1040, 660)
        self._paths = [manual_folder() / f"{name}.md" for name in PAGES]
        self.contents = side_list("Contents", 240)
        self.contents.addItems(
            [path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for path in self._paths]
        )
        self.search = QLineEdit(placeholderText="Find on this page")
        self.search.setFixedWidth(240)
        self.search.returnPressed.connect(self._find)
        self.page = _ManualPage(openExternalLinks=True)
        self.page.sourceChanged.connect(self._shown)
        self.contents.currentRowChanged.connect(
            lambda place: self.page.setSource(QUrl.fromLocalFile(self._paths[place]))
        )
        self.contents.setCurrentRow(0)
        self.setLayout(row(column(self.contents, self.search), (self.page, 1), margin=10))

    def _shown(self, source: QUrl) -> None:
        names = [path.name for path in self._paths]
        with quietly(self.contents):
            self.contents.setCurrentRow(names.index(source.fileName()) if source.fileName() in names else -1)
        document = self.page.document()
        document.setDocumentMargin(16)
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                style = table.format()
                style.setBorder(1)
                style.setBorderCollapse(True)
                style.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                style.setBorderBrush(theme().colour("border"))
                style.setCellPadding(4)
                table.setFormat(style)

    def _find(self) -> None:
        if not self.page.find(self.search.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.search.text())
