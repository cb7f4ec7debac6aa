"""Stands between Train and the training, to ask first what the file leaves open."""

from collections.abc import Callable

from core.importing.questions import open_questions, with_answers
from core.project.state import ProjectState
from gui.dialogs.questions import QuestionsDialog
from gui.workspace import Workspace


class QuestionsBeforeTraining:
    """Calls `train` once the data, as it now reads, has no open question. `dialog` is the one that is showing."""

    def __init__(self, workspace: Workspace, train: Callable[[], object]) -> None:
        self._workspace = workspace
        self._train = train
        self._awaited: ProjectState | None = None
        self.dialog: QuestionsDialog | None = None
        workspace.training_wanted.connect(self._ask)
        workspace.changed.connect(self._follow)

    def _ask(self) -> None:
        project = self._workspace.project
        prepared = project.prepared
        if prepared is None or self.dialog:
            return
        if not prepared.is_of(project.state):
            self._awaited = project.state
        elif questions := open_questions(prepared.dataset):
            self.dialog = QuestionsDialog(self._workspace.window, prepared.dataset.name, questions)
            self.dialog.finished.connect(self._answered)
            self.dialog.open()
        else:
            self._train()

    def _answered(self, is_accepted: int) -> None:
        dialog = self.dialog
        self.dialog = None
        if dialog and is_accepted:
            project = self._workspace.project
            project.edit(with_answers(project.state.options, dialog.answers))
            self._ask()

    def _follow(self, changed: frozenset[str]) -> None:
        """Train was pressed while the data was being read. It lapses if that failed, or other data took its place."""
        if "prepared" not in changed:
            return
        if self.dialog:
            self.dialog.reject()
        awaited = self._awaited
        self._awaited = None
        prepared = self._workspace.project.prepared
        if awaited and prepared and prepared.is_of(awaited):
            self._ask()
