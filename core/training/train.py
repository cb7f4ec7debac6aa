"""Train one plan or many on the same folds. The window and the command line both come here."""

from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor, Point
from core.common.records import Ints
from core.concrete.factors import Factors
from core.concrete.units import quantity
from core.data.programme import Programme
from core.data.table import TrainingTable
from core.importing.dataset import Dataset, Problem
from core.importing.programme import programme_of
from core.models.fitted import Fitted
from core.training.calibration import CALIBRATED_MIXES, Calibration
from core.training.curves import FINAL, Curve
from core.training.early import EarlyLink
from core.training.fitting import FEW_SCORED_ROWS, FoldResult, fit_fold
from core.training.folds import LEAST_MIXES, Fold, check_testable, check_trainable, make_folds
from core.training.other_tests import Tested, links_from
from core.training.plan import TrainingPlan, ValidationSettings
from core.training.range_check import RangeCheck
from core.training.screening import find_impossible_mixes, find_slips
from core.training.trained import Origin, TrainedModel
from core.training.validation import Validation
from core.training.workers import Task, Workers

MOST_OTHER_TESTS = 6
CURVE_SEPARATOR = " / "
"""A live curve is named by its plan and its `Curve.fit`, joined by this."""


@dataclass(frozen=True, eq=False)
class TrainingData:
    """`others` are of the programme's other tests. They number their mixes as `table` does, unless it is pooled."""

    table: TrainingTable
    origin: Origin = Origin()
    others: tuple[TrainingTable, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, programme: Programme | None = None) -> "TrainingData":
        """For the result to predict. `programme` is the dataset's, if that has been worked out already."""
        programme = programme or programme_of(dataset)
        changes = [(problem.cell, problem.message) for problem in dataset.problems]
        origin = Origin(sheet=dataset.sheet, rows_read=len(dataset), changes=tuple(changes), layout=dataset.layout)
        return cls(programme.table(programme.target), origin)

    def with_other_tests(self, programme: Programme) -> "TrainingData":
        """The fullest of those that can be learnt."""
        others = []
        for results in sorted(programme.results[1:], key=len, reverse=True)[:MOST_OTHER_TESTS]:
            with suppress(InputError):
                check_trainable(table := programme.table(results))
                others.append(table)
        return replace(self, others=tuple(others))

    def without_slips(self, dataset: Dataset, confirmed: Collection[int] = ()) -> tuple["TrainingData", list[Problem]]:
        """Without the rows whose result or recipe has a slipped digit, and a problem that names each.

        `confirmed` are the rows of `dataset` whose result the user has corrected or confirmed.
        """
        table = self.table
        problems = {}
        for place, fault in find_impossible_mixes(table).items():
            if (row := int(table.rows[place])) >= 0:
                problems[place] = _recipe_problem(dataset, row, fault)
        possible = np.setdiff1d(np.arange(len(table)), list(problems))
        slips = find_slips(table.take(possible)) if table.mix_count >= LEAST_MIXES else {}
        for index, expected in slips.items():
            place = int(possible[index])
            row = int(table.rows[place])
            if row >= 0 and row not in confirmed:
                problems[place] = _slip_problem(dataset, row, expected)
        if not problems:
            return self, []
        changes = tuple((problem.cell, problem.message) for problem in problems.values())
        origin = self.origin.replace(changes=changes + self.origin.changes)
        kept = np.setdiff1d(np.arange(len(table)), list(problems))
        return replace(self, table=table.take(kept), origin=origin), list(problems.values())


def _recipe_problem(dataset: Dataset, row: int, fault: str) -> Problem:
    """It takes the place of import's doubt about one of the row's inputs, if there is one."""
    words = f"The row is not used, because {fault}. Correct it."
    for doubt in dataset.problems:
        if doubt.rows == (row,) and doubt.column is not None and dataset.columns[doubt.column].role == "input":
            return replace(doubt, kind="unknown", message=f"{doubt.message} {words}")
    return Problem(dataset.places([row]), words, "unknown", row, None, (row,))


def _slip_problem(dataset: Dataset, row: int, expected: float) -> Problem:
    (target,) = dataset.with_role("target")
    about = quantity(float(f"{expected:.2g}"), target.spec.unit, 2)
    message = (
        f"{target.spec.header}: “{target.text(row)}” is not used, because the other mixes suggest about "
        f"{about} and a digit seems to have slipped. Correct it, or confirm it on the Data tab."
    )
    column = dataset.columns.index(target)
    if dataset.cells:
        cell = dataset.cells.cell(row, column)
    else:
        cell = dataset.row_names[row]
    return Problem(cell, message, "unknown", row, column, (row,), "confirm")


def train(
    data: TrainingData,
    plans: Sequence[TrainingPlan],
    monitor: Monitor = SILENT,
    workers: Workers | None = None,
    *,
    audits: bool = False,
) -> list[TrainedModel]:
    """Each model also goes to `monitor.result` as soon as its last fold is done.

    With `audits`, the curves follow the held-out error through each search. That takes time, and changes no model.
    """
    check_trainable(data.table)
    if any(plan.model != "auto" for plan in plans):
        check_testable(data.table)
    trainings = [_Training(data, plan) for plan in plans]
    beside = _of_other_tests(data, plans[0].validation)
    fits = _in_racing_order([*beside, *trainings])
    tasks = [training.task(fold, audits) for training, fold in fits]
    weights = np.array([_effort(training.plan) for training, _ in fits])
    done = np.zeros(len(fits))
    drawn = [0] * len(fits)

    def listen(index: int, fraction: float, points: list[Point]) -> None:
        training, fold = fits[index]
        if training in trainings and (fit := _curve_of(fold)):
            for point in points:
                monitor.point(point._replace(curve=training.plan.name + CURVE_SEPARATOR + fit))
        drawn[index] += len(points)
        done[index] = fraction
        monitor.progress(float(np.average(done, weights=weights)))

    alone: dict[_Training, TrainedModel] = {}
    models: dict[_Training, TrainedModel] = {}
    with closing((workers or Workers(0)).run(tasks, monitor, listen)) as finished:
        for index, result in finished:
            listen(index, 1.0, result.points[drawn[index] :])
            training, fold = fits[index]
            if model := training.take(fold, result):
                alone[training] = model
            if all(each in alone for each in beside):
                for each in trainings:
                    if each in alone and each not in models:
                        models[each] = _linked(alone[each], [alone[other] for other in beside])
                        monitor.result(models[each])
    return [models[training] for training in trainings]


def _of_other_tests(data: TrainingData, validation: ValidationSettings) -> list["_Training"]:
    """Auto learns each, with every mix in the fold that it has for the result to predict."""
    scheme = "kfold" if validation.scheme == "studies" else validation.scheme
    plan = TrainingPlan(validation=validation.replace(scheme=scheme, paper="none"))
    leader = None if data.origin.reference else data.table.mix
    origin = Origin(sheet=data.origin.sheet, rows_read=data.origin.rows_read)
    return [_Training(TrainingData(table, origin), plan, leader, is_shown=False) for table in data.others]


def _linked(model: TrainedModel, others: Sequence[TrainedModel]) -> TrainedModel:
    """With the others, and each with its links from the rest. Rows pooled with reference data pair with none."""
    if not others:
        return model
    paired = list(others) if model.origin.reference else [model, *others]

    def tested(each: TrainedModel) -> Tested:
        return Tested(each.table, each.fitted, each.validation.held_out("mix") if each.validation else None)

    def with_links(each: TrainedModel) -> TrainedModel:
        if each.calibration is None or not any(each is other for other in paired):
            return each
        sources = [tested(other) for other in paired if other is not each and other.calibration]
        links = [link for source in sources for link in links_from(source, tested(each), each.calibration)]
        return each.replace(links=tuple(links))

    return with_links(model).replace(others=tuple(map(with_links, others)))


class _Training:
    """The fits of one plan, and their results so far. Unless it `is_shown` in Results, its folds only predict."""

    def __init__(
        self, data: TrainingData, plan: TrainingPlan, leader: Ints | None = None, *, is_shown: bool = True
    ) -> None:
        self.plan = plan
        self.folds = make_folds(data.table, plan.validation, data.origin.own_study, leader)
        self._data = data
        self._settings = plan.settings_in_force()
        self._table = _only_inputs(data.table, plan.inputs)
        self._factors = Factors(self._table.composition, self._table.X) if is_shown else None
        self._results: dict[Fold, FoldResult] = {}

    def task(self, fold: Fold, audits: bool) -> Task[FoldResult]:
        if self._factors is None and fold.case != "final":
            return partial(fit_fold, self._table, self.plan, fold, scored_rows=FEW_SCORED_ROWS)
        if fold.case == "mix":
            return partial(fit_fold, self._table, self.plan, fold, audits=audits, factors=self._factors)
        return partial(fit_fold, self._table, self.plan, fold)

    def take(self, fold: Fold, result: FoldResult) -> TrainedModel | None:
        """The model, if this was its last fit."""
        self._results[fold] = result
        if len(self._results) < len(self.folds):
            return None
        return self._assemble([self._results.pop(each) for each in self.folds])

    def _calibration(self, fitted: Fitted, validation: Validation | None) -> Calibration | None:
        table = self._table
        if not self.plan.validation.folds:
            return None
        new_mixes = validation.held_out("mix") if validation else None
        if getattr(fitted, "start", None) and (new_mixes is None or new_mixes.mix_count < CALIBRATED_MIXES):
            return Calibration.borrowed(table.y, new_mixes)
        if validation is None or new_mixes is None:
            return None
        calibration = Calibration.learn(table.y, new_mixes, validation.held_out("study"), table.study)
        if own := validation.held_out("own"):
            return calibration.for_laboratory(table.y, own)
        return calibration

    def _assemble(self, results: list[FoldResult]) -> TrainedModel:
        table = self._table
        final = results[0]
        assert final.fitted is not None
        validation = Validation.gather(table, self._factors, self.folds, results)
        new_mixes = validation.held_out("mix") if validation else None
        calibration = self._calibration(final.fitted, validation)
        curves = []
        for fold, result in zip(self.folds, results, strict=True):
            if fit := _curve_of(fold):
                curves.append(Curve.of(fit, self.plan.measure, result.points))
        return TrainedModel(
            plan=self.plan,
            settings=self._settings,
            table=table,
            data_fingerprint=self._data.table.fingerprint,
            origin=self._data.origin,
            fitted=final.fitted,
            training=final.training,
            validation=validation,
            calibration=calibration,
            early=calibration and EarlyLink.learn(table, calibration, new_mixes),
            range_check=RangeCheck.learn(table),
            evaluations=final.evaluations,
            search_seconds=final.search_seconds,
            seconds=sum(result.seconds for result in results),
            curves=tuple(curves),
        )


def _curve_of(fold: Fold) -> str:
    """Its `Curve.fit`, or "" if its curve is not kept."""
    if fold.case == "mix":
        return str(fold.number + 1)
    return FINAL if fold.case == "final" else ""


def _in_racing_order(trainings: Sequence[_Training]) -> list[tuple[_Training, Fold]]:
    """First the models with no search, whole. The searches then take each fold of mixes in turn, side by side."""

    def turn(fit: tuple[_Training, Fold]) -> tuple[int, int]:
        training, fold = fit
        if training.plan.optimizer == "none":
            return 0, 0
        if fold.case == "mix":
            return 1, fold.number
        return 2, 0

    return sorted(((training, fold) for training in trainings for fold in training.folds), key=turn)


def _effort(plan: TrainingPlan) -> float:
    """A plan's share of the progress bar: a fit that searches or iterates dwarfs one that is solved directly."""
    if plan.optimizer != "none" or plan.model in ("auto", "gp"):
        return 1.0
    return 0.05


def _only_inputs(table: TrainingTable, headers: Sequence[str]) -> TrainingTable:
    """The mixes stay those of the whole table, so that a refit is tested on the same folds."""
    if not headers:
        return table
    known = [spec.header for spec in table.inputs]
    for header in set(headers) - set(known):
        raise InputError(f"“{header}” is not one of the inputs of {table.source}.")
    kept = [column for column, header in enumerate(known) if header in headers]
    return table.replace(inputs=tuple(table.inputs[column] for column in kept), X=table.X[:, kept])
