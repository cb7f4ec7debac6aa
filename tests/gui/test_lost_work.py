import csv
import os
import shutil

import pytest

from core.common.errors import InputError
from core.project.opening import load_project, save_project
from gui.steps import Step
from gui.tabs.training import tab as training
from tests import made_up


def model_names(user):
    return [model.name for model in user.project.state.results.models]


def test_an_export_does_not_replace_a_spreadsheet_of_the_users(user, tmp_path):
    (path := tmp_path / "tests.xlsx").write_bytes(b"years of tests")
    user.will_pick_file(path)
    user.window.files.save_template("rubber")
    user.wait()
    assert "Chlorcast did not write it" in user.message
    assert path.read_bytes() == b"years of tests"


class TestTwoWindows:
    @pytest.fixture
    def path(self, user, tmp_path):
        """A project that this window has opened and changed, and that another has saved meanwhile."""
        user.open_made_up(mixes=10)
        path = user.will_pick_file(tmp_path / "job.chlorcast")
        user.menu("Save project")
        user.menu("Close")
        user.open(path)
        save_project(load_project(path).replace(level=0.8), path)
        user.train()
        return path

    def test_cancel_keeps_the_other_windows_work(self, user, path):
        user.will_answer("Cancel")
        user.menu("Save project")
        assert load_project(path).level == 0.8
        assert user.project.unsaved

    def test_a_copy_keeps_both(self, user, path):
        copy = user.will_pick_file(path.with_stem("mine"))
        user.will_answer("Save as a copy…")
        user.menu("Save project")
        assert load_project(path).level == 0.8
        assert load_project(copy).model
        assert user.project.path == copy

    def test_replace_asks_once(self, user, path):
        user.will_answer("Replace")
        user.menu("Save project")
        user.menu("Save project")
        assert load_project(path).model

    def test_saving_at_the_closing_prompt_asks_too(self, user, path):
        user.will_answer("Save")
        user.will_answer("Cancel")
        assert not user.frame.close()
        assert load_project(path).level == 0.8

    def test_an_opening_that_was_cancelled_does_not_count_as_having_seen_the_file(self, user, path):
        user.will_answer("Cancel")
        user.open(path)
        user.will_answer("Cancel")
        user.menu("Save project")
        assert load_project(path).level == 0.8


def test_two_saves_in_quick_succession_are_no_conflict(user, tmp_path):
    user.open_made_up(mixes=10)
    user.will_pick_file(tmp_path / "job.chlorcast")
    user.menu("Save project")
    for level in (0.8, 0.95):
        user.project.update(level=level)
        user.window.files.save()
    user.wait()
    assert load_project(tmp_path / "job.chlorcast").level == 0.95


class TestRunThatEndsEarly:
    @pytest.fixture(params=["stopped", "failed"])
    def tab(self, request, user, monkeypatch):
        """Linear regression is trained. A second run then finishes one model and gets no further."""
        user.open_made_up(mixes=10)
        user.train("linear")
        real = training.train_models

        def cut_short(state, prepared, monitor, workers, **options):
            real(state, prepared, monitor, workers, **options)
            if request.param == "failed":
                raise InputError("The next model cannot be trained.")
            while True:
                monitor.progress(0.5)

        monkeypatch.setattr(training, "train_models", cut_short)
        tab = user.window.tabs[Step.TRAINING]
        user.click(user.tick(["empirical"]).train_button, wait=request.param == "failed")
        if request.param == "stopped":
            user.wait_until(lambda: tab.plans.count() and "Typical error" in tab.plans.item(0).text())
            user.click(tab.progress.stop_button)
        return tab

    def test_the_earlier_results_stay(self, user, tab):
        assert model_names(user) == ["Linear regression"]

    def test_the_finished_models_can_be_taken_instead_and_that_undone(self, user, tab):
        user.click(tab.held.buttons[0])
        assert model_names(user) != ["Linear regression"]
        user.menu("Undo change to the data")
        assert model_names(user) == ["Linear regression"]


def test_results_that_a_whole_run_replaced_come_back_on_undo(user):
    user.open_made_up(mixes=10)
    user.train("linear")
    earlier = user.project.model
    user.train("empirical")
    undo = user.window.menus.actions["Undo change to the data"]
    assert undo.text() == "&Undo training"
    undo.trigger()
    assert user.project.model is earlier


def test_a_kept_mix_that_was_removed_comes_back_on_undo(user):
    user.open_made_up(mixes=10)
    user.train()
    page = user.tab("Predict").one_mix
    user.click(page.keep_button)
    user.click(page.remove_button)
    user.menu("Undo change to the data")
    assert len(user.project.state.mixes) == 1


def test_added_results_train_once_after_they_are_copied_into_the_workbook(user, tmp_path):
    user.open_made_up(mixes=10)
    user.train()
    batch = user.will_pick_file(made_up.write_csv(tmp_path / "batch.csv", mixes=2, seed=5))
    user.click(user.tab("Design").add_button)
    with (tmp_path / "mixes.csv").open("a", newline="") as file:
        for row in list(csv.reader(batch.read_text().splitlines()))[1:]:
            csv.writer(file).writerow(round(float(cell)) for cell in row)
    user.menu("Reload the spreadsheet")
    assert len(user.project.prepared.data.table) == 36
    assert "6 results that you added are now in the spreadsheet" in user.message


def test_an_edit_made_while_the_workbook_is_reloading_is_kept(user):
    user.open_made_up(mixes=10)
    user.window.files.reload()
    user.project.edit(user.project.state.options.replace(left_out=((1, ""),)))
    user.wait()
    assert user.project.dataset.left_out[0]


def test_work_left_by_a_crash_long_ago_is_still_offered(user):
    recovery = user.window.recovery
    user.open_made_up(mixes=10)
    user.train()
    recovery.save_now()
    user.wait()
    left = shutil.copy(recovery.path, recovery.path.with_stem("crashed"))
    os.utime(left, (1e9, 1e9))
    recovery.offer()
    recovery.offer()
    assert left.exists()
