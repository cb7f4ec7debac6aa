import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from core.common.monitor import SILENT
from core.models.forest.extra_trees import TRIED_SHARE, grow_extra_trees

RNG = np.random.default_rng(0)
X, NEW = RNG.uniform(size=(2, 400, 8))


def law(X):
    return np.sin(3 * X[:, 0] * X[:, 1]) + 2 * (X[:, 2] - 0.5) ** 2 + X[:, 3]


def grow(X, y, rows_of_trees):
    return grow_extra_trees(X, y, rows_of_trees, np.random.default_rng(0), SILENT)


def test_they_are_as_accurate_as_scikit_learns():
    ours = grow(X, law(X), [np.arange(400)] * 100).mean(NEW)
    theirs = ExtraTreesRegressor(100, max_features=TRIED_SHARE, random_state=0).fit(X, law(X)).predict(NEW)
    assert np.abs(ours - law(NEW)).mean() == pytest.approx(np.abs(theirs - law(NEW)).mean(), rel=0.06)


def test_each_tree_learns_its_own_rows_and_no_others():
    first, second = grow(X, law(X), [np.arange(200), np.arange(200, 400)]).each(X)
    assert first[:200] == pytest.approx(law(X)[:200])
    assert second[200:] == pytest.approx(law(X)[200:])
    assert np.isin(first, law(X)[:200]).all()


def test_rows_that_are_alike_share_a_leaf_with_their_mean():
    alike = np.array([[0.0], [-0.0], [1.0], [1 + 1e-12]])
    assert grow(alike, np.array([1.0, 3, 10, 20]), [np.arange(4)]).mean(alike).tolist() == [2, 2, 15, 15]


def test_the_one_column_that_varies_is_found_among_hundreds():
    wide = np.column_stack([np.ones((50, 499)), X[:50, 0]])
    assert grow(wide, X[:50, 1], [np.arange(50)]).mean(wide) == pytest.approx(X[:50, 1])


def test_neighbouring_values_are_still_parted():
    close = np.array([[1.0], [np.nextafter(np.float32(1), np.float32(2))]])
    assert grow(close, np.array([0.0, 1]), [np.arange(2)] * 20).mean(close).tolist() == [0, 1]
