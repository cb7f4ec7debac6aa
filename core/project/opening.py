"""Saving a project, and opening any kind of file as one."""

from pathlib import Path
from typing import Any

from core.common.errors import InputError
from core.common.files import why_unreadable, write_whole
from core.common.monitor import SILENT, Monitor
from core.common.provenance import digest_of
from core.importing.reading import read_workbook
from core.project.state import ProjectState, TrainingRun
from core.storage.model_file import MODEL_FORMAT, load_model, try_out
from core.storage.project_file import PROJECT_FORMAT


class SeenProjects:
    """The digest of each project file as one window last read or wrote it, so that it undoes nobody else's save."""

    def __init__(self) -> None:
        self._digests: dict[Path, str] = {}

    def note(self, path: Path) -> None:
        """Call this before the file is read: a save that falls between the two then counts as somebody else's."""
        try:
            self._digests[path.resolve()] = digest_of(path.read_bytes())
        except OSError as error:
            raise InputError(f"{path.name} could not be opened: {why_unreadable(error)}.") from None

    def digest(self, path: Path) -> str:
        """It is "" for a file that has not been seen."""
        return self._digests.get(path.resolve(), "")

    def save(self, state: ProjectState, path: Path, *, replace: bool = False) -> None:
        """Unless told to `replace` it, raise `ChangedElsewhere` for a file that has changed since it was seen."""
        content = PROJECT_FORMAT.to_bytes(state)
        write_whole(path, content, expected_digest="" if replace else self.digest(path))
        self._digests[path.resolve()] = digest_of(content)


def save_project(state: ProjectState, path: Path) -> None:
    PROJECT_FORMAT.save(state, path)


def load_project(path: Path) -> ProjectState:
    return PROJECT_FORMAT.load(path, _restore)


def is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_FORMAT.suffix


def open_state(path: Path, monitor: Monitor = SILENT) -> ProjectState:
    """A project, a model or a spreadsheet, told apart by the file's name."""
    if is_project(path):
        return load_project(path)
    if path.suffix.lower() == MODEL_FORMAT.suffix:
        return ProjectState(results=TrainingRun(models=(load_model(path),)))
    return ProjectState(source=str(path.resolve()), workbook=read_workbook(path, monitor=monitor))


def _restore(content: Any) -> ProjectState:
    state = ProjectState.model_validate(content)
    state.choices.owners()
    for model in state.results.models if state.results else ():
        try_out(model)
    return state
