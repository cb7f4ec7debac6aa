from dataclasses import replace

import numpy as np
import pytest

from core.common.errors import InputError
from core.concrete.columns import ColumnSpec
from core.design.design import design
from core.design.request import Aims, DesignRequest
from core.design.wording import words_of
from core.importing.dataset import Column
from core.importing.programme import training_table
from core.prediction.limits import Limit
from core.training.model_set import ModelSet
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
    found = design(
        ModelSet(mix_tables.model("masses"), (strength_model(),)), LIMIT, DesignRequest(aims=Aims(strength=25))
    )
    assert ", each with" in words_of(found).summary


def test_no_strength_is_claimed_for_an_addition_that_its_model_never_saw():
    with pytest.raises(InputError, match="Strength cannot be checked"):
        design(
            ModelSet(mix_tables.model("masses"), (strength_model(without="slag"),)),
            LIMIT,
            DesignRequest(aims=Aims(strength=25)),
        )
