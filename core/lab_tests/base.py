"""What the calculators share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from core.common.settings import Settings
from core.concrete.classes import scale_for
from core.concrete.meanings import meanings
from core.concrete.units import quantity
from core.figures.figure import Chart


@dataclass(frozen=True, eq=False)
class Measurement:
    """`value` is in the usual unit of `meaning`. `conditions` are the test's own, such as its days of exposure."""

    meaning: str
    value: float
    detail: str
    chart: Chart
    cautions: Sequence[str] = ()
    conditions: dict[str, float] = field(default_factory=dict)

    @property
    def unit(self) -> str:
        return meanings()[self.meaning].unit

    @property
    def answer(self) -> str:
        return quantity(self.value, self.unit, 4)

    @property
    def grade(self) -> str:
        """Its class in words, or "" if this kind of test has no scale."""
        scale = scale_for(self.meaning, self.unit)
        if scale:
            return f"{scale.classify(np.array([self.value]))[0].capitalize()} {scale.quality}"
        return ""


class Calculator(Settings):
    """Each has a field `readings`, for pasted cells. `example` shows in it while it is empty."""

    title: ClassVar[str]
    method: ClassVar[str]
    meaning: ClassVar[str]
    example: ClassVar[str]

    def measure(self) -> Measurement:
        """May raise an `InputError` that names the field at fault."""
        raise NotImplementedError
