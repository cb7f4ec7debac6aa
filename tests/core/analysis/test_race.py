from functools import cache

import numpy as np
import pytest

from core.analysis.race import RaceView, Runner, held_out_chart, measures_of, score_chart
from core.storage.model_file import load_model, save_model
from core.training.train import TrainingData, train
from tests import made_up
from tests.trained import quick_plan


@cache
def run():
    plans = [quick_plan("elm", "woa"), quick_plan("elm", "mwoa"), quick_plan("forest", "woa"), quick_plan("linear")]
    return train(TrainingData.of(made_up.dataset()), plans, audits=True)


def runners():
    return [Runner.of(model) for model in run()]


def lines(chart):
    return {mark.name: mark for mark in chart.marks if mark.name}


def test_each_held_out_line_ends_at_the_error_that_is_quoted():
    drawn = lines(held_out_chart(runners(), made_up.CHARGE, RaceView()))
    for model in run():
        assert drawn[model.name].y[-1] == pytest.approx(model.main_trial.held_out.scores.mae)
    assert np.ptp(drawn["Linear regression"].y) == 0
    assert len({mark.colour for mark in drawn.values()}) == len(run())


def test_against_evaluations_mwoa_pays_for_its_mutations():
    by_evaluations = lines(held_out_chart(runners(), made_up.CHARGE, RaceView()))
    by_generations = lines(held_out_chart(runners(), made_up.CHARGE, RaceView(by_generation=True)))
    assert by_evaluations["MWOA-ELM"].x[-1] > 1.5 * by_evaluations["WOA-ELM"].x[-1]
    assert by_generations["MWOA-ELM"].x[-1] == by_generations["WOA-ELM"].x[-1]


def test_two_measures_never_share_an_axis():
    charts = [score_chart(runners(), made_up.CHARGE, RaceView(), measure) for measure in measures_of(runners())]
    assert [set(lines(chart)) for chart in charts] == [{"WOA-ELM", "MWOA-ELM"}, {"WOA-RF"}]


def test_a_single_fold_has_its_own_error():
    model = run()[0]
    drawn = lines(held_out_chart(runners(), made_up.CHARGE, RaceView(fit="2")))
    assert drawn[model.name].y[-1] == pytest.approx(model.main_trial.held_out.by_fold()[1].scores.mae)


def test_watching_the_held_out_error_changes_no_model():
    (unwatched,) = train(TrainingData.of(made_up.dataset()), [quick_plan("elm", "mwoa")])
    np.testing.assert_array_equal(unwatched.main_trial.held_out.value, run()[1].main_trial.held_out.value)


def test_curves_are_saved(tmp_path):
    save_model(run()[1], tmp_path / "m.chlormodel")
    for saved, curve in zip(load_model(tmp_path / "m.chlormodel").curves, run()[1].curves, strict=True):
        np.testing.assert_array_equal(saved.held_out, curve.held_out)
        np.testing.assert_array_equal(saved.evaluations, curve.evaluations)
