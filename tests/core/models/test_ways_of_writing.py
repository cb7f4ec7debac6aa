"""The same twelve mixes give the same model, whether they are written as masses, shares or ratios."""

import numpy as np
import pytest

from core.data.table import InputRows
from core.importing.programme import training_table
from core.prediction.predictions import predict
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from tests import made_up
from tests.core.importing.sheets import read

TESTED = made_up.table(mixes=12, ages=(28, 90))
NEW = made_up.table(mixes=20, ages=(28, 90), seed=5)
WAYS = ("masses", "cement and shares", "binder, shares and ratio", "masses and their ratio")


def written(way, table):
    cement, fly_ash, slag, water, sand, coarse, age = table.X.T
    binder = cement + fly_ash + slag
    shares = {"Fly ash (%)": 100 * fly_ash / binder, "Slag (%)": 100 * slag / binder}
    masses = {"Cement (kg/m3)": cement, "Fly ash (kg/m3)": fly_ash, "Slag (kg/m3)": slag, "Water (kg/m3)": water}
    paste = {
        "masses": masses,
        "cement and shares": {"Cement (kg/m3)": cement, **shares, "Water (kg/m3)": water},
        "binder, shares and ratio": {"w/b": water / binder, "Binder (kg/m3)": binder, **shares},
        "masses and their ratio": masses | {"w/b": (water / binder).round(2)},
    }
    return paste[way] | {"Sand (kg/m3)": sand, "Coarse aggregate (kg/m3)": coarse, "Age (days)": age}


def table_of(way):
    columns = written(way, TESTED) | {made_up.CHARGE.header: TESTED.y}
    return training_table(read([list(columns), *np.column_stack(list(columns.values())).tolist()]))


def predictions(way):
    (model,) = train(TrainingData(table_of(way)), [TrainingPlan()])
    X = np.column_stack(list(written(way, NEW).values()))
    return predict(model, InputRows(X, np.full(len(X), -1), {}, {}))


@pytest.mark.parametrize("way", WAYS[1:])
def test_the_composition_is_the_same(way):
    table = table_of(way)
    composition = table.composition
    for column, spec in enumerate(made_up.SPECS[:6]):
        mass = composition.mass(composition.having(spec.meaning))
        assert mass.evaluate(table.X) == pytest.approx(TESTED.X[:, column])


@pytest.mark.parametrize("way", WAYS[1:])
def test_auto_predicts_the_same(way):
    expected = predictions("masses")
    found = predictions(way)
    assert found.value == pytest.approx(expected.value, rel=0.005)
    assert found.upper == pytest.approx(expected.upper, rel=0.02)
