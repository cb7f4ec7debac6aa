import datetime
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from openpyxl.styles import Font

from core.common.errors import InputError, Stopped
from core.common.monitor import Monitor
from core.importing import workbook as limits
from core.importing.build import build_dataset, open_dataset
from core.importing.reading import read_workbook
from core.importing.workbook import Workbook
from tests.core.importing.sheets import (
    CLEAN,
    ROWS,
    as_text,
    cells,
    changed,
    clean,
    read_xlsx,
    understood,
    values,
    write_xlsx,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("separator", "mark"), [(",", "."), (";", ","), (";", "."), ("\t", ","), (",", ","), ("|", ".")]
)
def test_any_separator_mark_and_encoding(tmp_path, encoding, separator, mark):
    rows = [["Trial mixes, quay wall"], *([str(cell).replace(".", mark) for cell in row] for row in clean())]
    path = tmp_path / "mixes.csv"
    path.write_bytes(as_text(rows, separator).encode(encoding))
    dataset = open_dataset(path)
    assert understood(dataset) == CLEAN
    assert not dataset.problems


@pytest.mark.parametrize(
    ("encoding", "headers"),
    [
        ("gb18030", "编号,水泥,矿渣,水,水胶比,龄期,电通量"),
        ("cp1251", "Состав,Цемент,Шлак,Вода,В/Ц,Возраст,Заряд"),
        ("cp1252", "Mischung,Zement,Hüttensand,Wasser,w/z,Alter,Ladung"),
        ("cp1252", "Traço,Cimento,Escória,Água,a/agl,Idade,Carga passante"),
    ],
)
def test_other_languages_as_windows_saves_them(tmp_path, encoding, headers):
    path = tmp_path / "mixes.csv"
    path.write_bytes(as_text([headers.split(","), *ROWS], ";").encode(encoding))
    dataset = open_dataset(path)
    assert dataset.cells.headers == headers.split(",")
    assert understood(dataset) == CLEAN


def test_an_accent_far_down_a_long_file(tmp_path):
    path = tmp_path / "mixes.csv"
    path.write_text("Study,Cement,Charge\n" + "North,380,4120\n" * 15000 + "Müller,300,2480\n", encoding="utf-8")
    assert values(open_dataset(path), "Study")[-1] == "Müller"


def test_columns_lined_up_with_spaces(tmp_path):
    path = tmp_path / "mixes.txt"
    path.write_text("Cement   w/b   Charge\n  380   0.45   4120\n  300   0.42   2480\n")
    assert values(open_dataset(path), "w/b") == [0.45, 0.42]


def test_what_only_a_workbook_can_hold(tmp_path):
    def hide(sheet):
        sheet.row_dimensions[7].hidden = True

    dataset = read_xlsx(tmp_path, changed(C2="=1+1", C3="#DIV/0!", C4=datetime.date(2024, 1, 3), C5=True), hide)
    assert values(dataset, "Slag") == [None, None, None, None, 210, 210]
    assert cells(dataset) == ["C2", "C3", "C4", "C5", "A7"]


def test_shared_texts_stored_results_and_formats(tmp_path):
    path = tmp_path / "mixes.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_rich_string(0, 0, "Sl", book.add_format({"bold": True}), "ag")
        sheet.write_row(0, 1, ["Fly ash", "Age", "Charge"])
        sheet.write(1, 0, 0.07, book.add_format({"num_format": "0.0%"}))
        sheet.write(1, 1, 20, book.add_format({"num_format": '0"%"'}))
        sheet.write(1, 2, 28, book.add_format({"num_format": '[Red]0 "days"'}))
        sheet.write_formula(1, 3, "=2*900", None, 1800)
        sheet.write_column(0, 4, ["Silica fume", "=4+4"])
    assert [column.shown() for column in open_dataset(path).columns] == [[7], [20], [28], [1800], [None]]


def test_stray_cells_far_away_take_no_room(tmp_path):
    def stray(sheet):
        sheet["XFD1048576"] = "x"
        sheet["A1048575"].font = Font(bold=True)

    path = write_xlsx(tmp_path / "mixes.xlsx", clean())
    assert read_workbook(write_xlsx(path, clean(), stray)).sheets[0].codes.shape == (8, 8)
    assert understood(open_dataset(path)) == CLEAN


def test_a_legacy_workbook_with_a_merge_a_percentage_an_error_a_date_and_a_hidden_row():
    dataset = open_dataset(Path(__file__).parent / "legacy.xls")
    assert [column.shown() for column in dataset.columns] == [
        [380, 380, 300, 300],
        [10, None, None, 25],
        [4120, 3310, 2480, 1730],
    ]
    assert cells(dataset) == ["B3", "B4", "A5"]


def write_ods(path, rows, manifest=""):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.xml", f'<office:body><table:table table:name="S">{rows}</table:table></office:body>')
        archive.writestr("META-INF/manifest.xml", manifest)
    return path


def test_open_document_repeats_merges_and_comments(tmp_path):
    def cell(kind, value, more=""):
        comment = "<office:annotation><text:p>checked</text:p></office:annotation>"
        attributes = f'office:value-type="{kind}" office:value="{value}" {more}'
        return f"<table:table-cell {attributes}>{comment}<text:p>{value}</text:p></table:table-cell>"

    rows = [
        ("", "".join(cell("string", name) for name in ("Slag", "Fly ash", "Charge"))),
        (
            "",
            cell("percentage", 0.2, 'table:number-columns-repeated="2"')
            + cell("float", 900, 'table:number-rows-spanned="2"'),
        ),
        (
            'table:visibility="collapse"',
            cell("percentage", 0.3) + cell("percentage", 0.1) + "<table:covered-table-cell/>",
        ),
        ('table:number-rows-repeated="1048000"', '<table:table-cell table:number-columns-repeated="16384"/>'),
    ]
    text = "".join(f"<table:table-row {attributes}>{content}</table:table-row>" for attributes, content in rows)
    dataset = open_dataset(write_ods(tmp_path / "mixes.ods", text))
    assert [column.shown() for column in dataset.columns] == [[20, 30], [20, 10], [900, 900]]
    assert cells(dataset) == ["A3"]


def test_a_workbook_can_be_stored_and_read_again_without_its_file(tmp_path):
    stored = read_workbook(write_xlsx(tmp_path / "mixes.xlsx", clean())).model_dump()
    assert understood(build_dataset(Workbook.model_validate(stored))) == CLEAN


COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04 cut short", "is damaged"),
        (COMPOUND + bytes(600), "is damaged"),
        (COMPOUND + "EncryptedPackage".encode("utf-16-le"), "is password-protected"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "is not a spreadsheet"),
        (b"<html><table>", "is a web page"),
        (b'Mix,Cement\n"A,380\nB,300\n', "has a quotation mark"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.xlsx").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.xlsx {cause}"):
        open_dataset(tmp_path / "bad.xlsx")


def test_missing_and_protected_files(tmp_path):
    with pytest.raises(InputError, match=r"none\.csv does not exist"):
        read_workbook(tmp_path / "none.csv")
    with pytest.raises(InputError, match="password"):
        read_workbook(write_ods(tmp_path / "locked.ods", "", "<manifest:encryption-data/>"))


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS", "MOST_BYTES"])
def test_each_limit_is_stated(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InputError, match=r"mixes\.xlsx .* more than .* the most that can be read"):
        read_xlsx(tmp_path, clean())


def test_reading_can_be_stopped(tmp_path):
    with pytest.raises(Stopped):
        read_workbook(write_xlsx(tmp_path / "mixes.xlsx", clean()), monitor=Monitor(should_stop=lambda: True))
