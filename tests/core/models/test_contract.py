"""What every model in the registry promises."""

from functools import cache

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError
from sklearn.utils.estimator_checks import check_estimator

from core.common.errors import Stopped
from core.common.monitor import Monitor
from core.concrete.columns import ColumnSpec
from core.models.fitted import Context
from core.models.registry import MODELS, AnyFitted
from core.optimizers.registry import OPTIMIZERS
from tests import made_up

PRESETS = ("recommended", "published")
SEARCHABLE = [name for name, entry in MODELS.items() if entry.searchable]
CASES = [(name, "recommended") for name in MODELS] + [(name, "published") for name in (*SEARCHABLE, "empirical")]
SMALL = {
    "elm": {"neurons": 20, "searches": 2},
    "elman": {"neurons": 4, "searches": 2, "epochs": 8},
    "forest": {"trees": 20, "largest_leaf": 2},
    "anfis": {"clusters": 3, "epochs": 3},
    "boosting": {"trees": 15},
}
WHOLE = made_up.table(mixes=60, studies=3)
TRAIN, NEW = WHOLE.take(WHOLE.mix % 2 == 0), WHOLE.take(WHOLE.mix % 2 == 1)

every_model = pytest.mark.parametrize(("name", "preset"), CASES)


def model(name, preset="recommended", optimizer=None, seed=0):
    optimizer = optimizer or MODELS[name].optimizer
    search = {} if optimizer == "none" else {"population": 6, "generations": 3}
    if search and (name, preset) == ("anfis", "published"):
        # Here the search has to find the consequents too.
        search = {"population": 10, "generations": 200}
    return MODELS[name].load()(optimizer, preset, SMALL.get(name, {}) | search, seed)


def fit(name, preset="recommended", table=TRAIN, monitor=None, **options):
    return model(name, preset, **options).fit(table.X, table.y, context=Context.of(table), monitor=monitor)


usual = cache(fit)


def predict(fitted, table=NEW):
    return fitted.predict(table.X, study=table.study)


def error(fitted, table=NEW):
    return np.abs(predict(fitted, table) - table.y).mean()


def with_columns(table, specs, *columns):
    return table.replace(inputs=(*table.inputs, *specs), X=np.column_stack([table.X, *columns]))


@every_model
@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit from")
def test_scikit_learns_estimator_checks(name, preset):
    results = check_estimator(model(name, preset), on_skip=None, on_fail=None)
    assert len(results) > 40
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


@every_model
def test_a_prediction_depends_on_its_own_row_only(name, preset):
    fitted, order = usual(name, preset), np.random.default_rng(0).permutation(len(NEW))
    together = predict(fitted)
    assert predict(fitted, NEW.take(order)) == pytest.approx(together[order], rel=1e-9)
    assert [predict(fitted, NEW.take([row]))[0] for row in range(5)] == pytest.approx(together[:5], rel=1e-9)


@every_model
def test_the_order_of_the_training_rows_makes_no_difference(name, preset):
    shuffled = TRAIN.take(np.random.default_rng(0).permutation(len(TRAIN)))
    assert predict(fit(name, preset, shuffled)) == pytest.approx(predict(usual(name, preset)), rel=1e-6)


@every_model
def test_the_unit_of_the_result_makes_no_difference(name, preset):
    tiny = fit(name, preset, TRAIN.replace(y=TRAIN.y * 1e-12))
    assert predict(tiny) * 1e12 == pytest.approx(predict(usual(name, preset)), rel=1e-5)


@every_model
def test_a_constant_or_repeated_column_does_no_harm(name, preset):
    def padded(table):
        specs = (ColumnSpec(header="Same"), ColumnSpec(header="Sand again"))
        return with_columns(table, specs, np.full(len(table), 7.0), table.X[:, 4])

    assert error(fit(name, preset, padded(TRAIN)), padded(NEW)) < 1.05 * error(usual(name, preset))


@every_model
def test_its_state_is_saved_and_restored_and_a_wrong_shape_is_refused(name, preset):
    fitted, adapter = usual(name, preset).fitted_, TypeAdapter(AnyFitted)
    assert np.array_equal(
        adapter.validate_python(fitted.model_dump()).predict(NEW.X, NEW.study), predict(usual(name, preset))
    )
    for field, value in fitted.model_dump().items():
        if isinstance(value, np.ndarray):
            with pytest.raises(ValidationError):
                adapter.validate_python(fitted.model_dump() | {field: value[None]})


@every_model
@pytest.mark.filterwarnings("error")
def test_categories_and_gaps(name, preset):
    def by_method(table):
        method = (table.mix // 2 % 2).astype(float)
        table = with_columns(table, [ColumnSpec(header="Method", categories=("A", "B"))], method)
        X = table.X.copy()
        X[::4, 4] = np.nan
        return table.replace(X=X, y=table.y * (1 + 2 * method))

    fitted, rows = fit(name, preset, by_method(TRAIN)), by_method(NEW).X
    means = []
    for code in (0, 1, -1, np.nan):
        rows[:, -1] = code
        means.append(fitted.predict(rows).mean())
    assert np.isfinite(means).all()
    assert means[1] > 1.3 * means[0]


@every_model
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("awkward", ["four mixes", "a zero", "negatives", "one result", "one recipe"])
def test_awkward_tables_still_train(name, preset, awkward):
    table = {
        "four mixes": TRAIN.take(np.arange(0, 12, 3)),
        "a zero": TRAIN.replace(y=TRAIN.y - TRAIN.y.min()),
        "negatives": TRAIN.replace(y=TRAIN.y - TRAIN.y.mean()),
        "one result": TRAIN.replace(y=np.full(len(TRAIN), 5.0)),
        "one recipe": TRAIN.replace(X=np.tile(TRAIN.X[0], (len(TRAIN), 1)), mix=0 * TRAIN.mix),
    }[awkward]
    fitted = fit(name, preset, table)
    assert np.isfinite(predict(fitted)).all()
    assert error(fitted, table) < 1.1 * table.y.std() + 0.05 * abs(table.y.mean())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [name for name in MODELS if name != "linear"])
def test_far_outside_the_data_a_recommended_prediction_stays_sane(name):
    rows = NEW.X * np.random.default_rng(0).choice([0, 1e-6, 1, 1e3, 1e30], NEW.X.shape)
    far = usual(name, "recommended").predict(rows, study=np.arange(len(rows)) % 6 - 1)
    assert (far > TRAIN.y.min() / 100).all()
    assert (far < TRAIN.y.max() * 100).all()


@pytest.mark.parametrize("name", [name for name in MODELS if name != "linear"])
def test_recommended_models_beat_linear_regression_on_new_mixes(name):
    assert error(usual(name, "recommended")) < 0.6 * error(usual("linear", "recommended"))


@every_model
def test_stop_is_heeded(name, preset):
    with pytest.raises(Stopped):
        fit(name, preset, monitor=Monitor(should_stop=lambda: True))


@pytest.mark.parametrize("optimizer", ["none", *OPTIMIZERS])
@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", SEARCHABLE)
def test_every_searchable_model_works_with_every_optimiser(name, preset, optimizer):
    points, fractions = [], []
    fitted = fit(name, preset, monitor=Monitor(fractions.append, points.append), optimizer=optimizer)
    assert error(fitted, TRAIN) < TRAIN.y.std()
    assert [point.step for point in points] == list(range(len(points)))
    assert points[-1].evaluations == fitted.evaluations_
    assert len(points) >= (1 if optimizer == "none" else 4)
    assert (np.diff([point.score for point in points]) <= 1e-6).all()
    assert (np.diff(fractions) >= -1e-12).all()
    assert fractions[-1] == 1
    assert fitted.evaluations_ == 0 if optimizer == "none" else fitted.evaluations_ >= 24
    assert (fitted.search_seconds_ > 0) == (optimizer != "none")
    assert fitted.measures[preset]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", SEARCHABLE)
def test_the_seed_settles_the_model(name, preset):
    assert np.array_equal(predict(fit(name, preset)), predict(usual(name, preset)))
    assert not np.array_equal(predict(fit(name, preset, seed=1)), predict(usual(name, preset)))


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", SEARCHABLE)
def test_held_out_errors_are_reported_and_steer_nothing(name, preset):
    points = []

    def misleading(candidate):
        return -float(np.abs(candidate.predict(NEW.X, NEW.study) - NEW.y).mean())

    audited = model(name, preset).fit(
        TRAIN.X, TRAIN.y, context=Context.of(TRAIN), monitor=Monitor(on_point=points.append), audit=misleading
    )
    assert points[0].held_out < 0
    assert np.array_equal(predict(audited), predict(usual(name, preset)))
