"""The default model: a blend of two Gaussian processes and trees that learn how results depart from the textbook."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from core.common.monitor import Monitor
from core.common.records import Floats, Ints, require_shape
from core.concrete.beliefs import beliefs_of
from core.concrete.composition import Composition
from core.models.base import Fitting, Regressor
from core.models.fitted import Fitted
from core.models.forest.extra_trees import grow_extra_trees
from core.models.forest.trees import Trees
from core.models.gaussian_process.fit import MAX_CENTRES, GaussianProcessFit
from core.models.gaussian_process.kernel import KernelInputs
from core.models.gaussian_process.start import fit_start
from core.models.gaussian_process.training import fit_plain_process, fit_process, in_order, known_effects
from core.models.inputs.derived import concrete_terms, proportion_terms
from core.models.inputs.features import Features
from core.models.inputs.textbook import can_start

_USUAL_SHARES = np.array([[0.52, 0.16, 0.32], [0.55, 0.05, 0.4]])
"""Of the process, the plain process and the trees: in a known laboratory, and in a new one, where caution pays."""
_ERROR_EXPONENT = 3.0
"""A member's share is its usual one over its held-out error to this power."""
_OUTLIER = 3.0
"""In standard deviations of the usual scatter."""
_ROUND = 10
"""In each round of this many trees, every mix is hidden from one."""
_MOST_TREE_ROWS = 2000
"""In a larger table, each tree has its own draw of so many rows."""
_FEWEST_TO_HIDE = 3
_START_SHARE = 0.55
_START_FADES = (8, 30)
"""The start is trusted in full up to the first number of tests, and not at all from the second number of mixes."""
_MOST_START_ROWS = 400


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
    start, start_share, start_trust
        For one laboratory's first mixes, the process with other laboratories' sizes, and its weights in the geometric
        mean of the prediction, and in that of the spread.
    """

    kind: str = "auto"
    process: GaussianProcessFit
    plain: GaussianProcessFit | None
    features: Features
    expected: Floats
    trees: Trees
    shares: Floats
    start: GaussianProcessFit | None = None
    start_share: float = Field(0.0, ge=0, le=1)
    start_trust: float = Field(0.0, ge=0, le=1)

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
        return self._blend(X, study, points, self.process.mean(points))

    def spread(self, X: Floats, study: Ints) -> Floats:
        if self.start is None:
            return self.process.spread(X, study)
        return self.predict_with_spread(X, study)[1]

    def predict_with_spread(self, X: Floats, study: Ints) -> tuple[Floats, Floats]:
        points = self.process.points(X, study)
        mean, spread = self.process.mean_with_spread(X, study, points)
        value = self._blend(X, study, points, mean)
        if self.start is None:
            return value, spread
        # Each is in proportion to its own process's prediction, which need not be near that of the blend.
        own = spread / self.process.target.inverse(mean)
        start_value, start_spread = self.start.predict_with_spread(X, study)
        borrowed = start_spread / start_value
        return value, value * own ** (1 - self.start_trust) * borrowed**self.start_trust

    def _blend(self, X: Floats, study: Ints, points: KernelInputs, process_mean: Floats) -> Floats:
        baseline, columns = _tree_view(self.process, self.features, self.expected, X, points)
        shares = self.shares[((points.study < 0) & (len(self.process.studies) > 0)).astype(int)].T
        blend = shares[0] * process_mean + shares[2] * (baseline + self.trees.mean(columns))
        if self.plain:
            blend += shares[1] * self.plain.mean(self.plain.points(X, study))
        value = self.process.target.inverse(blend)
        if self.start is None:
            return value
        return value ** (1 - self.start_share) * self.start.predict(X, study) ** self.start_share

    @property
    def surest(self) -> GaussianProcessFit:
        """The process that best knows how sure it is."""
        return self.start if self.start and self.start_trust > 0.5 else self.process


class Auto(Regressor):
    """See docs/auto-model.md. It has no settings."""

    Fit = AutoFit

    def _fit(self, fitting: Fitting) -> AutoFit:
        fitting = in_order(fitting)
        X = fitting.X
        y = fitting.y
        context = fitting.context
        monitor = fitting.monitor
        composition = Composition(context.inputs, X)
        mix_count = len(np.unique(context.mix))
        start = _start(fitting, composition, mix_count)
        if start and mix_count < _FEWEST_TO_HIDE:
            process = start
            training_mean = start.mean(start.points(X, context.study))
        else:
            process, training_mean = fit_process(fitting, composition, monitor.part(0, 0.5))
        target = process.target
        exact = len(y) <= MAX_CENTRES
        plain = None
        if exact and process is not start:
            plain = fit_plain_process(fitting, composition, target.power, monitor.part(0.5, 0.85))

        features = Features.learn(concrete_terms(composition, X) + proportion_terms(composition), X)
        expected = np.array([effect.slope for effect in known_effects(fitting, composition)]) * target.per_log
        points = process.points(X, context.study)
        baseline, columns = _tree_view(process, features, expected, X, points)
        z = target.forward(y)
        if exact:
            mixes = process.centre_batch
        else:
            mixes = np.zeros(len(y), dtype=np.int64)
        trees, hidden = _grow(
            columns, _winsorize(z, process, training_mean) - baseline, mixes, fitting.rng, monitor.part(0.85, 1)
        )

        shares = _USUAL_SHARES * [1, plain is not None, 1]
        if plain and hidden is not None:
            held_out = np.array([z - process.held_out_errors(), z - plain.held_out_errors(), baseline + hidden])
            errors = np.abs(target.inverse(held_out) - y).mean(axis=1)
            if errors.min() > 0:
                shares *= (errors.min() / errors) ** _ERROR_EXPONENT
            # A copy lacks the megabytes that were worked out for its held-out errors.
            plain = plain.replace()
        shares /= shares.sum(axis=1, keepdims=True)
        blend = AutoFit(process=process, plain=plain, features=features, expected=expected, trees=trees, shares=shares)
        if start is None:
            return blend
        # Each further age of a mix tells the other members more, and the start nothing that it was measured on.
        ages_each = len(np.unique(np.nan_to_num(X), axis=0)) / max(mix_count, _START_FADES[0])
        trust = float(np.interp(mix_count, _START_FADES, (1, 0))) / max(ages_each, 1)
        share = 1 if process is start else _START_SHARE * trust**2
        return blend.replace(start=start, start_share=share, start_trust=trust)


def _start(fitting: Fitting, composition: Composition, mix_count: int) -> GaussianProcessFit | None:
    """None unless the rows are a few mixes of one laboratory, and the textbook knows their test."""
    context = fitting.context
    beliefs = beliefs_of(context.target)
    is_few = mix_count < _START_FADES[1] and len(fitting.y) <= _MOST_START_ROWS
    if beliefs and is_few and can_start(composition, fitting.X, fitting.y, context.study, context.target):
        return fit_start(fitting, composition, beliefs.departures)
    return None


def _tree_view(
    process: GaussianProcessFit, features: Features, expected: Floats, X: Floats, points: KernelInputs
) -> tuple[Floats, Floats]:
    """The baseline that the trees start from, and the columns that they split on."""
    textbook = points.trend[:, 1 : 1 + len(expected)] @ expected
    offset = process.departures(points)[:, 0]
    return textbook + offset, _rounded(np.column_stack([features.transform(X), textbook, offset]))


def _winsorize(z: Floats, process: GaussianProcessFit, mean: Floats) -> Floats:
    """The results with each outlier drawn in towards the process, because a tree believes whatever it is shown."""
    reach = _OUTLIER * np.sqrt(process.batch_variance + process.noise_variance)
    return np.clip(z, mean - reach, mean + reach)


def _rounded(values: Floats) -> Floats:
    """Keeps the last digits, which change with the unit, from tipping a choice between two equally good splits."""
    return np.round(np.clip(values, -1e6, 1e6) * 4096) / 4096


def _grow(
    columns: Floats, results: Floats, mixes: Ints, rng: np.random.Generator, monitor: Monitor
) -> tuple[Trees, Floats | None]:
    """The trees, and each row's value from those that did not see its mix."""
    tree_count = 100 if len(results) <= 300 else 30
    mix_count = int(mixes.max()) + 1
    if mix_count < _FEWEST_TO_HIDE:
        rows_of_trees = [np.sort(rng.permutation(len(results))[:_MOST_TREE_ROWS]) for _ in range(tree_count)]
        return grow_extra_trees(columns, _rounded(results), rows_of_trees, rng, monitor), None

    fold_count = min(_ROUND, mix_count)
    hidden = np.empty((tree_count, len(results)), dtype=bool)
    for index in range(tree_count):
        fold = index % fold_count
        if fold == 0:
            fold_of_row = rng.permutation(mix_count)[mixes] % fold_count
        hidden[index] = fold_of_row == fold
    trees = grow_extra_trees(columns, _rounded(results), [np.flatnonzero(~rows) for rows in hidden], rng, monitor)
    return trees, np.average(trees.each(columns), axis=0, weights=hidden)
