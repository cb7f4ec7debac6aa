"""Epsilon-insensitive support-vector regression with a Gaussian (RBF) kernel, solved by LIBSVM."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.spatial.distance import cdist

from core.common.monitor import Monitor
from core.common.records import Flags, Floats, Ints, require_shape
from core.common.settings import PRESETS, Settings, setting
from core.models.base import Fitting, Regressor
from core.models.fitted import Fitted
from core.models.inputs.features import Features
from core.models.inputs.target import TargetScale
from core.models.measures import Measure
from core.models.parts.baseline import baseline, residuals
from core.models.parts.inner_folds import InnerFolds
from core.models.parts.scaled_rows import SCORED_ROWS, ScaledRows
from core.models.parts.search import SearchSpace, search
from core.models.parts.trend import Trend
from core.optimizers.base import Box

BOUNDS = {"penalty": (0.1, 100.0), "sharpness": (0.03, 10.0), "tube": (0.01, 0.5)}
"""What a search may try, on a logarithmic scale."""
_PREDICTED_AT_ONCE = 1024


class SupportVectorFit(Fitted):
    """`target.inverse(trend + sum(weights × exp(-gamma |Z - vectors|²)))`. The rest are the settings that gave it."""

    kind: Literal["svr"] = "svr"
    features: Features
    target: TargetScale
    trend: Trend
    vectors: Floats
    weights: Floats
    gamma: float = Field(gt=0, allow_inf_nan=False)
    penalty: float
    sharpness: float
    tube: float

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("weights", self.weights, None)
        require_shape("vectors", self.vectors, len(self.weights), len(self.features.terms))
        require_shape("slopes", self.trend.slopes, len(self.features.terms))
        return self

    def predict(self, X: Floats, study: Ints) -> Floats:
        Z = self.features.transform(X)
        z = self.trend.predict(Z, study)
        for first in range(0, len(Z), _PREDICTED_AT_ONCE):
            rows = slice(first, first + _PREDICTED_AT_ONCE)
            z[rows] += np.exp(-self.gamma * _squared_distances(Z[rows], self.vectors)) @ self.weights
        return self.target.inverse(z)

    def found_settings(self) -> dict[str, float]:
        return {"penalty": self.penalty, "sharpness": self.sharpness, "tube": self.tube}


class SupportVectorSettings(Settings):
    penalty: float = setting(
        1.0, "Penalty (C)", "In standard deviations of the result, without an optimiser.", gt=0, le=1000
    )
    sharpness: float = setting(
        1.0, "Kernel sharpness (γ)", "Times 1 over the inputs' total variance, without an optimiser.", gt=0, le=1000
    )
    tube: float = setting(
        0.1, "Tube (ε)", "The error that costs nothing, in standard deviations, without an optimiser.", gt=0, le=2
    )


class SupportVectors(Regressor):
    Fit = SupportVectorFit
    Settings = SupportVectorSettings
    search_defaults: ClassVar = {preset: {"population": 8, "generations": 8} for preset in PRESETS}
    measures: ClassVar = dict.fromkeys(PRESETS, Measure.INNER_RMSE)
    only_unsearched = tuple(BOUNDS)

    def _fit(self, fitting: Fitting) -> SupportVectorFit:
        from sklearn import config_context
        from sklearn.svm import SVR

        problem = ScaledRows.of(fitting)
        trend = baseline(fitting, problem)
        folds = InnerFolds(problem, fitting.rng)
        solved = problem.sample(SCORED_ROWS, fitting.rng)
        usual_gamma = 1 / (problem.Z.var(axis=0).sum() or 1)
        deviation = float(problem.z.std()) or 1.0
        inner_distances = _squared_distances(folds.sample.Z, folds.sample.Z)
        inner_z = residuals(folds.sample, trend)

        def solve(kernel: Floats, z: Floats, penalty: float, tube: float) -> SVR:
            machine = SVR(kernel="precomputed", C=penalty * deviation, epsilon=tube * deviation)
            with config_context(skip_parameter_validation=True, assume_finite=True):
                return machine.fit(kernel, z)

        def inner_rmse(penalty: float, sharpness: float, tube: float) -> Floats:
            kernel = np.exp(-sharpness * usual_gamma * inner_distances)

            def errors_of(hidden: Flags) -> Floats:
                seen = np.flatnonzero(~hidden)
                machine = solve(kernel[np.ix_(seen, seen)], inner_z[seen], penalty, tube)
                predicted = kernel[np.ix_(hidden, seen[machine.support_])] @ machine.dual_coef_[0]
                return predicted + machine.intercept_[0] - inner_z[hidden]

            return folds.rmse(errors_of)

        def objective(positions: Floats) -> Floats:
            return np.array([inner_rmse(*values) for values in np.exp(positions)])

        def complete(positions: list[Floats], monitor: Monitor) -> SupportVectorFit:
            penalty, sharpness, tube = np.exp(positions[0]).tolist()
            gamma = sharpness * usual_gamma
            kernel = np.exp(-gamma * _squared_distances(solved.Z, solved.Z))
            machine = solve(kernel, residuals(solved, trend), penalty, tube)
            monitor.progress(1.0)
            return SupportVectorFit(
                features=problem.features,
                target=problem.target,
                trend=trend.replace(intercept=trend.intercept + machine.intercept_[0]),
                vectors=solved.Z[machine.support_],
                weights=machine.dual_coef_[0],
                gamma=gamma,
                penalty=penalty,
                sharpness=sharpness,
                tube=tube,
            )

        lower, upper = np.log(list(BOUNDS.values())).T
        given = SupportVectorSettings() if fitting.optimizer else fitting.settings
        box = Box(lower, upper, start=np.log([getattr(given, name) for name in BOUNDS]))
        cells = 10 * len(folds.sample) ** 2
        return search(fitting, SearchSpace([objective], box, cells, problem.target.unit_error, complete, audits=4))


def _squared_distances(first: Floats, second: Floats) -> Floats:
    return cdist(first, second, "sqeuclidean")
