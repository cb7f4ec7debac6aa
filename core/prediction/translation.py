"""Puts the mixes of one model to the model of another test, whose columns may have other names and units."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Basis, Composition
from core.data.mixes import UNKNOWN_STUDY
from core.data.programme import STANDARD_AGE
from core.data.table import InputRows, TrainingTable
from core.importing.dataset import Column, Dataset
from core.importing.matching import match_column
from core.training.trained import TrainedModel

Filler = Callable[[Floats], Floats]
"""The kg/m³ of aggregate that fill each mix, where its table lists none."""


def usual_value(values: Floats, spec: ColumnSpec) -> float:
    """The standard age if it was tested, or else the commonest value."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    standard = levels[np.isclose(levels * spec.days_per_unit, STANDARD_AGE)]
    if spec.meaning == "age" and standard.size:
        return float(standard[0])
    return float(levels[counts.argmax()]) if levels.size else np.nan


class Translation:
    """From the inputs of `model` to those of `test`. A condition that the mixes do not give is the usual one.

    Attributes
    ----------
    unset
        The other inputs of `test` that the mixes do not give.
    lacks_essential
        One of them is something that no prediction can do without.
    """

    def __init__(
        self,
        model: TrainedModel,
        test: TrainedModel,
        composition: Composition | None = None,
        filler: Filler | None = None,
    ) -> None:
        self.model = model
        self.test = test
        self._composition = composition or model.table.composition
        self._filler = filler
        source = model.table
        table = test.table
        self._copied = {
            column: source.inputs.index(spec)
            for column, spec in enumerate(table.inputs)
            if spec in source.inputs and (test is model or column != table.time_column)
        }
        self._held: dict[int, float] = {}
        self.unset: list[int] = []
        for column, spec in enumerate(table.inputs):
            if column in self._copied:
                continue
            if spec.group == "condition":
                self._held[column] = usual_value(table.X[:, column], spec)
            elif match_column(self._as_dataset(model.stand_in_row[None]), spec) is None:
                self._held[column] = _in_place_of(spec)
                self.unset.append(column)
        self.lacks_essential = any(_is_essential(table.inputs[column]) for column in self.unset)
        self._filling = _aggregate_per_kilogram(table, self.unset) if filler else {}
        self._unknown_ingredients = _ingredients_lacking(source, table)

    def inputs(self, X: Floats, time: float | None) -> Floats:
        """The mixes in the columns of the test, at this time. With none, the model's own test keeps each row's."""
        table = self.test.table
        matched = [column for column in range(len(table.inputs)) if column not in self._copied | self._held]
        rows = np.empty((len(X), len(table.inputs)))
        rows[:, list(self._copied)] = X[:, list(self._copied.values())]
        rows[:, list(self._held)] = list(self._held.values())
        if matched:
            mixes = self._as_dataset(X)
            for column in matched:
                rows[:, column] = match_column(mixes, table.inputs[column])
        if self._filler:
            filler = self._filler(X)
            for column, share in self._filling.items():
                rows[:, column] = np.where(filler > 0, share * filler, np.nan)
        if time is not None and table.time_column is not None:
            rows[:, table.time_column] = time
        return rows

    def studies(self, codes: Ints) -> Ints:
        """The test's codes for the model's laboratories."""
        theirs = self.test.table.studies
        by_code = [theirs.index(name) if name in theirs else UNKNOWN_STUDY for name in self.model.table.studies]
        found = np.array([*by_code, UNKNOWN_STUDY])[codes]
        may_be_unlearnt = np.isin(found, [UNKNOWN_STUDY, self.test.table.current_study])
        return np.where(may_be_unlearnt & (codes == self.model.usual_study), self.test.usual_study, found)

    def holds_unknown(self, X: Floats) -> Flags:
        """Which mixes hold an ingredient of which the test's model knows nothing."""
        return np.asarray((X[:, self._unknown_ingredients] > 0).any(axis=1))

    def rows(self, rows: InputRows, time: float | None) -> InputRows:
        X = self.inputs(rows.X, time)
        if self.test is self.model:
            return replace(rows, X=X)
        caution = "This test was never made on a mix with all these ingredients."
        cautions = dict.fromkeys(np.flatnonzero(self.holds_unknown(rows.X)).tolist(), caution) | rows.cautions
        columns = {source: column for column, source in self._copied.items()}
        unseen = {(row, columns[source]): name for (row, source), name in rows.unseen.items() if source in columns}
        return replace(rows, X=X, study=self.studies(rows.study), unseen=unseen, cautions=cautions)

    def _as_dataset(self, X: Floats) -> Dataset:
        """The mixes' own columns, and the masses that only follow from them."""
        composition = self._composition
        columns = [Column(spec, "input", values) for spec, values in zip(composition.columns, X.T, strict=True)]
        for each, masses in zip(composition.ingredients, composition.masses(np.nan_to_num(X)).T, strict=True):
            if each.basis is not Basis.MASS and composition.unit == "kg/m3" and not np.isnan(masses).all():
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


def _is_essential(spec: ColumnSpec) -> bool:
    return bool(spec.known and (spec.known.essential or spec.group == "ratio"))


def _in_place_of(spec: ColumnSpec) -> float:
    """For an input that the mixes do not give: none of an addition, and a gap for anything else."""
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
