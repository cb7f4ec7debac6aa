"""Trained models for tests, each made once."""

from functools import cache

import numpy as np

from core.data.table import InputRows
from core.models.registry import MODELS
from core.training.plan import TrainingPlan, ValidationSettings
from core.training.train import TrainingData, train
from tests import made_up


def quick_plan(model="linear", optimizer=None, **validation):
    optimizer = optimizer or MODELS[model].optimizer
    settings = {} if optimizer == "none" else {"population": 4, "generations": 2}
    return TrainingPlan(
        model=model, optimizer=optimizer, settings=settings, validation=ValidationSettings(**validation)
    )


@cache
def trained(model="linear", folds=5, **data):
    return train(TrainingData.of(made_up.dataset(**data)), [quick_plan(model, folds=folds)])[0]


def rows_of(X, study=-1):
    X = np.atleast_2d(np.array(X, dtype=float))
    return InputRows(X, np.full(len(X), study), {}, {})
