"""Drives the real window by clicks and keys: for the self-test, and for the tests, benchmarks and manual's pictures."""

import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QRadioButton,
    QTabWidget,
    QWidget,
)

from gui.dialogs.specification import SpecificationDialog
from gui.errors import ErrorDialog
from gui.widgets.settings_form import SettingsForm
from gui.widgets.specification_bar import SpecificationBar
from gui.window import Window

PATIENCE_SECONDS = 900


class Driver:
    """Each action waits until the jobs that it started are done."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self.frame = window.frame
        self.workspace = window.workspace
        self.project = window.project

    def wait_until(self, condition: Callable[[], object]) -> None:
        loop = QEventLoop()
        timer = QTimer(interval=2)
        deadline = time.monotonic() + PATIENCE_SECONDS
        timer.timeout.connect(lambda: loop.quit() if condition() or time.monotonic() > deadline else None)
        timer.start()
        loop.exec()
        timer.stop()
        if time.monotonic() > deadline:
            raise TimeoutError("The window did not finish what it was doing.")

    def wait(self) -> None:
        """One job often starts another, a turn of the event loop later."""
        for _ in range(3):
            self.wait_until(lambda: self.workspace.jobs.is_idle)

    def click(self, widget: QWidget, wait: bool = True) -> None:
        spot = _usable(widget).rect().center()
        if isinstance(widget, QCheckBox | QRadioButton):
            spot.setX(8)
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=spot)
        if wait:
            self.wait()

    def type(self, field: QLineEdit, text: str) -> None:
        _usable(field).setFocus()
        QTest.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)
        self.wait()

    def choose(self, combo: QComboBox, words: str) -> None:
        """Open a drop-down list and take the first entry that contains the words."""
        place = combo.findText(words, Qt.MatchFlag.MatchContains)
        if place < 0:
            raise LookupError(f"No “{words}” among {[combo.itemText(each) for each in range(combo.count())]}.")
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(place, 0))
        QTest.keyClick(combo.view(), Qt.Key.Key_Enter)
        self.wait()

    def fill(self, form: SettingsForm, **values: str) -> None:
        for name, text in values.items():
            field = form.fields[name]
            if isinstance(field, QLineEdit):
                self.type(field, text)
            elif isinstance(field, QComboBox):
                self.choose(field, text)

    def pick(self, listing: QListWidget, words: str) -> None:
        item = listing.findItems(words, Qt.MatchFlag.MatchContains)[0]
        listing.scrollToItem(item)
        QTest.mouseClick(listing.viewport(), Qt.MouseButton.LeftButton, pos=listing.visualItemRect(item).center())
        self.wait()

    def page(self, tabs: QTabWidget, title: str) -> Any:
        bar = tabs.tabBar()
        place = [bar.tabText(each) for each in range(bar.count())].index(title)
        QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(place).center())
        self.wait()
        return tabs.currentWidget()

    def tab(self, title: str) -> Any:
        return self.page(self.window.steps, title)

    def menu(self, words: str) -> None:
        _usable(self.window.menus.actions[words]).trigger()
        self.wait()

    def will_answer(self, words: str) -> None:
        """Click this button of the next question."""

        def answer() -> None:
            box = QApplication.activeModalWidget()
            if isinstance(box, QMessageBox):
                next(each for each in box.buttons() if each.text().replace("&", "") == words).click()
            else:
                QTimer.singleShot(10, self.frame, answer)

        QTimer.singleShot(0, self.frame, answer)

    def will_pick_file(self, path: Path) -> Path:
        """The system's file dialogs, which cannot be driven, will answer with this path."""
        self.workspace.open_dialog = self.workspace.save_dialog = lambda *_: (str(path), "")
        return path

    def open(self, path: Path) -> None:
        self.will_pick_file(path)
        self.menu("Open…")

    def advanced(self) -> Any:
        """The Model tab, with Advanced unfolded."""
        tab = self.tab("Model")
        if not tab.advanced.is_open:
            self.click(tab.advanced.toggle)
        return tab

    def tick(self, models: Collection[str], optimizers: Collection[str] = ()) -> Any:
        tab = self.advanced()
        for boxes, wanted in ((tab.models, models), (tab.optimizers, optimizers)):
            for name, box in boxes.items():
                if box.isEnabled() and box.isChecked() != (name in wanted):
                    self.click(box)
        return tab

    def train(self, *models: str, optimizers: Collection[str] = ()) -> None:
        self.click(self.tick(models or ("linear",), optimizers).train_button)
        if self.project.model is None:
            raise RuntimeError(f"Nothing was trained. {self.message}")

    def specify(self, bar: SpecificationBar, *requirements: Mapping[str, str], **values: str) -> SpecificationDialog:
        """Write these requirements in place of any others. Each has its fields' texts, and perhaps a "subject"."""
        self.click(bar.edit_button)
        dialog = next(each for each in self.frame.findChildren(SpecificationDialog) if each.isVisible())
        for line in list(dialog.lines):
            self.click(line.remove_button)
        for texts in requirements:
            self.click(dialog.add_button)
            line = dialog.lines[-1]
            for name, text in texts.items():
                if name in line.fields:
                    self.type(line.fields[name], text)
                else:
                    self.choose(getattr(line, name), text)
        self.fill(dialog.form, **values)
        self.click(dialog.done_button)
        return dialog

    @property
    def message(self) -> str:
        return self.frame.notice.text

    def error_dialogs(self) -> list[ErrorDialog]:
        return [each for each in QApplication.topLevelWidgets() if isinstance(each, ErrorDialog) and each.isVisible()]


def _usable(control: Any) -> Any:
    if not (control.isVisible() and control.isEnabled()):
        raise RuntimeError(f"{control} is hidden or disabled, so a person could not use it.")
    return control
