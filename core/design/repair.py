"""Mends rows of numbers into mixes: ratios in step with masses, a full cubic metre, and figures that can be weighed."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from core.common.records import Flags, Floats
from core.concrete.composition import Basis
from core.concrete.proportions import Quantity
from core.design.batching import Batching
from core.design.bounds import Bound

PASSES = 4
ROUNDING_SLACK = 0.01
"""How far rounding may take a proportion past the tested range, where neither the user nor the range check minds."""
FIXED_SLACK = 1e-4
TRACE = 0.05
"""Less than this share of an ingredient's greatest tested amount is not worth batching."""
LITRES_OUT = 3.0
MOST_LITRES_OUT = 20.0


class Constraint(Enum):
    ROOM_FOR_CEMENT = auto()
    ASKED_RANGE = auto()
    TESTED_RANGE = auto()
    YIELD = auto()
    TESTED_BLEND = auto()
    RANGE_CHECK = auto()
    NEAR_A_TESTED_MIX = auto()
    SUPERPLASTICISER = auto()


class Violation(NamedTuple):
    """A constraint that a mix may break. For a range, `bound` says which."""

    constraint: Constraint
    bound: Bound | None = None


class Repair:
    """`low` and `high` are each column's bounds. `optional` gives the least amount of what a mix may lack."""

    def __init__(self, batching: Batching, bounds: list[Bound], leaves_tests: bool) -> None:
        self._batching = batching
        tested = batching.tested
        columns = bounds[: len(batching.table.inputs)]
        self._bounds = [bound for bound in bounds if bound.proportion and (bound.asked or not leaves_tests)]
        # What the user asked for is mended last, so that it is what holds.
        self._bounds.sort(key=lambda bound: (bound.asked, bound.kind != "practice"))
        self.low = np.array([bound.low for bound in columns])
        self.high = np.array([bound.high for bound in columns])
        self._free = self.high > self.low
        self.optional = {
            column: _least_amount(tested[:, column], bound)
            for column, bound in enumerate(columns)
            if bound.kind == "amount" and tested[:, column].min() == 0 < tested[:, column].max()
        }
        with np.errstate(all="ignore"):
            size = np.fmax(np.abs(tested).max(axis=0), np.abs(self.high))
            decimals = np.maximum(-np.floor(np.log10(size / 20)), 0)
        self._decimals = np.nan_to_num(decimals, posinf=0).astype(int)
        self.litres_out = LITRES_OUT
        self._fillers = self._free_among(batching.composition.having("aggregate"))
        self._allow_for_fixed_aggregate()

    def clipped(self, X: Floats) -> Floats:
        return np.clip(X, self.low, self.high)

    def without_traces(self, X: Floats) -> Floats:
        X = self.clipped(X)
        for column, least in self.optional.items():
            X[:, column] = np.where(X[:, column] < least / 2, 0, np.maximum(X[:, column], least))
        return self.clipped(X)

    def mended(self, X: Floats) -> Floats:
        for _ in range(PASSES):
            X = self.clipped(X)
            for bound in self._bounds:
                self._move_within(X, bound)
            X = self.clipped(X)
            if self._batching.fills:
                self._fill(X)
        rounded = [np.round(values, decimals) for values, decimals in zip(X.T, self._decimals, strict=True)]
        X = self.clipped(np.column_stack(rounded))
        # Masses before ratios, since a ratio is of masses that must be settled.
        fixed = [bound for bound in self._bounds if _is_fixed(bound)]
        for bound in sorted(fixed, key=lambda bound: bool(bound.proportion and bound.proportion.bottom)):
            self._make_exact(X, bound)
        for column, proportion in self._batching.derived.items():
            X[:, column] = np.round(np.nan_to_num(self._batching.value_of(proportion, X)), self._decimals[column] + 1)
        return self.clipped(X)

    def checks(self, X: Floats) -> Iterator[tuple[Violation, Flags]]:
        """Each way in which mending may have failed, with the rows where it did not."""
        batching = self._batching
        yield Violation(Constraint.ROOM_FOR_CEMENT), np.asarray((batching.masses(X) >= 0).all(axis=1))
        for bound in reversed(self._bounds):
            assert bound.proportion is not None
            values = batching.value_of(bound.proportion, X)
            slack = _slack(bound)
            inside = (values >= bound.low * (1 - slack)) & (values <= bound.high * (1 + slack))
            yield Violation(Constraint.ASKED_RANGE if bound.asked else Constraint.TESTED_RANGE, bound), inside
        if batching.fills:
            excess = batching.litres(X).sum(axis=1) - batching.room(X)
            yield Violation(Constraint.YIELD), np.abs(excess) <= self.litres_out

    def _free_among(self, places: list[int]) -> list[int]:
        composition = self._batching.composition
        return [place for place in places if self._free[composition.columns_of([place])[0]]]

    def _allow_for_fixed_aggregate(self) -> None:
        """A laboratory that kept its aggregates as they were while the paste changed leaves nothing to fill with."""
        batching = self._batching
        litres = batching.litres(batching.tested)
        aggregate_span = np.ptp(litres[:, batching.aggregate].sum(axis=1))
        paste_span = np.ptp(litres[:, ~batching.aggregate].sum(axis=1))
        if aggregate_span < 0.5 * paste_span:
            misfit = np.abs(litres.sum(axis=1) - batching.room(batching.tested)).max()
            self.litres_out = float(np.clip(np.ceil(misfit), LITRES_OUT, MOST_LITRES_OUT))
        elif not self._fillers:
            self._fillers = self._free_among(batching.composition.having(basis=Basis.MASS))

    def _move_within(self, X: Floats, bound: Bound) -> None:
        proportion = bound.proportion
        assert proportion is not None
        raising = [column for column in proportion.raising if self._free[column]]
        if bound.low > 0 and len(raising) == 1:
            # None of an ingredient cannot be scaled up to some.
            X[X[:, raising[0]] == 0, raising[0]] = self.optional.get(raising[0], 0)
        wanted = np.clip(self._batching.value_of(proportion, X), bound.low, bound.high)
        proportion.move(X, wanted, self._free)

    def _fill(self, X: Floats) -> None:
        """Scale the fillers so that each mix yields a cubic metre."""
        litres = self._batching.litres(X)
        lacking = self._batching.room(X) - litres.sum(axis=1)
        growth = 1 + lacking / np.maximum(litres[:, self._fillers].sum(axis=1), 1)
        X[:, self._batching.composition.columns_of(self._fillers, Basis.MASS)] *= growth[:, None]

    def _make_exact(self, X: Floats, bound: Bound) -> None:
        """One column takes up what rounding did to a fixed proportion, by Newton's method, with finer figures."""
        proportion = bound.proportion
        assert proportion is not None
        levers = [column for column in (*proportion.raising, *proportion.lowering) if self._free[column]]
        if not levers:
            return
        column = levers[0]
        step = 10.0 ** -self._decimals[column]
        wanted = (bound.low + bound.high) / 2
        for _ in range(2):
            before = self._batching.value_of(proportion, X)
            X[:, column] += step
            after = self._batching.value_of(proportion, X)
            with np.errstate(all="ignore"):
                steps = np.nan_to_num((wanted - before) / (after - before), posinf=0, neginf=0)
            X[:, column] += step * (steps - 1)
        X[:, column] = np.round(X[:, column], self._decimals[column] + 2)


def _least_amount(tested: Floats, bound: Bound) -> float:
    """Nobody batches a trace of an addition: a mix has none, or at least about the least that was tested."""
    least = max(tested[tested > 0].min(), TRACE * tested.max())
    if bound.asked:
        least = min(least, bound.high / 2)
    return float(least)


def _is_strict(bound: Bound) -> bool:
    """Whether the user or the range check holds it."""
    return bound.asked or bound.column is not None or bound.quantity in (Quantity.WATER_BINDER, Quantity.BINDER)


def _is_fixed(bound: Bound) -> bool:
    return _is_strict(bound) and bool(np.isfinite(bound.high)) and bound.high - bound.low <= 0.002 * bound.high


def _slack(bound: Bound) -> float:
    if _is_fixed(bound):
        return FIXED_SLACK
    return 1e-9 if _is_strict(bound) else ROUNDING_SLACK
