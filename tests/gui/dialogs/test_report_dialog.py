import openpyxl
import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage

from core.common.formatting import number
from core.project.preparation import all_predictions
from gui.dialogs.excel_calculator import ExcelCalculatorDialog
from gui.dialogs.report import ReportDialog


def open_dialog(user, kind=ReportDialog, words="Export report…"):
    user.menu(words)
    return next(each for each in user.frame.findChildren(kind) if each.isVisible())


def test_a_report_is_saved_as_chosen_and_the_letterhead_is_remembered(user):
    user.open_made_up()
    user.train("linear")
    user.type(user.tab("Predict").one_mix.strip.age, "60")
    dialog = open_dialog(user)
    for name, text in {"laboratory": "<b>Lab</b>", "project": "Pier 7", "author": "Ada"}.items():
        user.type(dialog.form.fields[name], text)
    user.choose(dialog.form.fields["paper"], "Letter")
    user.choose(dialog.audience, "Technical")
    user.click(dialog.sections["sensitivity"])
    user.will_pick_file(user.folder / "mixes.csv")
    user.click(dialog.logo_button)
    assert "mixes.csv is not a picture" in dialog.logo_fault.text()
    logo = QImage(3000, 600, QImage.Format.Format_RGB32)
    logo.fill(0x336699)
    logo.save(str(user.will_pick_file(user.folder / "logo.jpg")))
    user.click(dialog.logo_button)
    path = user.will_pick_file(user.folder / "report.pdf")
    user.click(dialog.save_button)

    assert user.message == "Saved report.pdf."
    pages = PdfReader(path).pages
    value = all_predictions(user.project.state, None)[0].predictions.value[0]
    for words in ("<b>Lab</b>", "Pier 7", "Prepared by Ada", f"{number(value)} C", "typical error"):
        assert words in pages[0].extract_text()
    assert (pages[0].mediabox.width, pages[0].mediabox.height) == (612, 792)
    assert len(pages[0]["/Resources"]["/XObject"]) == 1
    assert not any("Which inputs matter" in page.extract_text() for page in pages)

    user.will_answer("Don't save")
    user.open_made_up(seed=1)
    user.train("linear")
    dialog = open_dialog(user)
    assert dialog.form.given() == {"laboratory": "<b>Lab</b>", "author": "Ada", "paper": "Letter"}
    assert dialog.audience.currentData() == "client"
    user.choose(dialog.kind, "workbook")
    user.will_pick_file(user.folder / "second")
    user.click(dialog.save_button)
    front = openpyxl.load_workbook(user.folder / "second.xlsx")["Report"]
    assert front["A2"].value == "<b>Lab</b>"


def test_closing_the_window_waits_for_the_report(user):
    user.open_made_up()
    user.train("linear")
    path = user.will_pick_file(user.folder / "report.pdf")
    dialog = open_dialog(user)
    user.choose(dialog.audience, "Technical")
    user.click(dialog.save_button, wait=False)
    user.will_answer("Don't save")
    assert user.frame.close()
    assert len(PdfReader(path).pages) > 2


def test_a_calculator_that_holds_no_rows_is_saved_at_once(user):
    user.open_made_up(mixes=12)
    user.train("empirical")
    path = user.will_pick_file(user.folder / "calculator.xlsx")
    user.menu("Export as Excel calculator…")
    assert "It holds Empirical formula" in user.message
    assert openpyxl.load_workbook(path, data_only=True)["Calculator"]["B4"].value > 0


@pytest.fixture
def quick_kinds(monkeypatch):
    from core.export.calculator.models import FORMULAS

    for kind in ("elm", "anfis"):
        monkeypatch.delitem(FORMULAS, kind)


def test_for_a_forest_the_best_other_model_is_offered_with_its_error(user, quick_kinds):
    user.open_made_up(mixes=12)
    user.train("forest", optimizers=("none",))
    user.choose(user.tab("Results").bar.chooser, "forest")
    dialog = open_dialog(user, ExcelCalculatorDialog, "Export as Excel calculator…")
    *rows, forest = dialog.table.table.rows
    assert {row[0] for row in rows} == {"Linear regression", "Empirical formula", "Gaussian process", "Distilled Auto"}
    assert forest[1] == user.project.model.main_trial.held_out.scores.mae
    best = min((row for row in rows if row[3] == "weights"), key=lambda row: row[1])
    assert dialog.chooser.currentText().startswith(f"{best[0]}, typical error ±{number(best[1])} C")
    user.choose(dialog.chooser, "Linear")
    path = user.will_pick_file(user.folder / "calculator.xlsx")
    user.click(dialog.save_button)
    assert "Linear regression" in user.message
    assert "Linear regression" in openpyxl.load_workbook(path)["Weights"]["A2"].value
