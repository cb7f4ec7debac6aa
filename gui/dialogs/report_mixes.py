"""The list in which the user ticks the mixes that a client may see."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from core.analysis.verdict import mixes
from core.common.formatting import one_line
from core.common.monitor import Monitor
from core.project.preparation import predict_sheet, prepared_for
from core.project.reported_mixes import MixKey, candidates, default_choice, place_in_words
from gui.tabs.base import Tab
from gui.widgets.basics import button, column, label, quietly, row
from gui.workspace import Workspace

LANE = "mixes to report"
NO_MIXES = "No mixes yet: type one, or open a sheet of them, on the Predict tab."


class MixChooser(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._keys: list[MixKey] | None = None
        self._ticked: set[int] = set()
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName("Mixes in the report")
        self.list.itemChanged.connect(self._follow_tick)
        self.tally = label("Finding the mixes…", "strong", wrap=True)
        self.all_button = button("Tick all", partial(self._tick_all, Qt.CheckState.Checked), "link")
        self.none_button = button("None", partial(self._tick_all, Qt.CheckState.Unchecked), "link")
        self.setLayout(column((self.list, 1), row((self.tally, 1), self.all_button, self.none_button), spacing=4))
        state = workspace.project.state
        prepared = workspace.project.prepared

        def find(monitor: Monitor) -> list[MixKey]:
            return candidates(state, predict_sheet(state, prepared_for(state, prepared, monitor), monitor))

        def go_without_sheet(error: Exception) -> None:
            workspace.report(error)
            self._show(candidates(state, None))

        workspace.jobs.start(LANE, find, self._show, failed=go_without_sheet)

    @property
    def chosen(self) -> list[MixKey]:
        return [(self._keys or [])[place] for place in sorted(self._ticked)]

    @property
    def is_settled(self) -> bool:
        """A mix is ticked, or there is none to tick."""
        return self._keys == [] or bool(self.chosen)

    def stop(self) -> None:
        self._workspace.jobs.stop(LANE)

    def _show(self, keys: list[MixKey]) -> None:
        state = self._workspace.project.state
        tab = Tab.shown_in(self._workspace.window)
        ticked = default_choice(state, keys, tab.mixes_in_view(keys) if tab else None)
        self._keys = keys
        self._ticked = {keys.index(key) for key in ticked}
        for key in keys:
            item = QListWidgetItem(one_line(f"{key.name}  ({place_in_words(key.place, state)})"))
            item.setCheckState(Qt.CheckState.Checked if key in ticked else Qt.CheckState.Unchecked)
            self.list.addItem(item)
        if ticked:
            self.list.setCurrentRow(keys.index(ticked[0]))
        self._count()

    def _follow_tick(self, item: QListWidgetItem) -> None:
        place = self.list.row(item)
        if item.checkState() == Qt.CheckState.Checked:
            self._ticked.add(place)
        else:
            self._ticked.discard(place)
        self._count()

    def _tick_all(self, state: Qt.CheckState) -> None:
        self._ticked = set(range(self.list.count())) if state == Qt.CheckState.Checked else set()
        with quietly(self.list):
            for place in range(self.list.count()):
                self.list.item(place).setCheckState(state)
        self._count()

    def _count(self) -> None:
        if not self._keys:
            self.tally.setText(NO_MIXES)
        elif chosen := self.chosen:
            self.tally.setText(f"{len(chosen):,} of {mixes(len(self._keys))} will be in the report.")
        else:
            self.tally.setText("Tick the mixes that this client may see.")
        self.changed.emit()
