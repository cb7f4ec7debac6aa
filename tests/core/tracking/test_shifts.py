import numpy as np
import pytest

from core.tracking.shifts import Misses, find_alarms
from tests.benchmarks import tracking as simulation

QUIET = [0.05, -0.08, 0.02, -0.03, 0.1, -0.06]


def misses(log_ratios, recipes=None, learnt=35):
    size = len(log_ratios)
    recipes = np.arange(size) if recipes is None else np.array(recipes)
    return Misses(np.array(log_ratios, dtype=float), np.full(size, 0.11), np.full(size, learnt), recipes)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_shift_is_dated_from_its_first_mix(sign):
    (alarm,) = find_alarms(misses(QUIET + [sign * 0.27] * 5))
    assert alarm == (6, 7, None, sign)


def test_one_wild_mix_is_no_shift():
    assert find_alarms(misses([*QUIET, 2.3, *QUIET])) == []


def test_a_laboratory_that_scatters_more_than_its_model_expected_needs_more_evidence():
    run = [0.0, 0.25, 0.25]
    assert find_alarms(misses(QUIET * 4 + run))
    assert not find_alarms(misses([0.2, -0.2] * 12 + run))


def test_a_shift_is_over_once_results_have_come_back():
    (alarm,) = find_alarms(misses([0.3] * 4 + QUIET * 2))
    assert alarm.end == 4


def test_one_ordinary_mix_does_not_end_a_shift():
    (alarm,) = find_alarms(misses([0.3] * 4 + [0.0]))
    assert alarm.end is None


def test_castings_of_one_recipe_count_for_less_than_different_mixes():
    run = [0.19] * 4
    assert find_alarms(misses(run))
    assert not find_alarms(misses(run, recipes=[0] * 4))


def test_a_model_of_few_mixes_may_be_off_for_all_of_them():
    assert not find_alarms(misses([0.19] * 4, learnt=3))


def test_simulated_years_raise_few_false_alarms_and_find_a_shift_soon(tmp_path):
    """A small sample of the benchmark, with the quickest model, so the bounds leave room for chance."""
    runs = []
    for seed in range(8):
        state = simulation.laboratory(tmp_path, seed, model="empirical", every_test=False)
        runs.append(simulation.simulate(state, tmp_path, seed, years=1))
    delays = np.concatenate([found[ratio] for _, found in runs for ratio in (1.3, 0.7)])
    assert np.mean([alarms for alarms, _ in runs]) <= 1.5 * simulation.WEEKS / 100
    assert np.mean(delays <= 4) >= 0.85
    assert np.median(delays) <= 3
