import os
from dataclasses import replace

import numpy as np
import pytest

from core.common.errors import Stopped
from core.common.monitor import Monitor
from core.prediction import predictions
from core.training.trained import TrainedModel
from tests import made_up
from tests.trained import rows_of, trained

ROWS = rows_of(made_up.table(mixes=100, seed=3).X)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(predictions, "CHUNK", 16)


def upper_ends(cores, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    return predictions.predict(trained("auto"), ROWS).upper


def test_the_number_of_cores_makes_no_difference(monkeypatch):
    assert np.array_equal(upper_ends(1, monkeypatch), upper_ends(4, monkeypatch))


def test_each_row_keeps_its_place():
    model = trained("auto")
    assert predictions.predict(model, ROWS).value == pytest.approx(model.predict(ROWS.X, ROWS.study), rel=1e-9)


def test_a_repeated_row_is_estimated_once(monkeypatch):
    model = trained("auto")
    estimated = []
    estimate = TrainedModel.estimate

    def counting(model, X, study):
        estimated.extend(X)
        return estimate(model, X, study)

    monkeypatch.setattr(TrainedModel, "estimate", counting)
    X = ROWS.X[[5, 0, 5, 9, 0]]
    found = predictions.predict(model, rows_of(X))
    assert len(estimated) == 3
    assert found.value == pytest.approx(model.predict(X, found.rows.study), rel=1e-9)


def test_one_recipe_in_two_laboratories_is_not_a_repeat(monkeypatch):
    studies = []
    estimate = TrainedModel.estimate
    model = trained("auto")

    def noting(model, X, study):
        studies.extend(study)
        return estimate(model, X, study)

    monkeypatch.setattr(TrainedModel, "estimate", noting)
    predictions.predict(model, replace(rows_of(ROWS.X[[0, 0]]), study=np.array([0, 1])))
    assert sorted(studies) == [0, 1]


def test_it_can_be_stopped_part_way():
    fractions = []
    with pytest.raises(Stopped):
        predictions.predict(
            trained("auto"), ROWS, monitor=Monitor(fractions.append, should_stop=lambda: any(fractions))
        )
    assert len(fractions) == 1
