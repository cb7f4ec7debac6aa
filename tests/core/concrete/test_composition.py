import numpy as np
import pytest

from core.concrete.columns import ColumnSpec
from core.concrete.composition import Assumption, Composition
from core.concrete.derived_columns import DerivedColumns

KG = "kg/m3"


def columns(**units):
    return [ColumnSpec(header=meaning, meaning=meaning, unit=unit) for meaning, unit in units.items()]


def resolved(inputs, *rows):
    X = np.array(rows, dtype=float)
    return Composition(inputs, X), X


def masses_by_meaning(composition, X):
    return dict(zip((each.meaning for each in composition.ingredients), composition.masses(X)[0], strict=True))


WITH_MASSES = [
    (columns(cement=KG, fly_ash=KG, water=KG), [300, 100, 160]),
    (columns(cement=KG, fly_ash="%", water=KG), [300, 25, 160]),
    (columns(cement=KG, fly_ash="fraction", water_binder_ratio=None), [300, 0.25, 0.4]),
    (columns(cement="lb/yd3", fly_ash=KG, water="l/m3"), [300 / 0.5932764, 100, 160]),
    (columns(cement=KG, fly_ash=KG, water_cement_ratio=None), [300, 100, 160 / 300]),
    (columns(binder=KG, fly_ash=KG, water=KG), [400, 100, 160]),
    (columns(binder=KG, fly_ash="%", water_binder_ratio=None), [400, 25, 0.4]),
    (columns(binder=KG, cement="%", fly_ash="%", water=KG), [400, 75, 25, 160]),
    (columns(binder=KG, cement=KG, fly_ash="%", water=KG), [400, 300, 25, 160]),
    (columns(fly_ash="%", water=KG, water_binder_ratio=None), [25, 160, 0.4]),
]
WITHOUT_MASSES = [
    (columns(cement="kg", fly_ash="g", water="kg"), [3, 1000, 1.6]),
    (columns(fly_ash="%", water_binder_ratio=None), [25, 0.4]),
]


@pytest.mark.parametrize(("inputs", "row"), WITH_MASSES)
def test_shares_masses_and_ratios_give_the_same_masses(inputs, row):
    assert masses_by_meaning(*resolved(inputs, row)) == pytest.approx({"cement": 300, "fly_ash": 100, "water": 160})


@pytest.mark.parametrize(("inputs", "row"), WITH_MASSES + WITHOUT_MASSES)
def test_shares_masses_and_ratios_give_the_same_proportions(inputs, row):
    composition, X = resolved(inputs, row)
    assert composition.water_binder.evaluate(X) == pytest.approx(0.4)
    assert composition.share(composition.having("fly_ash")).evaluate(X) == pytest.approx(0.25)


def test_silica_fume_on_the_cement_and_a_dose_on_the_binder():
    inputs = columns(binder=KG, slag="%", silica_fume_cement_ratio=None, superplasticiser="%")
    masses = masses_by_meaning(*resolved(inputs, [440, 25, 0.1, 1]))
    assert masses == pytest.approx({"cement": 300, "slag": 110, "silica_fume": 30, "superplasticiser": 4.4})


def test_a_table_of_shares_needs_its_binder_content():
    inputs, row = WITHOUT_MASSES[1]
    composition, X = resolved(inputs, row)
    assert composition.needs_binder
    assert np.isnan(composition.masses(X)).all()
    assert Composition(inputs, X, binder_content=400).masses(X)[0] == pytest.approx([300, 100, 160])


def test_it_says_what_it_assumed():
    composition, _ = resolved(*WITH_MASSES[1])
    assert composition.assumptions == {Assumption.SHARES_ARE_OF_WHOLE_BINDER}


class TestWaterBinderBesideTheMasses:
    INPUTS = columns(cement=KG, fly_ash="%", water=KG, water_cement_ratio=None)
    X = np.array([[300, 25, 160, 0.4], [360, 10, 180, 0.45], [350, 0, 175, 0.5]], dtype=float)

    def settled(self, row, changed):
        derived = DerivedColumns.learn(Composition(self.INPUTS, self.X), self.X)
        return derived.settle(np.array([row], dtype=float), changed)[0]

    def test_more_water_raises_the_ratio(self):
        assert self.settled([300, 25, 200, 0.4], changed=2) == pytest.approx([300, 25, 200, 0.5])

    def test_more_of_an_addition_lowers_the_ratio(self):
        assert self.settled([300, 40, 160, 0.4], changed=1) == pytest.approx([300, 40, 160, 0.32])

    def test_a_higher_ratio_adds_water(self):
        assert self.settled([300, 25, 160, 0.45], changed=3) == pytest.approx([300, 25, 180, 0.45])
