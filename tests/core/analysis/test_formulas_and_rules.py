import numpy as np
import pytest

from core.analysis.formulas_and_rules import readings
from core.training.plan import TrainingPlan, ValidationSettings
from core.training.train import TrainingData, train
from tests import made_up

TABLE = made_up.table(mixes=20, studies=2)


def trained(model, **options):
    return train(TrainingData(TABLE), [TrainingPlan(model=model, validation=ValidationSettings(folds=0), **options)])[0]


def test_the_formulas_table_adds_up_to_the_prediction():
    model = trained("empirical")
    coefficients = dict(readings(model)[0].make(0).rows)
    total = coefficients["Constant"] + coefficients["k for Lab 1"]
    for spec, value in zip(TABLE.inputs, TABLE.X[0], strict=True):
        total += coefficients.get(spec.header, 0) * value + coefficients.get(f"ln {spec.header}", 0) * np.log(value)
    assert np.exp(total) == pytest.approx(model.fitted.predict(TABLE.X[:1], TABLE.study[:1])[0])


def test_rules_and_memberships_are_in_the_tables_units():
    rules, memberships = readings(trained("anfis", settings={"clusters": 3}))
    assert len(rules.variants) == 3
    centre = {row[0]: row[1] for row in rules.make(0).rows}["Age (days)"]
    line = memberships.make(memberships.variants.index("Age (days)")).marks[0]
    assert (line.x[0], line.x[-1]) == pytest.approx((28, 90))
    assert line.x[line.y.argmax()] == pytest.approx(centre, rel=0.01)


def test_other_models_offer_nothing_to_read():
    assert readings(trained("elm")) == []
