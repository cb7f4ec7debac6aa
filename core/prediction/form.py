"""The mix in the Predict form: what each field may be, and what follows when one is changed."""

import math
from dataclasses import dataclass

import numpy as np

from core.common.formatting import given
from core.concrete.columns import ColumnSpec
from core.prediction.sheets import TypedMix, typed_rows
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
        if self.low < self.high:
            return f"{given(self.low)} to {given(self.high)}"
        return f"only {given(self.low)}"

    def share_of(self, value: float) -> float:
        """Where a value lies on the slider, from 0 to 1."""
        if self.low < self.high:
            return min(max((value - self.low) / (self.high - self.low), 0), 1)
        return 0

    def value_at(self, share: float) -> float:
        """Rounded to about a hundredth of the range, as somebody would type it."""
        span = self.high - self.low
        value = round(self.low + share * span, 2 - math.floor(math.log10(span) + 0.3))
        if share == 1:
            return self.high
        return self.low if share == 0 else min(max(value, self.low), self.high)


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
    before = rows.X[0]
    after = model.derived_columns.settle(rows.X, headers.index(header))[0]
    moved = np.flatnonzero(~np.isclose(before, after, rtol=1e-4, equal_nan=True))
    return mix.replace(values=mix.values | {headers[column]: float(f"{after[column]:.4g}") for column in moved})


def fits_model(mix: TypedMix, model: TrainedModel) -> bool:
    return all(spec.header in mix.values for spec in model.table.inputs)
