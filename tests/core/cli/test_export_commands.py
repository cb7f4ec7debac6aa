import csv
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from pypdf import PdfReader

from core.cli import calculator
from core.training.workers import Workers
from tests import made_up


@pytest.fixture
def folder(chlorcast, tmp_path):
    """With a model of a coefficient near 1e-12, and a sheet of mixes that has one value to repair."""
    rows = list(csv.reader(made_up.write_csv(tmp_path / "mixes.csv").read_text().splitlines()))
    rows = [["Mix", *rows[0][:-1], "Migration coefficient (m2/s)"]] + [
        [f"=M{place // 3}", *row[:-1], float(row[-1]) * 4e-15] for place, row in enumerate(rows[1:])
    ]
    rows[2][1] += " kg"
    with (tmp_path / "mixes.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    assert chlorcast("train", "mixes.csv", "--model", "empirical", "--out", "m.chlormodel")[0] == 0
    return tmp_path


def test_the_predictions_workbook_holds_the_numbers_of_the_csv(chlorcast, folder):
    for name in ("out.csv", "out.xlsx"):
        assert chlorcast("predict", "m.chlormodel", "mixes.csv", "--out", name)[0] == 0
    header, *lines = csv.reader((folder / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    book = openpyxl.load_workbook(folder / "out.xlsx")
    sheet, place = book.worksheets[0], header.index("prediction")
    assert list(next(sheet.values)) == header
    assert header[place:] == ["prediction", "lower", "upper", "in_range", "class", "note"]
    for cells, line in zip(sheet.iter_rows(min_row=2), lines, strict=True):
        numbers = cells[place : place + 3]
        assert [cell.value for cell in numbers] == pytest.approx(
            list(map(float, line[place : place + 3])), rel=1e-13, abs=0
        )
        assert {cell.number_format for cell in numbers} == {"0.00E+00"}
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet.freeze_panes[1]) == ("=M0", "s", "2")
    assert dict(book["About"].values)["Unit"] == "m²/s"
    assert book["Import changes"]["A2"].value == "B3"


def test_a_pdf_is_written_with_no_display(folder):
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    main = Path(__file__).parents[3] / "main.py"
    words = [
        "report",
        "m.chlormodel",
        "--predict",
        "mixes.csv",
        "--out",
        "r.pdf",
        "--lab",
        "Lab 9",
        "--kind",
        "technical",
        "--without",
        "data",
    ]
    done = subprocess.run([sys.executable, main, *words], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    text = "".join(page.extract_text() for page in PdfReader(folder / "r.pdf").pages)
    assert "Lab 9" in text
    assert "90 predictions" in text
    assert "predicted against measured" in text
    assert "what import changed" not in text
    assert "0.000 " not in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--out", "r.docx"], "must end in .pdf or .xlsx"),
        (["--predict", "new.xlsx", "--out", "new.xlsx"], "never overwritten"),
        (["--logo", "mixes.csv", "--out", "r.xlsx"], "not a PNG or JPEG"),
        (["--logo", "gone.png", "--out", "r.xlsx"], "gone.png could not be opened"),
        (["--author", "x" * 200, "--out", "r.xlsx"], "Author"),
    ],
)
def test_a_fault_is_one_sentence_and_writes_nothing(chlorcast, folder, words, cause):
    (folder / "new.xlsx").write_bytes(b"mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, _, message = chlorcast("report", "m.chlormodel", *words)
    assert status == 2
    assert cause in message
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_calculator_of_a_forest_is_the_best_other_model_on_the_same_folds(chlorcast, folder, monkeypatch):
    monkeypatch.setattr(calculator, "Workers", lambda *_: Workers(0))
    _, direct, _ = chlorcast("calculator", "m.chlormodel", "--use", "distilled", "--out", "c.xlsx")
    chlorcast("train", "mixes.csv", "--model", "forest", "--optimizer", "none", "--out", "f.chlormodel")
    status, said, _ = chlorcast("calculator", "f.chlormodel", "--out", "c.xlsx")
    assert status == 0
    assert "Random forest cannot be written as spreadsheet formulas" in said
    assert "Distilled Auto, typical error" in direct
    assert said.splitlines()[-1] == direct.splitlines()[-1]
    assert (
        "Linear regression, typical" in chlorcast("calculator", "m.chlormodel", "--use", "linear", "--out", "c.xlsx")[1]
    )
