"""Auto from a laboratory's first tested mix."""

from dataclasses import replace

import numpy as np
import pytest

from core.analysis.verdict import error_in_words
from core.common.errors import InputError
from core.concrete.beliefs import beliefs_of
from core.concrete.columns import ColumnSpec
from core.prediction.predictions import predict
from core.prediction.sheets import PredictedSheet
from core.prediction.verdicts import check_sheet
from core.training.scope import Doubt
from core.training.train import TrainingData, train
from tests import fit_beliefs, made_up
from tests.specifications import charge_limit
from tests.trained import quick_plan, rows_of, trained

NEW = made_up.table(mixes=60, ages=(28,), seed=9)


def first(mixes, seed=0):
    return trained("auto", mixes=mixes, ages=(28,), seed=seed)


@pytest.mark.parametrize("mixes", [1, 2, 4])
def test_it_beats_the_mean_and_its_intervals_hold(mixes):
    ratios = []
    covered = []
    for seed in range(4):
        model = first(mixes, seed)
        found = predict(model, rows_of(NEW.X))
        ratios.append(np.abs(np.log(found.value / NEW.y)).mean() / np.abs(np.log(model.table.y.mean() / NEW.y)).mean())
        covered.append(np.mean((found.lower < NEW.y) & (NEW.y < found.upper)))
    assert np.mean(ratios) < 0.6
    assert np.mean(covered) >= 0.88


def test_intervals_narrow_as_mixes_are_added_and_say_whose_they_are():
    widths = [np.median(np.divide(*first(mixes).distribution(NEW.X).interval()[::-1])) for mixes in (1, 8, 24)]
    assert widths == sorted(widths, reverse=True)
    assert ["other laboratories" in " ".join(error_in_words(first(mixes))) for mixes in (1, 8, 24)] == [
        True,
        True,
        False,
    ]


def test_a_chance_is_given_near_the_first_mix_but_not_for_what_was_never_tested():
    model = first(1)
    X = np.tile(model.table.X, (3, 1))
    X[0, 3] += 10
    X[1, 6] = 90
    X[2, 3] *= 0.4
    found = predict(model, rows_of(X))
    chances = check_sheet(
        model, PredictedSheet("new", ["A"] * len(found), [], [], found.value * np.nan, found), charge_limit(2000)
    ).compliance.chance
    assert 0 < chances[0] < 1
    assert found.doubts[1] == Doubt.UNTESTED_AGE
    assert np.isnan(chances[1:]).all()


def test_a_result_of_unknown_meaning_or_another_model_still_needs_five_mixes():
    data = made_up.dataset(mixes=3)
    unknown = replace(data.columns[-1], spec=ColumnSpec(header="Index"))
    with pytest.raises(InputError, match="Only Auto starts from fewer"):
        train(TrainingData.of(replace(data, columns=(*data.columns[:-1], unknown))), [quick_plan("auto")])
    with pytest.raises(InputError, match="Only Auto starts from fewer"):
        train(TrainingData.of(data), [quick_plan("elm")])


def test_the_coefficients_slopes_are_those_that_the_script_fits():
    believed = beliefs_of(ColumnSpec(header="D", meaning="migration_coefficient")).slopes
    for key, fitted in fit_beliefs.fit().items():
        assert believed[key] == pytest.approx(fitted, abs=0.01)


def test_no_note_gives_away_the_only_tested_recipe():
    model = first(1)
    note = predict(model, rows_of(NEW.X[0])).notes[0]
    assert "is outside what was tested" in note
    assert f"{model.table.X[0, 0]:g}" not in note
