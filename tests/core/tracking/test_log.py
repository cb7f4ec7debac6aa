import numpy as np
import openpyxl
import pytest

from core.common.errors import InputError
from core.importing import edits
from core.importing.reading import read_workbook
from core.importing.reloading import reload
from core.prediction.sheets import TypedMix, predict_dataset, predict_typed, read_sheet
from core.prediction.verdicts import check_sheet
from core.project.issuing import issues_of
from core.project.opening import load_project, save_project
from core.project.preparation import prepare
from core.project.state import ProjectState
from core.project.tracking import unanswered_shift
from core.tracking.findings import Tally
from core.training.model_set import ModelSet
from tests import made_up, made_up_laboratory, months
from tests.months import AS_USUAL, NEW_CEMENT, TESTED, added, book, laboratory, next_month, outcomes, read, shifted
from tests.specifications import all_of, specified_strength

FIRST = "Made-up 25"


def issue(state, sheets, how):
    return state.log.with_issues(issues_of(state, sheets, how))


def first_mix(name=FIRST, **changes):
    recipe = made_up_laboratory.programme(**AS_USUAL)[0][0].tolist()
    values = dict(zip(made_up_laboratory.RECIPE, recipe, strict=True)) | {"Age (days)": 28.0}
    return TypedMix(name=name, values=values | changes)


def issued(state, *mixes):
    return state.replace(log=issue(state, [predict_typed(state.model, mixes)], "Export"))


def answered(state, header=months.CHARGE):
    return [(outcome.mix, outcome.age) for outcome in outcomes(state, header) if outcome.issued]


def edited_month(tmp_path, edit):
    path = made_up_laboratory.write(tmp_path / "month.xlsx", first=24, **AS_USUAL)
    workbook = openpyxl.load_workbook(path)
    edit(workbook["Made-up results"])
    workbook.save(path)
    return read_workbook(path)


def test_data_that_the_model_has_learnt_leaves_the_log_empty():
    assert prepare(laboratory()).records is None


def test_an_issued_prediction_outlives_another_model():
    state = issued(laboratory(), first_mix())
    (value,) = state.log.issues[0].value
    state = months.retrained(state.replace(choices=state.choices.replace(models=("linear",))))
    outcome = outcomes(added(state, next_month()))[0]
    assert outcome.issued.value == value
    assert outcome.expected.value != value


@pytest.mark.parametrize(
    ("mix", "is_answered"),
    [
        (first_mix(), True),
        (first_mix("made-up 25 "), True),
        (first_mix("Design 1"), True),
        (first_mix("Made-up 26"), False),
        (first_mix(**{"Water (kg/m3)": 130.0}), False),
        (first_mix(**{"Age (days)": 90.0}), False),
    ],
)
def test_a_result_answers_only_the_prediction_of_its_own_mix_and_age(mix, is_answered):
    state = added(issued(laboratory(), mix), next_month())
    assert answered(state) == ([(FIRST, 28)] if is_answered else [])
    assert state.log.waiting_count == (not is_answered)


def test_a_prediction_issued_after_its_result_is_no_forecast():
    state = issued(added(laboratory(), next_month()), first_mix())
    assert answered(read(state)) == []


def test_rows_that_give_their_results_are_not_issued():
    state = laboratory()
    sheet = predict_dataset(state.model, read_sheet(state.model, next_month()))
    assert issue(state, [sheet], "Export") is state.log


def test_issuing_the_same_again_adds_nothing():
    assert len(issued(issued(laboratory(), first_mix()), first_mix()).log.issues) == 1


def test_another_test_s_prediction_is_answered_too():
    state = laboratory()
    strength = ModelSet.of(state.model).of_test("compressive_strength")
    predicted = check_sheet(state.model, predict_typed(state.model, [first_mix()]), all_of(specified_strength(30)))
    state = added(state.replace(log=issue(state, [predicted], "Client report")), next_month())
    assert answered(state, strength.table.target.header) == [(FIRST, 28)]


def test_an_ordinary_month_is_quiet():
    assert unanswered_shift(added(laboratory(), next_month())) is None


def test_a_new_cement_is_found_with_its_date_and_size():
    shift = unanswered_shift(shifted())
    assert (shift.since, shift.first_mix, shift.mixes) == ("2026-06-22", FIRST, 6)
    assert shift.low < NEW_CEMENT["change"] < shift.high


def test_results_that_come_by_reload_are_tracked():
    assert unanswered_shift(read(laboratory(), workbook=book(TESTED, NEW_CEMENT))).mixes == 6


def test_retraining_changes_no_miss_and_answers_no_shift():
    state = read(months.retrained(shifted()))
    assert state.log.records == shifted().log.records
    assert unanswered_shift(state) == unanswered_shift(shifted())


def test_added_results_that_reach_the_workbook_are_tracked_once():
    state = months.retrained(shifted())
    reloaded = reload(state.options, state.workbook, book(TESTED, NEW_CEMENT))
    state = read(state, workbook=reloaded.workbook, options=reloaded.options)
    assert Tally.of(outcomes(state)) == Tally.of(outcomes(shifted()))


def test_results_that_are_taken_back_leave_the_chart():
    assert unanswered_shift(read(shifted(), options=laboratory().options)) is None


def test_the_log_is_saved_with_the_project(tmp_path):
    save_project(issued(shifted(), first_mix()), tmp_path / "lab.chlorcast")
    state = load_project(tmp_path / "lab.chlorcast")
    assert unanswered_shift(state) == unanswered_shift(shifted())
    assert state.log.waiting_count == 1


@pytest.mark.parametrize(("header", "text"), [(months.CHARGE, "2222"), ("Water (kg/m3)", "171")])
def test_correcting_a_learnt_row_makes_no_new_result(header, text):
    state = laboratory()
    dataset = prepare(state).dataset
    options = edits.with_value(state.options, dataset, 0, dataset.cells.find(header), text)
    assert read(state, options=options).log.records == ()


def test_correcting_a_tracked_result_keeps_its_prediction():
    state = months.retrained(shifted())
    dataset = prepare(state).dataset
    options = edits.with_value(state.options, dataset, len(dataset) - 1, dataset.cells.find(months.CHARGE), "2222")
    outcome = outcomes(read(state, options=options))[-1]
    assert outcome.measured[-1] == 2222
    assert outcome.expected == outcomes(state)[-1].expected


def test_a_later_age_of_a_learnt_mix_is_listed_but_is_no_evidence(tmp_path):
    state = months.retrained(added(laboratory(), edited_month(tmp_path, lambda sheet: sheet.delete_cols(4, 2))))
    state = added(state, next_month())
    assert {(outcome.age, outcome.scatter is not None) for outcome in outcomes(state)} == {(28, True), (56, False)}


def test_rows_of_other_tests_alone_are_added_and_count_once_when_the_rest_follows(tmp_path):
    early = edited_month(tmp_path, lambda sheet: sheet.delete_cols(2, 4))
    state = added(laboratory(), early)
    assert [len(results) for results in prepare(state).programme.results] == [96, 60, 30]
    with pytest.raises(InputError, match="in the data already"):
        added(state, early)
    assert [len(results) for results in prepare(added(state, next_month())).programme.results] == [120, 60, 30]


def test_a_bound_that_the_prediction_falls_short_of_is_a_miss(tmp_path):
    def over_the_limit(sheet):
        sheet["B2"] = ">9000"
        sheet["C2"] = ">100"

    outcome = outcomes(added(laboratory(), edited_month(tmp_path, over_the_limit)))[0]
    assert outcome.inside == [False]
    assert len(outcome.log_misses(outcome.forecast)) == 1


def test_a_further_laboratory_is_listed_but_is_no_shift(tmp_path):
    workbook = read_workbook(made_up.write_csv(tmp_path / "labs.csv", studies=4))
    whole = ProjectState(workbook=workbook, choices=laboratory().choices)
    dataset = prepare(whole).dataset
    rows = np.flatnonzero(dataset.with_role("study")[0].values == 3)
    state = months.retrained(whole.replace(options=edits.with_left_out(whole.options, dataset, rows, True)))
    assert [outcome.scatter for outcome in outcomes(read(state, options=whole.options))] == [None] * len(rows)
