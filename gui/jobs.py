"""The one job runner: work on a QThread, with progress, partial results and a stop flag."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from core.common.errors import Stopped
from core.common.monitor import Monitor, Point

NEWS_MILLISECONDS = 100
WARMING_UP = "warming up"
"""The lane that imports libraries. It runs alone: two threads that import one library at once can both fail."""


@dataclass(frozen=True)
class Request:
    """`task` runs off the window's thread and must touch no widget. The other callbacks run on the window's thread."""

    task: Callable[[Monitor], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object] | None = None
    progress: Callable[[float], object] | None = None
    points: Callable[[list[Point]], object] | None = None
    result: Callable[[Any], object] | None = None


class _Job(QThread):
    """It leaves its news for the runner to collect, so a fast search cannot flood the event loop."""

    def __init__(self, request: Request) -> None:
        super().__init__()
        self.request = request
        self.stopped = False
        self.fraction: float | None = None
        self.points: deque[Point] = deque()
        self.results: deque[Any] = deque()
        self.value: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        monitor = Monitor(self._note_progress, self.points.append, self.results.append, lambda: self.stopped)
        try:
            self.value = self.request.task(monitor)
        except Stopped:
            pass
        except Exception as error:
            self.error = error

    def _note_progress(self, fraction: float) -> None:
        self.fraction = fraction

    def deliver_news(self) -> None:
        request = self.request
        fraction = self.fraction
        points = [self.points.popleft() for _ in range(len(self.points))]
        # Results come first, since one may be what the points are for.
        while self.results and request.result and not self.stopped:
            request.result(self.results.popleft())
        if points and request.points and not self.stopped:
            request.points(points)
        if fraction is not None and request.progress and not self.stopped:
            request.progress(fraction)


class JobRunner(QObject):
    """Jobs run in named lanes, one at a time in each. Nothing more is heard from a job once it has been stopped."""

    fell_idle = Signal()

    def __init__(self, report: Callable[[Exception], object], parent: QObject) -> None:
        """`report` is told of the errors of jobs that have no `failed` of their own."""
        super().__init__(parent)
        self._report = report
        self._running: dict[str, _Job] = {}
        self._waiting: dict[str, deque[Request]] = {}
        self._closed = False
        self._timer = QTimer(self, interval=NEWS_MILLISECONDS)
        self._timer.timeout.connect(self._collect_news)

    def start(self, lane: str, task: Callable[[Monitor], Any], done: Callable[[Any], object], **callbacks: Any) -> None:
        """The latest request wins: whatever the lane was doing is stopped. `callbacks` are those of `Request`."""
        self._halt(lane)
        self.queue(lane, task, done, **callbacks)

    def queue(self, lane: str, task: Callable[[Monitor], Any], done: Callable[[Any], object], **callbacks: Any) -> None:
        """Run after the lane's earlier jobs, none of which is dropped: for writing files."""
        if not self._closed:
            self._waiting.setdefault(lane, deque()).append(Request(task, done, **callbacks))
            self._advance(lane)

    def stop(self, lane: str) -> None:
        """Parts of the work that were already finished are still handed over."""
        if job := self._running.get(lane):
            job.deliver_news()
        self._halt(lane)

    def stop_all(self, *, but: tuple[str, ...] = ()) -> None:
        for lane in {*self._running, *self._waiting} - {*but}:
            self._halt(lane)

    def is_busy(self, lane: str) -> bool:
        job = self._running.get(lane)
        return bool(job and not job.stopped) or bool(self._waiting.get(lane))

    @property
    def is_idle(self) -> bool:
        """No thread is running, not even one that is still stopping."""
        return not self._running

    def close(self) -> None:
        """Stop everything, and wait for it."""
        self._closed = True
        self._timer.stop()
        self.stop_all()
        while self._running:
            self._running.popitem()[1].wait()

    def _halt(self, lane: str) -> None:
        self._waiting.pop(lane, None)
        if job := self._running.get(lane):
            job.stopped = True

    def _advance(self, lane: str) -> None:
        if lane == WARMING_UP:
            is_held = bool(self._running)
        else:
            is_held = WARMING_UP in self._running
        if not is_held and lane not in self._running and self._waiting.get(lane):
            job = self._running[lane] = _Job(self._waiting[lane].popleft())
            job.finished.connect(self._finish)
            job.start()
        if not self._running:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def _collect_news(self) -> None:
        for job in list(self._running.values()):
            job.deliver_news()

    def _finish(self) -> None:
        lane = next((lane for lane, job in self._running.items() if job is self.sender()), None)
        if lane is None:
            return
        job = self._running[lane]
        job.wait()
        try:
            job.deliver_news()
        finally:
            del self._running[lane]
            for each in (*(self._waiting if lane == WARMING_UP else ()), lane, WARMING_UP):
                self._advance(each)
        if not job.stopped:
            self._hand_over(job)
        if self.is_idle:
            self.fell_idle.emit()

    def _hand_over(self, job: _Job) -> None:
        if job.error is None:
            job.request.done(job.value)
        else:
            (job.request.failed or self._report)(job.error)
