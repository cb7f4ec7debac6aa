from functools import cache

import numpy as np
import pytest
from scipy.linalg import solve_banded

from core.prediction.what_if import typical_mix
from core.service_life import fib, summary
from core.service_life.assessment import assess, typed_mixes
from core.service_life.inputs import Case, Entry, LifeInputs
from tests.lives import CONCRETE, MONTHS, SITE, coefficient_model
from tests.trained import trained

FLY_ASH_MIX = {"Cement (kg/m3)": 305.0, "Fly ash (kg/m3)": 90.0, "Slag (kg/m3)": 20.0}


def by_fib(site=(), **concrete):
    return assess(LifeInputs(fib=Case(structure=SITE | dict(site), concretes=(Entry(values=CONCRETE | concrete),))))


def by_life365(site=(), **concrete):
    structure = {"zone": "spray", "cover": 60, "temperature": MONTHS} | dict(site)
    return assess(LifeInputs(method="life365", life365=Case(structure=structure, concretes=(Entry(values=concrete),))))


def result(assessment):
    assert assessment.results, summary.obstacles(assessment)
    return assessment.results[0][2]


@cache
def worked_example():
    return by_fib()


def test_fib_at_the_means():
    found = worked_example()
    means = fib.at_means(found.structure.settings, found.candidates[0].review.settings, 1.9)
    assert means.apparent_coefficient(50)[0] == pytest.approx(1.835187, rel=1e-4)
    assert means.chloride(55, 50)[0] == pytest.approx(0.101933, rel=1e-4)


def test_fib_by_sampling():
    outcome = result(worked_example()).outcome
    assert outcome.probability == pytest.approx(0.10, abs=0.003)
    assert outcome.reliability == pytest.approx(1.28, abs=0.015)
    assert outcome.calculated_cover == pytest.approx(55.6, abs=0.3)
    assert outcome.life == pytest.approx(48, abs=1)


def test_fib_with_plain_cement():
    found = result(by_fib(binder="cem1", coefficient="10"))
    assert found.outcome.reliability == pytest.approx(-0.60, abs=0.015)
    assert found.outcome.calculated_cover == pytest.approx(130, abs=1)
    assert found.outcome.life == pytest.approx(3.6, abs=0.1)
    assert found.cautious is None


@pytest.mark.parametrize(("ageing", "years"), [(0.30, 28.5), (0.45, 143), (0.60, 2410)])
def test_the_ageing_exponent_outweighs_everything(ageing, years):
    site = {"zone": "submerged", "cover": 50, "temperature": 19.85, "initial": 0}
    assert result(by_fib(site, coefficient="5", ageing=ageing)).outcome.typical_start == pytest.approx(years, rel=0.003)


def test_the_solved_times_and_covers_agree_with_the_equation_itself():
    found = by_fib({"initial": 0.35, "surface": 1.2, "cover": 25})
    site, outcome = found.structure.settings, result(found).outcome
    draws = fib._draw(site, found.candidates[0].review.settings, result(found).coefficient)
    for years in (2, 50):
        failed = draws.chloride(25 + draws.cover_error, years) >= draws.critical
        assert outcome.probability_by(np.array(years)) == pytest.approx(failed.mean(), abs=1e-3)
    assert outcome.probability_with(np.array(25)) == pytest.approx(outcome.probability)


def test_the_result_for_030_stands_beside_the_chosen_one():
    chosen, other = result(worked_example()), by_fib(binder="other")
    assert chosen.cautious.life == result(other).outcome.life < chosen.outcome.life
    assert "0.30" in summary.verdict(chosen).detail
    assert "takes an ageing exponent of 0.30" in summary.cautions(other)[0]


@pytest.mark.parametrize("blank", ["zone", "temperature", "surface", "cover", "test", "age", "coefficient"])
def test_there_is_no_result_until_the_user_has_said(blank):
    site, concrete = ({name: value for name, value in each.items() if name != blank} for each in (SITE, CONCRETE))
    found = assess(LifeInputs(fib=Case(structure=site, concretes=(Entry(values=concrete),))))
    assert not found.results
    assert found.structure.missing + found.candidates[0].review.missing == (blank,)


def test_cover_is_never_below_the_code_minimum_and_life_is_capped():
    found = by_fib({"code_minimum": 50, "zone": "submerged"}, coefficient="0.3", binder="fly-ash")
    outcome = result(found).outcome
    assert outcome.calculated_cover < 30
    assert (outcome.minimum_cover, outcome.nominal_cover) == (50, 60)
    assert summary.verdict(result(found)).answer == "Over 150 years"
    assert "less than the code minimum" in summary.cautions(found)[0]


@pytest.mark.parametrize(
    ("site", "concrete", "field", "words"),
    [
        ({"cover": -5}, {}, "cover", "greater than 0"),
        ({"temperature": 283}, {}, "temperature", "50"),
        ({"initial": 0.7}, {}, "initial", "below the critical"),
        ({"critical_low": 3}, {}, "critical_low", "below the most"),
        ({"critical_sd": 2}, {}, "critical_sd", "must be under"),
        ({}, {"test": "charge"}, "test", "not converted"),
        ({}, {"test": "steady-state"}, "test", "non-steady-state"),
        ({}, {"test": "bulk"}, "test", "Life-365"),
        ({}, {"coefficient": "1.9e-6"}, "coefficient", "too small"),
        ({}, {"coefficient": "1\t4.2\n2\t4.4"}, "coefficient", "one column"),
        ({}, {"coefficient": "2300"}, "coefficient", "charge"),
        ({}, {"coefficient": "<0.5 1.9"}, "coefficient", "not a number"),
    ],
)
def test_impossible_input_names_its_field(site, concrete, field, words):
    found = by_fib(site, **concrete)
    fault = found.structure.fault or found.candidates[0].review.fault
    assert not found.results
    assert fault.field == field
    assert words in str(fault)


def test_replicates_carry_their_scatter_but_never_less_than_the_models_own():
    close, wide = (result(by_fib(coefficient=text)) for text in ("1,8; 1,9; 2,0", "1.2, 1.9, 2.6"))
    assert close.coefficient.samples.std() == pytest.approx(0.38, rel=0.01)
    assert wide.coefficient.samples.std() == pytest.approx(0.7 * (4 / 3) ** 0.5, rel=0.05)
    assert wide.coefficient.samples.min() > 0


@pytest.mark.parametrize(
    ("mix", "site", "coefficient", "decay", "years"),
    [
        ({"water_binder": 0.31, "fly_ash": 16, "silica_fume": 6}, {}, 1.79493, 0.328, 72.5),
        ({"water_binder": 0.36, "fly_ash": 15}, {}, 6.36796, 0.32, 19.58),
        ({"water_binder": 0.42}, {"surface": 0.8, "build_up": 7.4}, 8.87156, 0.20, 9.42),
    ],
)
def test_life365(mix, site, coefficient, decay, years):
    outcome = result(by_life365(site, test="proportions", **mix)).outcome
    assert (outcome.coefficient, outcome.exponent) == pytest.approx((coefficient, decay), rel=1e-5)
    assert outcome.typical_start == pytest.approx(years, rel=0.03)


def test_life365_agrees_with_stepping_ficks_law():
    outcome = result(by_life365(test="d28", coefficient="3", fly_ash=15)).outcome
    chloride, step, warmth = np.zeros(201), 1 / 48, np.array(MONTHS.split(), dtype=float) + 273.15
    for place in range(40 * 48):
        age = min((place + 0.5) * step + 28 / 365, 25)
        rate = 3 * 31.536 * (28 / 365 / age) ** 0.32 * np.exp(35000 / 8.314 * (1 / 293 - 1 / warmth[place // 4 % 12]))
        bands = np.array([-1, 2, -1])[:, None] * np.full(201, rate * step) + [[0], [1], [0]]
        bands[1, 0], bands[0, 1], bands[2, -2], chloride[0] = 1, 0, 2 * bands[2, -2], min((place + 1) * step / 10, 1)
        chloride = solve_banded((1, 1), bands, chloride)
    assert outcome.profile(np.arange(100.0), 40).typical == pytest.approx(chloride[:100], abs=1e-3)


def test_a_measured_da_is_converted_and_is_refused_without_its_times():
    ages = np.linspace(28, 393, 100_001)
    measured = f"{6.36796 * np.mean((28 / ages) ** 0.32):.5f}"
    converted = result(by_life365(test="bulk", coefficient=measured, age=28, exposure=365, fly_ash=15)).outcome
    assert converted.coefficient == pytest.approx(6.36796, rel=1e-4)
    mistaken = result(by_life365(test="d28", coefficient=measured, fly_ash=15)).outcome
    assert (converted.typical_start, mistaken.typical_start) == pytest.approx((19.6, 35), rel=0.03)
    assert by_life365(test="bulk", coefficient=measured).candidates[0].review.missing == ("age", "exposure")


def test_a_coefficient_measured_in_the_cold_is_corrected_upwards():
    usual, cold = (
        result(by_life365(test="bulk", coefficient="3", age=28, exposure=35, **more)).outcome
        for more in ({}, {"test_temperature": 10})
    )
    assert cold.coefficient / usual.coefficient == pytest.approx(np.exp(35000 / 8.314 * (1 / 283.15 - 1 / 293)))


def test_life365_refuses_what_its_formulas_do_not_cover():
    assert by_life365(test="migration", coefficient="3").candidates[0].review.fault.field == "test"
    assert by_life365(test="d28", coefficient="3", fly_ash=60).candidates[0].review.fault.field == "fly_ash"
    assert by_life365({"temperature": "5 10 15"}, test="d28", coefficient="3").structure.fault.field == "temperature"


@pytest.mark.parametrize(
    "make",
    [
        worked_example,
        lambda: by_fib({"initial": 0.55}),
        lambda: by_fib(
            {"surface": 0.15, "surface_sd": 0, "cover_sd": 0, "temperature_sd": 0}, variation=0, ageing_sd=0
        ),
        lambda: by_life365(test="proportions", water_binder=0.4),
        lambda: by_life365({"surface": 0.04, "build_up": 0}, test="d28", coefficient="3"),
    ],
)
def test_every_figure_can_be_made_even_when_corrosion_is_certain_or_impossible(make):
    figures = summary.figures(make())
    assert len(figures) == 6
    assert all(figure.title for figure in figures)
    assert all(np.isfinite(mark.end).all() for mark in figures[4].marks[:2])


def test_the_ageing_exponent_is_named_as_mattering_most():
    assert "Ageing exponent matters most" in summary.figures(worked_example())[4].caption


def predicted(model, **changes):
    mix = typical_mix(model)
    mixes = typed_mixes(model, [mix.replace(values=mix.values | changes)], None)
    entry = Entry(mix=mix.name, values={"test": "migration", "age": 7})
    return assess(LifeInputs(fib=Case(structure=SITE, concretes=(entry,))), mixes), mixes[mix.name].prediction


def test_a_prediction_brings_its_own_scatter_once_in_the_methods_unit():
    found, prediction = predicted(coefficient_model(scatter=0.35, unit="m2/s"))
    ends = np.quantile(result(found).coefficient.samples, [0.05, 0.95])
    assert ends == pytest.approx([prediction.lower[0] * 1e12, prediction.upper[0] * 1e12], rel=0.02)


def test_a_narrow_prediction_varies_as_much_as_a_measured_coefficient():
    found, _ = predicted(coefficient_model(scatter=0.02))
    assert np.log(result(found).coefficient.samples).std() == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(
    ("binder", "ratio", "exponent"),
    [
        ("fly-ash", 0.39, 0.30),
        ("fly-ash", 0.40, 0.60),
        ("fly-ash", 0.62, 0.60),
        ("fly-ash", 0.63, 0.30),
        ("cem3b", 0.35, 0.30),
        ("cem3b", 0.60, 0.45),
        ("cem3b", 0.61, 0.30),
    ],
)
def test_an_ageing_exponent_holds_only_where_it_was_measured(binder, ratio, exponent):
    assert result(by_fib({"samples": 10_000}, binder=binder, water_binder=ratio)).outcome.exponent == exponent


def test_an_unknown_water_ratio_takes_the_cautious_exponent():
    concrete = {name: value for name, value in CONCRETE.items() if name != "water_binder"}
    found = assess(LifeInputs(fib=Case(structure=SITE, concretes=(Entry(values=concrete),))))
    assert result(found).outcome.exponent == 0.30
    assert "No w/c is given" in summary.cautions(found)[0]
    assert ["Ageing exponent", "0.3"] in [row[1:3] for row in summary.inputs_table(found).rows]


def test_with_no_code_minimum_no_less_than_20_mm_is_proposed():
    outcome = result(by_fib({"zone": "submerged"}, coefficient="0.1", binder="fly-ash")).outcome
    assert outcome.calculated_cover < 25
    assert outcome.minimum_cover == 20


@pytest.mark.parametrize(("water", "exponent"), [(160.0, 0.30), (180.0, 0.60)])
def test_a_predicted_mix_gives_its_own_water_ratio(water, exponent):
    mix = FLY_ASH_MIX | {"Water (kg/m3)": water}
    assert result(predicted(coefficient_model(), **mix)[0]).outcome.exponent == exponent


def test_a_binder_that_the_amounts_contradict_earns_no_exponent():
    model = coefficient_model()
    mix = typical_mix(model)
    mix = mix.replace(values=mix.values | {"Cement (kg/m3)": 280.0, "Fly ash (kg/m3)": 40.0, "Slag (kg/m3)": 60.0})
    case = Case(structure=SITE, concretes=(Entry(mix=mix.name, values={"test": "migration", "binder": "fly-ash"}),))
    assert result(assess(LifeInputs(fib=case), typed_mixes(model, [mix], None))).outcome.exponent == 0.30


def test_a_prediction_whose_interval_is_in_doubt_gives_no_life():
    found, _ = predicted(coefficient_model(), **{"Age (days)": 365.0})
    assert "no test at this age" in summary.obstacles(found)[0]


def test_a_predicted_mix_gives_its_own_age_and_binder():
    plain = FLY_ASH_MIX | {"Age (days)": 56.0}
    concrete = predicted(coefficient_model(), **plain)[0].candidates[0].review.settings
    assert (concrete.age, concrete.binder) == (56, "fly-ash")
    ternary = predicted(coefficient_model(), **plain | {"Slag (kg/m3)": 60.0})[0]
    assert ternary.candidates[0].review.settings.binder == "other"


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (trained, "not converted"),
        (lambda: coefficient_model(meaning="diffusion_coefficient"), "Life-365"),
        (lambda: coefficient_model(meaning="steady_state_coefficient"), "non-steady-state"),
        (lambda: coefficient_model(folds=0), "not tested"),
    ],
)
def test_a_prediction_of_another_test_is_refused(model, words):
    found, _ = predicted(model())
    assert not found.results
    assert words in str(found.candidates[0].review.fault)
