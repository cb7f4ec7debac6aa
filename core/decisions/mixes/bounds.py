"""How far each column and proportion may go: what was tested, narrowed by the user's ranges and the exposure class."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.common.errors import InputError
from core.common.formatting import given, number
from core.common.records import Floats
from core.concrete.materials import exposure_classes
from core.data.columns import ColumnSpec
from core.decisions.limits import time_column
from core.decisions.mixes.batching import Batching
from core.decisions.mixes.brief import Brief, Range
from core.decisions.mixes.proportions import BINDER, CEMENT, WATER_BINDER, WATER_CEMENT, Proportion
from core.training.trained import TrainedModel

Kind = Literal["amount", "property", "condition", "category", "proportion", "practice"]
"""Amounts are searched. A property, such as an aggregate's absorption, is taken from the nearest tested mix, so that
it is that of a real material. Conditions and categories are held. Proportions follow from the masses, and
usual practice holds some of them."""

STANDARD_AGE = 28


@dataclass(frozen=True)
class Bound:
    """`low` and `high` start as the tested range. `usual` is where a condition or a category is held unless asked.

    A bound has a `column`, a `proportion`, or both if the column repeats the proportion.
    """

    name: str
    kind: Kind
    low: float
    high: float
    column: int | None = None
    proportion: Proportion | None = None
    usual: float = np.nan
    asked: bool = False

    @property
    def tested(self) -> str:
        return "none" if np.isnan(self.low) else Range(low=self.shown(self.low), high=self.shown(self.high)).in_words()

    def shown(self, value: float) -> float:
        return float(f"{value:.3g}") if self.column is None else value


def usual_value(values: Floats, spec: ColumnSpec) -> float:
    """The standard age if it was tested, or else the commonest value."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    standard = levels[np.isclose(levels * (spec.factor_to("d") or 1), STANDARD_AGE)]
    if spec.meaning == "age" and standard.size:
        return float(standard[0])
    return float(levels[counts.argmax()]) if levels.size else np.nan


def tested_bounds(model: TrainedModel, batching: Batching) -> list[Bound]:
    """One for each column, in order, then one for each proportion that no column holds."""
    table, check, ingredients = model.table, model.range_check, batching.ingredients
    amounts = set(ingredients.columns(range(len(ingredients.listed))))
    bounds = []
    for column, spec in enumerate(table.inputs):
        kind: Kind = "category" if spec.is_category else "condition" if spec.group == "condition" else "property"
        if kind == "property" and (
            column in amounts or (spec.known and (spec.known.is_amount or spec.group == "ratio"))
        ):
            kind = "amount"
        usual = usual_value(table.X[batching.own_rows, column], spec)
        low, high = float(check.low[column]), float(check.high[column])
        bounds.append(Bound(spec.header, kind, low, high, column, batching.repeated.get(column), usual))
    searched = [column for column, bound in enumerate(bounds) if bound.kind == "amount"]
    masses = batching.masses(batching.tested)
    seen = {(each.top, each.bottom) for each in batching.repeated.values()}
    for each in batching.proportions:
        values = each.of(masses)
        values = values[np.isfinite(values)]
        is_column = not each.bottom and len(each.top) == 1 and bool(ingredients.columns(each.top, "kg"))
        is_column = is_column or any(_same(values, batching.tested[:, column]) for column in searched)
        is_column = is_column or any(each.name == spec.header for spec in table.inputs)
        is_asked_for = each.name == BINDER and ingredients.needs_binder
        if values.size and not (is_column or is_asked_for or (each.top, each.bottom) in seen):
            bounds.append(Bound(each.name, "proportion", float(values.min()), float(values.max()), None, each))
        seen.add((each.top, each.bottom))
    return bounds


def _same(first: Floats, second: Floats) -> bool:
    return first.shape == second.shape and any(np.allclose(first * scale, second) for scale in (1, 100))


def asked_bounds(
    model: TrainedModel, batching: Batching, brief: Brief, age: float | None, beyond_tests: bool = False
) -> list[Bound]:
    """With `beyond_tests`, the user's ranges stand even where nothing was tested."""
    bounds, time = tested_bounds(model, batching), time_column(model.table)
    for name in (brief.ranges.keys() | brief.categories.keys()) - {bound.name for bound in bounds}:
        raise InputError(f"This model has nothing called “{name}” to set.", name)
    for place, bound in enumerate(bounds):
        wanted, field = brief.ranges.get(bound.name), bound.name
        if place == time and age is not None:
            if wanted not in (None, Range(low=age, high=age)):
                raise InputError(f"{bound.name} is set twice: leave it at the limit's age, {given(age)}.", "age")
            wanted, field = Range(low=age, high=age), "age"
        if bound.kind == "category":
            code = _category(model, bound, brief)
            bounds[place] = replace(bound, low=code, high=code, asked=bound.name in brief.categories)
        elif wanted:
            bounds[place] = _narrowed(bound, wanted, field, beyond_tests)
        elif bound.kind == "condition":
            bounds[place] = replace(bound, low=bound.usual, high=bound.usual)
    return bounds + _exposure_bounds(batching, brief)


def _category(model: TrainedModel, bound: Bound, brief: Brief) -> float:
    assert bound.column is not None
    names, name = model.table.inputs[bound.column].categories or (), brief.categories.get(bound.name)
    tested = {names[code].casefold(): code for code in model.range_check.seen[bound.column]}
    if bound.name in brief.ranges or (name is not None and name.casefold() not in tested):
        listed = ", ".join(names[code] for code in tested.values())
        raise InputError(f"{bound.name} must be one of those that were tested: {listed}.", bound.name)
    return bound.usual if name is None else tested[name.casefold()]


def _narrowed(bound: Bound, wanted: Range, field: str, beyond_tests: bool) -> Bound:
    wanted.check(bound.name)
    if bound.kind == "condition" and wanted.low != wanted.high:
        raise InputError(f"{bound.name} is a condition of the test: give it one value.", field)
    if bound.kind in ("amount", "proportion") and min(wanted.low or 0, wanted.high or 0) < 0:
        raise InputError(f"{bound.name} cannot be negative.", field)
    low = bound.low if wanted.low is None else wanted.low
    high = bound.high if wanted.high is None else wanted.high
    if beyond_tests:
        # An open end moves out of the way of the end that was given.
        low, high = (min(low, high), high) if wanted.low is None else (low, max(low, high))
    else:
        low, high = max(low, bound.low), min(high, bound.high)
        # The end of a tested range may be typed as it is shown, which is rounded.
        if low > high and np.isclose(bound.shown(low), bound.shown(high), rtol=1e-6, atol=0):
            low = high = min(low, bound.high)
    if not low <= high or np.isnan(bound.low):
        raise InputError(f"{bound.name} cannot be {wanted.in_words()}: the tests cover {bound.tested}.", field)
    return replace(bound, low=low, high=high, asked=True)


def _exposure_bounds(batching: Batching, brief: Brief) -> list[Bound]:
    if (rule := exposure_classes().get(brief.aims.exposure)) is None:
        return []
    by_name, masses = {each.name: each for each in batching.proportions}, batching.masses(batching.tested)
    ratio, content = (WATER_BINDER, BINDER) if brief.aims.additions_count else (WATER_CEMENT, CEMENT)
    name = f"exposure class {brief.aims.exposure}"
    if ratio not in by_name:
        raise InputError(f"The table does not give both water and cement, so {name} cannot be checked.", "exposure")
    lowest, most = np.nanmin(by_name[ratio].of(masses)), np.nanmax(by_name[content].of(masses))
    if lowest > rule.water_cement_ratio + 1e-9 or most < rule.cement - 1e-9:
        raise InputError(
            f"No mix can meet {name}: it needs w/c {rule.water_cement_ratio:g} or less and {rule.cement:g} kg/m³ of "
            f"cement, and these mixes reach only {number(lowest, 2)} and {number(most)} kg/m³.",
            "exposure",
        )
    return [
        Bound(name, "proportion", rule.cement, np.inf, None, by_name[content], asked=True),
        Bound(name, "proportion", 0, rule.water_cement_ratio, None, by_name[ratio], asked=True),
    ]
