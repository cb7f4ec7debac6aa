"""Does an optimiser help on this table? Every optimiser, over many seeds, at equal evaluations, beside two controls.

Within a seed all of them share their folds. Held-out errors are paired by mix, since another seed is no new concrete;
the searches' own scores are paired by seed.
"""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
from pydantic import model_validator

from core.analysis.colours import colour_of
from core.analysis.comparison import CONTROLS, IMPROVES_ON, SIGNIFICANCE, Contender, Contrast, contrasts_of, holm
from core.analysis.comparison_charts import box_marks
from core.analysis.race import RaceView, Runner, score_chart
from core.common.errors import InputError
from core.common.formatting import count
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats
from core.common.settings import PRESETS, Preset, Settings, setting
from core.data.table import TrainingTable
from core.figures.converting import converted_table, titled
from core.figures.display_units import difference, to_display
from core.figures.figure import Axis, Cell, Chart, LazyFigure, Mark, Table
from core.models.measures import MEASURE_WORDS
from core.models.registry import MODELS
from core.optimizers.registry import OPTIMIZERS
from core.training.curves import Curve
from core.training.estimates import HeldOut
from core.training.fitting import fit_fold
from core.training.folds import check_testable, make_folds
from core.training.plan import TrainingPlan, ValidationSettings
from core.training.workers import Workers

ENTRANTS = ("none", *OPTIMIZERS)


class StudySettings(Settings):
    model: str = setting(
        "elm",
        "Model",
        "The model whose search is studied.",
        choices={name: entry.short for name, entry in MODELS.items() if entry.searchable},
    )
    preset: Preset = setting("recommended", "Preset", "Whose search it is.", choices=PRESETS)
    seeds: int = setting(8, "Seeds", "Each seed deals new folds and starts every search afresh.", ge=2, le=100)
    evaluations: int | None = setting(
        None,
        "Evaluations",
        "How many candidates every search scores. Left blank, it is the usual population for each generation.",
        ge=20,
        le=1_000_000,
    )
    folds: int = setting(5, "Folds", "The mixes are dealt into this many groups for each seed.", ge=2, le=20)
    seed: int = setting(0, "First seed", "The same seeds and settings give the same study.", ge=0, le=2**30)

    @model_validator(mode="after")
    def _check_model(self) -> Self:
        if self.model not in MODELS or not MODELS[self.model].searchable:
            raise InputError(f"The {self.model} model has no search to study.", "model")
        return self

    def plan(self, optimizer: str, run: int = 0) -> TrainingPlan:
        """Every optimiser gets the population and the evaluations of the model's usual search."""
        usual = TrainingPlan(model=self.model, optimizer=MODELS[self.model].optimizer, preset=self.preset)
        in_force = usual.settings_in_force()
        population = in_force["population"]
        evaluations = self.evaluations or population * (in_force["generations"] + 1)
        budget = {"population": min(population, evaluations // 2), "evaluations": evaluations}
        validation = ValidationSettings(folds=self.folds, seed=self.seed + run)
        return usual.replace(optimizer=optimizer, settings={} if optimizer == "none" else budget, validation=validation)


@dataclass(frozen=True, eq=False)
class Run:
    """One optimiser on the folds of one seed."""

    held_out: HeldOut
    curves: list[Curve]

    @property
    def own_score(self) -> float:
        return float(np.mean([curve.score[-1] for curve in self.curves]))


@dataclass(frozen=True, eq=False)
class OptimizerStudy:
    """`runs` has, for each of `ENTRANTS`, a run for each seed that is finished."""

    settings: StudySettings
    table: TrainingTable
    runs: dict[str, list[Run]]

    @property
    def seeds(self) -> int:
        return len(self.runs["none"])

    def errors(self, optimizer: str) -> Floats:
        return np.array([run.held_out.scores.mae for run in self.runs[optimizer]])

    def own_scores(self, optimizer: str) -> Floats:
        return np.array([run.own_score for run in self.runs[optimizer]])

    @cached_property
    def contrasts(self) -> dict[tuple[str, str], Contrast]:
        """Of held-out errors: each paper's optimiser against its original, and every optimiser against each control."""
        entries = {}
        for name, runs in self.runs.items():
            entries[name] = Contender(_short(name), HeldOut.join([run.held_out for run in runs]))
        pairs = [*IMPROVES_ON.items()]
        pairs += [(name, control) for control in CONTROLS for name in OPTIMIZERS if name != control]
        mixes = np.unique(entries["none"].held_out.mix, return_inverse=True)[1]
        found = contrasts_of([(entries[first], entries[second]) for first, second in pairs], mixes)
        return dict(zip(pairs, found, strict=True))

    def finding(self, optimizer: str) -> str:
        """What it does to the error on held-out mixes."""
        unsearched = self.contrasts[optimizer, "none"]
        if unsearched.is_clear_loss:
            return "does harm"
        if not unsearched.is_clear:
            return "makes no clear difference"
        if optimizer == "random" or self.contrasts[optimizer, "random"].is_clear:
            return "helps"
        return "helps no more than random search"


def _short(optimizer: str) -> str:
    return "No search" if optimizer == "none" else OPTIMIZERS[optimizer].short


def _run(table: TrainingTable, plan: TrainingPlan, monitor: Monitor) -> Run:
    folds = [fold for fold in make_folds(table, plan.validation) if fold.case == "mix"]
    held_out = []
    curves = []
    for place, fold in enumerate(folds):
        result = fit_fold(table, plan, fold, monitor.part(place / len(folds), (place + 1) / len(folds), curves=False))
        assert result.held_out is not None
        held_out.append(result.held_out)
        curves.append(Curve.of(str(fold.number + 1), plan.measure, result.points))
    return Run(HeldOut.join(held_out), curves)


def run_study(
    table: TrainingTable, settings: StudySettings, monitor: Monitor = SILENT, workers: Workers | None = None
) -> OptimizerStudy:
    """Each time that every optimiser has finished another seed, `monitor.result` gets the study so far."""
    check_testable(table)
    entries = [(run, name) for run in range(settings.seeds) for name in ENTRANTS]
    tasks = [partial(_run, table, settings.plan(name, run)) for run, name in entries]
    done = np.zeros(len(entries))
    found: dict[tuple[int, str], Run] = {}

    def listen(index: int, fraction: float, _: object = None) -> None:
        done[index] = fraction
        monitor.progress(float(done.mean()))

    def whole_seeds() -> list[int]:
        return [run for run in range(settings.seeds) if all((run, name) in found for name in ENTRANTS)]

    def so_far() -> OptimizerStudy:
        return OptimizerStudy(settings, table, {name: [found[run, name] for run in whole_seeds()] for name in ENTRANTS})

    with closing((workers or Workers(0)).run(tasks, monitor, listen)) as finished:
        for index, result in finished:
            found[entries[index]] = result
            listen(index, 1.0)
            if entries[index][0] in whole_seeds():
                monitor.result(so_far())
    return so_far()


def study_offers(study: OptimizerStudy) -> list[LazyFigure]:
    return [
        LazyFigure("Does it help?", lambda _: findings_table(study)),
        LazyFigure("Head to head", lambda _: head_to_head_table(study)),
        LazyFigure("Held-out error", lambda _: error_chart(study)),
        LazyFigure("Convergence", lambda _: convergence_chart(study)),
    ]


def conditions_in_words(study: OptimizerStudy) -> str:
    settings = study.settings
    evaluations = settings.plan("random").settings["evaluations"]
    searches = settings.plan("random").settings_in_force().get("searches", 1)
    pooled = f" The model pools {searches} searches." if searches > 1 else ""
    return (
        f"{MODELS[settings.model].short}, {settings.preset} preset: {count(study.seeds, 'seed')} of {settings.folds} "
        f"folds on {count(study.table.mix_count, 'mix', 'mixes')}, with {evaluations:,} evaluations for every search."
        f"{pooled}"
    )


def findings_table(study: OptimizerStudy) -> Table:
    target = study.table.target
    unsearched = study.errors("none").mean()
    rows: list[list[Cell]] = []
    for name in ENTRANTS:
        errors = study.errors(name)
        spread = float(errors.std(ddof=1)) if len(errors) > 1 else None
        finding = "the baseline" if name == "none" else study.finding(name)
        change = round(100 * float(errors.mean() / unsearched - 1), 1)
        rows.append([_short(name), finding, float(errors.mean()), spread, change, float(study.own_scores(name).mean())])
    measure = titled(MEASURE_WORDS[study.settings.plan("none").measure], target.unit)
    headers = ["Optimiser", "Finding", titled("Held-out MAE", target.unit), "± over seeds", "Change (%)", measure]
    caption = (
        f"{conditions_in_words(study)} An optimiser helps only if its held-out error is clearly lower than with no "
        "search and with random search. The last column is what the search itself lowers."
    )
    table = Table("Does the optimiser help?", headers, rows, caption)
    return converted_table(table, dict.fromkeys((2, 3, 5), difference(target.unit)))


def head_to_head_table(study: OptimizerStudy) -> Table:
    from scipy.stats import ttest_rel

    pairs = list(study.contrasts)
    own_gains = [study.own_scores(second) - study.own_scores(first) for first, second in pairs]
    own_p = np.ones(len(pairs))
    for place, (first, second) in enumerate(pairs):
        if np.ptp(own_gains[place]) > 1e-9 * np.abs(own_gains[place]).max():
            own_p[place] = ttest_rel(study.own_scores(first), study.own_scores(second)).pvalue
    rows: list[list[Cell]] = []
    for contrast, gains, p in zip(study.contrasts.values(), own_gains, holm(own_p).tolist(), strict=True):
        own_finding = "no clear difference"
        if p < SIGNIFICANCE:
            own_finding = "better" if gains.mean() > 0 else "worse"
        held_out: list[Cell] = [contrast.finding, contrast.gain, contrast.low, contrast.high, contrast.p]
        rows.append([f"{contrast.first.name} v {contrast.second.name}", *held_out, own_finding, p])
    headers = ["Pair", "On held-out mixes", titled("MAE lower by", study.table.target.unit), "95% from", "95% to", "p"]
    caption = (
        f"{conditions_in_words(study)} Held-out errors: Wilcoxon signed-rank tests paired by mix. The search's own "
        "score: t-tests paired by seed. Each column of p is Holm-corrected."
    )
    table = Table("Head to head", [*headers, "On its own score", "p of that"], rows, caption)
    return converted_table(table, dict.fromkeys((2, 3, 4), difference(study.table.target.unit)))


def error_chart(study: OptimizerStudy) -> Chart:
    marks: list[Mark] = []
    for place, name in enumerate(ENTRANTS):
        errors = to_display(study.errors(name), difference(study.table.target.unit))
        marks += box_marks(errors, place, colour_of(study.settings.plan(name)))
    x = Axis(titled("Held-out MAE", study.table.target.unit))
    y = Axis(ticks=[_short(name) for name in ENTRANTS], inverted=True)
    return Chart("Held-out error over the seeds", x, y, marks, f"{conditions_in_words(study)} One point for each seed.")


def convergence_chart(study: OptimizerStudy) -> Chart:
    runners = []
    for name, runs in study.runs.items():
        curves = [curve for run in runs for curve in run.curves]
        runners.append(Runner(_short(name), colour_of(study.settings.plan(name)), curves))
    chart = score_chart(runners, study.table.target, RaceView(), study.settings.plan("none").measure)
    assert chart is not None
    return chart
