"""The read-out's short cuts against the plain Gaussian formulas."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from core.common.monitor import SILENT
from core.models.fitted import Context
from core.models.parts.evidence import Variances, learn_variances, read_out, ridge_fit
from core.models.parts.scaled_rows import ScaledRows
from tests import made_up


def problem_of(**options):
    table = made_up.table(**options)
    return ScaledRows.of(
        SimpleNamespace(X=table.X, y=table.y, context=Context.of(table), preset="recommended", monitor=SILENT)
    )


def test_the_read_out_is_the_posterior_mean():
    problem = problem_of(mixes=12, studies=3)
    problem.study[problem.study == 1] = -1
    hidden = np.random.default_rng(0).normal(size=(len(problem), 5))
    weights, trend = read_out(problem, hidden, Variances(2, 3, 4, 5, 6), SILENT)
    line = problem.Z @ problem.Z.T / problem.width
    same_study = (problem.study[:, None] == problem.study) & (problem.study != -1)
    signal = 1e4 + 2 * hidden @ hidden.T + 3 * line + same_study * (4 + 5 * line)
    noise = 6 * (problem.batch[:, None] == problem.batch) + np.eye(len(problem))
    expected = signal @ np.linalg.solve(signal + noise, problem.z)
    assert hidden @ weights + trend.predict(problem.Z, problem.study) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("columns", [3, 20])
def test_the_ridge_fit_gives_the_gaussian_evidence(columns):
    rng = np.random.default_rng(0)
    hidden, z = rng.normal(size=(2, columns, 8)), rng.normal(size=8)
    misfit, flexibility = ridge_fit(hidden, z)
    expected = [multivariate_normal(cov=each.T @ each + np.eye(8)).logpdf(z) for each in hidden]
    assert -misfit / 2 - flexibility - 4 * np.log(2 * np.pi) == pytest.approx(expected, abs=1e-3)


def test_the_variances_find_laboratories_only_where_they_differ():
    real = problem_of(mixes=80, studies=10)
    sham = problem_of(mixes=80)
    sham.study[:] = sham.batch % 10
    found, not_found = (learn_variances(each, np.empty((len(each), 0)), SILENT).study for each in (real, sham))
    assert found > 4 > 0.4 > not_found


def test_a_sample_takes_whole_mixes():
    sample = problem_of(mixes=100).sample(90, np.random.default_rng(0))
    assert np.unique(sample.batch, return_counts=True)[1].tolist() == [3] * 30
