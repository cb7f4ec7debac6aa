"""Whether a model's interval has been shown to hold for a mix. Where it has not, no chance of passing is given."""

from enum import IntEnum
from typing import Self

import numpy as np

from core.common.records import Flags, Floats, Record
from core.concrete.composition import Basis
from core.concrete.meanings import TIMES
from core.concrete.terms import Term
from core.data.recorded import distinct_ages, is_tested_age
from core.data.table import TrainingTable
from core.figures.display_units import chosen_units

USUAL_LITRES = (880.0, 1080.0)
"""What a cubic metre's ingredients can seem to take up, allowing for air and for other densities than the usual."""
LITRES_MARGIN = 30.0
CUBIC_FEET_IN_A_YARD = 27


class Doubt(IntEnum):
    """Why a prediction's interval has not been shown to hold. Where several apply, the greatest is given."""

    NONE = 0
    MISSING_INPUT = 1
    GUESSED_INPUT = 2
    FAR_OUTSIDE = 3
    EARLY_RESULT = 4
    SHIFTED = 5
    UNTESTED_MATERIAL = 6
    UNTESTED_AGE = 7
    CANNOT_BE_MADE = 8
    MISSED_BEFORE = 9


class Balance(Record):
    """A sum that lies from `low` to `high` in any mix that can be made."""

    term: Term
    low: float
    high: float

    def fails(self, X: Floats) -> Flags:
        total = self.term.evaluate(X)
        return (total < self.low) | (total > self.high)


class Scope(Record):
    """What the tests covered, beyond each input's range.

    Attributes
    ----------
    times
        For each input that is an age or a time of exposure, those that were tested; for any other, nothing.
    had_gaps
        For each input, whether some tested rows lacked it.
    volume, additions
        The litres that the masses take up, and the sum of the additions that are given as shares of the binder.
    """

    times: tuple[tuple[float, ...], ...]
    had_gaps: tuple[bool, ...]
    volume: Balance | None
    additions: Balance | None

    @classmethod
    def learn(cls, table: TrainingTable) -> Self:
        times = []
        for spec, values in zip(table.inputs, table.X.T, strict=True):
            is_time = spec.meaning in TIMES and not spec.is_category
            times.append(distinct_ages(values) if is_time else ())
        return cls(
            times=tuple(times),
            had_gaps=tuple(bool(np.isnan(values).any()) for values in table.X.T),
            volume=_volume_balance(table),
            additions=_additions_balance(table),
        )

    def is_untested_time(self, X: Floats) -> Flags:
        untested = np.zeros(len(X), dtype=bool)
        for times, tested in zip(X.T, self.times, strict=True):
            if tested:
                untested |= ~is_tested_age(times, tested) & ~np.isnan(times)
        return untested

    def lacks_input(self, X: Floats) -> Flags:
        return np.asarray((np.isnan(X) & ~np.array(self.had_gaps)).any(axis=1))

    def cannot_be_made(self, X: Floats) -> Flags:
        impossible = np.zeros(len(X), dtype=bool)
        for balance in (self.volume, self.additions):
            if balance:
                impossible |= balance.fails(X)
        return impossible

    def why_impossible(self, x: Floats) -> str:
        """For one mix that `cannot_be_made`."""
        if self.volume and self.volume.fails(x[None])[0]:
            litres = self.volume.term.evaluate(x[None])[0]
            if chosen_units() == "us":
                feet = litres / 1000 * CUBIC_FEET_IN_A_YARD
                return f"This mix cannot be made: its masses take up about {feet:.1f} ft³, not a cubic yard."
            return f"This mix cannot be made: its masses take up about {litres:.0f} litres, not a cubic metre."
        return "This mix cannot be made: its additions come to more than the whole binder."


def _volume_balance(table: TrainingTable) -> Balance | None:
    composition = table.composition
    term = composition.volume
    if term is None or np.isnan(tested := term.evaluate(table.X)).all():
        return None
    # The tested mixes were made, whatever lightweight aggregate or a missing column does to their sum.
    low = np.nanmin(tested)
    high = np.nanmax(tested)
    if composition.lists_whole_mix:
        least = min(USUAL_LITRES[0], low - LITRES_MARGIN)
    else:
        least = 0.0
    return Balance(term=term, low=round(least, -1), high=round(max(USUAL_LITRES[1], high + LITRES_MARGIN), -1))


def _additions_balance(table: TrainingTable) -> Balance | None:
    composition = table.composition
    shares = composition.having("binder", basis=Basis.BINDER)
    additions = composition.share([place for place in shares if place not in composition.having("cement")])
    if additions is None:
        return None
    balance = Balance(term=additions, low=0, high=1 + 1e-6)
    # Where tested mixes pass 100%, the shares are of the cement and not of the binder.
    return None if balance.fails(table.X).any() else balance
