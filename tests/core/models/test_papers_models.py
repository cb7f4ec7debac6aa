"""The papers' models against their equations, worked separately."""

import math
import re

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.optimize import approx_fprime
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.models.anfis import fuzzy
from core.models.anfis.regressor import Anfis
from core.models.elm import Elm
from core.models.elman.marquardt import levenberg_marquardt
from core.models.elman.recurrence import ElmanWeights
from core.models.elman.regressor import Elman
from core.models.empirical import Empirical
from core.models.fitted import Context
from core.models.forest.regressor import Forest
from core.models.forest.trees import Trees
from core.models.inputs.target import TargetScale
from core.models.linear import Linear
from tests import made_up

TABLE = made_up.table(mixes=24)
RNG = np.random.default_rng


def fit(model, table=TABLE, monitor=None):
    return model.fit(table.X, table.y, context=Context.of(table), monitor=monitor)


def worked_out(formula, row):
    """The printed formula's value for a row of the table, as somebody with a calculator would get it."""
    values = {spec.header: value for spec, value in zip(TABLE.inputs, row, strict=True)}
    values |= {f"ln {name}": math.log(value) for name, value in values.items()}
    text = re.sub(r"\[(.*?)\]", lambda name: str(values[name[1]]), formula.partition(" = ")[2])
    return eval(text.replace("×", "*").replace("−", "-").replace("^", "**"), {"exp": math.exp})


def test_linear_is_ordinary_least_squares():
    rng = RNG(0)
    X, y = rng.normal(size=(40, 4)) * [1, 100, 1e-3, 5], rng.normal(size=40)
    assert Linear().fit(X, y).predict(X + 1) == pytest.approx(LinearRegression().fit(X, y).predict(X + 1))


@pytest.mark.parametrize("model", [Linear(), Empirical(), Empirical(preset="published")], ids=repr)
@pytest.mark.parametrize("lowered", [0, 1500])
def test_the_printed_formula_gives_the_prediction(model, lowered):
    fit(model, TABLE.replace(y=TABLE.y - lowered))
    printed = [worked_out(model.fitted_.formula(), row) for row in TABLE.X[:9]]
    assert printed == pytest.approx(model.predict(TABLE.X[:9]), rel=1e-4, abs=0.2)


def test_the_empirical_formula_recovers_a_power_law():
    cement, _, slag, water, _, _, age = TABLE.X.T
    model = fit(
        Empirical(preset="published"), TABLE.replace(y=7 * (water / cement) ** 2 * age**-0.5 * np.exp(-slag / 100))
    )
    assert "= 7 × [Cement (kg/m3)]^−2 × [Water (kg/m3)]^2 × [Age (days)]^−0.5 × exp(" in model.fitted_.formula()
    assert "− 0.01 × [Slag (kg/m3)]" in model.fitted_.formula()


def test_the_published_elm_has_moore_penrose_output_weights():
    model = fit(Elm(preset="published", settings={"neurons": 8}))
    scaled = (TABLE.X - TABLE.X.min(axis=0)) / np.ptp(TABLE.X, axis=0)
    hidden = 1 / (1 + np.exp(-(scaled @ model.fitted_.weights + model.fitted_.biases)))
    expected = TABLE.y.min() + hidden @ np.linalg.pinv(hidden) @ (TABLE.y - TABLE.y.min())
    assert model.predict(TABLE.X) == pytest.approx(expected, rel=1e-5)


def test_the_whale_papers_search_scores_3030_candidates():
    assert fit(Elm("woa", "published")).evaluations_ == 3030


@pytest.mark.parametrize("family", [Elm, Forest, Anfis])
@pytest.mark.parametrize("optimizer", ["none", "pso"])
def test_a_published_curve_ends_at_the_models_training_rmse(family, optimizer):
    points, settings = [], {"population": 8, "generations": 10} if optimizer == "pso" else {}
    model = fit(family(optimizer, "published", settings), monitor=Monitor(on_point=points.append))
    rmse = np.sqrt(np.mean((model.predict(TABLE.X) - TABLE.y) ** 2))
    assert points[-1].score == pytest.approx(rmse, rel=1e-2)


def test_plain_published_anfis_does_not_swing_between_its_rows():
    few = made_up.table(mixes=40, ages=(28,), seed=1)
    new = made_up.table(mixes=100, ages=(28,), seed=2)
    errors = Anfis("none", "published").fit(few.X, few.y).predict(new.X) - new.y
    assert np.mean(errors**2) < 0.3 * new.y.var()


@pytest.mark.parametrize("optimizer", ["fa", "cfa", "ga"])
def test_a_published_anfis_search_never_ends_worse_than_the_regression_plane(optimizer):
    model = fit(Anfis(optimizer, "published", {"population": 5, "generations": 3}))
    with_ones = np.c_[TABLE.X, np.ones(len(TABLE))]
    plane = with_ones @ np.linalg.lstsq(with_ones, TABLE.y)[0]
    assert np.mean((model.predict(TABLE.X) - TABLE.y) ** 2) < np.mean((plane - TABLE.y) ** 2)


def test_garsons_shares():
    fitted = Elm(preset="published", settings={"neurons": 2}).fit(TABLE.X[:, :2], TABLE.y).fitted_
    fitted = fitted.replace(weights=np.array([[1.0, -2.0], [3.0, 2.0]]), output=np.array([-4.0, 2.0]))
    # 1/4 × 4 + 2/4 × 2 against 3/4 × 4 + 2/4 × 2
    assert fitted.connection_importance() == pytest.approx([100 / 3, 200 / 3])


def test_an_elman_context_settles_on_its_own_row():
    network = ElmanWeights.unpack(np.array([0.5, 0.1, -0.8, 2.0, 0.3]), neurons=1)
    state = 0.0
    for _ in range(3):
        state = math.tanh(0.5 * 0.4 + 0.1 - 0.8 * state)
    assert network.outputs(np.array([[9.0, 0.4], [1.0, 1.0]]))[1] == pytest.approx(2 * state + 0.3)


def test_the_elman_jacobian_matches_finite_differences():
    flat, inputs = RNG(0).normal(size=ElmanWeights.size(3, 2)), RNG(1).normal(size=(3, 5))
    expected = approx_fprime(flat, lambda each: ElmanWeights.unpack(each, 3).outputs(inputs))
    assert ElmanWeights.unpack(flat, 3).jacobian(inputs) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("shape", [(9, 4), (4, 9)])
def test_levenberg_marquardt_finds_the_ridge_solution(shape):
    A, b = RNG(0).normal(size=shape), RNG(1).normal(size=shape[0])
    steps = levenberg_marquardt(lambda w: A @ w - b, lambda _: A, np.ones(shape[1]), SILENT, damping=1, pull=0.5)
    *_, (weights, _) = steps
    assert weights == pytest.approx(np.linalg.solve(A.T @ A + 0.5 * np.eye(shape[1]), A.T @ b), abs=1e-3)


def test_fuzzy_c_means():
    # Distances of 1 and 3 give memberships of 1 / (1 + 1/9) and 1 / (9 + 1).
    assert fuzzy.memberships(np.array([[1.0]]), np.array([[0.0], [4.0]]))[:, 0] == pytest.approx([0.9, 0.1])
    centres, spreads = fuzzy.fuzzy_c_means(np.array([[-0.1], [0.1], [9.9], [10.1]]), 2, RNG(0))
    assert sorted(centres[:, 0]) == pytest.approx([0, 10], abs=1e-3)
    assert spreads[:, 0] == pytest.approx([0.1, 0.1], abs=1e-3)


def test_the_premise_gradient_matches_finite_differences():
    rng = RNG(0)
    Z, outputs, z, premises = rng.random((7, 2)), rng.random((3, 7)), rng.random(7), 0.3 + rng.random((2, 3, 2))

    def errors(flat):
        return (fuzzy.strengths(*flat.reshape(2, 3, 2), fuzzy.powers(Z)) * outputs).sum(axis=0) - z

    firing = fuzzy.strengths(*premises, fuzzy.powers(Z))
    gradient = fuzzy.premise_gradient(Z, *premises, firing, outputs, errors(premises))
    expected = approx_fprime(premises.ravel(), lambda flat: (errors(flat) ** 2).sum() / 2)
    assert np.ravel(gradient) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("preset", ["recommended", "published"])
def test_the_rules_as_read_give_the_prediction(preset):
    model = fit(Anfis("pso", preset, {"clusters": 3, "population": 5, "generations": 5}))
    rules, values = model.fitted_.rules(), [term.evaluate(TABLE.X) for term in model.fitted_.features.terms]
    firing = [np.prod([rule.membership(term, x) for term, x in enumerate(values)], axis=0) for rule in rules]
    mean = np.average([rule.intercept + rule.slopes @ values for rule in rules], axis=0, weights=firing)
    assert (np.exp(mean) if preset == "recommended" else mean) == pytest.approx(model.predict(TABLE.X))
    assert [rule.share for rule in rules] == pytest.approx((firing / np.sum(firing, axis=0)).mean(axis=1))


@pytest.mark.parametrize("family", [Elm, Forest, Elman, Anfis, Empirical])
def test_a_recommended_model_learns_that_one_laboratory_reads_double(family):
    table = made_up.table(mixes=24, studies=2)
    model = fit(family(), table.replace(y=made_up.true_charge(table.X) * (1 + table.study)))
    first, second, unknown = (model.predict(table.X, study=np.full(len(table), study)) for study in (0, 1, -1))
    assert np.median(second / first) == pytest.approx(2, rel=0.1)
    assert np.median(unknown / first) == pytest.approx(2**0.5, rel=0.1)


@pytest.mark.parametrize(("family", "setting"), [(Elman, "neurons"), (Anfis, "clusters")])
def test_a_model_too_large_to_solve_is_refused(family, setting):
    with pytest.raises(InputError, match=f"With 400 inputs.*fewer {setting}"):
        family().fit(RNG(0).random((20, 400)), np.arange(20))


def test_trees_agree_with_scikit_learn_in_any_batch():
    forest = ExtraTreesRegressor(20, random_state=0).fit(TABLE.X, TABLE.y)
    trees, rows = Trees.of(forest.estimators_), made_up.table(mixes=800, seed=1).X
    assert trees.mean(rows) == pytest.approx(forest.predict(rows), rel=1e-12)
    assert np.array_equal(trees.each(rows)[13], forest.estimators_[13].predict(rows))
    assert trees.total(rows[-1:]) == trees.total(rows)[-1]


@pytest.mark.parametrize(
    "fault",
    [
        {"children": [[1, 2], [0, 2], [2, 2]]},
        {"children": [[1, 0], [1, 1], [2, 2]]},
        {"children": [[1, 3], [1, 1], [2, 2]]},
        {"feature": [1, 0, 0]},
        {"roots": [3]},
        {"value": [0, np.nan, 1]},
    ],
    ids=str,
)
def test_nodes_that_are_not_a_tree_are_refused(fault):
    stump = Trees(
        width=1, roots=[0], feature=[0, 0, 0], threshold=[0.5, 0, 0], children=[[1, 2], [1, 1], [2, 2]], value=[0, 3, 7]
    )
    assert stump.total(np.array([[0.5], [0.6]])).tolist() == [3, 7]
    with pytest.raises(ValidationError):
        stump.replace(**fault)


def test_the_target_scale():
    y = np.array([1.0, 10.0, 100.0])
    scale = TargetScale.learn(y)
    assert scale.forward(y) == pytest.approx(np.array([-1, 0, 1]) * 1.5**0.5)
    assert scale.inverse(np.array([-1e9, 0, 1e9])) == pytest.approx([0.1, 10, 1000])
    assert not TargetScale.learn(y - 1).log
    assert TargetScale.learn(y, "published", "range").forward(y) == pytest.approx([0, 1 / 11, 1])
