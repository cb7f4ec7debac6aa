from dataclasses import replace

import numpy as np
import pytest

from core.common.errors import InputError, Stopped
from core.common.monitor import Monitor
from core.concrete.columns import ColumnSpec
from core.concrete.materials import Material
from core.data.table import InputRows
from core.design.design import design
from core.design.request import Aims, DesignRequest, Range
from core.design.search import DISTINCT
from core.design.tables import recipes_table
from core.design.wording import words_of
from core.importing.dataset import Column
from core.importing.programme import programme_of
from core.prediction.predictions import predict
from core.prediction.specification import Specification
from core.project.designing import design_mixes, why_out_of_date
from core.project.opening import load_project, save_project
from core.project.reporting import technical_report
from core.storage.specifications import with_exposure_class
from core.training.model_set import ModelSet
from tests import made_up, mix_tables
from tests.benchmarks.design_quality import LAWS, one_design
from tests.specifications import all_of, average_strength, charge_limit
from tests.trained import trained

GRAVITY = [3.15, 2.25, 2.87, 1, 2.62, 2.65]
CO2 = [0.82, 0.027, 0.143, 0.0003, 0.014, 0.046]
LIMIT = charge_limit(1500)


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    mix_tables.shorten_search(monkeypatch)


def designed(kind="masses", limit=LIMIT, ranges=None, **aims):
    ranges = {name: Range(low=low, high=high) for name, (low, high) in (ranges or {}).items()}
    return design(ModelSet(mix_tables.model(kind)), limit, DesignRequest(aims=Aims(**aims), ranges=ranges))


def binder(found):
    return found.mixes.X[:, :3].sum(axis=1)


def test_a_design_on_a_known_law_is_near_its_optimum_and_truly_passes(monkeypatch):
    monkeypatch.undo()
    runs = [one_design(LAWS["binary"], "gp", seed=seed) for seed in (1, 2, 3)]
    assert np.mean([run["CO2 over the least in the box"] for run in runs]) < 0.05
    assert min(run["true chance of passing"] for run in runs) > 0.85


def test_the_mixes_are_castable_distinct_in_range_and_meet_the_limit():
    found, model = designed(), mix_tables.model("masses")
    X = found.mixes.X
    assert found.met
    assert len(X) >= 4
    assert (found.compliance.chance >= 0.9).all()
    assert (found.bound <= 1500).all()
    assert (X[:, :6] / GRAVITY).sum(axis=1) == pytest.approx(980, abs=3)
    assert found.mixes.co2 == pytest.approx(X[:, :6] @ CO2)
    assert (np.diff(found.mixes.co2) >= 0).all()
    assert ((X.round() == X) | (model.table.X.min(axis=0) == X) | (model.table.X.max(axis=0) == X)).all()
    again = predict(model, InputRows(X, np.full(len(X), -1), {}, {}))
    assert again.in_range.all()
    assert again.value == pytest.approx(found.mixes.result)
    places = X[:, :6] / np.ptp(model.table.X[:, :6], axis=0)
    assert np.sort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1].min() >= DISTINCT
    assert (made_up.true_charge(X) <= 1500).all()
    assert "Strength is unchecked" in " ".join(words_of(found).cautions)
    assert "pass" not in words_of(found).summary


def test_the_best_tested_mix_is_the_leanest_that_passed_at_the_limits_age():
    found, table = designed(limit=charge_limit(1500, age=56)), mix_tables.model("masses").table
    passed = table.X[(table.X[:, 6] == 56) & (table.y <= 1500)]
    assert found.tested.co2[found.best_tested] == pytest.approx((passed[:, :6] @ CO2).min())
    assert words_of(found).best_tested.endswith("passes.")
    assert (found.mixes.X[:, 6] == 56).all()


def test_a_recipe_shows_its_water_binder_ratio_once():
    found = designed()
    rows = {row[0]: row[-1] for row in recipes_table(found, [0]).rows}
    assert rows["Water/binder"] == pytest.approx(found.mixes.X[0, 3] / binder(found)[0], abs=0.005)
    assert "Water/binder" not in [row[0] for row in recipes_table(designed("ratios"), [0]).rows]


def test_a_limit_that_every_result_meets_is_queried():
    assert "check its value and its unit" in words_of(designed(limit=charge_limit(150_000))).cautions[0]


def test_more_confidence_takes_more_margin_and_more_specimens_less():
    def margin(found):
        return found.bound[0] / found.mixes.result[0]

    assert (
        margin(designed(limit=charge_limit(1500, confidence=99)))
        > margin(designed())
        > margin(designed(limit=charge_limit(1500, specimens=6)))
    )


def test_a_place_where_the_model_is_too_hopeful_gains_the_search_nothing(monkeypatch):
    model = trained("linear", mixes=60)
    honest = type(model.fitted).predict

    def lucky(fitted, X, study):
        return honest(fitted, X, study) * np.where(X[:, 3] / X[:, :3].sum(axis=1) > 0.5, 0.2, 1)

    monkeypatch.setattr(type(model.fitted), "predict", lucky)
    found = design(ModelSet(model), LIMIT, DesignRequest())
    assert found.met
    assert (made_up.true_charge(found.mixes.X) < 1500).all()


def test_the_same_seed_gives_the_same_mixes_and_the_search_reports_as_it_goes():
    points = []
    found = design(
        ModelSet(mix_tables.model("masses")), LIMIT, DesignRequest(), monitor=Monitor(on_point=points.append)
    )
    assert np.array_equal(found.mixes.X, designed().mixes.X)
    scores = [point.score for point in points]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] > scores[-1] == pytest.approx(found.mixes.co2[0])
    with pytest.raises(Stopped):
        design(ModelSet(mix_tables.model("masses")), LIMIT, DesignRequest(), monitor=Monitor(should_stop=lambda: True))


def test_cost_follows_the_users_own_prices():
    def slag(price):
        request = DesignRequest(aims=Aims(objective="cost"), materials={"Slag (kg/m3)": Material(cost=price)})
        return design(ModelSet(mix_tables.model("masses")), charge_limit(2500), request).mixes.X[0, 2]

    assert slag(5000) < 30 < 70 < slag(1)


def test_if_nothing_meets_the_limit_it_says_so_and_shows_the_nearest():
    found = designed(limit=charge_limit(100))
    assert not found.met
    assert words_of(found).summary.startswith("No mix")
    assert found.mixes.names[0] == "Nearest 1"
    assert found.bound[0] == found.bound.min()
    assert found.mixes.result[0] < np.quantile(found.tested.result, 0.1)
    assert words_of(found).best_tested.endswith("fails.")


@pytest.mark.parametrize("options", [{"mixes": 7}, {"folds": 0}])
def test_without_calibration_there_is_a_margin_but_no_confidence(options):
    found = design(ModelSet(trained("gp", **options)), charge_limit(2500), DesignRequest())
    assert found.met
    assert np.isnan(found.compliance.chance).all()
    assert (found.bound > 1.05 * found.mixes.result).all()
    assert "90%" not in words_of(found).summary
    assert words_of(found).cautions[0].startswith("No confidence is claimed")


def test_ranges_fixed_values_and_wishes_are_kept():
    ranges = {"Slag (kg/m3)": (40, 90), "water_binder:": (0.4, 0.4), "binder:": (380, 380)}
    found = designed(limit=charge_limit(2500), ranges=ranges | {"share_of_binder:Fly ash (kg/m3)": (10, 15)})
    _, fly_ash, slag, water, *_ = found.mixes.X.T
    assert found.met
    assert binder(found) == pytest.approx(380)
    assert water == pytest.approx(152)
    assert ((slag >= 40) & (slag <= 90) & (fly_ash >= 38) & (fly_ash <= 57)).all()


def test_ratio_and_total_columns_agree_with_the_masses_even_when_fixed():
    for ranges in ({}, {"w/c": (0.42, 0.42), "Total binder (kg/m3)": (400, None)}):
        found = designed("ratios", ranges=ranges)
        X = found.mixes.X
        assert X[:, 7] == pytest.approx(X[:, 3] / binder(found), abs=6e-4), "the column headed w/c holds w/b"
        assert X[:, 8] == pytest.approx(binder(found), abs=0.06)
    assert (X[:, 7] == 0.42).all()
    assert (X[:, 8] >= 400).all()


def test_a_laboratory_that_tested_one_ratio_gets_exactly_that_ratio():
    found = designed("one ratio", charge_limit(2500))
    assert len(found.mixes.X) > 2
    assert found.mixes.X[:, 3] / binder(found) == pytest.approx(0.45, rel=1e-6)


def test_a_table_that_lacks_a_mass_saves_no_carbon_by_leaving_aggregate_out():
    found = designed("part")
    assert found.mixes.co2 == pytest.approx(found.mixes.X[:, :4] @ CO2[:4])
    assert "volume is unchecked" in " ".join(words_of(found).cautions)
    assert (found.filler > 700).all()


def test_pounds_per_cubic_yard_give_the_same_carbon():
    found = designed("pounds")
    assert found.mixes.masses == pytest.approx(found.mixes.X[:, :6] * 0.5932764)
    assert found.mixes.co2[0] == pytest.approx(designed().mixes.co2[0], rel=0.03)


@pytest.mark.parametrize(
    ("kind", "name"), [("recycled", "share_of_coarse:Recycled aggregate (kg/m3)"), ("recycled share", "RCA (%)")]
)
def test_at_least_thirty_percent_recycled_aggregate(kind, name):
    found = designed(kind, ranges={name: (30, None)})
    coarse, recycled = found.mixes.masses[:, 5:7].T
    assert found.met
    assert (recycled / (coarse + recycled) >= 0.3 - 1e-9).all()
    assert (found.mixes.masses / [*GRAVITY, 2.4]).sum(axis=1) == pytest.approx(985, abs=25)


def test_an_exposure_class_counts_only_cement_unless_told_otherwise():
    strict = designed(limit=with_exposure_class(charge_limit(3000), "XD1", False))
    cement, water = strict.mixes.X[:, [0, 3]].T
    assert (cement >= 300).all()
    assert (water / cement <= 0.55).all()
    assert "partial" in " ".join(words_of(strict).cautions)
    loose = designed(limit=with_exposure_class(charge_limit(3000), "XS3", True))
    assert (binder(loose) >= 340).all()
    assert (loose.mixes.X[:, 3] / binder(loose) <= 0.45).all()
    assert loose.mixes.X[0, 0] < 300


def test_a_table_of_shares_asks_for_the_binder_content():
    with pytest.raises(InputError, match="binder content") as refusal:
        designed("shares")
    assert refusal.value.field == "binder"
    request = DesignRequest(aims=Aims(binder=360), categories={"Cement type": "cem ii"}, study="South")
    found = design(ModelSet(mix_tables.model("shares")), LIMIT, request)
    X = found.mixes.X
    assert found.cells(X[0])[0] == "CEM II"
    assert found.study == ("Study", "South")
    assert X[:, 1:4].sum(axis=1) == pytest.approx(100)
    assert found.mixes.masses == pytest.approx(3.6 * np.column_stack([X[:, 1:4], 100 * X[:, 4]]))


def test_little_binder_does_not_lead_to_a_mix_too_dry_to_cast():
    def least_water(**ranges):
        return designed("shares", charge_limit(700), ranges, binder=300).mixes.masses[:, 3].min()

    assert least_water() >= 129
    assert least_water(**{"water:": (100, None)}) < 120
    assert least_water(**{"w/b": (0.38, 0.38)}) == pytest.approx(114)


@pytest.mark.parametrize(
    ("asked", "field", "words"),
    [
        ({"ranges": {"Water (kg/m3)": (200, 150)}}, "Water (kg/m3)", "the least, 200, is above the most, 150"),
        ({"ranges": {"Cement (kg/m3)": (900, None)}}, "Cement (kg/m3)", "the tests cover"),
        ({"ranges": {"Slag (kg/m3)": (-5, 20)}}, "Slag (kg/m3)", "cannot be negative"),
        ({"ranges": {"Age (days)": (28, 56)}}, "Age (days)", "one value"),
        ({"limit": charge_limit(1500, age=7)}, "Age (days)", "the tests cover 28 to 56"),
        ({"limit": Specification()}, "specification", "Give the specification a limit"),
        ({"limit": all_of(average_strength(30))}, "specification", "not learnt this test"),
        (
            {"ranges": {"Cement (kg/m3)": (None, 200)}, "limit": with_exposure_class(LIMIT, "XD1", False)},
            None,
            "miss the range for",
        ),
        ({"kind": "unknown"}, None, "Give the columns their meanings"),
    ],
)
def test_what_cannot_be_is_refused_with_its_field(asked, field, words):
    with pytest.raises(InputError, match=words) as refusal:
        designed(**asked)
    assert refusal.value.field == field


def test_a_second_model_holds_the_strength():
    state, _ = mix_tables.project("strength")
    state = state.model_copy(update={"specification": charge_limit(1500, age=56)})
    free = design_mixes(state)
    held = design_mixes(state.model_copy(update={"specification": state.specification.plus(average_strength(40))}))
    at_28_days = [np.column_stack([found.mixes.X[:, :6], np.full(len(found.mixes.X), 28)]) for found in (free, held)]
    assert mix_tables.true_strength(at_28_days[0])[0] < 39
    assert held.met
    assert (mix_tables.true_strength(at_28_days[1]) > 39.5).all()
    assert (held.compliance.findings[1].chance >= 0.9).all()
    assert dict(words_of(held).assumptions)["Requirement: Average strength"] == "at least 40 MPa at 28 d"
    assert "unchecked" not in " ".join(words_of(held).cautions)


def test_mixes_in_shares_are_put_to_a_strength_model_of_masses():
    strength, model = mix_tables.project("strength")[0].model.others[0], mix_tables.model("shares")
    found = design(
        ModelSet(model, (strength,)),
        LIMIT.plus(average_strength(38)),
        DesignRequest(aims=Aims(binder=400), study="North"),
    )
    X = np.column_stack([found.mixes.masses, np.full((len(found.mixes.X), 3), 28)])
    assert found.met
    assert found.compliance.findings[1].value == pytest.approx(mix_tables.true_strength(X), rel=0.05)


def test_a_strength_whose_header_names_its_age_counts_once_for_each_mix():
    data = made_up.dataset(mixes=10)
    spec = ColumnSpec(header="Strength at 28 d (MPa)", meaning="compressive_strength", unit="MPa", age=28)
    data = replace(data, columns=(*data.columns, Column(spec, "result", np.repeat(np.arange(30.0, 40), 3))))
    table = programme_of(data).table(programme_of(data).results_of("compressive_strength"))
    assert len(table) == 10
    assert "age" not in [spec.meaning for spec in table.inputs]


def test_a_design_is_saved_reported_and_goes_out_of_date(tmp_path):
    state, prepared = mix_tables.project("masses")
    state = state.model_copy(update={"specification": LIMIT})
    found = design_mixes(state)
    save_project(state.model_copy(update={"design": found}), tmp_path / "work.chlorcast")
    state = load_project(tmp_path / "work.chlorcast")
    assert np.array_equal(state.design.mixes.X, found.mixes.X)
    assert not why_out_of_date(state.design, state, prepared)
    other = mix_tables.project("masses", "linear")[0].results
    assert "model has changed" in why_out_of_date(found, state.model_copy(update={"results": other}), prepared)
    state = state.model_copy(update={"request": DesignRequest(materials={"Cement (kg/m3)": Material(co2=0.6)})})
    blocks = next(
        section.blocks for section in technical_report(state, prepared).sections if section.title == "Mix design"
    )
    assert blocks[0].lead == "Out of date."
    assert "settings have changed" in blocks[0].text
    assert words_of(found).summary in blocks
