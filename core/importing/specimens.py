"""The values in a series of columns, one after another."""

from typing import NamedTuple

import numpy as np

from core.common.records import Floats, Ints
from core.concrete.units import convert
from core.importing.dataset import Dataset
from core.importing.series import Member, Series


class Specimens(NamedTuple):
    """For each result or bound: its row and column in the Dataset, and its age in days or NaN."""

    row: Ints
    column: Ints
    age: Floats
    value: Floats
    side: Ints

    def take(self, picked: np.ndarray) -> "Specimens":
        return Specimens(*(array[picked] for array in self))


def specimens_of(dataset: Dataset, series: Series) -> Specimens:
    """Row by row. A mean is among them only where its own specimens are not given."""
    columns = [dataset.columns[index] for index in series.columns]
    values = np.column_stack([column.values_or_bounds for column in columns])
    is_given = np.isfinite(values)
    for place, mean in enumerate(series.members):
        if mean.is_mean:
            beside = [not member.is_mean and member[1:3] == mean[1:3] for member in series.members]
            is_given[:, place] &= ~is_given[:, beside].any(axis=1)
    rows, places = np.nonzero(is_given)
    ages = np.column_stack([_ages(dataset, member) for member in series.members])
    sides = np.column_stack([column.sides for column in columns])
    return Specimens(rows, np.array(series.columns)[places], ages[is_given], values[is_given], sides[is_given])


def _ages(dataset: Dataset, member: Member) -> Floats:
    if member.age_column is not None:
        column = dataset.columns[member.age_column]
        if (days := convert(column.values, column.spec.unit or "d", "d")) is not None:
            return days
    return np.full(len(dataset), member.age or np.nan)
