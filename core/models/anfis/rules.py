"""A fitted ANFIS: first-order Takagi-Sugeno rules with Gaussian memberships, and how to read them."""

from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from core.common.records import Floats, Ints, require_shape
from core.models.fitted import Fitted
from core.models.inputs.features import Features
from core.models.inputs.target import TargetScale
from core.models.parts.formula import unscaled, written_sum
from core.models.parts.network import percentages
from core.models.parts.trend import Trend


class Rule(NamedTuple):
    """IF each term is near its `centre`, to within its `width`, THEN `intercept + slopes @ terms`.

    The arrays follow `features.terms`, in each term's own unit. The consequent gives the result in its own unit, or
    its natural logarithm if `target.log`. `share` is the rule's mean firing strength on the training rows.
    """

    share: float
    centre: Floats
    width: Floats
    intercept: float
    slopes: Floats
    formula: str

    def membership(self, term: int, values: Floats) -> Floats:
        """`exp(-(x - c)² / 2 sigma²)` at values of one term."""
        return np.exp(-0.5 * ((values - self.centre[term]) / self.width[term]) ** 2)


class AnfisFit(Fitted):
    """With `Z = features.transform(X)`, rule r fires as `exp(-sum(((Z - centres[r]) / widths[r])²) / 2)` and says
    `intercepts[r] + Z @ slopes[r]`. The prediction is `target.inverse` of the rules' mean, weighted by their firing,
    plus `trend.predict(Z, study)`, which holds only what a known laboratory adds.
    """

    kind: Literal["anfis"] = "anfis"
    result: str
    features: Features
    target: TargetScale
    centres: Floats
    widths: Floats
    intercepts: Floats
    slopes: Floats
    shares: Floats
    trend: Trend

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("intercepts", self.intercepts, None)
        rules = len(self.intercepts)
        terms = len(self.features.terms)
        for name in ("centres", "widths", "slopes"):
            require_shape(name, getattr(self, name), rules, terms)
        require_shape("shares", self.shares, rules)
        require_shape("the trend's slopes", self.trend.slopes, terms)
        if not rules or not (self.widths > 0).all():
            raise ValueError("there must be a rule, and every width must be positive")
        return self

    def firing(self, Z: Floats) -> Floats:
        """Each rule's share of each row, `(rows, rules)`. Far from every rule, the nearest one takes over."""
        # The cap keeps the squares finite, however absurd an input is.
        distances = (np.clip((Z - c) / w, -1e100, 1e100) for c, w in zip(self.centres, self.widths, strict=True))
        logs = np.column_stack([-0.5 * (distance**2).sum(axis=1) for distance in distances])
        firing = np.exp(logs - logs.max(axis=1, keepdims=True))
        return firing / firing.sum(axis=1, keepdims=True)

    def predict(self, X: Floats, study: Ints) -> Floats:
        Z = self.features.transform(X)
        z = (self.firing(Z) * (self.intercepts + Z @ self.slopes.T)).sum(axis=1)
        return self.target.inverse(z + self.trend.predict(Z, study))

    def connection_importance(self) -> Floats:
        """Each term's share, in percent, of the rules' absolute slopes weighted by mean firing strength."""
        return percentages(self.shares @ np.abs(self.slopes))

    def rules(self) -> list[Rule]:
        """The rules in the table's own units, the most used first."""
        features = self.features
        rules = []
        for index in np.argsort(-self.shares, kind="stable"):
            intercept, slopes = unscaled(features, self.target, self.intercepts[index], self.slopes[index])
            total = written_sum(intercept, slopes, (term.name for term in features.terms))
            rules.append(
                Rule(
                    share=float(self.shares[index]),
                    centre=features.centre + features.scale * self.centres[index],
                    width=features.scale * self.widths[index],
                    intercept=intercept,
                    slopes=slopes,
                    formula=f"{self.result} = exp({total})" if self.target.log else f"{self.result} = {total}",
                )
            )
        return rules
