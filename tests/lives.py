"""The worked example of service life, and models that predict a coefficient."""

from dataclasses import replace
from functools import cache

import numpy as np

from core.concrete.columns import ColumnSpec
from core.importing.build import open_dataset
from core.importing.dataset import Column
from core.training.train import TrainingData, train
from tests import made_up
from tests.trained import quick_plan

SITE = {"zone": "splash", "temperature": 10, "surface": 3, "cover": 55}
CONCRETE = {"test": "migration", "coefficient": "1.9", "age": 28, "binder": "cem3b", "water_binder": 0.45}
MONTHS = "-0.4 0.7 5.3 10.8 16.6 21.7 24.7 24.1 20.1 14.1 8.6 2.6"


def write_coefficients(path, header):
    """The made-up laboratory's results as coefficients of a few 10⁻¹² m²/s, under `header`."""
    data = made_up.dataset()
    rows = np.column_stack([column.values for column in data.columns])
    rows[:, -1] /= 300
    headers = ",".join([*(spec.header for spec in made_up.SPECS), header])
    np.savetxt(path, rows, "%.5g", ",", header=headers, comments="", encoding="utf-8")
    return path


def write_mixes_in_range(path, count):
    """The first of the mixes that the models here were trained on, at 28 days."""
    lines = made_up.write_csv(path, ages=(28,)).read_text(encoding="utf-8").splitlines()
    path.write_text("\n".join(lines[: count + 1]), encoding="utf-8")
    return path


def model_of(path):
    return train(TrainingData.of(open_dataset(path)), [quick_plan("empirical", "none")])[0]


@cache
def coefficient_model(scatter=0.1, meaning="migration_coefficient", unit="1e-12 m2/s", folds=5):
    data = made_up.dataset(scatter=scatter)
    values = data.columns[-1].values / 300 * (1e-12 if unit == "m2/s" else 1)
    target = Column(ColumnSpec(header="D", meaning=meaning, unit=unit), "target", values)
    data = replace(data, columns=(*data.columns[:-1], target))
    return train(TrainingData.of(data), [quick_plan("empirical", "none", folds=folds)])[0]
