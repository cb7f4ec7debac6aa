"""The optimisers on standard test functions, over repeated runs, at equal numbers of evaluations."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from core.analysis.comparison import IMPROVES_ON, SIGNIFICANCE, holm
from core.common.errors import InputError
from core.common.formatting import count
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats
from core.common.settings import Preset, Settings, setting
from core.figures.figure import Axis, Cell, Chart, LazyFigure, Line, Mark, Points, Table
from core.optimizers.functions import FUNCTIONS
from core.optimizers.registry import OPTIMIZERS
from core.training.workers import Workers

_CURVE_POINTS = 100


class BenchmarkSettings(Settings):
    preset: Preset = setting(
        "recommended",
        "Preset",
        "The equations as the papers print them, or with the changes that Chlorcast recommends.",
        choices={"recommended": "Recommended", "published": "Published"},
    )
    dimensions: int = setting(50, "Dimensions", "How many numbers each optimiser has to find.", ge=2, le=500)
    runs: int = setting(20, "Runs", "How many times each search is repeated with another seed.", ge=1, le=100)
    population: int = setting(30, "Population", "How many candidates each generation has.", ge=2, le=500)
    evaluations: int = setting(10_000, "Evaluations", "How many candidates every run may score.", ge=100, le=200_000)
    seed: int = setting(0, "Seed", "The same seed and settings give the same results.", ge=0, le=2**31 - 1)

    @model_validator(mode="after")
    def _check_budget(self) -> Self:
        if self.evaluations < 2 * self.population:
            raise InputError("Evaluations must be at least twice the population.", "evaluations")
        return self

    @property
    def checkpoints(self) -> Floats:
        """The numbers of evaluations at which every curve is read."""
        return np.linspace(self.population, self.evaluations, _CURVE_POINTS).round()


class Course(NamedTuple):
    """A test function, centred or shifted."""

    function: str
    shifted: bool

    @property
    def name(self) -> str:
        return f"{FUNCTIONS[self.function].label}, {'shifted' if self.shifted else 'centred'}"


@dataclass(frozen=True, eq=False)
class Benchmark:
    """`curves[course][optimizer]` is the best value so far, `(runs, checkpoints)`."""

    settings: BenchmarkSettings
    curves: dict[Course, dict[str, Floats]]


def run_repeatedly(name: str, course: Course, settings: BenchmarkSettings, monitor: Monitor) -> Floats:
    """One optimiser's curves."""
    family = OPTIMIZERS[name].load()
    function = FUNCTIONS[course.function]
    dimensions = settings.dimensions
    budget = {"population": settings.population, "evaluations": settings.evaluations}
    optimizer = family(family.Settings.parse(budget, settings.preset), settings.preset)
    objective = function.objective(dimensions, shifted=course.shifted)
    scores = list[Floats]()

    def recorded(positions: Floats) -> Floats:
        scores.append(objective(positions))
        return scores[-1]

    curves = []
    for run in range(settings.runs):
        scores.clear()
        for generation in optimizer.search(
            recorded, function.box(dimensions), np.random.default_rng([settings.seed, run])
        ):
            monitor.progress((run + generation.evaluations / settings.evaluations) / settings.runs)
        best = np.minimum.accumulate(np.concatenate(scores))
        curves.append(best.take(settings.checkpoints.astype(int) - 1, mode="clip"))
    return np.array(curves)


def run_benchmark(
    optimizers: Sequence[str],
    functions: Sequence[str],
    settings: BenchmarkSettings,
    monitor: Monitor = SILENT,
    workers: Workers | None = None,
) -> Benchmark:
    """Each time that every optimiser has finished a course, `monitor.result` gets the benchmark so far."""
    if not optimizers or not functions:
        raise InputError("Tick at least one optimiser and one test function.")
    courses = [Course(function, shifted) for function in functions for shifted in (True, False)]
    entries = list(product(courses, optimizers))
    done = np.zeros(len(entries))
    found = dict[tuple[Course, str], Floats]()

    def listen(index: int, fraction: float, _: object = None) -> None:
        done[index] = fraction
        monitor.progress(float(done.mean()))

    def so_far() -> Benchmark:
        whole = [course for course in courses if all((course, name) in found for name in optimizers)]
        return Benchmark(settings, {course: {name: found[course, name] for name in optimizers} for course in whole})

    tasks = [partial(run_repeatedly, name, course, settings) for course, name in entries]
    with closing((workers or Workers(0)).run(tasks, monitor, listen)) as finished:
        for index, curves in finished:
            found[entries[index]] = curves
            listen(index, 1.0)
            if entries[index][0] in (benchmark := so_far()).curves:
                monitor.result(benchmark)
    return so_far()


def benchmark_offers(benchmark: Benchmark) -> list[LazyFigure]:
    courses = list(benchmark.curves)
    offers = [
        LazyFigure(
            "Convergence", lambda index: convergence_chart(benchmark, courses[index]), [c.name for c in courses]
        ),
        LazyFigure("Final values", lambda _: final_table(benchmark)),
    ]
    if _rivals(list(benchmark.curves[courses[0]])):
        offers.append(LazyFigure("Head to head", lambda _: head_to_head_table(benchmark)))
    return offers


def _conditions(settings: BenchmarkSettings) -> str:
    return (
        f"{count(settings.runs, 'run')} of {settings.evaluations:,} evaluations in {settings.dimensions} dimensions, "
        f"{settings.preset} preset."
    )


def convergence_chart(benchmark: Benchmark, course: Course) -> Chart:
    """Zero has no place on a logarithmic axis, so a curve that reaches it runs along the foot from a marked point."""
    steps = benchmark.settings.checkpoints
    medians = {name: np.median(curves, axis=0) for name, curves in benchmark.curves[course].items()}
    values = np.array(list(medians.values()))
    foot = max(values[values > 0].min(initial=1.0) / 100, np.finfo(float).tiny)
    marks: list[Mark] = []
    for name, median in medians.items():
        colour = list(OPTIMIZERS).index(name)
        marks.append(Line(steps, np.maximum(median, foot), OPTIMIZERS[name].short, colour, dashed=name == "random"))
        if median[-1] <= 0:
            marks.append(Points(steps[median <= 0][:1], np.array([foot]), colour=colour, tips=["Exactly 0"], size=10))
    caption = f"Median of {_conditions(benchmark.settings)} The true least value is 0."
    if (values <= 0).any():
        caption += " A dot marks where a curve reaches exactly 0; from there it is drawn along the foot."
    if not course.shifted:
        caption += " A centred function flatters an optimiser that drifts to the origin: judge by the shifted one."
    return Chart(course.name, Axis("Evaluations"), Axis("Best value so far", log=True), marks, caption)


def final_table(benchmark: Benchmark) -> Table:
    rows: list[list[Cell]] = [
        [
            course.name,
            OPTIMIZERS[name].short,
            *(float(f(curves[:, -1])) for f in (np.median, np.mean, np.std, min, max)),
        ]
        for course, entries in benchmark.curves.items()
        for name, curves in entries.items()
    ]
    headers = ["Function", "Optimiser", "Median", "Mean", "Deviation", "Best", "Worst"]
    return Table("Final values", headers, rows, f"{_conditions(benchmark.settings)} Lower is better.")


def _rivals(names: Sequence[str]) -> list[tuple[str, str]]:
    """Each improved optimiser against its original, and each against random search."""
    pairs = [*IMPROVES_ON.items(), *((name, "random") for name in names if name != "random")]
    return [(one, other) for one, other in pairs if one in names and other in names]


def head_to_head_table(benchmark: Benchmark) -> Table:
    """On shifted functions only."""
    from scipy.stats import mannwhitneyu

    shifted = {course: entries for course, entries in benchmark.curves.items() if course.shifted}
    rows: list[list[Cell]] = []
    for one, other in _rivals(list(next(iter(benchmark.curves.values())))):
        finals = [(entries[one][:, -1], entries[other][:, -1]) for entries in shifted.values()]
        chances = holm(np.nan_to_num([mannwhitneyu(*pair).pvalue for pair in finals], nan=1.0))
        first = OPTIMIZERS[one].short
        second = OPTIMIZERS[other].short
        for course, pair, chance in zip(shifted, finals, chances, strict=True):
            mine, theirs = (float(np.median(values)) for values in pair)
            if chance < SIGNIFICANCE:
                verdict = f"{first if mine < theirs else second} is better"
            else:
                verdict = "Within noise"
            rows.append([f"{first} v {second}", course.name, mine, theirs, float(chance), verdict])
    caption = (
        f"Median final values of {_conditions(benchmark.settings)} p is from the Mann-Whitney test, Holm-corrected "
        "over the functions. Winning here does not make a model more accurate: only held-out mixes can show that."
    )
    return Table("Head to head", ["Pair", "Function", "First", "Second", "p", "Verdict"], rows, caption)
