from dataclasses import replace

import numpy as np
import pytest

from core.data.columns import ColumnSpec
from core.data.dataset import Column
from core.data.table import training_table
from core.decisions.limits import Limit
from core.decisions.mixes.brief import Brief, Range
from core.decisions.mixes.design import design
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from tests import made_up, mix_tables


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    mix_tables.shorten_search(monkeypatch)


def designed(spec, values, ranges=None):
    dataset = made_up.dataset(mixes=40, ages=(28,))
    dataset = replace(dataset, columns=(*dataset.columns, Column(spec, "input", values)))
    (model,) = train(TrainingData(training_table(dataset)), [TrainingPlan(model="linear")])
    return design(model, Limit(value=2500), Brief(ranges=ranges or {}))


@pytest.mark.parametrize("unit", [None, "kg/m3"])
def test_no_chance_rests_on_a_column_that_may_be_measured(unit):
    found = designed(ColumnSpec(header="Zeta", unit=unit), np.random.default_rng(0).uniform(2, 9, 40))
    assert np.isnan(found.chance).all()
    assert "“Zeta”" in found.cautions[0]


def test_a_column_that_the_user_holds_at_one_value_allows_a_chance():
    found = designed(ColumnSpec(header="Cycles"), np.tile([0.0, 50, 100, 150], 10), {"Cycles": Range(low=50, high=50)})
    assert not np.isnan(found.chance).any()
