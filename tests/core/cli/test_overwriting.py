import csv

import openpyxl
import pytest

from core.storage.model_file import save_model
from tests import made_up
from tests.trained import trained

EXPORTS = {
    "predictions.csv": ("predict", "m.chlormodel", "new.csv"),
    "predictions.xlsx": ("predict", "m.chlormodel", "new.csv"),
    "report.xlsx": ("report", "m.chlormodel"),
    "calculator.xlsx": ("calculator", "m.chlormodel"),
    "batch.csv": ("design", "m.chlormodel", "--next", 2),
}


@pytest.fixture(autouse=True)
def files(tmp_path):
    save_model(trained(), tmp_path / "m.chlormodel")
    made_up.write_csv(tmp_path / "new.csv", mixes=2)


def type_into(path):
    if path.suffix == ".csv":
        with path.open("a", newline="") as file:
            csv.writer(file).writerow(["Mine", 1500])
        return
    book = openpyxl.load_workbook(path) if path.exists() else openpyxl.Workbook()
    book.worksheets[0]["Z99"] = 1500
    book.save(path)


@pytest.mark.parametrize("name", EXPORTS)
def test_a_spreadsheet_of_the_users_is_replaced_only_with_overwrite(chlorcast, tmp_path, name):
    type_into(path := tmp_path / name)
    theirs = path.read_bytes()
    status, _, message = chlorcast(*EXPORTS[name], "--out", name)
    assert status == 2
    assert "--overwrite" in message
    assert path.read_bytes() == theirs
    assert chlorcast(*EXPORTS[name], "--out", name, "--overwrite")[0] == 0


@pytest.mark.parametrize("name", ["predictions.csv", "predictions.xlsx"])
def test_a_script_runs_again_over_its_own_output_until_that_is_filled_in(chlorcast, tmp_path, name):
    chlorcast(*EXPORTS[name], "--out", name)
    made_up.write_csv(tmp_path / "new.csv", mixes=3)
    assert chlorcast(*EXPORTS[name], "--out", name)[0] == 0
    type_into(tmp_path / name)
    assert chlorcast(*EXPORTS[name], "--out", name)[0] == 2


def test_overwrite_never_reaches_a_file_that_is_being_read(chlorcast):
    assert "never overwritten" in chlorcast(*EXPORTS["predictions.csv"], "--out", "new.csv", "--overwrite")[2]
