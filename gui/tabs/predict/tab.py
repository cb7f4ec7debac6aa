"""What will this mix measure?"""

from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLayout, QStackedWidget

from core.common.formatting import percent
from core.prediction.sheets import TypedMix
from core.project.reported_mixes import MixKey, Place
from core.project.tracking import shift_warning
from core.training.distribution import LEVELS
from gui.exports import export_report
from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.tabs.predict.mix import OneMixPage
from gui.tabs.predict.sheet import SheetPage
from gui.widgets.basics import button, column, combo, switch
from gui.widgets.model_bar import MODEL_STATE, ModelBar
from gui.widgets.specification_bar import SpecificationBar

OF_BOTH = {"results", "selected", "shift", "level", "specification", "units"}


class PredictTab(Tab):
    step = Step.PREDICT
    title = "Predict"
    is_slow_to_fill = True
    watches = MODEL_STATE | {"level", "specification", "units", "form", "mixes", "sheet", "request"}

    def need(self) -> Need | None:
        return self.need_model("predict new mixes")

    def build(self) -> QLayout:
        self._shift = ""
        self.one_mix = OneMixPage(self.workspace)
        self.sheet = SheetPage(self.workspace)
        self.pages = QStackedWidget()
        self.one_mix_button = button("One &mix")
        self.sheet_button = button("A &sheet")
        for page in (self.one_mix, self.sheet):
            self.pages.addWidget(page)
        self._switch = switch(self, self.one_mix_button, self.sheet_button)
        self._switch.idToggled.connect(lambda: self.pages.setCurrentIndex(self._switch.checkedId()))
        tip = "How many of a hundred measurements the interval should hold."
        self.level = combo(((level, f"{percent(level)} interval") for level in LEVELS), tip, characters=9)
        self.level.setAccessibleName("Interval")
        self.level.activated.connect(lambda: self.project.update(level=self.level.currentData()))
        self.report_button = button(
            "Export report…", partial(export_report, self.workspace), tip="A PDF to sign, or a workbook."
        )
        beside = (self.level, self.one_mix_button, self.sheet_button)
        self.specification = SpecificationBar(self.workspace)
        self.bar = ModelBar(self.workspace, beside, (self.specification, self.report_button))
        return column(self.bar, (self.pages, 1), spacing=10)

    def mixes_in_view(self, keys: list[MixKey]) -> list[MixKey] | None:
        if self.currentIndex() and self.sheet.isVisible():
            return [key for key in keys if key.place is Place.SHEET]
        return None

    def mix_to_batch(self) -> TypedMix | None:
        if self.currentIndex() and self.one_mix.isVisible() and self.one_mix.form:
            return self.one_mix.form.mix
        return None

    def refresh(self, changed: frozenset[str]) -> None:
        self.bar.refresh()
        if (shift := shift_warning(self.project.state)) != self._shift:
            self._shift = shift
            changed |= {"shift"}
        self.specification.refresh()
        self.level.setCurrentIndex(self.level.findData(self.project.state.level))
        if changed & {*OF_BOTH, "form", "mixes", "request"}:
            self.one_mix.refresh()
        if changed & {*OF_BOTH, "sheet", "prepared"}:
            self.sheet.refresh()
        if "sheet" in changed:
            (self.sheet_button if self.project.state.sheet else self.one_mix_button).setChecked(True)

    def event(self, event: QEvent) -> bool:
        """On the sheet page, Ctrl+V pastes mixes to predict, and not a new table to train on."""
        is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
        if not (is_paste and self.currentIndex() and self.sheet.isVisible()):
            return super().event(event)
        if event.type() == QEvent.Type.KeyPress:
            self.sheet.paste_button.click()
        event.accept()
        return True
