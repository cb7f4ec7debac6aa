from dataclasses import replace

import numpy as np
import pytest

from core.common.errors import InputError
from core.concrete.columns import ColumnSpec
from core.export.report.answer import answer
from core.prediction.limits import Limit, LimitCheck, chance_in_words
from core.prediction.sheets import predict_dataset, predict_typed
from core.prediction.verdicts import check_sheet, limit_columns
from core.prediction.what_if import predictions_table, typical_mix
from tests import made_up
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
        assert checked(model, Limit(value=value[0])).chances[0] == pytest.approx(chance)


def test_a_strength_or_a_resistivity_must_be_above_its_limit():
    for meaning, unit in (("compressive_strength", "MPa"), ("surface_resistivity", "kohm.cm")):
        model = with_target(trained("gp"), header="Result", meaning=meaning, unit=unit)
        sheet = checked(model, Limit(value=predict_typed(model, [new_mix(model)]).predictions.lower[0]))
        assert sheet.chances[0] == pytest.approx(0.95)
        assert sheet.limit.startswith("at least")


def test_claimed_chances_come_true_on_new_mixes():
    model, fresh = trained("gp"), made_up.dataset(mixes=300, seed=5)
    sheet = check_sheet(model, predict_dataset(model, fresh), Limit(value=1500))
    likely = sheet.chances > 0.6
    assert np.mean(sheet.measured[likely] <= 1500) == pytest.approx(sheet.chances[likely].mean(), abs=0.04)


def test_a_mix_is_judged_at_the_limits_age_and_not_at_its_own():
    model, limit = trained("gp"), Limit(value=1500, age=90)
    assert checked(model, limit, **{AGE: 28.0}).chances == pytest.approx(checked(model, limit, **{AGE: 90.0}).chances)
    assert "no test at this age" in checked(model, Limit(value=1500, age=365)).verdicts[0]


@pytest.mark.parametrize("name", ["gp", "linear"])
def test_averaging_lessens_the_test_scatter_and_never_the_models_error(name):
    model = trained(name)
    X, study = model.table.X[:2].copy(), np.full(2, -1)
    X[1, :4] *= 1.6
    single = model.distribution(X, study)
    left = [
        LimitCheck(model, Limit(value=1, specimens=n)).averaged(single, X, study).scale / single.scale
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
            LimitCheck(model, Limit(value=1, specimens=4, scatter=scatter)).averaged(single, X, study).scale
            / single.scale
        )[0]

    assert left(0) == 1
    assert 1 - left(4) ** 2 == pytest.approx(4 * (1 - left(2) ** 2))
    assert left(50) == pytest.approx(np.sqrt(0.2 + 0.8 / 4))


@pytest.mark.parametrize("options", [{"mixes": 8}, {"folds": 0}])
def test_no_confidence_is_claimed_without_calibration(options):
    model = trained("linear", **options)
    sheet = check_sheet(model, predict_typed(model, [typical_mix(model)]), Limit(value=50_000))
    assert np.isnan(sheet.chances).all()
    assert "within the limit; no confidence is claimed" in sheet.verdicts[0]
    assert "%" not in sheet.verdicts[0]


def test_only_a_result_measured_at_the_limits_age_passes_and_it_comes_first():
    model, data = trained("gp"), made_up.dataset(mixes=4, seed=3)
    sheet = check_sheet(model, predict_dataset(model, data), Limit(value=1500, age=56))
    for verdict, measured, age in zip(sheet.verdicts, sheet.measured, sheet.predictions.rows.X[:, -1], strict=True):
        if age == 56:
            assert verdict.startswith(f"Measured {measured:.0f} C: {'passes' if measured <= 1500 else 'fails'}.")
        else:
            assert verdict.startswith("Chance")
            assert "pass" not in verdict
    assert "pass" not in checked(model, Limit(value=50_000)).verdicts[0]


def test_a_typed_mix_that_was_tested_shows_its_result():
    model = trained("gp")
    sheet = check_sheet(model, predict_typed(model, [typical_mix(model)]), Limit(value=50_000))
    assert sheet.verdicts[0].startswith("Measured")
    assert "passes" in sheet.verdicts[0]


def test_a_limit_on_a_mean_needs_as_many_measured_specimens():
    model = trained("gp")
    sheet = predict_dataset(model, made_up.dataset(mixes=2, ages=(28, 28, 28))).take(np.arange(4))
    sheet = replace(sheet, measured=np.array([900.0, 1000, 1400, 900]))
    verdicts = check_sheet(model, sheet, Limit(value=1100, specimens=3)).verdicts
    assert all(verdict.startswith("Measured 1100 C (mean of 3): passes.") for verdict in verdicts[:3])
    assert verdicts[3].startswith("Measured 900 C on 1 of 3 specimens: within the limit.")


def test_a_row_with_no_prediction_has_no_chance_and_no_limit_adds_no_column():
    model = trained("gp")
    sheet = predict_typed(model, [new_mix(model, **{AGE: None}), new_mix(model)])
    assert limit_columns(check_sheet(model, sheet, Limit())) == {}
    sheet = check_sheet(model, sheet, Limit(value=2000, age=56, specimens=2))
    assert np.isnan(sheet.chances[0])
    assert sheet.verdicts[0] == ""
    assert 0 < sheet.chances[1] < 1
    table = predictions_table(model, sheet)
    assert table.rows[1][table.headers.index("Against the limit")] == sheet.verdicts[1]


def test_a_limit_does_not_carry_over_to_another_kind_of_test():
    limit = Limit(value=2000).of(trained("gp"))
    assert limit.of(trained("linear")).value == 2000
    assert limit.of(with_target(trained("gp"), header="D", meaning="migration_coefficient", unit="m2/s")).value is None


def test_a_model_without_ages_refuses_a_limit_at_another_age():
    model = with_target(trained("gp"), header="Charge at 28 d (C)", meaning="charge_passed", unit="C", age=28)
    inputs = (*model.table.inputs[:-1], ColumnSpec(header="Other"))
    model = model.replace(table=model.table.replace(inputs=inputs))
    assert LimitCheck(model, Limit(value=2000, age=28)).time is None
    with pytest.raises(InputError, match="all at 28 days"):
        LimitCheck(model, Limit(value=2000, age=56))


def test_a_chance_is_never_rounded_up():
    assert [chance_in_words(c) for c in (0.899, 0.9, 0.999, 0.001)] == ["89%", "90%", "over 99%", "under 1%"]


def test_a_report_judges_each_mix_once_at_the_limits_age():
    model = trained("gp")
    mixes = [new_mix(model, **{AGE: age}) for age in (28.0, 56.0, 90.0)]
    sheet = check_sheet(model, predict_typed(model, mixes), Limit(value=2000, age=56))
    (table,) = (block for block in answer(model, [sheet]) if getattr(block, "title", "") == "Against the limit")
    assert table.rows == [(mixes[0].name, sheet.verdicts[1])]
