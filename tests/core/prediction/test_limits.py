from dataclasses import replace

import numpy as np
import pytest

from core.concrete.columns import ColumnSpec
from core.export.report.requirements import compliance_blocks
from core.prediction.compliance import chance_in_words, limit_in_words
from core.prediction.findings import Obstacle
from core.prediction.limits import LimitCheck, Unchecked
from core.prediction.sheets import predict_dataset, predict_typed
from core.prediction.specification import Requirement, Specification
from core.prediction.verdicts import CheckedSheet, check_sheet
from core.prediction.what_if import predictions_table, typical_mix
from core.training.model_set import ModelSet
from tests import made_up
from tests.specifications import all_of, charge, charge_limit, verdicts
from tests.trained import trained

AGE = "Age (days)"


def new_mix(model, **values):
    mix = typical_mix(model)
    return mix.replace(values=mix.values | {"Water (kg/m3)": mix.values["Water (kg/m3)"] + 1, **values})


def checked(model, limit, **values):
    return check_sheet(model, predict_typed(model, [new_mix(model, **values)]), limit)


def with_target(model, **spec):
    return model.replace(table=model.table.replace(target=ColumnSpec(**spec)))


def test_the_chance_is_one_sided():
    model = trained("gp")
    found = predict_typed(model, [new_mix(model)]).predictions
    for value, chance in ((found.lower, 0.05), (found.value, 0.5), (found.upper, 0.95)):
        assert checked(model, charge_limit(value[0])).compliance.chance[0] == pytest.approx(chance)


def test_a_strength_or_a_resistivity_must_be_above_its_limit():
    for meaning, unit in (("compressive_strength", "MPa"), ("surface_resistivity", "kohm.cm")):
        model = with_target(trained("gp"), header="Result", meaning=meaning, unit=unit)
        sheet = checked(
            model, all_of(Requirement.on(model, predict_typed(model, [new_mix(model)]).predictions.lower[0]))
        )
        assert sheet.compliance.chance[0] == pytest.approx(0.95)
        assert limit_in_words(sheet.compliance.findings[0].requirement).startswith("at least")


def test_claimed_chances_come_true_on_new_mixes():
    model, fresh = trained("gp"), made_up.dataset(mixes=300, seed=5)
    sheet = check_sheet(model, predict_dataset(model, fresh), charge_limit(1500))
    likely = sheet.compliance.chance > 0.6
    assert np.mean(sheet.measured[likely] <= 1500) == pytest.approx(sheet.compliance.chance[likely].mean(), abs=0.04)


def test_a_mix_is_judged_at_the_limits_age_and_not_at_its_own():
    model, limit = trained("gp"), charge_limit(1500, age=90)
    assert checked(model, limit, **{AGE: 28.0}).compliance.chance == pytest.approx(
        checked(model, limit, **{AGE: 90.0}).compliance.chance
    )
    assert "no test at this age" in verdicts(checked(model, charge_limit(1500, age=365)))[0]


@pytest.mark.parametrize("name", ["gp", "linear"])
def test_averaging_lessens_the_test_scatter_and_never_the_models_error(name):
    model = trained(name)
    X, study = model.table.X[:2].copy(), np.full(2, -1)
    X[1, :4] *= 1.6
    single = model.distribution(X, study)
    left = [
        LimitCheck(ModelSet(model), charge(1, specimens=n)).averaged(single, X, study).scale / single.scale
        for n in (1, 3, 30)
    ]
    assert (left[0] == 1).all()
    assert (left[1] < 1).all()
    assert (left[2] < left[1]).all()
    # The made-up castings differ by 0.6 of the scatter, which no number of specimens removes.
    assert left[2][0] > 0.5
    assert left[2][1] > left[2][0], "far from the tested mixes, the doubt is the model's"


def test_a_typed_scatter_is_taken_off_the_variance_as_far_as_it_can_be():
    model = trained("gp")
    X, study = model.table.X[:1], np.full(1, -1)
    single = model.distribution(X, study)

    def left(scatter):
        return (
            LimitCheck(ModelSet(model), charge(1, specimens=4, scatter=scatter)).averaged(single, X, study).scale
            / single.scale
        )[0]

    assert left(0) == 1
    assert 1 - left(4) ** 2 == pytest.approx(4 * (1 - left(2) ** 2))
    assert left(50) == pytest.approx(np.sqrt(0.2 + 0.8 / 4))


@pytest.mark.parametrize("options", [{"mixes": 8}, {"folds": 0}])
def test_no_confidence_is_claimed_without_calibration(options):
    model = trained("linear", **options)
    sheet = check_sheet(model, predict_typed(model, [typical_mix(model)]), charge_limit(50_000))
    assert np.isnan(sheet.compliance.chance).all()
    assert "within the limit; no confidence is claimed" in verdicts(sheet)[0]
    assert "%" not in verdicts(sheet)[0]


def test_only_a_result_measured_at_the_limits_age_passes_and_it_comes_first():
    model, data = trained("gp"), made_up.dataset(mixes=4, seed=3)
    sheet = check_sheet(model, predict_dataset(model, data), charge_limit(1500, age=56))
    for verdict, measured, age in zip(verdicts(sheet), sheet.measured, sheet.predictions.rows.X[:, -1], strict=True):
        if age == 56:
            assert verdict.startswith(f"Measured {measured:.0f} C: {'passes' if measured <= 1500 else 'fails'}.")
        else:
            assert verdict.startswith("Chance")
            assert "pass" not in verdict
    assert "pass" not in verdicts(checked(model, charge_limit(50_000)))[0]


def test_a_typed_mix_that_was_tested_shows_its_result():
    model = trained("gp")
    sheet = check_sheet(model, predict_typed(model, [typical_mix(model)]), charge_limit(50_000))
    assert verdicts(sheet)[0].startswith("Measured")
    assert "passes" in verdicts(sheet)[0]


def test_a_limit_on_a_mean_needs_as_many_measured_specimens():
    model = trained("gp")
    sheet = predict_dataset(model, made_up.dataset(mixes=2, ages=(28, 28, 28))).take(np.arange(4))
    sheet = replace(sheet, measured=np.array([900.0, 1000, 1400, 900]))
    found = verdicts(check_sheet(model, sheet, charge_limit(1100, specimens=3)))
    assert all(verdict.startswith("Measured 1100 C (mean of 3): passes.") for verdict in found[:3])
    assert found[3].startswith("Measured 900 C on 1 of 3 specimens: within the limit.")


def test_a_row_with_no_prediction_has_no_chance_and_no_limit_adds_no_column():
    model = trained("gp")
    sheet = predict_typed(model, [new_mix(model, **{AGE: None}), new_mix(model)])
    assert not isinstance(check_sheet(model, sheet, Specification()), CheckedSheet)
    sheet = check_sheet(model, sheet, charge_limit(2000, age=56, specimens=2))
    assert np.isnan(sheet.compliance.chance[0])
    assert verdicts(sheet)[0] == ""
    assert 0 < sheet.compliance.chance[1] < 1
    table = predictions_table(model, sheet)
    assert table.rows[1][table.headers.index("Against the specification")] == verdicts(sheet)[1]


def test_a_limit_does_not_carry_over_to_another_kind_of_test():
    model = with_target(trained("gp"), header="D", meaning="migration_coefficient", unit="m2/s")
    compliance = checked(model, charge_limit(2000)).compliance
    assert compliance.findings[0].obstacle == Obstacle.NOT_LEARNT
    assert np.isnan(compliance.chance[0])


def test_a_model_without_ages_checks_no_limit_at_another_age():
    model = with_target(trained("gp"), header="Charge at 28 d (C)", meaning="charge_passed", unit="C", age=28)
    inputs = (*model.table.inputs[:-1], ColumnSpec(header="Other"))
    models = ModelSet(model.replace(table=model.table.replace(inputs=inputs)))
    assert LimitCheck(models, charge(2000, age=28)).time is None
    with pytest.raises(Unchecked):
        LimitCheck(models, charge(2000, age=56))


def test_a_chance_is_never_rounded_up():
    assert [chance_in_words(c) for c in (0.899, 0.9, 0.999, 0.001)] == ["89%", "90%", "over 99%", "under 1%"]


def test_a_report_judges_each_mix_once_at_the_limits_age():
    model = trained("gp")
    mixes = [new_mix(model, **{AGE: age}) for age in (28.0, 56.0, 90.0)]
    sheet = check_sheet(model, predict_typed(model, mixes), charge_limit(2000, age=56))
    table, _ = compliance_blocks(model, [sheet])
    assert table.rows[0][4] == "56 d"
