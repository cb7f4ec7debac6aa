import csv
import json

import openpyxl

from tests.core.importing.programmes import RECIPE, made_up, save, two_sheets, wide, wide_results
from tests.core.importing.sheets import as_text

TESTED = made_up(1, count=12, gaps=False)


def inspected(chlorcast, *words):
    return json.loads(chlorcast("inspect", *words, "--json")[1])


def test_inspect_gives_the_sheets_side_by_side_and_counts_the_specimens(chlorcast, tmp_path):
    read = inspected(chlorcast, save(tmp_path / "laboratory.xlsx", two_sheets(TESTED)))
    assert (read["rows"], read["results"]) == (12, 48)
    assert [column["header"] for column in read["columns"]] == RECIPE + wide_results(TESTED)[0][1:]
    assert [test["ages"] for test in read["tests"]] == [[28, 56], [7, 28]]
    assert sorted(mix["rows"] for mix in read["mixes"]) == [[row] for row in range(12)]


def test_stack_takes_just_the_columns_that_it_names(chlorcast, tmp_path):
    for sheets in (wide(TESTED), two_sheets(TESTED)):
        read = inspected(chlorcast, save(tmp_path / "a.xlsx", sheets), "--stack", "28d A", "--stack", "56d A")
        assert (read["rows"], read["results"]) == (24, 24)


def test_a_meaning_may_be_given_to_the_stacked_result(chlorcast, tmp_path):
    path = save(tmp_path / "laboratory.xlsx", two_sheets(TESTED))
    read = inspected(chlorcast, path, "--target", "resistivity", "--meaning", "Surface resistivity=bulk_resistivity")
    assert (read["tests"][0]["meaning"], read["results"]) == ("bulk_resistivity", 24)


def test_files_are_joined_or_refused(chlorcast, tmp_path):
    (tmp_path / "mixes.csv").write_text(as_text([RECIPE, *TESTED.mixes], ","), encoding="utf-8")
    (tmp_path / "results.csv").write_text(as_text(wide_results(TESTED), ","), encoding="utf-8")
    (tmp_path / "other.csv").write_text("Mix,RCPT 28d (C)\nZ1,900\nZ2,1000\n", encoding="utf-8")
    assert inspected(chlorcast, "mixes.csv", "--join", "results.csv")["results"] == 48
    status, _, message = chlorcast("inspect", "mixes.csv", "--join", "other.csv")
    assert status == 2
    assert "cannot be joined" in message


def test_predict_gives_a_row_for_each_mix_as_a_table_or_in_a_copy(chlorcast, tmp_path):
    save(tmp_path / "first.xlsx", two_sheets(TESTED))
    save(tmp_path / "next.xlsx", two_sheets(made_up(2, count=3, first=4, gaps=False)))
    chlorcast("train", "first.xlsx", "--model", "linear", "--out", "m.chlormodel")
    chlorcast("predict", "m.chlormodel", "next.xlsx", "--out", "p.csv")
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["predicted_for"] for row in rows] == ["28 d"] * 3
    assert all(float(row["prediction_56d"]) < float(row["prediction"]) for row in rows)
    assert chlorcast("predict", "m.chlormodel", "p.csv", "--out", "again.csv")[0] == 0

    copy = ("predict", "m.chlormodel", "next.xlsx", "--copy", "--out")
    assert "It holds the whole of next.xlsx" in chlorcast(*copy, "copy.xlsx")[1]
    assert openpyxl.load_workbook(tmp_path / "copy.xlsx").sheetnames == ["Mixes", "Results", "About the predictions"]
    assert chlorcast(*copy, "next.xlsx", "--overwrite")[0] == 2
    assert "Only an xlsx or xlsm" in chlorcast("predict", "m.chlormodel", "p.csv", "--copy", "--out", "c.xlsx")[2]
