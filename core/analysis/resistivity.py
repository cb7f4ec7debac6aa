"""The laboratory's own line of charge against resistivity, and the reading that means a pass.

It is a least-squares line through the logarithms, one point for each mix, with the prediction limit for a new mix.
It knows nothing of the recipe, so that it can be read at the bench.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from core.common.formatting import count, given, number
from core.common.records import Floats
from core.concrete.beliefs import beliefs_of
from core.concrete.units import quantity
from core.data.recorded import is_tested_age
from core.data.table import TrainingTable
from core.figures.axes import with_unit
from core.figures.figure import Axis, Chart, LazyFigure, Line, Mark, Points
from core.prediction.every_test import name_at
from core.prediction.limits import own_limit
from core.prediction.specification import Specification
from core.training.other_tests import usual_ages
from core.training.trained import TrainedModel

LEAST_MIXES = 6
_STEPS = 400


@dataclass(frozen=True, eq=False)
class ResistivityLine:
    """`readings` and `results` are each mix's means, in order of `names`."""

    reading_name: str
    result_name: str
    test: TrainingTable
    target: TrainingTable
    names: list[str]
    readings: Floats
    results: Floats

    def bound(self, readings: Floats, confidence: float) -> Floats:
        """What a new mix's result is under, with that chance. At one half, it is the line itself."""
        x = np.log(self.readings)
        y = np.log(self.results)
        slope, intercept = np.polyfit(x, y, 1)
        deviation = np.sqrt(np.sum((y - intercept - slope * x) ** 2) / (len(x) - 2))
        leverage = 1 / len(x) + (np.log(readings) - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)
        margin = stdtrit(len(x) - 2, confidence) * deviation * np.sqrt(1 + leverage)
        return np.exp(intercept + slope * np.log(readings) + margin)

    @property
    def span(self) -> Floats:
        return np.geomspace(self.readings.min(), self.readings.max(), _STEPS)

    def passing_reading(self, limit: float, confidence: float) -> float | None:
        """The least from which every tested reading means a pass, rounded up. None if not even the highest does."""
        fails = np.flatnonzero(self.bound(self.span, confidence) > limit)
        first = fails[-1] + 1 if fails.size else 0
        if first == _STEPS:
            return None
        step = 10.0 ** (np.floor(np.log10(self.span[first])) - 2)
        return float(np.ceil(self.span[first] / step) * step)


def resistivity_lines(model: TrainedModel, age: float | None) -> list[ResistivityLine]:
    """One for each age of each resistivity, against the result at `age`, or else at its latest usual age."""
    table = model.table
    if model.origin.reference or not (table.target.known and table.target.known.chloride) or _is_resistivity(table):
        return []
    if age is None or table.time_column is None:
        age = usual_ages(table)[-1]
    results = _means(table, age)
    lines = []
    for other in model.others:
        test = other.table
        if not _is_resistivity(test):
            continue
        for early in usual_ages(test):
            readings = _means(test, early)
            both = [mix for mix in results if mix in readings and min(results[mix][1], readings[mix][1]) > 0]
            x = np.array([readings[mix][1] for mix in both])
            if len(both) >= LEAST_MIXES and np.ptp(x):
                y = np.array([results[mix][1] for mix in both])
                names = [results[mix][0] for mix in both]
                lines.append(ResistivityLine(name_at(test, early), name_at(table, age), test, table, names, x, y))
    return lines


def _is_resistivity(table: TrainingTable) -> bool:
    beliefs = beliefs_of(table.target)
    return beliefs is not None and beliefs.power < 0


def _means(table: TrainingTable, age: float | None) -> dict[tuple[int, int], tuple[str, float]]:
    """By mix and study: its name, and the mean of its results at that age. A mix with a bound has no mean."""
    if age is not None:
        table = table.take(is_tested_age(table.X[:, table.time_column], [age]))
    rows: dict[tuple[int, int], list[int]] = {}
    for row, key in enumerate(zip(table.mix.tolist(), table.study.tolist(), strict=True)):
        rows.setdefault(key, []).append(row)
    return {
        key: (table.row_names[own[0]], float(table.y[own].mean()))
        for key, own in rows.items()
        if not table.side[own].any()
    }


def reading_in_words(line: ResistivityLine, limit: float | None, confidence: float) -> str:
    """`confidence` is in percent."""
    basis = f"From {count(len(line.names), 'mix', 'mixes')} of this laboratory; it holds for materials like theirs."
    if limit is None:
        return f"Give the specification a limit on this test to see the reading that means a pass. {basis}"
    wanted = f"“{line.result_name}” of at most {quantity(limit, line.target.target.unit, 4)}"
    reading = line.passing_reading(limit, confidence / 100)
    if reading is None:
        return f"No tested reading means {wanted} with {given(confidence)}% confidence. {basis}"
    least = quantity(reading, line.test.target.unit)
    return f"“{line.reading_name}” of {least} or more means {wanted}, with {given(confidence)}% confidence. {basis}"


def resistivity_chart(line: ResistivityLine, limit: float | None, confidence: float) -> Chart:
    span = line.span
    marks: list[Mark] = [
        Line(span, line.bound(span, 0.5), "Fitted line"),
        Line(span, line.bound(span, confidence / 100), f"{given(confidence)}% are under", dashed=True),
        Points(line.readings, line.results, "Tested mixes", tips=line.names),
    ]
    if limit is not None:
        marks.append(Line(span[[0, -1]], np.full(2, limit), "Limit", "bad", dashed=True))
        if reading := line.passing_reading(limit, confidence / 100):
            ends = np.array([min(line.results.min(), limit), max(line.results.max(), limit)])
            marks.append(Line(np.full(2, reading), ends, f"Pass from {number(reading)}", "good"))
    x = Axis(with_unit(line.reading_name, line.test.target), log=True)
    y = Axis(with_unit(line.result_name, line.target.target), log=True)
    return Chart("Resistivity as an early check", x, y, marks, reading_in_words(line, limit, confidence))


def resistivity_offers(model: TrainedModel, specification: Specification) -> list[LazyFigure]:
    check = own_limit(model, specification)
    limit = check.high if check and check.sign > 0 else None
    lines = resistivity_lines(model, check.time if check else None)

    def chart(variant: int) -> Chart:
        return resistivity_chart(lines[variant], limit, specification.confidence)

    return [LazyFigure("Resistivity check", chart, [line.reading_name for line in lines])] if lines else []
