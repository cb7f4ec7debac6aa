"""The window: its frame filled with the tabs, the menus and the project that they share."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QTabWidget

from core.figures.display_units import use_units
from core.storage.model_file import MODEL_FORMAT
from core.storage.project_file import PROJECT_FORMAT
from core.training.workers import Workers
from gui.file_actions import FileActions
from gui.frame import Frame
from gui.hidden_rows import HiddenRowsWatch
from gui.menus import Menus
from gui.questions import QuestionsBeforeTraining
from gui.recovery import Recovery
from gui.standing import Standing
from gui.steps import Step
from gui.tabs.base import Tab
from gui.tabs.data.tab import DataTab
from gui.tabs.design.tab import DesignTab
from gui.tabs.life.tab import LifeTab
from gui.tabs.model.tab import ModelTab
from gui.tabs.predict.tab import PredictTab
from gui.tabs.results.tab import ResultsTab
from gui.tabs.track.tab import TrackTab
from gui.tabs.training.tab import TrainingTab
from gui.widgets.basics import holder, row
from gui.workspace import Workspace

TABS: tuple[type[Tab], ...] = (DataTab, ModelTab, TrainingTab, ResultsTab, PredictTab, DesignTab, TrackTab, LifeTab)


class Window(QObject):
    """`tabs` holds each tab by its step."""

    def __init__(self, frame: Frame, workers: Workers) -> None:
        super().__init__(frame)
        self.frame = frame
        workspace = self.workspace = Workspace(frame, workers)
        self.project = workspace.project
        self.steps = QTabWidget()
        self.steps.tabBar().setObjectName("steps")
        self.tabs = {kind.step: kind(workspace) for kind in TABS}
        for tab in self.tabs.values():
            self.steps.addTab(tab, tab.title)
        self.standing = Standing(workspace)
        self.steps.setCornerWidget(holder(row(self.standing, margin=2)))
        frame.pages.addWidget(self.steps)
        self.files = FileActions(workspace)
        self.hidden_rows = HiddenRowsWatch(workspace)
        training = self.tabs[Step.TRAINING]
        assert isinstance(training, TrainingTab)
        self.questions = QuestionsBeforeTraining(workspace, training.train)
        self.recovery = Recovery(workspace, self.files, frame.notice)
        self.menus = Menus(frame, workspace, self.files, {step: tab.title for step, tab in self.tabs.items()})

        workspace.changed.connect(self._follow)
        workspace.started.connect(self._begin)
        workspace.message.connect(self._say)
        workspace.saved.connect(self._say_saved)
        workspace.status.connect(lambda text: frame.statusBar().showMessage(text, 8000))
        workspace.tab_wanted.connect(self.show_tab)
        workspace.open_wanted.connect(self.files.open)
        frame.start_screen.open_wanted.connect(self.files.open)
        frame.start_screen.paste_wanted.connect(self.files.paste)
        frame.start_screen.life_wanted.connect(lambda: self.show_tab(Step.SERVICE_LIFE))
        frame.start_screen.path_chosen.connect(self.files.open_path)
        frame.start_screen.example_chosen.connect(self.files.open_example)
        frame.file_dropped.connect(self.files.open_path)
        frame.may_close = self.files.may_leave
        frame.closed.connect(self._shut_down)
        self.steps.tabBarClicked.connect(frame.notice.clear_unless_error)
        self.recovery.offer()

    def show_tab(self, step: Step) -> None:
        self.steps.setCurrentWidget(self.tabs[step])
        self.frame.pages.setCurrentWidget(self.steps)

    def _begin(self) -> None:
        self.frame.notice.clear()
        # After a crash most people start the program by opening their file, which must not hide the offer.
        self.recovery.offer()
        self.frame.statusBar().clearMessage()
        if self.project.is_empty and not self.project.state.life.is_blank:
            self.show_tab(Step.SERVICE_LIFE)
        elif self.project.is_empty:
            self.frame.pages.setCurrentWidget(self.frame.start_screen)
        elif self.project.dataset is None:
            self.show_tab(Step.PREDICT)
        else:
            self.show_tab(Step.RESULTS if self.project.model else Step.DATA)

    def _say(self, text: str, kind: str) -> None:
        self.frame.statusBar().clearMessage()
        self.frame.notice.say(text, kind)

    def _say_saved(self, path: Path, text: str) -> None:
        answers = [("Show in folder", partial(self._open_outside, path.parent))]
        # Opening one of the program's own files would put away the work that it was saved from.
        if path.suffix not in (MODEL_FORMAT.suffix, PROJECT_FORMAT.suffix):
            answers.insert(0, ("Open", partial(self._open_outside, path)))
        self.frame.statusBar().clearMessage()
        self.frame.notice.say(text, "good", *answers)

    def _open_outside(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path.absolute())):
            self._say(f"{path} could not be opened. It has been moved, or no program here opens it.", "error")

    def _follow(self, changed: frozenset[str]) -> None:
        if "file" in changed:
            name = self.workspace.stem + (" (not saved)" if self.project.unsaved else "")
            self.frame.setWindowTitle(f"{name.strip()} – Chlorcast" if name else "Chlorcast")

    def _shut_down(self) -> None:
        self.workspace.jobs.close()
        self.recovery.close()
        use_units(None)
