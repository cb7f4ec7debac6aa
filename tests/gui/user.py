"""The product's driver, with what only tests need."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from gui.driver import Driver
from tests import made_up


class User(Driver):
    def __init__(self, window, qtbot, monkeypatch, folder):
        super().__init__(window)
        self.qtbot, self.monkeypatch, self.folder = qtbot, monkeypatch, folder

    def will_answer(self, words):
        """Click this button of the next question."""

        def answer():
            box = QApplication.activeModalWidget()
            if isinstance(box, QMessageBox):
                next(each for each in box.buttons() if each.text().replace("&", "") == words).click()
            else:
                QTimer.singleShot(10, self.frame, answer)

        QTimer.singleShot(0, self.frame, answer)

    def open_made_up(self, **options):
        self.open(made_up.write_csv(self.folder / "mixes.csv", **options))
