import itertools

import numpy as np
import pytest

from tests.core.importing.sheets import CLEAN, ROWS, cells, clean, read, read_xlsx, understood, values

NUMBERS = np.array([row[1:] for row in ROWS], dtype=float)


@pytest.mark.parametrize("label", ["Keskiarvo", ""])
@pytest.mark.parametrize("mark", [".", ","])
def test_summaries_in_any_language_are_known_by_their_arithmetic(label, mark):
    summaries = [NUMBERS.min(axis=0), NUMBERS.mean(axis=0), NUMBERS.std(axis=0, ddof=1)]
    dataset = read([*clean(), *([label, *(f"{x:.2f}".replace(".", mark) for x in row)] for row in summaries)])
    assert understood(dataset) == CLEAN
    assert cells(dataset) == ["A8"]


def test_the_centre_of_a_designed_experiment_is_a_mix():
    corners = list(itertools.product((300, 400), (0, 100), (150, 180), (28, 56)))
    assert len(read([["Cement", "Slag", "Water", "Age"], *corners, (350, 50, 165, 42)])) == 17


def test_the_mean_of_a_mixs_specimens_is_not_another_test():
    rows = [["Mix", "Cement", "Water", "Specimen", "Charge"]]
    rows += [["A", 400, 160, 1, 4000], ["A", 400, 160, 2, 3900], ["A", 400, 160, "Average", 3950]]
    rows += [["B1", 300, 160, 1, 1500], ["B2", 300, 160, 2, 1601], ["Mean of B", 300, 160, "", 1550.5]]
    assert values(read(rows), "Charge") == [4000, 3900, 1500, 1601]


def test_a_mean_under_the_result_alone():
    assert understood(read([*clean(), [""] * 5 + ["Mean", 2347]])) == CLEAN


def test_average_among_good_and_poor_is_a_grade():
    finishes = ["Finish", "Good", "Average", "Poor", "Good", "Average", "Good"]
    assert len(read([[row[0], finish, *row[1:]] for row, finish in zip(clean(), finishes, strict=True)])) == 6


@pytest.mark.parametrize("form", ["{}", "({})"])
def test_a_row_that_numbers_the_columns(form):
    header, *rows = clean()
    assert understood(read([header, [form.format(n + 1) for n in range(7)], *rows])) == CLEAN


def test_a_small_table_of_materials_below_or_beside(tmp_path):
    materials = [["Material", "SG"], ["Cement", 3.15], ["Slag", 2.9]]
    below = read([*clean(), [], *materials])
    assert understood(below) == CLEAN
    assert cells(below) == ["A9"]
    beside = [[*row, None, *more] for row, more in itertools.zip_longest(clean(), materials, fillvalue=[])]
    assert understood(read_xlsx(tmp_path, beside)) == CLEAN


def test_specimens_under_a_mix_that_is_typed_once():
    rows = [["Mix", "Cement", "Water", "Specimen", "Charge"], ["A", 400, 160, 1, 4000], ["", "", "", 2, 3900]]
    dataset = read([*rows, ["B", 300, 150, 1, 1500], ["", "", "", 2, 1600]])
    assert values(dataset, "Cement") == [400, 400, 300, 300]


@pytest.mark.parametrize("names", [("Min", "Media", "Max"), ("SD", "Total", "Average"), ("A", "Max", "Mean")])
@pytest.mark.parametrize("width", [6, 7], ids=["to predict", "with results"])
def test_mixes_named_like_summaries_are_mixes(names, width):
    header, *rows = clean()
    rows = [[names[place // 2], *row[1:width]] for place, row in enumerate(rows)]
    assert len(read([header[:width], *rows])) == 6
    assert len(read([header[:width], *rows[::2]])) == 3


def test_a_real_summary_under_a_mix_named_max():
    header, *rows = clean()
    rows[2][0] = rows[3][0] = "Max"
    assert len(read([header, *rows, ["Max", *NUMBERS.max(axis=0)]])) == 6


@pytest.mark.parametrize(
    "summary",
    [
        ["Average", 297, 103, 162, 0.41, 59, 2350],
        ["Min", *NUMBERS.min(axis=0)],
        ["Median", *np.median(NUMBERS, axis=0)],
        ["Count", *[6] * 6],
        ["CV", *(100 * NUMBERS.std(axis=0, ddof=1) / NUMBERS.mean(axis=0)).round(1)],
        ["Total", *NUMBERS.sum(axis=0)[:3], 0.41, "", NUMBERS[:, 5].sum()],
        ["Average", "", "", "", "", 28, 2663],
    ],
    ids=lambda row: row[0],
)
@pytest.mark.parametrize("place", [1, 7], ids=["above", "below"])
def test_a_labelled_summary_is_passed_over(summary, place):
    rows = clean()
    rows.insert(place, summary)
    assert understood(read(rows)) == CLEAN


def test_each_block_has_its_own_summaries():
    header, *rows = clean()
    blocks = []
    for part in (slice(0, 3), slice(3, 6)):
        blocks += [*rows[part], ["Max", *NUMBERS[part].max(axis=0)], ["SD", *NUMBERS[part].std(axis=0).round(2)]]
    assert understood(read([header, *blocks])) == CLEAN


def test_a_summary_of_formulas_with_no_stored_result(tmp_path):
    formulas = [f"=AVERAGE({letter}2:{letter}7)" for letter in "BCDEFG"]
    assert understood(read_xlsx(tmp_path, [*clean(), ["Average", *formulas]])) == CLEAN


def test_every_row_passed_over_is_named():
    header, *rows = clean()
    dataset = read([header, *(line for row in rows * 2 for line in (row, ["checked by the foreman"]))])
    assert "row 23, row 25" in dataset.problems[0].message


def test_the_later_test_of_a_mix_named_max_is_no_summary_though_it_has_the_most_of_everything():
    rows = [["Mix", "Cement", "Water", "Age"], ["A", 300, 150, 28], ["A", 300, 150, 56]]
    assert len(read([*rows, ["Max", 400, 180, 28], ["Max", 400, 180, 56]])) == 4
