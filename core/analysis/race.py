"""The race: each method's own score, and its held-out error, as its search goes on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.analysis.colours import colour_of
from core.common.monitor import Point
from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.figures.converting import converted_chart, titled
from core.figures.display_units import difference
from core.figures.figure import Axis, Chart, LazyFigure, Line, Mark, Points
from core.models.measures import MEASURE_WORDS, Measure
from core.training.curves import FINAL, Curve
from core.training.plan import TrainingPlan
from core.training.train import CURVE_SEPARATOR
from core.training.trained import TrainedModel

ALL_FOLDS = ""
HELD_OUT_CAPTION = (
    "The error of each search's best candidate so far, on mixes that it never sees. It steers nothing. If it rises "
    "while the search's own score falls, the search is overfitting. Level lines are models with no search."
)
SCORE_CAPTION = "What the search lowers. A falling line shows that it works, not that the model is accurate."


class Runner(NamedTuple):
    name: str
    colour: int
    curves: Sequence[Curve]

    @classmethod
    def of(cls, model: TrainedModel) -> "Runner":
        return cls(model.name, colour_of(model.plan), model.curves)


@dataclass(frozen=True)
class RaceView:
    """`fit` is a `Curve.fit`, or `ALL_FOLDS` for the mean over the folds."""

    by_generation: bool = False
    fit: str = ALL_FOLDS
    log_steps: bool = False
    log_errors: bool = False


class LiveRace:
    """The points of a run as they come in. Making one loads the models, so that is for a job."""

    def __init__(self, plans: Sequence[TrainingPlan], target: ColumnSpec) -> None:
        self.target = target
        self._plans = {plan.name: (colour_of(plan), plan.measure) for plan in plans}
        self._points: dict[str, list[Point]] = {}
        self._curves: dict[str, dict[str, Curve]] = {name: {} for name in self._plans}

    def add(self, points: Iterable[Point]) -> None:
        changed = {}
        for point in points:
            changed[point.curve] = self._points.setdefault(point.curve, [])
            changed[point.curve].append(point)
        for key, whole in changed.items():
            name, _, fit = key.rpartition(CURVE_SEPARATOR)
            self._curves[name][fit] = Curve.of(fit, self._plans[name][1], whole)

    @property
    def runners(self) -> list[Runner]:
        return [Runner(name, colour, list(self._curves[name].values())) for name, (colour, _) in self._plans.items()]


def fit_choices(runners: Sequence[Runner]) -> dict[str, str]:
    """The words for each value that `RaceView.fit` can take."""
    fits = {curve.fit for runner in runners for curve in runner.curves}
    folds = sorted(fits - {FINAL}, key=int)
    choices = {ALL_FOLDS: "All folds"} | {fold: f"Fold {fold}" for fold in folds}
    if FINAL in fits:
        choices[FINAL] = "Final model"
    return choices


def measures_of(runners: Sequence[Runner]) -> list[Measure]:
    """Those that some search lowered."""
    return list(dict.fromkeys(curve.measure for runner in runners for curve in runner.curves if curve.is_search))


def held_out_chart(runners: Sequence[Runner], target: ColumnSpec, view: RaceView) -> Chart | None:
    """None if there is nothing to draw."""
    unit = difference(target.unit)
    label = titled("Typical error (MAE)", unit)
    chart = _chart("Error on held-out mixes", label, HELD_OUT_CAPTION, runners, view, "held_out")
    return chart and converted_chart(chart, y=unit)


def score_chart(runners: Sequence[Runner], target: ColumnSpec, view: RaceView, measure: Measure) -> Chart | None:
    """Of the methods whose score is `measure`. None if there is nothing to draw."""
    alike = [each._replace(curves=[curve for curve in each.curves if curve.measure is measure]) for each in runners]
    unit = None if measure is Measure.EVIDENCE else difference(target.unit)
    chart = _chart("The search's own score", titled(MEASURE_WORDS[measure], unit), SCORE_CAPTION, alike, view, "score")
    return chart and converted_chart(chart, y=unit)


def race_offers(runners: Sequence[Runner], target: ColumnSpec) -> list[LazyFigure]:
    """Each chart against evaluations and against generations."""
    views = {"evaluations": RaceView(), "generations": RaceView(by_generation=True)}
    held_out = {}
    scores = {}
    for along, view in views.items():
        held_out[f"Against {along}"] = held_out_chart(runners, target, view)
        for measure in measures_of(runners):
            scores[f"{MEASURE_WORDS[measure]}, against {along}"] = score_chart(runners, target, view, measure)
    offers = [LazyFigure.of_each("Convergence", scores)]
    if any(curve.is_search and np.isfinite(curve.held_out).sum() > 1 for each in runners for curve in each.curves):
        offers.append(LazyFigure.of_each("Held-out error during the search", held_out))
    return [offer for offer in offers if offer.variants]


def _chart(title: str, label: str, caption: str, runners: Sequence[Runner], view: RaceView, field: str) -> Chart | None:
    shown = [(runner, _shown_curves(runner, view)) for runner in runners]
    is_counted = not any(np.isnan(curve.evaluations).any() for _, curves in shown for curve in curves)
    along = "evaluations" if is_counted and not view.by_generation else "generation"
    lines: list[Line] = []
    levels: list[Line] = []
    for runner, curves in shown:
        finished = [curve for curve in curves if curve.weight]
        running = [curve for curve in curves if not curve.weight and curve.is_search]
        if finished:
            x, y = _mean(finished, along, field)
            if finished[0].is_search:
                lines.append(Line(x, y, runner.name, runner.colour))
            else:
                levels.append(Line(x, y, runner.name, runner.colour, dashed=True, width=1.5))
        for curve in running:
            x, y = _mean([curve], along, field)
            lines.append(Line(x, y, runner.name, runner.colour, width=1 if finished else 2))
    lines = [line for line in lines if len(line.x)]
    levels = [level for level in levels if len(level.x)]
    if not lines and not levels:
        return None

    steps = np.concatenate([line.x for line in lines] or [np.array([1.0, 100.0])])
    first = steps[steps > 0].min(initial=steps.max()) if view.log_steps else 0.0
    span = np.array([first, max(steps.max(), first + 1)])
    marks: list[Mark] = [Line(span, np.repeat(each.y, 2), each.name, each.colour, True, each.width) for each in levels]
    marks += lines
    marks += [Points(line.x[-1:], line.y[-1:], colour=line.colour) for line in lines]
    x_label = "Candidates scored (evaluations)" if along == "evaluations" else "Generation"
    return Chart(title, Axis(x_label, view.log_steps), Axis(label, view.log_errors), marks, caption)


def _shown_curves(runner: Runner, view: RaceView) -> list[Curve]:
    """A model that was not tested has only its final fit to show."""
    if view.fit != ALL_FOLDS:
        return [curve for curve in runner.curves if curve.fit == view.fit]
    return [curve for curve in runner.curves if curve.fit != FINAL] or list(runner.curves)


def _mean(curves: Sequence[Curve], along: str, field: str) -> tuple[Floats, Floats]:
    """Weighted by their hidden rows, so that it ends at the error over all of them. It has the first curve's points."""
    places = _progress(curves[0])[np.isfinite(getattr(curves[0], field))]
    xs = []
    ys = []
    for curve in curves:
        values = getattr(curve, field)
        known = np.isfinite(values)
        if not known.any():
            return np.zeros(0), np.zeros(0)
        xs.append(np.interp(places, _progress(curve), getattr(curve, along)))
        ys.append(np.interp(places, _progress(curve)[known], values[known]))
    weights = [max(curve.weight, 1) for curve in curves]
    return np.average(xs, axis=0, weights=weights), np.average(ys, axis=0, weights=weights)


def _progress(curve: Curve) -> Floats:
    """From 0 to 1. At equal evaluations, folds with fewer inputs may have more generations."""
    return curve.generation / max(curve.generation[-1], 1)
