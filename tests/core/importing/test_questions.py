import numpy as np
import pytest

from core.importing.build import build_dataset, open_dataset
from core.importing.options import ReadOptions
from core.importing.questions import open_questions, with_answers
from resources import RESOURCES
from tests.core.importing.series import (
    BARE,
    CEMENT,
    CHARGE,
    NOISE,
    PASTE,
    RECIPE,
    RESULT,
    STRENGTH,
    WATER,
    asked,
    cycle,
    role_of,
    rows_of,
    spec_of,
    table,
)
from tests.core.importing.sheets import clean, read, workbook

DIAMETER = {"Ø": (100 + 0.3 * NOISE).round(1)}
DOUBTFUL = [
    (RECIPE | RESULT | {"Dnssm": CHARGE / 300}, ("Charge passed (C)", "Dnssm")),
    (
        RECIPE | {"Strength before fire": STRENGTH, "Strength after fire": STRENGTH * 0.6},
        ("Strength after fire", "Strength before fire"),
    ),
    (PASTE | {"FA": cycle(350, 420)} | RESULT, ("fly_ash", "fine_aggregate")),
    (RECIPE | {"T": cycle(20, 23)} | RESULT, ("temperature", "age")),
    (RECIPE | {"Looptijd (d)": cycle(35, 70), "Da": CHARGE / 300}, ("exposure", "age", "")),
    ({"Cement": CEMENT * 1.7, "Water": WATER * 1.7} | RESULT, ("lb/yd3", "kg/m3")),
    (BARE | {"Fly ash": cycle(0, 15, 30)} | RESULT, ("kg/m3", "%")),
    (RECIPE | {"Resistivity": (150_000 / CHARGE).round()}, ("kohm.cm", "ohm.m")),
    (RECIPE | DIAMETER | RESULT, ("result", "input")),
    (RECIPE | RESULT | {"Zeta": (5 + NOISE).round(2)}, ("input", "result")),
]


@pytest.mark.parametrize(("columns", "answers"), DOUBTFUL)
def test_what_the_file_leaves_open_is_asked_with_the_likeliest_answer_first(columns, answers):
    assert asked(table(columns)) == [answers]


@pytest.mark.parametrize("columns", [columns for columns, _ in DOUBTFUL])
def test_the_likeliest_answer_is_the_reading_in_use(columns):
    before = table(columns)
    (question,) = open_questions(before)
    after = build_dataset(workbook(rows_of(columns)), with_answers(ReadOptions(), {question: question.answers[0]}))
    assert [(c.role, c.spec.meaning, c.spec.unit) for c in after.columns] == [
        (c.role, c.spec.meaning, c.spec.unit) for c in before.columns
    ]


@pytest.mark.parametrize("columns", [columns for columns, _ in DOUBTFUL])
def test_every_answer_is_taken_and_ends_the_question(columns):
    (question,) = open_questions(table(columns))
    for answer in question.answers:
        dataset = build_dataset(workbook(rows_of(columns)), with_answers(ReadOptions(), {question: answer}))
        spec = spec_of(dataset, question.headers[-1])
        target = dataset.with_role("target")[0].spec.header
        assert answer in (spec.meaning or "", spec.unit, role_of(dataset, spec.header), target)
        assert question.doubt not in [each.doubt for each in open_questions(dataset)]


@pytest.mark.parametrize(
    "results",
    [
        {"RCPT 28d A (C)": CHARGE, "RCPT 28d B (C)": CHARGE + 40, "RCPT 56d A (C)": CHARGE - 700},
        {"Charge, specimen 1": CHARGE, "Charge, specimen 2": CHARGE + 40, "Mean charge passed": CHARGE + 20},
        RESULT | {"SR (kΩ·cm)": 35000 / CHARGE, "Strength (MPa)": STRENGTH, "Slump (mm)": 100 + 20 * NOISE},
        RESULT | {"Retest": CHARGE + (60 * NOISE).round()},
        RESULT | {"Mass of specimen (g)": (950 + 9 * NOISE).round()},
    ],
)
def test_the_ages_specimens_and_side_tests_of_an_ordinary_programme_raise_no_question(results):
    assert asked(table(RECIPE | results)) == []


def test_a_clean_sheet_asks_nothing():
    assert asked(read(clean())) == []


def test_the_example_of_one_laboratory_asks_nothing():
    assert asked(open_dataset(RESOURCES / "examples" / "one-laboratory.xlsx")) == []


def test_a_measured_diameter_is_no_input_unless_the_user_says_so():
    assert role_of(table(RECIPE | DIAMETER | RESULT), "Ø") == "result"
    assert len(table(RECIPE | DIAMETER | RESULT, inputs=("Ø",)).with_role("input")) == len(RECIPE) + 1


def test_a_number_that_differs_between_specimens_is_likely_measured_on_them():
    twice = {header: np.repeat(masses[:8], 2) for header, masses in RECIPE.items()}
    reading = np.repeat(cycle(30, 55, 41, 72)[:8], 2) * (1 + 0.03 * NOISE)
    assert asked(table(twice | RESULT | {"Zeta": reading.round(1)})) == [("result", "input")]


def test_a_column_that_is_not_used_raises_no_question():
    assert asked(table(RECIPE | {"T": cycle(20, 23)} | DIAMETER | RESULT, ignore=("T", "Ø"))) == []


def test_two_tests_that_are_each_spread_over_ages_raise_the_question_once():
    charges = {"RCPT 28d (C)": CHARGE, "RCPT 56d (C)": CHARGE - 600}
    columns = RECIPE | charges | {"Dnssm 28d": CHARGE / 300, "Dnssm 56d": CHARGE / 400}
    (question,) = open_questions(table(columns))
    dataset = build_dataset(workbook(rows_of(columns)), with_answers(ReadOptions(), {question: "Dnssm 28d"}))
    assert dataset.with_role("target")[0].spec.meaning == "migration_coefficient"
    assert asked(dataset) == []
    assert asked(table(columns, target="Dnssm")) == []
