"""The random forest, with its number of trees and its leaf size searched."""

import time
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from core.common.monitor import Monitor
from core.common.records import Flags, Floats, Ints, require_shape
from core.common.settings import Settings, setting
from core.models.base import Fitting, Regressor
from core.models.fitted import Fitted
from core.models.forest.trees import Trees
from core.models.inputs.features import Features
from core.models.inputs.target import TargetScale
from core.models.parts.evidence import learn_variances, read_out
from core.models.parts.scaled_rows import SCORED_ROWS, TRAINING_RMSE, ScaledRows
from core.models.parts.search import search
from core.models.parts.trend import Trend
from core.optimizers.base import Box

_LINE_SHARE = 0.5
"""How much of the straight line is taken out before the trees grow. Trees alone cannot follow a slope past the tested
mixes, and with all of it taken out they must first undo it wherever it is wrong."""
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
        columns = _guided_columns(Z, study, self.trend) if self.guided else Z
        return self.target.inverse(self.trend.predict(Z, study) + self.trees.mean(columns))


def _guided_columns(Z: Floats, study: Ints, trend: Trend) -> Floats:
    return np.column_stack([Z, (Z * trend.slopes).sum(axis=1), trend.offsets(study)])


class ForestSettings(Settings):
    trees: int = setting(150, "Trees", "How many trees; with an optimiser, the most.", published=100, ge=1, le=1000)
    leaf: int = setting(
        1, "Rows per leaf", "The least rows in a leaf, without an optimiser.", published=5, ge=1, le=100
    )
    largest_leaf: int = setting(
        5, "Largest leaf searched", "An optimiser tries 1 up to this many rows per leaf.", published=10, ge=1, le=30
    )


class _Nursery:
    """Grows the trees for one table. Every leaf size gets the same draws of rows, so only the leaf size differs."""

    def __init__(self, fitting: Fitting, problem: ScaledRows, trend: Trend, guided: bool) -> None:
        self.published = fitting.preset == "published"
        if guided:
            columns = _guided_columns(problem.Z, problem.study, trend)
        else:
            columns = problem.Z
        self.columns = np.ascontiguousarray(columns, dtype=np.float32)
        self.z = (problem.z - trend.predict(problem.Z, problem.study)).round(10)
        # Drawing whole mixes makes the rows that a tree did not see new mixes, as in validation.
        if self.published:
            self.group = np.arange(len(problem))
        else:
            self.group = np.unique(problem.batch, return_inverse=True)[1]
        self.seed = int(fitting.rng.integers(2**32))

    def grow(self, count: int, leaf: int, monitor: Monitor) -> Iterator[tuple[Any, Flags]]:
        """Each tree, and the rows that it did not see."""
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
    score_labels: ClassVar = {"recommended": "Out-of-bag RMSE (scaled)", "published": TRAINING_RMSE}

    def _fit(self, fitting: Fitting) -> ForestFit:
        problem = ScaledRows.of(fitting)
        settings = fitting.settings
        monitor = fitting.monitor
        trend = Trend.level(problem.width)
        guided = fitting.preset == "recommended" or not problem.width
        if fitting.preset == "recommended":
            variances = learn_variances(problem, None, fitting.rng, monitor)
            _, trend = read_out(problem, problem.Z[:, :0], variances, monitor)
            trend = trend.replace(slopes=_LINE_SHARE * trend.slopes)
        nursery = _Nursery(fitting, problem, trend, guided)
        if fitting.optimizer is None:
            leaf = settings.leaf
            trees, errors = nursery.try_out(settings.trees, leaf, monitor)
            monitor.point(0, errors[-1])
        elif len(problem) <= SCORED_ROWS:
            trees, leaf = _search(fitting, nursery, monitor)
        else:
            sample = problem.sample(SCORED_ROWS, fitting.rng)
            trees, leaf = _search(fitting, _Nursery(fitting, sample, trend, guided), monitor.part(0, 0.7))
            trees = [tree for tree, _ in nursery.grow(len(trees), leaf, monitor.part(0.7, 1))]
        monitor.progress(1.0)
        return ForestFit(
            features=problem.features,
            target=problem.target,
            trend=trend,
            guided=guided,
            leaf=leaf,
            trees=Trees.of(trees),
        )


def _search(fitting: Fitting, nursery: _Nursery, monitor: Monitor) -> tuple[list[Any], int]:
    """One forest for each leaf size scores every number of trees, so a candidate is only a look-up."""
    most = fitting.settings.trees
    largest = fitting.settings.largest_leaf
    started = time.perf_counter()
    forests = [
        nursery.try_out(most, index + 1, monitor.part(0.95 * index / largest, 0.95 * (index + 1) / largest))
        for index in range(largest)
    ]
    fitting.search_seconds += time.perf_counter() - started
    errors = np.array([each for _, each in forests])
    # More trees never harm a forest, so a small one that scores best out of bag has only been lucky.
    fewest = 0 if nursery.published else most // 2
    box = Box(np.array([0.0, fewest]), np.array([largest, most]) - 1e-9)
    (best,) = search(fitting, [lambda tried: errors[*tried.astype(np.int64).T]], box, 1, monitor.part(0.95, 1))
    leaf, count = best.astype(np.int64) + 1
    return forests[leaf - 1][0][:count], int(leaf)
