from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import multivariate_normal

from core.common.errors import InputError
from core.concrete.required_average import required_average
from core.export.prediction_files import answers_table
from core.figures.display_units import units_in_use
from core.importing.reading import read_workbook
from core.prediction.compliance_tables import requirements_table
from core.prediction.findings import Obstacle, Verdict
from core.prediction.joint_chance import chance_of_all
from core.prediction.sheets import predict_dataset, predict_typed, read_sheet
from core.prediction.specification import Requirement
from core.prediction.verdicts import check_sheet
from core.prediction.what_if import mix_of, starting_mix, typical_mix
from core.storage.specifications import forget, keep, kept, presets, specification_named, unlike_its_preset
from core.training.scope import Doubt
from tests import mix_tables
from tests.planted import write_rows
from tests.specifications import all_of, average_strength, charge, specified_strength, verdicts

MIX = {"Cement (kg/m3)": 280.0, "Fly ash (kg/m3)": 40.0, "Slag (kg/m3)": 80.0, "Water (kg/m3)": 160.0}
MIX |= {"Sand (kg/m3)": 750.0, "Coarse aggregate (kg/m3)": 1060.0, "Age (days)": 28.0}


def checked(*requirements, kind="strength", **values):
    model = mix_tables.model(kind)
    mix = typical_mix(model).replace(values=MIX | values) if kind != "shares" else typical_mix(model)
    return check_sheet(model, predict_typed(model, [mix]), all_of(*requirements))


def from_sheet(folder, columns, *requirements):
    model = mix_tables.model("strength")
    row = MIX | columns
    dataset = read_sheet(model, read_workbook(write_rows(folder / "new.csv", [list(row), list(row.values())])))
    return check_sheet(model, predict_dataset(model, dataset), all_of(*requirements))


@pytest.mark.parametrize(
    ("specified", "deviation", "unit", "expected"),
    [
        (20, None, "MPa", 27),
        (35, None, "MPa", 43.3),
        (50, None, "MPa", 60),
        (30, 3, "MPa", 34.02),
        (30, 5, "MPa", 38.15),
        (50, 6, "MPa", 58.98),
        (5000, None, "psi", 6200),
        (6, None, "ksi", 7.3),
        (4000, 600, "psi", 4898),
    ],
)
def test_the_required_average(specified, deviation, unit, expected):
    assert required_average(specified, deviation, unit) == pytest.approx(expected)


def test_strength_is_held_to_the_required_average_in_any_unit():
    plain = checked(average_strength(6200 * 0.006894757)).compliance
    assert checked(specified_strength(5000, "psi")).compliance.chance == pytest.approx(plain.chance)


@pytest.mark.parametrize("seed", range(6))
def test_the_chance_of_all_is_that_of_a_multivariate_normal(seed):
    rng = np.random.default_rng(seed)
    correlations = np.corrcoef(rng.normal(size=(3, 9)))
    low, high = np.array([-np.inf, rng.uniform(-2, 0), -1.5]), np.array([rng.uniform(0, 2), np.inf, 2.0])
    exact = multivariate_normal(cov=correlations, seed=0).cdf(high, lower_limit=low)
    ends = [ndtr(np.array([[a], [b]])) for a, b in zip(low, high, strict=True)]
    assert chance_of_all(ends, correlations)[0] == pytest.approx(exact, abs=0.01)


def test_two_requirements_that_are_each_likely_leave_the_whole_in_doubt():
    first, second = checked(charge(9000), average_strength(10)).compliance.findings
    compliance = checked(charge(first.upper[0] * 0.985), average_strength(second.lower[0] * 1.006)).compliance
    assert compliance.verdicts[:, 0].tolist() == [Verdict.LIKELY] * 2
    assert compliance.chance[0] < 0.9
    assert compliance.overall[0] == Verdict.IN_DOUBT


def test_a_recipe_that_breaks_a_limit_has_no_chance_of_meeting_it_all():
    sheet = checked(charge(9000), Requirement(subject="slag", unit="%", most=15))
    assert sheet.compliance.findings[1].value[0] == 20
    assert sheet.compliance.chance[0] == 0
    assert verdicts(sheet) == ["Slag in the binder: not met."]


def test_a_ratio_that_rounds_to_its_limit_meets_it():
    ratio = Requirement(subject="water_binder", most=0.4)
    assert checked(ratio, **{"Water (kg/m3)": 160.1}).compliance.overall[0] == Verdict.MET
    assert checked(ratio, **{"Water (kg/m3)": 161.0}).compliance.overall[0] == Verdict.NOT_MET


def test_within_an_age_is_judged_at_the_latest_test_by_then():
    findings = checked(*presets()["CSA A23.1 C-1"].requirements).compliance.findings
    assert [each.age[0] for each in findings[:2]] == [56, 56]
    assert checked(specified_strength(30, age=91)).compliance.findings[0].obstacle == Obstacle.OTHER_AGE


def test_a_table_of_shares_cannot_tell_the_binder_content_or_an_absent_addition():
    wanted = (
        Requirement(subject="binder", unit="kg/m3", least=300),
        Requirement(subject="silica_fume", unit="%", most=8),
    )
    assert [each.obstacle for each in checked(*wanted, kind="shares").compliance.findings] == [
        Obstacle.NOT_IN_RECIPE
    ] * 2
    assert checked(*wanted).compliance.overall[0] == Verdict.MET


def test_an_ingredient_that_the_model_does_not_read_leaves_the_recipe_unchecked(tmp_path):
    sheet = from_sheet(tmp_path, {"Silica fume (kg/m3)": 60}, Requirement(subject="silica_fume", unit="%", most=8))
    assert sheet.compliance.overall[0] == Verdict.NOT_CHECKED


def test_a_measured_strength_that_fails_overrules_a_hopeful_prediction(tmp_path):
    sheet = from_sheet(tmp_path, {"Strength (MPa)": 28}, charge(9000), average_strength(30, age=28))
    assert sheet.compliance.overall[0] == Verdict.FAILS
    assert verdicts(sheet)[0].startswith("Average strength at 28 d: fails.")


def test_an_exported_table_has_each_requirement_and_names_what_was_not_checked(tmp_path):
    slump = Requirement(subject="slump", unit="mm", least=75, most=150)
    sheet = from_sheet(tmp_path, {}, charge(9000), specified_strength(25), slump)
    table = answers_table(mix_tables.model("strength"), sheet)
    row = dict(zip(table.headers, table.rows[0], strict=True))
    assert row["predicted_verdict"] == "in doubt"
    assert "Not checked: Slump or slump flow 75 to 150 mm" in row["limit_note"]
    assert row["predicted_2_compressive_strength (MPa)"] == row["Predicted Strength at 28 d (MPa)"]


def test_an_exported_table_reads_back_with_no_prediction_taken_for_a_result(tmp_path):
    model = mix_tables.model("strength")
    table = answers_table(model, from_sheet(tmp_path, {}, charge(9000), specified_strength(25)))
    again = read_sheet(model, read_workbook(write_rows(tmp_path / "out.csv", [table.headers, *table.rows])))
    compliance = check_sheet(
        model, predict_dataset(model, again), all_of(charge(9000), specified_strength(25))
    ).compliance
    assert [each.specimens[0] for each in compliance.findings] == [0, 0]


def test_the_table_is_in_the_chosen_units():
    compliance = checked(specified_strength(30), Requirement(subject="binder", unit="kg/m3", least=340)).compliance
    with units_in_use("us"):
        strength, binder, _ = requirements_table(compliance, 0).rows
    assert strength[3] == "≥ 5555 psi (f'c 4351)"
    assert binder[5] == "674.2 lb/yd³"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"subject": "water_binder", "most": 45}, "is a ratio"),
        ({"subject": "specified_strength", "unit": "psi", "least": 35}, "check the unit"),
        ({"subject": "slump", "least": 150, "most": 75}, "above the most"),
        ({"subject": "fly_ash", "unit": "%", "most": 120}, "more than 100%"),
        ({"subject": "binder"}, "needs its limit"),
    ],
)
def test_a_requirement_that_cannot_be_meant_is_refused(fields, words):
    with pytest.raises(InputError, match=words):
        Requirement.parse(fields)


def test_specifications_are_kept_and_a_damaged_list_is_never_written_over(tmp_path, monkeypatch):
    monkeypatch.setenv("CHLORCAST_HOME", str(tmp_path))
    keep(own := all_of(charge(1200), name="Pier"))
    keep(own.replace(name="Quay"))
    forget("Quay")
    assert list(kept()) == ["Pier"]
    assert specification_named("pier") == own
    (tmp_path / "specifications.json").write_text("{")
    with pytest.raises(InputError, match="damaged"):
        keep(own)
    assert (tmp_path / "specifications.json").read_text() == "{"


def test_a_mass_of_something_unknown_leaves_the_whole_recipe_unchecked():
    model = mix_tables.model("masses")
    inputs = [spec.replace(meaning=None) if spec.meaning == "fly_ash" else spec for spec in model.table.inputs]
    model = model.replace(table=model.table.replace(inputs=tuple(inputs)))
    wanted = all_of(
        Requirement(subject="all_additions", unit="%", most=60), Requirement(subject="water_binder", most=1)
    )
    findings = check_sheet(model, predict_typed(model, [typical_mix(model)]), wanted).compliance.findings
    assert [each.obstacle for each in findings] == [Obstacle.UNKNOWN_INGREDIENT] * 2


@pytest.mark.parametrize("kind", ["masses", "ratios", "shares", "pounds"])
def test_the_form_starts_on_a_mix_in_range_that_is_nobodys_recipe(kind):
    model = mix_tables.model(kind)
    found = predict_typed(model, [starting_mix(model)]).predictions
    assert found.in_range[0]
    assert not (found.rows.X[0] == model.table.X).all(axis=1).any()


def test_a_presets_note_goes_with_the_last_of_its_requirements():
    preset = presets()["CSA A23.1 C-1"]
    assert unlike_its_preset(preset.replace(name="Pier")).note == preset.note
    assert unlike_its_preset(preset.replace(name="Pier", requirements=(charge(900),))).note == ""


def test_a_recipe_that_failed_before_gets_no_chance_though_its_result_is_not_told():
    model = mix_tables.model("strength")
    strength = model.others[0]
    mix = mix_of(model, strength.table.X[0])
    sheet = replace(predict_typed(model, [mix]), source="a client's report")
    compliance = check_sheet(model, sheet, all_of(average_strength(strength.table.y[0] + 0.1, age=28))).compliance
    assert compliance.doubts[0] == Doubt.MISSED_BEFORE
    assert np.isnan(compliance.chance[0])
    assert np.isnan(compliance.findings[0].measured[0])


def test_a_measured_verdict_stands_beside_the_measured_value_and_no_chance(tmp_path):
    sheet = from_sheet(tmp_path, {"Strength (MPa)": 28}, charge(9000), average_strength(30, age=28))
    _, strength, whole = requirements_table(sheet.compliance, 0).rows
    assert strength[1:3] == whole[1:3] == ["✗ Fails", "–"]
    assert strength[5] == "28 MPa, measured"
