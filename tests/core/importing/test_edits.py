import pytest

from core.common.errors import InputError
from core.importing import edits
from core.importing.build import build_dataset
from core.importing.carrying import carry_over, lost_edits
from core.importing.options import ReadOptions, with_row
from tests.core.importing.sheets import (
    CLEAN,
    HEADERS,
    ROWS,
    cells,
    changed,
    clean,
    read,
    read_xlsx,
    understood,
    values,
    workbook,
)

WIDE = [[*HEADERS[:5], "Charge passed 28 d (C)", "Charge passed 90 d (C)"]] + [
    [*early[:5], early[6], late[6]] for early, late in zip(ROWS[::2], ROWS[1::2], strict=True)
]


def edited(rows, *steps):
    book, options = workbook(rows), ReadOptions()
    for edit, *arguments in steps:
        options = edit(options, build_dataset(book, options), *arguments)
    options = ReadOptions.model_validate_json(options.model_dump_json())
    return build_dataset(book, options), options


def test_a_correction_is_listed_and_clears_the_problem():
    dataset, _ = edited(changed(D3=1710), (edits.with_value, 1, 3, "171"))
    assert understood(dataset) == CLEAN
    assert [(p.cell, p.message) for p in dataset.problems] == [
        ("D3", "You corrected “1710” to “171” in “Water (kg/m³)”.")
    ]
    with pytest.raises(InputError, match="not a number"):
        edited(clean(), (edits.with_value, 1, 3, "lots"))


def test_a_correction_does_not_change_how_other_cells_are_read():
    rows = [["w/b", "Charge"], ["0,4", "3.592"], ["0,5", "2.100"], ["0,6", "?"]]
    assert values(edited(rows, (edits.with_value, 2, 1, "950.5"))[0], "Charge") == [3592, 2100, 950.5]


def test_a_new_target_takes_the_place_of_the_old():
    dataset, _ = edited(clean(), (edits.with_role, 3, "target"), (edits.with_role, 4, "target"))
    assert [column.role for column in dataset.columns] == [
        "label",
        "input",
        "input",
        "input",
        "target",
        "input",
        "result",
    ]


def test_an_added_row_can_start_a_column():
    options = with_row(ReadOptions(), {"Cement (kg/m³)": 350, "Mix": "007", "Dnssm (m²/s)": 8e-12})
    dataset = build_dataset(workbook(clean()), options)
    assert dataset.row_names[-1] == "007"
    assert values(dataset, "Dnssm") == [None] * 6 + [8e-12]


def test_ages_in_columns_stack_into_the_long_table():
    assert understood(read(WIDE)) == CLEAN
    assert understood(read(WIDE, stack=WIDE[0][5:])) == CLEAN


@pytest.mark.parametrize("under", [["28 d", "90 d"], ["28 days", "90 days"], [28, 90]])
def test_ages_under_a_merged_result_header(tmp_path, under):
    rows = [[*HEADERS[:5], "Charge passed (C)"], [*[None] * 5, *under], *WIDE[1:]]

    def merge(sheet):
        sheet.merge_cells("F1:G1")

    assert understood(read_xlsx(tmp_path, rows, merge)) == CLEAN


@pytest.mark.parametrize(
    "headers", [["Q1", "Q2"], ["Charge 1 (C)", "Charge 2 (C)"], ["RCPT specimen 1", "RCPT specimen 2"]]
)
def test_specimens_stack_without_becoming_an_input(headers):
    rows = [["Cement", "w/b", *headers], [380, 0.45, 4100, 4200], [300, 0.42, 2400, ""]]
    dataset = read(rows)
    assert [column.role for column in dataset.columns] == ["input", "input", "label", "target"]
    assert dataset.columns[3].shown() == [4100, 4200, 2400]


def test_edits_to_stacked_rows_stay_with_their_cells():
    steps = [(edits.with_value, 3, 6, "1800"), (edits.with_left_out, [5], True)]
    dataset, _ = edited(WIDE, *steps)
    assert values(dataset, "Charge") == [4120, 3310, 2480, 1800, 1390, 1050]
    assert "G3" in cells(dataset)
    assert dataset.left_out.tolist() == [False] * 5 + [True]
    assert values(edited(WIDE, *steps, (edits.with_stack, ()))[0], "90 d") == [3310, 1800, 1050]


def test_edits_follow_their_rows_when_the_file_changes():
    steps = (edits.with_value, 2, 6, "2500"), (edits.with_left_out, [4], True), (edits.with_role, 4, "ignored")
    _, options = edited(clean(), *steps)
    new = workbook([["Title"], HEADERS, ["N", 330, 0, 165, 0.5, 28, 5000], *ROWS[::-1]])
    dataset = build_dataset(new, carry_over(options, workbook(clean()), new))
    assert values(dataset, "Charge") == [5000, 1050, 1390, 1730, 2500, 3310, 4120]
    assert dataset.left_out.nonzero()[0].tolist() == [2]
    assert dataset.columns[4].role == "ignored"


def test_an_edit_to_a_row_that_has_changed_is_dropped_and_counted():
    _, options = edited(clean(), (edits.with_value, 2, 6, "2500"))
    new = workbook(changed(G4=2600))
    kept = carry_over(options, workbook(clean()), new)
    assert values(build_dataset(new, kept), "Charge")[2] == 2600
    assert lost_edits(options, kept) == 1


def test_the_file_s_values_can_be_restored():
    dataset, _ = edited(clean(), (edits.with_value, 1, 3, "200"), (edits.without_corrections, [1]))
    assert (understood(dataset), dataset.problems) == (CLEAN, ())
