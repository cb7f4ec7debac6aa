from dataclasses import replace

import numpy as np
import pytest

from core.concrete.classes import scale_for
from core.concrete.columns import ColumnSpec
from core.importing.dataset import Column
from core.prediction.form import with_value
from core.prediction.predictions import predict
from core.prediction.sharpening import EarlyResults
from core.prediction.sheets import predict_dataset, predict_typed
from core.prediction.what_if import typical_mix
from core.training.train import TrainingData, train
from tests import made_up
from tests.trained import quick_plan, rows_of, trained


def test_classes_follow_the_stated_rule_at_their_limits():
    charge = scale_for("charge_passed", "C").classify(np.array([99, 100, 1000, 2000, 4000, 4001, np.nan]))
    assert charge == ["negligible", "very low", "low", "moderate", "moderate", "high", ""]
    assert scale_for("surface_resistivity", "kohm.cm").classify(np.array([11, 12, 21, 300.0])) == [
        "high",
        "moderate",
        "moderate",
        "negligible",
    ]
    assert scale_for("migration_coefficient", "m2/s").classify(np.array([2e-12, 8.5e-12, 15e-12])) == [
        "extremely high",
        "high",
        "moderate",
    ]
    assert scale_for("diffusion_coefficient", "m2/s") is None


def test_a_faulty_row_keeps_its_place_and_gives_its_reason():
    model = trained()
    whole = predict(model, rows_of(model.table.X[:3]))
    found = predict(model, replace(rows_of(model.table.X[:3]), faults={1: "Cement is unknown."}))
    assert np.isnan([found.value[1], found.lower[1], found.upper[1]]).all()
    assert (found.notes[1], found.classes[1], found.in_range[1]) == ("Cement is unknown.", "", False)
    np.testing.assert_array_equal(found.value[[0, 2]], whole.value[[0, 2]])


def test_a_positive_result_is_never_predicted_negative():
    model = trained()
    found = predict(model, rows_of([[300, 60, 400, 20, 750, 1050, 900]]))
    assert 0 <= found.lower[0] < found.value[0] < found.upper[0]
    assert "implausibly low" in found.notes[0]
    assert not found.in_range[0]


def test_the_unit_of_the_result_makes_no_difference():
    data = made_up.dataset()
    tiny = replace(
        data, columns=(*data.columns[:-1], replace(data.columns[-1], values=data.columns[-1].values * 1e-15))
    )
    (model,) = train(TrainingData.of(tiny), [quick_plan()])
    ours, theirs = (predict(each, rows_of(model.table.X[:5])) for each in (model, trained()))
    np.testing.assert_allclose(np.r_[ours.value, ours.upper] * 1e15, np.r_[theirs.value, theirs.upper], rtol=1e-6)


def test_an_early_result_sharpens_later_ones_on_mixes_never_seen():
    model, new = trained("gp", mixes=40, batch=0.2), made_up.table(mixes=200, seed=3, batch=0.2)
    assert model.early.with_early.mae < 0.8 * model.early.without.mae
    late = new.X[:, 6] == 90
    early = EarlyResults.one_for_each_row(new.y[new.X[:, 6] == 56], np.full(late.sum(), 56.0))
    plain, sharp = predict(model, rows_of(new.X[late])), predict(model, rows_of(new.X[late]), early=early)
    assert np.abs(sharp.value - new.y[late]).mean() < 0.85 * np.abs(plain.value - new.y[late]).mean()
    assert np.mean((sharp.lower <= new.y[late]) & (new.y[late] <= sharp.upper)) > 0.78
    assert "Sharpened by" in sharp.notes[0]


def test_a_result_that_is_not_earlier_is_not_used_and_the_note_says_so():
    model = trained()
    mix = typical_mix(model)
    plain, late = predict_typed(model, [mix, mix.replace(early_result=100, early_time=500)]).predictions.value
    assert plain == late
    assert "not used" in predict_typed(model, [mix.replace(early_result=100, early_time=500)]).predictions.notes[0]


def test_the_form_keeps_the_ratio_in_step_with_the_masses_whatever_its_header():
    data = made_up.dataset()
    X = made_up.table().X
    ratio = Column(
        ColumnSpec(header="w/c", meaning="water_cement_ratio"), "input", (X[:, 3] / X[:, :3].sum(axis=1)).round(2)
    )
    (model,) = train(TrainingData.of(replace(data, columns=(ratio, *data.columns))), [quick_plan()])
    mix = typical_mix(model)
    binder = sum(mix.values[spec.header] for spec in made_up.SPECS[:3])
    assert with_value(model, mix, "Water (kg/m3)", 200.0).values["w/c"] == pytest.approx(200 / binder, rel=1e-3)
    assert with_value(model, mix, "w/c", 0.4).values["Water (kg/m3)"] == pytest.approx(0.4 * binder, rel=1e-3)


def test_a_result_that_was_left_out_sharpens_nothing():
    model, data = trained(), made_up.dataset(mixes=2, ages=(28, 56), seed=5)
    data = replace(data, left_out=np.array([True, False, False, False]))
    notes = predict_dataset(model, data, use_early=True).predictions.notes
    assert ["Sharpened" in note for note in notes] == [False, False, False, True]


def test_a_typed_mix_says_which_laboratory_it_was_predicted_for():
    model = trained(studies=3)
    sheet = predict_typed(model, [typical_mix(model).replace(study=study) for study in ("Lab 2", None)])
    assert [line[-1] for line in (sheet.headers, *sheet.cells)] == ["Study", "Lab 2", "A new laboratory"]
