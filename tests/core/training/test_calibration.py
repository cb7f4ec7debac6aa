import numpy as np
import pytest

from core.training.calibration import Calibration, held_out_chances
from core.training.distribution import LEVELS
from core.training.estimates import HeldOut
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from tests import made_up

LAWS = {
    "log-normal": lambda value, rng: value * np.exp(0.3 * rng.normal(size=len(value))),
    "even": lambda value, rng: value + 0.25 * rng.normal(size=len(value)),
    "outliers": lambda value, rng: value * np.exp(0.1 * rng.standard_t(3, len(value))),
    "negative": lambda value, rng: value + 4 * rng.normal(size=len(value)),
}


def held_out(count=400, law="log-normal", seed=0, known=True, **changes):
    rng, rows = np.random.default_rng(seed), np.arange(count)
    value = np.exp(rng.uniform(0.3, 3, count))
    return HeldOut(
        value=value,
        spread=np.full(count, np.nan),
        distance=rng.uniform(0, 0.2, count),
        known=np.full(count, known),
        rows=rows,
        measured=LAWS[law](value, rng),
        mix=rows,
        fold=rows % 5,
        repeat=0 * rows,
    ).replace(**changes)


def learn(mixes, studies=None, study=None):
    return Calibration.learn(mixes.measured, mixes, studies, study)


def coverage(distribution, measured, level=0.9):
    lower, upper = distribution.interval(level)
    return np.mean((lower <= measured) & (measured <= upper))


def width(calibration, estimates):
    return np.median(np.diff(calibration.distribution(estimates).interval(), axis=0))


@pytest.mark.parametrize("law", LAWS)
def test_intervals_hold_at_every_level_for_low_results_and_high(law):
    calibration, fresh = learn(held_out(1000, law)), held_out(6000, law, seed=1)
    for part in (fresh.take(fresh.value < 5), fresh.take(fresh.value >= 5)):
        for level in LEVELS:
            assert coverage(calibration.distribution(part), part.measured, level) == pytest.approx(level, abs=0.035)


def test_a_models_own_spread_is_rescaled_but_keeps_its_pattern():
    def uneven(seed):
        rows, rng = held_out(2000, seed=seed), np.random.default_rng(seed + 9)
        deviation = rows.value * np.where(rows.rows % 2, 0.03, 0.2)
        return rows.replace(spread=deviation / 3, measured=rows.value + deviation * rng.normal(size=2000))

    calibration, fresh = learn(uneven(0)), uneven(1)
    for part in (fresh.take(fresh.rows % 2 == 0), fresh.take(fresh.rows % 2 == 1)):
        assert coverage(calibration.distribution(part), part.measured) == pytest.approx(0.9, abs=0.03)


def test_a_model_without_a_spread_is_less_sure_far_from_the_data():
    near = held_out()
    assert width(learn(near), near.replace(distance=near.distance + 2)) > 2 * width(learn(near), near)


def test_a_new_laboratory_has_its_own_calibration_and_is_never_the_surer():
    home, away = held_out(law="outliers"), held_out(known=False, seed=1)
    assert coverage(learn(home, away).distribution(away), away.measured) == pytest.approx(0.9, abs=0.03)
    assert coverage(learn(home, away).distribution(home), home.measured) == pytest.approx(0.9, abs=0.03)
    lucky = home.replace(known=~home.known, measured=home.value * 1.001)
    for calibration in (learn(home, lucky), learn(home)):
        assert width(calibration, lucky) > width(calibration, home)


def test_too_few_mixes_or_studies_are_labelled_uncalibrated():
    home, away = held_out(), held_out(known=False)
    assert learn(held_out(20)).known.calibrated
    assert not learn(held_out(57, mix=np.arange(57) // 3)).known.calibrated
    assert learn(home, away, np.arange(400) % 5).new.calibrated
    assert not learn(home, away, np.arange(400) % 3).new.calibrated
    assert not learn(home).new.calibrated


def test_six_mixes_give_intervals_that_hold_on_average():
    fresh = held_out(seed=999)
    shares = [coverage(learn(held_out(6, seed=seed)).distribution(fresh), fresh.measured) for seed in range(60)]
    assert 0.85 < np.mean(shares) < 0.95


def test_a_positive_result_has_no_negative_quantile_or_sample():
    rows = held_out(law="even")
    distribution = learn(rows).distribution(rows.replace(distance=rows.distance + 50))
    assert distribution.quantile(1e-6).min() > 0
    samples = distribution.sample(np.random.default_rng(0), 100)
    assert samples.min() > 0
    assert np.isfinite(samples).all()
    assert distribution.below(0.0).max() == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("law", LAWS)
def test_quantiles_chances_and_samples_tell_one_story(law):
    distribution = learn(held_out(law=law)).distribution(held_out(5))
    assert distribution.quantile(0.5) == pytest.approx(distribution.value)
    for chance in (0.1, 0.75, 0.99):
        assert distribution.below(distribution.quantile(chance)) == pytest.approx(chance)
    samples = distribution.sample(np.random.default_rng(0), 4000)
    assert np.mean(samples < distribution.quantile(0.9)) == pytest.approx(0.9, abs=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [5, 50])
def test_perfect_predictions_and_zeros_still_give_intervals(count):
    rows = held_out(count)
    value = np.where(rows.rows % 4, 0, rows.value)
    for odd in (rows.replace(measured=rows.value), rows.replace(value=value, measured=value.round())):
        lower, upper = learn(odd).distribution(odd).interval()
        assert (lower >= 0).all()
        assert (upper > odd.value).all()
        assert np.isfinite(upper).all()


def test_a_fold_is_scored_without_its_own_errors():
    rows = held_out()
    wild = rows.replace(measured=np.where(rows.fold == 0, rows.value * 4, rows.measured))
    chances = held_out_chances(wild.measured, wild, None, studies=False)
    assert chances[wild.fold == 0].min() > 0.95
    assert coverage(learn(wild).distribution(wild), wild.measured) > 0.85


def test_eight_mixes_at_three_ages_give_useful_intervals():
    shares, widths = [], []
    for seed in range(5):
        whole = made_up.table(mixes=60, seed=seed)
        new = whole.take(whole.rows >= 24)
        model = train(TrainingData(whole.take(whole.rows < 24)), [TrainingPlan(model="auto")])[0]
        distribution = model.distribution(new.X)
        assert model.calibration.is_borrowed
        lower, upper = distribution.interval()
        shares.append(coverage(distribution, new.y))
        widths.append(np.median(upper / lower))
    assert np.mean(shares) > 0.85
    assert np.median(widths) < 2.2
