"""Train one plan or many on the same folds. The window and the command line both come here."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor, Point
from core.concrete.units import quantity
from core.data.programme import Programme
from core.data.table import TrainingTable
from core.importing.dataset import Dataset, Problem
from core.importing.programme import programme_of
from core.training.calibration import Calibration
from core.training.early import EarlyLink
from core.training.fitting import FoldResult, fit_fold
from core.training.folds import LEAST_MIXES, Fold, check_trainable, make_folds
from core.training.plan import TrainingPlan
from core.training.range_check import RangeCheck
from core.training.screening import find_impossible_mixes, find_slips
from core.training.trained import Origin, TrainedModel
from core.training.validation import Validation
from core.training.workers import Workers

CURVE_SEPARATOR = " / "
"""A live curve is named by its plan and its fold, joined by this."""


@dataclass(frozen=True, eq=False)
class TrainingData:
    table: TrainingTable
    origin: Origin = Origin()

    @classmethod
    def of(cls, dataset: Dataset, programme: Programme | None = None) -> "TrainingData":
        """For the result to predict. `programme` is the dataset's, if that has been worked out already."""
        programme = programme or programme_of(dataset)
        changes = [(problem.cell, problem.message) for problem in dataset.problems]
        origin = Origin(sheet=dataset.sheet, rows_read=len(dataset), changes=tuple(changes), layout=dataset.layout)
        return cls(programme.table(programme.target), origin)

    def without_slips(self, dataset: Dataset, confirmed: Collection[int] = ()) -> tuple["TrainingData", list[Problem]]:
        """Without the rows whose result or recipe has a slipped digit, and a problem that names each.

        `confirmed` are the rows of `dataset` whose result the user has typed in, and so vouches for.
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
        return TrainingData(table.take(kept), origin), list(problems.values())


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
    data: TrainingData, plans: Sequence[TrainingPlan], monitor: Monitor = SILENT, workers: Workers | None = None
) -> list[TrainedModel]:
    """Each model also goes to `monitor.result` as soon as its last fold is done."""
    check_trainable(data.table)
    settings = [plan.settings_in_force() for plan in plans]
    tables = [_only_inputs(data.table, plan.inputs) for plan in plans]
    folds = [make_folds(data.table, plan.validation, data.origin.own_study) for plan in plans]
    fits = [(place, fold) for place in range(len(plans)) for fold in folds[place]]
    tasks = [partial(fit_fold, tables[place], plans[place], fold) for place, fold in fits]
    weights = np.array([_effort(plans[place]) for place, _ in fits])
    done = np.zeros(len(fits))
    drawn = [0] * len(fits)

    def listen(index: int, fraction: float, points: list[Point]) -> None:
        place, fold = fits[index]
        for point in points:
            monitor.point(point.step, point.score, plans[place].name + CURVE_SEPARATOR + fold.name)
        drawn[index] += len(points)
        done[index] = fraction
        monitor.progress(float(np.average(done, weights=weights)))

    results: list[dict[Fold, FoldResult]] = [{} for _ in plans]
    models = {}
    with closing((workers or Workers(0)).run(tasks, monitor, listen)) as finished:
        for index, result in finished:
            listen(index, 1.0, result.curve[drawn[index] :])
            place, fold = fits[index]
            results[place][fold] = result
            if len(results[place]) == len(folds[place]):
                ordered = [results[place].pop(fold) for fold in folds[place]]
                models[place] = _assemble(data, tables[place], plans[place], settings[place], folds[place], ordered)
                monitor.result(models[place])
    return [models[place] for place in range(len(plans))]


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


def _assemble(
    data: TrainingData,
    table: TrainingTable,
    plan: TrainingPlan,
    settings: dict[str, Any],
    folds: list[Fold],
    results: list[FoldResult],
) -> TrainedModel:
    final = results[0]
    assert final.fitted is not None
    validation = Validation.gather(table, folds, results)
    calibration = early = None
    if validation:
        new_mixes = validation.trials["mix"].held_out
        calibration = Calibration.learn(table.y, new_mixes, validation.held_out("study"), table.study)
        if own := validation.held_out("own"):
            calibration = calibration.for_laboratory(table.y, own)
        early = EarlyLink.learn(table, new_mixes)
    return TrainedModel(
        plan=plan,
        settings=settings,
        table=table,
        data_fingerprint=data.table.fingerprint,
        origin=data.origin,
        fitted=final.fitted,
        training=final.training,
        validation=validation,
        calibration=calibration,
        early=early,
        range_check=RangeCheck.learn(table),
        evaluations=final.evaluations,
        search_seconds=final.search_seconds,
        seconds=sum(result.seconds for result in results),
        curve=np.array([(point.step, point.score) for point in final.curve], dtype=float).reshape(-1, 2),
    )
