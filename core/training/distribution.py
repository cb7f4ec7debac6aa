"""A prediction as a distribution: its intervals, its chance of meeting a limit, and samples of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from core.common.records import Flags, Floats, Ints

LEVELS = (0.8, 0.9, 0.95)


@dataclass(frozen=True, eq=False)
class Distribution:
    """For each row, what one new measurement may be: Student's t about `value`, on a log scale or a plain one.

    Attributes
    ----------
    scale, freedom
        The t distribution's scale and degrees of freedom.
    least
        No quantile or sample lies below it.
    calibrated
        Enough held-out mixes stand behind this row's interval for its confidence to be claimed.
    """

    value: Floats
    scale: Floats
    freedom: Floats
    calibrated: Flags
    log: bool
    least: float

    def take(self, rows: Ints | Flags) -> "Distribution":
        return replace(self, **{name: array[rows] for name, array in self._arrays().items()})

    def with_rows(self, rows: Ints, other: "Distribution") -> "Distribution":
        """This, with `other`, which is on the same scale, in place of some rows."""
        arrays = {name: array.copy() for name, array in self._arrays().items()}
        for name, array in arrays.items():
            array[rows] = getattr(other, name)
        return replace(self, **arrays)

    def quantile(self, probability: float) -> Floats:
        freedoms, which = np.unique(self.freedom, return_inverse=True)
        return self._shifted(self.scale * stdtrit(freedoms, probability)[which])

    def interval(self, level: float = 0.9) -> tuple[Floats, Floats]:
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def standardised(self, measured: Floats | float) -> Floats:
        """How many scales a measurement lies above each row's value."""
        with np.errstate(all="ignore"):
            gap = np.log(np.maximum(measured, 0) / self.value) if self.log else measured - self.value
            return gap / self.scale

    def below(self, limit: Floats | float) -> Floats:
        """The chance that one measurement is under the limit."""
        return stdtr(self.freedom, self.standardised(limit))

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """`(count, rows)` measurements."""
        return self._shifted(self.scale * rng.standard_t(self.freedom, (count, len(self.value))))

    def _arrays(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def _shifted(self, shift: Floats) -> Floats:
        return np.maximum(self.value * np.exp(np.clip(shift, -30, 30)) if self.log else self.value + shift, self.least)
