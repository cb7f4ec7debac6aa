"""A chart or a table with its caption, and the means to take it away."""

from collections.abc import Sequence
from functools import cached_property

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from core.common.files import write_whole
from core.export.marks import marked_chart
from core.figures.figure import Chart, Figure, LazyFigure
from core.figures.style import PictureStyle
from gui.charts.chart_view import ChartView
from gui.charts.pictures import picture_bytes, picture_image, styled_drawing
from gui.tabs.base import Tab
from gui.widgets.basics import STRETCH, button, column, combo, fill_combo, label, quietly, row, side_list
from gui.widgets.table_view import TableView
from gui.workspace import Workspace

PICTURE_KINDS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF drawing"}


class FigureView(QWidget):
    """`key_clicked` gives the key of a clicked point or row. If `compact`, its actions are on a right click."""

    key_clicked = Signal(int)

    def __init__(self, workspace: Workspace, compact: bool = False) -> None:
        super().__init__()
        self._workspace = workspace
        self.figure: Figure | None = None
        self._stack = QStackedWidget()
        self._stack.addWidget(QWidget())
        self._caption = label(role="muted", wrap=True)
        self.copy_button = button("Copy", self.copy, "link", "Copy, to paste into Word or Excel.")
        self.save_button = button("Save picture…", self.save, "link", "Save as PNG, SVG or PDF.")
        self._compact = compact
        self.setLayout(
            column((self._stack, 1), row((self._caption, 1), self.copy_button, self.save_button, spacing=12), spacing=4)
        )
        self.show_figure(None)

    @cached_property
    def chart_view(self) -> ChartView:
        view = ChartView()
        view.key_clicked.connect(self.key_clicked)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.addAction("Copy chart", self.copy)
        view.addAction("Save picture…", self.save)
        self._stack.addWidget(view)
        return view

    @cached_property
    def table_view(self) -> TableView:
        view = TableView()
        view.key_clicked.connect(self.key_clicked)
        self._stack.addWidget(view)
        return view

    def show_figure(self, figure: Figure | None) -> None:
        """It is drawn when it is first in view."""
        self.figure = figure
        self._is_drawn = False
        if self.isVisible():
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._is_drawn:
            self._draw()
        super().showEvent(event)

    def _draw(self) -> None:
        figure = self.figure
        self._is_drawn = True
        if isinstance(figure, Chart):
            self.chart_view.show_chart(figure)
            self._stack.setCurrentWidget(self.chart_view)
        elif figure:
            self.table_view.show_table(figure)
            self._stack.setCurrentWidget(self.table_view)
        else:
            self._stack.setCurrentIndex(0)
        self._caption.setText(figure.caption if figure else "")
        self._caption.setVisible(not self._compact or bool(self._caption.text()))
        self.copy_button.setVisible(figure is not None and not self._compact)
        self.save_button.setVisible(isinstance(figure, Chart) and not self._compact)

    def copy(self) -> None:
        if isinstance(self.figure, Chart):
            style = PictureStyle(dpi=200)
            drawing = styled_drawing(marked_chart(self.figure, Tab.out_of_date_at(self)), style)
            QApplication.clipboard().setImage(picture_image(drawing, style))
        else:
            self.table_view.copy_all()
        self._workspace.status.emit("Copied.")

    def save(self) -> None:
        chart = self.figure
        if isinstance(chart, Chart) and (path := self._workspace.ask_save("Save picture", "Chart", PICTURE_KINDS)):
            style = PictureStyle()
            drawing = styled_drawing(marked_chart(chart, Tab.out_of_date_at(self)), style)
            self._workspace.write(path, lambda _: write_whole(path, picture_bytes(drawing, style, path.suffix.lower())))


class FigureBrowser(QWidget):
    """A list of figures, each made in a job when it is chosen."""

    key_clicked = Signal(int)

    def __init__(self, workspace: Workspace, list_width: int = 215) -> None:
        super().__init__()
        self._workspace = workspace
        self._offers: Sequence[LazyFigure] = ()
        self.list = side_list("Charts and tables", list_width)
        self.variant = combo(tip="Which one to show.", characters=44)
        self.view = FigureView(workspace)
        self.view.key_clicked.connect(self.key_clicked)
        self.list.currentRowChanged.connect(self._choose)
        self.variant.currentIndexChanged.connect(self._make)
        self.beside_variant = row(self.variant, STRETCH)
        self.setLayout(row(self.list, (column(self.beside_variant, (self.view, 1), spacing=2), 1), spacing=10))

    def show_offers(self, offers: Sequence[LazyFigure]) -> None:
        """The same figure stays chosen, if it is still on offer."""
        titles = [offer.title for offer in offers]
        if self.list.currentItem():
            chosen = self.list.currentItem().text()
        else:
            chosen = ""
        self._offers = offers
        with quietly(self.list):
            self.list.clear()
            self.list.addItems(titles)
            self.list.setCurrentRow(titles.index(chosen) if chosen in titles else 0)
        self._choose()

    def _choose(self) -> None:
        if self._offers:
            variants = self._offers[self.list.currentRow()].variants
        else:
            variants = ()
        fill_combo(self.variant, zip(variants, variants, strict=True), self.variant.currentData())
        self.variant.setVisible(len(variants) > 1)
        self._make()

    def _make(self) -> None:
        lane = f"figure {id(self)}"
        if not self._offers:
            self._workspace.jobs.stop(lane)
            self.view.show_figure(None)
            return
        offer = self._offers[self.list.currentRow()]
        variant = max(self.variant.currentIndex(), 0)
        self._workspace.jobs.start(lane, lambda _: offer.make(variant), self.view.show_figure, failed=self._fail)

    def _fail(self, error: Exception) -> None:
        self.view.show_figure(None)
        self._workspace.report(error)
