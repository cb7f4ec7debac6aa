import numpy as np
import pytest

from core.analysis.forward import forward_chart, forward_folds
from core.analysis.verdict import error_in_words
from core.common.errors import InputError
from core.data.periods import Period
from core.importing.periods import with_period
from core.project.out_of_date import marked, what_changed
from core.project.preparation import prepare
from core.project.state import Reference
from core.project.tracking import check_file, unanswered_shift
from core.tracking.findings import Tally
from tests import months
from tests.months import NEW_CEMENT, book, laboratory, read, retrained, shifted

FRESH = NEW_CEMENT | {"mixes": 40, "seed": 3}


def in_new_period(state):
    return read(state, options=with_period(state.options, prepare(state).dataset, unanswered_shift(state).period))


@pytest.mark.parametrize("dated", [True, False])
def test_after_a_new_period_every_test_follows_the_new_cement(dated):
    state = retrained(in_new_period(shifted(dated)), every_test=dated)
    assert unanswered_shift(state) is None
    records = check_file(state, book(FRESH, first=30, dated=dated)).records
    tallies = [Tally.of(record.current) for record in records]
    assert [tally.ratio for tally in tallies] == pytest.approx([1] * (3 if dated else 1), abs=0.12)
    assert tallies[0].inside / tallies[0].judged > 0.8


def test_a_period_answers_the_shift_only_once_the_model_is_trained_on_it():
    state = in_new_period(retrained(shifted()))
    assert what_changed(state, prepare(state)) == "data"
    assert unanswered_shift(state)


def test_a_model_that_cannot_tell_periods_apart_answers_no_shift():
    state = in_new_period(shifted())
    assert unanswered_shift(retrained(state.replace(choices=state.choices.replace(models=("linear",)))))


def test_a_shifted_model_says_so_wherever_it_is_exported():
    state = retrained(shifted())
    assert error_in_words(marked(state.model, state, None))[0].startswith("Results have shifted since 22 Jun 2026")


def test_periods_are_not_spoken_of_as_laboratories():
    words = " ".join(error_in_words(retrained(in_new_period(shifted())).model))
    assert "the period since 22 Jun 2026, on whose 6 mixes" in words
    assert "laborator" not in words


def test_each_earlier_period_is_a_study_of_its_own():
    periods = (Period(start="2026-06-22"), Period(start="2026-03-02"))
    table = prepare(shifted().replace(options=shifted().options.replace(periods=periods))).data.table
    sizes = dict(zip(table.studies, np.bincount(table.study) // 4, strict=True))
    assert sizes == {"Since 22 Jun 2026": 6, "Before 22 Jun 2026": 16, "Before 2 Mar 2026": 8}


def test_with_reference_data_the_latest_period_is_the_laboratory_s_own():
    reference = Reference(name="others", workbook=book(months.TESTED | {"seed": 9}))
    data = prepare(in_new_period(shifted()).replace(reference=reference)).data
    assert (data.table.study == data.origin.own_study).sum() == 24


@pytest.mark.parametrize("period", [Period(start="2030-01-01"), Period(start="2020-01-01"), Period(first_mix="M-0")])
def test_a_period_that_parts_nothing_is_refused(period):
    with pytest.raises(InputError):
        with_period(laboratory().options, prepare(laboratory()).dataset, period)


def test_a_mix_is_predicted_forward_from_earlier_mixes_only():
    model = laboratory().model
    folds = forward_folds(model)
    assert all(model.table.cast[fold.train].max() < model.table.cast[fold.test].min() for fold in folds)
    assert sum(len(fold.test) for fold in folds) == 4 * 16
    assert "on the 16 mixes cast from 2 Mar 2026" in forward_chart(model).caption


def test_with_no_dates_there_is_no_forward_test():
    assert forward_folds(laboratory(dated=False).model) == []
