"""The random forest, with its number of trees and its leaf size searched."""

import time
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from core.common.monitor import Monitor
from core.common.records import Flags, Floats, Ints, require_shape
from core.common.settings import Settings, setting
from core.models.base import Fitting, Regressor
from core.models.fitted import Fitted
from core.models.forest.trees import Trees
from core.models.inputs.features import Features
from core.models.inputs.target import TargetScale
from core.models.measures import Measure
from core.models.parts.baseline import baseline, residuals, tree_columns
from core.models.parts.scaled_rows import SCORED_ROWS, ScaledRows
from core.models.parts.search import SearchSpace, search
from core.models.parts.trend import Trend
from core.optimizers.base import Box

_TREE_ROWS = 4000
"""About the most rows drawn for one tree, which bounds the size of a saved forest."""


class ForestFit(Fitted):
    """`target.inverse(trend + the trees' mean)`. If `guided`, the trees also read the line and the study's offset."""

    kind: Literal["forest"] = "forest"
    features: Features
    target: TargetScale
    trend: Trend
    guided: bool
    leaf: int
    trees: Trees

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("slopes", self.trend.slopes, len(self.features.terms))
        if not len(self.trees) or self.trees.width != len(self.features.terms) + 2 * self.guided:
            raise ValueError("the trees do not match the inputs")
        return self

    def predict(self, X: Floats, study: Ints) -> Floats:
        Z = self.features.transform(X)
        columns = tree_columns(Z, study, self.trend, self.guided)
        return self.target.inverse(self.trend.predict(Z, study) + self.trees.mean(columns))

    def found_settings(self) -> dict[str, float]:
        return {"trees": len(self.trees), "leaf": self.leaf}


class ForestSettings(Settings):
    trees: int = setting(150, "Trees", "How many trees; with an optimiser, the most.", published=100, ge=1, le=1000)
    leaf: int = setting(1, "Rows per leaf", "The least rows in a leaf, without an optimiser.", ge=1, le=100)
    largest_leaf: int = setting(
        5, "Largest leaf searched", "An optimiser tries 1 up to this many rows per leaf.", published=10, ge=1, le=30
    )


class _Nursery:
    """Grows the trees for one table. Every leaf size gets the same draws of rows, so only the leaf size differs."""

    def __init__(self, fitting: Fitting, problem: ScaledRows, trend: Trend, guided: bool) -> None:
        self.published = fitting.preset == "published"
        self.columns = np.ascontiguousarray(tree_columns(problem.Z, problem.study, trend, guided), dtype=np.float32)
        self.z = residuals(problem, trend)
        # Drawing whole mixes makes the rows that a tree did not see new mixes, as in validation.
        if self.published:
            self.group = np.arange(len(problem))
        else:
            self.group = np.unique(problem.batch, return_inverse=True)[1]
        self.seed = int(fitting.rng.integers(2**32))

    def grow(self, count: int, leaf: int, monitor: Monitor) -> Iterator[tuple[Any, Flags]]:
        """Each tree, and the rows that it did not see."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        draws = np.random.default_rng(self.seed)
        splits = np.random.RandomState(self.seed)
        groups = self.group.max() + 1
        drawn = int(np.ceil(groups * min(_TREE_ROWS / len(self.z), 1)))
        splitter, share = ("best", 1 / 3) if self.published else ("random", 0.7)
        for index in range(count):
            monitor.progress(index / count)
            weights = np.bincount(draws.integers(groups, size=drawn), minlength=groups)[self.group].astype(np.float64)
            tree = DecisionTreeRegressor(
                splitter=splitter, max_features=share, min_samples_leaf=leaf, random_state=splits
            )
            with config_context(skip_parameter_validation=True, assume_finite=True):
                tree.fit(self.columns, self.z, weights, check_input=False)
            yield tree.tree_, weights == 0

    def try_out(self, count: int, leaf: int, monitor: Monitor) -> tuple[list[Any], Floats]:
        """The trees, and from running sums the RMSE of the first 1, 2, ... of them.

        Published: on the training rows. Recommended: each row by the trees that did not see it.
        """
        trees = []
        errors = np.empty(count)
        sums = np.zeros(len(self.z))
        votes = np.zeros(len(self.z))
        for index, (tree, unseen) in enumerate(self.grow(count, leaf, monitor)):
            voting = unseen | self.published
            sums += voting * tree.predict(self.columns).ravel()
            votes += voting
            errors[index] = np.linalg.norm(sums / np.maximum(votes, 1) - self.z)
            trees.append(tree)
        return trees, errors / np.sqrt(len(self.z))


class Forest(Regressor):
    Fit = ForestFit
    Settings = ForestSettings
    search_defaults: ClassVar = {"recommended": {"population": 16, "generations": 20}}
    measures: ClassVar = {"recommended": Measure.OUT_OF_BAG_RMSE, "published": Measure.TRAINING_RMSE}
    only_unsearched = ("leaf",)
    only_searched = ("largest_leaf",)

    def _fit(self, fitting: Fitting) -> ForestFit:
        """One forest for each leaf size scores every number of trees, so a candidate is only a look-up."""
        problem = ScaledRows.of(fitting)
        settings = fitting.settings
        trend = baseline(fitting, problem)
        guided = fitting.preset == "recommended" or not problem.width
        nursery = _Nursery(fitting, problem, trend, guided)
        trial_nursery = nursery
        leaves = [settings.leaf]
        if fitting.optimizer:
            leaves = list(range(1, settings.largest_leaf + 1))
            if len(problem) > SCORED_ROWS:
                trial_nursery = _Nursery(fitting, problem.sample(SCORED_ROWS, fitting.rng), trend, guided)
        growing = 0.9 if trial_nursery is nursery else 0.6
        forests, errors = _try_out(fitting, trial_nursery, leaves, fitting.monitor.part(0, growing))

        def objective(positions: Floats) -> Floats:
            return errors[*positions.astype(np.int64).T]

        def complete(positions: list[Floats], monitor: Monitor) -> ForestFit:
            place, last_tree = positions[0].astype(np.int64).tolist()
            trees = forests[place][: last_tree + 1]
            if trial_nursery is not nursery:
                trees = [tree for tree, _ in nursery.grow(len(trees), leaves[place], monitor)]
            monitor.progress(1.0)
            return ForestFit(
                features=problem.features,
                target=problem.target,
                trend=trend,
                guided=guided,
                leaf=leaves[place],
                trees=Trees.of(trees),
            )

        # More trees never harm a forest, so a small one that scores best out of bag has only been lucky.
        fewest = 0 if nursery.published else settings.trees // 2
        upper = np.array([len(leaves), settings.trees]) - 1e-9
        box = Box(np.array([0.0, fewest]), upper, start=np.array([0.0, upper[1]]))
        fitting.monitor = fitting.monitor.part(growing, 1)
        return search(fitting, SearchSpace([objective], box, 1, problem.target.unit_error, complete), share=0.1)


def _try_out(fitting: Fitting, nursery: _Nursery, leaves: list[int], monitor: Monitor) -> tuple[list[Any], Floats]:
    """For each leaf size, its trees, and the error of each number of them."""
    started = time.perf_counter()
    forests = []
    errors = []
    for place, leaf in enumerate(leaves):
        part = monitor.part(place / len(leaves), (place + 1) / len(leaves))
        trees, running_errors = nursery.try_out(fitting.settings.trees, leaf, part)
        forests.append(trees)
        errors.append(running_errors)
    if fitting.optimizer:
        fitting.search_seconds += time.perf_counter() - started
    return forests, np.array(errors)
