import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from core.figures.figure import Line
from core.storage.model_file import load_model
from core.training.workers import Workers
from gui.steps import Step
from gui.tabs.training import tab as training
from tests import made_up


def set_search(user, tab, optimizer, **values):
    if not tab.advanced.forms:
        user.click(tab.advanced.toggle)
    for name, value in values.items():
        user.type(tab.advanced.forms[optimizer].fields[name], str(value))


def generations_shown(tab):
    runners = tab.live.runners if tab.live else []
    return max((curve.generation[-1] for runner in runners for curve in runner.curves), default=0)


def lines_of(view):
    return {mark.name: mark for mark in view.figure.marks if isinstance(mark, Line) and mark.name}


def start_a_long_run(user, optimizers=("woa",)):
    user.open_made_up()
    tab = user.tick(["elm"], optimizers)
    set_search(user, tab, "woa", generations=100_000)
    user.click(tab.train_button, wait=False)
    live = user.window.tabs[Step.TRAINING]
    user.qtbot.waitUntil(lambda: generations_shown(live) > 30, timeout=60_000)
    return live


def test_three_clicks_from_an_open_file_to_results(user):
    user.open_made_up(mixes=10)
    user.click(user.window.tabs[Step.DATA].next_button)
    user.click(user.window.tabs[Step.MODEL].train_button)
    assert user.window.steps.currentWidget().title == "Results"
    assert "typical error of the Auto model" in user.window.tabs[Step.RESULTS].error_words.text()


def test_a_tab_that_is_not_ready_offers_what_it_needs(user):
    user.open_made_up(mixes=10)
    user.tick(["linear"])
    predict = user.tab("Predict")
    assert "Train a model" in predict.need_label.text()
    user.click(predict.need_button)
    assert user.project.model.name == "Linear regression"


def test_train_stop_train_leaves_no_old_points(user):
    live = start_a_long_run(user)
    user.click(live.progress.stop_button)
    assert user.project.model is None
    tab = user.tab("Model")
    set_search(user, tab, "woa", generations=3)
    user.click(tab.train_button)
    user.tab("Training")
    user.choose(live.race.along, "Generations")
    assert [list(line.x) for line in lines_of(live.race.own_score).values()] == [[0, 1, 2, 3]]


def test_the_default_run_is_a_race_that_is_saved_with_the_project(user, tmp_path):
    user.open_made_up(mixes=12)
    user.click(user.tab("Model").train_button)
    saved = user.will_pick_file(tmp_path / "race.chlorcast")
    user.menu("Save project")
    user.menu("Close")
    user.open(saved)
    race = user.tab("Training").race
    assert set(lines_of(race.held_out)) == {"Auto", "MWOA-ELM", "Chaotic firefly-ANFIS", "Linear regression"}
    assert set(lines_of(race.own_score)) == {"MWOA-ELM", "Chaotic firefly-ANFIS"}
    assert "evaluations" in race.held_out.figure.x.label
    over_all_folds = lines_of(race.held_out)["Auto"].y[-1]
    user.choose(race.fit, "Fold 2")
    user.click(race.log_errors)
    assert lines_of(race.held_out)["Auto"].y[-1] != over_all_folds
    assert race.held_out.figure.y.log


def test_a_study_button_chooses_the_published_preset(user):
    user.open_made_up()
    user.click(user.tab("Model").choices.buttons["firefly"])
    assert user.project.state.choices.preset == "published"


def test_stop_keeps_the_models_that_are_finished(user):
    live = start_a_long_run(user, ("none", "woa"))
    user.click(live.progress.stop_button)
    assert [model.name for model in user.project.state.results.models] == ["ELM"]
    user.click(live.results_button)
    assert "ELM" in user.window.tabs[Step.RESULTS].error_words.text()


def test_an_error_in_a_job_becomes_a_message_and_the_window_goes_on(user, monkeypatch):
    user.open_made_up()
    tab = user.tick(["linear"])
    with monkeypatch.context() as patch:
        patch.setattr(training, "train_models", lambda *_, **__: 1 / 0)
        user.click(tab.train_button)
    (dialog,) = user.error_dialogs()
    user.click(dialog.copy_button)
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    dialog.close()
    user.click(user.window.tabs[Step.TRAINING].again_button)
    assert user.project.model


def test_a_wrong_setting_is_marked_and_refused(user):
    user.open_made_up()
    tab = user.tick(["elm"], ["woa"])
    set_search(user, tab, "woa", population=1)
    assert tab.advanced.forms["woa"].fields["population"].property("fault")
    user.click(tab.train_button)
    assert "Population must be" in user.message


class TestWithProcesses:
    @pytest.fixture
    def workers(self):
        with closing(Workers(2)) as workers:
            yield workers

    def test_the_same_seed_gives_the_same_model_as_the_command_line(self, user, tmp_path):
        user.open_made_up()
        tab = user.tick(["elm"], ["mwoa"])
        user.type(tab.validation.fields["seed"], "7")
        set_search(user, tab, "mwoa", generations=3)
        user.click(tab.train_button)
        words = [
            "train",
            "mixes.csv",
            "--model",
            "elm",
            "--seed",
            "7",
            "--set",
            "generations=3",
            "--out",
            "m.chlormodel",
        ]
        subprocess.run([sys.executable, Path(__file__).parents[2] / "main.py", *words], cwd=tmp_path, check=True)
        parts = {"fitted", "validation", "calibration", "range_check"}
        theirs = load_model(tmp_path / "m.chlormodel").model_dump(include=parts)
        np.testing.assert_equal(user.project.model.model_dump(include=parts), theirs)


CLOSE_IN_MID_RUN = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from gui import app
from gui.steps import Step

def drive(window, workers):
    def step():
        live, project = window.tabs[Step.TRAINING], window.project
        if live.live and live.live.runners[0].curves:
            window.frame.may_close = lambda: True
            window.frame.close()
        elif project.dataset and not window.workspace.jobs.is_busy("training"):
            project.update(choices=project.state.choices.replace(models=("elm",), settings={"generations": 100000}))
            live.train()
    timer = QTimer(window, interval=50)
    timer.timeout.connect(step)
    timer.start()

app.warm_up = drive
sys.exit(app.launch(Path(sys.argv[1])))
"""


def test_closing_in_mid_run_exits_cleanly(tmp_path):
    command = [sys.executable, "-c", CLOSE_IN_MID_RUN, made_up.write_csv(tmp_path / "mixes.csv")]
    home = {"CHLORCAST_HOME": str(tmp_path)}
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=90, env=os.environ | home, cwd=Path(__file__).parents[2]
    )
    assert done.returncode == 0
    assert "Traceback" not in done.stderr
    assert "QThread" not in done.stderr
    assert (tmp_path / "chlorcast.log").read_text() == ""
