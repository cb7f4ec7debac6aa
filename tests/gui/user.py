"""Drives the real window as a person would: by clicks and keys."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QMessageBox

from gui.errors import ErrorDialog
from tests import made_up


class User:
    def __init__(self, window, qtbot, monkeypatch, folder):
        self.window, self.qtbot, self.monkeypatch, self.folder = window, qtbot, monkeypatch, folder
        self.frame, self.workspace, self.project = window.frame, window.workspace, window.project

    def wait(self):
        """Until no job is running and the tabs have caught up."""
        for _ in range(3):
            QApplication.processEvents()
            self.qtbot.waitUntil(lambda: self.workspace.jobs.is_idle, timeout=180_000)

    def click(self, widget, wait=True):
        assert widget.isVisible() and widget.isEnabled()
        spot = widget.rect().center()
        if isinstance(widget, QCheckBox):
            spot.setX(8)
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=spot)
        if wait:
            self.wait()

    def type(self, field, text):
        assert field.isVisible() and field.isEnabled()
        field.setFocus()
        self.qtbot.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        self.qtbot.keyClick(field, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(field, text)
        self.wait()

    def choose(self, combo, words):
        """Open a drop-down list and take the first entry that contains the words."""
        place = combo.findText(words, Qt.MatchFlag.MatchContains)
        assert place >= 0, [combo.itemText(each) for each in range(combo.count())]
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(place, 0))
        self.qtbot.keyClick(combo.view(), Qt.Key.Key_Enter)
        self.wait()

    def pick(self, listing, words):
        item = listing.findItems(words, Qt.MatchFlag.MatchContains)[0]
        listing.scrollToItem(item)
        self.qtbot.mouseClick(listing.viewport(), Qt.MouseButton.LeftButton, pos=listing.visualItemRect(item).center())
        self.wait()

    def page(self, tabs, title):
        bar = tabs.tabBar()
        place = [bar.tabText(each) for each in range(bar.count())].index(title)
        self.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(place).center())
        self.wait()
        return tabs.currentWidget()

    def tab(self, title):
        return self.page(self.window.steps, title)

    def menu(self, words):
        action = self.window.menus.actions[words]
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def will_pick_file(self, path):
        """The system's file dialogs will answer with this path."""
        for name in ("getOpenFileName", "getSaveFileName"):
            self.monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
        return path

    def will_answer(self, words):
        """Click this button of the next question."""

        def answer():
            box = QApplication.activeModalWidget()
            if isinstance(box, QMessageBox):
                next(each for each in box.buttons() if each.text().replace("&", "") == words).click()
            else:
                QTimer.singleShot(10, self.frame, answer)

        QTimer.singleShot(0, self.frame, answer)

    def open(self, path):
        self.will_pick_file(path)
        self.menu("Open…")

    def open_made_up(self, **options):
        self.open(made_up.write_csv(self.folder / "mixes.csv", **options))

    def tick(self, models, optimizers=()):
        tab = self.tab("Model")
        for boxes, wanted in ((tab.models, models), (tab.optimizers, optimizers)):
            for name, box in boxes.items():
                if box.isEnabled() and box.isChecked() != (name in wanted):
                    self.click(box)
        return tab

    def train(self, *models, optimizers=()):
        self.click(self.tick(models or ("linear",), optimizers).train_button)
        assert self.project.model, self.message

    @property
    def message(self):
        return self.frame.notice.text

    def error_dialogs(self):
        return [each for each in QApplication.topLevelWidgets() if isinstance(each, ErrorDialog) and each.isVisible()]
