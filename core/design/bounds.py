"""How far each column and proportion may go: what was tested, narrowed by the user's ranges and specification."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.common.errors import InputError
from core.common.formatting import given
from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Basis
from core.concrete.proportions import Proportion, Quantity
from core.design.batching import Batching
from core.design.request import DesignRequest, Range
from core.figures.converting import column_name
from core.figures.display_units import shown
from core.figures.labels import label_of, unit_of
from core.prediction.compliance import requirement_in_words
from core.prediction.findings import is_between
from core.prediction.recipe_limits import RecipeCheck
from core.prediction.translation import usual_value
from core.training.trained import TrainedModel

Kind = Literal["amount", "property", "condition", "category", "proportion", "practice", "specification"]
"""Amounts are searched. A property, such as an aggregate's absorption, is taken from the nearest tested mix, so that
it is that of a real material. Conditions and categories are held. Proportions follow from the masses; usual practice
and the specification hold some of them."""


@dataclass(frozen=True)
class Bound:
    """`low` and `high` start as the tested range. `usual` is where a condition or a category is held unless asked.

    A bound has a `column`, a `proportion`, or both if the column repeats the proportion. Its `key` is the column's
    header, or else the proportion's key; its `label` is for showing. `unit` is that of its numbers.
    """

    key: str
    label: str
    kind: Kind
    low: float
    high: float
    column: int | None = None
    proportion: Proportion | None = None
    usual: float = np.nan
    asked: bool = False
    unit: str | None = None

    @classmethod
    def on(cls, batching: Batching, proportion: Proportion, kind: Kind, low: float, high: float) -> "Bound":
        key = proportion.key
        inputs = batching.table.inputs
        return cls(key, label_of(key, inputs), kind, low, high, None, proportion, unit=unit_of(key, inputs))

    @property
    def quantity(self) -> Quantity | None:
        return self.proportion.quantity if self.proportion else None

    @property
    def tested(self) -> str:
        if np.isnan(self.low):
            return "none"
        return Range(low=self.shown(self.low), high=self.shown(self.high)).shown(self.unit).in_words()

    def shown(self, value: float) -> float:
        """A column's values are shown as they were typed, and a proportion's to three digits."""
        return float(f"{value:.3g}") if self.column is None else value


def tested_bounds(model: TrainedModel, batching: Batching) -> list[Bound]:
    """One for each column, in order, then one for each proportion that no column holds."""
    bounds = [_column_bound(model, batching, column) for column in range(len(model.table.inputs))]
    amounts = [batching.tested[:, column] for column, bound in enumerate(bounds) if bound.kind == "amount"]
    seen = {(each.top, each.bottom) for each in batching.derived.values()}
    for each in batching.proportions:
        values = batching.value_of(each, batching.tested)
        values = values[np.isfinite(values)]
        is_repeat = (each.top, each.bottom) in seen or any(_same(values, amount) for amount in amounts)
        if values.size and not is_repeat and not _is_given_directly(each, batching):
            bounds.append(Bound.on(batching, each, "proportion", float(values.min()), float(values.max())))
        seen.add((each.top, each.bottom))
    return bounds


def _column_bound(model: TrainedModel, batching: Batching, column: int) -> Bound:
    spec = model.table.inputs[column]
    kind = _kind_of(spec, column in batching.composition.source_columns)
    is_held = kind in ("condition", "category")
    return Bound(
        key=spec.header,
        label=column_name(spec),
        kind=kind,
        low=float(model.range_check.low[column]),
        high=float(model.range_check.high[column]),
        column=column,
        proportion=batching.derived.get(column),
        usual=usual_value(model.table.X[batching.own_rows, column], spec) if is_held else np.nan,
        unit=spec.unit,
    )


def _kind_of(spec: ColumnSpec, gives_a_mass: bool) -> Kind:
    if spec.is_category:
        return "category"
    if spec.group == "condition":
        return "condition"
    if gives_a_mass or spec.group == "ratio" or (spec.known and spec.known.is_amount):
        return "amount"
    return "property"


def _is_given_directly(proportion: Proportion, batching: Batching) -> bool:
    """Whether it is the mass in one column, or the binder content that the user types."""
    composition = batching.composition
    if proportion.quantity is Quantity.BINDER and composition.needs_binder:
        return True
    is_one_mass = not proportion.bottom and len(proportion.top) == 1
    return is_one_mass and bool(composition.columns_of(proportion.top, Basis.MASS))


def _same(first: Floats, second: Floats) -> bool:
    if first.shape != second.shape:
        return False
    scales = [scale for scale in (1, 100) if math.isclose(first.sum() * scale, second.sum(), rel_tol=1e-4)]
    return any(np.allclose(first * scale, second) for scale in scales)


def asked_bounds(
    model: TrainedModel, batching: Batching, request: DesignRequest, age: float | None, beyond_tests: bool = False
) -> list[Bound]:
    """With `beyond_tests`, the user's ranges stand even where nothing was tested."""
    bounds = tested_bounds(model, batching)
    for key in (request.ranges.keys() | request.categories.keys()) - {bound.key for bound in bounds}:
        raise InputError(f"This model has nothing called “{key}” to set.", key)
    for place, bound in enumerate(bounds):
        wanted = request.ranges.get(bound.key)
        if place == model.table.time_column and age is not None:
            if wanted not in (None, Range(low=age, high=age)):
                raise InputError(
                    f"{bound.label} is set twice: leave it at the specification's {given(age)}.", bound.key
                )
            wanted = Range(low=age, high=age)
        if bound.kind == "category":
            code = _category(model, bound, request)
            bounds[place] = replace(bound, low=code, high=code, asked=bound.key in request.categories)
        elif wanted:
            bounds[place] = _narrowed(bound, wanted, beyond_tests)
        elif bound.kind == "condition":
            bounds[place] = replace(bound, low=bound.usual, high=bound.usual)
    return bounds


def _category(model: TrainedModel, bound: Bound, request: DesignRequest) -> float:
    assert bound.column is not None
    names = model.table.inputs[bound.column].categories or ()
    name = request.categories.get(bound.key)
    tested = {names[code].casefold(): code for code in model.range_check.seen[bound.column]}
    if bound.key in request.ranges or (name is not None and name.casefold() not in tested):
        listed = ", ".join(names[code] for code in tested.values())
        raise InputError(f"{bound.label} must be one of those that were tested: {listed}.", bound.key)
    return bound.usual if name is None else tested[name.casefold()]


def _narrowed(bound: Bound, wanted: Range, beyond_tests: bool) -> Bound:
    wanted.check(bound.label, bound.key, bound.unit)
    if bound.kind == "condition" and wanted.low != wanted.high:
        raise InputError(f"{bound.label} is a condition of the test: give it one value.", bound.key)
    if bound.kind in ("amount", "proportion") and min(wanted.low or 0, wanted.high or 0) < 0:
        raise InputError(f"{bound.label} cannot be negative.", bound.key)
    low = bound.low if wanted.low is None else wanted.low
    high = bound.high if wanted.high is None else wanted.high
    if not beyond_tests:
        low = max(low, bound.low)
        high = min(high, bound.high)
        # The end of a tested range may be typed as it is shown, which is rounded.
        if low > high and np.isclose(bound.shown(low), bound.shown(high), rtol=1e-6, atol=0):
            low = high = min(low, bound.high)
    elif wanted.low is None:
        # An open end moves out of the way of the end that was given.
        low = min(low, high)
    else:
        high = max(low, high)
    if not low <= high or np.isnan(bound.low):
        asked = wanted.shown(bound.unit).in_words()
        raise InputError(f"{bound.label} cannot be {asked}: the tests cover {bound.tested}.", bound.key)
    return replace(bound, low=low, high=high, asked=True)


def specified_bounds(batching: Batching, checks: Sequence[RecipeCheck]) -> list[Bound]:
    """Raises `InputError` for a requirement that is beyond every tested mix."""
    bounds = []
    for check in checks:
        label = requirement_in_words(check.requirement)
        proportion = check.proportion
        tested = batching.value_of(proportion, batching.tested) if proportion else np.zeros(1)
        nearest = np.clip(np.clip(0, check.low, check.high), np.nanmin(tested), np.nanmax(tested))
        if not is_between(nearest, check.low, check.high):
            reach = shown(nearest, check.unit)
            raise InputError(f"No mix can meet the requirement “{label}”: the tested mixes reach only {reach}.")
        if proportion:
            bounds.append(
                Bound(
                    proportion.key, label, "specification", max(check.low, 0), check.high, None, proportion, asked=True
                )
            )
    # Ratios come last, since they are of the masses that the others settle.
    return sorted(bounds, key=lambda bound: bound.quantity in (Quantity.WATER_BINDER, Quantity.WATER_CEMENT))
