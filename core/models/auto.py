"""The default model: a blend of two Gaussian processes and trees that learn how results depart from the textbook."""

from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.monitor import Monitor
from core.common.records import Floats, Ints, require_shape
from core.models.base import Fitting, Regressor
from core.models.fitted import Fitted
from core.models.gp import GaussianProcess, fit_plain_process, fit_process, in_order
from core.models.inputs.derived import concrete_terms, proportion_terms
from core.models.inputs.terms import Features
from core.models.inputs.textbook import effects
from core.models.parts.trees import Trees
from core.models.process.fit import MAX_CENTRES, GaussianProcessFit
from core.models.process.kernel import Points

_USUAL_SHARES = np.array([[0.52, 0.16, 0.32], [0.55, 0.05, 0.4]])
"""Of the process, the plain process and the trees: in a known laboratory, and in a new one, where caution pays."""
_TRUST = 3.0
"""A member's share is its usual one over its held-out error to this power."""
_OUTLIER = 3.0
"""In standard deviations of the usual scatter."""
_ROUND = 10
"""In each round of this many trees, every mix is hidden from one."""
_MOST_LEAVES = 2000
_FEWEST_TO_HIDE = 3


class AutoFit(Fitted):
    """On the scale of `process.target`, the mean of `process`, `plain` and the trees, weighted by `shares`.

    Attributes
    ----------
    plain
        None for a large table.
    expected
        The textbook's slopes. The trees add to what these give and to the offset that `process` found for the study.
    shares
        A row for a known laboratory and a row for a new one.
    """

    kind: str = "auto"
    process: GaussianProcessFit
    plain: GaussianProcessFit | None
    features: Features
    expected: Floats
    trees: Trees
    shares: Floats

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("expected", self.expected, len(self.process.textbook.terms))
        require_shape("shares", self.shares, 2, 3)
        if not (np.all(self.shares >= 0) and np.allclose(self.shares.sum(axis=1), 1)):
            raise ValueError("the shares do not add up to 1")
        if not len(self.trees) or self.trees.width != len(self.features.terms) + 2:
            raise ValueError("the trees do not suit the inputs")
        return self

    def predict(self, X: Floats, study: Ints) -> Floats:
        points = self.process.points(X, study)
        baseline, columns = _tree_view(self.process, self.features, self.expected, X, points)
        shares = self.shares[((points.study < 0) & (len(self.process.studies) > 0)).astype(int)].T
        blend = shares[0] * self.process.mean(points) + shares[2] * (baseline + self.trees.mean(columns))
        if self.plain:
            blend += shares[1] * self.plain.mean(self.plain.points(X, study))
        return self.process.target.inverse(blend)

    def spread(self, X: Floats, study: Ints) -> Floats:
        return self.process.spread(X, study)


class Auto(Regressor):
    """See docs/auto-model.md. It has no settings."""

    Fit = AutoFit
    score_labels = GaussianProcess.score_labels

    def _fit(self, fitting: Fitting) -> AutoFit:
        fitting = in_order(fitting)
        X, y, context, monitor = fitting.X, fitting.y, fitting.context, fitting.monitor
        process = fit_process(fitting, monitor.part(0, 0.5))
        target, exact = process.target, len(y) <= MAX_CENTRES
        plain = fit_plain_process(fitting, target.power, monitor.part(0.5, 0.85, curves=False)) if exact else None

        features = Features.learn(concrete_terms(X, context.inputs) + proportion_terms(context.inputs), X)
        slopes = {effect.term.name: effect.slope for effect in effects(context.inputs, context.target)}
        expected = np.array([slopes[term.name] for term in process.textbook.terms]) * target.per_log
        points = process.points(X, context.study)
        baseline, columns = _tree_view(process, features, expected, X, points)
        z = target.forward(y)
        mixes = process.centre_batch if exact else np.zeros(len(y), dtype=np.int64)
        trees, hidden = _grow(columns, _tamed(z, process, points) - baseline, mixes, fitting.rng, monitor.part(0.85, 1))

        shares = _USUAL_SHARES * [1, exact, 1]
        if plain and hidden is not None:
            held_out = np.array([z - process.held_out_errors(), z - plain.held_out_errors(), baseline + hidden])
            errors = np.abs(target.inverse(held_out) - y).mean(axis=1)
            if errors.min() > 0:
                shares *= (errors.min() / errors) ** _TRUST
        shares /= shares.sum(axis=1, keepdims=True)
        return AutoFit(process=process, plain=plain, features=features, expected=expected, trees=trees, shares=shares)


def _tree_view(
    process: GaussianProcessFit, features: Features, expected: Floats, X: Floats, points: Points
) -> tuple[Floats, Floats]:
    """The baseline that the trees start from, and the columns that they split on."""
    textbook = points.trend[:, 1 : 1 + len(expected)] @ expected
    offset = process.departures(points)[:, 0]
    return textbook + offset, _rounded(np.column_stack([features.transform(X), textbook, offset]))


def _tamed(z: Floats, process: GaussianProcessFit, points: Points) -> Floats:
    """The results with each outlier drawn in towards the process, because a tree believes whatever it is shown."""
    mean, reach = process.mean(points), _OUTLIER * np.sqrt(process.batch_variance + process.noise_variance)
    return np.clip(z, mean - reach, mean + reach)


def _rounded(values: Floats) -> Floats:
    """Keeps the last digits, which change with the unit, from tipping a choice between two equally good splits."""
    return np.round(np.clip(values, -1e6, 1e6) * 4096) / 4096


def _grow(
    columns: Floats, results: Floats, mixes: Ints, rng: np.random.Generator, monitor: Monitor
) -> tuple[Trees, Floats | None]:
    """Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), and each row's held-out value."""
    from sklearn.tree import ExtraTreeRegressor

    columns, results = columns.astype(np.float32), _rounded(results)
    count, mix_count = 100 if len(results) <= 300 else 50, int(mixes.max()) + 1
    state, leaf = np.random.RandomState(rng.integers(2**31)), 1 + len(results) // _MOST_LEAVES
    hiding, turns = mix_count >= _FEWEST_TO_HIDE, min(_ROUND, mix_count)
    grown, sums, votes = [], np.zeros(len(results)), np.zeros(len(results))
    for index in range(count):
        monitor.progress(index / count)
        if index % turns == 0:
            turn = rng.permutation(mix_count)[mixes] % turns
        hidden = (turn == index % turns) & hiding
        tree = ExtraTreeRegressor(max_features=0.6, min_samples_leaf=leaf, random_state=state)
        grown.append(tree.fit(columns[~hidden], results[~hidden], check_input=False))
        sums[hidden] += tree.tree_.predict(columns[hidden])[:, 0]
        votes += hidden
    monitor.progress(1.0)
    return Trees.of(grown), sums / votes if hiding else None
