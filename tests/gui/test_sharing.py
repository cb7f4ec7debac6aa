import pytest

from core.common.formatting import number
from core.export.calculator.models import FORMULAS
from core.models.registry import MODELS
from core.storage.model_file import load_model
from gui.dialogs.excel_calculator import ExcelCalculatorDialog


def export(user, answer, kind="gp"):
    user.open_made_up(mixes=12)
    user.train(kind)
    user.choose(user.tab("Results").bar.chooser, MODELS[kind].short)
    path = user.will_pick_file(user.folder / "out.chlormodel")
    user.will_answer(answer)
    user.menu("Export model…")
    return path


def test_a_model_for_the_laboratory_keeps_its_rows(user):
    assert len(load_model(export(user, "This laboratory")).table) == 36


def test_cancelling_the_question_saves_nothing(user):
    assert not export(user, "Cancel", "linear").exists()


def test_a_model_for_people_outside_predicts_in_the_window_and_shows_its_own_error(user):
    path = export(user, "People outside")
    shared = load_model(path)
    error = f"±{number(shared.summary.error.scores.mae)} C"
    assert len(shared.table) == 0
    assert error in user.message

    user.will_answer("Don't save")
    user.open(path)
    assert error in user.tab("Results").error_words.text()
    assert "shared without its tested mixes" in user.tab("Design").need_label.text()
    assert error in user.tab("Predict").bar.shared.text
    page = user.tab("Predict").one_mix
    before = page.answer.text()
    user.type(page.form.fields["Water (kg/m3)"], "171")
    user.type(page.strip.early["early_result"], "2000")
    assert page.answer.text() not in (before, "No prediction")
    assert "90% interval" in page.detail.text()
    for place in range(user.window.steps.count()):
        user.tab(user.window.steps.tabText(place).replace("&", ""))
    assert not user.error_dialogs()


@pytest.mark.parametrize("picked", ["", "Gaussian process"])
def test_a_gaussian_process_becomes_a_calculator_only_if_it_is_picked(user, monkeypatch, picked):
    for kind in ("elm", "anfis", "distilled"):
        monkeypatch.delitem(FORMULAS, kind)
    user.open_made_up(mixes=12)
    user.train("gp")
    user.choose(user.tab("Results").bar.chooser, "Gaussian process")
    user.menu("Export as Excel calculator…")
    dialog = user.frame.findChild(ExcelCalculatorDialog)
    if picked:
        user.choose(dialog.chooser, picked)
    user.will_pick_file(user.folder / "calculator.xlsx")
    user.click(dialog.save_button)
    assert ("contains mixes" in user.message) == bool(picked)
