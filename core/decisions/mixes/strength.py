"""The second model, which holds a least strength."""

import numpy as np

from core.common.errors import InputError
from core.common.formatting import given
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Floats
from core.data.columns import ColumnSpec
from core.data.dataset import Column, Dataset
from core.data.headers import read_header
from core.data.matching import match_column
from core.data.recipe import row_groups
from core.data.table import TrainingTable, training_table
from core.decisions.limits import Judge, Limit, time_column
from core.decisions.mixes.batching import Batching
from core.decisions.mixes.bounds import STANDARD_AGE, usual_value
from core.decisions.mixes.brief import Aims
from core.decisions.process import remembered
from core.models.inputs.derived import TIMES
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from core.training.trained import TrainedModel
from core.training.workers import Workers

STRENGTH = "compressive_strength"


def strength_table(dataset: Dataset | None, model: TrainedModel) -> TrainingTable | None:
    """The data with its strength as the result: that at 28 days, or else the fullest. None if it has none."""
    if dataset is None or model.table.target.meaning == STRENGTH:
        return None
    found = [c for c in dataset.columns if c.spec.meaning == STRENGTH and c.role in ("result", "input", "target")]
    found = [column for column in found if not column.spec.is_category and np.isfinite(column.values).any()]
    inputs = [column for column in dataset.with_role("input") if column.spec.group != "result"]
    if not found or not inputs:
        return None
    best = max(found, key=lambda c: (read_header(c.spec.header).age == STANDARD_AGE, np.isfinite(c.values).sum()))
    # A strength "at 28 d" is the same on every row of a mix, whatever the age of that row's chloride test.
    is_dated = read_header(best.spec.header).age is not None
    inputs = [column for column in inputs if not (is_dated and column.spec.meaning in TIMES)] or inputs
    names = (*dataset.with_role("study"), *dataset.with_role("label"))
    columns = (*inputs, *names, Column(best.spec, "target", best.values))
    table = training_table(Dataset(dataset.name, dataset.sheet, columns, dataset.row_names, dataset.left_out))
    if not (is_dated and len(table)):
        return table
    return table.take(np.sort(np.unique(row_groups([table.mix, table.study, table.y]), return_index=True)[1]))


def train_strength(table: TrainingTable, monitor: Monitor = SILENT, workers: Workers | None = None) -> TrainedModel:
    def make() -> TrainedModel:
        try:
            return train(TrainingData(table), [TrainingPlan()], monitor.part(0, 1, curves=False), workers)[0]
        except InputError as error:
            raise InputError(f"Strength cannot be checked. {error}", "strength") from None

    return remembered(f"strength {table.fingerprint}", make)


def usual_strength_age(table: TrainingTable) -> float | None:
    """None if age is not an input of the strength model."""
    time = time_column(table)
    is_age = time is not None and table.inputs[time].meaning == "age"
    return usual_value(table.X[:, time], table.inputs[time or 0]) if is_age else None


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


class StrengthCheck:
    """Puts the mixes of one model to another, whose columns may have other names and units."""

    def __init__(self, model: TrainedModel, batching: Batching, aims: Aims) -> None:
        table = model.table
        if table.target.meaning != STRENGTH:
            raise InputError(f"The strength model predicts “{table.target.header}”, not compressive strength.")
        self.model, self._batching = model, batching
        self._unknown_ingredients = _ingredients_lacking(batching.table, table)
        self._held = {c: usual_value(table.X[:, c], s) for c, s in enumerate(table.inputs) if s.group == "condition"}
        time, age = time_column(table), aims.strength_age
        if time is not None and (usual := usual_strength_age(table)) is not None:
            self._held[time] = age = age or usual
            low, high = model.range_check.low[time], model.range_check.high[time]
            if not low <= age <= high:
                raise InputError(
                    f"Strength was tested only at ages from {given(low)} to {given(high)}.", "strength_age"
                )
        try:
            self.judge = Judge(model, Limit(value=aims.strength, age=age))
        except InputError as error:
            raise InputError(str(error), "strength_age") from None
        name = batching.table.studies[batching.study] if batching.study >= 0 else None
        self.study = table.studies.index(name) if name in table.studies else model.usual_study
        sample = self._as_dataset(batching.tested[:1])
        self.unset = [
            column
            for column, spec in enumerate(table.inputs)
            if column not in self._held and match_column(sample, spec) is None
        ]
        for column in self.unset:
            spec = table.inputs[column]
            if spec.known and (spec.known.essential or spec.group == "ratio"):
                raise InputError(
                    f"The strength model needs “{spec.header}”, which these mixes do not give.", "strength"
                )
            absent = spec.group == "binder" or spec.meaning in ("rubber", "recycled_aggregate")
            self._held[column] = 0.0 if absent else np.nan
        # Aggregate that the mixes do not list is what fills them, in the usual proportions.
        natural = [c for c in self.unset if table.inputs[c].meaning in ("fine_aggregate", "coarse_aggregate")]
        usual_masses = {c: np.nanmean(table.X[:, c]) for c in natural if table.inputs[c].factor_to("kg/m3")}
        whole = sum(mass * (table.inputs[c].factor_to("kg/m3") or 0) for c, mass in usual_masses.items())
        self._filling = {column: mass / whole for column, mass in usual_masses.items() if whole > 0}

    def covers(self, X: Floats) -> Flags:
        """Which mixes are in the strength model's range, and hold no ingredient of which it knows nothing."""
        holds_unknown = (X[:, self._unknown_ingredients] > 0).any(axis=1)
        return self.model.range_check.passes(self.rows(X)) & ~holds_unknown

    def rows(self, X: Floats) -> Floats:
        mixes = self._as_dataset(X)
        rows = np.empty((len(X), len(self.model.table.inputs)))
        for column, spec in enumerate(self.model.table.inputs):
            rows[:, column] = self._held[column] if column in self._held else match_column(mixes, spec)
        filler = self._batching.filler(X)
        for column, share in self._filling.items():
            rows[:, column] = np.where(filler > 0, share * filler, np.nan)
        return rows

    def _as_dataset(self, X: Floats) -> Dataset:
        """The mixes' own columns, and the masses that only follow from them."""
        batching = self._batching
        columns = [Column(spec, "input", values) for spec, values in zip(batching.table.inputs, X.T, strict=True)]
        for each, masses in zip(batching.ingredients.listed, batching.masses(X).T, strict=True):
            if each.base != "kg":
                spec = ColumnSpec(header=f"Mass of {each.name}", meaning=each.meaning, unit="kg/m3")
                columns.append(Column(spec, "input", masses))
        return Dataset("", "", tuple(columns), ("",) * len(X), np.zeros(len(X), dtype=bool))
