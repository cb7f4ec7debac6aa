"""What all tabs share: they are built when first needed, and refreshed only while they can be seen."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from core.prediction.sheets import TypedMix
from core.project.reported_mixes import MixKey
from gui.start_screen import ICON
from gui.steps import Step
from gui.widgets.basics import STRETCH, button, column, holder, label, row
from gui.workspace import Workspace


class Need(NamedTuple):
    """Why a tab is not ready, and the button that sees to it."""

    words: str
    button: str
    action: Callable[[], object]


class Tab(QStackedWidget):
    """`watches` are the names, as `Project` tells them, of the state that the tab shows."""

    step: ClassVar[Step]
    title: ClassVar[str]
    watches: ClassVar[frozenset[str]] = frozenset()
    is_slow_to_fill = False
    """Its controls are made in one turn of the event loop and filled in the next, so that neither holds it up."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.project = workspace.project
        self._pending = self.watches
        self._need: Need | None = None
        self.need_label = label(role="heading", wrap=True)
        self.need_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.need_button = button("", lambda: self._need and self._need.action(), "primary")
        logo = label()
        logo.setPixmap(QIcon(ICON).pixmap(48, 48))
        logo.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = (logo, self.need_label, row(STRETCH, self.need_button, STRETCH))
        self.addWidget(holder(column(STRETCH, *parts, STRETCH, margin=60, spacing=16)))
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.catch_up)
        workspace.changed.connect(self._notice)

    @staticmethod
    def shown_in(window: QWidget) -> "Tab | None":
        return next((tab for tab in window.findChildren(Tab) if tab.isVisible()), None)

    @staticmethod
    def out_of_date_at(widget: QWidget) -> str:
        """That of the tab which holds the widget. One in a dialog is in no tab."""
        owner: QObject | None = widget
        while owner is not None and not isinstance(owner, Tab):
            owner = owner.parent()
        return owner.out_of_date() if owner else ""

    def need(self) -> Need | None:
        """What the tab is waiting for, if anything."""
        return None

    def build(self) -> QLayout:
        """Make the controls. Called once, when the tab is first ready."""
        raise NotImplementedError

    def refresh(self, changed: frozenset[str]) -> None:
        """Show the project's state. `changed` is all of `watches` that changed since the last call."""

    def out_of_date(self) -> str:
        """Why the charts and tables of this tab are out of date, or "". A copy of one says so."""
        return self.project.out_of_date if "results" in self.watches else ""

    def mixes_in_view(self, keys: list[MixKey]) -> list[MixKey] | None:
        """Of the project's mixes, those that the user is looking at. None if the tab points to none in particular."""
        return None

    def mix_to_batch(self) -> TypedMix | None:
        """The one that the user is looking at."""
        return None

    def need_data(self) -> Need | None:
        if self.project.dataset is None:
            return Need(
                "Open a spreadsheet of mixes and test results.", "Open a spreadsheet…", self.workspace.open_wanted.emit
            )
        return None

    def need_model(self, purpose: str) -> Need | None:
        """`purpose` finishes the sentence "Train a model to ..."."""
        if self.project.model:
            return None
        return self.need_data() or Need(
            f"Train a model to {purpose}.", "Train now", self.workspace.training_wanted.emit
        )

    def catch_up(self) -> None:
        self._need = self.need()
        if self._need:
            self.need_label.setText(self._need.words)
            self.need_button.setText(self._need.button)
            self.need_button.show()
            self.setCurrentIndex(0)
            return
        if self.count() == 1:
            layout = self.build()
            layout.setContentsMargins(12, 10, 12, 10)
            self.addWidget(holder(layout))
            if self.is_slow_to_fill:
                self.need_label.clear()
                self.need_button.hide()
                self._soon.start()
                return
        changed = self._pending
        self._pending = frozenset()
        if changed:
            self.refresh(changed)
        self.setCurrentIndex(1)

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()
        super().showEvent(event)

    def _notice(self, changed: frozenset[str]) -> None:
        self._pending |= changed & self.watches
        if self.isVisible():
            self._soon.start()
