from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import stats

from core.analysis.catalogue import comparison_offers, model_offers
from core.analysis.comparison import compare, holm
from core.analysis.comparison_charts import taylor
from core.analysis.overview import correlation_map
from core.analysis.scored import Basis, all_scored
from core.analysis.sensitivity import connection_shares, cosine_amplitude
from core.analysis.verdict import error_in_words, verdict
from core.figures.figure import Chart, Points
from core.training.outside import OutsidePredictions
from core.training.train import TrainingData, train
from tests import made_up
from tests.trained import quick_plan, trained


@cache
def run():
    plans = [quick_plan("elm", "none"), quick_plan("elm"), quick_plan("linear")]
    return train(TrainingData.of(made_up.dataset(mixes=40, scatter=0.03)), plans)


def test_holm_against_a_worked_example():
    np.testing.assert_allclose(holm(np.array([0.01, 0.04, 0.03, 0.005])), [0.03, 0.06, 0.06, 0.02])


def test_cosine_amplitude_against_a_worked_example():
    np.testing.assert_allclose(cosine_amplitude(np.array([[3.0, 1], [4, np.nan]]), np.array([4.0, 3])), [24 / 25, 1])


def test_errors_are_paired_by_mix():
    comparison = compare(run())
    by_mix = [np.bincount(e.held_out.mix, np.abs(e.held_out.value - e.held_out.measured)) for e in comparison.ranked]
    assert comparison.pairs == 40
    assert comparison.friedman_p == pytest.approx(stats.friedmanchisquare(*by_mix).pvalue)
    assert comparison.mean_ranks.sum() == pytest.approx(6)
    contrast = comparison.contrast(comparison.ranked[0], comparison.linear)
    assert contrast.gain == pytest.approx(comparison.linear.mae - comparison.ranked[0].mae)
    assert 0 < contrast.low < contrast.gain < contrast.high
    assert contrast.is_clear


def test_the_verdict_owns_up_to_noise_and_to_a_search_that_did_not_help():
    plain, searched, _ = run()
    words = " ".join(verdict(compare([plain, searched.replace(validation=plain.validation)])))
    assert "within noise" in words
    assert "did no better than none" in words
    assert "optimistic" in words


def test_a_model_of_pure_noise_is_called_no_better_than_the_mean():
    data = made_up.dataset(mixes=12)
    noise = replace(data.columns[-1], values=np.repeat(np.random.default_rng(1).uniform(1000, 3000, 12), 3))
    models = train(TrainingData.of(replace(data, columns=(*data.columns[:-1], noise))), [quick_plan()])
    assert "No better than guessing the mean" in verdict(compare(models))[0]


def test_linear_regression_is_the_yardstick_even_when_it_was_not_ticked():
    assert compare(run()[:1]).linear.mae == pytest.approx(compare(run()).linear.mae)


def test_somebody_elses_predictions_enter_the_ranking():
    table = run()[0].table
    comparison = compare(run(), OutsidePredictions(name="Formula", values=table.y + 1))
    assert (comparison.ranked[0].name, comparison.ranked[0].mae) == ("Formula", 1)


def test_a_taylor_points_distance_from_the_measurements_is_its_centred_error():
    comparison = compare(run())
    best = comparison.ranked[0]
    point = next(
        mark
        for mark in taylor(all_scored(run(), None, Basis("mix"))).marks
        if isinstance(mark, Points) and mark.name == best.name
    )
    error = np.std(best.held_out.value - best.held_out.measured) / np.std(best.held_out.measured)
    assert np.hypot(point.x[0] - 1, point.y[0]) == pytest.approx(error)


def test_correlations_match_numpy_and_high_ones_are_flagged():
    table = made_up.table()
    X = table.X.copy()
    X[:, 5] = 2000 - X[:, 4]
    chart = correlation_map(table.replace(X=X))
    np.testing.assert_allclose(chart.marks[0].values, np.corrcoef(np.c_[X, table.y].T), atol=1e-12)
    assert "Sand and Coarse aggregate" in chart.caption


def test_garsons_shares_add_up():
    assert connection_shares(run()[1]).sum() == pytest.approx(100)


def test_a_small_table_claims_no_calibration():
    assert "uncalibrated" in " ".join(error_in_words(trained(mixes=8)))


@pytest.mark.parametrize("options", [{"studies": 3}, {"mixes": 5, "ages": (28,)}, {"folds": 0}])
def test_every_figure_on_offer_can_be_made(options):
    model = trained("elm", **options)
    for offer in model_offers(model) + comparison_offers([model], compare([model])):
        figure = offer.make(max(len(offer.variants) - 1, 0))
        if isinstance(figure, Chart):
            assert figure.marks
        else:
            assert all(len(row) == len(figure.headers) for row in figure.rows)
