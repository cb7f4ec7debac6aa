from dataclasses import replace

import numpy as np
import pytest

from core.common.errors import InputError
from core.data.columns import ColumnSpec
from core.data.dataset import Column
from core.data.table import training_table
from core.decisions.limits import Limit
from core.decisions.mixes.brief import Aims, Brief
from core.decisions.mixes.design import design
from core.training.train import TrainingData, train
from tests import made_up, mix_tables
from tests.trained import quick_plan

STRENGTH = ColumnSpec(header="Strength (MPa)", meaning="compressive_strength", unit="MPa")
LIMIT = Limit(value=2500)


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    mix_tables.shorten_search(monkeypatch)


def strength_model(without=""):
    data = made_up.dataset()
    inputs = data.with_role("input")
    strengths = mix_tables.true_strength(np.column_stack([column.values for column in inputs]))
    columns = [column for column in inputs if column.spec.meaning != without]
    table = training_table(replace(data, columns=(*columns, Column(STRENGTH, "target", strengths))))
    return train(TrainingData(table), [quick_plan("empirical", "none")])[0]


def test_two_requirements_are_not_said_to_share_one_confidence():
    found = design(mix_tables.model("masses"), LIMIT, Brief(aims=Aims(strength=25)), strength_model())
    assert ", each with" in found.summary


def test_no_strength_is_claimed_for_an_addition_that_its_model_never_saw():
    with pytest.raises(InputError, match="Strength cannot be checked"):
        design(mix_tables.model("masses"), LIMIT, Brief(aims=Aims(strength=25)), strength_model(without="slag"))
