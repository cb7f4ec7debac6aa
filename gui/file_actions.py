"""Opening, saving and leaving the work."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication, QMessageBox

from core.common.errors import InputError
from core.common.files import ChangedElsewhere, write_whole
from core.common.monitor import Monitor
from core.importing.reading import SUFFIXES, read_pasted
from core.importing.reloading import Reloaded, reload
from core.importing.templates import TEMPLATES, template_bytes
from core.project.examples import Example
from core.project.opening import SeenProjects, is_project, open_state
from core.project.preparation import Prepared, prepare
from core.project.state import ProjectState
from core.storage.model_file import MODEL_FORMAT
from core.storage.project_file import PROJECT_FORMAT
from gui.dialogs.import_options import ImportDialog
from gui.jobs import WARMING_UP
from gui.preferences import remember_file
from gui.widgets.question import ask
from gui.workspace import WRITING, Workspace

SAVE = "Save"
DISCARD = "Don't save"
SAVE_COPY = "Save as a copy…"
REPLACE = "Replace"


class FileActions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._project = workspace.project
        self._seen = SeenProjects()

    def open(self) -> None:
        suffixes = [*SUFFIXES, PROJECT_FORMAT.suffix, MODEL_FORMAT.suffix]
        if path := self._workspace.ask_open("Open", "Spreadsheets, projects and models", suffixes):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        def opened() -> None:
            remember_file(path)

        self.load(path.name, lambda monitor: open_state(path, monitor), opened, path if is_project(path) else None)

    def open_example(self, example: Example) -> None:
        def credit() -> None:
            self._workspace.message.emit(f"Example data. {example.credit} {example.limits}", "info")

        self.load(example.title, lambda monitor: open_state(example.path, monitor), credit)

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        self.load("the pasted cells", lambda _: ProjectState(workbook=read_pasted(text)), saved=False)

    def close(self) -> None:
        if self.may_leave():
            self._begin(ProjectState(), None, None, True, SeenProjects())

    def load(
        self,
        name: str,
        read: Callable[[Monitor], ProjectState],
        opened: Callable[[], object] = lambda: None,
        path: Path | None = None,
        saved: bool = True,
    ) -> None:
        """The open work is given up only once the other has been read."""

        cells_read: list[ProjectState] = []
        seen = SeenProjects()
        digest_before = self._seen.digest(path) if path else ""

        def task(monitor: Monitor) -> tuple[ProjectState, Prepared | None]:
            if path:
                seen.note(path)
            found = read(monitor)
            cells_read.append(found)
            return found, prepare(found, monitor) if found.workbook else None

        def failed(error: Exception) -> None:
            self._workspace.report(error)
            # The cells were read but no table was found in them, which the user may be able to point out.
            if cells_read and isinstance(error, InputError):
                workbook = cells_read[0].workbook
            else:
                workbook = None
            if workbook and any(sheet.codes.size for sheet in workbook.sheets):
                ImportDialog(self._workspace, cells_read[0], None, read_again).open()

        def read_again(chosen: ProjectState) -> None:
            self.load(name, lambda _: chosen, opened, path, saved=False)

        def done(found: tuple[ProjectState, Prepared | None]) -> None:
            if not self.may_leave():
                return
            # If saving at the prompt has just replaced the file that was read, the open work is the newer.
            if path and self._seen.digest(path) != digest_before and not self._project.unsaved:
                return
            self._begin(*found, path, saved, seen)
            opened()

        self._workspace.status.emit(f"Opening {name}…")
        self._workspace.jobs.start("opening", task, done, failed=failed)

    def reload(self) -> None:
        """Read the workbook again, keeping the roles. This can be undone."""
        before = self._project.state

        def task(monitor: Monitor) -> Reloaded:
            assert before.workbook is not None
            workbook = before.read_again(before.workbook.chosen_encoding, monitor)
            return reload(before.options, before.workbook, workbook)

        def done(found: Reloaded) -> None:
            if self._project.state.options is not before.options:
                # The user has edited the data while the file was being read.
                self.reload()
                return
            self._workspace.message.emit(found.words, "warning" if found.lost_edits else "good")
            self._project.update(workbook=found.workbook, options=found.options)

        self._workspace.jobs.start("opening", task, done)

    def save(self) -> None:
        self._save_to(self._project.path or self._ask_where())

    def save_as(self) -> None:
        self._save_to(self._ask_where())

    def save_template(self, name: str) -> None:
        suggested = Path(TEMPLATES[name].file_name).stem
        if path := self._workspace.ask_save("Save a blank template", suggested, {".xlsx": "Excel workbook"}):
            self._workspace.write(path, lambda _: write_whole(path, template_bytes(name)))

    def may_leave(self) -> bool:
        """Ask about unsaved work, and wait for files that are being written."""
        self._finish_writing()
        if not self._project.unsaved:
            return True
        roles = QMessageBox.ButtonRole
        answers = {SAVE: roles.AcceptRole, DISCARD: roles.DestructiveRole}
        answer = ask(self._workspace.window, "Save your work as a project first?", answers)
        if answer == SAVE:
            self.save()
            self._finish_writing()
        return answer == DISCARD or not self._project.unsaved

    def _finish_writing(self) -> None:
        flags = QEventLoop.ProcessEventsFlag
        while self._workspace.jobs.is_busy(WRITING):
            QApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)

    def _begin(
        self, state: ProjectState, prepared: Prepared | None, path: Path | None, saved: bool, seen: SeenProjects
    ) -> None:
        self._workspace.jobs.stop_all(but=(WRITING, WARMING_UP))
        self._seen = seen
        self._project.start(state, prepared, path, saved)
        self._workspace.started.emit()

    def _ask_where(self, name: str = "") -> Path | None:
        kinds = {PROJECT_FORMAT.suffix: "Chlorcast project"}
        return self._workspace.ask_save("Save project", name or self._workspace.stem or "Project", kinds)

    def _save_to(self, path: Path | None, replace: bool = False) -> None:
        if path is None:
            return
        state = self._project.state
        seen = self._seen

        def done(_: object) -> None:
            self._project.mark_saved(state, path)
            remember_file(path)
            self._workspace.status.emit(f"Saved {path.name}.")

        def failed(error: Exception) -> None:
            if isinstance(error, ChangedElsewhere):
                self._settle_conflict(path, error)
            else:
                self._workspace.report(error)

        self._workspace.jobs.queue(WRITING, lambda _: seen.save(state, path, replace=replace), done, failed=failed)

    def _settle_conflict(self, path: Path, error: ChangedElsewhere) -> None:
        # The work that this window opened or saved is no longer in any file.
        self._project.mark_unsaved()
        question = f"{error}\n\nSave yours as a copy to keep both. Replacing the file loses what was saved there."
        roles = QMessageBox.ButtonRole
        answer = ask(self._workspace.window, question, {SAVE_COPY: roles.AcceptRole, REPLACE: roles.DestructiveRole})
        if answer == SAVE_COPY:
            self._save_to(self._ask_where(f"{path.stem} copy"))
        elif answer == REPLACE:
            self._save_to(path, replace=True)
