"""Headers and layouts as laboratories write them, which a plain reading gets wrong."""

from datetime import date, timedelta

import numpy as np
import pytest

from core.importing.build import build_dataset
from core.importing.headers import read_header
from core.importing.options import ReadOptions
from core.importing.questions import open_questions, with_answers
from tests.core.importing.series import (
    CEMENT,
    CHARGE,
    NOISE,
    RECIPE,
    RESULT,
    WATER,
    asked,
    cycle,
    role_of,
    rows_of,
    spec_of,
    table,
)
from tests.core.importing.sheets import column, read, read_xlsx, values, workbook


@pytest.mark.parametrize(
    ("header", "meaning"),
    [
        ("Type I/II Cement (lb/yd3)", "cement"),
        ("Type I Cement", "cement"),
        ("Type IL Cement (pcy)", "cement"),
        ("Cement, Type I/II (lb/yd3)", "cement"),
        ("Cement (Type GU) (kg/m3)", "cement"),
        ("CEM II/A-L 42.5 cement (kg/m3)", "cement"),
        ("Class F Fly Ash", "fly_ash"),
        ("Grade 100 Slag", "slag"),
        ("Type F HRWR (oz/cwt)", "superplasticiser"),
        ("Cement type", "cement_type"),
        ("Cement type 1=OPC", "cement_type"),
        ("Cement grade", "cement_strength"),
        ("RCPT age", "age"),
        ("RCPT at test age", "charge_passed"),
    ],
)
def test_the_meaning_of_a_header(header, meaning):
    assert read_header(header).candidates[:1] == (meaning,)


@pytest.mark.parametrize(
    "headers",
    [("Q28a", "Q28b", "Q56a", "Q56b"), ("Charge day 28 A", "Charge day 28 B", "Charge day 56 A", "Charge day 56 B")],
)
def test_ages_and_specimens_in_terse_headers(headers):
    dataset = table(RECIPE | {header: CHARGE - 90 * place for place, header in enumerate(headers)})
    assert dataset.with_role("target")[0].spec.meaning == "charge_passed"
    assert values(dataset, "Age")[:4] == [28, 28, 56, 56]


def test_a_trade_name_beside_additions_and_water_is_taken_for_the_cement_and_asked():
    dataset = table({"Duracem (kg/m3)": CEMENT, "Slag (kg/m3)": cycle(0, 90), "Water (kg/m3)": WATER} | RESULT)
    assert asked(dataset) == [("cement", "binder", "")]
    assert spec_of(dataset, "Duracem (kg/m3)").meaning == "cement"


def test_an_activator_is_not_taken_for_the_cement():
    dataset = table({"Slag (kg/m3)": CEMENT, "Activator (kg/m3)": cycle(140, 160), "Water (kg/m3)": WATER} | RESULT)
    assert asked(dataset) == [("", "cement")]


def with_two_ages(header, names):
    """Twelve mixes, of which the last repeats the first's recipe."""
    rows = [
        [300 + 10 * (mix % 11), 170, names[mix % len(names)], age, 3000 - 70 * mix - age]
        for mix in range(12)
        for age in (28, 56)
    ]
    return read([["Cement (kg/m3)", "Water (kg/m3)", header, "Age", "Charge (C)"], *rows])


@pytest.mark.parametrize("header", ["Mix Ref", "Mix reference", "Kennung"])
def test_names_stay_labels_when_two_mixes_share_a_recipe(header):
    dataset = with_two_ages(header, [f"TM{mix}" for mix in range(12)])
    assert column(dataset, header).role == "label"
    assert dataset.row_names[0] == "TM0"


@pytest.mark.parametrize("header", ["Cement type", "Curing regime"])
def test_a_name_for_each_mix_is_no_input_under_any_header(header):
    assert column(with_two_ages(header, [f"Kind {letter}" for letter in "ABCDEFGHIJKL"]), header).role == "ignored"
    assert column(with_two_ages(header, ["Kind A", "Kind B", "Kind C"]), header).role == "input"


@pytest.mark.parametrize("header", ["Tech", "Op", "By", "Tested by", "Initials", "Cast by", "Lab tech"])
def test_who_did_the_test_is_not_used(header):
    assert column(with_two_ages(header, ["JB", "KL"]), header).role == "ignored"


def test_a_dose_headed_op_is_an_input():
    assert role_of(table(RECIPE | {"OP": cycle(0, 5, 10)} | RESULT), "OP") == "input"


def register():
    rows = [["Mix", "Cement (kg/m3)", "Water (kg/m3)", "Date cast", "Date tested", "Specimen", "Charge (C)"]]
    for mix in range(3):
        cast = date(2026, 3, 1 + mix)
        for age in (28, 56):
            rows.append([f"M{mix}", 350 + 20 * mix, 170, cast, cast + timedelta(age), 1, 3000 - age - 200 * mix])
            rows.append([None] * 5 + [2, 3050 - age - 200 * mix])
    return rows


def test_dates_on_the_first_specimen_give_the_age_of_all(tmp_path):
    assert values(read_xlsx(tmp_path, register()), "Age") == [28, 28, 56, 56] * 3


def test_a_cast_date_may_be_typed_once_for_each_mix(tmp_path):
    rows = register()
    for row in rows[3::4]:
        row[:4] = [None] * 4
    assert values(read_xlsx(tmp_path, rows), "Age") == [28, 28, 56, 56] * 3


@pytest.mark.parametrize("place", [3, 4])
def test_a_missing_date_is_not_taken_from_another_mix_or_test(tmp_path, place):
    rows = register()
    rows[5][place] = None
    assert values(read_xlsx(tmp_path, rows), "Age")[3:7] == [56, None, None, 56]


def test_a_missing_age_is_told_at_its_date(tmp_path):
    rows = register()
    rows[5][4] = None
    assert [each.cell for each in read_xlsx(tmp_path, rows).problems if each.kind == "unknown"] == ["E6"]


AGES = {f"Charge passed (C) {age}": CHARGE - 100 * place for place, age in enumerate(["4 weeks", "3 months", "1 year"])}
MIGRATION = {"Dnssm 28d": CHARGE / 300, "Dnssm 56d": CHARGE / 400}


def test_the_ages_of_one_test_are_no_rivals():
    assert asked(table(RECIPE | AGES)) == []


@pytest.mark.parametrize("charges", [AGES, {"Charge passed (C)": CHARGE}])
def test_rivals_are_named_as_tests_and_each_can_be_chosen(charges):
    columns = RECIPE | charges | MIGRATION
    (question,) = open_questions(table(columns))
    assert set(question.answers) == {"Charge passed (C)", "Migration coefficient"}
    for answer in question.answers:
        answered = build_dataset(workbook(rows_of(columns)), with_answers(ReadOptions(), {question: answer}))
        assert answered.with_role("target")[0].spec.header == answer
        assert asked(answered) == []
        assert table(columns, target=answer).with_role("target")[0].spec.header == answer


@pytest.mark.parametrize(
    "header", ["Cs (% mass)", "Ci (% mass of concrete)", "C0", "R2 of fit", "R²", "Surface concentration"]
)
def test_what_is_fitted_with_a_coefficient_is_a_result(header):
    dataset = table(RECIPE | {header: np.round(0.7 + 0.05 * NOISE, 2), "Da (1e-12 m2/s)": CHARGE / 300})
    assert role_of(dataset, header) == "result"
    assert asked(dataset) == []


def test_subheadings_of_a_turned_table_are_no_columns():
    rows = [
        ["Item", "T1", "T2", "T3"],
        ["Mix design"],
        ["Cement (kg/m3)", 350, 380, 400],
        ["Silica fume"],
        ["Water (kg/m3)", 170, 165, 160],
        ["Results"],
        ["Charge (C)", 3000, 2500, 2100],
    ]
    assert read(rows).cells.headers == ["Item", "Cement (kg/m3)", "Silica fume", "Water (kg/m3)", "Charge (C)"]
