"""A few hundred random clicks and keys, half of them while jobs run. Nothing may raise, or show a stale result."""

import os
import random

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QPushButton,
    QSlider,
    QTabBar,
)

from core.analysis.headline import headline
from core.importing.edits import with_left_out
from core.prediction.verdicts import check_sheet
from core.prediction.what_if import predictions_table, view_of_mix
from core.project.designing import why_out_of_date
from core.project.opening import save_project
from core.project.out_of_date import what_changed
from core.project.preparation import predict_sheet, prepare
from core.project.tracking import predicting_model, shift_warning
from gui.steps import Step
from tests import made_up_laboratory, mix_tables, months
from tests.specifications import all_of, charge, specified_strength

ACTIONS = 300
CHECKED_EVERY = 25
SEEDS = [int(seed) for seed in os.environ.get("RANDOM_ACTION_SEEDS", "1").split()]
TEXTS = ("", "0", "-3", "0.42", "28", "56", "35", "400", "1,800", "1e9", "abc", "<b>&")
MENU = ("Undo change to the data", "Redo", "Reload the spreadsheet", "Train", "Save project", "Batch ticket…")
TABS = (Step.PREDICT, Step.PREDICT, Step.DESIGN, Step.DESIGN, Step.TRACK, Step.RESULTS, Step.DATA, Step.SERVICE_LIFE)
MINUTES_LONG = ("Study…", "Excel calculator…", "Model…")


class Monkey:
    def __init__(self, user, seed):
        self.user = user
        self.rng = random.Random(seed)
        self.done = []
        self.during_jobs = 0
        folder = user.folder
        self.files = [
            made_up_laboratory.write(folder / f"month {place}.xlsx", first=24 + 6 * place, **programme)
            for place, programme in enumerate((months.NEW_CEMENT, months.AS_USUAL))
        ]
        user.workspace.open_dialog = lambda *_: (str(self.rng.choice(self.files)), "")
        user.workspace.save_dialog = lambda *_: (str(folder / f"out {len(self.done)}"), "")
        self.answering = QTimer(user.frame, interval=5)
        self.answering.timeout.connect(self.answer)
        self.answering.start()

    def answer(self):
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox):
            self.rng.choice(box.buttons()).click()

    @property
    def dialogs(self):
        return [each for each in self.user.frame.findChildren(QDialog) if each.isVisible()]

    def usable(self, *kinds):
        top = self.dialogs[-1] if self.dialogs else self.user.frame
        found = [each for kind in kinds for each in top.findChildren(kind) if each.isVisible() and each.isEnabled()]
        return self.rng.choice(found) if found else None

    def act(self):
        actions = (
            [self.click] * 6 + [self.type] * 4 + [self.choose] * 3 + [self.turn_page] * 2 + [self.slide, self.pick]
        )
        if self.dialogs:
            actions += [self.close_dialog] * 2
        else:
            actions += [self.switch_tab] * 4 + [self.menu] * 2 + [self.edit_data, self.switch_units]
        self.during_jobs += not self.user.workspace.jobs.is_idle
        action = self.rng.choice(actions)
        self.done.append((action.__name__, action()))
        if self.rng.random() < 0.5:
            self.user.wait()
        else:
            QApplication.processEvents()

    def click(self):
        control = self.usable(QPushButton, QCheckBox)
        if control and control.text() not in MINUTES_LONG and not (isinstance(control, QPushButton) and control.menu()):
            words = control.text()
            self.user.click(control, wait=False)
            return words
        return None

    def type(self):
        if field := self.usable(QLineEdit):
            field.selectAll()
            QTest.keyClick(field, Qt.Key.Key_Delete)
            QTest.keyClicks(field, text := self.rng.choice(TEXTS))
            return field.accessibleName(), text
        return None

    def choose(self):
        chooser = self.usable(QComboBox)
        # The Data tab's lists could leave nothing to predict, and so nothing to check.
        if chooser and chooser.count() and not self.user.window.tabs[Step.DATA].isVisible():
            QTest.keyClick(chooser, self.rng.choice([Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Up]))
            return chooser.currentText()
        return None

    def turn_page(self):
        bar = self.usable(QTabBar)
        if bar and bar is not self.user.window.steps.tabBar():
            QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(self.rng.randrange(bar.count())).center())

    def slide(self):
        if slider := self.usable(QSlider):
            QTest.keyClick(slider, self.rng.choice([Qt.Key.Key_PageUp, Qt.Key.Key_PageDown, Qt.Key.Key_End]))

    def pick(self):
        view = self.usable(QListWidget, QAbstractItemView)
        if view and view.model() and (rows := view.model().rowCount(view.rootIndex())):
            place = view.visualRect(view.model().index(self.rng.randrange(rows), 0)).center()
            QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def close_dialog(self):
        self.dialogs[-1].close()

    def switch_tab(self):
        self.user.window.show_tab(step := self.rng.choice(TABS))
        return step

    def menu(self):
        self.user.window.menus.actions[words := self.rng.choice(MENU)].trigger()
        return words

    def switch_units(self):
        self.user.project.update(units=self.rng.choice(["si", "us"]))

    def edit_data(self):
        project = self.user.project
        row = self.rng.randrange(len(project.dataset))
        project.edit(with_left_out(project.state.options, project.dataset, [row], self.rng.random() < 0.7))


def check_nothing_is_stale(user):
    """Each tab against the same thing worked out afresh."""
    state = user.project.state
    prepared = prepare(state)
    model = predicting_model(state)
    assert user.project.prepared.fingerprint == prepared.fingerprint
    assert user.window.standing.isVisible() == bool(what_changed(state, prepared) or shift_warning(state))

    predict = user.tab("Predict")
    page = predict.one_mix
    fresh = view_of_mix(model, page.form.mix, state.mixes, state.specification, state.level)
    assert state.form in (None, page.form.mix)
    assert page.answer.text() == fresh.answer
    assert fresh.verdict in page.verdict.text
    assert bool(page.verdict.text) == bool(fresh.headline)
    if shown := predict.sheet.table.figure:
        sheet = check_sheet(model, predict_sheet(state, prepared), state.specification)
        table = predictions_table(model, sheet)
        assert [list(map(shown.text, row)) for row in shown.rows] == [list(map(table.text, row)) for row in table.rows]

    design = user.tab("Design")
    if design.proposal:
        assert design.view.proposal.mixes is design.proposal.mixes
        assert not (shift_warning(state) and getattr(design.view.proposal, "claims_confidence", False))
        assert design.view.verdict.text.startswith("Out of date") == bool(
            why_out_of_date(design.proposal, state, prepared)
        )

    assert user.tab("Results").summary.error.value.text() == headline(state.model).error.value
    assert ("Results have shifted" in user.tab("Track").verdict.text) == bool(shift_warning(state))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_actions_raise_nothing_and_leave_nothing_stale(user, monkeypatch, seed):
    mix_tables.shorten_search(monkeypatch)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
    specification = all_of(charge(2000, age=56), specified_strength(28, age=28))
    source = made_up_laboratory.write(user.folder / "register.xlsx", **months.TESTED)
    save_project(
        months.laboratory().replace(source=str(source), specification=specification), user.folder / "lab.chlorcast"
    )
    user.open(user.folder / "lab.chlorcast")
    monkey = Monkey(user, seed)
    for number in range(1, ACTIONS + 1):
        monkey.act()
        assert not user.error_dialogs(), monkey.done[-12:]
        if number % CHECKED_EVERY == 0:
            for dialog in monkey.dialogs:
                dialog.close()
            user.wait()
            check_nothing_is_stale(user)
    monkey.answering.stop()
    assert monkey.during_jobs > ACTIONS / 20
