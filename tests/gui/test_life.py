import io

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QApplication, QLabel

from core.project.reporting import technical_report
from core.storage.model_file import save_model
from gui.dialogs.lab_calculators import ChargeDialog, DiffusionDialog, MigrationDialog
from gui.report.headless import headless_pdf
from gui.steps import Step
from tests.lives import coefficient_model


def faults(widget):
    return [
        each.text() for each in widget.findChildren(QLabel) if each.property("role") == "fault" and each.isVisible()
    ]


def open_tab(user):
    user.menu(next(words for words in user.window.menus.actions if words.endswith("Service life")))
    tab = user.window.tabs[Step.SERVICE_LIFE]
    user.fill(tab.panel.structure, zone="Splash", temperature="10", surface="3", cover="55")
    return tab


def test_typed_results_need_no_data_and_reach_the_project_file_and_the_report(user):
    tab = open_tab(user)
    user.fill(tab.panel.concrete, coefficient="1.8 1.9 2.0", age="28", binder="III/B", water_binder="0.45")
    assert not tab.answer.isVisible()
    assert "Measured by" in tab.waiting.text()
    user.fill(tab.panel.concrete, test="Migration")
    assert tab.answer.isVisible()
    assert tab.answer.text() == "48 years"

    user.click(tab.panel.add_button)
    user.fill(tab.panel.concrete, name="<b>Plain", test="Migration", coefficient="10", age="28")
    rows = tab.table.table.rows
    assert [(row[0], row[5]) for row in rows[::2]] == [("Concrete 1", 48), ("<b>Plain", 3.6)]
    user.pick(tab.figures.list, "profiles")
    assert tab.figures.variant.currentText() == "<b>Plain"
    for name in ("Concrete 1", "<b>Plain"):
        user.choose(tab.panel.chooser, name)
        assert tab.figures.variant.currentText() == name, "the chart is of the concrete in the headline"
    for place in range(tab.figures.list.count()):
        user.pick(tab.figures.list, tab.figures.list.item(place).text())
        assert tab.figures.view.figure is not None

    path = user.will_pick_file(user.folder / "pier.chlorcast")
    user.menu("Save project")
    user.menu("Close")
    user.open(path)
    assert tab.isVisible()
    assert tab.table.table.rows == rows
    text = " ".join(
        page.extract_text() for page in PdfReader(io.BytesIO(headless_pdf(technical_report(user.project.state)))).pages
    )
    assert "<b>Plain: 3.6 years" in " ".join(text.split())


def test_a_fault_is_marked_at_its_field_and_no_old_result_stays(user):
    tab = open_tab(user)
    user.fill(tab.panel.concrete, test="Migration", coefficient="5", age="28")
    user.fill(tab.panel.structure, cover="-5")
    assert tab.panel.structure.fields["cover"].property("fault")
    assert not tab.answer.isVisible()
    assert faults(tab) == ["Nominal cover must be greater than 0, not -5."]
    user.fill(tab.panel.structure, cover="50")
    user.fill(tab.panel.concrete, test="Steady-state")
    assert "steady-state" in faults(tab)[0]
    assert not tab.answer.isVisible()


def test_the_methods_keep_separate_inputs(user):
    tab = open_tab(user)
    user.choose(tab.method, "Life-365")
    assert tab.panel.structure.fields["surface"].text() == ""
    user.fill(tab.panel.structure, zone="spray", temperature="12", cover="60")
    user.fill(tab.panel.concrete, test="w/cm", water_binder="0.4")
    assert "first repair" in tab.detail.text()
    user.choose(tab.method, "fib")
    assert tab.panel.structure.fields["surface"].text() == "3"


def test_a_kept_mix_gives_its_prediction_and_its_age(user):
    save_model(coefficient_model(), user.folder / "m.chlormodel")
    user.open(user.folder / "m.chlormodel")
    page = user.tab("Predict").one_mix
    user.type(page.strip.age, "56")
    user.click(page.keep_button)
    tab = open_tab(user)
    user.click(tab.panel.mixes_button)
    user.fill(tab.panel.concrete, test="Migration")
    age = tab.panel.concrete.fields["age"]
    assert age.text() == "56"
    assert not age.isEnabled()
    assert tab.table.table.rows[0][:2] == ["Mix 1", pytest.approx(page.view.kept.predictions.value[0])]
    user.tab("Predict")
    user.click(page.remove_button)
    user.tab("Service life")
    assert "no prediction" in faults(tab)[0]
    assert not tab.answer.isVisible()


def calculator(user, words, kind, pasted, **values):
    user.menu(words)
    dialog = user.frame.findChild(kind)
    user.fill(dialog.form, **values)
    QApplication.clipboard().setText(pasted)
    user.click(dialog.paste_button)
    return dialog


def test_a_charge_is_added_to_the_data_once_and_can_be_undone(user):
    user.open_made_up(mixes=6)
    dialog = calculator(user, "Charge from current readings…", ChargeDialog, "100\n" * 12, diameter="100")
    assert dialog.readings.property("fault")
    assert "there are 12" in faults(dialog)[0]
    assert not dialog.add_button.isEnabled()
    user.type(dialog.readings, "100 " * 13)
    assert dialog.answer.text() == "1949 C"
    user.choose(dialog.mix, "Row 5")
    user.click(dialog.add_button)
    assert dialog.age.property("fault")
    assert len(user.project.dataset) == 18
    user.type(dialog.age, "180")
    user.click(dialog.add_button)
    columns = user.project.dataset.columns
    assert [column.values[18] for column in columns] == [*(column.values[3] for column in columns[:-2]), 180, 1949.4]
    assert not dialog.add_button.isEnabled()
    user.menu("Undo change to the data")
    assert len(user.project.dataset) == 18


def test_a_migration_coefficient_is_kept_out_of_a_table_of_charges(user):
    user.open_made_up(mixes=6)
    test = {"voltage": "2", "hours": "24", "temperature": "22", "thickness": "50"}
    dialog = calculator(user, "Migration coefficient…", MigrationDialog, "9\t10\t11", **test)
    assert dialog.form.fields["voltage"].property("fault")
    assert "over 2 V" in faults(dialog)[0]
    user.fill(dialog.form, voltage="30")
    assert dialog.answer.text() == "4.340 ×10⁻¹² m²/s"
    assert not dialog.add_button.isVisible()
    assert "another kind of test" in dialog.said.text()


def test_a_profile_is_fitted_and_drawn_with_no_data_open(user):
    profile = "5\t0.80\n10\t0.62\n20\t0.32\n30\t0.13"
    dialog = calculator(user, "Diffusion fit to a profile…", DiffusionDialog, profile, days="365", initial="0")
    # The profile is erfc(x / 2√200), and 200 mm² a year is 6.34×10⁻¹² m²/s.
    assert dialog.measurement.value == pytest.approx(6.34, rel=0.02)
    assert dialog.chart.isVisible()
    assert dialog.chart.figure is dialog.measurement.chart
