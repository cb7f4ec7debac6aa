import json

import pytest

from core.prediction.sheets import TypedMix, predict_typed
from core.project.opening import save_project
from core.storage.model_file import load_model, save_model
from tests import made_up, made_up_laboratory, months
from tests.core.importing.sheets import as_text
from tests.core.tracking.test_log import issue


@pytest.fixture
def track(chlorcast, tmp_path):
    save_model(months.laboratory().model, tmp_path / "m.chlormodel")

    def call(programme, model="m.chlormodel", first=24):
        made_up_laboratory.write(tmp_path / "month.xlsx", first=first, **programme)
        return json.loads(chlorcast("track", model, "month.xlsx", "--json")[1])

    return call


def test_an_ordinary_month_is_quiet(track):
    found = track(months.AS_USUAL)
    assert (found["results"], found["shift"]) == (24, False)


def test_a_new_cement_raises_the_alarm(track):
    found = track(months.NEW_CEMENT)
    assert (found["shift"], found["since"]) == (True, "2026-06-22")
    assert found["bias_percent"] == pytest.approx(45, abs=12)
    assert found["inside"] < 8


def test_results_that_the_model_learnt_are_not_counted(track):
    assert track(months.TESTED, first=0)["results"] == 0


def test_a_project_answers_with_what_it_froze_before_it_was_retrained(track, tmp_path):
    save_project(months.retrained(months.shifted()), tmp_path / "p.chlorcast")
    frozen = track(months.NEW_CEMENT, "p.chlorcast")
    assert frozen["bias_percent"] == track(months.NEW_CEMENT)["bias_percent"]
    assert frozen["shift"]


def test_a_project_s_issued_predictions_count(track, tmp_path):
    state = months.laboratory()
    recipe = made_up_laboratory.programme(**months.AS_USUAL)[0][0].tolist()
    mix = TypedMix(
        name="Made-up 25", values=dict(zip((spec.header for spec in made_up.SPECS), [*recipe, 56.0], strict=True))
    )
    save_project(
        state.replace(log=issue(state, [predict_typed(state.model, [mix])], "Export")), tmp_path / "p.chlorcast"
    )
    assert track(months.AS_USUAL, "p.chlorcast")["issued"] == 2


def test_the_advice_after_a_shift_can_be_followed(track, chlorcast, tmp_path):
    track(months.NEW_CEMENT)
    assert "--period 2026-06-22" in chlorcast("track", "m.chlormodel", "month.xlsx")[1]
    made_up_laboratory.write(tmp_path / "all.xlsx", months.NEW_CEMENT, **months.TESTED)
    chlorcast("train", "all.xlsx", "--period", "2026-06-22", "--model", "linear", "--folds", 0, "--out", "n.chlormodel")
    model = load_model(tmp_path / "n.chlormodel")
    assert model.table.studies[model.usual_study] == "Since 22 Jun 2026"


def test_a_period_that_is_no_date_or_mix_is_refused(chlorcast, tmp_path):
    made_up_laboratory.write(tmp_path / "all.xlsx", **months.TESTED)
    status, _, message = chlorcast("train", "all.xlsx", "--period", "August", "--out", "n.chlormodel")
    assert status == 2
    assert "“August” is no mix" in message


def test_a_sheet_that_lacks_an_input_is_refused_by_name(track, chlorcast, tmp_path):
    (tmp_path / "few.csv").write_text("Mix,Cement (kg/m3),Age (days),Charge passed (C)\nA,400,28,2000\n")
    status, _, message = chlorcast("track", "m.chlormodel", "few.csv")
    assert status == 2
    assert "Water" in message


def one_sheet(path, programme, label, cells):
    recipes, results = made_up_laboratory.programme(**programme)
    rows = [[cell, *recipe, result[0]] for cell, recipe, result in zip(cells, recipes, results, strict=False)]
    path.write_text(as_text([[label, *made_up_laboratory.RECIPE, "Charge passed 28 d (C)"], *rows], ","), "utf-8")


@pytest.mark.parametrize(
    ("written", "advice"),
    [("{:02}/01/2026", "--period 2026-10-02."), ("2026-01-{:02}", "the mix that is Row 2 of month.csv.")],
)
def test_ambiguous_dates_are_read_in_the_order_of_the_model_s_own(chlorcast, tmp_path, written, advice):
    one_sheet(tmp_path / "old.csv", months.TESTED, "Date cast", map(written.format, range(1, 25)))
    one_sheet(
        tmp_path / "month.csv", months.AS_USUAL | {"change": 2}, "Date cast", [f"0{d}/10/2026" for d in range(2, 8)]
    )
    chlorcast("train", "old.csv", "--model", "empirical", "--out", "m.chlormodel")
    _, words, notes = chlorcast("track", "m.chlormodel", "month.csv")
    assert advice in words
    assert ("which number is the day" in notes) == ("Row" in advice)
