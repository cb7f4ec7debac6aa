import openpyxl

from core.analysis.headline import headline
from core.analysis.verdict import error_in_words
from core.data.periods import Period
from core.importing.reading import read_workbook
from core.prediction.predictions import predict
from core.prediction.sheets import predict_typed
from core.prediction.translation import Translation
from core.project.preparation import prepare
from core.project.state import ProjectState
from core.project.tracking import check_file, shift_warning, unanswered_shift, unanswered_shifts
from core.tracking.wording import verdict_in_words
from core.training.choices import Choices
from core.training.model_set import ModelSet
from tests import made_up_laboratory
from tests.core.tracking.test_log import first_mix, issued
from tests.months import AS_USUAL, NEW_CEMENT, TESTED, added, laboratory, next_month, read, retrained

FIRST_NEW_ROW = 26
CHARGES = "BCDE"
STRENGTH = "H"


def register(tmp_path, factors, later=AS_USUAL):
    """The old mixes and six new ones. `factors` multiply cells of the results, or empty them."""
    path = made_up_laboratory.write(tmp_path / "register.xlsx", later, **TESTED)
    workbook = openpyxl.load_workbook(path)
    for name, factor in factors.items():
        cell = workbook["Made-up results"][name]
        cell.value = factor and cell.value * factor
    workbook.save(path)
    return read_workbook(path)


def verdict(state):
    return " ".join(verdict_in_words(state.log, state.model))


def new_cells(columns, factor, skipped=0):
    return {f"{column}{FIRST_NEW_ROW + mix}": factor for column in columns for mix in range(skipped, 6)}


def test_a_mix_beyond_the_control_limits_is_named(tmp_path):
    workbook = register(tmp_path, {f"{column}28": 10 for column in CHARGES})
    words = " ".join(verdict_in_words(check_file(laboratory(), workbook).log, laboratory().model))
    assert words.startswith("Beyond the control limits: Made-up 27,")
    assert "usual scatter" not in words


def test_the_mixes_of_a_shift_are_not_named_one_by_one():
    assert "control limits" not in verdict(added(laboratory(), next_month(NEW_CEMENT)))


def test_a_result_that_is_set_aside_is_named_until_it_is_corrected(tmp_path):
    state = read(laboratory(), workbook=register(tmp_path, {"B28": 20}))
    assert verdict(state).startswith("Set aside as a likely slip, and not charted: Made-up 27,")
    assert verdict(read(retrained(state))) == verdict(state)
    assert verdict(read(state, workbook=register(tmp_path, {}))).startswith("No shift: the misses of 6")


def test_a_slip_among_the_mixes_that_were_trained_on_is_no_news(tmp_path):
    state = retrained(laboratory().replace(workbook=register(tmp_path, {"B5": 20})))
    assert state.model.origin.set_aside
    assert prepare(state).records is None


def test_two_shifts_are_both_named_and_answered_from_the_earlier(tmp_path):
    factors = new_cells(STRENGTH, 0.65) | new_cells(CHARGES, 1.7, skipped=3)
    state = read(laboratory(), workbook=register(tmp_path, factors))
    assert [shift.first_mix for shift in unanswered_shifts(state)] == ["Made-up 28", "Made-up 25"]
    assert "Compressive strength" in shift_warning(state)
    assert unanswered_shift(state).period == Period(start="2026-06-22")


def test_a_test_with_no_result_in_the_latest_period_is_predicted_from_the_one_before(tmp_path):
    state = ProjectState(
        workbook=register(tmp_path, new_cells("FGH", None), NEW_CEMENT), choices=Choices(models=("empirical",))
    )
    periods = (Period(start="2026-03-02"), Period(start="2026-06-22"))
    model = retrained(state.replace(options=state.options.replace(periods=periods)), every_test=True).model
    strength = ModelSet.of(model).of_test("compressive_strength")
    found = predict(
        strength, Translation(model, strength).rows(predict_typed(model, [first_mix()]).predictions.rows, None)
    )
    assert strength.table.studies[found.rows.study[0]] == "Before 22 Jun 2026"
    assert found.upper[0] / found.lower[0] < 1.5
    assert found.doubts[0]
    assert "has not been measured since 22 Jun 2026" in found.notes[0]
    assert strength.period_warning in error_in_words(model)
    assert not any("laboratory" in name for name, _ in headline(model).other_errors)


def test_a_design_is_answered_though_its_row_was_issued_too():
    state = issued(issued(laboratory(), first_mix("Design 1")), first_mix())
    assert added(state, next_month()).log.waiting_count == 0


def test_a_second_casting_that_was_issued_with_the_first_keeps_waiting():
    state = issued(laboratory(), first_mix(), first_mix("Made-up 40"))
    assert added(state, next_month()).log.waiting_count == 1
