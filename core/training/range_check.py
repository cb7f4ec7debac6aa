"""Whether a mix is like those that were tested, and if not, in what way."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.formatting import given, number
from core.common.records import Flags, Floats, Ints, Record, require_shape
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition
from core.concrete.terms import Term
from core.concrete.units import pretty
from core.data.grouping import LEAST_MIXES
from core.data.table import InputRows, TrainingTable
from core.figures.converting import column_name
from core.figures.display_units import as_given, to_display
from core.models.inputs.features import Features
from core.training.scope import Doubt, Scope

GRID = 21
MOST_PAIRED = 40
RIDGE = 0.01
NEAR_OVERSHOOT = 0.25
NEAR_DISTANCE = 1.5
"""How far outside a mix may lie for a Gaussian process's interval to hold: by this share of an input's tested range,
and at this multiple of the Mahalanobis reach. docs/performance.md has the coverage that was measured."""


class RangeCheck(Record):
    """Fixed at training time. It makes five checks, and a row is in range if it passes them all.

    1. Each input, and each of `recipe` (such as w/b worked out from the masses), is within `low` to `high`.
    2. Each category was tested.
    3. No two ordinary values were never tested together. `holes[pair]` marks, on a grid over the two ranges, where
       that is so.
    4. The inputs together lie no farther from the middle of the tested rows, by Mahalanobis distance, than the
       farthest of those lies from the rest.
    5. The mix can be made, by the balances of `scope`.

    If it `is_sparse`, the ends of the ranges are whole recipes, so no note quotes them.
    """

    recipe: tuple[Term, ...]
    low: Floats
    high: Floats
    seen: tuple[tuple[int, ...], ...]
    numbers: Features
    pairs: Ints
    holes: Flags
    middle: Floats
    precision: Floats
    reach: float
    scope: Scope
    is_sparse: bool = False

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        size = len(self.numbers.terms)
        require_shape("low", self.low, len(self.seen) + len(self.recipe))
        require_shape("high", self.high, len(self.low))
        require_shape("pairs", self.pairs, None, 2)
        require_shape("holes", self.holes, len(self.pairs), GRID, GRID)
        require_shape("middle", self.middle, size)
        require_shape("precision", self.precision, size, size)
        if not len(self.scope.times) == len(self.scope.had_gaps) == len(self.seen):
            raise ValueError("the scope does not suit the inputs")
        if ((self.pairs < 0) | (self.pairs >= size)).any():
            raise ValueError("a pair names an input that does not exist")
        return self

    @classmethod
    def learn(cls, table: TrainingTable) -> Self:
        X = table.X
        inputs = table.inputs
        recipe = tuple(_recipe_terms(table.composition))
        values = np.ma.masked_invalid(np.column_stack([X, *(term.evaluate(X) for term in recipe)]))
        terms = [Term(name=s.header, numerator=((c, 1.0),)) for c, s in enumerate(inputs) if not s.is_category]
        numbers = Features.learn(terms, X, "range")
        scaled = numbers.transform(X)
        pairs, holes = _find_holes(scaled, table.mix_count)
        centred = scaled - scaled.mean(axis=0)
        scatter = centred.T @ centred
        precision = np.linalg.inv(scatter + RIDGE * np.diag(np.diag(scatter)))
        leverage = float(np.max(np.sum(centred @ precision * centred, axis=1), initial=0))
        return cls(
            recipe=recipe,
            low=values.min(axis=0).filled(np.nan),
            high=values.max(axis=0).filled(np.nan),
            seen=tuple(
                tuple(map(int, np.unique(v[v >= 0]))) if s.is_category else () for s, v in zip(inputs, X.T, strict=True)
            ),
            numbers=numbers,
            pairs=pairs,
            holes=holes,
            middle=scaled.mean(axis=0),
            precision=precision,
            reach=leverage / (1 - leverage) * (1 + 1e-9),
            scope=Scope.learn(table),
            is_sparse=table.mix_count < LEAST_MIXES,
        )

    @property
    def slack(self) -> Floats:
        """How far past its range each value may lie. What is worked out from rounded masses has their rounding."""
        shares = np.repeat([1e-6, 5e-4], [len(self.seen), len(self.recipe)])
        return shares * np.maximum(np.abs(self.low), np.abs(self.high))

    def passes(self, X: Floats) -> Flags:
        scaled = self.numbers.transform(X)
        is_far = self._parts(scaled).sum(axis=1) > self.reach
        return ~(self._outside(X).any(axis=1) | (self._hole(scaled) >= 0) | is_far | self.scope.cannot_be_made(X))

    def doubts(self, X: Floats, inputs: Sequence[ColumnSpec], widens: Flags, is_vouched_for: Flags) -> Ints:
        """Each row's `Doubt`. `widens` marks the rows whose interval grows with the model's own uncertainty.

        A row that `is_vouched_for` is not too far out by its recipe, but may be by any other input.
        """
        values = self._values(X)
        outside = self._outside(X)
        # A time is judged by whether it was tested, and not by the range.
        outside[:, np.flatnonzero([bool(times) for times in self.scope.times])] = False
        is_material = np.zeros(len(self.low), dtype=bool)
        is_material[: len(inputs)] = [spec.is_category or spec.group == "condition" for spec in inputs]
        is_material |= (self.low == 0) & (self.high == 0)
        overshoot = np.maximum(values - self.high, self.low - values)
        allowed = NEAR_OVERSHOOT * (self.high - self.low) * widens[:, None]
        scaled = self.numbers.transform(X)
        reach = self.reach * np.where(widens, NEAR_DISTANCE**2, 1)
        is_far = (outside & (overshoot > allowed)).any(axis=1)
        is_far |= (self._hole(scaled) >= 0) | (self._parts(scaled).sum(axis=1) > reach)
        is_other = [not (spec.known and (spec.known.is_amount or spec.group == "ratio")) for spec in inputs]
        is_far &= ~is_vouched_for | (outside[:, : len(inputs)] & is_other).any(axis=1)
        found = {
            Doubt.CANNOT_BE_MADE: self.scope.cannot_be_made(X),
            Doubt.UNTESTED_AGE: self.scope.is_untested_time(X),
            Doubt.UNTESTED_MATERIAL: (outside & is_material).any(axis=1),
            Doubt.FAR_OUTSIDE: is_far,
            Doubt.MISSING_INPUT: self.scope.lacks_input(X),
        }
        return np.select(list(found.values()), list(found), Doubt.NONE)

    def reasons(self, rows: InputRows, inputs: Sequence[ColumnSpec]) -> dict[int, list[str]]:
        """By row, why it is out of range. A combination is named only where each value is in range by itself."""
        found: dict[int, list[str]] = {}
        for row in np.flatnonzero(self.scope.cannot_be_made(rows.X)).tolist():
            found[row] = [self.scope.why_impossible(rows.X[row])]
        for row, reason in self._single_reasons(rows, inputs):
            found.setdefault(row, []).append(reason)
        scaled = self.numbers.transform(rows.X)
        hole = self._hole(scaled)
        parts = self._parts(scaled)
        for row in np.flatnonzero((hole >= 0) | (parts.sum(axis=1) > self.reach)).tolist():
            if row not in found:
                if hole[row] >= 0:
                    terms = self.pairs[hole[row]]
                else:
                    terms = np.sort(np.argsort(parts[row])[-2:])
                values = scaled[row] * self.numbers.scale + self.numbers.centre
                named = " with ".join(_with_value(self.numbers.terms[t], values[t], inputs) for t in terms)
                found[row] = [f"Untested combination: no tested mix like this one has {named}."]
        return found

    def _single_reasons(self, rows: InputRows, inputs: Sequence[ColumnSpec]) -> Iterator[tuple[int, str]]:
        values = self._values(rows.X)
        outside = self._outside(rows.X)
        outside[outside[:, : len(inputs)].any(axis=1), len(inputs) :] = False
        specs = [*inputs, *(_as_column(term) for term in self.recipe)]
        names = [column_name(spec) for spec in specs]
        for row, column in np.argwhere(outside).tolist():
            value = values[row, column]
            if column < len(inputs) and (categories := inputs[column].categories) is not None:
                if value < 0:
                    name = rows.unseen.get((row, column), "")
                else:
                    name = categories[int(value)]
                yield row, f"{names[column]} “{name}” was never tested."
            else:
                figures = (value, self.low[column], self.high[column])
                unit = specs[column].unit
                if column < len(inputs):
                    value, low, high = (given(as_given(figure, unit)) for figure in figures)
                else:
                    value, low, high = (number(to_display(figure, unit), 4) for figure in figures)
                if self.is_sparse:
                    tested = "what was tested"
                elif low != high:
                    tested = f"the tested {low} to {high}"
                else:
                    tested = f"what was tested ({low})"
                yield row, f"{names[column]} {value} is outside {tested}."

    def _values(self, X: Floats) -> Floats:
        return np.column_stack([X, *(term.evaluate(X) for term in self.recipe)])

    def _outside(self, X: Floats) -> Flags:
        values = self._values(X)
        outside = (values < self.low - self.slack) | (values > self.high + self.slack)
        for column, codes in enumerate(self.seen):
            if codes:
                outside[:, column] = ~np.isin(X[:, column], codes) & ~np.isnan(X[:, column])
        return outside

    def _hole(self, scaled: Floats) -> Ints:
        """For each row, a pair of inputs in whose hole it lies, or -1."""
        cells = _cells(scaled)
        found = np.full(len(scaled), -1)
        for pair, (first, second) in enumerate(self.pairs):
            found[self.holes[pair, cells[:, first], cells[:, second]]] = pair
        return found

    def _parts(self, scaled: Floats) -> Floats:
        """Each input's part in the squared Mahalanobis distance."""
        centred = np.clip(scaled, -1e6, 1e6) - self.middle
        return centred @ self.precision * centred


def _recipe_terms(composition: Composition) -> Iterator[Term]:
    """Binder content and w/b, where no column holds them."""
    unit = pretty(composition.unit)
    binder = f"Binder content ({unit})" if unit else "Binder content"
    for name, term in ((binder, composition.binder), ("Water/binder", composition.water_binder)):
        if term and len(term.columns) > 1:
            yield term.named(name)


def _with_value(term: Term, value: float, inputs: Sequence[ColumnSpec]) -> str:
    spec = next((spec for spec in inputs if spec.header == term.name), ColumnSpec(header=term.name))
    return f"{column_name(spec)} {given(as_given(value, spec.unit))}"


def _as_column(term: Term) -> ColumnSpec:
    """One of `_recipe_terms`. Saved models have its unit only in its name."""
    unit = next((unit for unit in ("kg/m3", "kg", "lb") if term.name.endswith(f"({pretty(unit)})")), None)
    return ColumnSpec(header=term.name, unit=unit)


def _cells(scaled: Floats) -> Ints:
    return np.rint(np.clip(scaled, 0, 1) * (GRID - 1)).astype(int)


def _find_holes(scaled: Floats, mixes: int) -> tuple[Ints, Flags]:
    """Places where each of two values is near a tested one, yet no row is within 30% of the range on both.

    Few mixes leave gaps by chance alone, so the 30% widens for a small table.
    """
    width = max(0.3, 1.5 / np.sqrt(mixes)) * (GRID - 1)
    steps = np.abs(np.subtract.outer(np.arange(GRID), np.arange(GRID)))
    near = (steps <= width).astype(float)
    cells = _cells(scaled)
    ordinary = [steps[:, np.unique(column)].min(axis=1) <= width / 2 for column in cells.T[:MOST_PAIRED]]
    pairs = []
    holes = []
    for first, second in combinations(range(len(ordinary)), 2):
        tested = np.zeros((GRID, GRID))
        tested[cells[:, first], cells[:, second]] = 1
        hole = (near @ tested @ near == 0) & np.outer(ordinary[first], ordinary[second])
        if hole.any():
            pairs.append((first, second))
            holes.append(hole)
    return np.array(pairs, dtype=int).reshape(-1, 2), np.array(holes, dtype=bool).reshape(-1, GRID, GRID)
