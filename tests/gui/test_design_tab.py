import threading

import openpyxl
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel

from core.design import search
from core.design.wording import words_of
from core.prediction.what_if import typical_mix
from gui.dialogs.specification import SpecificationDialog
from gui.steps import Step
from tests import mix_tables


@pytest.fixture
def opened(user, monkeypatch):
    mix_tables.shorten_search(monkeypatch)

    def open_tab(kind="masses", title="Design"):
        user.open(mix_tables.write_csv(user.folder / "mixes.csv", kind))
        user.project.set_results(mix_tables.project(kind)[0].results)
        return user.tab(title)

    return open_tab


def find(user, tab, limit="1500"):
    user.specify(tab.form.specification, {"most": limit})
    user.click(tab.find_button)
    return user.project.state.design


def reasons(widget):
    labels = widget.findChildren(QLabel)
    return " ".join(each.text() for each in labels if each.property("role") == "fault" and each.isVisible())


def test_design_click_a_mix_keep_it_export_it_and_reopen(user, opened):
    tab = opened()
    found = find(user, tab, "1,500")
    assert found.met
    assert found.limit == 1500
    assert tab.view.verdict.text.startswith("The best tested mix")
    assert "Strength is unchecked" in tab.view.cautions.text()

    assert tab.view.requirements.figure.rows[0][1] == "✓ Likely"
    user.page(tab.view.pages, "Trade-off")
    last, chart = len(found.mixes.names) - 1, tab.view.chart.chart_view
    spot = chart.mapFromScene(chart.plot.vb.mapViewToScene(QPointF(found.mixes.co2[last], found.bound[last])))
    user.qtbot.mouseMove(chart.viewport(), spot)
    user.qtbot.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    assert tab.view.recipe.figure.headers[-1] == found.mixes.names[last] == tab.view.chooser.currentText()
    user.click(tab.view.keep_button)
    assert user.project.state.mixes[0].values["Cement (kg/m3)"] == found.mixes.X[last, 0]

    path = user.will_pick_file(user.folder / "designs.xlsx")
    user.click(tab.export_button)
    assert openpyxl.load_workbook(path)["Mixes"]["B2"].value == found.mixes.X[0, 0]

    user.specify(tab.form.specification, {"most": "1500"}, confidence="95")
    assert "Out of date" in tab.view.verdict.text
    assert not tab.view.keep_button.isEnabled()
    user.click(tab.view.verdict.buttons[0])
    assert "Out of date" not in tab.view.verdict.text
    assert (user.project.state.design.compliance.chance >= 0.95).all()

    user.will_pick_file(path := user.folder / "work.chlorcast")
    user.menu("Save project")
    user.open(path)
    tab = user.tab("Design")
    assert "at most 1500 C" in tab.form.requirements.text()
    assert "95% confidence" in tab.view.verdict.text
    assert "Out of date" not in tab.view.verdict.text


def test_impossible_input_is_marked_at_its_field_with_the_reason(user, opened):
    tab = opened()
    user.click(tab.find_button)
    assert "Give the specification a limit" in reasons(tab)
    dialog = user.specify(tab.form.specification, {"most": "5e-12"})
    assert dialog.lines[0].fields["most"].property("fault")
    assert "Give the limit in C" in reasons(dialog)
    user.type(dialog.lines[0].fields["most"], "1500")
    user.click(dialog.done_button)

    user.page(tab.form, "Ranges")
    least, most = tab.form.ranges.fields["Water (kg/m3)"]
    user.type(least, "200")
    user.type(most, "150")
    user.page(tab.form, "Goal")
    user.click(tab.find_button)
    assert most.property("fault")
    assert "the least, 200, is above the most, 150" in reasons(tab)
    user.type(least, "900")
    user.type(most, "")
    user.click(tab.find_button)
    assert least.property("fault")
    assert "the tests cover" in reasons(tab)
    user.type(least, "")

    user.page(tab.form, "Materials")
    gravity = tab.form.materials.fields["Sand (kg/m3)"][0]
    user.type(gravity, "2650")
    user.click(tab.find_button)
    assert gravity.property("fault")
    assert "Specific gravity must" in reasons(tab)
    assert user.project.state.design is None
    user.type(gravity, "2.6")
    user.click(tab.find_button)
    assert "2.6 (yours)" in dict(words_of(user.project.state.design).assumptions)["Sand"]
    assert not reasons(tab)


def test_a_table_of_shares_asks_for_the_binder_content(user, opened):
    tab = opened("shares")
    assert find(user, tab) is None
    assert "give the binder content" in reasons(tab)
    user.type(tab.form.aims.fields["binder"], "380")
    user.choose(tab.form.study, "South")
    user.page(tab.form, "Ranges")
    user.choose(tab.form.ranges.choosers["Cement type"], "CEM II")
    user.click(tab.find_button)
    found = user.project.state.design
    assert found.mixes.masses[0, :3].sum() == pytest.approx(380)
    assert found.study == ("Study", "South")
    assert ["Cement type", "CEM II"] in [[row[0], row[-1]] for row in tab.view.recipe.figure.rows]


def test_strength_is_held_from_the_projects_own_column(user, opened):
    tab = opened("strength")
    user.specify(tab.form.specification, {"most": "1500"}, {"least": "32"})
    user.click(tab.find_button)
    assert (user.project.state.design.compliance.findings[1].chance >= 0.9).all()
    assert tab.view.requirements.figure.rows[1][3] == "≥ 40.3 MPa (f'c 32)"
    assert "unchecked" not in tab.view.cautions.text()


def test_a_table_with_no_known_column_says_what_to_do(user, opened):
    tab = opened("unknown")
    assert "Give the columns their meanings" in tab.need_label.text()
    user.click(tab.need_button)
    assert user.window.tabs[Step.DATA].isVisible()


def test_the_search_is_drawn_as_it_runs_and_can_be_stopped(user, opened, monkeypatch):
    tab, go_on, breed = opened(), threading.Event(), search._offspring
    monkeypatch.setattr(search, "_offspring", lambda *parts: go_on.wait(30) and breed(*parts))
    user.specify(tab.form.specification, {"most": "1500"})
    user.click(tab.find_button, wait=False)
    user.qtbot.waitUntil(lambda: tab.view.live.figure is not None, timeout=30_000)
    user.click(tab.view.progress.stop_button, wait=False)
    go_on.set()
    user.wait()
    assert user.project.state.design is None
    assert tab.view.invitation.isVisible()


def test_the_next_tests_go_out_as_a_batch_sheet_and_come_back_as_data(user, opened):
    tab = opened()
    user.click(tab.trials_button)
    user.type(tab.form.trials.fields["count"], "3")
    user.click(tab.find_button)
    user.type(tab.form.trials.fields["volume"], "30")
    assert tab.view.weighing.figure.headers == ["kg for 30 L", "Trial 1", "Trial 2", "Trial 3"]
    assert "Out of date" not in tab.view.verdict.text
    path = user.will_pick_file(user.folder / "batch.xlsx")
    user.click(tab.export_button)
    book = openpyxl.load_workbook(path)
    for row in (2, 3, 4):
        book["Results"][f"I{row}"] = 1000 + row
    book.save(path)
    user.click(tab.add_button)
    assert user.project.prepared.data.table.y[-3:].tolist() == [1002, 1003, 1004]
    assert "Added 3 results" in user.message
    assert "data has changed" in user.window.standing.reason


def test_a_limit_on_the_predict_tab_serves_the_mix_a_sheet_and_the_design(user, opened):
    tab = opened(title="Predict")
    assert not tab.one_mix.verdict.isVisible()
    dialog = user.specify(tab.specification, {"most": "-5"})
    assert dialog.lines[0].fields["most"].property("fault")
    user.type(dialog.lines[0].fields["most"], "9000")
    user.type(dialog.lines[0].fields["age"], "")
    user.click(dialog.done_button)
    user.project.update(form=typical_mix(user.project.model))
    user.wait()
    assert tab.one_mix.verdict.text.startswith("✓ Passes the limit. Measured")
    user.type(tab.one_mix.strip.age, "40")
    assert tab.one_mix.verdict.text.endswith("No chance is given: the model has no test at this age.")
    user.type(tab.one_mix.strip.age, "55")
    assert tab.one_mix.verdict.text == "✓ Likely to meet the limit. Chance of meeting the limit: over 99%."

    user.click(tab.sheet_button)
    user.will_pick_file(user.folder / "mixes.csv")
    user.click(tab.sheet.open_button)
    assert tab.sheet.table.figure.headers[:3] == ["Mix", "Verdict", "Chance"]
    assert "at most 9000 C" in user.tab("Design").form.requirements.text()
    user.choose(user.tab("Predict").specification.chooser, "No specification")
    assert "Verdict" not in tab.sheet.table.figure.headers


def test_a_named_specification_is_kept_for_the_next_project(user, opened):
    tab = opened("strength", "Predict")
    user.specify(tab.specification, {"most": "1500", "age": "56"}, {"least": "30"}, {"most": "0.45"}, name="Pier <7>")
    written = user.project.state.specification
    assert tab.one_mix.subject.text() == "Charge passed at 56 d"
    assert len(tab.one_mix.requirements.figure.rows) == 4
    user.will_answer("Don't save")
    tab = opened("masses", "Predict")
    assert not user.project.state.specification.requirements
    user.choose(tab.specification.chooser, "Pier <7>")
    assert user.project.state.specification == written
    assert "Not checked: Strength (f'c)" in tab.one_mix.verdict.text


def test_a_preset_that_was_changed_no_longer_goes_by_the_standards_name(user, opened):
    tab = opened("strength", "Predict")
    user.choose(tab.specification.chooser, "ACI 318 C2")
    user.click(tab.specification.edit_button)
    dialog = user.frame.findChild(SpecificationDialog)
    user.type(dialog.lines[1].fields["most"], "0.45")
    user.click(dialog.done_button)
    strength, ratio = user.project.state.specification.requirements
    assert user.project.state.specification.name == "ACI 318 C2, edited"
    assert (strength.least, strength.unit, ratio.most) == (5000, "psi", 0.45)


def test_a_proportion_moves_at_constant_yield_and_a_mass_shows_that_it_does_not(user, opened):
    page = opened(title="Predict").one_mix
    before = page.balance.text()
    user.type(page.form.fields["water_binder:"], "0.38")
    cement, fly_ash, slag, water = list(user.project.state.form.values.values())[:4]
    assert water / (cement + fly_ash + slag) == pytest.approx(0.38, abs=1e-3)
    assert page.balance.text()[:10] == before[:10]
    user.type(page.form.fields["Water (kg/m3)"], "210")
    assert page.balance.property("role") == "fault"
    user.click(page.fill_button)
    assert page.balance.text().startswith("Yield 1.000 m³")
    user.page(page.pages, "What if")
    assert page.varied.currentText() == "Water/binder"
    assert {row[2] for row in page.steps.figure.rows} == {"1.000 m³"}
