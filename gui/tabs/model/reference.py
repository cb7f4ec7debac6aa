""" "Start from reference data", on the Model tab."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from core.project.examples import examples
from core.project.state import Reference
from gui.widgets.basics import STRETCH, card, column, combo, fill_combo, label, row
from gui.workspace import Workspace

NONE = "none"
IN_USE = "in use"
BROWSE = "browse"
INVITATION = (
    "With as few as three tests of your own, add them to a table from the literature and get predictions for your own "
    "materials. It must be the same kind of test."
)


class ReferenceChooser(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.chooser = combo(tip=INVITATION, characters=34)
        self.chooser.activated.connect(self._choose)
        self._remarks = label(role="muted", wrap=True)
        self.setLayout(
            column(
                card("Start from reference data", row(column(self.chooser, STRETCH), (self._remarks, 1), spacing=16))
            )
        )

    def refresh(self) -> None:
        project = self._workspace.project
        reference = project.state.reference
        entries = [(NONE, "No: use only my table")]
        entries += [(key, example.title) for key, example in examples().items() if example.reference]
        entries += [(IN_USE, reference.name)] if reference and not reference.key else []
        entries.append((BROWSE, "My own literature table…"))
        fill_combo(self.chooser, entries, (reference.key or IN_USE) if reference else NONE)
        if project.prepared and project.prepared.data:
            changes = project.prepared.data.origin.changes
        else:
            changes = ()
        assumptions = " ".join(message for cell, message in changes if not cell)
        self._remarks.setText(f"{assumptions}\n\n{reference.credit}".strip() if reference else INVITATION)

    def _choose(self) -> None:
        choice = self.chooser.currentData()
        if choice == NONE:
            self._workspace.jobs.stop("reference")
            self._workspace.project.update(reference=None)
        elif choice in examples():
            self._load(partial(Reference.shipped, examples()[choice]))
        elif choice == BROWSE:
            self.refresh()
            if path := self._workspace.ask_open("Open a table from the literature"):
                self._load(partial(Reference.read, path))

    def _load(self, read: Callable[[], Reference]) -> None:
        self._workspace.jobs.start(
            "reference", lambda _: read(), lambda found: self._workspace.project.update(reference=found)
        )
