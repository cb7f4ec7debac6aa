import numpy as np
import pytest

from core.common.errors import InputError
from core.data.results import ABOVE, BELOW
from core.importing import edits
from core.importing.numbers import read_bound
from core.importing.reading import read_pasted
from core.project.preparation import prepare
from core.project.state import ProjectState
from core.training.screening import completed_results, find_slips
from core.training.train import TrainingData, train
from tests import made_up
from tests.trained import quick_plan

TABLE = made_up.table(mixes=30, ages=(28,))


def prepared_from(table, results):
    lines = [[spec.header for spec in (*table.inputs, table.target)]]
    lines += [[*map(str, row), str(result)] for row, result in zip(table.X, results, strict=True)]
    return prepare(ProjectState(workbook=read_pasted("\n".join("\t".join(line) for line in lines))))


def with_one_times(factor, table=TABLE, row=7):
    return table.y * np.where(np.arange(len(table)) == row, factor, 1)


def fitted(data, model="auto", **validation):
    return train(data, [quick_plan(model, "none", **validation)])[0]


@pytest.mark.parametrize(
    ("text", "side", "value"),
    [(">4000", ABOVE, 4000), ("≥ 4000 C", ABOVE, 4000), ("4000+", ABOVE, 4000), ("Under 0,5", BELOW, 0.5)],
)
def test_a_bound_is_read_however_it_is_typed(text, side, value):
    found_side, reading = read_bound(text)
    assert (found_side, reading.value) == (side, value)


def test_a_bound_trains_and_is_neither_a_value_nor_an_untested_row():
    prepared = prepared_from(TABLE, [">4,000", "<900", *TABLE.y[2:]])
    table = prepared.data.table
    assert table.y[:2].tolist() == [4000, 900]
    assert table.side[:3].tolist() == [ABOVE, BELOW, 0]
    assert prepared.dataset.with_role("target")[0].shown()[:2] == [None, None]
    assert prepared.untested_rows.size == 0


@pytest.mark.parametrize("model", ["auto", "empirical"])
@pytest.mark.parametrize("side", [ABOVE, BELOW])
def test_mixes_beyond_a_bound_are_predicted_about_as_if_they_had_been_measured(model, side):
    misses = []
    for seed in range(5):
        whole = made_up.table(mixes=60, ages=(28,), scatter=0.1, seed=seed)
        bound = np.quantile(whole.y, 0.5 + side / 4)
        beyond = side * (whole.y - bound) > 0
        bounded = whole.replace(y=np.where(beyond, bound, whole.y), side=side * beyond)
        measured, found = (fitted(TrainingData(t), model, folds=0).estimate(whole.X).value for t in (whole, bounded))
        misses.append(np.log(found / measured)[beyond].mean())
    assert np.abs(misses).mean() < 0.04


def test_a_completed_result_lies_beyond_its_bound_and_is_never_scored():
    table = TABLE.replace(side=np.r_[ABOVE, BELOW, np.zeros(28, dtype=int)])
    assert np.sign(completed_results(table) - table.y).tolist() == table.side.tolist()
    assert sorted(fitted(TrainingData(table), "linear").main_trial.held_out.rows) == list(range(2, 30))


def test_a_table_of_little_but_bounds_is_refused_with_the_cause():
    with pytest.raises(InputError, match="measured values for only 3 mixes"):
        fitted(TrainingData(TABLE.replace(side=(np.arange(30) > 2).astype(int))))


@pytest.mark.parametrize("factor", [100, 10, 0.1, 0.001])
def test_a_slipped_result_costs_only_its_own_row(factor):
    prepared = prepared_from(TABLE, with_one_times(factor))
    assert prepared.data.table.rows.tolist() == [row for row in range(30) if row != 7]
    assert prepared.dataset.problems[0].cell == "H9"
    assert "slipped" in prepared.data.origin.changes[0][1]


def test_intervals_with_a_slip_in_the_table_are_those_without_it():
    models = (fitted(prepared_from(TABLE, with_one_times(factor)).data) for factor in (1, 100))
    clean, slipped = (np.ptp(model.distribution(TABLE.X).interval(), axis=0).mean() for model in models)
    assert slipped == pytest.approx(clean, rel=0.2)


@pytest.mark.parametrize("seed", range(20))
def test_ordinary_scatter_is_never_taken_for_a_slip(seed):
    assert find_slips(made_up.table(mixes=6 + 3 * seed, studies=seed % 4, scatter=0.25, seed=seed)) == {}


def test_specimens_that_agree_are_no_slip_however_unexpected():
    table = made_up.table(mixes=30, ages=(28, 28))
    assert find_slips(table.replace(y=np.where(table.mix == 3, table.y / 10, table.y))) == {}


def test_a_result_that_the_user_confirms_is_used():
    prepared = prepared_from(TABLE, with_one_times(10))
    options = edits.with_confirmed(prepared.state.options, prepared.dataset, 7, 7)
    assert len(prepare(prepared.state.replace(options=options)).data.table) == 30


@pytest.mark.parametrize(("header", "factor"), [("Water (kg/m3)", 10), ("Water (kg/m3)", 0.1), ("Sand (kg/m3)", 10)])
def test_a_recipe_with_a_slipped_digit_costs_only_its_row(header, factor):
    data = made_up.dataset()
    next(column for column in data.columns if column.spec.header == header).values[7] *= factor
    kept, (problem,) = TrainingData.of(data).without_slips(data)
    assert set(range(len(data))) - set(kept.table.rows.tolist()) == {7}
    assert problem.rows == (7,)
