"""The strip above every tab that uses a model, which says which model that is."""

from PySide6.QtWidgets import QWidget

from core.export.sharing.wording import with_error
from gui.widgets.basics import STRETCH, Part, column, combo, fill_combo, label, row
from gui.widgets.notice import Notice
from gui.workspace import Workspace

MODEL_STATE = frozenset({"results", "selected", "prepared", "choices", "outside_column", "log"})
"""What a tab with a `ModelBar` must watch."""


class ModelBar(QWidget):
    """`beside` stands next to the chooser and `actions` at the right. The tab calls `refresh`."""

    def __init__(self, workspace: Workspace, beside: tuple[Part, ...] = (), actions: tuple[Part, ...] = ()) -> None:
        super().__init__()
        self._workspace = workspace
        self.chooser = combo(
            tip="The model that predicts, and that is exported. At first it is Auto, unless another is clearly better.",
            characters=14,
        )
        self.chooser.activated.connect(lambda place: workspace.project.update(selected=place))
        self.shared = Notice()
        self.setLayout(column(self.shared, row(label("Model in use"), self.chooser, *beside, STRETCH, *actions)))

    def refresh(self) -> None:
        project = self._workspace.project
        models = project.state.results.models if project.state.results else ()
        fill_combo(self.chooser, enumerate(model.name for model in models), project.state.selected)
        model = project.model
        self.shared.say(f"A shared model: {with_error(model)}." if model and model.summary else "", "info")
