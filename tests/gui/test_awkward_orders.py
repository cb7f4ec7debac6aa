import re
import shutil
from collections import Counter

import openpyxl
import pytest
from PySide6.QtWidgets import QAbstractButton

from core.project.preparation import all_predictions
from core.storage.model_file import save_model
from gui.frame import MENUS
from gui.steps import Step
from tests import made_up
from tests.trained import trained


def test_f5_does_not_train_with_the_last_good_value_of_a_mistyped_field(user):
    user.open_made_up()
    tab = user.tick(["linear"])
    user.type(tab.validation.fields["folds"], "500")
    user.menu("Train")
    assert tab.isVisible()
    assert user.project.model is None
    user.type(tab.validation.fields["folds"], "3")
    user.menu("Train")
    assert user.project.model.plan.validation.folds == 3


def test_f5_with_data_that_cannot_train_shows_why(user):
    user.open_made_up(mixes=3, studies=3)
    user.menu("Train")
    tab = user.window.tabs[Step.MODEL]
    assert tab.isVisible()
    assert "only 3 mixes" in tab.obstacle.text


def test_opening_another_file_in_mid_training_drops_the_run(user, tmp_path):
    user.open_made_up()
    user.click(user.tick(["elm"]).train_button, wait=False)
    user.will_answer("Don't save")
    user.open(made_up.write_csv(tmp_path / "other.csv", mixes=7))
    assert (len(user.project.dataset), user.project.model) == (21, None)
    assert user.tab("Training").need_button.isVisible()


def test_opening_a_file_after_a_crash_keeps_the_offer_of_recovery(user):
    recovery = user.window.recovery
    user.open_made_up()
    user.train()
    recovery.save_now()
    user.wait()
    shutil.copy(recovery.path, recovery.path.with_stem("crashed"))
    user.will_answer("Don't save")
    user.open_made_up()
    assert "did not close properly" in user.message
    user.click(user.frame.notice.buttons[0])
    assert user.project.model
    assert not user.message


@pytest.fixture
def homeless(tmp_path):
    (tmp_path / "home").write_text("A file stands where the program's folder should be.")


def test_the_window_works_without_a_folder_of_its_own(homeless, user):
    user.open_made_up()
    user.train()
    user.window.recovery.save_now()
    user.wait()
    assert "Autosave cannot write" in user.message


def test_a_model_alone_predicts_the_chosen_sheet_of_a_workbook(user, tmp_path):
    model, book = trained(), openpyxl.Workbook()
    for title, rows in (("Tests", 20), ("New mixes", 2)):
        sheet = book.create_sheet(title)
        for row in ([spec.header for spec in model.table.inputs], *model.table.X[:rows].tolist()):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    save_model(model, tmp_path / "alone.chlormodel")
    user.open(tmp_path / "alone.chlormodel")
    tab = user.tab("Predict")
    user.click(tab.sheet_button)
    user.will_pick_file(tmp_path / "book.xlsx")
    user.click(tab.sheet.open_button)
    user.choose(tab.sheet.sheets, "New mixes")
    assert len(tab.sheet.sheet.names) == 2
    assert "own earlier result, the typical error" in tab.sheet.early.toolTip()


def test_a_typed_mix_that_no_longer_fits_stays_out_of_the_report(user):
    user.open_made_up()
    user.project.edit(user.project.state.options.replace(ignore=("Sand (kg/m3)",)))
    user.train()
    user.type(user.tab("Predict").one_mix.strip.age, "60")
    assert len(all_predictions(user.project.state, user.project.prepared)) == 1
    user.menu("Undo change to the data")
    user.train()
    assert user.tab("Predict").one_mix.answer.text() != "No prediction"
    assert all_predictions(user.project.state, user.project.prepared) == []


def test_no_two_controls_in_view_share_an_alt_key(user):
    def clashes():
        texts = [each.text() for each in user.frame.findChildren(QAbstractButton) if each.isVisible()]
        keys = Counter(re.findall(r"&(\w)", " ".join([*MENUS, *texts]).replace("&&", "").lower()))
        return [text for text in texts for key, uses in keys.items() if uses > 1 and f"&{key}" in text.lower()]

    found = clashes()
    user.open_made_up()
    user.train()
    user.click(user.tab("Predict").sheet_button)
    for place in range(user.window.steps.count()):
        user.tab(user.window.steps.tabText(place))
        found += clashes()
    assert found == []


def test_the_tab_key_reaches_a_mixs_fields_before_its_buttons(user):
    user.open_made_up()
    user.train()
    tab = user.tab("Predict")
    tab.report_button.setFocus()
    for expected in (*tab.one_mix.form.tab_order, *tab.one_mix.strip.lines, tab.one_mix.keep_button):
        user.frame.focusNextChild()
        assert user.frame.focusWidget() is expected
