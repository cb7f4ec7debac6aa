"""Times features in the real window, with the longest stall of its event loop during each."""

import gc
import multiprocessing
import os
import time
from contextlib import closing, contextmanager
from pathlib import Path

from PySide6.QtCore import Qt, QTimer

from core.models.registry import MODELS
from core.training.workers import Workers
from gui.app import make_application, warm_up
from gui.dialogs.report import ReportDialog
from gui.driver import Driver
from gui.frame import Frame
from gui.steps import Step
from gui.window import Window


class Stopwatch:
    """`found` holds (seconds, longest stall) by feature."""

    def __init__(self):
        self.found = {}
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @contextmanager
    def time(self, feature):
        started = self._last = time.perf_counter()
        self._stall = 0.0
        self._timer.start()
        yield
        self._tick()
        self._timer.stop()
        self.found[feature] = (time.perf_counter() - started, self._stall)

    def _tick(self):
        now = time.perf_counter()
        self._stall, self._last = max(self._stall, now - self._last), now


@contextmanager
def open_window(processes=None):
    make_application()
    frame = Frame()
    frame.resize(1366, 700)
    frame.show()
    with closing(Workers(processes)) as workers:
        user = Driver(Window(frame, workers))
        warm_up(user.window, workers)
        user.wait()
        pause(user, 3)
        yield user
        frame.may_close = lambda: True
        frame.close()


def pause(user, seconds):
    end = time.monotonic() + seconds
    user.wait_until(lambda: time.monotonic() > end)


def time_features(data, folder, models, compared):
    watch = Stopwatch()
    with open_window() as user:
        with watch.time("import"):
            user.open(data)
        for feature, ticked in [(f"train {model}", [model]) for model in models] + [("compare", compared)]:
            tab = user.tick(ticked)
            with watch.time(feature):
                user.click(tab.train_button)
        user.choose(user.tab("Results").bar.chooser, MODELS[compared[0]].short)
        predict = user.tab("Predict")
        with watch.time("predict one"):
            user.type(predict.one_mix.strip.age, "56")
        user.click(predict.one_mix.keep_button)
        user.click(predict.report_button)
        user.choose(user.frame.findChild(ReportDialog).audience, "Technical")
        user.will_pick_file(folder / "window.pdf")
        with watch.time("report"):
            user.click(user.frame.findChild(ReportDialog).save_button, wait=False)
            user.wait_until(lambda: "window.pdf" in user.message)
        user.click(predict.sheet_button)
        user.will_pick_file(data)
        with watch.time("predict"):
            user.click(predict.sheet.open_button)
        design = user.tab("Design")
        user.specify(design.form.specification, {"most": "2000"})
        with watch.time("design"):
            user.click(design.find_button)
        user.will_pick_file(folder / "window.chlorcast")
        with watch.time("save"):
            user.menu("Save project")
        user.menu("Close")
        with watch.time("open"):
            user.open(folder / "window.chlorcast")
    return watch.found


def time_stopping(data, models):
    """Seconds from the click on Stop until every worker process has ended, by model."""
    found = {}
    with open_window() as user:
        user.open(data)
        live, workers = user.window.tabs[Step.TRAINING], user.workspace.workers
        for model in models:
            user.click(user.tick([model]).train_button, wait=False)
            pause(user, 1.5)
            if live.progress.stop_button.isEnabled():
                started = time.perf_counter()
                user.click(live.progress.stop_button)
                # Closing the workers waits until each has let go of its stopped fit.
                workers.close()
                found[model] = time.perf_counter() - started
                warm_up(user.window, workers)
                pause(user, 3)
    return found


def time_second_core(data):
    """Seconds to train and test MWOA-ELM, by the number of worker processes."""
    watch = Stopwatch()
    for processes in (1, 2):
        with open_window(processes) as user:
            user.open(data)
            user.train("elm")
            tab = user.tab("Model")
            with watch.time(processes):
                user.click(tab.train_button)
    return {processes: seconds for processes, (seconds, _) in watch.found.items()}


def memory_over_trainings(data, count=50):
    """Megabytes in use by the window and its workers after the fifth training and after the last. Linux only."""

    def in_use():
        gc.collect()
        ids = [os.getpid(), *(child.pid for child in multiprocessing.active_children())]
        return (
            sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in ids)
            * os.sysconf("SC_PAGE_SIZE")
            / 1e6
        )

    found = []
    with open_window() as user:
        user.open(data)
        for number in range(1, count + 1):
            user.train("auto", "linear")
            user.tab("Predict")
            if number in (5, count):
                found.append(in_use())
    return found
