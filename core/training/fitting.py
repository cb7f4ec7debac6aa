"""One fit: a pure function of the table, the plan and the fold."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from core.common.monitor import SILENT, Monitor, Point
from core.common.records import Floats
from core.concrete.factors import Factors
from core.data.table import TrainingTable
from core.models.fitted import Context, Fitted
from core.training.estimates import Estimates, HeldOut, TrainingFit, floor_of
from core.training.folds import Fold
from core.training.metrics import Scores
from core.training.neighbours import Neighbours
from core.training.plan import TrainingPlan
from core.training.screening import completed_results

SHUFFLED_CELLS = 1200
SCORED_TRAINING_ROWS = 2000
FEW_SCORED_ROWS = 50


@dataclass(frozen=True, eq=False)
class FoldResult:
    """`importance` is, for each factor that varies, the rise in held-out MAE when it takes other rows' values."""

    fitted: Fitted | None
    training: Scores
    training_fit: TrainingFit
    held_out: HeldOut | None
    importance: Floats | None
    points: list[Point]
    evaluations: int
    search_seconds: float
    seconds: float


def fit_fold(
    table: TrainingTable,
    plan: TrainingPlan,
    fold: Fold,
    monitor: Monitor = SILENT,
    *,
    keep: bool = False,
    audits: bool = False,
    factors: Factors | None = None,
    scored_rows: int = SCORED_TRAINING_ROWS,
) -> FoldResult:
    """Only the final model is handed back, unless `keep` asks for a fold's.

    With `audits`, the curve also has the held-out error of the search's best candidate. With `factors`, their
    importance is measured. A fold's training scores are of at most `scored_rows` of its rows.
    """
    started = time.perf_counter()
    points = []

    def note(point: Point) -> None:
        points.append(point)
        monitor.on_point(point)

    seen = table.take(fold.train)
    seen = seen.replace(y=completed_results(seen))
    hidden = table.take(fold.test)
    floor = floor_of(seen.y)

    def audit(candidate: Fitted) -> float:
        return float(np.abs(np.maximum(candidate.predict(hidden.X, hidden.study), floor) - hidden.y).mean())

    seed = fold.seed(plan.validation.seed)
    regressor = plan.regressor(seed).learn(
        seen.X,
        seen.y,
        context=Context.of(seen),
        monitor=replace(monitor.part(0, 0.95), on_point=note),
        audit=audit if audits and len(hidden) else None,
    )
    fitted = regressor.fitted_
    rng = np.random.default_rng(seed)
    scored = np.arange(len(seen))
    if fold.case != "final":
        scored = np.sort(rng.permutation(scored)[:scored_rows])
    fit = TrainingFit(
        rows=fold.train[scored],
        measured=seen.y[scored],
        value=np.maximum(fitted.predict(seen.X[scored], seen.study[scored]), floor),
    )
    last = points[-1] if points else Point("", 0, math.nan)
    held_out = importance = None
    if len(hidden):
        monitor.check()
        held_out = HeldOut(
            **dict(Estimates.of(fitted, seen, Neighbours(seen), hidden.X, hidden.study)),
            rows=fold.test,
            measured=hidden.y,
            mix=hidden.mix,
            fold=np.full(len(hidden), fold.number),
            repeat=np.full(len(hidden), fold.repeat),
        )
        last = last._replace(held_out=held_out.scores.mae)
        if factors:
            monitor.check()
            importance = _permutation_importance(fitted, factors, seen, hidden, rng)
    note(last._replace(weight=max(len(hidden), 1)))
    return FoldResult(
        fitted=fitted if keep or fold.case == "final" else None,
        training=Scores.of(fit.measured, fit.value),
        training_fit=fit,
        held_out=held_out,
        importance=importance,
        points=points,
        evaluations=regressor.evaluations_,
        search_seconds=regressor.search_seconds_,
        seconds=time.perf_counter() - started - regressor.audit_seconds_,
    )


def _permutation_importance(
    fitted: Fitted, factors: Factors, seen: TrainingTable, hidden: TrainingTable, rng: np.random.Generator
) -> Floats:
    """Replacement values come from the training rows, because a fold may hold a single mix."""
    count = len(factors.varied)
    size = min(8 * len(hidden), max(SHUFFLED_CELLS // max(count, 1), 20))
    rows = np.resize(rng.permutation(len(hidden)), size)
    donors = factors.values(seen.X)
    own = np.tile(factors.values(hidden.X[rows]), (count + 1, 1, 1))
    for place, factor in enumerate(factors.varied, 1):
        own[place, :, factor] = rng.choice(donors[:, factor], size)
    every_row = np.tile(rows, count + 1)
    X = factors.mixes(hidden.X[every_row], own.reshape(len(every_row), -1))
    predicted = np.maximum(fitted.predict(X, hidden.study[every_row]), floor_of(seen.y))
    errors = np.abs(predicted - hidden.y[every_row]).reshape(count + 1, size).mean(axis=1)
    return errors[1:] - errors[0]
