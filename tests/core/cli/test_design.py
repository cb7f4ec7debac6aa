import csv

import openpyxl
import pytest

from core.storage.model_file import save_model
from tests import mix_tables


@pytest.fixture
def saved(chlorcast, tmp_path, monkeypatch):
    mix_tables.shorten_search(monkeypatch)

    def save(kind):
        save_model(mix_tables.model(kind), tmp_path / "m.chlormodel")
        return "m.chlormodel"

    return save


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("ratios", ["--fix", "age=56", "--confidence", "0.95"]),
        ("shares", ["--binder", "380", "--study", "South", "--fix", "cement type=CEM II"]),
        ("shares", ["--fix", "binder=380", "--fix", "Study=South"]),
        ("recycled", ["--at-least", "recycled aggregate=30%", "--objective", "cost", "--specimens", "3"]),
    ],
)
def test_predict_reads_a_design_back_in_range_with_the_same_prediction(chlorcast, saved, tmp_path, kind, options):
    status, output, _ = chlorcast("design", saved(kind), "--limit", "1,500", *options, "--out", "d.csv")
    assert status == 0
    assert "Strength is unchecked" in output
    limit = ["--limit", 1500, *(options[-2:] if kind == "recycled" else [])]
    assert chlorcast("predict", "m.chlormodel", "d.csv", *limit, "--out", "p.csv")[0] == 0
    rows = rows_of(tmp_path / "p.csv")
    assert len(rows) > 1
    assert list(rows[0])[-3:] == ["note", "predicted_chance", "limit_note"]
    for row in rows:
        assert row["in_range"] == "yes"
        assert float(row["prediction"]) == pytest.approx(float(row["predicted"]), rel=1e-5)
        assert float(row["predicted_chance"]) >= 0.9


def test_names_are_found_as_people_type_them(chlorcast, saved, tmp_path):
    wishes = ["--fix", "w/b=0,42", "--range", "slag=20:80", "--at-most", "fly_ash=15%", "--at-least", "binder=360"]
    status, output, _ = chlorcast(
        "design", saved("masses"), "--limit", 2500, *wishes, "--co2", "cement=0.6", "--out", "d.csv"
    )
    assert status == 0
    assert "0.6 kg CO₂e/kg (yours)" in output
    for row in rows_of(tmp_path / "d.csv"):
        cement, fly_ash, slag, water = map(float, list(row.values())[1:5])
        binder = cement + fly_ash + slag
        assert binder >= 360
        assert 20 <= slag <= 80
        assert fly_ash <= 0.15 * binder + 1e-9
        assert water / binder == pytest.approx(0.42, rel=1e-3)


def test_a_strength_model_from_a_file(chlorcast, saved, tmp_path):
    save_model(mix_tables.project("strength")[0].model.others[0], tmp_path / "s.chlormodel")
    strength = ["--strength", 40, "--strength-model", "s.chlormodel"]
    assert chlorcast("design", saved("pounds"), "--limit", 1500, *strength, "--out", "d.csv")[0] == 0
    assert all(float(row["predicted_strength"]) > 40 for row in rows_of(tmp_path / "d.csv"))


def test_the_nearest_mixes_are_marked_as_not_meeting_the_limit(chlorcast, saved, tmp_path):
    status, _, messages = chlorcast("design", saved("masses"), "--limit", 50, "--out", "d.csv")
    assert status == 0
    assert "No mix meets the limit" in messages
    assert all(row["design_note"].startswith("NOT") for row in rows_of(tmp_path / "d.csv"))


def test_next_writes_a_batch_sheet(chlorcast, saved, tmp_path):
    assert chlorcast("design", saved("masses"), "--next", 5, "--volume", 12, "--out", "b.xlsx")[0] == 0
    book = openpyxl.load_workbook(tmp_path / "b.xlsx")
    assert book["Results"].max_row == 6
    assert book["Weigh out"]["A1"].value == "kg for 12 L"
    assert book["Weigh out"]["B2"].value == pytest.approx(0.012 * book["Results"]["B2"].value, abs=0.006)


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("masses", [], "Use --limit"),
        ("masses", ["--limit", "5e-12"], "Give the limit in C, where a typical result"),
        ("shares", ["--limit", 1500, "--binder", 380, "--fix", "study=East"], "it knows North, South"),
        ("shares", ["--limit", 1500, "--binder", 380, "--fix", "binder=400"], "leave one out"),
        ("masses", ["--limit", "low"], "--limit takes a number"),
        ("masses", ["--limit", 1500, "--confidence", 1.5], "Confidence must"),
        ("masses", ["--limit", 1500, "--range", "water=200:150"], "the least, 200, is above the most, 150"),
        ("masses", ["--limit", 1500, "--fix", "colour=3"], "no column “colour”"),
        ("masses", ["--limit", 1500, "--fix", "age=28", "--age", 56], "set twice"),
        ("masses", ["--limit", 1500, "--strength", 40], "Use --strength-model"),
        ("masses", ["--limit", 1500, "--strength", 40, "--strength-model", "m.chlormodel"], "not compressive strength"),
        ("masses", ["--next", 0], "Mixes to test must"),
        ("shares", ["--limit", 1500], "Use --binder"),
        ("shares", ["--limit", 1500, "--binder", 380, "--fix", "cement type=White"], "tested: CEM I, CEM II"),
        ("unknown", ["--limit", 1500], "Mixes cannot be designed"),
    ],
)
def test_a_fault_gets_a_plain_message_and_no_file(chlorcast, saved, tmp_path, kind, options, words):
    status, _, messages = chlorcast("design", saved(kind), *options, "--out", "d.csv")
    assert status == 2
    assert words in messages
    assert not (tmp_path / "d.csv").exists()
