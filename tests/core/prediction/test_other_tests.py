"""Every test of a workbook is learnt, and a mix's measured results sharpen each other."""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from core.analysis.resistivity import resistivity_lines
from core.analysis.verdict import error_in_words
from core.export.sharing.stand_ins import shared_model
from core.importing.options import ReadOptions
from core.prediction.every_test import every_test_table
from core.prediction.sheets import predict_dataset, predict_typed, read_sheet
from core.prediction.what_if import typical_mix
from core.project.opening import open_state
from core.project.out_of_date import what_changed
from core.project.preparation import prepare, train_models
from core.storage.model_file import load_model, save_model
from core.training.choices import Choices
from core.training.scope import Doubt
from core.training.train import train
from tests import made_up_laboratory
from tests.core.importing.sheets import workbook
from tests.made_up_laboratory import RECIPE, RESULTS, programme
from tests.trained import quick_plan

AT_7_DAYS, AT_28_DAYS, STRENGTH = range(4, 7)


@cache
def work(mixes=30):
    with tempfile.TemporaryDirectory() as folder:
        state = open_state(made_up_laboratory.write(Path(folder) / "laboratory.xlsx", mixes=mixes))
    state = state.replace(choices=Choices(models=("auto",)))
    return state.replace(results=train_models(state, None))


def predicted(model, recipes, results, known, use_early=True):
    """At 56 days, from a sheet that has the `known` results."""
    rows = [[*recipe, 56, *measured[known]] for recipe, measured in zip(recipes.tolist(), results, strict=True)]
    sheet = workbook([[*RECIPE, "Age (days)", *(RESULTS[column] for column in known)], *np.array(rows).tolist()])
    return predict_dataset(model, read_sheet(model, sheet), use_early=use_early).predictions


def log_error(found, results):
    return np.abs(np.log(found.value / results[:, 2:4].mean(axis=1))).mean()


def test_a_mix_is_hidden_with_all_of_its_tests():
    model = work().model
    folds = [
        dict(zip(t.held_out.mix, t.held_out.fold, strict=True)) for t in (m.main_trial for m in (model, *model.others))
    ]
    assert [other.table.target.meaning for other in model.others] == ["surface_resistivity", "compressive_strength"]
    assert folds[1:] == [folds[0], folds[0]]


def test_only_the_result_to_predict_has_its_inputs_ranked():
    model = work().model
    assert model.validation.factors
    assert [other.validation.factors for other in model.others] == [(), ()]


def test_resistivity_sharpens_charge_and_its_intervals_hold():
    recipes, results = programme(mixes=120, seed=1)
    alone = predicted(work().model, recipes, results, [AT_28_DAYS], use_early=False)
    helped = predicted(work().model, recipes, results, [AT_28_DAYS])
    assert log_error(helped, results) < 0.7 * log_error(alone, results)
    assert np.median(helped.upper / helped.lower) < 0.9 * np.median(alone.upper / alone.lower)
    assert 0.82 < np.mean((helped.lower < results[:, 2]) & (results[:, 2] < helped.upper)) < 0.98


def test_a_weak_second_test_does_no_harm():
    recipes, results = programme(mixes=120, seed=1)
    alone = predicted(work().model, recipes, results, [], use_early=False)
    assert log_error(predicted(work().model, recipes, results, [STRENGTH]), results) < 1.05 * log_error(alone, results)


def test_a_change_that_a_whole_series_shows_is_carried_whole():
    recipes, results = programme(mixes=12, seed=2, change=1.5)
    usual = predicted(work().model, recipes, programme(mixes=12, seed=2)[1], [AT_28_DAYS])
    changed = predicted(work().model, recipes, results, [AT_28_DAYS])
    assert np.exp(np.log(changed.value / usual.value).mean()) == pytest.approx(1.5, rel=0.08)
    assert (changed.doubts >= Doubt.EARLY_RESULT).all()
    assert sum("seems to have changed" in note for note in changed.notes) >= 10


@pytest.mark.parametrize(("times", "words"), [(0.5, "is a surprise"), (100, "is not used")])
def test_one_odd_reading_is_covered_or_queried(times, words):
    model = work().model
    mix = typical_mix(model)
    link = next(link for link in model.links if link.age == 28)
    expected = next(row[2] for row in every_test_table(model, mix, 0.9).rows if row[0] == "Surface resistivity at 28 d")
    plain = predict_typed(model, [mix]).predictions
    found = predict_typed(model, [mix.replace(measured={link.key: times * expected})]).predictions
    assert words in found.notes[0]
    assert found.doubts[0] == Doubt.EARLY_RESULT
    assert found.lower[0] <= plain.lower[0] * 1.001
    assert (found.upper[0] > 2 * plain.value[0]) == (times < 1)


def test_a_measured_charge_sharpens_the_resistivity_too():
    model = work().model
    mix = typical_mix(model)
    before = {row[0]: row[2] for row in every_test_table(model, mix, 0.9).rows}
    high = mix.replace(early_result=1.15 * before["Charge passed at 28 d"], early_time=28.0)
    after = {row[0]: row[2] for row in every_test_table(model, high, 0.9).rows}
    assert after["Charge passed at 28 d"] == before["Charge passed at 28 d"]
    assert after["Charge passed at 56 d"] > 1.05 * before["Charge passed at 56 d"]
    assert after["Surface resistivity at 28 d"] < 0.95 * before["Surface resistivity at 28 d"]


def test_three_mixes_are_enough_for_the_known_link():
    recipes, results = programme(mixes=60, seed=1)
    model = work(mixes=3).model
    alone = predicted(model, recipes, results, [AT_28_DAYS], use_early=False)
    assert log_error(predicted(model, recipes, results, [AT_28_DAYS]), results) < 0.8 * log_error(alone, results)
    assert "what is known of such tests" in error_in_words(model)[-1]


def test_the_reading_that_means_a_pass_does():
    _, results = programme(mixes=2000, seed=3)
    line = resistivity_lines(work().model, 56)[1]
    reading = line.passing_reading(1500, 0.9)
    just_over = (results[:, AT_28_DAYS] >= reading) & (results[:, AT_28_DAYS] < 1.04 * reading)
    assert line.reading_name == "Surface resistivity at 28 d"
    assert 0.8 < np.mean(results[just_over, 2:4].mean(axis=1) <= 1500) < 1
    assert line.passing_reading(100, 0.9) is None


def test_the_set_is_saved_whole_and_never_shared(tmp_path):
    model = work().model
    save_model(model, tmp_path / "m.chlormodel")
    recipes, results = programme(mixes=5, seed=1)
    again = predicted(load_model(tmp_path / "m.chlormodel"), recipes, results, [AT_7_DAYS])
    assert again.value.tolist() == predicted(model, recipes, results, [AT_7_DAYS]).value.tolist()
    assert shared_model(work(mixes=8).model.replace(others=model.others), ()).others == ()


def test_a_change_in_another_test_puts_the_models_out_of_date():
    state = work()
    assert what_changed(state, prepare(state)) == ""
    without = state.replace(options=ReadOptions(ignore=(RESULTS[STRENGTH],)))
    assert what_changed(without, prepare(without)) == "data"


def test_results_that_disagree_give_no_chance_and_do_not_set_the_headline():
    model = work().model
    mix = typical_mix(model)
    expected = {row[0]: row[2] for row in every_test_table(model, mix, 0.9).rows}
    early, late = (link.key for link in model.links[:2])
    measured = {
        early: 0.82 * expected["Surface resistivity at 7 d"],
        late: 1.22 * expected["Surface resistivity at 28 d"],
    }
    plain = predict_typed(model, [mix]).predictions
    found = predict_typed(model, [mix.replace(measured=measured)]).predictions
    assert "disagrees" in found.notes[0]
    assert found.doubts[0] == Doubt.EARLY_RESULT
    assert found.value[0] == plain.value[0]


def test_results_that_agree_are_seldom_said_to_disagree():
    recipes, results = programme(mixes=200, seed=4)
    found = predicted(work().model, recipes, results, [AT_7_DAYS, AT_28_DAYS, STRENGTH])
    assert np.mean(["disagrees" in note for note in found.notes]) < 0.05


def test_a_test_made_on_two_mixes_does_not_sharpen_a_well_tested_model():
    data = prepare(work()).data
    resistivity = data.others[0]
    (model,) = train(replace(data, others=(resistivity.take(resistivity.mix < 2),)), [quick_plan("gp")])
    assert model.others[0].mix_count == 2
    assert model.links == ()
