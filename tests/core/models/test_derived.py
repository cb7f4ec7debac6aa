import numpy as np
import pytest

from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition
from core.models.inputs.derived import concrete_terms, proportion_terms, softened
from core.models.inputs.textbook import effects
from tests import made_up

MIX = np.array([[280.0, 80, 40, 160, 700, 1100, 56]])


def columns(**units):
    return [ColumnSpec(header=meaning, meaning=meaning, unit=unit) for meaning, unit in units.items()]


def values(terms, X=MIX):
    return {term.name: term.evaluate(X)[0] for term in terms}


def expected_log(inputs, target, row):
    X = np.array([row], dtype=float)
    known = effects(Composition(inputs, X), X, ColumnSpec(header="Result", meaning=target))
    return sum(effect.slope * effect.term.evaluate(X)[0] for effect in known)


def test_proportions_are_worked_out_from_masses():
    composition = Composition(made_up.SPECS, MIX)
    found = values(concrete_terms(composition, MIX) + proportion_terms(composition))
    assert found["Binder content"] == 400
    assert found["Water/binder"] == pytest.approx(0.4)
    assert found["Fly ash (kg/m3) / binder"] == pytest.approx(0.2)
    assert found["log Age (days)"] == pytest.approx(np.log(56))
    assert found["Effective water/binder"] == pytest.approx(160 / (280 + 0.4 * 80 + 0.6 * 40))
    assert found["Sand ratio"] == pytest.approx(700 / 1800)


def test_softening_bends_amounts_but_not_numbers_that_go_negative():
    inputs = [ColumnSpec(header="Dose"), ColumnSpec(header="Temperature")]
    X = np.array([[0.0, -5], [10, 5], [30, 20]])
    assert values(softened(concrete_terms(Composition(inputs, X), X), X), X) == pytest.approx(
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
    assert effects(Composition(made_up.SPECS, MIX), MIX, ColumnSpec(header="Shrinkage")) == []
