import io
from datetime import date

import openpyxl
import pytest

from core.common.errors import InputError
from core.importing.build import open_dataset
from core.importing.options import ColumnChoice, ReadOptions, with_row
from core.importing.programme import programme_of, training_table
from core.importing.templates import TEMPLATES, template_bytes
from tests.core.importing.sheets import CLEAN, HEADERS, ROWS, cells, changed, clean, column, read, understood, values


def table(**columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


def with_column(header, entries, rows=None):
    return [[*row, entry] for row, entry in zip(rows or clean(), [header, *entries], strict=True)]


def test_numbers_typed_as_text_are_read_and_listed():
    dataset = read(changed(B2=" 380 ", F3="90 d", F4="4 weeks", G2="4,120", G3="3310 ± 120"))
    assert understood(dataset) == CLEAN
    assert set(cells(dataset)) == {"F3", "F4", "G2", "G3"}


@pytest.mark.parametrize("text", ["n/a", "<100", "-1", "0", "#N/A", "cracked", "12 MPa", "1-3"])
def test_one_bad_result_is_unknown_and_named(text):
    dataset = read(changed(G3=text))
    assert values(dataset, "Charge") == [4120, None, 2480, 1730, 1390, 1050]
    assert cells(dataset) == ["G3"]


def test_a_blank_is_zero_only_in_an_optional_ingredient():
    dataset = read(changed(C2="", C3="–", B4="", F5="-"))
    assert values(dataset, "Slag")[:2] == [0, 0]
    assert training_table(dataset).rows.tolist() == [0, 1, 4, 5]
    assert cells(dataset) == ["C2", "B4", "F5"]


def test_results_that_are_mostly_still_to_come_stay_numbers():
    assert values(read(changed(**{f"G{row}": "to do" for row in range(3, 8)})), "Charge") == [4120, *[None] * 5]


def test_a_full_coefficient_under_a_scaled_header():
    dataset = read([["w/b", "Dnssm (×10⁻¹² m²/s)"], [0.4, 8.5], [0.5, "9.1e-12"]])
    assert (values(dataset, "Dnssm"), cells(dataset)) == ([8.5, 9.1], ["B3"])


def test_a_share_among_masses_is_unknown():
    assert values(read(changed(C4="25%")), "Slag")[2] is None


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"x": ["3,592", "2,5"]}, [3.592, 2.5]),
        ({"x": ["3,592", "950"]}, [3592, 950]),
        ({"x": ["3,592", "2,100"], "y": ["0,4", "0,5"]}, [3.592, 2.1]),
        ({"x": ["3.592", "2.100"], "y": ["0,4", "0,5"]}, [3592, 2100]),
        ({"x": ["3,592", "2,100"], "y": ["0.4", "0.5"]}, [3592, 2100]),
        ({"x": ["3.592", "2.100"]}, [3.592, 2.1]),
        ({"Charge": ["3.592", "2.100"]}, [3592, 2100]),
        ({"Dnssm": ["3,592", "2,100"]}, [3.592, 2.1]),
        ({"x": ["3,592", "2,100"]}, [None, None]),
    ],
)
def test_thousands_or_decimal_follows_from_the_column_the_file_or_the_range(columns, expected):
    assert read(table(**columns, z=[1, 5])).columns[0].shown() == expected


def test_the_user_settles_what_stays_ambiguous():
    rows = table(x=["3,592", "2,100"], z=[1, 5])
    assert "3.592 or 3592" in read(rows).problems[0].message
    assert values(read(rows, decimal_mark="."), "x") == [3592, 2100]


@pytest.mark.parametrize(
    ("columns", "meaning", "unit"),
    [
        ({"FA": [0, 80], "Sand": [700, 720], "C": [400, 320]}, "fly_ash", "kg/m3"),
        ({"FA": [700, 720], "CA": [1100, 1080], "C": [400, 320]}, "fine_aggregate", "kg/m3"),
        ({"FA (%)": [0, 20], "CA": [1100, 1080], "w/b": [0.4, 0.5]}, "fly_ash", "%"),
        ({"C": [3100, 2400], "Cement": [400, 320], "W": [160, 170]}, "charge_passed", "C"),
        ({"T": [28, 90], "Cement": [400, 320], "W": [160, 170]}, "age", "d"),
        ({"T": [20, 40], "Cement": [400, 320], "Age": [28, 90]}, "temperature", "degC"),
        ({"D": [2350, 2400], "Cement": [400, 320], "W": [160, 170]}, "density", "kg/m3"),
        ({"D": [8e-12, 5e-12], "Cement": [400, 320], "W": [160, 170]}, "chloride_coefficient", "m2/s"),
        ({"SF": [650, 700], "Cement": [400, 320], "W": [160, 170]}, "slump", "mm"),
        ({"Slag": [0, 0.4], "w/b": [0.4, 0.5]}, "slag", "fraction"),
        ({"Slag": [0, 40], "Cement": [100, 60]}, "slag", "%"),
        ({"Cement (kg)": [400, 320], "w/b": [0.4, 0.5]}, "cement", "kg/m3"),
        ({"Cement": ["CEM I", "CEM III"], "w/b": [0.4, 0.5]}, "cement_type", None),
        ({"w/c": [0.4, 0.4], "Cement": [400, 300], "Slag": [0, 125], "Water": [160, 170]}, "water_binder_ratio", None),
        ({"W": [3, 4], "S": [1, 7], "Height": [5, 9], "Load": [2, 2.5]}, None, None),
    ],
)
def test_values_and_neighbours_settle_a_header(columns, meaning, unit):
    spec = read(table(**columns)).columns[0].spec
    assert (spec.meaning, spec.unit) == (meaning, unit)


@pytest.mark.parametrize(
    ("header", "entries", "role"),
    [
        ("Strength (MPa)", [40, 45, 42, 51, 47, 58], "result"),
        ("Charge SD", [40, 45, 42, 51, 47, 58], "result"),
        ("RCPT class", ["High", "Moderate", "Moderate", "Low", "Low", "Low"], "result"),
        ("Penetrability", ["High", "Moderate", "Moderate", "Low", "Low", "Low"], "result"),
        ("Absorption (%)", [4.0, 4.5, 4.2, 5.1, 4.7, 5.8], "result"),
        ("Lfd.", [1, 2, 3, 4, 5, 6], "label"),
        ("Specimen ID", [11, 14, 17, 21, 22, 30], "label"),
        ("Lab", [1, 1, 1, 2, 2, 2], "study"),
        ("Curing", ["wet", "air"] * 3, "input"),
        ("Voltage", [60] * 6, "input"),
        ("Cast on", ["2024-03-01"] * 6, "ignored"),
        ("prediction", [40, 45, 42, 51, 47, 58], "ignored"),
    ],
)
def test_roles(header, entries, role):
    dataset = read(with_column(header, entries))
    assert [column.role for column in dataset.columns[-2:]] == ["target", role]
    assert dataset.columns[-1].spec.is_category or role != "study"


def test_the_target_is_a_chloride_result_else_strength_else_the_user_s_choice():
    assert column(read(table(Cement=[400, 300], Slump=[80, 90], fc=[50, 40])), "fc").role == "target"
    rows = table(Height=[1, 5, 3], Load=[2, 9, 4])
    assert not read(rows).with_role("target")
    assert training_table(read(rows, target="load")).y.tolist() == [2, 9, 4]


def test_columns_named_on_the_command_line():
    rows = with_column("Strength", [40, 45, 42, 51, 47, 58])

    def inputs(**options):
        return [column.spec.meaning for column in read(rows, **options).with_role("input")]

    assert inputs(inputs=("cement", "Age")) == ["cement", "age"]
    assert inputs(inputs=("Strength",), ignore=("w/b",)) == ["cement", "slag", "water", "age", "compressive_strength"]
    assert column(read(rows, target="Strength"), "Charge").role == "result"
    with pytest.raises(InputError, match="no column “Q9” in Pasted cells; its columns are “Mix”"):
        read(rows, target="Q9")
    with pytest.raises(InputError, match="fits several"):
        read(rows, target="kg")


def test_the_user_s_meaning_and_unit_change_how_cells_are_read():
    choice = {"X7": ColumnChoice(meaning="rubber", unit="%")}
    found = column(read(with_column("X7", ["", "", 5, "-", 10, 10]), columns=choice), "X7")
    assert (found.spec.unit, found.shown()) == ("%", [0, 0, 5, 0, 10, 10])


def test_a_study_is_filled_down_only_where_it_is_named_once():
    assert values(read(with_column("Source", ["Li", "", "", "Ng", "", ""])), "Source") == ["Li"] * 3 + ["Ng"] * 3
    assert values(read(with_column("Source", ["Li", "Li", "", "Ng", "Ng", ""])), "Source")[2] is None


def test_categories_that_differ_in_case_or_spaces_are_one():
    dataset = read(with_column("Cement type", ["CEM I", "CEM I", "cem  i", 42.5, "42.5", "CEM II"]))
    assert column(dataset, "type").spec.categories == ("CEM I", "42.5", "CEM II")
    assert cells(dataset) == ["H4"]


@pytest.mark.parametrize(
    ("rows", "cell", "words"),
    [
        (changed(D3=1710), "D3", "slipped"),
        (changed(B3=38), "B3", "slipped"),
        (changed(G3=33100), "G3", "slipped"),
        (changed(E3=0.54), "E3", "disagrees with the masses, which give 0.450"),
        (
            with_column(
                "Recycled aggregate (kg/m3)", [0, 0, 0, 0, 2150, 2150], changed(B6=800, B7=800, E6=0.15, E7=0.15)
            ),
            "A6",
            "cubic metre",
        ),
        ([*clean(), ROWS[1]], "A8", "same inputs and result"),
        ([*clean(), [*ROWS[5][:6], 3900]], "G8", "very different"),
        (table(Cement=[400, 380, 360, 340, 320, 300], Strength=[50, 48, 6500, 6100, 40, 38]), "B4", "two units"),
        (table(Cement=[400, 380, 360, 340, 320, 300], Da=[5e-12, 6e-12, 7, 8, 9e-12, 8e-12]), "B4", "two units"),
    ],
)
def test_an_engineer_s_checks_name_the_cell(rows, cell, words):
    assert any(problem.cell == cell and words in problem.message for problem in read(rows).problems)


def test_the_user_s_own_cells_come_back_as_typed():
    headers, rows = read(changed(A2="007", A3="1.10", E2="0,45", F2="28 d", C2="")).as_typed()
    assert headers == HEADERS
    assert rows[0] == ["007", 380, None, 171, 0.45, "28 d", 4120]
    assert rows[1][0] == "1.10"


@pytest.mark.parametrize(("name", "meaning"), [("charge", "charge_passed"), ("migration", "migration_coefficient")])
def test_a_filled_two_sheet_template_gives_all_its_tests(tmp_path, name, meaning):
    template = TEMPLATES[name]
    book = openpyxl.load_workbook(io.BytesIO(template_bytes(name)))
    book["Mixes"].append(["1-3", date(2026, 3, 4), 300, 80, 20, 10, 165, 780, 1040, 2.5])
    result = 2000 if name == "charge" else 8
    book["Results"].append(["1-3", *[result] * (len(template.results) - 4), 9, 18, 45])
    book.save(tmp_path / "template.xlsx")
    dataset = open_dataset(tmp_path / "template.xlsx")
    programme = programme_of(dataset)
    assert [each.test.meaning for each in programme.results] == [meaning, "surface_resistivity", "compressive_strength"]
    assert sum(map(len, programme.results)) == len(template.results) - 1
    assert all(spec.meaning for spec in programme.inputs)
    assert {problem.kind for problem in dataset.problems} == {"changed"}


@pytest.mark.parametrize("name", ["rubber", "recycled"])
def test_every_column_of_a_filled_template_is_understood(tmp_path, name):
    path = tmp_path / "template.xlsx"
    path.write_bytes(template_bytes(name))
    dataset = open_dataset(path, with_row(ReadOptions(), dict.fromkeys(TEMPLATES[name].columns, 5.0)))
    assert [column.role for column in dataset.columns] == ["label", "study", *["input"] * 9, "target"]
    assert all(column.spec.meaning for column in dataset.columns[2:])
