"""Whether predictions came true."""

from PySide6.QtWidgets import QLayout

from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.widgets.basics import column


class TrackTab(Tab):
    step = Step.TRACK
    title = "Track"

    def need(self) -> Need | None:
        return self.need_model("see whether its predictions come true")

    def build(self) -> QLayout:
        return column()
