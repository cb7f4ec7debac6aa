"""The default model: the Gaussian process, blended with trees that learn how results depart from the textbook."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from core.common.monitor import Monitor
from core.common.records import Floats, Ints, require_shape
from core.models.base import Fitting, Regressor
from core.models.derived import concrete_terms, proportion_terms
from core.models.fitted import Fitted
from core.models.gp import GaussianProcess, fit_process, in_order
from core.models.gp_fit import GaussianProcessFit
from core.models.kernel import Points
from core.models.terms import Features
from core.models.textbook import effects
from core.models.trees import Trees

_TREES = 100
_TREE_SHARE = 0.3
_MOST_LEAVES = 1000


class AutoFit(Fitted):
    """On the process's scale, `(1 - tree_share) × process + tree_share × (baseline + mean of the trees)`.

    The baseline is the textbook terms times `expected`, plus the offset that the process found for the study.
    """

    kind: str = "auto"
    process: GaussianProcessFit
    features: Features
    expected: Floats
    trees: Trees
    tree_share: float = Field(ge=0, le=1)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("expected", self.expected, len(self.process.textbook.terms))
        if not len(self.trees) or self.trees.width != len(self.features.terms) + 2:
            raise ValueError("the trees do not suit the inputs")
        return self

    def predict(self, X: Floats, study: Ints) -> Floats:
        points = self.process.points(X, study)
        baseline, columns = _tree_view(self.process, self.features, self.expected, X, points)
        blend = self.tree_share * (baseline + self.trees.mean(columns))
        return self.process.target.inverse(blend + (1 - self.tree_share) * self.process.mean(points))

    def spread(self, X: Floats, study: Ints) -> Floats:
        return self.process.spread(X, study)


class Auto(Regressor):
    """See docs/auto-model.md. It has no settings."""

    Fit = AutoFit
    score_labels = GaussianProcess.score_labels

    def _fit(self, fitting: Fitting) -> AutoFit:
        fitting = in_order(fitting)
        X, context = fitting.X, fitting.context
        process = fit_process(fitting, fitting.monitor.part(0, 0.8))
        features = Features.learn(concrete_terms(X, context.inputs) + proportion_terms(context.inputs), X)
        slopes = {effect.term.name: effect.slope for effect in effects(context.inputs, context.target)}
        expected = np.array([slopes[term.name] for term in process.textbook.terms]) * process.target.per_log
        baseline, columns = _tree_view(process, features, expected, X, process.points(X, context.study))
        rest = process.target.forward(fitting.y) - baseline
        trees = _grow(columns, rest, fitting.rng, fitting.monitor.part(0.8, 1))
        return AutoFit(process=process, features=features, expected=expected, trees=trees, tree_share=_TREE_SHARE)


def _tree_view(
    process: GaussianProcessFit, features: Features, expected: Floats, X: Floats, points: Points
) -> tuple[Floats, Floats]:
    """The baseline that the trees start from, and the columns that they split on."""
    textbook = points.trend[:, 1 : 1 + len(expected)] @ expected
    offset = process.departures(points)[:, 0]
    return textbook + offset, np.column_stack([features.transform(X), textbook, offset])


def _grow(columns: Floats, results: Floats, rng: np.random.Generator, monitor: Monitor) -> Trees:
    """Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006)."""
    from sklearn.tree import ExtraTreeRegressor

    # Rounding keeps a change of unit from tipping a choice between two equally good splits.
    columns, results = np.round(columns, 5).astype(np.float32), np.round(results, 4)
    state = np.random.RandomState(rng.integers(2**31))
    grown = []
    for index in range(_TREES):
        monitor.progress(index / _TREES)
        tree = ExtraTreeRegressor(
            max_features=0.6, min_samples_leaf=1 + len(results) // _MOST_LEAVES, random_state=state
        )
        grown.append(tree.fit(columns, results, check_input=False))
    monitor.progress(1.0)
    return Trees.of(grown)
