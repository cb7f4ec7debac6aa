"""A prediction as a distribution: its intervals, its chance of meeting a limit, and samples of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import boxcox, inv_boxcox, stdtr, stdtrit

from core.common.records import Flags, Floats, Ints

LEVELS = (0.8, 0.9, 0.95)
_GREATEST_RATIO = 1e6


def departure(measured: Floats | float, value: Floats, power: Floats | float) -> Floats:
    """How far a measurement lies above a prediction, on a Box-Cox scale whose slope at the prediction is 1.

    That is `value ((measured / value)^power - 1) / power`: the plain difference for a power of 1, and
    `value ln(measured / value)` for a power of 0. Only the plain difference takes zeros and negatives.
    """
    with np.errstate(all="ignore"):
        return np.where(power == 1, measured - value, value * boxcox(np.maximum(measured, 0) / value, power))


@dataclass(frozen=True, eq=False)
class Distribution:
    """For each row, what one new measurement may be: its `departure` from `value` follows Student's t.

    Attributes
    ----------
    scale, degrees_of_freedom
        The t distribution's scale, in the result's unit, and its degrees of freedom.
    calibrated
        Enough held-out mixes stand behind this row's interval for its confidence to be claimed.
    power
        The lower it is, the more the distribution leans towards high results.
    least
        No quantile or sample lies below it.
    """

    value: Floats
    scale: Floats
    degrees_of_freedom: Floats
    calibrated: Flags
    power: Floats
    least: float

    def take(self, rows: Ints | Flags) -> "Distribution":
        return replace(self, **{name: array[rows] for name, array in self._arrays().items()})

    def with_rows(self, rows: Ints, other: "Distribution") -> "Distribution":
        """This, with `other` in place of some rows."""
        arrays = {name: array.copy() for name, array in self._arrays().items()}
        for name, array in arrays.items():
            array[rows] = getattr(other, name)
        return replace(self, **arrays)

    def quantile(self, probability: float) -> Floats:
        distinct, which = np.unique(self.degrees_of_freedom, return_inverse=True)
        return self._shifted(self.scale * stdtrit(distinct, probability)[which])

    def interval(self, level: float = 0.9) -> tuple[Floats, Floats]:
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def standardised(self, measured: Floats | float) -> Floats:
        """How many scales a measurement lies above each row's value."""
        return departure(measured, self.value, self.power) / self.scale

    def below(self, limit: Floats | float) -> Floats:
        """The chance that one measurement is under the limit."""
        return stdtr(self.degrees_of_freedom, np.where(limit < self.least, -np.inf, self.standardised(limit)))

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """`(count, rows)` measurements."""
        return self._shifted(self.scale * rng.standard_t(self.degrees_of_freedom, (count, len(self.value))))

    def _arrays(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def _shifted(self, shift: Floats) -> Floats:
        """The measurements whose departure is `shift`."""
        with np.errstate(all="ignore"):
            relative = shift / self.value
            ratio = np.where(relative * self.power <= -1, 0, inv_boxcox(relative, self.power))
            bent = self.value * np.minimum(ratio, _GREATEST_RATIO)
        return np.maximum(np.where(self.power == 1, self.value + shift, bent), self.least)
