"""Did it read my file properly?"""

from PySide6.QtWidgets import QLayout

from core.analysis.overview import overview
from gui.tabs.base import Need, Tab
from gui.widgets.basics import STRETCH, button, card, column, row
from gui.widgets.figure_view import FigureBrowser


class DataTab(Tab):
    title = "Data"
    watches = frozenset({"prepared"})

    def need(self) -> Need | None:
        return self.need_data()

    def build(self) -> QLayout:
        self.figures = FigureBrowser(self.workspace)
        self.next_button = button("Next: choose a model", lambda: self.workspace.tab_wanted.emit("Model"), "primary")
        return column((card("", self.figures), 1), row(STRETCH, self.next_button))

    def refresh(self, changed: frozenset[str]) -> None:
        data = self.project.prepared.data if self.project.prepared else None
        self.figures.show_offers(overview(data.table) if data and len(data.table) else [])
