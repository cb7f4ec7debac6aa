"""What was measured on a laboratory's mixes."""

from dataclasses import dataclass

from core.common.records import Floats, Ints
from core.concrete.columns import ColumnSpec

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
    row, names
        Each result's row in the Dataset, which knows its cell, and what that row is called.
    """

    test: ColumnSpec
    mix: Ints
    conditions: tuple[ColumnSpec, ...]
    X: Floats
    value: Floats
    side: Ints
    row: Ints
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.value)
