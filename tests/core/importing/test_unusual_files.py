import zipfile

import pytest

from core.common.errors import InputError
from core.importing.build import open_dataset
from core.importing.readers.number_formats import format_shown_by, read_format
from core.importing.reading import read_pasted, read_workbook
from core.importing.workbook import cell_text
from tests.core.importing.sheets import (
    CLEAN,
    as_text,
    changed,
    clean,
    column,
    read_xlsx,
    understood,
    values,
    write_xlsx,
)
from tests.core.importing.test_reading import write_ods


def texts(workbook):
    sheet = workbook.sheets[0]
    return [
        [cell_text(code, number, sheet.texts) for code, number in zip(*row, strict=True)]
        for row in zip(sheet.codes, sheet.numbers, strict=True)
    ]


def repacked(folder, rename=str, rewrite=str):
    source = write_xlsx(folder / "source.xlsx", clean())
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(folder / "new.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(rename(name), rewrite(old.read(name).decode()))
    return folder / "new.xlsx"


@pytest.mark.parametrize(
    ("rename", "rewrite"),
    [
        (str.upper, str),
        (lambda name: name.replace("/", "\\"), str),
        (lambda name: name.removeprefix("xl/"), lambda xml: xml.replace("xl/", "")),
        (lambda name: name.replace("sheet1", "sheet 1"), lambda xml: xml.replace("sheet1.xml", "sheet%201.xml")),
        (lambda name: name.replace("styles", "lost"), str),
        (str, lambda xml: xml.replace("</sheets>", '<sheet name="Module" sheetId="9"/></sheets>')),
        (str, lambda xml: xml.replace('t="n"><v>28</v>', 't="inlineStr"><v>28</v><is><t>28</t></is>')),
        (str, lambda xml: xml.replace('t="n"><v>28</v>', 't="inlineStr"><is><t>28</t></is><v>28</v>')),
    ],
)
def test_an_unusual_package_reads_like_the_usual_one(tmp_path, rename, rewrite):
    assert understood(open_dataset(repacked(tmp_path, rename, rewrite))) == CLEAN


def test_another_office_document_is_no_spreadsheet(tmp_path):
    with pytest.raises(InputError, match="is not a spreadsheet"):
        read_workbook(repacked(tmp_path, rewrite=lambda xml: xml.replace("<sheet ", "<paragraph ")))


@pytest.mark.parametrize(
    ("number_format", "unit"),
    [
        ('0" days"', "days"),
        (r"0.0\ \k\g", "kg"),
        ('#,##0 "C";[Red]-#,##0 "C"', "C"),
        ('General" MPa"', "MPa"),
        (r"0\%", "%"),
        ('0,"K"', ""),
        ('0" pcs"', ""),
        ('#,##0.00\\ "€"', ""),
        ("0.00_ ", ""),
        ('d" days"', ""),
    ],
)
def test_the_unit_in_a_number_format(number_format, unit):
    assert read_format(number_format).unit == unit


def test_an_ods_cell_shows_its_unit_after_its_number():
    assert format_shown_by("1.250,5 kg/m³").unit == "kg/m³"


def test_units_in_number_formats_count_as_typed_ones(tmp_path):
    def formats(sheet):
        for row in range(2, 8):
            sheet[f"B{row}"].number_format = '0" lb/yd³"'
            sheet[f"F{row}"].number_format = '0" days"'
        sheet["F3"].number_format = '0" weeks"'

    dataset = read_xlsx(tmp_path, changed(B1="Cement", B2=380.125, F3=13), formats)
    assert column(dataset, "Cement").spec.unit == "lb/yd3"
    assert values(dataset, "Cement")[0] == 380.125
    assert values(dataset, "Age")[:3] == [28, 91, 28]


def test_a_text_box_is_no_part_of_the_ods_cell_under_it(tmp_path):
    box = "<draw:frame><draw:text-box><text:p>25</text:p></draw:text-box></draw:frame>"
    cells = [f"<text:p>Slag</text:p>{box}", box, "<text:p>Water</text:p>"]
    row = "".join(f"<table:table-cell>{cell}</table:table-cell>" for cell in cells)
    path = write_ods(tmp_path / "boxes.ods", f"<table:table-row>{row}</table:table-row>")
    assert texts(read_workbook(path)) == [["Slag", "Water"]]


def test_a_web_table_named_xls_reads_like_the_workbook(tmp_path):
    rows = "".join("<tr>" + "".join(f"<td> <b>{cell}</b>&nbsp;" for cell in row) for row in clean())
    page = f"<html><style>td {{}}</style><table><tr><td>Export</td></tr></table><table>{rows}</table>"
    (tmp_path / "export.xls").write_text(page.replace("³", "<sup>3</sup>"), encoding="utf-8")
    assert understood(open_dataset(tmp_path / "export.xls")) == CLEAN


def test_cells_of_a_web_table_go_round_those_that_span(tmp_path):
    page = '<table><tr><th rowspan="2">Mix<th colspan=2>Charge<th>Note<tr><td>28<td>56<td>a<br>b</table>'
    (tmp_path / "export.xls").write_text(page)
    assert texts(read_workbook(tmp_path / "export.xls")) == [["Mix", "Charge", "", "Note"], ["", "28", "56", "a b"]]


def test_values_guarded_by_an_equals_sign_are_read(tmp_path):
    lines = (",".join(f'="{cell}"' for cell in row) for row in clean())
    (tmp_path / "export.csv").write_text("\n".join(lines), encoding="utf-8")
    assert understood(open_dataset(tmp_path / "export.csv")) == CLEAN


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_bare_ditto_marks_swallow_no_rows(tmp_path, separator):
    rows = [["Mix", "Curing", "Age", "Lab"], ["A", "wet", "28", "X"], ['"', '"', "56", '"'], ["B", '"', "28", "X"]]
    (tmp_path / "mixes.csv").write_text("\n".join(separator.join(row) for row in rows))
    assert texts(read_workbook(tmp_path / "mixes.csv")) == rows


@pytest.mark.parametrize("note", ["\nwet", "wet\n", "\twet", "wet\t", "\t", '"', 'a\n"\nb', "\n\nwet", "\na\nb"])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_quotation_may_start_or_end_with_a_break_or_a_separator(note, place):
    rows = [["Mix", "Age", "Note"], ["A", "28", "x"], ["B", "56", "y"], ["C", "90", "z"], ["D", "7", "z"]] * 2
    rows[1] = [note if index == place else cell for index, cell in enumerate(rows[1])]
    assert [cell.strip() for cell in texts(read_pasted(as_text(rows)))[1]] == [cell.strip() for cell in rows[1]]
