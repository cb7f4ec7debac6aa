"""Which columns are one test, and what becomes of them."""

import numpy as np
import pytest

from core.importing import edits
from core.importing.build import build_dataset
from core.importing.options import ColumnChoice, ReadOptions
from core.importing.programme import programme_of, training_table
from tests.core.importing.sheets import read, values, workbook

RECIPES = [["Mix", "Cement (kg/m³)", "Water (kg/m³)"], ["A", 380, 171], ["B", 340, 168], ["C", 420, 150]]
BOTH = ["RCPT 28d A", "RCPT 28d B", "RCPT 56d A", "RCPT 56d B", "SR 7d", "SR 28d"]
BOTH_ROWS = [[4100, 4300, 3300, 3200, 5, 9], [3500, 3400, 2900, 3000, 6, 11], [1400, 1450, 1100, 1050, 14, 27]]


def sheet(headers, *rows):
    return [[*recipe, *rest] for recipe, rest in zip(RECIPES, [headers, *rows], strict=False)]


def first_mix(dataset):
    """The ages, if there are any, and the results of mix A."""
    table = training_table(dataset)
    table = table.take(np.array(table.row_names) == "A")
    return [*([] if table.time_column is None else [table.X[:, table.time_column].tolist()]), table.y.tolist()]


@pytest.mark.parametrize(
    "headers",
    [
        ["RCPT A", "RCPT B", "RCPT C"],
        ["Q-1 (C)", "Q-2 (C)", "Q-3 (C)"],
        ["Charge passed I", "Charge passed II", "Charge passed III"],
        ["Specimen 1 charge (C)", "Specimen 2 charge (C)", "Specimen 3 charge (C)"],
        ["Charge (C)", "Charge (C)", "Charge (C)"],
        ["RCPT S1", "RCPT S2", "RCPT S3"],
        ["RCPT top", "RCPT middle", "RCPT bottom"],
    ],
)
def test_specimens_however_they_are_told_apart(headers):
    dataset = read(sheet(headers, [4100, 4400, 3900], [3500, 3300, 3800], [1400, 1500, 1200]))
    assert first_mix(dataset) == [[4100, 4400, 3900]]
    assert dataset.with_role("target")[0].spec.header.startswith("Charge passed")


@pytest.mark.parametrize(
    "headers",
    [
        ["Cube strength 28 d (MPa)", "Cylinder strength 28 d (MPa)"],
        ["Strength at 20 °C (MPa)", "Strength at 600 °C (MPa)"],
        ["Strength 25 (MPa)", "Strength 50 (MPa)"],
        ["Strength (MPa)", "Residual strength (MPa)"],
        ["Measured charge (C)", "Corrected charge (C)"],
        ["Strength 7 d (MPa)", "Strength 28 d (psi)"],
    ],
)
def test_columns_that_only_look_alike_stay_apart(headers):
    assert len(read(sheet(headers, [41, 34], [35, 29], [58, 47]))) == 3


def test_specimens_under_ages_under_a_test_with_no_cell_merged():
    headers = [[*RECIPES[0], "RCPT (coulombs)"], [*[""] * 3, "28 days", "", "56 days"], [*[""] * 3, *"ABAB"]]
    rows = [[*recipe, *row[:4]] for recipe, row in zip(RECIPES[1:], BOTH_ROWS, strict=True)]
    assert first_mix(read([*headers, *rows])) == [[28, 28, 56, 56], BOTH_ROWS[0][:4]]


def test_each_test_may_have_its_own_column_of_ages():
    headers = ["RCPT age (d)", "RCPT (C)", "Strength age (d)", "Strength (MPa)"]
    programme = programme_of(read(sheet(headers, [56, 3300, 7, 30], [91, 2500, 28, 35], [56, 1100, "", ""])))
    assert [results.ages for results in programme.results] == [(56, 91), (7, 28)]
    assert len(programme.table(programme.target)) == 3


def test_an_age_beside_its_first_specimen_only():
    rows = [[*RECIPES[1], age, number, 3000 + number] for first in (28, 56) for age, number in ((first, 1), ("", 2))]
    assert values(read([[*RECIPES[0], "Age", "Specimen", "Charge (C)"], *rows]), "Age") == [28, 28, 56, 56]


def test_a_listed_test_that_is_not_known_is_named():
    rows = [[*RECIPES[1], test, value] for test, value in (("RCPT", 4100), ("RCPT", 4300), ("Colour", 3))]
    dataset = read([[*RECIPES[0], "Test", "Value"], *rows])
    assert first_mix(dataset) == [[4100, 4300]]
    assert "“Colour”" in dataset.row_notices[0].message


def test_a_bare_number_beside_ages_is_an_age():
    dataset = read(sheet(["fc3", "fc7", "fc28"], [20, 30, 41], [17, 26, 35], [30, 44, 58]))
    assert first_mix(dataset) == [[3, 7, 28], [20, 30, 41]]


@pytest.mark.parametrize("mean", ["RCPT 28d average", "RCPT 28d"])
def test_a_mean_counts_only_where_its_specimens_are_not_given(mean):
    rows = sheet(["RCPT 28d 1", "RCPT 28d 2", mean], [4100, 4301, 4201], [3500, 3400, 3450], [1400, 1450, 1425])
    table = training_table(read([*rows, ["D", 300, 170, "", "", 5000]]))
    assert table.y.tolist() == [4100, 4301, 3500, 3400, 1400, 1450, 5000]
    assert table.target.age == 28


def test_a_bound_is_kept_in_any_column_of_any_test():
    programme = programme_of(read(sheet(BOTH, [4100, ">4000", 3300, 3200, "<5", 9], *BOTH_ROWS[1:])))
    assert [results.side.tolist()[:2] for results in programme.results] == [[0, 1], [-1, 0]]


@pytest.mark.parametrize(
    "headers",
    [
        ["Age", "Strength", "Age", "Strength"],
        ["Strength 1", "Age 1", "Strength 2", "Age 2"],
        ["Age 1", "Age 2", "Strength 1", "Strength 2"],
    ],
)
def test_pairs_in_any_order(headers):
    def row(ages, strengths):
        ages, strengths = iter(ages), iter(strengths)
        return [next(ages if header.startswith("Age") else strengths) for header in headers]

    rows = sheet(headers, row([7, 28], [30, 41]), row([3, 56], [17, 39]), row([14, 28], [50, 58]))
    assert first_mix(read(rows)) == [[7, 28], [30, 41]]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("RCPT 56d A", [[3300, 3200]]),
        ("RCPT 56d", [[3300, 3200]]),
        ("Charge passed", [[28, 28, 56, 56], [4100, 4300, 3300, 3200]]),
        ("resistivity", [[7, 28], [5, 9]]),
        ("SR 7d", [[5]]),
    ],
)
def test_a_target_is_named_by_its_test_or_by_one_of_its_ages(target, expected):
    assert first_mix(read(sheet(BOTH, *BOTH_ROWS), target=target)) == expected


def test_choosing_another_test_and_coming_back():
    book = workbook(sheet(BOTH, *BOTH_ROWS))
    dataset = build_dataset(book)
    options = edits.with_role(ReadOptions(), dataset, dataset.cells.find("SR 7d"), "target")
    dataset = build_dataset(book, options)
    assert first_mix(dataset) == [[7, 28], [5, 9]]
    assert len(programme_of(dataset).results_of("charge_passed")) == 12
    options = edits.with_role(options, dataset, dataset.cells.find("RCPT 28d A"), "target")
    assert len(training_table(build_dataset(book, options))) == 12


def test_what_is_said_of_the_stacked_result_holds_for_all_its_columns():
    book = workbook(sheet(BOTH[4:], *(row[4:] for row in BOTH_ROWS)))
    dataset = build_dataset(book)
    options = edits.with_meaning(ReadOptions(), dataset, dataset.cells.find("Surface"), "bulk_resistivity")
    table = training_table(build_dataset(book, options))
    assert (table.target.meaning, len(table)) == ("bulk_resistivity", 6)


def test_a_stacked_result_that_is_not_used_lends_no_age_to_the_next():
    dataset = read(sheet(BOTH, *BOTH_ROWS), columns={"Charge passed": ColumnChoice(role="ignored")})
    assert first_mix(dataset) == [[7, 28], [5, 9]]


def test_a_column_that_is_ignored_is_not_stacked():
    assert first_mix(read(sheet(BOTH, *BOTH_ROWS), ignore=("RCPT 28d B",))) == [[28, 56, 56], [4100, 3300, 3200]]


def test_an_early_result_may_still_be_an_input():
    table = training_table(read(sheet(BOTH, *BOTH_ROWS), inputs=("SR 7d",)))
    assert table.X[:, -1].tolist() == [5] * 4 + [6] * 4 + [14] * 4


def test_a_strength_written_on_every_row_of_its_mix_counts_once_at_its_own_ages():
    headers = [*RECIPES[0], "Age (days)", "Charge passed (C)", "fc 7 d", "fc 28 d"]
    rows = [[*RECIPES[1], 56, 3300, 30, 41], [*RECIPES[1], 91, 2800, 30, 41], [*RECIPES[2], 56, 2900, 26, 35]]
    programme = programme_of(read([headers, *rows]))
    strengths = programme.table(programme.results_of("compressive_strength"))
    assert strengths.y.tolist() == [30, 41, 26, 35]
    assert strengths.X[:, strengths.time_column].tolist() == [7, 28, 7, 28]


@pytest.mark.parametrize("mark", ["〃", "do.", "Ditto", "''"])
def test_a_ditto_mark_takes_the_cell_above_even_a_blank(mark):
    headers = ["Mix", "Cement (kg/m³)", "Slag (kg/m³)", "Curing", "Charge passed (C)"]
    dataset = read([headers, ["A", 300, 90, "wet", 2100], ["B", mark, "", mark, 3900], ["C", 380, mark, "air", 4400]])
    assert [values(dataset, name) for name in headers[1:4]] == [[300, 300, 380], [90, 0, 0], ["wet", "wet", "air"]]
    assert "Curing: a ditto mark takes the value above it." in [problem.message for problem in dataset.problems]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["2026-03-04", "2026-03-25"], ["2026-03-04", "2026-03-25"]),
        (["4/3/2026", "25/3/2026"], ["2026-03-04", "2026-03-25"]),
        (["3/4/26", "3/25/26"], ["2026-03-04", "2026-03-25"]),
        (["4 Mar 2026", "5.3.2026"], ["2026-03-04", "2026-03-05"]),
        (["4/3/2026", "5/3/2026"], ["NaT", "NaT"]),
    ],
)
def test_cast_dates_are_kept_and_never_guessed(written, expected):
    dataset = read(sheet(["Date cast", "Charge (C)"], [written[0], 4100], [written[1], 3500]))
    mixes = programme_of(dataset).mixes
    assert dict(zip(mixes.names, mixes.cast.astype(str), strict=True)) == dict(zip("AB", expected, strict=True))


def test_ages_follow_from_the_days_of_casting_and_testing():
    rows = [["2026-01-01", "2026-01-29", 4100], ["2026-01-02", "2026-02-27", 2900]]
    assert values(read(sheet(["Date cast", "Date tested", "Charge (C)"], *rows)), "Age") == [28, 56]
