import csv
import json
from pathlib import Path

import pytest

from tests import made_up

QUICK = ("--set", "population=4", "--set", "generations=2")


@pytest.fixture(autouse=True)
def mixes(tmp_path):
    return made_up.write_csv(tmp_path / "mixes.csv", studies=3)


def read(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_train_counts_the_final_search_and_predict_answers_row_for_row(chlorcast):
    words = ["train", "mixes.csv", "--model", "elm", "--optimizer", "woa", "--preset", "published", "--json"]
    status, output, _ = chlorcast(*words, *QUICK, "--out", "m.chlormodel")
    summary = json.loads(output)
    assert (status, summary["evaluations"]) == (0, 12)
    assert summary["validation"].keys() == {"r2", "r", "rmse", "mae", "mape", "spread"}
    assert summary["held_out"].keys() == {"new_mix", "new_laboratory"}
    Path("new.csv").write_text(
        "Mix,Age (days),Water (kg/m3),Cement (kg/m3),Slag (kg/m3),Fly ash (kg/m3),"
        "Sand (kg/m3),Coarse aggregate (kg/m3)\n"
        "=1+1,56,170,260,70,60,730,1060\nB,56,170,,70,60,730,1060\nC,900,170,260,70,60,730,1060\n"
    )
    assert chlorcast("predict", "m.chlormodel", "new.csv", "--out", "out.csv")[0] == 0
    usual, blank, old = read("out.csv")
    assert list(usual)[8:] == ["prediction", "lower", "upper", "in_range", "class", "note"]
    assert usual["Mix"] == "'=1+1"
    assert float(usual["lower"]) < float(usual["prediction"]) < float(usual["upper"])
    assert blank["prediction"] == ""
    assert "Cement" in blank["note"]
    assert (old["in_range"], bool(old["prediction"])) == ("no", True)


def test_an_untested_model_says_so(chlorcast):
    _, output, _ = chlorcast("train", "mixes.csv", "--model", "linear", "--folds", 0, "--json", "--out", "m.chlormodel")
    assert json.loads(output)["validation"] is None
    chlorcast("predict", "m.chlormodel", "mixes.csv", "--out", "out.csv")
    first = read("out.csv")[0]
    assert first["lower"] == ""
    assert "no error estimate" in first["note"]


def test_a_sheets_results_change_no_prediction_unless_asked(chlorcast):
    chlorcast("train", "mixes.csv", "--model", "linear", "--out", "m.chlormodel")
    chlorcast("predict", "m.chlormodel", "mixes.csv", "--out", "plain.csv")
    chlorcast("predict", "m.chlormodel", "mixes.csv", "--early", "--out", "early.csv")
    same = [a["prediction"] == b["prediction"] for a, b in zip(read("plain.csv"), read("early.csv"), strict=True)]
    assert same[:6] == [True, False, False] * 2


def test_a_whole_study_with_outside_predictions(chlorcast, mixes):
    rows = mixes.read_text().splitlines()
    mixes.write_text("\n".join([f"{rows[0]},Guess", *(f"{row},{2000 + n}" for n, row in enumerate(rows[1:]))]))
    status, output, _ = chlorcast(
        "compare", "mixes.csv", "--paper", "firefly", "--outside", "Guess", "--folds", 2, *QUICK, "--json"
    )
    found = json.loads(output)
    assert status == 0
    names = {"ANFIS", "FA-ANFIS", "CFA-ANFIS", "PSO-ANFIS", "GA-ANFIS", "Random-ANFIS", "Linear regression", "Guess"}
    assert {entry["model"] for entry in found["ranking"]} == names
    assert len(found["optimistic_paper_protocol"]) == 14


@pytest.mark.parametrize(
    ("content", "words", "cause"),
    [
        (None, [], "bad.csv"),
        (bytes(range(256)) * 9, [], "bad.csv"),
        (b"a,b\n1,2\n3,4\n", ["--target", "Charge"], "Charge"),
        (b"Cement,Charge passed\n" + b"".join(b"%d,2000\n" % n for n in range(300, 310)), [], "same in every row"),
        (b"Cement,Charge passed\n300,2000\n320,1900\n340,1700\n", ["--model", "linear"], "at least 5"),
        (b"", ["--set", "neurons=3"], "no setting called neurons"),
        (b"", ["--folds", "1"], "One fold"),
        (b"", ["--optimizer", "woa"], "takes no optimiser"),
    ],
)
def test_a_fault_is_one_message_and_writes_nothing(chlorcast, content, words, cause):
    if content is not None:
        Path("bad.csv").write_bytes(content)
    status, output, message = chlorcast("train", "bad.csv", "--out", "m.chlormodel", *words)
    assert (status, output, message.count("\n")) == (2, "", 1)
    assert cause in message
    assert not Path("m.chlormodel").exists()


def test_predict_never_overwrites_its_input(chlorcast, mixes):
    before = mixes.read_bytes()
    chlorcast("train", "mixes.csv", "--model", "linear", "--out", "m.chlormodel")
    assert chlorcast("predict", "m.chlormodel", "mixes.csv", "--out", "./mixes.csv")[0] == 2
    assert mixes.read_bytes() == before


def test_a_name_that_is_too_long_and_stray_repeats_get_one_sentence(chlorcast, tmp_path):
    data = made_up.write_csv(tmp_path / "few.csv", mixes=6)
    for words in (("--out", "a" * 300 + ".chlormodel"), ("--out", "m.chlormodel", "--repeats", "4")):
        status, _, message = chlorcast("train", data, "--model", "linear", *words)
        assert (status, message.count("\n")) == (2, 1)
    assert not list(tmp_path.glob("*.chlormodel"))
