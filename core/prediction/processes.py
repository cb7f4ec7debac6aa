"""The Gaussian process beside a model. It knows how sure it is of each mix, and how much of that is test scatter."""

from collections.abc import Callable
from typing import Any, TypeVar

from core.common.monitor import SILENT, Monitor
from core.models.fitted import Context
from core.models.gaussian_process.fit import GaussianProcessFit
from core.training.plan import TrainingPlan
from core.training.screening import completed_results
from core.training.trained import TrainedModel

Made = TypeVar("Made")
MOST_REMEMBERED = 4

_remembered: dict[str, Any] = {}


def remembered(key: str, make: Callable[[], Made]) -> Made:
    """Keeps the last few fits that decisions need. `lru_cache` cannot: tables have no hash, and monitors differ."""
    if (made := _remembered.get(key)) is None:
        made = _remembered[key] = make()
        for old in list(_remembered)[:-MOST_REMEMBERED]:
            _remembered.pop(old, None)
    return made


def process_of(model: TrainedModel, monitor: Monitor = SILENT) -> GaussianProcessFit:
    """The model's own process, or else one fitted to its table."""
    if isinstance(model.fitted, GaussianProcessFit):
        return model.fitted
    return _auto_fit(model, monitor).surest


def second_opinions(model: TrainedModel, monitor: Monitor = SILENT) -> list[GaussianProcessFit]:
    """Other smooth fits of the same table: one that starts from the textbook, and one that knows only the tests."""
    auto = _auto_fit(model, monitor)
    return [process for process in (auto.process, auto.plain) if process]


def _auto_fit(model: TrainedModel, monitor: Monitor) -> Any:
    if model.fitted.kind == "auto":
        return model.fitted
    model.require_rows("learn the scatter between specimens: give the test scatter yourself")
    table = model.table
    quiet = monitor.part(0, 1, curves=False)

    def fit() -> Any:
        y = completed_results(table)
        return TrainingPlan().regressor().learn(table.X, y, Context.of(table), quiet).fitted_

    return remembered(f"auto {table.fingerprint}", fit)
