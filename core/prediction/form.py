"""The mix in the Predict form: what each field may be, and what follows when one is changed."""

import math
from dataclasses import dataclass

import numpy as np

from core.common.formatting import given
from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.figures.display_units import from_display, to_display
from core.prediction.limits import specified_time
from core.prediction.sheets import TypedMix, typed_rows
from core.prediction.specification import Specification
from core.training.trained import TrainedModel


@dataclass(frozen=True)
class FormField:
    """`low` and `high` are the tested range of a number; `categories` are the tested names of a category."""

    spec: ColumnSpec
    low: float
    high: float
    categories: tuple[str, ...]

    @property
    def tested(self) -> str:
        if math.isnan(self.low):
            return "never given"
        low, high = (_rounded(to_display(end, self.spec.unit)) for end in (self.low, self.high))
        return f"only {low}" if low == high else f"{low} to {high}"

    @property
    def middle(self) -> float:
        """As it is shown. It tells whether a typed 1,500 is more than a thousand."""
        return to_display((self.low + self.high) / 2, self.spec.unit)

    def share_of(self, value: float) -> float:
        """Where a value lies on the slider, from 0 to 1."""
        if self.low < self.high:
            return min(max((value - self.low) / (self.high - self.low), 0), 1)
        return 0

    def value_at(self, share: float) -> float:
        """Rounded to about a hundredth of the range, as somebody would type it."""
        if share in (0, 1):
            return self.high if share else self.low
        low, high = (to_display(end, self.spec.unit) for end in (self.low, self.high))
        value = round(low + share * (high - low), 2 - math.floor(math.log10(high - low) + 0.3))
        return min(max(from_display(value, self.spec.unit), self.low), self.high)


def _rounded(value: float) -> str:
    """To three digits, with whole numbers in full and no trailing zeros."""
    return given(round(value) if abs(value) >= 100 else float(f"{value:.3g}"))


def form_fields(model: TrainedModel) -> list[FormField]:
    check = model.range_check
    return [
        FormField(
            spec, float(low), float(high), tuple(spec.categories[code] for code in seen) if spec.categories else ()
        )
        for spec, low, high, seen in zip(model.table.inputs, check.low, check.high, check.seen, strict=False)
    ]


def with_value(model: TrainedModel, mix: TypedMix, header: str, value: float | str | None) -> TypedMix:
    """The mix with one value changed, and its ratios and totals kept in step with its masses."""
    mix = mix.replace(values=mix.values | {header: value})
    headers = [spec.header for spec in model.table.inputs]
    rows = typed_rows(model, [mix])
    if rows.faults or not isinstance(value, float):
        return mix
    return with_inputs(model, mix, rows.X[0], model.derived_columns.settle(rows.X, headers.index(header))[0])


def with_inputs(model: TrainedModel, mix: TypedMix, before: Floats, after: Floats) -> TypedMix:
    """The mix with those inputs that differ between two rows of it, rounded to figures that can be weighed."""
    values = dict(mix.values)
    for column in np.flatnonzero(~np.isclose(before, after, rtol=1e-4, equal_nan=True)).tolist():
        spec = model.table.inputs[column]
        value = after[column]
        if not spec.is_category:
            value = from_display(float(f"{to_display(value, spec.unit):.4g}"), spec.unit)
        values[spec.header] = spec.shown(float(value))
    return mix.replace(values=values)


def at_specified_age(model: TrainedModel, mix: TypedMix, specification: Specification) -> TypedMix:
    """At the age at which the specification judges the model's own result, if it names one."""
    time = model.table.time_input
    age = specified_time(model, specification)
    if time is None or age is None:
        return mix
    return mix.replace(values=mix.values | {time.header: age})


def fits_model(mix: TypedMix, model: TrainedModel) -> bool:
    return all(spec.header in mix.values for spec in model.table.inputs)
