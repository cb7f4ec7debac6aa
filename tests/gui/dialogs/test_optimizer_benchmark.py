import pytest
from PySide6.QtCore import Qt

from core.analysis.optimizer_benchmark import BenchmarkSettings, final_table, run_benchmark
from gui.dialogs.optimizer_benchmark import OptimizerBenchmarkDialog


@pytest.fixture
def dialog(user):
    user.menu("Optimiser benchmark…")
    return user.frame.findChild(OptimizerBenchmarkDialog)


def test_the_race_shows_the_cores_numbers(user, dialog):
    page = dialog.functions_page
    for name in ("fa", "cfa", "pso", "ga"):
        user.click(page.optimizers[name])
    for name in ("ackley", "griewank", "rosenbrock"):
        user.click(page.functions[name])
    for name, text in {"dimensions": "5", "runs": "4", "evaluations": "600"}.items():
        user.type(page.form.fields[name], text)
    user.click(page.run_button)
    assert page.progress.words.text().startswith("Finished")
    user.choose(page.figures.variant, "Rastrigin, centred")
    chart = page.figures.view.figure
    assert (chart.title, [mark.name for mark in chart.marks[:3]]) == ("Rastrigin, centred", ["WOA", "MWOA", "Random"])
    user.pick(page.figures.list, "Final values")
    settings = BenchmarkSettings(dimensions=5, runs=4, evaluations=600)
    expected = final_table(run_benchmark(["woa", "mwoa", "random"], ["sphere", "rastrigin"], settings))
    assert page.figures.view.figure.rows == expected.rows


def test_faults_are_named_and_stop_and_escape_end_the_work(user, dialog, qtbot):
    page = dialog.functions_page
    user.type(page.form.fields["runs"], "many")
    user.click(page.run_button)
    assert page.form.fields["runs"].property("fault")
    user.type(page.form.fields["runs"], "2")
    user.click(page.run_button, wait=False)
    qtbot.waitUntil(lambda: page.figures.view.figure is not None, timeout=60_000)
    user.click(page.progress.stop_button)
    assert page.progress.words.text() == "Stopped"
    assert page.figures.view.figure.title == "Sphere, shifted"
    user.click(page.run_button, wait=False)
    assert page.figures.view.figure is None
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert not user.workspace.jobs.is_busy(page._lane)
    user.wait()


def test_a_sweep_needs_data_and_sound_values_and_then_shows_each(user, dialog):
    page = user.page(dialog.pages, "Sweep a setting")
    user.click(page.run_button)
    assert "Open a spreadsheet" in page.notice.text
    user.open_made_up(mixes=12)
    user.choose(page.model, "ANFIS")
    assert (page.optimizer.currentText(), page.values.text()) == ("Chaotic firefly", "2; 4; 6; 10; 15")
    user.choose(page.optimizer, "None")
    user.type(page.values, "2; 500")
    user.click(page.run_button)
    assert page.notice.text == "Rules (clusters) must be less than or equal to 30, not 500."
    user.type(page.values, "3, 2")
    user.click(page.run_button)
    assert not page.notice.text
    user.pick(page.figures.list, "All figures")
    assert [row[0] for row in page.figures.view.figure.rows] == ["2", "3"]
