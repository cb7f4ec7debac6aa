"""Train one plan or many on the same folds. The window and the command line both come here."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor, Point
from core.concrete.units import quantity
from core.data.dataset import Dataset, Problem
from core.data.table import TrainingTable, training_table
from core.training.calibration import Calibration
from core.training.early import EarlyLink
from core.training.fitting import FoldResult, fit_fold
from core.training.folds import LEAST_MIXES, Fold, check_trainable, make_folds
from core.training.plan import TrainingPlan
from core.training.range_check import RangeCheck
from core.training.screening import find_slips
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
    def of(cls, dataset: Dataset) -> "TrainingData":
        changes = [(problem.cell, problem.message) for problem in dataset.problems]
        origin = Origin(sheet=dataset.sheet, rows_read=len(dataset), changes=tuple(changes))
        return cls(training_table(dataset), origin)

    def without_slips(self, dataset: Dataset, confirmed: Collection[int] = ()) -> tuple["TrainingData", list[Problem]]:
        """Without the results whose digits have slipped, and a problem that names each.

        `confirmed` are the rows of `dataset` whose result the user has typed in, and so vouches for.
        """
        table = self.table
        slips = find_slips(table) if table.mix_count >= LEAST_MIXES else {}
        problems = {}
        for place, expected in slips.items():
            row = int(table.rows[place])
            if row >= 0 and row not in confirmed:
                problems[place] = _slip_problem(dataset, row, expected)
        if not problems:
            return self, []
        changes = tuple((problem.cell, problem.message) for problem in problems.values())
        origin = self.origin.replace(changes=changes + self.origin.changes)
        kept = np.setdiff1d(np.arange(len(table)), list(problems))
        return TrainingData(table.take(kept), origin), list(problems.values())


def _slip_problem(dataset: Dataset, row: int, expected: float) -> Problem:
    (target,) = dataset.with_role("target")
    about = quantity(float(f"{expected:.2g}"), target.spec.unit, 2)
    message = (
        f"{target.spec.header}: “{target.text(row)}” is not used, because the other mixes suggest about "
        f"{about} and a digit seems to have slipped. Correct it, or confirm it on the Data tab."
    )
    column = dataset.columns.index(target)
    cell = dataset.cells.cell(row, column) if dataset.cells else dataset.row_names[row]
    return Problem(cell, message, "unknown", row, column, (row,), "confirm")


def score_label(plan: TrainingPlan) -> str:
    return plan.regressor().score_labels.get(plan.preset, "Score")


def train(
    data: TrainingData, plans: Sequence[TrainingPlan], monitor: Monitor = SILENT, workers: Workers | None = None
) -> list[TrainedModel]:
    """Each model also goes to `monitor.result` as soon as its last fold is done."""
    check_trainable(data.table)
    settings = [plan.describe() for plan in plans]
    tables = [_only_inputs(data.table, plan.inputs) for plan in plans]
    folds = [make_folds(data.table, plan.validation, data.origin.own_study) for plan in plans]
    fits = [(place, fold) for place in range(len(plans)) for fold in folds[place]]
    tasks = [partial(fit_fold, tables[place], plans[place], fold) for place, fold in fits]
    weights = np.array([_effort(plans[place]) for place, _ in fits])
    done, drawn = np.zeros(len(fits)), [0] * len(fits)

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
    return 1.0 if plan.optimizer != "none" or plan.model in ("auto", "gp") else 0.05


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
    settings: list[tuple[str, str]],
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
        settings=tuple(settings),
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
        score_label=score_label(plan),
    )
