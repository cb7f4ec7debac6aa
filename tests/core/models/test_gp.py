from functools import cache

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from core.common.errors import Stopped
from core.common.monitor import Monitor
from core.concrete.columns import ColumnSpec
from core.models.base import Fitting
from core.models.fitted import Context
from core.models.gaussian_process import blocks, training
from core.models.gaussian_process import regressor as gp
from core.models.gaussian_process.blocks import Sample, neighbouring_rows
from core.models.gaussian_process.kernel import KernelInputs
from core.models.gaussian_process.kernel_search import CAUTIOUS, KernelSearch
from core.models.inputs.power_scale import PowerScale
from tests import made_up

WHOLE = made_up.table(mixes=200, studies=4)
TRAIN, NEW = WHOLE.take(WHOLE.mix % 5 == 0), WHOLE.take(WHOLE.mix % 5 > 0)
STRANGERS = np.full(len(NEW), -1)


def fit(table=TRAIN, monitor=None):
    return gp.GaussianProcess().fit(table.X, table.y, context=Context.of(table), monitor=monitor).fitted_


usual = cache(fit)


def log_error(fitted, table=NEW):
    return np.abs(np.log(fitted.predict(table.X, table.study) / table.y)).mean()


def random_search(studies):
    rng = np.random.default_rng(0)
    inputs, batch = rng.normal(size=(30, 3)), np.arange(30) // 2
    trend = np.column_stack([np.ones(30), rng.normal(size=(30, 2)), inputs])
    points = KernelInputs(inputs, trend, batch % 3 if studies else np.full(30, -1))
    sample = Sample(points, rng.normal(size=30), batch, np.array([0.3, 0.5]), np.array([True, True, False]))
    search = KernelSearch(sample, CAUTIOUS, lambda: None)
    search.position = rng.normal(0, 0.5, len(search.position))
    search.reweigh(1)
    return search


@pytest.mark.parametrize("studies", [False, True])
@pytest.mark.parametrize("block_rows", [30, 12])
def test_the_gradient_agrees_with_finite_differences(studies, block_rows, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", block_rows)
    search = random_search(studies)
    numeric = approx_fprime(search.position, lambda position: search.cost(position).misfit, 1e-6)
    assert search.cost(search.position).gradient == pytest.approx(numeric, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("studies", [False, True])
def test_the_search_scores_the_kernel_that_is_kept(studies):
    search = random_search(studies)
    sample, size = search.sample, search.settings(search.position)[1]
    covariance = search.kernel().between(sample.points, sample.points) + np.diag(size["noise"] * search.row_scatter)
    covariance += (sample.batch[:, None] == sample.batch) * size["batch"] * search.mix_scatter
    misfit = sample.results @ np.linalg.solve(covariance, sample.results) + np.linalg.slogdet(covariance)[1]
    assert search.cost(search.position).misfit == pytest.approx(
        (misfit + search.position @ search.position) / 2, rel=1e-4
    )


def scattered(batch, study):
    inputs = np.random.default_rng(0).normal(size=(batch.max() + 1, 3))[batch]
    return Sample(KernelInputs(inputs, inputs, study), np.zeros(len(batch)), batch, np.zeros(0), np.ones(3, dtype=bool))


def test_blocks_hold_each_row_once_and_keep_small_studies_whole():
    study = np.arange(1000) // 20
    found = neighbouring_rows(scattered(np.arange(1000) // 4, study))
    assert sorted(np.concatenate(found)) == list(range(1000))
    assert sum(len(set(study[rows])) for rows in found) == 50
    assert max(map(len, found)) < 1.2 * blocks.BLOCK_ROWS


def test_blocks_keep_the_mixes_of_a_large_study_whole():
    batch = np.arange(1000) % 333
    assert sum(len(set(batch[rows])) for rows in neighbouring_rows(scattered(batch, np.full(1000, -1)))) == 333


def test_a_mix_too_large_for_a_block_is_parted():
    found = neighbouring_rows(scattered(np.zeros(600, dtype=int), np.full(600, -1)))
    assert max(map(len, found)) <= blocks.BLOCK_ROWS


def test_a_kernel_chosen_on_blocks_is_about_as_good_as_one_chosen_on_all_rows(monkeypatch):
    whole_error = log_error(usual())
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 40)
    assert log_error(fit()) < 1.1 * whole_error


@pytest.mark.parametrize("centres", [1000, 60])
@pytest.mark.parametrize("named", [4, 2])
def test_training_knows_the_mean_at_its_own_rows(centres, named, monkeypatch):
    monkeypatch.setattr(training, "MAX_CENTRES", centres)
    table = TRAIN.replace(study=np.where(TRAIN.study < named, TRAIN.study, -1))
    rng = np.random.default_rng(0)
    fitting = Fitting(table.X, table.y, Context.of(table), None, None, "recommended", rng, Monitor())
    fitted, mean = training.fit_process(fitting, table.composition, Monitor())
    assert mean == pytest.approx(fitted.mean(fitted.points(table.X, table.study)), abs=1e-6)
    assert np.array_equal(fitted.spread(NEW.X, NEW.study), fitted.replace().spread(NEW.X, NEW.study))


def test_a_large_table_gives_less_weight_to_slipped_digits(monkeypatch):
    whole = made_up.table(mixes=260, studies=1)
    large, rest = whole.take(whole.rows < 600), whole.take(whole.rows >= 600)
    monkeypatch.setattr(training, "MAX_CENTRES", 120)
    slipped = large.replace(y=large.y * np.where(large.rows % 40 == 0, 10, 1))
    assert log_error(fit(slipped), rest) < 1.25 * log_error(fit(large), rest)


def test_the_documented_formula_gives_the_prediction():
    fitted = usual()
    for x, study in zip(NEW.X[:6], [0, 1, 2, 3, -1, 9], strict=True):
        u = fitted.inputs.transform(x[None])[0]
        trend = np.r_[1, fitted.textbook.transform(x[None])[0], u]
        z = trend @ (fitted.slopes + (fitted.study_slopes[study] if 0 <= study < 4 else 0))
        for surface in fitted.kernel.surfaces:
            r = np.linalg.norm(surface.rates * (u - fitted.centres), axis=1)
            counted = fitted.centre_study == study if surface.per_study else 1
            z += np.sum(counted * fitted.weights * surface.variance * (1 + r) * np.exp(-r))
        assert fitted.predict(x[None], np.array([study])) == pytest.approx(fitted.target.inverse(z), rel=1e-10)


def test_held_out_errors_are_those_of_really_leaving_each_mix_out():
    fitted = usual()
    points, batch = fitted._centres, fitted.centre_batch
    covariance = fitted.kernel.between(points, points) + np.diag(fitted.centre_noise)
    covariance += (batch[:, None] == batch) * fitted.centre_casting
    results, out = covariance @ fitted.weights, batch == 3
    predicted = covariance[out][:, ~out] @ np.linalg.solve(covariance[~out][:, ~out], results[~out])
    assert fitted.held_out_errors()[out] == pytest.approx(results[out] - predicted, abs=1e-6)


def test_the_spread_is_the_size_of_the_errors():
    errors = (usual().predict(NEW.X, NEW.study) - NEW.y) / usual().spread(NEW.X, NEW.study)
    assert 0.7 < errors.std() < 1.3


def test_the_spread_grows_far_from_the_data_for_a_gap_and_for_an_unknown_study():
    def relative(X=NEW.X, study=NEW.study):
        return np.median(usual().spread(X, study) / usual().predict(X, study))

    assert relative(NEW.X * [1, 1, 1, 1.8, 0.5, 1, 10]) > 1.5 * relative()
    assert relative(NEW.X * [1, 1, np.nan, 1, 1, 1, 1]) > 1.2 * relative()
    assert relative(study=STRANGERS) > 1.5 * relative()
    assert relative(study=STRANGERS + 8) == relative(study=STRANGERS)


def test_a_table_of_one_study_predicts_alike_for_another_but_less_surely():
    own = TRAIN.take(TRAIN.study == 0)
    fitted, home = fit(own), STRANGERS + 1
    assert np.array_equal(fitted.predict(NEW.X, home), fitted.predict(NEW.X, STRANGERS))
    assert (fitted.spread(NEW.X, STRANGERS) > fitted.spread(NEW.X, home)).all()


def test_the_posterior_agrees_with_the_prediction_and_its_spread():
    fitted, X, study = usual(), NEW.X[:20], np.arange(20) % 5 - 1
    mean, covariance, noise = fitted.posterior(X, study)
    assert fitted.target.inverse(mean) == pytest.approx(fitted.predict(X, study))
    assert fitted.target.deviation(mean, np.sqrt(covariance.diagonal() + noise)) == pytest.approx(
        fitted.spread(X, study)
    )
    assert np.linalg.eigvalsh(covariance).min() > -1e-9


@pytest.mark.parametrize("rows", [[10, 50], [0, 1, 2]], ids=["two results", "a whole mix"])
def test_a_slipped_decimal_point_does_little_harm(rows):
    y = TRAIN.y.copy()
    y[rows] *= 10
    assert log_error(fit(TRAIN.replace(y=y))) < 1.25 * log_error(usual())


def test_rows_of_no_named_study_still_teach():
    blank = TRAIN.replace(study=np.where(TRAIN.study < 2, TRAIN.study, -1))
    named = NEW.take(NEW.study < 2)
    assert log_error(fit(blank), named) < 1.3 * log_error(usual(), named)


def test_the_scale_of_an_unknown_result_is_chosen_from_the_data():
    X = np.random.default_rng(0).normal(size=(80, 3))
    signal = X[:, 0] + 0.3 * X[:, 1] + 0.2 * np.random.default_rng(1).normal(size=80)
    powers = [gp.GaussianProcess().fit(X, y).fitted_.target.power for y in (np.exp(signal), signal + 3, signal)]
    assert powers == [0.15, 1, 1]


def test_knowing_what_the_columns_mean_helps_a_small_table():
    whole = made_up.table(mixes=120)
    small, rest = whole.take(whole.rows < 18), whole.take(whole.rows >= 18)
    nameless = small.replace(inputs=tuple(ColumnSpec(header=spec.header) for spec in small.inputs))
    assert log_error(fit(small), rest) < 0.6 * log_error(fit(nameless), rest)


def test_a_table_with_more_rows_than_centres_learns_from_them_all(monkeypatch):
    whole = made_up.table(mixes=260, studies=20)
    large, rest = whole.take(whole.rows < 600), whole.take(whole.rows >= 600)
    monkeypatch.setattr(training, "MAX_CENTRES", 120)
    fitted = fit(large)
    assert len(fitted.weights) == 120
    assert set(fitted.centre_study) == set(range(20))
    scatter = 0.08 * np.sqrt(2 / np.pi)
    assert log_error(fitted, rest) - scatter < 0.7 * (log_error(fit(large.take(large.rows < 120)), rest) - scatter)


def test_training_reports_its_progress_and_can_be_stopped_part_way():
    fractions = []
    fit(monitor=Monitor(fractions.append))
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    fractions.clear()
    with pytest.raises(Stopped):
        fit(monitor=Monitor(fractions.append, should_stop=lambda: len(fractions) >= 5))
    assert len(fractions) == 5


@pytest.mark.parametrize(("y", "power"), [([1e-12, 3e-12, 9e-12], 0.15), ([0, 4, 9], 0.5), ([-3, 0, 8], 1)])
def test_the_scale_goes_there_and_back(y, power):
    y = np.array(y, dtype=float)
    scale = PowerScale.learn(y, power)
    assert scale.inverse(scale.forward(y)) == pytest.approx(y, abs=1e-9 * y.max())
    assert (scale.inverse(np.array([-1e9])) >= 0) == (y.min() >= 0)
