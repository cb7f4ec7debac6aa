from dataclasses import replace

import numpy as np
import pytest

from core.concrete.columns import ColumnSpec
from core.design.design import design
from core.design.request import DesignRequest, Range
from core.design.wording import words_of
from core.importing.dataset import Column
from core.importing.programme import training_table
from core.training.model_set import ModelSet
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from tests import made_up, mix_tables
from tests.specifications import charge_limit
from tests.trained import trained


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    mix_tables.shorten_search(monkeypatch)


def designed(spec, values, ranges=None):
    dataset = made_up.dataset(mixes=40, ages=(28,))
    dataset = replace(dataset, columns=(*dataset.columns, Column(spec, "input", values)))
    (model,) = train(TrainingData(training_table(dataset)), [TrainingPlan(model="linear")])
    return design(ModelSet(model), charge_limit(2500), DesignRequest(ranges=ranges or {}))


@pytest.mark.parametrize("unit", [None, "kg/m3"])
def test_no_chance_rests_on_a_column_that_may_be_measured(unit):
    found = designed(ColumnSpec(header="Zeta", unit=unit), np.random.default_rng(0).uniform(2, 9, 40))
    assert np.isnan(found.compliance.chance).all()
    assert "“Zeta”" in words_of(found).cautions[0]


def test_a_column_that_the_user_holds_at_one_value_allows_a_chance():
    found = designed(ColumnSpec(header="Cycles"), np.tile([0.0, 50, 100, 150], 10), {"Cycles": Range(low=50, high=50)})
    assert not np.isnan(found.compliance.chance).any()


def test_the_guess_goes_with_the_mix_to_predict_and_to_a_report():
    found = designed(ColumnSpec(header="Zeta"), np.random.default_rng(0).uniform(2, 9, 40))
    assert found.typed_mix(0, trained()).guessed == ("Zeta",)
