"""Chooses the project's specification, and opens it for editing."""

from PySide6.QtWidgets import QWidget

from core.common.errors import InputError
from core.prediction.compliance import specification_in_words
from core.prediction.specification import Specification
from core.storage.specifications import kept, presets
from gui.dialogs.specification import SpecificationDialog
from gui.widgets.basics import button, combo, fill_combo, row, tooltip
from gui.workspace import Workspace

HELP = "What the mix must meet: one of your own, or a preset."


class SpecificationBar(QWidget):
    """The tab calls `refresh`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._offered: list[Specification] = []
        self._shown: Specification | None = None
        self.chooser = combo(characters=17)
        self.chooser.setAccessibleName("Specification")
        self.chooser.activated.connect(self._choose)
        self.edit_button = button("Spe&cify…", self.edit, tip="Write or change the requirements.")
        self.setLayout(row((self.chooser, 1), self.edit_button, spacing=6))

    def refresh(self) -> None:
        current = self._workspace.project.state.specification
        if current is self._shown:
            return
        self._shown = current
        try:
            own = kept()
        except InputError as error:
            own = {}
            self._workspace.report(error)
        self._offered = [Specification(), *own.values(), *(each for each in presets().values() if each.name not in own)]
        names = ["No specification", *(each.name for each in self._offered[1:])]
        if current.requirements and current not in self._offered:
            self._offered.insert(1, current)
            names.insert(1, f"{current.name}, as in this project" if current.name else "This project's own")
        fill_combo(self.chooser, enumerate(names), self._offered.index(current) if current.requirements else 0)
        self.chooser.view().setMinimumWidth(self.chooser.view().sizeHintForColumn(0) + 30)
        self.chooser.setToolTip(tooltip(specification_in_words(current) if current.requirements else HELP))

    def edit(self) -> None:
        dialog = SpecificationDialog(self._workspace)
        dialog.finished.connect(self._list_again)
        dialog.open()

    def _list_again(self) -> None:
        self._shown = None
        self.refresh()

    def _choose(self, place: int) -> None:
        self._workspace.project.update(specification=self._offered[place])
