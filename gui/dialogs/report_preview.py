"""The pages of a client report, as they will be printed."""

from collections.abc import Collection

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from core.common.errors import InputError
from core.common.formatting import count
from core.export.report.document import Report
from core.export.report.settings import ReportSettings
from core.project.reported_mixes import MixKey
from core.project.reporting import client_report
from gui.report.pdf import page_images
from gui.report.saving import Drawn, draw_charts
from gui.widgets.basics import STRETCH, column, empty, label, scrolling
from gui.workspace import Workspace

LANE = "report preview"
PAGE_WIDTH = 590
PAUSE_MS = 200


class ReportPreview(QWidget):
    """`pages` are the pictures on show."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._wanted: tuple[ReportSettings, Collection[MixKey]] | None = None
        self.pages: list[QImage] = []
        self.status = label(role="muted", wrap=True)
        self._pages_place = column(spacing=10)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._build)
        area = scrolling(column(self._pages_place, STRETCH))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.status, (area, 1), spacing=4))
        self.setFixedWidth(PAGE_WIDTH + 20)

    def follow(self, settings: ReportSettings, chosen: Collection[MixKey]) -> None:
        """After a pause, so that typing does not lay out a report for each key."""
        self.stop()
        self._wanted = (settings, chosen)
        self.status.setText("Preview: working…")
        self._pause.start(PAUSE_MS if self.pages else 0)

    def say(self, words: str) -> None:
        """In place of the pages."""
        self.stop()
        self._show_pages([])
        self.status.setText(words)

    def stop(self) -> None:
        self._pause.stop()
        self._workspace.jobs.stop(LANE)

    def _build(self) -> None:
        assert self._wanted is not None
        settings, chosen = self._wanted
        project = self._workspace.project
        state = project.state.model_copy(update={"report": settings})
        prepared = project.prepared
        jobs = self._workspace.jobs
        width = round(PAGE_WIDTH * self.devicePixelRatioF())

        def paint(report: Report, drawn: Drawn) -> None:
            jobs.start(LANE, lambda monitor: page_images(report, drawn, width, monitor), self._show, failed=self._fail)

        def draw(report: Report) -> None:
            draw_charts(report, lambda step: jobs.start(LANE, lambda _: None, lambda _: step()), paint)

        jobs.start(LANE, lambda monitor: client_report(state, prepared, monitor, chosen), draw, failed=self._fail)

    def _show(self, found: tuple[list[QImage], int]) -> None:
        images, total = found
        self._show_pages(images)
        shown = f", of which the first {len(images)} are shown" if total > len(images) else ""
        self.status.setText(f"Preview: {count(total, 'page')}{shown}.")

    def _show_pages(self, images: list[QImage]) -> None:
        self.pages = images
        empty(self._pages_place)
        for image in images:
            picture = QPixmap.fromImage(image)
            picture.setDevicePixelRatio(image.width() / PAGE_WIDTH)
            page = QLabel()
            page.setPixmap(picture)
            self._pages_place.addWidget(page)

    def _fail(self, error: Exception) -> None:
        self.say(str(error))
        if not isinstance(error, InputError):
            self._workspace.report(error)
