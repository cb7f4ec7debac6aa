"""Mends rows of numbers into mixes: ratios in step with masses, a full cubic metre, and figures that can be weighed."""

from collections.abc import Iterator

import numpy as np

from core.common.records import Flags, Floats
from core.decisions.mixes.batching import Batching
from core.decisions.mixes.bounds import Bound
from core.decisions.mixes.proportions import BINDER, WATER_BINDER

_PASSES = 4
_ROUNDING = 0.01
"""How far rounding may take a proportion past the tested range, where neither the user nor the range check minds."""
_FIXED = 1e-4
_TRACE = 0.05
LITRES_OUT = 3.0
_MOST_LITRES_OUT = 20.0


class Repair:
    """`low` and `high` are each column's bounds. `optional` gives the least amount of what a mix may lack."""

    def __init__(self, batching: Batching, bounds: list[Bound], leaves_tests: bool) -> None:
        self._batching, tested, inputs = batching, batching.tested, batching.table.inputs
        self._columns = bounds[: len(inputs)]
        self._bounds = [bound for bound in bounds if bound.proportion and (bound.asked or not leaves_tests)]
        # What the user asked for is mended last, so that it is what holds.
        self._bounds.sort(key=lambda bound: (bound.asked, bound.kind != "practice"))
        self.low, self.high = np.array([(bound.low, bound.high) for bound in self._columns]).T
        self._free = self.high > self.low
        self.optional = {
            column: _least_amount(tested[:, column], bound)
            for column, bound in enumerate(self._columns)
            if bound.kind == "amount" and tested[:, column].min() == 0 < tested[:, column].max()
        }
        with np.errstate(all="ignore"):
            size = np.fmax(np.abs(tested).max(axis=0), np.abs(self.high))
            self._decimals = np.nan_to_num(np.maximum(-np.floor(np.log10(size / 20)), 0), posinf=0).astype(int)
        ingredients = batching.ingredients
        aggregate = [
            place for place in ingredients.having(group="aggregate") if self._free[ingredients.columns([place])[0]]
        ]
        litres = batching.litres(tested)
        # A laboratory that kept its aggregates as they were while the paste changed leaves nothing to fill with.
        stiff = np.ptp(litres[:, batching.aggregate].sum(axis=1)) < 0.5 * np.ptp(
            litres[:, ~batching.aggregate].sum(axis=1)
        )
        misfit = np.abs(litres.sum(axis=1) - batching.room(tested)).max()
        self.litres_out = float(np.clip(np.ceil(misfit), LITRES_OUT, _MOST_LITRES_OUT)) if stiff else LITRES_OUT
        others = [place for place in ingredients.having(base="kg") if self._free[ingredients.columns([place])[0]]]
        self._fillers = aggregate or ([] if stiff else others)

    def clipped(self, X: Floats) -> Floats:
        return np.clip(X, self.low, self.high)

    def without_traces(self, X: Floats) -> Floats:
        X = self.clipped(X)
        for column, least in self.optional.items():
            X[:, column] = np.where(X[:, column] < least / 2, 0, np.maximum(X[:, column], least))
        return self.clipped(X)

    def mended(self, X: Floats) -> Floats:
        for _ in range(_PASSES):
            X = self.clipped(X)
            for bound in self._bounds:
                self._move_within(X, bound)
            X = self.clipped(X)
            if self._batching.fills:
                self._fill(X)
        X = self.clipped(np.column_stack([np.round(v, places) for v, places in zip(X.T, self._decimals, strict=True)]))
        fixed = [bound for bound in self._bounds if _is_fixed(bound)]
        for bound in sorted(fixed, key=lambda bound: bool(bound.proportion and bound.proportion.bottom)):
            self._make_exact(X, bound)
        masses = self._batching.masses(X)
        for column, proportion in self._batching.repeated.items():
            X[:, column] = np.round(np.nan_to_num(proportion.of(masses), posinf=0), self._decimals[column] + 1)
        return self.clipped(X)

    def checks(self, X: Floats) -> Iterator[tuple[str, Flags]]:
        """Each way in which mending may have failed, with the rows where it did not."""
        masses = self._batching.masses(X)
        yield "leave no room for cement", np.isfinite(masses.sum(axis=1)) & (masses.min(axis=1) >= 0)
        for bound in reversed(self._bounds):
            assert bound.proportion is not None
            values, slack = bound.proportion.of(masses), _slack(bound)
            inside = (values >= bound.low * (1 - slack)) & (values <= bound.high * (1 + slack))
            yield f"miss the {'' if bound.asked else 'tested '}range for {bound.name}", inside
        if self._batching.fills:
            out = self._batching.litres(X).sum(axis=1) - self._batching.room(X)
            yield "cannot fill a cubic metre", np.abs(out) <= self.litres_out

    def _levers(self, columns: tuple[int, ...]) -> list[int]:
        return [column for column in columns if self._free[column]]

    def _move_within(self, X: Floats, bound: Bound) -> None:
        proportion = bound.proportion
        assert proportion is not None
        raising, lowering = self._levers(proportion.raising), self._levers(proportion.lowering)
        if bound.low > 0:
            for column in raising if len(raising) == 1 else ():
                X[X[:, column] == 0, column] = self.optional.get(column, 0)
        now = proportion.of(self._batching.masses(X))
        wanted = np.clip(now, bound.low, bound.high)
        with np.errstate(all="ignore"):
            up = wanted / now
            down = (proportion.scale - wanted) / (proportion.scale - now) if proportion.is_share else 1 / up
        up, down = (np.where(np.isfinite(growth), growth, 1)[:, None] for growth in (up, down))
        X[:, raising] *= up
        if proportion.is_share or not raising:
            X[:, lowering] *= down

    def _fill(self, X: Floats) -> None:
        litres = self._batching.litres(X)
        theirs = litres[:, self._fillers].sum(axis=1)
        growth = 1 + (self._batching.room(X) - litres.sum(axis=1)) / np.maximum(theirs, 1)
        X[:, self._batching.ingredients.columns(self._fillers, "kg")] *= growth[:, None]

    def _make_exact(self, X: Floats, bound: Bound) -> None:
        """One column takes up what rounding did to a fixed proportion, by Newton's method, with finer figures."""
        proportion = bound.proportion
        assert proportion is not None
        for column in self._levers((*proportion.raising, *proportion.lowering))[:1]:
            step = 10.0 ** -self._decimals[column]
            for _ in range(2):
                now = proportion.of(self._batching.masses(X))
                X[:, column] += step
                with np.errstate(all="ignore"):
                    steps = ((bound.low + bound.high) / 2 - now) / (proportion.of(self._batching.masses(X)) - now)
                X[:, column] += step * (np.nan_to_num(steps, posinf=0, neginf=0) - 1)
            X[:, column] = np.round(X[:, column], self._decimals[column] + 2)


def _least_amount(tested: Floats, bound: Bound) -> float:
    """Nobody batches a trace of an addition: a mix has none, or at least about the least that was tested."""
    least = max(tested[tested > 0].min(), _TRACE * tested.max())
    return float(min(least, bound.high / 2) if bound.asked else least)


def _is_strict(bound: Bound) -> bool:
    return bound.asked or bound.column is not None or bound.name in (WATER_BINDER, BINDER)


def _is_fixed(bound: Bound) -> bool:
    return _is_strict(bound) and bool(np.isfinite(bound.high)) and bound.high - bound.low <= 0.002 * bound.high


def _slack(bound: Bound) -> float:
    return _FIXED if _is_fixed(bound) else 1e-9 if _is_strict(bound) else _ROUNDING
