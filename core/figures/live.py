"""What is shown while work runs: its curves so far, and the time left."""

import time
from collections.abc import Iterable

from core.common.monitor import Point


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{round(seconds / 60)} min"


class Clock:
    def __init__(self) -> None:
        self._started = time.monotonic()

    def time_taken(self) -> str:
        return duration(time.monotonic() - self._started)

    def time_left(self, fraction: float) -> str:
        if fraction < 0.01:
            return "Starting…"
        left = (time.monotonic() - self._started) * (1 - fraction) / fraction
        return f"{fraction:.0%}, about {duration(left)} left"


class CurveLog:
    """The points of every live curve, by its name."""

    def __init__(self) -> None:
        self.curves: dict[str, list[tuple[int, float]]] = {}

    def add(self, points: Iterable[Point]) -> None:
        for point in points:
            self.curves.setdefault(point.curve, []).append((point.step, point.score))
