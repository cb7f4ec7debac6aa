"""What was measured on a laboratory's mixes."""

from dataclasses import dataclass

from core.common.records import Floats, Ints
from core.concrete.columns import ColumnSpec
from core.data.recorded import distinct_ages

ABOVE = 1
BELOW = -1
"""The side of a bound on which the true value lies. A measured value has the side 0."""


@dataclass(frozen=True, eq=False)
class Results:
    """One entry for each specimen of one test.

    Attributes
    ----------
    test
        The kind of test and its unit, and its age if all the results share the one in their header.
    mix
        The index in `Mixes` of the mix that each is of.
    X
        One column for each of `conditions`, such as the age. NaN is a gap.
    value, side
        Where `side` is not 0, `value` is only a bound, and the true result lies `ABOVE` or `BELOW` it.
    row, column, names
        Each result's place in the Dataset, which knows its sheet and cell, and what its row is called.
    """

    test: ColumnSpec
    mix: Ints
    conditions: tuple[ColumnSpec, ...]
    X: Floats
    value: Floats
    side: Ints
    row: Ints
    column: Ints
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.value)

    @property
    def ages(self) -> tuple[float, ...]:
        """The distinct ages of its tests, in days and in order. It is empty if they are not known."""
        for spec, values in zip(self.conditions, self.X.T, strict=True):
            if spec.meaning == "age" and (days := spec.factor_to("d")):
                return distinct_ages(values * days)
        return (self.test.age,) if self.test.age else ()
