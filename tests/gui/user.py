"""The product's driver, with what only tests need."""

from gui.driver import Driver
from gui.widgets.figure_view import FigureBrowser
from tests import made_up


class User(Driver):
    def __init__(self, window, qtbot, monkeypatch, folder):
        super().__init__(window)
        self.qtbot, self.monkeypatch, self.folder = qtbot, monkeypatch, folder

    def results(self, page="This model"):
        """The list of figures on that page of the Results tab."""
        return self.page(self.tab("Results").pages, page).findChild(FigureBrowser)

    def open_made_up(self, **options):
        self.open(made_up.write_csv(self.folder / "mixes.csv", **options))
