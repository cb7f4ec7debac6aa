"""The window's frame. It imports nothing heavy, so it can be on the screen while the rest loads."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from gui.preferences import preferences
from gui.start_screen import ICON, StartScreen
from gui.widgets.notice_bar import NoticeBar

MENUS = ("&File", "&Edit", "&View", "&Tools", "&Help")


class Frame(QMainWindow):
    """`may_close` is asked before the window closes."""

    file_dropped = Signal(object)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Chlorcast")
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(ICON))
        self.may_close: Callable[[], bool] = lambda: True
        bar = NoticeBar()
        self.notice = bar.notice
        self.start_screen = StartScreen()
        self.pages = QStackedWidget()
        self.pages.addWidget(self.start_screen)
        self.menus = {title.replace("&", ""): self.menuBar().addMenu(title) for title in MENUS}
        self.setStatusBar(bar)
        self.setCentralWidget(self.pages)
        remembered = preferences().value("geometry")
        if not (isinstance(remembered, QByteArray) and self.restoreGeometry(remembered)):
            room = self.screen().availableSize()
            self.resize(min(1366, room.width() - 20), min(860, room.height() - 50))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()[:1]))

    def dropEvent(self, event: QDropEvent) -> None:
        self.file_dropped.emit(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.may_close())
        if event.isAccepted():
            preferences().setValue("geometry", self.saveGeometry())
            self.hide()
            self.closed.emit()
