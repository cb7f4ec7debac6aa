import csv

import numpy as np
import openpyxl
import pytest

from core.common.errors import InputError
from core.design.batch_results import with_results
from core.design.next_tests import next_tests
from core.design.picking import Posterior, most_expected_improvement, most_variance_removed
from core.design.request import Aims, DesignRequest, Range, Trials
from core.design.ticket_tables import weigh_out_table
from core.design.wording import words_of
from core.export.mix_files import save_mixes
from core.importing.build import build_dataset, open_dataset
from core.importing.programme import training_table
from core.importing.reading import read_workbook
from core.prediction.specification import Specification
from core.project.designing import plan_tests, why_out_of_date
from core.project.preparation import prepare
from core.project.state import ProjectState, Reference, TrainingRun
from core.training.plan import TrainingPlan
from core.training.train import train
from tests import made_up, mix_tables
from tests.benchmarks.design_quality import replay_table
from tests.specifications import charge_limit
from tests.trained import trained


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    mix_tables.shorten_search(monkeypatch)


def proposed(kind="masses", limit=None, request=None, **trials):
    return next_tests(
        mix_tables.model(kind),
        limit or Specification(),
        request or DesignRequest(aims=Aims(binder=400)),
        Trials(**trials),
    )


def filled_in(batch, path, results):
    save_mixes(batch, 25, path, overwrite=True)
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        for row, result in enumerate(results, 2):
            book["Results"].cell(row, book["Results"].max_column - 1).value = result
        book.save(path)
        return path
    rows = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    for row, result in zip(rows[1:], results, strict=True):
        row[-2] = result
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def with_added(state, dataset, path):
    added = with_results(dataset, read_workbook(path))
    return state.options.replace(added=(*state.options.added, *added.rows)), added.words


def test_one_test_serves_two_candidates_that_go_together():
    covariance = np.array([[1, 0.99, 0], [0.99, 1, 0], [0, 0, 0.6]])
    picks = most_variance_removed(Posterior(np.zeros(3), covariance, np.full(3, 0.1)), np.eye(3), 2)
    assert picks.rows.tolist() == [0, 2]
    assert picks.worth == pytest.approx([(1 + 0.99**2) / 1.1 / 2.6, 0.36 / 0.7 / 2.6])


def test_a_batch_spreads_its_bets():
    first, second = np.random.default_rng(0).normal(size=(2, 4000))
    picks = most_expected_improvement(
        np.column_stack([first, first - 0.01, second - 0.3]), np.zeros(4000), np.eye(3), 2
    )
    assert picks.rows.tolist() == [0, 2]
    assert picks.together == pytest.approx(1 - 0.5 * 0.618, abs=0.03)


def test_picks_reach_the_best_mixes_in_under_half_the_tests_of_random_ones():
    picks, random, _ = replay_table(made_up.table(mixes=120, ages=(28,), scatter=0.12), seeds=4)
    assert picks <= random / 2


def test_each_goal_gives_a_varied_batch_that_serves_it():
    table, limit = mix_tables.model("masses").table, charge_limit(1500)
    batches = {goal: proposed(limit=limit, goal=goal, count=4) for goal in ("learn", "best", "leaner")}
    for batch in batches.values():
        places = batch.mixes.X[:, :6] / np.ptp(table.X[:, :6], axis=0)
        assert len(places) == 4
        assert np.sort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1].min() >= 0.2
        assert (batch.lower < batch.mixes.result).all()
        assert (batch.mixes.result < batch.upper).all()
    tested = made_up.true_charge(batches["best"].tested.X)
    assert made_up.true_charge(batches["best"].mixes.X).min() < tested.min()
    leaner = batches["leaner"]
    assert leaner.mixes.co2[made_up.true_charge(leaner.mixes.X) <= 1500].min() < leaner.tested.co2[tested <= 1500].min()
    assert np.ptp(batches["learn"].mixes.result) > 3 * np.ptp(batches["best"].mixes.result)


def test_the_next_tests_may_go_beyond_what_was_tested_and_say_so():
    batch = proposed(
        request=DesignRequest(ranges={"Fly ash (kg/m3)": Range(low=170, high=220)}), limit=charge_limit(2000, age=91)
    )
    assert (batch.mixes.X[:, 1] >= 170).all()
    assert (batch.mixes.X[:, 6] == 91).all()
    assert "beyond what was tested" in words_of(batch).cautions[0]


def test_a_tiny_table_claims_no_chance():
    batch = next_tests(trained("linear", mixes=7), Specification(), DesignRequest(), Trials(goal="best"))
    assert np.isnan(batch.worth).all()
    assert "%" not in words_of(batch).summary


def test_the_batch_is_scaled_to_the_trial_volume():
    batch = proposed()
    rows = weigh_out_table(batch, 35).rows
    assert np.array([row[1:] for row in rows[:6]]) == pytest.approx(0.035 * batch.mixes.X[:, :6].T, abs=0.0051)
    shares = {row[0]: row[1] for row in weigh_out_table(proposed("shares"), 10).rows}
    assert shares["Cement"] + shares["Fly ash"] + shares["Slag"] == pytest.approx(4, abs=0.02)
    assert 22 < shares["Total"] < 25


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
@pytest.mark.parametrize("kind", ["masses", "shares", "pounds"])
def test_a_filled_in_sheet_imports_alone_and_as_added_rows(tmp_path, kind, suffix):
    state, prepared = mix_tables.project(kind)
    request = DesignRequest(aims=Aims(binder=400), study="South" if kind == "shares" else None)
    batch, results = proposed(kind, request=request), [1200, 2300, 900, 1750]
    path = filled_in(batch, tmp_path / f"batch{suffix}", results)
    alone = open_dataset(path)
    assert [column.spec.header for column in alone.with_role("input")] == [spec.header for spec in batch.inputs]
    assert not alone.problems
    assert training_table(alone).y.tolist() == results
    options, words = with_added(state, prepared.dataset, path)
    table = training_table(build_dataset(state.workbook, options))
    assert table.inputs == batch.inputs
    assert words.startswith("Added 4 results")
    assert np.array_equal(table.X[-4:], batch.mixes.X)
    assert table.y[-4:].tolist() == results
    assert not table.studies or {table.studies[code] for code in table.study[-4:]} == {"South"}


def test_results_may_come_in_parts_and_none_is_added_twice(tmp_path):
    (state, prepared), batch, path = mix_tables.project("masses"), proposed(), tmp_path / "batch.xlsx"
    with pytest.raises(InputError, match="no results under"):
        with_added(state, prepared.dataset, filled_in(batch, path, [None] * 4))
    with pytest.raises(InputError, match="I3: “12oo” cannot be used"):
        with_added(state, prepared.dataset, filled_in(batch, path, [1000, "12oo", 900, 800]))
    options, words = with_added(state, prepared.dataset, filled_in(batch, path, [1000, None, 900, None]))
    assert "Added 2 results" in words
    assert "2 rows have no result yet" in words
    state = state.model_copy(update={"options": options})
    dataset = build_dataset(state.workbook, options)
    with pytest.raises(InputError, match="in the data already"):
        with_added(state, dataset, path)
    options, _ = with_added(state, dataset, filled_in(batch, path, [1000, 1100, 900, 800]))
    assert training_table(build_dataset(state.workbook, options)).y[-4:].tolist() == [1000, 900, 1100, 800]


def test_a_batch_in_the_reference_datas_shares_comes_back_as_the_laboratorys_masses(tmp_path):
    reference = Reference.read(mix_tables.write_csv(tmp_path / "reference.csv", "shares"))
    own = read_workbook(made_up.write_csv(tmp_path / "own.csv", mixes=5, ages=(28,), seed=4))
    state = ProjectState(workbook=own, reference=reference, request=DesignRequest(aims=Aims(binder=380)))
    prepared = prepare(state)
    state = state.replace(results=TrainingRun(models=tuple(train(prepared.data, [TrainingPlan(model="linear")]))))
    batch = plan_tests(state, prepared)
    options, words = with_added(state, prepared.dataset, filled_in(batch, tmp_path / "b.xlsx", [900, 800, 700, 600]))
    table = training_table(build_dataset(own, options))
    assert table.X[-4:, :4] == pytest.approx(batch.mixes.masses)
    assert "does not give “Sand (kg/m3)”" in words


def test_only_what_chose_the_tests_puts_them_out_of_date():
    state, prepared = mix_tables.project("masses")
    batch = plan_tests(state, prepared)

    def stale(**changes):
        return bool(why_out_of_date(batch, state.model_copy(update=changes), prepared))

    assert not stale(trials=Trials(volume=50), specification=charge_limit(900, confidence=95))
    assert stale(trials=Trials(count=6))
    assert stale(specification=charge_limit(900, age=56))
    assert next_tests(state.model, Specification(), DesignRequest(), Trials(), ("Trial 7",)).mixes.names[0] == "Trial 8"


def test_a_changed_result_is_a_correction_or_a_further_specimen_as_the_user_says(tmp_path):
    state, prepared = mix_tables.project("masses")
    batch = proposed()
    path = tmp_path / "batch.xlsx"
    options, _ = with_added(state, prepared.dataset, filled_in(batch, path, [4100, 1100, None, None]))
    dataset = build_dataset(state.workbook, options)
    added = with_results(dataset, read_workbook(filled_in(batch, path, [3100, 1100, 900, None])), options.added)

    def results(**choice):
        return [row[made_up.CHARGE.header] for row in added.applied_to(options, **choice).added]

    assert "3100 where there was 4100" in added.question(options)
    assert results(as_corrections=True) == [3100, 1100, 900]
    assert results() == [4100, 1100, 3100, 900]
