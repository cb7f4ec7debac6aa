import pytest
from PySide6.QtWidgets import QPushButton

from core.figures.figure import Chart
from core.project.opening import save_project
from core.project.preparation import all_predictions
from core.project.tracking import unanswered_shift
from core.storage.model_file import save_model
from gui.exports import export_predictions
from tests import made_up_laboratory, months


@pytest.fixture
def tab(user):
    save_project(months.laboratory(), user.folder / "lab.chlorcast")
    user.open(user.folder / "lab.chlorcast")
    return user.tab("Track")


def add_month(user, tab, programme):
    user.will_pick_file(made_up_laboratory.write(user.folder / "month.xlsx", first=24, **programme))
    user.click(tab.add_button)


def keep_a_mix(user):
    buttons = user.tab("Predict").findChildren(QPushButton)
    user.click(next(each for each in buttons if each.text() == "&Keep this mix"))


def test_an_ordinary_month_is_charted_and_joins_the_data(user, tab):
    assert tab.verdict.text.startswith("No result has arrived")
    add_month(user, tab, months.AS_USUAL)
    assert tab.verdict.text.startswith("No shift")
    assert isinstance(tab.figures.view.figure, Chart)
    assert user.project.prepared.data.table.mix_count == 30
    user.pick(tab.figures.list, "Results and predictions")
    assert len(tab.figures.view.figure.rows) == 24


def test_a_new_cement_is_found_and_followed(user, tab):
    add_month(user, tab, months.NEW_CEMENT)
    assert tab.verdict.text.startswith("Results have shifted since 22 Jun 2026")
    user.click(tab.verdict.buttons[0])
    assert "Train again" in tab.verdict.text
    user.click(user.window.standing.buttons[0])
    assert user.tab("Track").verdict.text.startswith("Predictions follow the period since 22 Jun 2026")
    assert unanswered_shift(user.project.state) is None


def test_undo_takes_back_the_period_and_then_the_results(user, tab):
    add_month(user, tab, months.NEW_CEMENT)
    user.click(tab.verdict.buttons[0])
    user.project.undo()
    user.wait()
    assert tab.verdict.buttons
    user.project.undo()
    user.wait()
    assert tab.verdict.text.startswith("No result has arrived")


def test_a_kept_mix_can_be_issued(user, tab):
    keep_a_mix(user)
    user.click(user.tab("Track").issue_button)
    assert user.message == "Issued 1 prediction."
    assert len(tab.figures.view.figure.rows) == 1


@pytest.mark.parametrize(("folder", "waiting"), [(".", 1), ("missing", 0)])
def test_exported_predictions_are_issued_if_the_file_was_written(user, tab, folder, waiting):
    keep_a_mix(user)
    (sheet,) = all_predictions(user.project.state, user.project.prepared)
    user.workspace.ask_save = lambda *_: user.folder / folder / "out.csv"
    export_predictions(user.workspace, sheet)
    user.wait()
    assert user.project.state.log.waiting_count == waiting


def test_a_model_by_itself_checks_a_file(user):
    save_model(months.laboratory().model, user.folder / "m.chlormodel")
    user.open(user.folder / "m.chlormodel")
    tab = user.tab("Track")
    add_month(user, tab, months.NEW_CEMENT)
    assert tab.verdict.text.startswith("Results have shifted")
