import pytest

from core.common.errors import InputError
from core.importing import edits
from core.importing.build import build_dataset
from core.importing.joining.files import read_files
from core.importing.options import ReadOptions
from core.importing.programme import programme_of, training_table
from core.importing.reloading import reload
from tests.core.importing.programmes import book_of, read_sheets
from tests.core.importing.sheets import as_text, values

MIXES = [["Mix ID", "Cement (kg/m³)", "Water (kg/m³)"], ["A", 380, 171], ["B", 340, 168], ["C", 420, 150]]
WIDE = [["Mix", "RCPT 28d (C)", "RCPT 56d (C)"], ["c", 1400, 1100], ["A.", 4100, 3300], [" b ", 3500, 2900]]
LONG = [
    ["Mix", "Age (days)", "Charge passed (C)"],
    ["B", 28, 3500],
    ["A", 28, 4100],
    ["A", 56, 3300],
    ["B", 56, 2900],
]


def messages(dataset):
    return {problem.cell: problem.message for problem in dataset.problems}


def test_every_value_keeps_its_sheet_and_cell(tmp_path):
    dataset = read_sheets(tmp_path, {"Mixes": MIXES, "Tests": WIDE})
    results = programme_of(dataset).target
    cells = [dataset.cells.cell(row, column) for row, column in zip(results.row, results.column, strict=True)]
    assert results.value.tolist() == [4100, 3300, 3500, 2900, 1400, 1100]
    assert cells == ["Tests!B3", "Tests!C3", "Tests!B4", "Tests!C4", "Tests!B2", "Tests!C2"]
    assert dataset.cells.cell(5, 1) == "Mixes!B4"


def test_a_name_that_matches_nothing_is_listed_and_not_guessed(tmp_path):
    dataset = read_sheets(tmp_path, {"Mixes": MIXES, "Tests": [*WIDE[:3], ["B1", 3500, 2900]]})
    assert training_table(dataset).y.tolist() == [4100, 3300, 1400, 1100]
    assert "match no mix on “Mixes”, so their results are not read: “B1” (A4)" in messages(dataset)["Tests!A4"]
    assert "No row of results names these mixes: “B” (A3)" in messages(dataset)["Mixes!A3"]


def test_a_name_for_two_recipes_gets_no_results(tmp_path):
    dataset = read_sheets(tmp_path, {"Mixes": [*MIXES, ["a", 300, 171]], "Tests": WIDE})
    assert training_table(dataset).y.tolist() == [3500, 2900, 1400, 1100]
    assert any("stand twice" in each.message and "“A” (A2), “a” (A5)" in each.message for each in dataset.row_notices)


def test_a_name_twice_among_the_results_is_listed_and_read_as_a_retest(tmp_path):
    dataset = read_sheets(tmp_path, {"Mixes": MIXES, "Tests": [*WIDE, ["C", 1500, None]]})
    assert training_table(dataset).y.tolist()[-3:] == [1400, 1100, 1500]
    assert "“c” (A2), “C” (A5)" in messages(dataset)["Tests!A2"]


def test_a_name_on_its_first_row_of_results_only(tmp_path):
    tests = [LONG[0], ["A", 28, 4100], [None, 56, 3300], ["B", 28, 3500], [None, 56, 2900]]
    assert training_table(read_sheets(tmp_path, {"Mixes": MIXES, "Tests": tests})).row_names == ("A", "A", "B", "B")


def test_row_numbers_join_nothing(tmp_path):
    mixes = [["No.", *MIXES[0][1:]], *([number, *row[1:]] for number, row in enumerate(MIXES[1:], 1))]
    tests = [["No.", *WIDE[0][1:]], *([number, *row[1:]] for number, row in enumerate(WIDE[1:], 1))]
    dataset = read_sheets(tmp_path, {"Mixes": mixes, "Tests": tests})
    assert dataset.sheets == ["Mixes"]
    assert "cannot be joined" in dataset.row_notices[0].message


def test_mixes_that_are_numbered_are_joined(tmp_path):
    mixes = [MIXES[0], *([number, *row[1:]] for number, row in enumerate(MIXES[1:], 1))]
    tests = [WIDE[0], ["3", 1400, 1100], [1, 4100, 3300], ["2.", 3500, 2900]]
    assert values(read_sheets(tmp_path, {"Mixes": mixes, "Tests": tests}), "Charge")[::2] == [4100, 3500, 1400]


@pytest.mark.parametrize(
    "again", [LONG, [["Mix", "Mean RCPT 28d (C)"], ["A", 4100], ["B", 3500]]], ids=["a copy", "a summary"]
)
def test_a_sheet_that_gives_the_same_tests_again_is_not_read(tmp_path, again):
    dataset = read_sheets(tmp_path, {"Mixes": MIXES, "Tests": LONG, "Again": again})
    assert dataset.sheets == ["Mixes", "Tests"]
    assert "“Again” is not read" in dataset.row_notices[0].message


def test_results_that_go_on_in_another_sheet(tmp_path):
    dataset = read_sheets(tmp_path, {"Mixes": MIXES, "2025": WIDE[:2], "2026": [WIDE[0], *WIDE[2:]]})
    assert training_table(dataset).y.tolist() == [4100, 3300, 3500, 2900, 1400, 1100]


def test_a_sheet_of_results_may_repeat_part_of_the_recipe(tmp_path):
    mixes = [[*row, sand] for row, sand in zip(MIXES, ["Sand (kg/m³)", 780, 800, 760], strict=True)]
    tests = [[*row, cement] for row, cement in zip(WIDE, ["Cement (kg/m³)", 420, 380, 340], strict=True)]
    table = training_table(read_sheets(tmp_path, {"Tests": tests, "Mixes": mixes}))
    assert [spec.meaning for spec in table.inputs] == ["cement", "water", "fine_aggregate", "age"]


def test_another_test_s_rows_neither_repeat_the_result_nor_lend_it_their_ages(tmp_path):
    charges = [["Mix", "RCPT 56d (C)"], ["A", 3300], ["B", 2900]]
    strengths = [["Mix", "Age (days)", "Strength (MPa)"], ["A", 7, 30], ["A", 28, 41], ["C", 7, 44], ["C", 28, 58]]
    programme = programme_of(read_sheets(tmp_path, {"Mixes": MIXES, "Charge": charges, "Cubes": strengths}))
    assert programme.target.value.tolist() == [3300, 2900]
    assert [results.ages for results in programme.results] == [(56,), (7, 28)]


def test_a_sheet_s_name_says_which_test_it_holds(tmp_path):
    tests = [["Mix", "28 days", "56 days"], *WIDE[1:]]
    table = training_table(read_sheets(tmp_path, {"Mixes": MIXES, "RCPT": tests}))
    assert (table.target.meaning, len(table)) == ("charge_passed", 6)


def test_lettered_specimens_are_no_binder_and_cement(tmp_path):
    tests = [["Mix", "A", "B", "C"], ["A", 4100, 4300, 3900], ["B", 3500, 3400, 3800], ["C", 1400, 1500, 1200]]
    dataset = read_sheets(tmp_path, {"Mixes": MIXES, "RCPT 56 days": tests})
    assert (len(training_table(dataset)), training_table(dataset).target.age) == (9, 56)
    assert {problem.kind for problem in dataset.problems} == {"changed"}


def test_a_hidden_row_of_results_is_named_on_its_own_sheet(tmp_path):
    def hide(book):
        book["Tests"].row_dimensions[4].hidden = True

    dataset = read_sheets(tmp_path, {"Mixes": MIXES, "Tests": LONG}, hide)
    assert dataset.hidden_places == "row 4 of “Tests”"
    assert training_table(dataset.without_hidden_rows()).y.tolist() == [4100, 3500, 2900]


def test_the_user_may_say_which_sheets_are_joined(tmp_path):
    sheets = {"Mixes": MIXES, "Tests": WIDE, "Notes": [["Item", "Count"], ["Moulds", 12]]}
    assert read_sheets(tmp_path, sheets, joined=()).sheets == ["Mixes"]
    with pytest.raises(InputError, match="“Notes” cannot be joined to “Mixes”"):
        read_sheets(tmp_path, sheets, joined=("Notes",))


def test_two_files_are_joined(tmp_path):
    (tmp_path / "tests.csv").write_text(as_text(WIDE, ";"), encoding="utf-8")
    (tmp_path / "mixes.csv").write_text(as_text(MIXES, ","), encoding="utf-8")
    dataset = build_dataset(read_files([tmp_path / "tests.csv", tmp_path / "mixes.csv"]))
    assert values(dataset, "Charge") == [4100, 3300, 3500, 2900, 1400, 1100]


@pytest.mark.parametrize("tests", [WIDE, LONG], ids=["wide", "long"])
def test_edits_follow_their_cells_when_both_sheets_are_sorted_and_grow(tmp_path, tests):
    old = book_of(tmp_path, {"Mixes": MIXES, "Tests": tests})
    dataset = build_dataset(old)
    options = edits.with_value(ReadOptions(), dataset, 1, dataset.cells.find("Charge"), "3350")
    options = edits.with_value(options, dataset, 2, 1, "345")
    options = edits.with_left_out(options, dataset, [3], True)
    more = ["D", 2000, 1500] if tests is WIDE else ["D", 28, 2000]
    sheets = {"Mixes": [MIXES[0], ["D", 400, 160], *MIXES[:0:-1]], "Tests": [tests[0], more, *tests[:0:-1]]}
    reloaded = reload(options, old, book_of(tmp_path, sheets))
    table = training_table(build_dataset(reloaded.workbook, reloaded.options))
    read = set(zip(table.row_names, table.X[:, 0], table.y, strict=True))
    assert reloaded.lost_edits == 0
    assert {each for each in read if each[0] in "AB"} == {("A", 380, 4100), ("A", 380, 3350), ("B", 345, 3500)}


def test_a_specimen_stays_left_out_when_a_later_age_is_filled_in(tmp_path):
    old = book_of(tmp_path, {"Mixes": MIXES, "Tests": [WIDE[0], *(row[:2] for row in WIDE[1:3]), WIDE[3]]})
    options = edits.with_left_out(ReadOptions(), build_dataset(old), [0], True)
    reloaded = reload(options, old, book_of(tmp_path, {"Mixes": MIXES, "Tests": WIDE}))
    assert training_table(build_dataset(reloaded.workbook, reloaded.options)).y.tolist()[:2] == [3300, 3500]


def test_a_result_can_be_typed_in_for_a_mix_that_has_no_row_of_results(tmp_path):
    book = book_of(tmp_path, {"Mixes": MIXES, "Tests": LONG})
    options = ReadOptions()
    for name, text in (("Age", "28"), ("Charge", "1400")):
        dataset = build_dataset(book, options)
        options = edits.with_value(options, dataset, 4, dataset.cells.find(name), text)
    assert training_table(build_dataset(book, options)).y.tolist()[-1] == 1400
