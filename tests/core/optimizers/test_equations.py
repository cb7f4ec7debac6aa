"""The papers' equations, against values worked separately."""

import math

import numpy as np
import pytest
from scipy import stats

from core.optimizers import chaos, firefly, whale
from core.optimizers.base import Box
from core.optimizers.functions import FUNCTIONS
from core.optimizers.registry import OPTIMIZERS


def optimizer(name, preset="recommended", **settings):
    family = OPTIMIZERS[name].load()
    return family(family.Settings.parse(settings, preset), preset)


def test_whale_moves():
    whales, prey = np.array([[1.0, 4.0]]), np.array([2.0, -1.0])
    # D = |1.5 (2, -1) - (1, 4)| = (2, 5.5)
    assert whale.encircle(whales, prey, prey, 0.5, 1.5)[0] == pytest.approx([1.0, -3.75])
    # D' = (1, 5), and e^0.5 cos(pi) = -1.648721
    assert whale.spiral(whales, prey, prey, 1.0, 0.5)[0] == pytest.approx([0.351279, -9.243606], abs=1e-6)


def test_adaptive_weight_and_threshold():
    weight = whale.adaptive_weight(np.array([3.0, -1.0]), np.array([1.0, 1.0]), np.array([20.0, 20.0]), 4, 1e-4, 1e-4)
    assert weight == pytest.approx([7e-4, 3e-4])
    assert whale.restart_threshold(np.array([1.0, 2.0, 9.0, np.inf])) == pytest.approx(3 / 8)


def test_the_published_mutation_changes_each_dimension_of_the_best_in_turn():
    batches = []

    def recording(positions):
        batches.append(positions.copy())
        return np.zeros(len(positions))

    search = optimizer("mwoa", "published", population=3, generations=1)
    *_, last = search.search(recording, Box(-np.ones(8), np.ones(8)), np.random.default_rng(0))
    changed = batches[2] != last.best
    assert changed.sum(axis=0).tolist() == changed.sum(axis=1).tolist() == [1] * 8
    assert last.evaluations == 3 + 3 + 8


def test_the_printed_weight_flatters_only_a_centred_function():
    sphere = FUNCTIONS["sphere"]

    def best(preset, shifted):
        search = optimizer("mwoa", preset).search(
            sphere.objective(10, shifted=shifted), sphere.box(10), np.random.default_rng(0)
        )
        return list(search)[-1].score

    assert best("published", shifted=False) < 1e-50
    assert best("recommended", shifted=True) < 0.1 < best("published", shifted=True)


def test_maps():
    assert chaos.tent(np.array([0.2, 0.9])) == pytest.approx([0.4, 0.2], abs=1e-3)
    assert chaos.logistic(np.array([0.2])) == pytest.approx([0.64])
    assert chaos.gauss(np.array([0.3])) == pytest.approx([1 / 3])


def test_the_tent_map_stays_spread_over_ten_thousand_values():
    values = chaos.orbit(chaos.tent, np.array([0.25]), 10_000, np.random.default_rng(0))[:, 0]
    assert len(set(values)) == 10_000
    assert np.histogram(values, 10, (0, 1))[0] == pytest.approx([1000] * 10, rel=0.15)


@pytest.mark.parametrize("step", [chaos.gauss, chaos.logistic])
def test_a_map_that_dies_starts_again(step):
    values = chaos.orbit(step, np.array([0.5, 0.0]), 200, np.random.default_rng(0))
    assert ((values > 0) & (values < 1)).all()
    assert (values[100:].std(axis=0) > 0.2).all()


def test_levy_steps_follow_mantegna():
    rng = np.random.default_rng(0)
    assert chaos.levy_scale(1.5) == pytest.approx(0.696575, abs=1e-6)
    plain = rng.normal(0, 0.696575, 20_000) / np.abs(rng.normal(size=20_000)) ** (1 / 1.5)
    assert stats.ks_2samp(chaos.levy_steps(1.5, (20_000,), rng), plain).statistic < 0.02


def test_attraction():
    squared = firefly.squared_distances(np.array([[0.0, 0.0], [0.3, 0.4]]))
    # r² = 0.25, and e^(-1.2 r²) = 0.740818
    assert firefly.attraction(squared, 2, 1.2)[0] == pytest.approx([2, 1.481636], abs=1e-6)
    assert firefly.chaotic_attraction(squared, 2, 1.2, 0.5)[0] == pytest.approx([0.5, 0.888773], abs=1e-6)


def test_one_matrix_product_equals_moving_each_firefly_in_turn():
    rng = np.random.default_rng(0)
    positions, beta = rng.random((6, 3)), np.tril(2 * rng.random((6, 6)), -1)
    moved = positions.copy()
    for i in range(6):
        for j in reversed(range(i)):
            moved[i] += beta[i, j] * (positions[j] - moved[i])
    assert firefly.fly(positions, beta) == pytest.approx(moved)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sphere", 4.25),
        ("rastrigin", 24.25),
        ("ackley", 20 + math.e - 20 * math.exp(-0.2 * math.sqrt(2.125)) - 1),
        ("griewank", 4.25 / 4000 + 1 - math.cos(0.5) * math.cos(math.sqrt(2))),
        ("rosenbrock", 306.5),
    ],
)
def test_functions_and_their_shifted_minimum(name, expected):
    function = FUNCTIONS[name]
    assert function.objective(2, shifted=False)(np.array([[0.5, 2.0]])) == pytest.approx([expected])
    least = function.shift(50) + (name == "rosenbrock")
    assert function.objective(50, shifted=True)(least[None]) == pytest.approx([0], abs=1e-20)
    assert 0.2 * function.reach < np.abs(least).mean() < np.abs(least).max() < function.reach


def test_published_settings_are_the_papers():
    fly, pod = optimizer("cfa", "published").settings, optimizer("mwoa", "published").settings
    assert (fly.population, fly.generations, fly.gamma, fly.beta0, fly.levy_index) == (100, 1000, 1.2, 2, 1.5)
    assert (pod.population, pod.generations, pod.spiral, pod.d1, pod.d2) == (30, 100, 1, 1e-4, 1e-4)
