import numpy as np
import pytest

from core.analysis.headline import headline
from core.common.formatting import UNKNOWN, number, percent
from core.export.sharing.stand_ins import shared_model
from core.training.plan import TrainingPlan
from tests.trained import trained


def titles(model, **more):
    return [finding.title for finding in headline(model, **more).findings]


def with_trial(model, **changes):
    trials = model.validation.trials | {"mix": model.main_trial.replace(**changes)}
    return model.replace(validation=model.validation.replace(trials=trials))


def test_the_figures_are_those_of_the_held_out_mixes():
    trial = trained().main_trial
    found = headline(trained())
    assert found.error.value == f"±{number(trial.held_out.scores.mae)}"
    assert found.coverage.value == percent(trial.coverage(0.9))
    assert found.mixes.value == "30"


def test_the_error_names_its_test_unit_and_ages():
    error = headline(trained()).error
    assert error.unit.startswith("C (")
    assert error.note == "Charge passed, at 28 to 90 d"


def test_a_good_model_passes():
    assert headline(trained()).verdict.outcome == "pass"


@pytest.mark.parametrize(
    ("options", "title"),
    [
        ({"folds": 0}, "Not tested"),
        ({"model": "auto", "mixes": 3}, "Too few mixes to test"),
        ({"mixes": 15}, "A guide only"),
    ],
)
def test_no_coverage_is_claimed_without_enough_hidden_mixes(options, title):
    model = trained(**options)
    assert title in titles(model)
    assert headline(model).coverage.value == UNKNOWN


def test_an_untested_model_shows_no_error():
    assert headline(trained(folds=0)).error.value == UNKNOWN


def test_a_model_that_is_no_better_than_the_mean_fails_whatever_else_is_said():
    held_out = trained().main_trial.held_out
    useless = with_trial(trained(), held_out=held_out.replace(value=held_out.value[::-1].copy()))
    assert headline(useless, "The data has changed.").verdict.outcome == "fail"


def test_intervals_that_miss_are_called_too_narrow():
    chances = np.resize([0.5, 0.99], len(trained().main_trial.chances))
    assert titles(with_trial(trained(), chances=chances)) == ["Intervals too narrow"]


@pytest.mark.parametrize(
    ("origin", "title"), [({"is_made_up": True}, "Example only"), ({"changed": "data"}, "Out of date")]
)
def test_its_origin_denies_a_pass(origin, title):
    assert titles(trained().replace(origin=trained().origin.replace(**origin))) == [title]


def test_a_warning_denies_a_pass():
    assert headline(trained(), warnings=["Results have shifted."]).verdict.reason == "Results have shifted."


def test_a_shared_model_keeps_its_figures_and_says_whose_they_are():
    shared = shared_model(trained(), [trained()])
    assert headline(shared).mixes.value == "30"
    assert "Check on your mixes" in titles(shared)


def test_the_error_for_a_new_laboratory_is_given_too():
    ((name, _),) = headline(trained(studies=6)).other_errors
    assert "laboratory with no tests" in name


def test_firefly_is_spelt_out_for_people_and_abbreviated_for_scripts():
    plan = TrainingPlan(model="anfis", optimizer="cfa")
    assert plan.name == "Chaotic firefly-ANFIS"
    assert plan.abbreviation == "CFA-ANFIS"
