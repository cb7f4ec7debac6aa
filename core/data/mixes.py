"""A laboratory's mixes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.common.records import Floats, Ints
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition
from core.data.periods import Period

UNKNOWN_STUDY = -1


@dataclass(frozen=True, eq=False)
class Mixes:
    """One entry for each mix as it was written down: its laboratory, its amounts and its materials' properties.

    Attributes
    ----------
    X
        One column for each of `columns`, in its own unit or as category codes. NaN is a gap.
    study
        Each mix's index in `studies`, or `UNKNOWN_STUDY`.
    group
        A code shared by the entries that count as one mix when a model is tested: they have the same name or recipe.
    names, cast
        What each mix's first row is called, and the earliest day on which it was cast, as `datetime64[D]` or NaT.
    periods, current_study
        The periods that part the studies, and the study of a new mix if they settle that.
    """

    columns: tuple[ColumnSpec, ...]
    X: Floats
    study_header: str | None
    studies: tuple[str, ...]
    study: Ints
    group: Ints
    names: tuple[str, ...]
    cast: np.ndarray
    periods: tuple[Period, ...] = ()
    current_study: int = UNKNOWN_STUDY

    def __len__(self) -> int:
        return len(self.X)

    @cached_property
    def composition(self) -> Composition:
        return Composition(self.columns, self.X)
