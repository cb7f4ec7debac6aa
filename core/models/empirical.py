"""A short log-linear formula fitted to the user's columns."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from core.common.records import Floats, Ints, require_shape
from core.concrete.columns import ColumnSpec
from core.concrete.terms import Term
from core.models.base import Fitting, Regressor
from core.models.fitted import Fitted
from core.models.inputs.features import Features, column_terms
from core.models.inputs.target import TargetScale
from core.models.linear import least_squares
from core.models.parts.evidence import read_out, straight_line_variances
from core.models.parts.formula import coefficient, unscaled, written_sum
from core.models.parts.scaled_rows import ScaledRows
from core.models.parts.trend import Trend

_NEVER_ZERO = ("cement", "binder", "water", "water_cement_ratio", "water_binder_ratio", "age", "exposure")
_NOTHING = 1e-12


def formula_terms(X: Floats, inputs: Sequence[ColumnSpec]) -> list[Term]:
    """The logarithm of each column that no mix can be without, which makes it a power; any other as it is."""
    terms = []
    for term in column_terms(X, inputs):
        (column,) = term.columns
        power = inputs[column].meaning in _NEVER_ZERO and term.category is None and not np.any(X[:, column] <= 0)
        terms.append(term.replace(name=f"ln {term.name}", curve="log") if power else term)
    return terms


class EmpiricalFit(Fitted):
    """`target.inverse(trend.predict(features.transform(X), study))`. A study has an offset but no slopes."""

    kind: Literal["empirical"] = "empirical"
    result: str
    features: Features
    target: TargetScale
    trend: Trend

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("slopes", self.trend.slopes, len(self.features.terms))
        return self

    def predict(self, X: Floats, study: Ints) -> Floats:
        return self.target.inverse(self.trend.predict(self.features.transform(X), study))

    def formula(self) -> str:
        """The formula in the table's own units. k, if it appears, stands for the laboratory's offset."""
        intercept, slopes = unscaled(self.features, self.target, self.trend.intercept, self.trend.slopes)
        by_study = self.trend.study_offsets.any()
        if self.target.log:
            return f"{self.result} = {self._product(intercept, slopes)}{' × exp(k)' if by_study else ''}"
        total = written_sum(intercept, slopes, (term.name for term in self.features.terms))
        return f"{self.result} = {total}{' + k' if by_study else ''}"

    def _product(self, intercept: float, slopes: Floats) -> str:
        powers = []
        rates = []
        names = []
        for term, slope in zip(self.features.terms, slopes, strict=True):
            if term.curve == "log":
                powers.append(f"[{term.name.removeprefix('ln ')}]^{coefficient(slope)}")
            else:
                rates.append(slope)
                names.append(term.name)
        if abs(intercept) < 700:
            constant = coefficient(np.exp(intercept))
        else:
            constant = f"exp({coefficient(intercept)})"
        return " × ".join([constant, *powers, *([f"exp({written_sum(None, rates, names)})"] if rates else [])])


class Empirical(Regressor):
    """`y = a x1^b1 ... exp(c1 u1 + ...)`, or a plain sum of the same terms if a result is zero or negative.

    Published: least squares. Recommended: a ridge chosen by the evidence, and a factor for each laboratory.
    """

    Fit = EmpiricalFit

    def _fit(self, fitting: Fitting) -> EmpiricalFit:
        features = Features.learn(formula_terms(fitting.X, fitting.context.inputs), fitting.X)
        problem = ScaledRows.scaled(fitting, features, TargetScale.learn(fitting.y))
        if fitting.preset == "published":
            trend = Trend.level(problem.width).replace(slopes=least_squares(problem.Z, problem.z))
        else:
            variances = straight_line_variances(problem, fitting.rng, fitting.monitor)._replace(study_slopes=_NOTHING)
            _, trend = read_out(problem, problem.Z[:, :0], variances, fitting.monitor)
            trend = trend.replace(study_slopes=np.zeros_like(trend.study_slopes))
        fitting.monitor.progress(1.0)
        result = fitting.context.target.header
        return EmpiricalFit(result=result, features=features, target=problem.target, trend=trend)
