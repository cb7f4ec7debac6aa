import numpy as np
import pytest

from core.concrete.composition import Composition
from core.concrete.factors import Factors
from core.concrete.materials import usual_figures
from tests import made_up

TABLE = made_up.table()
FACTORS = Factors(Composition(TABLE.inputs, TABLE.X), TABLE.X)


def litres(X):
    composition = Composition(TABLE.inputs, X)
    gravities = [usual_figures(each.meaning)["specific_gravity"] for each in composition.ingredients]
    return composition.masses(X) @ (1 / np.array(gravities))


def test_a_mix_comes_back_from_its_own_factors():
    assert FACTORS.mixes(TABLE.X, FACTORS.values(TABLE.X)) == pytest.approx(TABLE.X)


@pytest.mark.parametrize("factor", FACTORS.varied)
def test_moving_one_factor_keeps_the_yield_and_gives_a_mix_that_can_be_made(factor):
    values = FACTORS.values(TABLE.X)
    moved = values.copy()
    moved[:, factor] = values[:, factor].max()
    X = FACTORS.mixes(TABLE.X, moved, held=factor)
    assert (X >= 0).all()
    assert litres(X) == pytest.approx(litres(TABLE.X))
    assert FACTORS.values(X)[:, factor] == pytest.approx(moved[:, factor])


def test_more_binder_keeps_the_water_binder_ratio_and_takes_the_place_of_aggregate():
    values = FACTORS.values(TABLE.X)
    values[:, 0] += 50
    X = FACTORS.mixes(TABLE.X, values)
    assert X[:, 3] / X[:, :3].sum(axis=1) == pytest.approx(TABLE.X[:, 3] / TABLE.X[:, :3].sum(axis=1))
    assert (X[:, 4:6] < TABLE.X[:, 4:6]).all()
