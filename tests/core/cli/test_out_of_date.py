import csv

import openpyxl
import pytest

from core.importing.options import ReadOptions
from core.project.opening import save_project
from core.storage.model_file import load_model
from tests import made_up
from tests.planted import whole_text
from tests.reports import with_mixes, work_with

SAID = "Out of date. The data has changed since the model was trained, or is now read differently."


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return with_mixes(work_with(tmp_path_factory.mktemp("out-of-date")), 1)


@pytest.fixture
def folder(state, tmp_path):
    """With a project that is up to date, and one whose data was edited after training."""
    made_up.write_csv(tmp_path / "new.csv", mixes=2)
    save_project(state, tmp_path / "fresh.chlorcast")
    save_project(state.replace(options=ReadOptions(ignore=("Sand (kg/m3)",))), tmp_path / "stale.chlorcast")
    return tmp_path


@pytest.mark.parametrize(
    "words", [["report"], ["report", "--kind", "technical"], ["calculator"], ["calculator", "--use", "linear"]]
)
def test_an_export_of_a_project_says_so_only_if_it_is(chlorcast, folder, words):
    assert SAID in chlorcast(*words, "stale.chlorcast", "--out", "stale.xlsx")[2]
    assert SAID in whole_text((folder / "stale.xlsx").read_bytes())
    chlorcast(*words, "fresh.chlorcast", "--out", "fresh.xlsx")
    assert "out of date" not in whole_text((folder / "fresh.xlsx").read_bytes()).lower()


def test_changed_settings_are_named(chlorcast, folder, state):
    save_project(state.replace(choices=state.choices.replace(models=("linear",))), folder / "other.chlorcast")
    chlorcast("calculator", "other.chlorcast", "--out", "c.xlsx")
    assert "The settings have changed" in openpyxl.load_workbook(folder / "c.xlsx")["Calculator"]["A2"].value


def test_a_shared_model_passes_it_on_to_a_csv_file_without_changing_the_columns(chlorcast, folder):
    tables = {}
    for name in ("fresh", "stale"):
        chlorcast("share", f"{name}.chlorcast", "--out", f"{name}.chlormodel")
        chlorcast("predict", f"{name}.chlormodel", "new.csv", "--out", f"{name}.csv")
        tables[name] = list(csv.DictReader((folder / f"{name}.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert not load_model(folder / "fresh.chlormodel").out_of_date
    assert list(tables["stale"][0]) == list(tables["fresh"][0])
    assert [row["note"] for row in tables["stale"]] == [f"{SAID} {row['note']}".strip() for row in tables["fresh"]]
