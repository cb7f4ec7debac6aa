from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from core.common.errors import InputError
from core.training.fitting import fit_fold
from core.training.folds import make_folds
from core.training.metrics import Scores
from core.training.plan import ValidationSettings
from core.training.train import TrainingData, train
from tests import made_up
from tests.trained import quick_plan, trained


def test_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    measured, predicted = rng.uniform(1, 9, (2, 40))
    scores = Scores.of(measured, predicted)
    assert scores.r2 == pytest.approx(metrics.r2_score(measured, predicted))
    assert scores.rmse == pytest.approx(metrics.root_mean_squared_error(measured, predicted))
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(measured, predicted))
    assert scores.mape == pytest.approx(100 * metrics.mean_absolute_percentage_error(measured, predicted))


@pytest.mark.parametrize(("scheme", "times"), [("kfold", {1}), ("repeated", {3}), ("split", {0, 1})])
def test_a_mix_is_never_on_both_sides(scheme, times):
    table = made_up.table(studies=4)
    folds = [fold for fold in make_folds(table, ValidationSettings(scheme=scheme)) if fold.case == "mix"]
    for fold in folds:
        assert not set(table.mix[fold.train]) & set(table.mix[fold.test])
    assert set(np.bincount(np.concatenate([fold.test for fold in folds]), minlength=len(table))) == times


def test_a_hidden_study_takes_its_copies_with_it():
    table = made_up.table(studies=4)
    table = table.take(np.r_[np.arange(len(table)), 0])
    table = table.replace(study=np.r_[table.study[:-1], 1])
    fold = next(f for f in make_folds(table, ValidationSettings()) if f.case == "study" and 0 in f.test)
    assert not set(table.study[fold.train]) & set(table.study[fold.test])
    assert len(table) - 1 not in np.r_[fold.train, fold.test]


@pytest.mark.parametrize("model", ["elm", "auto", "anfis"])
def test_changing_a_held_out_result_does_not_change_that_folds_model(model):
    table, plan = made_up.table(mixes=12, studies=2), quick_plan(model)
    before = make_folds(table, plan.validation)[2]
    y = table.y.copy()
    y[before.test] *= -50
    changed = table.replace(y=y)
    after = make_folds(changed, plan.validation)[2]
    first, second = fit_fold(table, plan, before, keep=True), fit_fold(changed, plan, after, keep=True)
    np.testing.assert_equal(first.fitted.model_dump(), second.fitted.model_dump())
    np.testing.assert_array_equal(first.held_out.value, second.held_out.value)


def test_with_studies_there_are_two_errors_and_a_new_laboratory_is_harder():
    found = trained("gp", studies=5).validation.held_out
    assert found("study").scores.mae > 1.3 * found("mix").scores.mae


def test_skipping_validation_gives_no_error_estimate():
    model = trained(folds=0)
    assert model.validation is None
    assert model.distribution(model.table.X) is None


def test_the_papers_protocol_splits_rows_and_stays_apart_from_ours():
    (model,) = train(TrainingData.of(made_up.dataset()), [quick_plan(paper="firefly")])
    trials = model.validation.trials
    assert [len(trials[case].training) for case in ("mix", "paper", "paper_split")] == [5, 10, 1]
    assert len(trials["paper_split"].held_out.rows) == 18
    assert model.main_trial.held_out.scores == trained().main_trial.held_out.scores


def test_a_refit_on_fewer_inputs_shares_the_folds():
    headers = ("Water (kg/m3)", "Age (days)")
    whole, part = train(TrainingData.of(made_up.dataset()), [quick_plan(), quick_plan().replace(inputs=headers)])
    assert tuple(spec.header for spec in part.table.inputs) == headers
    np.testing.assert_array_equal(whole.main_trial.held_out.rows, part.main_trial.held_out.rows)


def test_permutation_importance_finds_the_input_that_matters():
    data = made_up.dataset()
    columns = (*data.columns[:-1], replace(data.columns[-1], values=10 * data.columns[6].values))
    (model,) = train(TrainingData.of(replace(data, columns=columns)), [quick_plan()])
    importance = model.validation.importance.mean(axis=0)
    assert model.validation.factors[-1] == "Age (days)"
    assert importance[-1] > 50 * np.abs(importance[:-1]).max()


def test_tables_that_cannot_be_tested_are_refused():
    with pytest.raises(InputError, match="only 4 mixes"):
        trained(mixes=4)
    with pytest.raises(InputError, match="needs a study column"):
        train(TrainingData.of(made_up.dataset()), [quick_plan(scheme="studies")])
