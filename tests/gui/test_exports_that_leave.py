import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.design.batch_results import with_results
from core.importing.reading import read_workbook
from core.project.reported_mixes import MixKey, Place
from core.storage.model_file import load_model
from gui.dialogs.report import ReportDialog
from tests.planted import secrets_in, whole_text, write_ledger
from tests.specifications import charge_limit

SAID = "Out of date. The data has changed since the model was trained, or is now read differently."


@pytest.fixture
def trained(user):
    user.open(write_ledger(user.folder))
    user.train("empirical")
    user.project.update(specification=charge_limit(3000))
    return user


def report_dialog(user):
    user.menu("Export report…")
    return next(each for each in user.frame.findChildren(ReportDialog) if each.isVisible())


def saved(user, button, name):
    path = user.will_pick_file(user.folder / name)
    user.click(button)
    return path.read_bytes()


def edit_the_data(user):
    user.project.edit(user.project.state.options.replace(ignore=("Sand (kg/m3)",)))
    user.wait()


def test_from_design_the_report_is_of_the_mix_that_was_picked(trained):
    tab = trained.tab("Design")
    trained.click(tab.find_button)
    trained.choose(tab.view.chooser, "Design 2")
    dialog = report_dialog(trained)
    assert dialog.mixes.chosen == [MixKey(Place.DESIGN, "Design 2")]
    content = saved(trained, dialog.save_button, "report.pdf")
    assert "Design 2" in whole_text(content)
    assert "Design 1" not in whole_text(content)
    assert secrets_in(content) == []


def test_of_several_untested_rows_the_user_must_tick_the_clients(trained):
    tab = trained.tab("Predict")
    trained.click(tab.sheet_button)
    trained.click(tab.sheet.untested_button)
    dialog = report_dialog(trained)
    assert not dialog.save_button.isEnabled()
    trained.pick(dialog.mixes.list, "Harbour")
    QTest.keyClick(dialog.mixes.list, Qt.Key.Key_Space)
    assert dialog.mixes.tally.text() == "1 of 2 mixes will be in the report."
    content = saved(trained, dialog.save_button, "report.pdf")
    assert "Harbour" in whole_text(content)
    assert secrets_in(content) == []


def test_the_mixes_of_an_out_of_date_model_say_so_in_every_format(trained):
    tab = trained.tab("Design")
    for question in (tab.design_button, tab.trials_button):
        trained.click(question)
        trained.click(tab.find_button)
    assert "out of date" not in whole_text(saved(trained, tab.export_button, "fresh.xlsx")).lower()
    edit_the_data(trained)
    for name, question in (("design", tab.design_button), ("batch", tab.trials_button)):
        trained.click(question)
        for suffix in (".xlsx", ".csv"):
            assert SAID in whole_text(saved(trained, tab.export_button, name + suffix))

    book = openpyxl.load_workbook(trained.folder / "batch.xlsx")
    sheet = book.worksheets[0]
    sheet.cell(2, [cell.value for cell in sheet[1]].index("Charge passed (C)") + 1, 1500)
    book.save(trained.folder / "filled.xlsx")
    assert len(with_results(trained.project.dataset, read_workbook(trained.folder / "filled.xlsx")).rows) == 1


def test_predictions_calculators_and_model_files_say_so(trained):
    tab = trained.tab("Predict")
    trained.click(tab.one_mix.keep_button)
    edit_the_data(trained)
    for name in ("kept.xlsx", "kept.csv"):
        assert SAID in whole_text(saved(trained, tab.one_mix.export_button, name))
    results = trained.tab("Results")
    assert SAID in whole_text(saved(trained, results.calculator_button, "calculator.xlsx"))
    for audience in ("People outside", "This laboratory"):
        trained.will_answer(audience)
        saved(trained, results.model_button, f"{audience}.chlormodel")
        assert load_model(trained.folder / f"{audience}.chlormodel").out_of_date
    trained.menu("Undo change to the data")
    assert not trained.project.out_of_date


def test_a_saved_chart_and_a_copied_table_say_so(trained):
    browser = trained.results()
    edit_the_data(trained)
    trained.pick(browser.list, "against measured")
    assert "Out of date" in saved(trained, browser.view.save_button, "chart.svg").decode()
    trained.pick(browser.list, "Scores")
    trained.click(browser.view.copy_button)
    assert QApplication.clipboard().text().splitlines()[-1] == SAID
