"""What the values and the neighbouring columns settle, whatever the header's language."""

import numpy as np
import pytest

from tests.core.importing.series import (
    BARE,
    CEMENT,
    CHARGE,
    COUNT,
    GRAVEL,
    NOISE,
    PASTE,
    RECIPE,
    RESULT,
    SAND,
    STRENGTH,
    WATER,
    asked,
    cycle,
    role_of,
    rows_of,
    spec_of,
    table,
)
from tests.core.importing.sheets import cells, read, values

POUNDS = {header: (masses * 1.6856).round() for header, masses in BARE.items()}


@pytest.mark.parametrize(
    ("others", "header", "cells", "meaning"),
    [
        (PASTE, "S", cycle(0, 80, 160), "slag"),
        (PASTE, "S", SAND, "fine_aggregate"),
        (RECIPE, "S (kg/m3)", cycle(100, 200), "slag"),
        (RECIPE | {"Slag": cycle(0, 90)}, "S", cycle(950, 1050), None),
        (PASTE | {"CA": GRAVEL}, "FA", SAND - 300, "fine_aggregate"),
        ({"W": WATER, "Sand": SAND}, "C", [352.125, *CEMENT[1:]], "cement"),
        ({"W": WATER, "Sand": SAND}, "C", CEMENT + 0.125, "cement"),
        (RECIPE, "T", cycle(7, 28, 90), "age"),
        (PASTE | {"Sand": SAND}, "Aggregates", GRAVEL, "coarse_aggregate"),
        (PASTE | {"Sand": SAND}, "Aggregates", SAND + GRAVEL, "total_aggregate"),
        (PASTE | {"Gravel": GRAVEL}, "Aggregate", SAND, "fine_aggregate"),
        (RECIPE, "Aggregate", SAND + GRAVEL, "total_aggregate"),
        (PASTE | {"Aggregate 4/16": GRAVEL}, "Aggregate 0/4", SAND, "fine_aggregate"),
        (PASTE | {"Aggregate 0/4": SAND}, "Aggregate 4/16", GRAVEL, "coarse_aggregate"),
        (BARE, "Sisal fibre", cycle(0, 4, 8), "fibre"),
        (BARE, "Fibra de vidrio", cycle(0, 4, 8), "fibre"),
        (PASTE, "Dune sand", SAND, "fine_aggregate"),
        (BARE, "Fibre count", cycle(0, 4, 8), None),
        (BARE, "Wash water", cycle(0, 40, 80), None),
        (PASTE, "Hardness of sand", cycle(120, 140), None),
        (RECIPE, "Sterkteklasse", cycle("32,5 R", "42,5 N", "52,5 N"), "cement_strength"),
        (RECIPE, "Strength class", cycle(32.5, 42.5), "cement_strength"),
        (RECIPE, "Strength class", cycle("C30/37", "C35/45"), "other_result"),
        (RECIPE, "Leeftijd", cycle(7, 28, 91), "age"),
        (RECIPE, "Cycles", cycle(0, 28, 56), None),
        (RECIPE, "Weeks in brine", cycle(5, 13), "exposure"),
        (RECIPE, "Druksterkte (MPa)", STRENGTH, "compressive_strength"),
        (RECIPE, "Cube fcu, air dried", STRENGTH, "compressive_strength"),
        (RECIPE, "Relative fc of cores", cycle(0.85, 1), None),
        (RECIPE, "Glenium (ml/100 kg)", cycle(300, 500), "other_admixture"),
    ],
)
def test_a_meaning_that_the_sheet_settles(others, header, cells, meaning):
    dataset = table(others | {header: cells} | RESULT)
    assert spec_of(dataset, header).meaning == meaning
    assert asked(dataset) == []


@pytest.mark.parametrize(
    ("header", "cells"), [("Doorgelaten lading (C)", CHARGE), ("Dx·10−12m2", CHARGE / 300), ("Tryck (MPa)", STRENGTH)]
)
def test_a_result_in_an_unknown_language_is_found_by_its_unit(header, cells):
    assert role_of(table(RECIPE | {header: cells}), header) == "target"


def test_a_density_that_recurs_beside_recycled_aggregate_is_that_aggregates():
    recycled = {"RA": cycle(300, 600, 900), "Density": cycle(2310, 2480), "WA (%)": cycle(6.1, 4.4)}
    assert role_of(table(PASTE | recycled | RESULT), "Density") == "input"


@pytest.mark.parametrize("group", ["Details", "Binder", "Mix (kg/m3)"])
def test_c_under_a_groups_name_is_cement_and_no_unit(group):
    rows = [[group, group, group, "Charge"], ["C", "FA", "W", "C"], *rows_of(BARE | RESULT)[1:]]
    rows[2:] = [[cement, 0, water, charge] for cement, water, _, _, charge in rows[2:]]
    assert [column.spec.meaning for column in read(rows).columns] == ["cement", "fly_ash", "water", "charge_passed"]


def test_a_capital_m_is_molar():
    assert spec_of(table(RECIPE | {"NaOH (M)": cycle(8, 12)} | RESULT), "NaOH (M)").unit == "mol/l"


@pytest.mark.parametrize(
    ("masses", "unit"),
    [
        (BARE, "kg/m3"),
        (POUNDS, "lb/yd3"),
        (BARE | {"Sand": SAND * 1.6, "Gravel": GRAVEL * 1.6}, "kg/m3"),
        ({f"{header} (lb)": masses for header, masses in POUNDS.items()}, "lb/yd3"),
    ],
    ids=["metric", "pounds", "heavyweight", "pounds for a yard"],
)
def test_masses_are_in_the_unit_that_fills_the_volume(masses, unit):
    dataset = table(masses | {"Slag": cycle(0, 110)} | RESULT)
    assert {column.spec.unit for column in dataset.with_role("input")} == {unit}
    assert asked(dataset) == []


@pytest.mark.parametrize(
    ("recipe", "strengths", "unit"),
    [
        (RECIPE, STRENGTH, "MPa"),
        (RECIPE, STRENGTH * 10.2, "kgf/cm2"),
        (RECIPE, STRENGTH * 145, "psi"),
        (POUNDS, STRENGTH * 0.145, "ksi"),
        (PASTE | {"Cement (kg/m3)": CEMENT + 550}, STRENGTH + 100, "MPa"),
        (PASTE | {"Cement (kg/m3)": CEMENT - 130}, STRENGTH + 120, "kgf/cm2"),
    ],
)
def test_a_strength_is_in_the_unit_that_suits_the_mixes(recipe, strengths, unit):
    dataset = table(recipe | {"Strength": strengths.round(1)})
    assert spec_of(dataset, "Strength").unit == unit
    assert asked(dataset) == []


def test_other_strengths_follow_the_compressive_one():
    dataset = table(RECIPE | {"Flexural strength": STRENGTH, "Compressive strength (kg/cm2)": STRENGTH * 10})
    assert spec_of(dataset, "Flexural strength").unit == "kgf/cm2"


@pytest.mark.parametrize(("times", "unit"), [(1, "kohm.cm"), (10, "ohm.m")])
def test_a_resistivity_is_in_the_unit_that_suits_the_charge(times, unit):
    dataset = table(RECIPE | {"Resistivity": (times * 35000 / CHARGE).round(1)} | RESULT)
    assert spec_of(dataset, "Resistivity").unit == unit


@pytest.mark.parametrize(("cement", "unit"), [((400, 380, 360), "kg/m3"), ((400, 320, 240), "%")])
def test_an_addition_is_in_the_unit_that_keeps_the_binder_constant(cement, unit):
    dataset = table(BARE | {"Cement": cycle(*cement), "Slag": cycle(0, 20, 40)} | RESULT)
    assert spec_of(dataset, "Slag").unit == unit
    assert asked(dataset) == []


FITTED = (CHARGE + 150 * NOISE).round()
STUDIES = {"Author": np.repeat(["Ames", "Brook", "Cole", "Dunn"], COUNT // 4)}


@pytest.mark.parametrize(
    "columns",
    [
        {"Schatting": FITTED, "X": CHARGE - FITTED},
        {"Schatting": FITTED, "X": (100 * abs(CHARGE - FITTED) / CHARGE).round(1)},
        {"X": 48113 + np.cumsum(cycle(1, 4, 2))},
        {"X": cycle(*(f"T-{number}" for number in range(700, 700 + COUNT)))},
        STUDIES | {"X": np.repeat(["k7", "z2", "m4", "a9"], COUNT // 4)},
        STUDIES | {"X": np.repeat([2009, 2014, 2014, 2021], COUNT // 4)},
        {"X": cycle("Tabla 2", "Fig. 4", "Tabla 3")},
        {"X": cycle("https://doi.org/10.1000/a", "https://doi.org/10.1000/b")},
    ],
    ids=["residual", "percent error", "ticket", "ticket as text", "key", "year", "place", "address"],
)
def test_bookkeeping_is_no_input(columns):
    dataset = table(RECIPE | RESULT | columns)
    assert role_of(dataset, "X") != "input"
    assert asked(dataset) == []


@pytest.mark.parametrize(
    "columns",
    [
        {"X": 1000 + 25 * np.arange(COUNT)},
        {"X": cycle(100, 150)},
        STUDIES | {"X": np.repeat([372, 385, 390, 378], COUNT // 4)},
        STUDIES | {"X fibre type": np.repeat(["jute", "sisal", "coir", "hemp"], COUNT // 4)},
        {"X of cement": (3.12 + 0.02 * NOISE).round(3)},
    ],
    ids=["speeds", "nominal sizes", "a laboratory's fineness", "a laboratory's fibre", "a material's property"],
)
def test_what_is_chosen_stays_an_input(columns):
    assert role_of(table(RECIPE | RESULT | columns), list(columns)[-1]) == "input"


def test_aggregates_of_unknown_names_raise_no_question():
    assert asked(table(PASTE | {"Hiekka": SAND, "Sora": GRAVEL} | RESULT)) == []


def test_the_errors_of_a_fit_are_no_input_even_without_the_fit():
    X = np.column_stack([np.ones(COUNT), CEMENT, WATER])
    errors = CHARGE - X @ np.linalg.lstsq(X, CHARGE, rcond=None)[0]
    assert role_of(table(PASTE | RESULT | {"e": errors.round()}), "e") == "result"


@pytest.mark.parametrize("header", ["Ref.", "Lab no."])
def test_a_reference_that_goes_with_one_recipe_names_a_mix(header):
    twice = {name: np.repeat(masses[:8], 2) for name, masses in RECIPE.items()}
    dataset = table({header: np.repeat(list("ABCDEFGH"), 2)} | twice | {"Age": cycle(28, 56)} | RESULT)
    assert role_of(dataset, header) == "label"


def test_a_reference_over_several_recipes_is_a_study():
    assert role_of(table({"Ref.": STUDIES["Author"]} | RECIPE | RESULT), "Ref.") == "study"


def test_the_strength_that_is_copied_down_is_not_the_one_to_predict():
    strengths = {"Strength, sound (MPa)": np.repeat(STRENGTH[:4], 4), "Strength, burnt (MPa)": STRENGTH * 0.7}
    assert role_of(table(RECIPE | strengths), "Strength, burnt (MPa)") == "target"


def test_a_fitted_result_is_not_the_one_to_predict():
    dataset = table(RECIPE | {"Estimated charge (C)": FITTED} | RESULT)
    assert role_of(dataset, "Charge passed (C)") == "target"
    assert asked(dataset) == []


@pytest.mark.parametrize(("header", "value"), [("Biochar", 0), ("Biochar (kg/m3)", 0), ("Humidity (%)", None)])
def test_a_dash_among_the_ingredients_is_none(header, value):
    assert values(table(RECIPE | {header: cycle("-", 40, 80)} | RESULT), header)[0] == value


def test_blank_additions_and_results_to_come_are_no_problems():
    assert cells(table(RECIPE | {"Slag (kg/m3)": cycle("", 40)} | {"Charge (C)": ["", *CHARGE[1:]]})) == []


def test_a_blank_is_listed_where_other_rows_write_zero():
    assert cells(table(RECIPE | {"Slag (kg/m3)": ["", *cycle(0, 40)[1:]]} | RESULT)) == ["E2"]
