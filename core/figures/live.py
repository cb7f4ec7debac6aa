"""What is shown while work runs: its curves so far, and the time left."""

import time
from collections.abc import Iterable

import numpy as np

from core.common.monitor import Point
from core.figures.figure import Axis, Chart, Line, Mark, Points

MOST_POINTS_OF_A_CURVE = 200
MOST_NAMED = 17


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

    def chart(
        self,
        title: str,
        score_label: str,
        prefix: str = "",
        step_label: str = "Generation or iteration",
        caption: str = "",
    ) -> Chart:
        """The curves whose names begin with `prefix`."""
        marks: list[Mark] = []
        chosen = [
            (name.removeprefix(prefix), points) for name, points in self.curves.items() if name.startswith(prefix)
        ]
        for place, (name, points) in enumerate(chosen):
            stride = 1 + len(points) // MOST_POINTS_OF_A_CURVE
            steps, scores = np.array([*points[:-1:stride], points[-1]]).T
            name = name if len(chosen) <= MOST_NAMED else ""
            marks.append(
                Line(steps, scores, name, place, place >= 10) if len(steps) > 1 else Points(steps, scores, name, place)
            )
        return Chart(title, Axis(step_label), Axis(score_label), marks, caption)
