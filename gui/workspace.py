"""What every tab and dialog is given: the project, the job runner, and the ways to speak to the user."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from core.common.errors import InputError
from core.common.files import check_destination
from core.common.monitor import Monitor
from core.concrete.columns import ColumnSpec
from core.figures.display_units import chosen_units, system_of, use_units
from core.importing.reading import SUFFIXES
from core.project.preparation import DATA_FIELDS, prepare
from core.project.project import Project
from core.tracking.issues import Issue
from core.training.workers import Workers
from gui.errors import show_unexpected
from gui.jobs import JobRunner
from gui.preferences import preferences
from gui.steps import Step
from gui.widgets.question import ask

WRITING = "writing"
"""The lane of every job that writes a file."""


class Workspace(QObject):
    """Tabs ask for things through these signals, and the window sees to them.

    Attributes
    ----------
    changed
        The project changed: the names that `Project` tells its observers.
    message
        Text and its kind (info, good, warning or error), for the notice at the foot of the window.
    saved
        The path of a file or folder that was written, and the words for the notice, which offers to open it.
    tab_wanted, row_wanted
        Show the tab of this step; show this row of the Dataset.
    started
        Other work has been opened, and every job has been stopped.
    mistyped
        A field of the Model tab shows a value that the project could not take, so training must wait.
    """

    changed = Signal(object)
    message = Signal(str, str)
    saved = Signal(object, str)
    status = Signal(str)
    tab_wanted = Signal(Step)
    row_wanted = Signal(int)
    open_wanted = Signal()
    training_wanted = Signal()
    started = Signal()

    def __init__(self, window: QWidget, workers: Workers) -> None:
        super().__init__(window)
        self.window = window
        self.workers = workers
        self.project = Project()
        self.mistyped = False
        self.open_dialog: Callable[..., tuple[str, str]] = QFileDialog.getOpenFileName
        self.save_dialog: Callable[..., tuple[str, str]] = QFileDialog.getSaveFileName
        self.jobs = JobRunner(self.report, self)
        self.project.observe(self._follow)

    def report(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.message.emit(str(error), "error")
        elif isinstance(error, MemoryError):
            self.message.emit("The computer ran out of memory. Close other programs, or use a smaller table.", "error")
        else:
            show_unexpected(error, self.window)

    def show_row(self, row: int) -> None:
        """Go to a row of the data that a result points at."""
        if row < 0 or self.project.dataset is None:
            self.status.emit("That row is not in the open spreadsheet.")
        elif self.project.rows_moved:
            self.status.emit("The data has changed since these results were made: train again to follow this link.")
        else:
            self.tab_wanted.emit(Step.DATA)
            self.row_wanted.emit(row)

    def ask_open(
        self, title: str, kind: str = "Spreadsheets", suffixes: Sequence[str] = tuple(SUFFIXES)
    ) -> Path | None:
        patterns = f"{kind} ({' '.join(f'*{suffix}' for suffix in suffixes)});;All files (*)"
        name, _ = self.open_dialog(self.window, title, str(self._folder()), patterns)
        return self._remember_folder(Path(name)) if name else None

    def ask_save(self, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
        """`kinds` are the words for each suffix, the usual one first.

        A file that the work reads, or a spreadsheet with somebody's work in it, is refused whatever the user answered
        to the file dialog's own "replace?".
        """
        filters = {f"{words} (*{suffix})": suffix for suffix, words in kinds.items()}
        start = self._folder() / (re.sub(r'[\\/:*?"<>|]', " ", name) + next(iter(kinds)))
        chosen, kind = self.save_dialog(self.window, title, str(start), ";;".join(filters))
        if not chosen:
            return None
        path = Path(chosen)
        if path.suffix.lower() not in kinds:
            path = path.with_name(path.name + filters.get(kind, next(iter(kinds))))
        try:
            check_destination(path, tuple(kinds), *self.project.state.files_read)
        except InputError as error:
            self.report(error)
            return None
        # The file dialog has asked about the name as it was typed, but not about one with a suffix added.
        if path != Path(chosen) and path.exists():
            replace = {"Replace": QMessageBox.ButtonRole.DestructiveRole}
            if not ask(self.window, f"{path.name} exists already.", replace):
                return None
        return self._remember_folder(path)

    def ask_folder(self, title: str, name: str) -> Path | None:
        """One to export into. It is named as a file would be, since it need not exist."""
        start = self._folder() / re.sub(r'[\\/:*?"<>|]', " ", name).strip()
        chosen, _ = self.save_dialog(self.window, title, str(start), "Folder (*)")
        return self._remember_folder(Path(chosen)) if chosen else None

    def write(self, path: Path, task: Callable[[Monitor], object], remark: str = "") -> None:
        """Run a job that writes `path`, and say how it went."""
        self.status.emit(f"Saving {path.name}…")
        self.jobs.queue(WRITING, task, lambda _: self.saved.emit(path, f"Saved {path.name}. {remark}".strip()))

    def write_and_issue(self, path: Path, task: Callable[[Monitor], list[Issue]]) -> None:
        """As `write`. The predictions that `task` gives are logged, unless the file could not be written."""
        issues: list[Issue] = []
        self.write(path, lambda monitor: issues.extend(task(monitor)))
        self.jobs.queue(WRITING, lambda _: None, lambda _: self.issue(issues))

    def issue(self, issues: Sequence[Issue]) -> None:
        self.project.update(log=self.project.state.log.with_issues(issues))

    @property
    def stem(self) -> str:
        """The start of a suggested file name."""
        state = self.project.state
        path = self.project.path
        if path:
            return path.stem
        if state.workbook:
            return Path(state.workbook.name).stem
        return Path(state.model.table.source).stem if state.model else ""

    def _folder(self) -> Path:
        return Path(str(preferences().value("folder", str(Path.home()))))

    def _remember_folder(self, path: Path) -> Path:
        preferences().setValue("folder", str(path.parent))
        return path

    def _follow(self, changed: frozenset[str]) -> None:
        state = self.project.state
        prepared = self.project.prepared
        if changed & DATA_FIELDS:
            if state.workbook is None or (prepared and prepared.is_of(state)):
                self.jobs.stop("preparing")
            else:
                self.jobs.start(
                    "preparing", lambda monitor: prepare(state, monitor), self.project.accept, failed=self._reject
                )
        system = state.units or system_of(self._columns())
        if system != chosen_units():
            changed |= {"units"}
        use_units(system)
        self.changed.emit(changed)

    def _columns(self) -> Sequence[ColumnSpec]:
        """Those whose units the window starts from."""
        if dataset := self.project.dataset:
            return [column.spec for column in dataset.columns]
        model = self.project.model
        return (*model.table.inputs, model.table.target) if model else ()

    def _reject(self, error: Exception) -> None:
        self.project.reject()
        self.report(error)
