"""Runs separately seeded tasks side by side, one process to a core.

Processes, not threads: a search is many short numpy calls, which hold the interpreter's lock, so threads would leave a
core idle and stall the window.
"""

import multiprocessing
import os
import queue
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, Literal, TypeVar

from core.common.errors import InputError
from core.common.monitor import Monitor, Point

Result = TypeVar("Result")
Task = Callable[[Monitor], Result]
Listener = Callable[[int, float, list[Point]], None]
"""Told a task's index, how much of it is done, and its new curve points."""

MOST_PROCESSES = 8
REPORT_SECONDS = 0.05

_link: dict[str, Any] = {}


class Workers:
    """`Workers(0)` runs each task in the caller's thread. The results are the same either way."""

    def __init__(self, processes: int | None = None, start: Literal["spawn", "fork"] = "spawn") -> None:
        if processes is None:
            self._processes = min(os.cpu_count() or 1, MOST_PROCESSES)
        else:
            self._processes = processes
        self._context: Any = multiprocessing.get_context(start)
        self._pool: ProcessPoolExecutor | None = None
        self._busy = threading.Lock()

    @property
    def are_running(self) -> bool:
        return self._pool is not None

    @property
    def need_starting(self) -> bool:
        return bool(self._processes) and not self.are_running

    def warm_up(self, *modules: str) -> None:
        """Start the processes and have them import these modules, so that the first run does not wait for that."""
        with self._busy:
            for _ in range(self._processes):
                self._started().submit(_import_all, modules)

    def run(self, tasks: Sequence[Task[Result]], monitor: Monitor, listen: Listener) -> Generator[tuple[int, Result]]:
        """Yield each task's index and result as it finishes. Closing the generator stops the rest."""
        if not self._processes:
            for index, task in enumerate(tasks):
                yield index, _run(task, partial(listen, index), monitor.should_stop)
            return
        with self._turn(monitor):
            pool = self._started()
            run = self._run.value
            waiting = list(enumerate(tasks))[::-1]
            running = dict[Future[Result], int]()
            try:
                while waiting or running:
                    while waiting and len(running) <= self._processes:
                        index, task = waiting.pop()
                        running[pool.submit(_run_in_process, task, run, index)] = index
                    done, _ = wait(running, REPORT_SECONDS, FIRST_COMPLETED)
                    monitor.check()
                    self._relay(run, set(running.values()), listen)
                    for future in done:
                        yield running.pop(future), future.result()
            except BrokenProcessPool:
                self._discard()
                raise InputError("A calculation ended abruptly, most likely for lack of memory.") from None
            finally:
                self._run.value += 1

    def close(self) -> None:
        """End the processes. A later run starts new ones."""
        with self._busy:
            self._discard()

    @contextmanager
    def _turn(self, monitor: Monitor) -> Iterator[None]:
        while not self._busy.acquire(timeout=REPORT_SECONDS):
            monitor.check()
        try:
            yield
        finally:
            self._busy.release()

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            self._news, self._run = self._context.Queue(), self._context.RawValue("q", 0)
            self._pool = ProcessPoolExecutor(self._processes, self._context, _join, (self._news, self._run))
        return self._pool

    def _discard(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._news.close()
            self._pool = None

    def _relay(self, run: int, unfinished: set[int], listen: Listener) -> None:
        while True:
            try:
                its_run, index, fraction, points = self._news.get_nowait()
            except queue.Empty:
                return
            if its_run == run and index in unfinished:
                listen(index, fraction, points)


def _run(task: Task[Result], tell: Callable[[float, list[Point]], None], should_stop: Callable[[], bool]) -> Result:
    """Run a task, passing on its news in batches."""
    points: list[Point] = []
    told = time.monotonic()

    def progress(fraction: float) -> None:
        nonlocal told
        if time.monotonic() - told >= REPORT_SECONDS:
            tell(fraction, points.copy())
            points.clear()
            told = time.monotonic()

    monitor = Monitor(on_progress=progress, on_point=points.append, should_stop=should_stop)
    monitor.check()
    return task(monitor)


def _run_in_process(task: Task[Result], run: int, index: int) -> Result:
    return _run(task, lambda *news: _link["news"].put((run, index, *news)), lambda: _link["run"].value != run)


def _join(news: Any, run: Any) -> None:
    _link.update(news=news, run=run)
    news.cancel_join_thread()
    if hasattr(os, "nice"):
        os.nice(5)  # The window comes first when every core is busy.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _import_all(modules: Sequence[str]) -> None:
    for module in modules:
        import_module(module)
