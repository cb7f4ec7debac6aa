import multiprocessing
from contextlib import closing

import pytest

from core.training.workers import Workers
from gui.app import keep_workers_while_wanted


@pytest.fixture
def workers():
    with closing(Workers(1)) as workers:
        yield workers


def test_workers_wait_only_on_the_tabs_that_lead_to_training(user, workers):
    others = set(multiprocessing.active_children())
    keep_workers_while_wanted(user.window, workers)
    user.open_made_up()
    assert workers.are_running
    user.train("linear")
    user.tab("Predict")
    assert set(multiprocessing.active_children()) <= others
    user.tab("Model")
    assert workers.are_running


def test_leaving_the_tab_in_mid_run_loses_nothing(user, workers):
    keep_workers_while_wanted(user.window, workers)
    user.open_made_up()
    user.click(user.tick(["auto"]).train_button, wait=False)
    user.tab("Predict")
    assert user.project.model is not None
    assert not workers.are_running
