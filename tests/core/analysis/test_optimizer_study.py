from dataclasses import replace
from functools import cache

import pytest

from core.analysis.optimizer_study import ENTRANTS, StudySettings, head_to_head_table, run_study
from core.common.errors import InputError
from tests import made_up


@cache
def study():
    settings = StudySettings(model="elm", preset="published", seeds=2, evaluations=40, folds=2)
    return run_study(made_up.table(), settings)


def with_errors(**scales):
    """The study, with each optimiser's errors a multiple of those of no search."""
    runs = {}
    for name in ENTRANTS:
        runs[name] = []
        for run, plain in zip(study().runs[name], study().runs["none"], strict=True):
            held_out = plain.held_out
            value = held_out.measured + scales.get(name, 1) * (held_out.value - held_out.measured)
            runs[name].append(replace(run, held_out=held_out.replace(value=value)))
    return replace(study(), runs=runs)


def test_every_search_has_the_same_evaluations_and_folds():
    for name in ENTRANTS:
        for run, plain in zip(study().runs[name], study().runs["none"], strict=True):
            assert {curve.evaluations[-1] for curve in run.curves} == {0 if name == "none" else 40}
            assert run.held_out.rows.tolist() == plain.held_out.rows.tolist()


def test_each_papers_optimiser_meets_its_original():
    pairs = [row[0] for row in head_to_head_table(study()).rows]
    assert pairs[:2] == ["MWOA v WOA", "Chaotic firefly v Firefly"]


def test_praise_needs_a_lead_over_both_controls_and_harm_is_named():
    found = with_errors(mwoa=0.4, woa=0.7, random=0.7, fa=1.5)
    assert [found.finding(name) for name in ("mwoa", "woa", "fa", "ga")] == [
        "helps",
        "helps no more than random search",
        "does harm",
        "makes no clear difference",
    ]


def test_a_model_with_no_search_is_refused():
    with pytest.raises(InputError):
        StudySettings.parse({"model": "linear"})
