"""How long work reports its progress and learns that it should stop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.common.errors import Stopped


class Point(NamedTuple):
    """One point of a convergence curve: the best score after `step` generations, and the `evaluations` spent so far.

    `held_out` is the best candidate's error on rows that the search never saw, where that was measured. A fit's last
    point, and no other, has `weight`: the number of those rows, or 1 if it has none.
    """

    curve: str
    step: int
    score: float
    evaluations: int = 0
    held_out: float = math.nan
    weight: int = 0


def _ignore(_: object) -> None:
    return None


def _never() -> bool:
    return False


@dataclass(frozen=True)
class Monitor:
    """Passed down to long work, and never stored. `Monitor()` reports to nobody and never stops.

    Every method raises `Stopped` once the user has asked to stop, so work should call one at least every 0.2 s.
    """

    on_progress: Callable[[float], None] = _ignore
    on_point: Callable[[Point], None] = _ignore
    on_result: Callable[[object], None] = _ignore
    should_stop: Callable[[], bool] = _never

    def check(self) -> None:
        if self.should_stop():
            raise Stopped

    def progress(self, fraction: float) -> None:
        """Say how much of the work is done, from 0 to 1."""
        self.check()
        self.on_progress(fraction)

    def point(self, point: Point) -> None:
        """Add a point to a live curve."""
        self.check()
        self.on_point(point)

    def result(self, finished: object) -> None:
        """Hand over a finished part of the work, which is kept even if the rest is stopped."""
        self.check()
        self.on_result(finished)

    def part(self, start: float, end: float, *, curves: bool = True) -> "Monitor":
        """A monitor for the step that takes the whole from `start` to `end`."""
        return replace(
            self,
            on_progress=lambda fraction: self.on_progress(start + (end - start) * fraction),
            on_point=self.on_point if curves else _ignore,
        )

    @property
    def quiet(self) -> "Monitor":
        """One that heeds Stop and reports nothing."""
        return Monitor(should_stop=self.should_stop)


SILENT = Monitor()
