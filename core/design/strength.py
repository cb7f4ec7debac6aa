"""Holds a least strength, by the model of strength that was trained beside the one in use."""

import numpy as np

from core.common.errors import InputError
from core.common.formatting import given
from core.common.records import Flags, Floats
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Basis
from core.concrete.meanings import STRENGTH
from core.data.programme import Programme
from core.data.table import TrainingTable
from core.design.batching import Batching
from core.design.bounds import usual_value
from core.design.request import Aims
from core.importing.dataset import Column, Dataset
from core.importing.matching import match_column
from core.prediction.limits import Limit, LimitCheck
from core.training.trained import TrainedModel


def strength_table(programme: Programme, model: TrainedModel) -> TrainingTable | None:
    """None if the programme has no strengths, or if they are what the model itself predicts."""
    results = programme.results_of(STRENGTH)
    if results is None or model.table.target.meaning == STRENGTH:
        return None
    return programme.table(results)


def usual_strength_age(table: TrainingTable) -> float | None:
    """None if age is not an input of the strength model."""
    time = table.time_column
    if time is None or table.inputs[time].meaning != "age":
        return None
    return usual_value(table.X[:, time], table.inputs[time])


class StrengthCheck:
    """Puts the mixes of one model to another, whose columns may have other names and units.

    `unset` are the strength model's inputs that the mixes do not give.
    """

    def __init__(self, model: TrainedModel, batching: Batching, aims: Aims) -> None:
        table = model.table
        self.model = model
        self._batching = batching
        self._unknown_ingredients = _ingredients_lacking(batching.table, table)
        self._held: dict[int, float] = {}
        for column, spec in enumerate(table.inputs):
            if spec.group == "condition":
                self._held[column] = usual_value(table.X[:, column], spec)
        age = self._hold_age(aims.strength_age)
        try:
            self.limit_check = LimitCheck(model, Limit(value=aims.strength, age=age))
        except InputError as error:
            raise InputError(str(error), "strength_age") from None
        self.study = model.usual_study
        if batching.study >= 0 and batching.table.studies[batching.study] in table.studies:
            self.study = table.studies.index(batching.table.studies[batching.study])
        sample = self._as_dataset(batching.tested[:1])
        self.unset = [
            column
            for column, spec in enumerate(table.inputs)
            if column not in self._held and match_column(sample, spec) is None
        ]
        for column in self.unset:
            self._held[column] = _in_place_of(table.inputs[column])
        self._filling = _aggregate_per_kilogram(table, self.unset)

    def covers(self, X: Floats) -> Flags:
        """Which mixes are in the strength model's range, and hold no ingredient of which it knows nothing."""
        holds_unknown = (X[:, self._unknown_ingredients] > 0).any(axis=1)
        return self.model.range_check.passes(self.rows(X)) & ~holds_unknown

    def rows(self, X: Floats) -> Floats:
        """The mixes in the strength model's columns."""
        mixes = self._as_dataset(X)
        rows = np.empty((len(X), len(self.model.table.inputs)))
        for column, spec in enumerate(self.model.table.inputs):
            if column in self._held:
                rows[:, column] = self._held[column]
            else:
                rows[:, column] = match_column(mixes, spec)
        filler = self._batching.filler(X)
        for column, share in self._filling.items():
            rows[:, column] = np.where(filler > 0, share * filler, np.nan)
        return rows

    def _hold_age(self, asked: float | None) -> float | None:
        """The age at which the strength is judged."""
        time = self.model.table.time_column
        usual = usual_strength_age(self.model.table)
        if time is None or usual is None:
            return asked
        age = asked or usual
        low = self.model.range_check.low[time]
        high = self.model.range_check.high[time]
        if not low <= age <= high:
            raise InputError(f"Strength was tested only at ages from {given(low)} to {given(high)}.", "strength_age")
        self._held[time] = age
        return age

    def _as_dataset(self, X: Floats) -> Dataset:
        """The mixes' own columns, and the masses that only follow from them."""
        batching = self._batching
        columns = [Column(spec, "input", values) for spec, values in zip(batching.table.inputs, X.T, strict=True)]
        for each, masses in zip(batching.composition.ingredients, batching.masses(X).T, strict=True):
            if each.basis is not Basis.MASS:
                spec = ColumnSpec(header=f"Mass of {each.key}", meaning=each.meaning, unit="kg/m3")
                columns.append(Column(spec, "input", masses))
        return Dataset("", "", tuple(columns), ("",) * len(X), np.zeros(len(X), dtype=bool))


def _ingredients_lacking(table: TrainingTable, other: TrainingTable) -> list[int]:
    """The columns of `table` that hold an addition, rubber or recycled aggregate for which `other` has no input."""
    modelled = {spec.meaning for spec in other.inputs}
    if "silica_fume_cement_ratio" in modelled:
        modelled.add("silica_fume")
    columns = []
    for column, spec in enumerate(table.inputs):
        if spec.known and spec.known.optional and spec.group != "admixture" and spec.meaning not in modelled:
            columns.append(column)
    return columns


def _in_place_of(spec: ColumnSpec) -> float:
    """For an input that the mixes do not give: none of an addition, and a gap for anything else."""
    if spec.known and (spec.known.essential or spec.group == "ratio"):
        raise InputError(f"The strength model needs “{spec.header}”, which these mixes do not give.", "strength")
    if spec.group == "binder" or spec.meaning in ("rubber", "recycled_aggregate"):
        return 0.0
    return np.nan


def _aggregate_per_kilogram(table: TrainingTable, unset: list[int]) -> dict[int, float]:
    """By column, what a kilogram of the aggregate that fills a mix puts there, in the table's usual proportions."""
    usual = {}
    kilograms = 0.0
    for column in unset:
        spec = table.inputs[column]
        if spec.meaning in ("fine_aggregate", "coarse_aggregate") and (factor := spec.factor_to("kg/m3")):
            usual[column] = float(np.nanmean(table.X[:, column]))
            kilograms += usual[column] * factor
    return {column: mass / kilograms for column, mass in usual.items() if kilograms > 0}
