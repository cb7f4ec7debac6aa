import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QPushButton

from core.figures.figure import Points
from core.prediction.predictions import predict
from core.storage.model_file import save_model
from gui.steps import Step
from tests import made_up
from tests.trained import rows_of, trained


def test_every_result_can_be_shown(user):
    user.open_made_up(mixes=12, studies=2)
    user.train("elm", "linear", optimizers=["none"])
    for title in ("This model", "All models"):
        browser = user.results(title)
        shown = []
        for place in range(browser.list.count()):
            user.pick(browser.list, browser.list.item(place).text())
            shown.append(browser.view.figure.title)
        assert len(set(shown)) == browser.list.count()


def test_a_point_names_its_mix_and_a_click_goes_to_its_row(user, qtbot):
    user.open_made_up()
    user.train()
    view = user.tab("Results").summary.parity
    points = next(mark for mark in view.figure.marks if isinstance(mark, Points))
    top = int(np.argmax(points.x))
    assert points.tips[top].startswith(user.project.dataset.row_names[points.keys[top]])
    chart = view.chart_view
    spot = chart.mapFromScene(chart.plot.vb.mapViewToScene(QPointF(points.x[top], points.y[top])))
    with qtbot.waitSignal(user.workspace.row_wanted) as wanted:
        qtbot.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    assert wanted.args == [points.keys[top]]
    assert user.window.steps.currentWidget().title == "Data"


def test_charts_save_and_copy_and_tables_copy(user, tmp_path):
    user.open_made_up()
    user.train()
    browser = user.results()
    for name in ("chart.png", "chart.svg"):
        user.will_pick_file(tmp_path / name)
        user.click(browser.view.save_button)
    assert QImage(str(tmp_path / "chart.png")).width() > 2000
    assert QSvgRenderer(str(tmp_path / "chart.svg")).isValid()
    assert "Measured (C)" in (tmp_path / "chart.svg").read_text(encoding="utf-8")
    user.click(browser.view.copy_button)
    assert not QApplication.clipboard().image().isNull()
    user.pick(browser.list, "Scores")
    user.click(browser.view.copy_button)
    cells = QApplication.clipboard().text().splitlines()[1].split("\t")
    assert float(cells[5]) == pytest.approx(user.project.model.main_trial.held_out.scores.mae)


@pytest.mark.parametrize(("locale", "typed"), [("en_GB", "171,5"), ("de_DE", "171.5"), ("de_DE", "171,5")])
def test_the_form_predicts_as_you_type_with_either_decimal_mark(user, tmp_path, locale, typed):
    user.frame.setLocale(QLocale(locale))
    save_model(trained(), tmp_path / "m.chlormodel")
    user.open(tmp_path / "m.chlormodel")
    page = user.window.tabs[Step.PREDICT].one_mix
    user.type(page.form.fields["Water (kg/m3)"], typed)
    x = [page.form.mix.values[spec.header] for spec in made_up.SPECS]
    assert x[3] == 171.5
    assert page.answer.text() == f"{predict(trained(), rows_of(x)).value[0]:.0f} C"
    assert "penetrability" in page.detail.text()


def test_the_form_says_what_is_wrong_or_unusual(user):
    user.open_made_up()
    user.train()
    page = user.tab("Predict").one_mix
    user.type(page.strip.age, "365")
    assert "outside the tested 28 to 90" in page.note.text
    user.type(page.form.fields["Cement (kg/m3)"], "lots")
    assert (page.answer.text(), page.keep_button.isEnabled()) == ("No prediction", False)
    assert "must be a number" in page.note.text


def test_sliders_early_results_and_mixes_side_by_side(user, qtbot):
    user.open_made_up()
    user.train()
    tab = user.tab("Predict")
    page = tab.one_mix
    user.type(page.form.name, "<b>=1+1")
    user.click(page.keep_button)
    qtbot.keyClick(page.form.sliders["binder:"], Qt.Key.Key_End)
    user.wait()
    assert float(page.form.fields["binder:"].text()) == pytest.approx(
        user.project.model.table.X[:, :3].sum(axis=1).max(), abs=0.6
    )
    user.click(next(each for each in page.findChildren(QPushButton) if each.text() == "Reset"))
    user.type(page.form.name, "Mix 2")
    user.type(page.strip.age, "90")
    plain = page.answer.text()
    user.type(page.strip.early["early_result"], "6000")
    user.type(page.strip.early["early_time"], "28")
    assert "surprise" in page.note.text
    user.type(page.strip.early["early_result"], "1900")
    assert "Sharpened" in page.note.text
    assert page.answer.text() != plain
    user.click(page.keep_button)
    assert [row[0] for row in page.kept_table.figure.rows] == ["<b>=1+1", "Mix 2"]
    narrow = page.view.kept.predictions.upper
    user.choose(tab.level, "95%")
    assert (page.view.kept.predictions.upper > narrow).all()
    user.click(page.remove_button)
    assert len(user.project.state.mixes) == 1


def test_a_laboratory_with_three_tests_starts_from_reference_data(user, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        "Cement (kg/m3),Fly ash (kg/m3),Water (kg/m3),Dnssm (1e-12 m2/s)\n400,0,180,12\n320,80,160,7\n300,100,200,11\n"
    )
    user.open(path)
    tab = user.tick(["linear"])
    assert not tab.train_button.isEnabled()
    user.choose(tab.reference.chooser, "Bulk diffusion")
    assert "Different kinds of test" in tab.obstacle.text
    user.choose(tab.reference.chooser, "Rapid migration")
    user.click(tab.train_button)
    assert "On your own 3 mixes" in user.window.tabs[Step.RESULTS].error_words.text()
    assert user.tab("Predict").one_mix.form.study.currentText() == "Your laboratory"


def test_pasting_on_the_sheet_page_predicts_the_cells(user, qtbot):
    user.open_made_up()
    user.train()
    tab = user.tab("Predict")
    user.click(tab.sheet_button)
    QApplication.clipboard().setText("\n".join((user.folder / "mixes.csv").read_text().splitlines()[:4]))
    qtbot.keyClick(tab.sheet_button, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert (len(tab.sheet.sheet.names), len(user.project.dataset)) == (3, 90)


def test_a_replaced_model_is_let_go(user):
    user.open_made_up()
    user.train()
    first = weakref.ref(user.project.model)
    for _ in range(2):
        for title in ("Results", "Predict", "Design"):
            user.tab(title)
        user.train()
    gc.collect()
    assert first() is None
