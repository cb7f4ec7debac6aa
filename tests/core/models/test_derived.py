import numpy as np
import pytest

from core.data.columns import ColumnSpec
from core.models.inputs.derived import Recipe, concrete_terms, proportion_terms, softened
from core.models.inputs.textbook import effects
from tests import made_up

MIX = np.array([[280.0, 80, 40, 160, 700, 1100, 56]])


def columns(**units):
    return [ColumnSpec(header=meaning, meaning=meaning, unit=unit) for meaning, unit in units.items()]


def values(terms, X=MIX):
    return {term.name: term.evaluate(X)[0] for term in terms}


def expected_log(inputs, target, row):
    known = effects(inputs, ColumnSpec(header="Result", meaning=target))
    return sum(effect.slope * effect.term.evaluate(np.array([row], dtype=float))[0] for effect in known)


def test_proportions_are_worked_out_from_masses():
    found = values(concrete_terms(MIX, made_up.SPECS) + proportion_terms(made_up.SPECS))
    assert found["Binder content"] == 400
    assert found["Water/binder"] == pytest.approx(0.4)
    assert found["Fly ash (kg/m3) / binder"] == pytest.approx(0.2)
    assert found["log Age (days)"] == pytest.approx(np.log(56))
    assert found["Effective water/binder"] == pytest.approx(160 / (280 + 0.4 * 80 + 0.6 * 40))
    assert found["Sand ratio"] == pytest.approx(700 / 1800)


@pytest.mark.parametrize(
    ("inputs", "row"),
    [
        (columns(cement="kg/m3", slag="kg/m3", water="kg/m3"), [300, 100, 180]),
        (columns(cement="lb/yd3", slag="kg/m3", water="kg/m3"), [300 / 0.5932764, 100, 180]),
        (columns(cement="kg", slag="g", water="kg"), [3, 1000, 1.8]),
        (columns(binder="kg/m3", slag="kg/m3", water="kg/m3"), [400, 100, 180]),
        (columns(binder="kg/m3", cement="kg/m3", slag="%", water="kg/m3"), [400, 300, 25, 180]),
        (columns(slag="%", water_binder_ratio=None), [25, 0.45]),
    ],
)
def test_one_mix_reads_the_same_however_it_is_written(inputs, row):
    recipe, X = Recipe(inputs), np.array([row], dtype=float)
    assert recipe.share("slag").evaluate(X) == pytest.approx(0.25)
    assert recipe.water_binder.evaluate(X) == pytest.approx(0.45)


def test_softening_bends_amounts_but_not_numbers_that_go_negative():
    inputs = [ColumnSpec(header="Dose"), ColumnSpec(header="Temperature")]
    X = np.array([[0.0, -5], [10, 5], [30, 20]])
    assert values(softened(concrete_terms(X, inputs), X), X) == pytest.approx(
        {"log Dose": np.log(10), "Temperature": -5}
    )


@pytest.mark.parametrize(
    ("target", "sign"), [("charge_passed", -1), ("surface_resistivity", 1), ("compressive_strength", 1)]
)
def test_the_textbook_knows_that_less_water_more_silica_fume_and_more_time_are_better(target, sign):
    inputs = columns(water_binder_ratio=None, silica_fume="%", age="d")
    usual = expected_log(inputs, target, [0.5, 0, 28])
    for better in ([0.4, 0, 28], [0.5, 8, 28], [0.5, 0, 90]):
        assert sign * (expected_log(inputs, target, better) - usual) > 0.05


def test_the_textbook_lets_fly_ash_work_late_in_any_unit_of_time():
    def ageing(fly_ash, unit, per_day):
        inputs = columns(fly_ash="%", age=unit)
        late, early = (expected_log(inputs, "migration_coefficient", [fly_ash, t * per_day]) for t in (365, 28))
        return (early - late) / np.log(365 / 28)

    assert ageing(25, "d", 1) - ageing(0, "d", 1) == pytest.approx(0.4 * 25 / 50, abs=0.005)
    assert ageing(25, "h", 24) == pytest.approx(ageing(25, "d", 1))


def test_the_textbook_is_silent_on_a_result_that_it_does_not_know():
    assert effects(made_up.SPECS, ColumnSpec(header="Shrinkage")) == []
