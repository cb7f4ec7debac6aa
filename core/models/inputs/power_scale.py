"""The Box-Cox scale on which the Gaussian process sees the test result."""

from typing import Self

import numpy as np
from pydantic import Field

from core.common.records import Floats, Record

_NEARLY_LOG = 0.01
_REACH = 10.0
"""By what factor a prediction may pass the least and the greatest positive result."""


class PowerScale(Record):
    """`z = (y^power - centre) / scale`, the same in every unit. `inverse` holds `z` within `limits`.

    A power near 0 acts as a logarithm. With negative results the power is 1.
    """

    power: float = Field(gt=0, le=1)
    centre: float = Field(allow_inf_nan=False)
    scale: float = Field(gt=0, allow_inf_nan=False)
    limits: tuple[float, float]

    @classmethod
    def learn(cls, y: Floats, power: float) -> Self:
        values = y**power
        centre = values.mean()
        if np.ptp(y) > 1e-12 * np.abs(y).max():
            scale = values.std()
        else:
            scale = 1e-3 * abs(centre) or 1.0
        if y.min() >= 0 and y.max() > 0:
            least = (y.min() / _REACH) ** power
            greatest = (y.max() * _REACH) ** power
        else:
            least = values.min() - _REACH * np.ptp(values)
            greatest = values.max() + _REACH * np.ptp(values)
        return cls(
            power=power, centre=centre, scale=scale, limits=((least - centre) / scale, (greatest - centre) / scale)
        )

    @classmethod
    def logarithmic(cls, y: Floats) -> Self:
        """For positive results: `z` is all but `ln y` less its mean, however little they vary."""
        centre = float(np.mean(y**_NEARLY_LOG))
        scale = _NEARLY_LOG * centre
        ends = (np.array([y.min() / _REACH, y.max() * _REACH]) ** _NEARLY_LOG - centre) / scale
        return cls(power=_NEARLY_LOG, centre=centre, scale=scale, limits=tuple(ends))

    @property
    def per_log(self) -> float:
        """How far `z` moves for one unit of `ln y`, at a typical result."""
        return self.power * self.centre / self.scale

    def forward(self, y: Floats) -> Floats:
        return (y**self.power - self.centre) / self.scale

    def inverse(self, z: Floats) -> Floats:
        values = self.centre + self.scale * np.clip(z, *self.limits)
        if self.power == 1:
            return values
        return np.maximum(values, 0) ** (1 / self.power)

    def deviation(self, z: Floats, deviation: Floats) -> Floats:
        """A standard deviation about `z` in the result's own unit, by the slope of `inverse` there."""
        if self.power == 1:
            return self.scale * deviation
        # At a result of zero the slope vanishes but the doubt does not.
        values = np.maximum(self.centre + self.scale * np.clip(z, *self.limits), 0.1 * self.centre)
        return self.scale * deviation * values ** (1 / self.power - 1) / self.power

    def log_stretch(self, y: Floats) -> float:
        """The sum of `ln(dz/dy)`, which makes likelihoods on different scales comparable."""
        bend = (self.power - 1) * np.log(y).sum() if self.power < 1 else 0.0
        return float(bend + len(y) * np.log(self.power / self.scale))
