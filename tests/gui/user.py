"""The product's driver, with what only tests need."""

from gui.driver import Driver
from tests import made_up


class User(Driver):
    def __init__(self, window, qtbot, monkeypatch, folder):
        super().__init__(window)
        self.qtbot, self.monkeypatch, self.folder = qtbot, monkeypatch, folder

    def open_made_up(self, **options):
        self.open(made_up.write_csv(self.folder / "mixes.csv", **options))
