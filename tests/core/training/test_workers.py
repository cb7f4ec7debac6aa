import os
import time
from contextlib import closing

import numpy as np
import pytest

from core.common.errors import InputError, Stopped
from core.common.monitor import SILENT, Monitor
from core.training.train import TrainingData, train
from core.training.workers import Workers
from tests import made_up
from tests.trained import quick_plan


def endless(monitor):
    while True:
        monitor.progress(0.5)
        time.sleep(0.01)


def crash(_):
    os._exit(1)


def answer(_):
    return 42


def test_processes_give_the_same_model_and_curves_as_one_thread():
    data, plans, found = TrainingData.of(made_up.dataset()), [quick_plan("elm")], []
    for workers in (Workers(0), Workers(2)):
        points = []
        with closing(workers):
            (model,) = train(data, plans, Monitor(on_point=points.append), workers)
        found.append((model.fitted.model_dump(), model.validation.model_dump(), sorted(points)))
    np.testing.assert_equal(*found)
    assert len({point.curve for point in found[0][2]}) == 6


def test_workers_carry_on_after_a_stop_and_after_a_crash():
    heard = []
    with closing(Workers(1)) as workers:
        with pytest.raises(Stopped):
            list(workers.run([endless] * 3, Monitor(should_stop=lambda: bool(heard)), lambda *news: heard.append(news)))
        assert list(workers.run([answer], SILENT, print)) == [(0, 42)]
        with pytest.raises(InputError, match="ended abruptly"):
            list(workers.run([crash], SILENT, print))
        assert list(workers.run([answer], SILENT, print)) == [(0, 42)]
