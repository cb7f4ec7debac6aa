import pytest

from core.common.errors import InputError
from core.importing.build import open_dataset
from tests.core.importing.sheets import CLEAN, HEADERS, ROWS, cells, clean, read, read_xlsx, understood, values

NAMES = ["Mix", "Cement", "Slag", "Water", "w/b", "Age", "Charge passed"]
UNITS = ["", "kg/m³", "kg/m³", "kg/m³", "-", "days", "C"]


def turned(rows):
    return [list(line) for line in zip(*rows, strict=True)]


def beside(rows, extra):
    return [[*row, *more] for row, more in zip(rows, extra + [[]] * len(rows), strict=False)]


LAYOUTS = {
    "title": [["Quay wall trial mixes"], *clean()],
    "title with a unit": [["Mixes in kg/m³"], *clean()],
    "form above": [["Project:", "Quay"], ["Operator", "JS", "Temperature", 23], ["Date", "2024-03-01"], [], *clean()],
    "form right above": [["Project", "Quay"], ["Operator", "JS"], *clean()],
    "small table above": [["Material", "Density"], ["Cement", 3.15], ["Slag", 2.9], ["Water", 1], [], *clean()],
    "unit row": [NAMES, UNITS, *ROWS],
    "unit row in brackets": [NAMES, [f"[{unit}]" for unit in UNITS], *ROWS],
    "unit row above": [UNITS, NAMES, *ROWS],
    "groups": [["", "Proportions (kg/m³)", "", "", "", "Test", ""], [*NAMES[:5], *HEADERS[5:]], *ROWS],
    "groups over blanks": [["Mix", "Binder (kg/m³)", "", *HEADERS[3:]], ["", "Cement", "Slag"], *ROWS],
    "three rows": [["", "Ingredients", "", "", "", "Test", ""], NAMES, UNITS, *ROWS],
    "gap under the header": [HEADERS, [], *ROWS],
    "ruled": [HEADERS, ["---"] * 7, *ROWS, ["======"] * 7],
    "blank rows": [HEADERS, *ROWS[:2], [], [], *ROWS[2:]],
    "blank column": [[*row[:5], "", *row[5:]] for row in clean()],
    "sections": [HEADERS, ["Series 1"], *ROWS[:2], ["Series 2"], *ROWS[2:]],
    "repeated two-row header": [NAMES, UNITS, *ROWS[:4], [], NAMES, UNITS, *ROWS[4:]],
    "averages between": [
        HEADERS,
        *ROWS[:2],
        ["Mean", *[""] * 5, 3715],
        *ROWS[2:],
        ["", "", "", "", "", "Average:", 2347],
    ],
    "total without a label": [*clean(), ["", 1780, 620, 972, "", "", 14080]],
    "footer": [*clean(), [], ["Diameter (mm)", 100], ["Tested by", "JS"]],
    "notes beside": beside(clean(), [["", "Notes"], ["", "50 mm slices"]]),
    "summary beside": beside(clean(), [["", "", "Charge"], ["", "Mean", 2347], ["", "SD", 1180]]),
    "in columns": turned(clean()),
    "in columns with units": [["Quay wall"], [], *turned([NAMES, UNITS, *ROWS])],
    "mix typed once": [HEADERS, *([*row] if row[5] == 28 else [*[""] * 5, *row[5:]] for row in ROWS)],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_an_untidy_layout_reads_as_the_clean_one(name):
    assert understood(read(LAYOUTS[name])) == CLEAN


def test_a_clean_table_has_no_problems():
    assert read(clean()).problems == read([NAMES, *ROWS]).problems == ()


def test_rows_passed_over_are_named():
    assert cells(read([*clean(), HEADERS, ["Average", 297], ["Cast in March"]])) == ["A8", "A9", "A10"]


def test_a_second_table_is_never_read_under_the_first_one_s_headers():
    order = [0, 3, 2, 1, 4, 5, 6]
    dataset = read([*clean(), [], *([row[i] for i in order] for row in clean())])
    assert understood(dataset) == CLEAN
    assert cells(dataset) == ["A9"]


@pytest.mark.parametrize("place", [0, 3])
def test_a_mix_with_remarks_for_numbers_is_not_a_header(place):
    rows = [*ROWS[:place], ["M9", "see note", "none", "lost", "unclear", "late", "failed"], *ROWS[place:]]
    dataset = read([HEADERS, *rows])
    assert (dataset.cells.headers, len(dataset)) == (HEADERS, 7)


def test_a_group_s_name_stops_at_a_column_that_cannot_belong_to_it():
    rows = [["", "Binder (kg/m³)", "", "", "Results", ""], ["Mix", "OPC", "POFA", "Age", "RCPT", "Sorption"]]
    dataset = read([*rows, ["A", 400, 0, 28, 3000, 1.2], ["B", 300, 50, 28, 2000, 1.1]])
    assert dataset.cells.headers[3] == "Age"
    assert [(role, meaning) for role, meaning, _, _ in understood(dataset)][2:] == [
        ("input", "other_addition"),
        ("input", "age"),
        ("target", "charge_passed"),
        ("result", "other_result"),
    ]


def test_mixes_in_columns_keep_the_sheet_s_addresses():
    rows = turned(clean())
    rows[1][3] = "?"
    assert cells(read(rows)) == ["D2"]


def test_numbered_mixes_in_columns():
    rows = turned([HEADERS, *([index + 1, *row[1:]] for index, row in enumerate(ROWS))])
    assert understood(read(rows))[1:] == CLEAN[1:]


def test_mixes_named_after_their_binders_stay_in_rows():
    rows = [
        ["Mix", "w/b", "Q"],
        ["OPC", 0.4, 3000],
        ["GGBS", 0.45, 1000],
        ["Fly ash", 0.5, 2000],
        ["Silica fume", 0.4, 700],
    ]
    assert values(read(rows), "Q") == [3000, 1000, 2000, 700]


def test_merged_cells_apply_to_every_row_and_a_merge_to_the_last_row_costs_nothing(tmp_path):
    def merge(sheet):
        for letter in "ABCDE":
            sheet.merge_cells(f"{letter}2:{letter}3")
        sheet.merged_cells.add("B6:B1048576")

    assert understood(read_xlsx(tmp_path, clean(), merge)) == CLEAN


def test_the_sheet_with_the_mixes_is_chosen_over_a_larger_log(tmp_path):
    def add_log(sheet):
        log = sheet.parent.create_sheet("Log", 0)
        for row in [["Minute", "Current (mA)"], *([minute, 100 + minute] for minute in range(400))]:
            log.append(row)

    assert understood(read_xlsx(tmp_path, clean(), add_log)) == CLEAN
    assert len(read_xlsx(tmp_path, clean(), add_log, sheet="log")) == 400
    with pytest.raises(InputError, match="its sheets are “Log”, “Sheet”"):
        read_xlsx(tmp_path, clean(), add_log, sheet="Other")


def test_other_sheets_with_mixes_are_named(tmp_path):
    dataset = read_xlsx(tmp_path, clean(), lambda sheet: sheet.parent.copy_worksheet(sheet))
    assert "Sheet Copy" in dataset.problems[0].message


def test_the_user_can_overrule_the_layout():
    assert len(read(clean(), cell_range="b1:g4")) == 3
    assert values(read([["x", "y"], [1, 2], [], *clean()], header_row=1, cell_range="A1:B2"), "y") == [2]
    assert values(read([["x", 1, 2], ["y", 3, 4]], orientation="columns"), "y") == [3, 4]
    with pytest.raises(InputError, match="not a range"):
        read(clean(), cell_range="B3")


@pytest.mark.parametrize("rows", [[HEADERS], [row[1:] for row in ROWS], ROWS, [["Dear Sir,"], ["thank you."]]])
def test_what_is_not_a_table_is_refused(rows):
    with pytest.raises(InputError, match="Pasted cells"):
        read(rows)


def test_a_stray_separator_never_shifts_values_under_other_headers(tmp_path):
    path = tmp_path / "mixes.csv"
    path.write_text("Cement,w/b,Age,Charge\n380,0.45,28,4120\n300,0,42,28,2480\n210,0.35,28,1390\n")
    dataset = open_dataset(path)
    assert values(dataset, "Charge") == [4120, None, 1390]
    assert cells(dataset) == ["A3"]
