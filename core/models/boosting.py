"""Gradient boosting with squared error (Friedman, 2001), on part of the rows and inputs for each tree."""

from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from core.common.monitor import Monitor
from core.common.records import Flags, Floats, Ints, require_shape
from core.common.settings import PRESETS, Settings, setting
from core.models.base import Fitting, Regressor
from core.models.fitted import Fitted
from core.models.forest.trees import Trees
from core.models.inputs.features import Features
from core.models.inputs.target import TargetScale
from core.models.measures import Measure
from core.models.parts.baseline import baseline, residuals, tree_columns
from core.models.parts.inner_folds import InnerFolds
from core.models.parts.scaled_rows import ScaledRows
from core.models.parts.search import SearchSpace, search
from core.models.parts.trend import Trend
from core.optimizers.base import Box

DEPTHS = (2, 3, 5)
LEAVES = (1, 4, 10)
RATES = (0.04, 0.1, 0.25)
"""The values that a search chooses among. One run of boosting at each scores every number of trees."""
ROW_SHARE = 0.7
INPUT_SHARE = 0.6


class _Shape(NamedTuple):
    depth: int
    leaf: int
    rate: float


class BoostingFit(Fitted):
    """`target.inverse(trend + the trees' sum)`. If `guided`, the trees also read the line and the study's offset."""

    kind: Literal["boosting"] = "boosting"
    features: Features
    target: TargetScale
    trend: Trend
    guided: bool
    depth: int
    leaf: int
    rate: float
    trees: Trees

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("slopes", self.trend.slopes, len(self.features.terms))
        if self.trees.width != len(self.features.terms) + 2 * self.guided:
            raise ValueError("the trees do not match the inputs")
        return self

    def predict(self, X: Floats, study: Ints) -> Floats:
        Z = self.features.transform(X)
        columns = tree_columns(Z, study, self.trend, self.guided)
        return self.target.inverse(self.trend.predict(Z, study) + self.trees.total(columns))

    def found_settings(self) -> dict[str, float]:
        return {"trees": len(self.trees), "depth": self.depth, "leaf": self.leaf, "rate": self.rate}


class BoostingSettings(Settings):
    trees: int = setting(100, "Trees", "How many trees; with an optimiser, the most.", ge=1, le=2000)
    depth: int = setting(3, "Depth", "How many splits deep a tree goes, without an optimiser.", ge=1, le=12)
    leaf: int = setting(1, "Rows per leaf", "The least rows in a leaf, without an optimiser.", ge=1, le=100)
    rate: float = setting(0.1, "Learning rate", "How much each tree counts, without an optimiser.", gt=0, le=1)


class Boosting(Regressor):
    Fit = BoostingFit
    Settings = BoostingSettings
    search_defaults: ClassVar = {preset: {"population": 6, "generations": 6} for preset in PRESETS}
    measures: ClassVar = dict.fromkeys(PRESETS, Measure.INNER_RMSE)
    only_unsearched = ("depth", "leaf", "rate")

    def _fit(self, fitting: Fitting) -> BoostingFit:
        problem = ScaledRows.of(fitting)
        settings = fitting.settings
        trend = baseline(fitting, problem)
        trend = trend.replace(intercept=trend.intercept + residuals(problem, trend).mean())
        guided = fitting.preset == "recommended" or not problem.width
        folds = InnerFolds(problem, fitting.rng)
        seed = int(fitting.rng.integers(2**32))
        grid: tuple[tuple[Any, ...], ...] = ((settings.depth,), (settings.leaf,), (settings.rate,))
        start = [0.5, 0.5, 0.5]
        if fitting.optimizer:
            grid = (DEPTHS, LEAVES, RATES)
            start = [1.5, 0.5, 1.5]

        def inputs_of(rows: ScaledRows) -> tuple[Floats, Floats]:
            columns = tree_columns(rows.Z, rows.study, trend, guided)
            return np.ascontiguousarray(columns, dtype=np.float32), residuals(rows, trend)

        def shape_at(position: Floats) -> _Shape:
            return _Shape(*(values[int(place)] for values, place in zip(grid, position, strict=False)))

        @cache
        def inner_rmse(shape: _Shape) -> Floats:
            """After 1, 2, ... trees."""
            columns, z = inputs_of(folds.sample)

            def errors_of(hidden: Flags) -> Floats:
                stages = _boost(columns, z, ~hidden, shape, settings.trees, seed, fitting.monitor.quiet)
                return np.array([left[hidden] for _, left in stages])

            return np.broadcast_to(folds.rmse(errors_of), settings.trees)

        def objective(positions: Floats) -> Floats:
            return np.array([inner_rmse(shape_at(position))[int(position[-1])] for position in positions])

        def complete(positions: list[Floats], monitor: Monitor) -> BoostingFit:
            shape = shape_at(positions[0])
            every_row = np.ones(len(problem), dtype=bool)
            stages = _boost(*inputs_of(problem), every_row, shape, int(positions[0][-1]) + 1, seed, monitor)
            trees = Trees.of((tree for tree, _ in stages), shape.rate)
            monitor.progress(1.0)
            return BoostingFit(
                features=problem.features,
                target=problem.target,
                trend=trend,
                guided=guided,
                trees=trees,
                **shape._asdict(),
            )

        upper = np.array([*map(len, grid), settings.trees]) - 1e-9
        box = Box(np.zeros(4), upper, start=np.array([*start, upper[-1]]))
        return search(fitting, SearchSpace([objective], box, 1, problem.target.unit_error, complete, audits=4))


def _boost(
    columns: Floats, z: Floats, seen: Flags, shape: _Shape, count: int, seed: int, monitor: Monitor
) -> Iterator[tuple[Any, Floats]]:
    """Each tree, grown on the rows that are `seen`, and what is left of every row's `z` after it."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    draws = np.random.default_rng(seed)
    splits = np.random.RandomState(seed)
    rows = np.flatnonzero(seen)
    drawn_count = max(round(ROW_SHARE * len(rows)), 1)
    left = z
    for index in range(count):
        monitor.progress(index / count)
        drawn = draws.permutation(rows)[:drawn_count]
        tree = DecisionTreeRegressor(
            max_depth=shape.depth, min_samples_leaf=shape.leaf, max_features=INPUT_SHARE, random_state=splits
        )
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree.fit(columns[drawn], left[drawn], check_input=False)
        left = left - shape.rate * tree.tree_.predict(columns)[:, 0]
        yield tree.tree_, left
