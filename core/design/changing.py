"""Changing a mix so that it stays a mix: its proportions move at constant yield, with its CO₂ and cost in view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.common.formatting import number, percent
from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Basis
from core.concrete.factors import Factors
from core.concrete.proportions import Quantity
from core.design.batching import CUBIC_METRE, Batching
from core.design.choices import obstacle, request_for
from core.design.request import DesignRequest
from core.figures.axes import short_name
from core.figures.converting import column_title, converted_chart, titled
from core.figures.display_units import display_unit, shown, to_display
from core.figures.figure import Axis, Band, Bars, Cell, Chart, Line, Mark, Points, Table
from core.figures.labels import ingredient_label
from core.prediction.form import FormField, form_fields, with_inputs
from core.prediction.predictions import Predictions, predict
from core.prediction.sheets import TypedMix, typed_rows
from core.training.trained import TrainedModel

CURVE_POINTS = 41
TABLE_STEP = 8
YIELD_TOLERANCE = 0.015
CUBIC_FEET_IN_A_YARD = 27
_BASES = {Quantity.SHARE_OF_BINDER: "in the binder", Quantity.SHARE_OF_AGGREGATE: "in the aggregate"}


@dataclass(frozen=True)
class Lever:
    """Something to move: the `factor` at that place among a table's `Factors`, or else the input in `column` alone."""

    key: str
    field: FormField
    factor: int | None = None
    column: int | None = None
    is_in_form: bool = False

    @property
    def title(self) -> str:
        return column_title(self.field.spec)


@dataclass(frozen=True, eq=False)
class WhatIf:
    """`mixes` are those of the table's rows."""

    chart: Chart
    table: Table
    mixes: list[TypedMix]


class MixChanger:
    """`levers` are the proportions, and then the other inputs that vary. A model with no rows has only inputs."""

    def __init__(self, model: TrainedModel, request: DesignRequest) -> None:
        self.model = model
        self._batching = None
        self._factors = None
        fields = form_fields(model)
        columns = list(range(len(fields)))
        self.levers: list[Lever] = []
        if not obstacle(model) and model.table.composition.unit == "kg/m3":
            batching = Batching(model, request_for(model, request))
            self._factors = Factors(model.table.composition, model.table.X, batching.figures["specific_gravity"])
            if request.aims.binder or not batching.composition.needs_binder:
                self._batching = batching
            self.levers = self._proportions(self._factors)
            columns = list(self._factors.columns.values())
        for column in columns:
            field = fields[column]
            if field.low < field.high:
                self.levers.append(Lever(field.spec.header, field, column=column))

    @property
    def keeps_yield(self) -> bool:
        """The table names every aggregate, so that they can make room."""
        return self._factors is not None and self.model.table.composition.lists_whole_mix

    def values_of(self, levers: Sequence[Lever], mix: TypedMix) -> dict[str, float]:
        """By key, with NaN for one that the mix does not give."""
        X = typed_rows(self.model, [mix]).X
        return {lever.key: float(self._values(lever, X)[0]) for lever in levers}

    def moved(self, mix: TypedMix, lever: Lever, value: float) -> TypedMix | None:
        """None if no mix has that value, or if this one is too incomplete to be changed."""
        X = typed_rows(self.model, [mix]).X
        after = self._moved(X, lever, np.array([value]))
        is_possible = value > 0 or (value == 0 and lever.field.spec.unit == "%")
        if not is_possible or (lever.field.spec.unit == "%" and value > 100):
            return None
        if not np.isclose(self._values(lever, after)[0], value, rtol=0.01, atol=1e-6):
            return None
        return with_inputs(self.model, mix, X[0], after[0])

    def is_off_yield(self, mix: TypedMix) -> bool:
        yields = self._yields(typed_rows(self.model, [mix]).X)
        return bool(abs(yields[0] - 1) > YIELD_TOLERANCE)

    def filled(self, mix: TypedMix) -> TypedMix:
        """With its aggregates scaled so that it yields its cubic metre or yard."""
        batching = self._batching
        assert batching is not None
        X = typed_rows(self.model, [mix]).X
        aggregate = batching.litres(X)[0, batching.aggregate].sum()
        lacking = CUBIC_METRE * (1 - self._yields(X)[0])
        after = X.copy()
        if aggregate > 0 and aggregate + lacking > 0:
            columns = batching.composition.columns_of(batching.composition.having("aggregate"), Basis.MASS)
            after[:, columns] *= 1 + lacking / aggregate
        return with_inputs(self.model, mix, X[0], self.model.derived_columns.settle(after)[0])

    def balance_in_words(self, mix: TypedMix) -> str:
        """Its yield, CO₂ and cost, as far as the table gives them."""
        rows = typed_rows(self.model, [mix])
        if self._batching is None or rows.faults:
            return ""
        co2 = shown(self._batching.burden("co2", rows.X)[0], "kg/m3")
        cost = shown(self._batching.burden("cost", rows.X)[0], "per m3")
        if not self._batching.fills:
            return f"Of the paste: CO₂ {co2} · cost {cost}"
        return f"Yield {_yield_in_words(self._yields(rows.X)[0])} · CO₂ {co2} · cost {cost}"

    def what_if(self, mix: TypedMix, place: int, level: float) -> WhatIf | None:
        """The mix with the lever at this place moved across its tested range. None if it cannot be predicted."""
        found = predict(self.model, typed_rows(self.model, [mix]), level)
        if np.isnan(found.value[0]) or not self.levers:
            return None
        lever = self.levers[place]
        own = found.rows.X[:1]
        steps = self._steps(lever)
        X = self._moved(np.repeat(own, len(steps), axis=0), lever, steps)
        rows = replace(
            found.rows, X=X, study=np.full(len(steps), found.rows.study[0]), cautions={}, unseen={}, guessed={}
        )
        curve = predict(self.model, rows, found.level)
        listed = np.arange(len(steps))
        if not lever.field.spec.is_category:
            listed = listed[::TABLE_STEP]
        mixes = [with_inputs(self.model, mix, own[0], X[step]) for step in listed]
        chart = self._chart(lever, steps, curve, self._values(lever, own), found.value[:1])
        return WhatIf(chart, self._table(lever, steps[listed], curve.take(listed)), mixes)

    def _proportions(self, factors: Factors) -> list[Lever]:
        table = self.model.table
        ingredients = {each.key: each for each in table.composition.ingredients}
        has_masses = bool(table.composition.having("binder", "water", "aggregate", basis=Basis.MASS))
        levers = []
        for place, (key, values) in enumerate(zip(factors.keys, factors.values(table.X).T, strict=True)):
            if place in factors.columns or place not in factors.varied:
                continue
            quantity, _, ingredient = key.partition(":")
            if quantity == Quantity.BINDER:
                spec = ColumnSpec(header="Binder", unit="kg/m3")
            elif quantity == Quantity.WATER_BINDER:
                spec = ColumnSpec(header="Water/binder")
            else:
                name = ingredient_label(ingredient, table.inputs, ingredients)
                spec = ColumnSpec(header=f"{name} {_BASES[Quantity(quantity)]}", unit="%")
            is_main = not ingredient or ingredients[ingredient].group == "binder"
            field = FormField(spec, float(np.nanmin(values)), float(np.nanmax(values)), ())
            levers.append(Lever(key, field, factor=place, is_in_form=has_masses and is_main))
        return sorted(levers, key=lambda lever: (not lever.key.startswith(Quantity.WATER_BINDER), not lever.is_in_form))

    def _values(self, lever: Lever, X: Floats) -> Floats:
        if self._factors is None or lever.factor is None:
            return X[:, lever.column]
        return self._factors.values(self._without_blanks(X))[:, lever.factor]

    def _moved(self, X: Floats, lever: Lever, values: Floats) -> Floats:
        if self._factors is None or lever.factor is None:
            X = X.copy()
            X[:, lever.column] = values
            return self.model.derived_columns.settle(X, lever.column)
        wanted = np.full((len(X), len(self._factors.keys)), np.nan)
        wanted[:, lever.factor] = values
        return self._factors.mixes(self._without_blanks(X), wanted, lever.factor, as_tested=False)

    def _without_blanks(self, X: Floats) -> Floats:
        """An addition that is left blank is none."""
        is_optional = np.array([bool(spec.known and spec.known.optional) for spec in self.model.table.inputs])
        return np.where(np.isnan(X) & is_optional, 0, X)

    def _steps(self, lever: Lever) -> Floats:
        if lever.field.spec.is_category and lever.column is not None:
            return np.array(self.model.range_check.seen[lever.column], dtype=float)
        return np.linspace(lever.field.low, lever.field.high, CURVE_POINTS)

    def _yields(self, X: Floats) -> Floats:
        """With its air, over the volume that the masses are for. NaN if the table does not give every mass."""
        batching = self._batching
        if batching is None or not batching.fills:
            return np.full(len(X), np.nan)
        return 1 + (batching.litres(X).sum(axis=1) - batching.room(X)) / CUBIC_METRE

    def _chart(self, lever: Lever, steps: Floats, curve: Predictions, own_step: Floats, own_value: Floats) -> Chart:
        spec = lever.field.spec
        unit = self.model.table.target.unit
        interval = f"{percent(curve.level)} interval"
        marks: list[Mark] = []
        if spec.is_category:
            marks += [Bars(steps, curve.upper, curve.lower, name=interval, faint=True)] if curve.distribution else []
            marks.append(Points(steps, curve.value))
        else:
            outside = "" if curve.in_range.all() else "Outside the tested range"
            marks += [Band(steps, curve.lower, curve.upper, interval)] if curve.distribution else []
            marks.append(Line(steps, curve.value, outside, dashed=True, width=1))
            marks.append(Line(steps, np.where(curve.in_range, curve.value, np.nan), "Predicted"))
        marks.append(Points(own_step, own_value, "This mix", 1, size=11))
        chart = Chart("", Axis(lever.title, ticks=spec.categories or ()), Axis(titled("Predicted", unit)), marks)
        return converted_chart(chart, spec.unit, unit)

    def _table(self, lever: Lever, steps: Floats, curve: Predictions) -> Table:
        spec = lever.field.spec
        unit = self.model.table.target.unit
        X = curve.rows.X
        predicted = [
            number(value) + ("" if is_inside else "*")
            for value, is_inside in zip(to_display(curve.value, unit).tolist(), curve.in_range, strict=True)
        ]
        columns: list[tuple[str, list[Cell]]] = [
            (
                titled(short_name(spec, 14), spec.unit),
                [spec.shown(step) for step in to_display(steps, spec.unit).tolist()],
            ),
            (titled("Predicted", unit), [*predicted]),
        ]
        if self._batching:
            if self._batching.fills:
                columns.append(("Yield", [_yield_in_words(each) for each in self._yields(X).tolist()]))
            columns.append((titled("CO₂", "kg/m3"), to_display(self._batching.burden("co2", X), "kg/m3").tolist()))
            columns.append((titled("Cost", "per m3"), to_display(self._batching.burden("cost", X), "per m3").tolist()))
        caption = "Click a row to take it." + ("" if curve.in_range.all() else " * Outside the tested range.")
        rows = list(zip(*(cells for _, cells in columns), strict=True))
        return Table("", [header for header, _ in columns], rows, caption, keys=range(len(rows)))


def _yield_in_words(relative: float) -> str:
    if display_unit("L") == "L":
        return f"{relative:.3f} m³"
    return f"{CUBIC_FEET_IN_A_YARD * relative:.2f} ft³"
