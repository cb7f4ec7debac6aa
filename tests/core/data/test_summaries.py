import itertools

import numpy as np
import pytest

from tests.core.data.sheets import CLEAN, ROWS, cells, clean, read, read_xlsx, understood, values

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
