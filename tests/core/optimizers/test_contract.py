"""What every optimiser promises."""

import numpy as np
import pytest

from core.optimizers.base import Box
from core.optimizers.registry import OPTIMIZERS

BOX = Box(np.array([-3.0, 10.0, -1e3, 2.0]), np.array([5.0, 10.5, -900.0, 2.0]))
GOAL = np.array([3.0, 10.1, -930.0, 2.0])


def bowl(positions):
    return (((positions - GOAL) / [8, 0.5, 100, 1]) ** 2).sum(axis=1)


@pytest.fixture(params=[(name, preset) for name in OPTIMIZERS for preset in ("recommended", "published")], ids="-".join)
def make(request):
    name, preset = request.param
    family = OPTIMIZERS[name].load()

    def optimizer(population=12, generations=15, **others):
        settings = {"population": population, "generations": generations} | others
        return family(family.Settings.parse(settings, preset), preset)

    return optimizer


def run(optimizer, objective=bowl, seed=0, box=BOX):
    return list(optimizer.search(objective, box, np.random.default_rng(seed)))


@pytest.mark.parametrize("population", [2, 7, 12])
def test_stays_in_bounds_counts_its_work_and_keeps_the_best(make, population):
    tried = []

    def recording(positions):
        tried.append(positions.copy())
        return bowl(positions)

    optimizer = make(population)
    history, tried = run(optimizer, recording), np.vstack(tried)
    assert ((tried >= BOX.lower) & (tried <= BOX.upper)).all()
    assert [generation.number for generation in history] == list(range(16))
    assert history[-1].evaluations == len(tried) >= population + 15 * optimizer.evaluations_per_generation(4)
    for generation in history:
        assert generation.score == bowl(generation.best[None])[0] == bowl(tried[: generation.evaluations]).min()


@pytest.mark.parametrize("evaluations", [30, 101, 400])
def test_a_budget_of_evaluations_is_spent_exactly(make, evaluations):
    counts = []

    def counting(positions):
        counts.append(len(positions))
        return bowl(positions)

    history = run(make(evaluations=evaluations), counting)
    assert history[-1].evaluations == sum(counts) == evaluations


def test_a_known_good_start_is_tried_first_and_never_lost(make):
    good = run(make(30, 60))[-1].best
    history = run(make(3, 2), box=Box(BOX.lower, BOX.upper, start=good))
    assert history[0].score == pytest.approx(bowl(good[None])[0], abs=1e-9)
    assert history[-1].score <= history[0].score


def test_repeats_with_a_seed_and_differs_without(make):
    first, again, other = (run(make(), seed=seed)[-1].best for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_improves_on_its_start(make):
    histories = [run(make(20, 60), seed=seed) for seed in range(3)]
    assert sum(history[-1].score for history in histories) < 0.7 * sum(history[0].score for history in histories)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("value", "score"), [(1.0, 1.0), (0.0, 0.0), (np.nan, np.inf), (np.inf, np.inf)])
def test_survives_an_objective_that_never_changes(make, value, score):
    last = run(make(), lambda positions: np.full(len(positions), value))[-1]
    assert last.score == score
    assert ((last.best >= BOX.lower) & (last.best <= BOX.upper)).all()


@pytest.mark.filterwarnings("error")
def test_negative_scores_count_and_nan_never_wins(make):
    last = run(make(), lambda positions: np.where(positions[:, 0] < 0, np.nan, bowl(positions) - 50))[-1]
    assert -50 <= last.score < -49
    assert last.best[0] >= 0


def test_searches_a_single_dimension(make):
    last = run(make(), lambda positions: (positions[:, 0] - 0.3) ** 2, box=Box(np.zeros(1), np.ones(1)))[-1]
    assert last.best == pytest.approx([0.3], abs=0.05)
