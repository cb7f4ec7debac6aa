"""Starts the program: the frame first, then everything that takes time to load."""

import ctypes
import gc
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from gui.errors import catch_unexpected_errors
from gui.frame import Frame
from gui.jobs import WARMING_UP
from gui.preferences import preferences
from gui.steps import Step
from gui.theme import apply_theme

if TYPE_CHECKING:
    from core.training.workers import Workers
    from gui.window import Window

TRAINING_MODULES = ("core.training.fitting", "core.models.auto")
"""What the default model needs. A worker loads another model's libraries when it first trains one."""


def make_application() -> QApplication:
    application = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(application, QApplication)
    application.setApplicationName("Chlorcast")
    application.setDesktopFileName("chlorcast")
    application.setStyle("Fusion")

    def follow_theme() -> None:
        apply_theme(application, str(preferences().value("theme", "system")))

    follow_theme()
    application.styleHints().colorSchemeChanged.connect(follow_theme)
    # A job's thread then gives way to the window's within half a millisecond, not five.
    sys.setswitchinterval(0.0005)
    _collect_garbage_on_this_thread(application)
    return application


def _collect_garbage_on_this_thread(application: QApplication) -> None:
    """Python may collect in any thread, and a Qt object that is destroyed in a job's thread crashes the program."""

    def collect() -> None:
        young, middle, old = gc.get_count()
        if young > 2000:
            gc.collect(2 if old > 5 else 1 if middle > 5 else 0)

    gc.disable()
    timer = QTimer(application, interval=250)
    timer.timeout.connect(collect)
    timer.start()


def warm_up(window: "Window", workers: "Workers") -> None:
    """Load the numerical libraries while the user is still choosing a file."""
    from core.models.registry import MODELS

    def load(_: object) -> None:
        for module in (*TRAINING_MODULES, "scipy.stats", "xlsxwriter"):
            import_module(module)
        for entry in MODELS.values():
            entry.load()

    keep_workers_while_wanted(window, workers)
    # Freezing spares later collections a walk over every imported object, which would stall the window.
    gc.freeze()
    window.workspace.jobs.start(WARMING_UP, load, lambda _: gc.freeze())


def keep_workers_while_wanted(window: "Window", workers: "Workers") -> None:
    """Each idle worker holds about 100 MB, so they wait only while the user is on a tab that leads to training."""
    jobs = window.workspace.jobs
    leading_tabs = [window.tabs[step] for step in (Step.DATA, Step.MODEL, Step.TRAINING)]

    def follow() -> None:
        if not jobs.is_idle:
            return
        is_wanted = window.steps.currentWidget() in leading_tabs
        if is_wanted and workers.need_starting:
            jobs.start("workers", lambda _: workers.warm_up(*TRAINING_MODULES), lambda _: None)
        elif not is_wanted and workers.are_running:
            jobs.start("workers", lambda _: _give_back_memory(workers), lambda _: None)

    window.steps.currentChanged.connect(follow)
    jobs.fell_idle.connect(follow)


def _give_back_memory(workers: "Workers") -> None:
    workers.close()
    if sys.platform == "linux":
        # glibc keeps the large arrays that each job's thread has freed, which is tens of megabytes after a few runs.
        ctypes.CDLL(None).malloc_trim(0)


def launch(path: Path | None) -> int:
    application = make_application()
    catch_unexpected_errors()
    frame = Frame()
    frame.show()
    application.processEvents()

    from core.training.workers import Workers
    from gui.window import Window

    with closing(Workers()) as workers:
        window = Window(frame, workers)
        if path:
            window.files.open_path(path)
        warm_up(window, workers)
        return application.exec()
