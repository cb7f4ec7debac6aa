import numpy as np
import pytest

from core.importing.interpreting import leaks
from core.importing.programme import programme_of
from tests.core.importing.sheets import column, read

HEADERS = ["Mix", "Cement (kg/m3)", "Water (kg/m3)", "Sand (kg/m3)", "Charge passed (C)"]
ROWS = [["A", 380, 171, 700, 4120], ["B", 300, 168, 720, 2480], ["C", 340, 147, 740, 1390]]


def with_column(header, cells, start=0):
    return read([[header, *HEADERS[start:]], *([cell, *row[start:]] for cell, row in zip(cells, ROWS, strict=True))])


@pytest.mark.parametrize(
    ("meaning", "names"),
    [
        ("fly_ash", ["Class F Ash", "Class C/F ash", "C-Ash", "Ash (Class C)"]),
        ("cement", ["Type I/II", "Type IL", "Type 1L cement", "PLC"]),
        ("coarse_aggregate", ["10 mm agg", "Agg 5-20mm", "#57", "#89 limestone", '3/4" agg', "¾ in. granite", "20 mm"]),
        ("fine_aggregate", ["0-4 mm aggregate", "5 mm stone", "4.75mm agg", "Stone dust", "0/8 mm sand"]),
        ("limestone", ["Limestone powder 0-2 mm", "Limestone 0.1 mm"]),
        ("recycled_aggregate", ["20 mm recycled agg"]),
        (None, ["Wood ash", "Glass 10 mm", "Type F"]),
    ],
)
def test_materials_are_known_by_their_class_type_or_size(meaning, names):
    found = {name: with_column(f"{name} (kg/m3)", [150, 160, 170]).columns[0].spec.meaning for name in names}
    assert found == dict.fromkeys(names, meaning)


def test_a_specimen_s_number_is_no_size_of_stone():
    assert with_column("No. 8", [1500, 1600, 1700]).columns[0].spec.meaning is None


def test_an_unknown_mass_is_a_problem_that_says_what_follows():
    (problem,) = with_column("Duramix (kg/m3)", [20, 0, 40]).problems
    assert problem.cell == "A1"
    assert "left out of the binder, w/cm and yield" in problem.message


def test_an_unknown_column_that_is_no_mass_is_no_problem():
    assert with_column("Cycles", [20, 0, 40]).problems == ()


@pytest.mark.parametrize("header", ["Trial ref", "Ref.", "Lab no."])
def test_a_reference_that_is_a_label_names_the_rows(header):
    assert with_column(header, ["T-1", "T-2", "T-3"], start=1).row_names == ("T-1", "T-2", "T-3")


def test_a_single_trial_has_its_name():
    assert read([["Trial ref", *HEADERS[1:]], ROWS[0]]).row_names == ("A",)


def test_a_paper_s_reference_is_still_a_study():
    assert column(with_column("Ref.", ["Smith", "Smith", "Li"], start=1), "Ref.").role == "study"


@pytest.mark.parametrize(
    ("header", "is_cast"), [("Batch Date", True), ("Date of trial", True), ("Cement batch date", False)]
)
def test_the_date_of_a_batch_is_its_cast_date(header, is_cast):
    dataset = with_column(header, ["2026-03-04", "2026-03-05", "2026-03-06"])
    assert np.isfinite(programme_of(dataset).cast).all() == is_cast


def test_each_unknown_column_is_looked_at_a_few_times_however_many_there_are(monkeypatch):
    calls = []
    looks_measured = leaks.looks_measured
    monkeypatch.setattr(leaks, "looks_measured", lambda *given: calls.append(1) or looks_measured(*given))
    rows = np.random.default_rng(0).uniform(0.8, 1.2, (30, 23)) * [350, 170, 2000, *[50] * 20]
    read([[*HEADERS[1:3], HEADERS[4], *(f"Zq{i}" for i in range(20))], *rows.round(1).tolist()])
    assert 20 <= len(calls) <= 40
