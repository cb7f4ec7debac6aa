"""Autosave, and the offer of its work after a crash."""

import secrets
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from core.common.user_paths import home
from core.project.opening import load_project, save_project
from core.storage.project_file import PROJECT_FORMAT
from gui.file_actions import FileActions
from gui.widgets.notice_bar import WindowNotice
from gui.workspace import Workspace

AUTOSAVE_MILLISECONDS = 5000
LANE = "autosave"


def _lock(path: Path) -> QLockFile:
    """Each window holds a lock beside its autosave. One whose process has gone marks work left by a crash."""
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Recovery(QObject):
    def __init__(self, workspace: Workspace, files: FileActions, notice: WindowNotice) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._files = files
        self._notice = notice
        self._folder = home() / "recovery"
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
        self._taken: set[Path] = set()
        self._warned = False
        self.path = self._folder / f"{secrets.token_hex(6)}{PROJECT_FORMAT.suffix}"
        self._lock = _lock(self.path)
        self._lock.tryLock(0)
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MILLISECONDS)
        self._timer.timeout.connect(self.save_now)
        workspace.changed.connect(self._follow)

    def left_behind(self) -> list[Path]:
        """Newest first."""
        found = []
        for path in self._folder.glob(f"*{PROJECT_FORMAT.suffix}"):
            lock = _lock(path)
            if path != self.path and path not in self._taken and lock.tryLock(0):
                found.append(path)
                lock.unlock()
        return sorted(found, key=lambda path: -path.stat().st_mtime)

    def offer(self) -> None:
        """Work that is not taken up is offered again with each start or file opened, until it is discarded."""
        if paths := self.left_behind():
            path = paths[0]
            saved = datetime.fromtimestamp(path.stat().st_mtime)
            words = f"Chlorcast did not close properly. Your unsaved work of {saved:%d %B, %H:%M} was kept."
            answers = ("Recover it", partial(self._recover, path)), ("Discard it", partial(self._decline, path))
            self._notice.say(words, "warning", *answers)

    def save_now(self) -> None:
        state = self._workspace.project.state
        if self._workspace.project.unsaved:
            self._workspace.jobs.start(
                LANE, lambda _: save_project(state, self.path), lambda _: None, failed=self._warn
            )

    def close(self) -> None:
        self._timer.stop()
        _discard(self.path)
        self._lock.unlock()

    def _recover(self, path: Path) -> None:
        def adopt() -> None:
            self._taken.add(path)
            self._notice.clear()
            self._workspace.jobs.start(LANE, lambda _: path.replace(self.path), lambda _: None)

        self._files.load("the recovered work", lambda _: load_project(path), adopt, saved=False)

    def _decline(self, path: Path) -> None:
        _discard(path)
        self._notice.clear()
        self.offer()

    def _follow(self, changed: frozenset[str]) -> None:
        if "file" not in changed:
            return
        if not self._workspace.project.unsaved:
            self._timer.stop()
            self._workspace.jobs.start(LANE, lambda _: _discard(self.path), lambda _: None)
        elif not self._timer.isActive():
            self._timer.start()

    def _warn(self, error: Exception) -> None:
        if not self._warned:
            self._warned = True
            self._notice.say(f"Autosave cannot write to {self._folder}, so save your project often. {error}", "warning")


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
