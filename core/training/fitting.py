"""One fit: a pure function of the table, the plan and the fold."""

import time
from dataclasses import dataclass, replace

import numpy as np

from core.common.monitor import SILENT, Monitor, Point
from core.common.records import Floats
from core.data.table import TrainingTable
from core.models.fitted import Context, Fitted
from core.training.estimates import Estimates, HeldOut, floor_of
from core.training.folds import Fold
from core.training.metrics import Scores
from core.training.neighbours import Neighbours
from core.training.plan import TrainingPlan
from core.training.screening import completed_results

SHUFFLED_CELLS = 4000
SCORED_TRAINING_ROWS = 2000


@dataclass(frozen=True, eq=False)
class FoldResult:
    """`importance` is, for each input, the rise in held-out MAE when its values are replaced by other rows'."""

    fitted: Fitted | None
    training: Scores
    held_out: HeldOut | None
    importance: Floats | None
    curve: list[Point]
    evaluations: int
    search_seconds: float
    seconds: float


def fit_fold(
    table: TrainingTable, plan: TrainingPlan, fold: Fold, monitor: Monitor = SILENT, keep: bool = False
) -> FoldResult:
    """Only the final model is handed back, unless `keep` asks for a fold's."""
    started = time.perf_counter()
    curve = []

    def note(point: Point) -> None:
        curve.append(point)
        monitor.on_point(point)

    seen = table.take(fold.train)
    seed = fold.seed(plan.validation.seed)
    seen = seen.replace(y=completed_results(seen))
    regressor = plan.regressor(seed)
    regressor.fit(seen.X, seen.y, context=Context.of(seen), monitor=replace(monitor.part(0, 0.95), on_point=note))
    fitted = regressor.fitted_
    rng = np.random.default_rng(seed)
    if fold.case == "final":
        scored = np.arange(len(seen))
    else:
        scored = rng.permutation(len(seen))[:SCORED_TRAINING_ROWS]
    training = Scores.of(
        seen.y[scored], np.maximum(fitted.predict(seen.X[scored], seen.study[scored]), floor_of(seen.y))
    )
    held_out = importance = None
    if fold.test.size:
        monitor.check()
        hidden = table.take(fold.test)
        held_out = HeldOut(
            **dict(Estimates.of(fitted, seen, Neighbours(seen), hidden.X, hidden.study)),
            rows=fold.test,
            measured=hidden.y,
            mix=hidden.mix,
            fold=np.full(len(hidden), fold.number),
            repeat=np.full(len(hidden), fold.repeat),
        )
        if fold.case == "mix":
            monitor.check()
            importance = _permutation_importance(fitted, seen, hidden, rng)
    return FoldResult(
        fitted if keep or fold.case == "final" else None,
        training,
        held_out,
        importance,
        curve,
        regressor.evaluations_,
        regressor.search_seconds_,
        time.perf_counter() - started,
    )


def _permutation_importance(
    fitted: Fitted, seen: TrainingTable, hidden: TrainingTable, rng: np.random.Generator
) -> Floats:
    """Replacement values come from the training rows, because a fold may hold a single mix."""
    width = len(seen.inputs)
    size = min(8 * len(hidden), max(SHUFFLED_CELLS // width, 20))
    rows = np.resize(rng.permutation(len(hidden)), size)
    X = np.tile(hidden.X[rows], (width + 1, 1, 1))
    for column in range(width):
        X[column + 1, :, column] = rng.choice(seen.X[:, column], size)
    predicted = fitted.predict(X.reshape(-1, width), np.tile(hidden.study[rows], width + 1))
    errors = np.abs(np.maximum(predicted, floor_of(seen.y)).reshape(width + 1, size) - hidden.y[rows]).mean(axis=1)
    return errors[1:] - errors[0]
