"""Shapley values, effect curves, the settings that a search found, and the words that say what was run."""

import numpy as np
import pytest

from core.analysis.score_tables import settings_table
from core.analysis.sensitivity import effect_curve, factor_labels
from core.analysis.shapley import shapley_values
from core.export.methods import model_sentences
from core.training.metrics import Scores
from core.training.train import TrainingData, train
from tests import made_up
from tests.trained import quick_plan, trained


def test_shapley_values_add_up_to_the_difference_between_two_mixes():
    model = trained("gp")
    X = model.table.X[[0, 40]]
    sums = [shapley_values(model, x, -1, 600, np.random.default_rng(0)).sum() for x in X]
    predicted = model.predict(X, np.full(2, -1))
    assert sums[0] - sums[1] == pytest.approx(predicted[0] - predicted[1], rel=0.02)


def test_shapley_values_blame_the_input_that_the_law_does():
    model = trained("gp")
    x = model.table.X[np.argmax(model.table.X[:, 3] / model.table.X[:, :3].sum(axis=1))]
    shares = shapley_values(model, x, -1, 600, np.random.default_rng(0))
    by_label = dict(zip(factor_labels(model).values(), shares, strict=True))
    assert by_label["Water/binder"] > 300
    assert abs(by_label["Sand (% of all aggregate)"]) < 0.1 * by_label["Water/binder"]


def test_no_effect_curve_runs_far_past_the_measurements():
    model = trained("elm")
    for factor in factor_labels(model):
        line = next(mark for mark in effect_curve(model, factor).marks if mark.name == "Median mix")
        assert model.table.y.min() < line.y.min() <= line.y.max() < model.table.y.max()


@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_settings_show_what_the_search_found(name):
    model = trained(name)
    shown = dict(settings_table(model).rows)
    assert shown["Trees"] == f"{len(model.fitted.trees)}, found by the search"
    assert shown["Rows per leaf"] == f"{model.fitted.found_settings()['leaf']}, found by the search"


def test_only_a_published_model_is_credited_to_the_paper():
    data = TrainingData.of(made_up.dataset())
    plans = [quick_plan("elm").replace(preset=preset) for preset in ("recommended", "published")]
    ours, theirs = map(model_sentences, train(data, plans))
    assert "not the method of" in ours
    assert "logarithm" in ours
    assert "not the method of" not in theirs


def test_pearsons_r_is_blind_to_a_bias_that_r2_sees():
    measured = np.arange(10.0)
    scores = Scores.of(measured, 2 * measured + 1)
    assert scores.r == pytest.approx(1)
    assert scores.r2 < 0
