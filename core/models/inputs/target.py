"""The scale on which a model sees the test result."""

from typing import Literal, Self

import numpy as np
from pydantic import Field

from core.common.records import Floats, Record
from core.common.settings import Preset

_REACH = 10.0
"""By what factor a recommended prediction may pass the tested results. Without logarithms, it may by their span."""


class TargetScale(Record):
    """`z = (y - centre) / scale`, with `ln y` in place of `y` if `log`. It is the same in every unit.

    `limits`, if there are any, are the least and greatest `z` that `inverse` lets through.
    """

    log: bool
    centre: float = Field(allow_inf_nan=False)
    scale: float = Field(gt=0, allow_inf_nan=False)
    limits: tuple[float, float] | None = None

    @classmethod
    def learn(
        cls, y: Floats, preset: Preset = "recommended", scaling: Literal["standard", "range"] = "standard"
    ) -> Self:
        """Scale to mean 0 and deviation 1, or onto 0 to 1.

        The recommended preset takes logarithms if every result is positive, and sets limits.
        """
        log = preset == "recommended" and bool(np.all(y > 0))
        values = np.log(y) if log else y
        if scaling == "standard":
            centre = values.mean()
            scale = values.std()
        else:
            centre = values.min()
            scale = np.ptp(values)
        if np.ptp(y) <= 1e-12 * np.abs(y).max():
            return cls(log=log, centre=float(centre), scale=1.0 if log else abs(centre) or 1.0, limits=(0.0, 0.0))
        limits = None
        if preset == "recommended":
            z = (values - centre) / scale
            margin = np.log(_REACH) / scale if log else np.ptp(z)
            limits = (float(z.min() - margin), float(z.max() + margin))
        return cls(log=log, centre=float(centre), scale=float(scale), limits=limits)

    @property
    def unit_error(self) -> float:
        """What an error of 1 on this scale is in the result's unit; with logarithms, at the geometric mean result."""
        if self.log:
            return self.scale * float(np.exp(self.centre))
        return self.scale

    def forward(self, y: Floats) -> Floats:
        return ((np.log(y) if self.log else y) - self.centre) / self.scale

    def inverse(self, z: Floats) -> Floats:
        values = self.centre + self.scale * (z if self.limits is None else np.clip(z, *self.limits))
        return np.exp(np.minimum(values, 700)) if self.log else values
