import io
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter

from core.common.errors import InputError
from core.common.files import ProtectedSpreadsheet, write_whole
from core.export.text_tables import csv_bytes
from core.export.workbook_copy.saving import save_copy
from core.figures.figure import Table
from core.importing.build import build_dataset, open_dataset
from core.importing.reading import read_workbook
from core.prediction.sheets import predict_dataset, read_sheet
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from tests.core.importing import programmes
from tests.core.importing.programmes import RECIPE, book_of, made_up, results_read, save, two_sheets

NEXT = made_up(2, count=3, first=4, gaps=False)
AT_56_DAYS = "Predicted charge passed at 56 d (C)"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    book = book_of(tmp_path_factory.mktemp("first"), two_sheets(made_up(1, count=12, gaps=False)))
    return train(TrainingData.of(build_dataset(book)), [TrainingPlan(model="linear")])[0]


def copy_of(model, source, name="copy.xlsx"):
    """The predictions, the copy's path and what is said of it."""
    book = read_workbook(source)
    sheet = predict_dataset(model, read_sheet(model, book))
    return sheet, source.with_name(name), save_copy(model, sheet, source, book, source.with_name(name))


def formatted(path, extras=lambda sheet: None):
    """As Excel saves it, with the results of its formulas."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Mixes")
        sheet.write_row(
            0, 0, [RECIPE[0], *RECIPE[2:], "Remarks"], book.add_format({"bold": True, "bg_color": "#DDEEFF"})
        )
        sheet.set_column(4, 9, 30)
        for row, (name, _, cement, slag, water) in enumerate(NEXT.mixes, 1):
            sheet.write_row(row, 0, [name, cement, slag], book.add_format({"num_format": "0.0"}))
            sheet.write_formula(row, 3, f"={water - 5}+Prices!A1", None, water)
            sheet.write_formula(row, 4, f'=A{row + 1}&" <ok>"', None, f"{name} <ok>")
        prices = book.add_worksheet("Prices")
        prices.write(0, 0, 5)
        prices.hide()
        extras(sheet)
    return path


def under(sheet, header, header_row=1):
    column = next(cell.column for cell in sheet[header_row] if cell.value == header)
    return [sheet.cell(row, column).value for row in range(header_row + 1, sheet.max_row + 1)]


def test_predictions_stand_beside_their_mixes_and_the_original_is_untouched(tmp_path, model):
    source = save(tmp_path / "laboratory.xlsx", two_sheets(NEXT))
    before = source.read_bytes()
    sheet, path, _ = copy_of(model, source)
    assert under(openpyxl.load_workbook(path)["Mixes"], AT_56_DAYS, 3) == pytest.approx(
        sheet.by_age[56].predictions.value
    )
    assert source.read_bytes() == before


def test_rows_of_a_long_sheet_of_results_get_their_own_predictions(tmp_path, model):
    sheet, path, _ = copy_of(model, save(tmp_path / "laboratory.xlsx", programmes.two_sheets_long(NEXT)))
    expected = [value for _, value in sorted(zip(sheet.places, sheet.predictions.value.tolist(), strict=True))]
    assert under(openpyxl.load_workbook(path)["Results"], "Predicted charge passed (C)") == pytest.approx(expected)


def test_mixes_in_columns_get_rows(tmp_path, model):
    source = save(tmp_path / "turned.xlsx", {"Mixes": list(zip(RECIPE, *NEXT.mixes, strict=True))})
    sheet, path, _ = copy_of(model, source)
    rows = {row[0]: row[1:] for row in openpyxl.load_workbook(path)["Mixes"].values}
    assert rows[AT_56_DAYS] == pytest.approx(sheet.by_age[56].predictions.value)


@pytest.mark.parametrize("layout", [two_sheets, programmes.two_sheets_long, programmes.wide, programmes.pairs])
def test_a_copy_and_its_copy_read_as_the_original_does(tmp_path, model, layout):
    source = save(tmp_path / "laboratory.xlsx", layout(NEXT))
    dataset = open_dataset(copy_of(model, copy_of(model, source)[1], "again.xlsx")[1])
    assert results_read(dataset) == sorted(NEXT.results)
    assert len(dataset.with_role("input")) == 4
    assert not dataset.row_notices


def test_sheets_formats_and_formulas_are_kept_with_their_results(tmp_path, model):
    _, path, remark = copy_of(model, formatted(tmp_path / "laboratory.xlsx"))
    book = openpyxl.load_workbook(path)
    values = openpyxl.load_workbook(path, data_only=True)["Mixes"]
    water = NEXT.mixes[0][4]
    assert book["Mixes"]["D2"].value == f"={water - 5}+Prices!A1"
    assert (values["D2"].value, values["E2"].value) == (water, "M-4 <ok>")
    assert book["Mixes"]["B2"].number_format == "0.0"
    assert book["Mixes"]["F1"].fill.fgColor.rgb == "FFDDEEFF"
    assert book["Prices"].sheet_state == "hidden"
    assert remark == "It holds the whole of laboratory.xlsx, with 1 hidden sheet, so it is not for clients."


def test_no_two_records_of_column_widths_overlap(tmp_path, model):
    """Excel calls such a file damaged."""
    _, path, _ = copy_of(model, formatted(tmp_path / "laboratory.xlsx"))
    runs = openpyxl.load_workbook(path)["Mixes"].column_dimensions.values()
    columns = [column for run in runs for column in range(run.min, run.max + 1)]
    assert len(columns) == len(set(columns))


def test_what_cannot_be_carried_is_named(tmp_path, model):
    def extras(sheet):
        sheet.insert_textbox("B8", "Checked")
        sheet.add_sparkline("A9", {"range": "Mixes!B2:B4"})

    remark = copy_of(model, formatted(tmp_path / "laboratory.xlsx", extras))[2]
    assert remark.endswith("The copy could not carry: shapes and text boxes, sparklines.")


def test_the_original_is_never_the_destination(tmp_path, model):
    source = save(tmp_path / "laboratory.xlsx", two_sheets(NEXT))
    book = read_workbook(source)
    with pytest.raises(InputError, match="never overwritten"):
        save_copy(model, predict_dataset(model, read_sheet(model, book)), source, book, source, overwrite=True)


def test_no_later_export_replaces_a_copy_unasked(tmp_path, model):
    _, path, _ = copy_of(model, save(tmp_path / "laboratory.xlsx", two_sheets(NEXT)))
    with pytest.raises(ProtectedSpreadsheet):
        write_whole(path, b"another export")


def test_a_workbook_that_was_sorted_since_it_was_read_is_refused(tmp_path, model):
    source = save(tmp_path / "laboratory.xlsx", {"Mixes": [RECIPE, *NEXT.mixes]})
    book = read_workbook(source)
    save(source, {"Mixes": [RECIPE, *NEXT.mixes[::-1]]})
    with pytest.raises(InputError, match="has changed since it was read"):
        save_copy(model, predict_dataset(model, read_sheet(model, book)), source, book, tmp_path / "copy.xlsx")


def test_a_note_is_never_a_formula(tmp_path, model):
    headers = [*RECIPE, "=Dose (kg/m³)"]

    def as_text(book):
        book["Mixes"]["F1"].data_type = "s"

    source = save(tmp_path / "laboratory.xlsx", {"Mixes": [headers, *([*mix, 3] for mix in NEXT.mixes)]}, as_text)
    content = copy_of(model, source)[1].read_bytes()
    assert b"<f>" not in ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(("decimal", "line"), [(".", "A;1,0.45"), (",", '"A;1";0,45')])
def test_a_csv_follows_the_decimal_mark(decimal, line):
    assert csv_bytes(Table("", ["Mix", "w/b"], [["A;1", 0.45]]), decimal).decode().splitlines()[1] == line
