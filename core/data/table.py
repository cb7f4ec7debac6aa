"""The numbers that a model learns from, and those that it predicts from."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from core.common.records import Flags, Floats, Ints, Record, require_shape
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition
from core.concrete.meanings import TIMES
from core.data.grouping import first_rows, row_groups
from core.data.mixes import UNKNOWN_STUDY
from core.data.periods import PERIOD_HEADER, Period
from core.data.recorded import Recorded

UNSEEN_CATEGORY = -1


class TrainingTable(Record):
    """The results of one test, each with the inputs of its mix.

    Attributes
    ----------
    X
        One column for each of `inputs`, in its own unit or as category codes. NaN is a gap.
    y, side
        Each result. Where `side` is not 0, `y` is only a bound, and the true result lies `ABOVE` or `BELOW` it.
    mix
        A code shared by the rows of one mix, as `mix_codes` groups them. No fold parts them.
    study
        Each row's index in `studies`, or `UNKNOWN_STUDY`.
    rows
        Each row's index in the Dataset, or -1 for a row from elsewhere.
    cast
        The day on which each row's mix was cast, since 1970, or NaN. None if the table has no dates.
    periods, current_study
        The periods that part its studies, in order, and the study of a new mix if they settle that.
    """

    source: str
    inputs: tuple[ColumnSpec, ...]
    target: ColumnSpec
    study_header: str | None
    studies: tuple[str, ...]
    X: Floats
    y: Floats
    side: Ints
    mix: Ints
    study: Ints
    rows: Ints
    row_names: tuple[str, ...]
    recorded: Recorded = Recorded()
    cast: Floats | None = None
    periods: tuple[Period, ...] = ()
    current_study: int = UNKNOWN_STUDY

    @model_validator(mode="before")
    @classmethod
    def _measured_by_default(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "side" not in fields:
            return fields | {"side": np.zeros(np.shape(fields.get("y", ())), dtype=np.int64)}
        return fields

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("X", self.X, len(self), len(self.inputs))
        for name in ("y", "side", "mix", "study", "rows"):
            require_shape(name, getattr(self, name), len(self))
        if self.cast is not None:
            require_shape("cast", self.cast, len(self))
        if not UNKNOWN_STUDY <= self.current_study < len(self.studies):
            raise ValueError("the current study is not listed")
        if ((self.study < UNKNOWN_STUDY) | (self.study >= len(self.studies))).any():
            raise ValueError("a row belongs to a study that is not listed")
        return self

    def __len__(self) -> int:
        return len(self.row_names)

    @cached_property
    def composition(self) -> Composition:
        return Composition(self.inputs, self.X)

    @property
    def study_word(self) -> str:
        """What one of its `studies` is to the user."""
        return "Period" if self.study_header == PERIOD_HEADER else "Laboratory"

    @property
    def mix_count(self) -> int:
        return len(np.unique(self.mix))

    @property
    def variant(self) -> Ints:
        """A code shared by the rows that are equal in every input but the test conditions. A mix may have several."""
        X = self.X[:, [spec.group != "condition" for spec in self.inputs]]
        return row_groups(list((X if X.shape[1] else self.X).T))

    @cached_property
    def time_column(self) -> int | None:
        """The input that an age stands for: the age at the test, or else the time of exposure."""
        meanings = [None if spec.is_category else spec.meaning for spec in self.inputs]
        return next((meanings.index(meaning) for meaning in TIMES if meaning in meanings), None)

    @property
    def time_input(self) -> ColumnSpec | None:
        column = self.time_column
        return None if column is None else self.inputs[column]

    def differs_within_mix(self) -> Flags:
        """Like `X`: where an input other than a test condition differs from that on the mix's first row."""
        first = self.X[first_rows(self.mix)]
        differs = (first != self.X) & ~(np.isnan(self.X) & np.isnan(first))
        return np.asarray(differs & np.array([spec.group != "condition" for spec in self.inputs]))

    @property
    def period_studies(self) -> list[int]:
        """The studies of a single laboratory's periods, the latest first. The earlier ones end `studies`."""
        if self.current_study == UNKNOWN_STUDY:
            return []
        return [self.current_study, *range(len(self.studies) - len(self.periods), len(self.studies))]

    @cached_property
    def fingerprint(self) -> str:
        """Twelve characters that change with any value, column, study or grouping that training sees."""
        specs = [
            spec.model_dump(include={"header", "meaning", "unit", "categories"}) for spec in (*self.inputs, self.target)
        ]
        digest = hashlib.sha256(repr(specs).encode())
        for array in (self.X, self.y, self.study, np.flatnonzero(self.side), self.side[self.side != 0]):
            digest.update(np.nan_to_num(array, nan=np.inf).astype("<f8").tobytes())
        # Mixes that follow from the inputs alone add nothing, so that models saved before still match their data.
        if not np.array_equal(first_rows(self.mix), first_rows(self.variant)):
            digest.update(first_rows(self.mix).astype("<i8").tobytes())
        return digest.hexdigest()[:12]

    def take(self, picked: Ints | Flags) -> Self:
        """The same table with only some of its rows. Codes keep their meaning."""
        index = np.arange(len(self))[picked]
        arrays = {name: getattr(self, name)[index] for name in ("X", "y", "side", "mix", "study", "rows")}
        if self.cast is not None:
            arrays["cast"] = self.cast[index]
        return self.replace(row_names=tuple(self.row_names[i] for i in index), **arrays)


@dataclass(frozen=True, eq=False)
class InputRows:
    """Rows to predict, in a model's own columns, units and codes.

    Attributes
    ----------
    X
        As in `TrainingTable`, with `UNSEEN_CATEGORY` for a name that the model has not met.
    faults
        By row, why it cannot be predicted.
    unseen
        By (row, column), the name that stood where `X` has `UNSEEN_CATEGORY`.
    cautions
        By row, why it lies outside what the model knows although `X` cannot show it: another ingredient, curing or age.
    unused
        The headers of the sheet's columns that the model does not read.
    guessed
        By row, the headers of the values that Design filled in, though they may be measurements.
    """

    X: Floats
    study: Ints
    faults: dict[int, str]
    unseen: dict[tuple[int, int], str]
    cautions: dict[int, str] = field(default_factory=dict)
    unused: tuple[str, ...] = ()
    guessed: dict[int, tuple[str, ...]] = field(default_factory=dict)

    def take(self, rows: Ints) -> "InputRows":
        places = {row: place for place, row in enumerate(rows.tolist())}
        return InputRows(
            self.X[rows],
            self.study[rows],
            {places[row]: fault for row, fault in self.faults.items() if row in places},
            {(places[row], column): name for (row, column), name in self.unseen.items() if row in places},
            {places[row]: caution for row, caution in self.cautions.items() if row in places},
            self.unused,
            {places[row]: headers for row, headers in self.guessed.items() if row in places},
        )
