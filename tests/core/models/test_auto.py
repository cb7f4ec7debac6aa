import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from core.common.monitor import Monitor
from core.models import auto
from core.models.fitted import Context
from core.models.gaussian_process import training as gp
from tests import made_up
from tests.benchmarks.fresh_table import write_workbook

WHOLE = made_up.table(mixes=160, studies=4)
TRAIN, NEW = WHOLE.take(WHOLE.rows < 96), WHOLE.take(WHOLE.rows >= 96)


def fit(table=TRAIN, seed=0, monitor=None):
    return auto.Auto(random_state=seed).fit(table.X, table.y, context=Context.of(table), monitor=monitor).fitted_


def predict(fitted, table=NEW):
    return fitted.predict(table.X, table.study)


def log_error(fitted, table=NEW):
    return np.abs(np.log(predict(fitted, table) / table.y)).mean()


def error_of_plain_trees(train, new):
    def columns(table):
        return np.column_stack([table.X, table.study[:, None] == np.arange(4)])

    trees = ExtraTreesRegressor(50, random_state=0).fit(columns(train), np.log(train.y))
    return np.abs(trees.predict(columns(new)) - np.log(new.y)).mean()


def test_it_beats_extra_trees_by_far():
    assert log_error(fit()) < 0.5 * error_of_plain_trees(TRAIN, NEW)


def test_eight_mixes_at_three_ages_are_enough():
    whole = made_up.table(mixes=100, seed=1)
    assert log_error(fit(whole.take(whole.rows < 24)), whole.take(whole.rows >= 24)) < 0.15


def test_the_tests_overrule_a_textbook_that_is_wrong():
    train, new = (table.replace(y=1e6 / table.y) for table in (TRAIN, NEW))
    fitted = fit(train)
    assert log_error(fitted, new) < 0.7 * error_of_plain_trees(train, new)
    assert fitted.shares[0, 2] < 0.5 * fit().shares[0, 2]


def test_the_seed_settles_the_model():
    assert np.array_equal(predict(fit()), predict(fit()))
    assert not np.array_equal(predict(fit()), predict(fit(seed=1)))


def test_the_units_of_the_inputs_make_no_difference():
    inputs = tuple(spec.replace(unit="h" if spec.unit == "d" else "lb/yd3") for spec in TRAIN.inputs)
    factors = np.array([1 / 0.5932764] * 6 + [24])
    converted = fit(TRAIN.replace(inputs=inputs, X=TRAIN.X * factors))
    assert converted.predict(NEW.X * factors, NEW.study) == pytest.approx(predict(fit()), rel=1e-5)


def test_the_numbering_of_studies_and_mixes_makes_no_difference():
    renumbered = fit(TRAIN.replace(study=3 - TRAIN.study, mix=500 - TRAIN.mix))
    assert renumbered.predict(NEW.X, 3 - NEW.study) == pytest.approx(predict(fit()), rel=1e-5)


def test_a_large_table_does_without_the_plain_process(monkeypatch):
    for module in (auto, gp):
        monkeypatch.setattr(module, "MAX_CENTRES", 60)
    fractions = []
    fitted = fit(monitor=Monitor(fractions.append))
    assert fitted.plain is None
    assert log_error(fitted) < 0.6 * error_of_plain_trees(TRAIN, NEW)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_the_prediction_and_its_spread_are_the_same_together_as_apart():
    fitted = fit()
    value, spread = fitted.predict_with_spread(NEW.X, NEW.study)
    assert np.array_equal(value, predict(fitted))
    assert np.array_equal(spread, fitted.spread(NEW.X, NEW.study))


def test_training_and_predicting_import_none_of_the_slow_libraries(tmp_path):
    script = """
import sys
from core.cli.commands import run
from core.models.registry import MODELS
from core.cli import training_run
from core.training.workers import Workers
training_run.Workers = lambda *_: Workers(0)
data, model, out = sys.argv[1:]
assert run(["train", data, "--out", model]) == run(["predict", model, data, "--out", out]) == 0
assert not {"sklearn", "pandas", "scipy.stats", "scipy.optimize"} & set(sys.modules)
[entry.load() for entry in MODELS.values()]
assert "sklearn" not in sys.modules
"""
    files = [write_workbook(tmp_path / "tests.xlsx", 40, 0), tmp_path / "m.chlormodel", tmp_path / "out.csv"]
    done = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
