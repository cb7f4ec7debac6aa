"""The manual, read from the pages that ship with the program."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCharFormat, QTextCursor, QTextDocument, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidgetItem, QTextBrowser, QWidget

from gui.theme import theme
from gui.widgets.basics import column, quietly, row, side_list, size_dialog
from gui.workspace import Workspace
from resources import RESOURCES

PICTURE_WIDTH = 720
HEADING_SPACE = 16
PARTS = {
    "Tasks": (
        "walk-through",
        "workbooks",
        "preparing-data",
        "reading-results",
        "few-tests",
        "specifications",
        "predicting",
        "early-results",
        "design",
        "next-tests",
        "batch-ticket",
        "reports",
        "tracking",
        "service-life",
        "test-calculators",
        "sharing",
        "publishing",
    ),
    "Reference": (
        "glossary",
        "window",
        "import-rules",
        "command-line",
        "file-formats",
        "installing",
    ),
    "Methods": (
        "prediction-methods",
        "auto-model",
        "design-methods",
        "tracking-methods",
        "service-life-methods",
        "methods",
        "performance",
        "architecture",
    ),
}
PAGES = tuple(name for names in PARTS.values() for name in names)


def manual_folder() -> Path:
    """Packages carry the pages inside `resources`; a checkout has them in `docs`."""
    packaged = RESOURCES / "manual"
    return packaged if packaged.is_dir() else RESOURCES.parent / "docs"


def anchor_of(heading: str) -> str:
    """What a link calls a heading, by GitHub's rule, so that the pages work there too."""
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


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
        self.contents = side_list("Contents", 240)
        self._items: dict[str, QListWidgetItem] = {}
        for title, names in PARTS.items():
            self._list_part(title, names)
        self.search = QLineEdit(placeholderText="Find on this page")
        self.search.setFixedWidth(240)
        self.search.returnPressed.connect(self._find)
        self.page = _ManualPage(openExternalLinks=True)
        self.page.sourceChanged.connect(self._shown)
        self.contents.currentItemChanged.connect(lambda item: self.page.setSource(item.data(Qt.ItemDataRole.UserRole)))
        self.contents.setCurrentItem(self._items[PAGES[0]])
        self.setLayout(row(column(self.contents, self.search), (self.page, 1), margin=10))

    def _list_part(self, title: str, names: tuple[str, ...]) -> None:
        heading = QListWidgetItem(title, self.contents)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        font = heading.font()
        font.setBold(True)
        font.setCapitalization(font.Capitalization.AllUppercase)
        heading.setFont(font)
        for name in names:
            path = manual_folder() / f"{name}.md"
            first_line = path.read_text(encoding="utf-8").partition("\n")[0]
            self._items[name] = QListWidgetItem(first_line.lstrip("# "), self.contents)
            self._items[name].setData(Qt.ItemDataRole.UserRole, QUrl.fromLocalFile(path))

    def _shown(self, source: QUrl) -> None:
        with quietly(self.contents):
            self.contents.setCurrentItem(self._items[Path(source.fileName()).stem])
        # Qt lays a long page out in steps, and loses paragraphs if a format changes between two of them.
        document = self.page.document()
        document.setLayoutEnabled(False)
        self._rule_tables()
        self._mark_headings()
        document.setLayoutEnabled(True)
        self.page.scrollToAnchor(source.fragment())

    def _mark_headings(self) -> None:
        """Qt's Markdown reader gives headings no anchors, and no space above them."""
        block = self.page.document().begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                anchor = QTextCharFormat()
                anchor.setAnchor(True)
                anchor.setAnchorNames([anchor_of(block.text())])
                cursor = QTextCursor(block)
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(anchor)
                spacing = block.blockFormat()
                spacing.setTopMargin(HEADING_SPACE)
                cursor.setBlockFormat(spacing)
            block = block.next()

    def _rule_tables(self) -> None:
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
