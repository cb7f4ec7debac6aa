"""Somebody else's predictions, from a column of the table, to be ranked beside the models."""

import numpy as np

from core.common.errors import InputError
from core.common.records import Floats, Record
from core.data.table import TrainingTable
from core.importing.dataset import Dataset


class OutsidePredictions(Record):
    """One value for each row of the training table, in the result's unit."""

    name: str
    values: Floats

    @classmethod
    def of(cls, dataset: Dataset, table: TrainingTable, header: str) -> "OutsidePredictions":
        column = next((column for column in dataset.columns if column.spec.header == header), None)
        if column is None or column.spec.is_category:
            raise InputError(f"{dataset.name} has no column of numbers called “{header}” to rank.")
        if column.role in ("input", "target"):
            raise InputError(f"“{header}” cannot be ranked while it is an input or the result.")
        if (table.rows < 0).any():
            raise InputError(f"“{header}” cannot be ranked together with reference data, for which it has no values.")
        values = column.values[table.rows] * (column.spec.factor_to(table.target.unit or "") or 1.0)
        for row in np.flatnonzero(np.isnan(values)):
            raise InputError(f"“{header}” has no value for {table.row_names[row]}. Fill it in, or leave that row out.")
        return cls(name=header, values=values)
