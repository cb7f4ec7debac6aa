"""A chance of passing is given only where the interval has been shown to hold."""

from functools import cache

import numpy as np
import pytest

from core.design.design import design
from core.design.request import DesignRequest
from core.design.wording import words_of
from core.importing.build import build_dataset
from core.importing.options import ReadOptions
from core.importing.reading import read_pasted
from core.prediction.sheets import predict_dataset, predict_typed, read_sheet
from core.prediction.verdicts import check_sheet
from core.prediction.what_if import typical_mix
from core.training.model_set import ModelSet
from core.training.scope import Doubt
from core.training.train import TrainingData, train
from tests import made_up, mix_tables
from tests.specifications import charge_limit, verdicts
from tests.trained import quick_plan, trained

AGE, CHARGE = "Age (days)", "Charge passed (C)"
LIMIT = charge_limit(2000)


def workbook(rows):
    lines = [list(rows[0]), *(row.values() for row in rows)]
    return read_pasted("\n".join("\t".join(map(str, line)) for line in lines))


def predicted(model, rows, limit=LIMIT, early=False):
    return check_sheet(model, predict_dataset(model, read_sheet(model, workbook(rows)), use_early=early), limit)


def typed(model, limit=LIMIT, early=None, **values):
    mix = typical_mix(model)
    mix = mix.replace(values=mix.values | values)
    if early:
        mix = mix.replace(early_result=early[0], early_time=early[1])
    return check_sheet(model, predict_typed(model, [mix]), limit)


@cache
def without_age(header, ignored=""):
    table = made_up.table(ages=(90,))
    rows = [dict(zip([spec.header for spec in table.inputs[:-1]], x, strict=False)) for x in table.X]
    rows = [row | ({ignored: 3} if ignored else {}) | {header: y} for row, y in zip(rows, table.y, strict=True)]
    options = ReadOptions(ignore=(ignored,) if ignored else ())
    return train(TrainingData.of(build_dataset(workbook(rows), options)), [quick_plan("gp")])[0]


@pytest.mark.parametrize(("age", "is_given"), [(28, True), (91, True), (7, False), (42, False), (365, False)])
def test_a_chance_needs_a_tested_age(age, is_given):
    model = trained("gp")
    assert np.isfinite(typed(model, charge_limit(2000, age=age)).compliance.chance[0]) == is_given
    assert np.isfinite(typed(model, **{AGE: float(age)}).compliance.chance[0]) == is_given


def test_design_claims_no_confidence_at_an_untested_age(monkeypatch):
    mix_tables.shorten_search(monkeypatch)
    found = design(ModelSet(trained("gp")), charge_limit(2000, age=42), DesignRequest())
    assert np.isnan(found.compliance.chance).all()
    assert "no test at this age" in words_of(found).cautions[0]


def test_a_sheets_age_is_held_against_the_age_in_the_models_header():
    model = without_age("Charge passed at 90 d (C)")
    sheet = predicted(model, [typical_mix(model).values | {"Age (weeks)": weeks} for weeks in (1, 13)])
    assert sheet.predictions.in_range.tolist() == [False, True]
    assert np.isfinite(sheet.compliance.chance).tolist() == [False, True]
    assert "tests at 90 days" in sheet.predictions.notes[0]


def test_a_model_that_knows_no_age_vouches_for_none():
    model = without_age(CHARGE)
    assert np.isnan(predicted(model, [typical_mix(model).values | {AGE: 7}]).compliance.chance[0])


@pytest.mark.parametrize(
    ("header", "plain", "other"),
    [
        ("Sodium silicate (l/m3)", 0, 12),
        ("Graphene", "", 0.4),
        ("Silica fume (%)", 0, 8),
        ("PP fibre (kg/m3)", "-", 2),
        ("Curing regime", "lime water", "outdoors"),
        ("Curado", "húmedo", "vapor"),
        ("Additive", "none", "crystalline"),
        ("Curing temperature (°C)", 23, 60),
    ],
)
def test_an_unseen_ingredient_or_curing_is_out_of_range_and_named(header, plain, other):
    model = trained("gp")
    sheet = predicted(model, [typical_mix(model).values | {header: value} for value in (plain, other)])
    assert sheet.predictions.in_range.tolist() == [True, False]
    assert np.isfinite(sheet.compliance.chance).tolist() == [True, False]
    assert header in sheet.predictions.notes[1]


def test_an_unseen_ingredient_stays_unseen_at_the_limits_age_and_in_part_of_a_sheet():
    model = trained("gp")
    rows = [typical_mix(model).values | {AGE: 28, "Biochar (kg/m3)": dose} for dose in (0, 40)]
    part = predict_dataset(model, read_sheet(model, workbook(rows))).take(np.array([1]))
    assert np.isnan(check_sheet(model, part, charge_limit(2000, age=90)).compliance.chance[0])


def test_an_ingredient_that_the_tested_mixes_held_is_not_unseen_for_having_been_ignored():
    model = without_age(CHARGE, "Superplasticiser (kg/m3)")
    assert predicted(model, [typical_mix(model).values | {"HRWR (kg/m3)": 3}]).predictions.in_range[0]


def test_every_unused_column_is_named_and_office_records_do_no_harm():
    model = trained("gp")
    extra = {"Client": "Harbour board", "Cost": 95, "Diameter (mm)": 100, "Slump (mm)": 120, "Notes": "urgent"}
    sheet = predicted(model, [{"Mix": "A"} | typical_mix(model).values | extra | {CHARGE: ""}])
    assert sheet.changes[0][1] == f"The model does not use {', '.join(f'“{header}”' for header in extra)}."
    assert np.isfinite(sheet.compliance.chance[0])


def test_a_mix_that_cannot_be_made_has_no_chance():
    sheet = typed(trained("gp"), **{"Sand (kg/m3)": 1500.0})
    assert sheet.predictions.doubts[0] == Doubt.CANNOT_BE_MADE
    assert "litres" in sheet.predictions.notes[0]
    assert np.isnan(sheet.compliance.chance[0])


def test_a_missing_input_has_no_chance():
    assert typed(trained("gp"), **{"Sand (kg/m3)": None}).predictions.doubts[0] == Doubt.MISSING_INPUT


@pytest.mark.parametrize("name", ["gp", "linear"])
def test_chances_outside_the_range_are_given_only_where_the_interval_holds(name):
    model, new = trained(name, mixes=30), made_up.dataset(mixes=400, seed=5)
    sheet = check_sheet(model, predict_dataset(model, new), LIMIT)
    found = sheet.predictions
    claimed = np.isfinite(sheet.compliance.chance) & ~found.in_range
    assert claimed.any() == (name == "gp")
    if claimed.any():
        assert np.mean((found.lower <= sheet.measured)[claimed] & (sheet.measured <= found.upper)[claimed]) > 0.85


def test_a_bound_in_the_sheet_can_fail_a_mix():
    model = trained("gp")
    rows = [typical_mix(model).values | {CHARGE: result} for result in (">4000", "<4000", 1500)]
    failed, unsettled, _ = verdicts(predicted(model, rows))
    assert failed.startswith("Measured over 4000 C: fails.")
    assert unsettled.startswith("Measured under 4000 C, which does not settle it.")


@pytest.mark.parametrize("factor", [1.8, 0.5])
def test_after_a_surprise_the_interval_covers_a_bad_test_and_a_changed_concrete(factor):
    model = trained("gp")
    early, plain = (typed(model, **{AGE: age}).predictions for age in (28.0, 90.0))
    sheet = typed(model, early=(factor * early.value[0], 28), **{AGE: 90.0})
    found = sheet.predictions
    assert found.lower[0] <= min(plain.lower[0] * 1.0001, factor * plain.value[0])
    assert found.upper[0] >= max(plain.upper[0] * 0.9999, factor * plain.value[0])
    assert "surprise" in found.notes[0]
    assert np.isnan(sheet.compliance.chance[0])


def test_an_ordinary_early_result_keeps_its_chance():
    model = trained("gp")
    early = typed(model, **{AGE: 28.0}).predictions.value[0]
    assert np.isfinite(typed(model, early=(1.03 * early, 28), **{AGE: 90.0}).compliance.chance[0])


@pytest.mark.parametrize("value", [22, 0, -5, 250_000])
def test_a_value_that_cannot_be_that_test_is_queried_and_moves_nothing(value):
    model = trained("gp")
    sheet = typed(model, early=(value, 28), **{AGE: 90.0})
    assert sheet.predictions.value == pytest.approx(typed(model, **{AGE: 90.0}).predictions.value)
    assert "another test's" in sheet.predictions.notes[0]
    assert np.isnan(sheet.compliance.chance[0])


@pytest.mark.parametrize("result", [9000, ">9000"])
def test_a_surprise_counts_at_the_limits_age_too(result):
    model = trained("gp")
    rows = [typical_mix(model).values | {AGE: 28, CHARGE: result}]
    assert np.isnan(predicted(model, rows, charge_limit(2000, age=90), early=True).compliance.chance[0])


@pytest.mark.parametrize(("names", "is_used"), [(("Pier", "Pier"), True), (("Pier", "Deck"), False)])
def test_an_early_result_serves_only_the_casting_of_its_own_name(names, is_used):
    model = trained("gp")
    early = {"Mix": names[0]} | typical_mix(model).values | {AGE: 28, CHARGE: 9000}
    later = early | {"Mix": names[1], AGE: 90, CHARGE: ""}
    assert ("9000" in predicted(model, [early, later], early=True).predictions.notes[1]) == is_used
