import numpy as np
import pytest
from pytest import approx

from core.common.errors import InputError
from core.design.batching import Batching
from core.design.next_tests import next_tests
from core.design.request import DesignRequest, Trials
from core.design.ticket_recipe import Kind
from core.design.ticket_tables import weigh_out_table
from core.design.ticket_units import UNITS
from core.design.ticket_wording import cautions, not_weighed
from core.prediction.specification import Specification
from tests import mix_tables
from tests.reports import work_with
from tests.tickets import METRIC, masses, resolver_of, ticket_for, worked_ticket, write_sheet

PLAIN = {header: value for header, value in METRIC.items() if header != "Superplasticiser (%)"}
SHARES = {"Fly ash (%)": 25, "w/b": 0.4}


def test_a_metric_ticket_worked_by_hand(tmp_path):
    # 50 L is 0.05 m³.
    # Sand: 765 × 0.05 = 38.25 SSD; / 1.02 = 37.5 dry; × 1.06 = 39.75 wet; free water 1.5.
    # Stone: 1010 × 0.05 = 50.5 SSD; / 1.01 = 50 dry; × 1.002 = 50.1; free water -0.4.
    # Admixture: 0.81% × 400 × 0.05 = 0.162 kg; / 1.08 = 150 mL; water 0.6 × 0.162 = 0.0972.
    # Water: 8 - 1.5 + 0.4 - 0.0972 = 6.8028.
    # Litres: 15/3.15 + 5/2.25 + 38.25/2.6 + 50.5/2.7 + 7.9028 + 0.15 = 48.4522; / 0.98 = 49.4410.
    ticket = worked_ticket(tmp_path, "si")
    expected = {"Cement": 15, "Fly ash": 5, "Sand": 39.75, "Stone": 50.1, "Water": 6.8028, "Superplasticiser": 0.162}
    assert masses(ticket) == approx(expected)
    assert ticket.weighings[-1].millilitres == approx(150)
    assert ticket.yield_litres == approx(49.4410, abs=1e-4)
    assert ticket.density == approx(116.8148 / 0.049441, abs=0.01)
    assert ticket.water_binder == approx(0.4)


def test_a_customary_ticket_worked_by_hand(tmp_path):
    # 1.5 ft³ is 1/18 yd³, and water weighs 62.428 lb/ft³.
    # Sand: 1275 / 18 = 70.8333 SSD; / 1.02 = 69.4444 dry; × 1.06 = 73.6111; free water 2.7778.
    # Stone: 1818 / 18 = 101 SSD; / 1.01 = 100 dry; × 1.002 = 100.2; free water -0.8.
    # HRWR: 36 lb of binder × 8 / 100 = 2.88 fl oz = 85.172 mL; × 1.08 = 91.986 g = 0.2028 lb; water 0.1217.
    # Water: 15 - 2.7778 + 0.8 - 0.1217 = 12.9005.
    # ft³: (27.7778/3.15 + 8.2222/2.25 + 70.8333/2.6 + 101/2.7 + 14.8783 + 0.1878) / 62.428 / 0.98 = 1.5069.
    ticket = worked_ticket(tmp_path, "us")
    units = UNITS["us"]
    pounds = {name: units.mass.of(mass) for name, mass in masses(ticket).items()}
    expected = {"Cement": 27.7778, "Fly ash": 8.2222, "Sand": 73.6111, "Stone": 100.2, "Water": 12.9005, "HRWR": 0.2028}
    assert pounds == approx(expected, abs=1e-4)
    assert ticket.weighings[-1].millilitres == approx(85.172, abs=1e-3)
    assert units.dose.of(ticket.dose(ticket.weighings[-1].line)) == approx(8, abs=1e-4)
    assert units.volume.of(ticket.yield_litres) == approx(1.5069, abs=1e-4)


def test_oven_dry_design_masses_are_not_reduced_by_their_absorption(tmp_path):
    # Sand: 38.25 × 1.06, and 4% of it is free. Stone: 50.5 × 1.002, and it lacks 0.8%.
    found = masses(worked_ticket(tmp_path, "si", basis="dry"))
    assert [found["Sand"], found["Stone"], found["Water"]] == approx([40.545, 50.601, 8 - 1.53 + 0.404 - 0.0972])


def test_aggregate_from_the_oven_takes_more_water(tmp_path):
    found = masses(worked_ticket(tmp_path, "si", moisture={"Sand (kg/m3)": 0, "Stone (kg/m3)": 0}))
    assert [found["Sand"], found["Stone"], found["Water"]] == approx([37.5, 50, 8 + 0.75 + 0.5 - 0.0972])


def test_an_aggregate_with_no_moisture_is_named(tmp_path):
    ticket = worked_ticket(tmp_path, "si", moisture={"Sand (kg/m3)": 6})
    assert masses(ticket)["Stone"] == approx(50.5)
    assert cautions(ticket) == ["No moisture correction for Stone: the mass to weigh holds only at SSD."]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"materials": {}}, "absorption of Sand is needed"),
        ({"moisture": {"Sand (kg/m3)": 30}}, "more free water"),
    ],
)
def test_a_correction_that_cannot_be_made_is_refused(tmp_path, changes, words):
    with pytest.raises(InputError, match=words):
        worked_ticket(tmp_path, "si", **changes)


@pytest.mark.parametrize(
    ("header", "value", "millilitres"),
    [
        ("HRWR (kg/m3)", 2.4, 2000),
        ("HRWR (% of binder)", 0.6, 2000),
        ("HRWR (l/m3)", 2, 2000),
        ("HRWR (mL/100 kg)", 500, 2000),
        ("HRWR (oz/cwt)", 10, 2607.9),
        ("HRWR (oz/yd3)", 50, 1934.0),
        ("Glenium 7500 (oz/cwt)", 10, 2607.9),
    ],
)
def test_an_admixture_in_any_unit_is_measured_out(tmp_path, header, value, millilitres):
    ticket = ticket_for(tmp_path, PLAIN | {header: value}, materials={header: {"specific_gravity": 1.2}})
    assert [each.millilitres for each in ticket.of_kind(Kind.ADMIXTURE)] == approx([millilitres], abs=0.1)


def test_two_admixtures_of_one_kind_in_two_units_are_both_measured(tmp_path):
    doses = {"Retarder (kg/m3)": 1.1, "VMA (oz/cwt)": 4, "Plasticiser (kg/m3)": 1, "HRWR (oz/cwt)": 10}
    ticket = ticket_for(tmp_path, PLAIN | doses)
    assert [each.line.key for each in ticket.of_kind(Kind.ADMIXTURE)] == list(doses)


@pytest.mark.parametrize("again", [{"Superplasticiser (%)": 0.55}, {"HRWR (l/m3)": 2}])
def test_one_admixture_in_two_units_is_measured_once(tmp_path, again):
    ticket = ticket_for(tmp_path, PLAIN | {"HRWR (kg/m3)": 2.2} | again)
    assert [each.millilitres for each in ticket.of_kind(Kind.ADMIXTURE)] == approx([2000])


def test_what_cannot_be_weighed_is_named_and_a_price_is_not(tmp_path):
    ticket = ticket_for(tmp_path, PLAIN | {"Fibre (%)": 0.5, "Nano (%)": 2, "Cost ($/m3)": 140})
    (words,) = not_weighed(ticket.recipe, UNITS["si"])
    assert words.endswith(": Fibre (%) = 0.5; Nano (%) = 2.")


def test_an_amount_that_cannot_be_read_is_named(tmp_path):
    others = [METRIC | {"Cement (kg/m3)": 310 + step} for step in range(6)]
    ticket = ticket_for(tmp_path, METRIC | {"Superplasticiser (%)": "as needed"}, *others)
    assert ticket.recipe.missing == ("Superplasticiser (%)",)


def test_a_mix_of_shares_asks_for_what_it_lacks(tmp_path):
    assert resolver_of(tmp_path, SHARES).asked == ("binder", "sand_share")
    with pytest.raises(InputError, match="Binder content is needed"):
        ticket_for(tmp_path, SHARES)


def test_a_mix_of_shares_is_filled_by_absolute_volume(tmp_path):
    # 980 - 300/3.15 - 100/2.25 - 160 = 680.317 L; over (0.4/2.62 + 0.6/2.65) = 1794.63 kg.
    ticket = ticket_for(tmp_path, SHARES, binder=400, sand_share=40)
    expected = {"Cement": 300, "Fly ash": 100, "Water": 160, "Fine aggregate": 717.85, "Coarse aggregate": 1076.78}
    assert masses(ticket) == approx(expected, abs=0.02)


def test_a_mix_with_no_water_asks_for_its_ratio(tmp_path):
    dry = {header: value for header, value in PLAIN.items() if header != "Water (kg/m3)"}
    assert masses(ticket_for(tmp_path, dry, water_binder=0.42))["Water"] == approx(168)


def test_batch_weights_are_scaled_to_the_binder_content(tmp_path):
    batch = {"Cement (kg)": 8, "Water (kg)": 3.2, "Sand (kg)": 15, "Stone (kg)": 21}
    expected = {"Cement": 400, "Water": 160, "Sand": 750, "Stone": 1050}
    assert masses(ticket_for(tmp_path, batch, binder=400)) == approx(expected)


def test_a_total_of_aggregate_is_split_as_the_user_says(tmp_path):
    mix = {"Cement (kg/m3)": 400, "Water (kg/m3)": 160, "Total aggregate (kg/m3)": 1800}
    found = masses(ticket_for(tmp_path, mix, sand_share=40))
    assert [found["Fine aggregate"], found["Coarse aggregate"]] == approx([720, 1080])


def test_shares_that_leave_no_cement_are_refused(tmp_path):
    with pytest.raises(InputError, match="no room for Cement"):
        ticket_for(tmp_path, SHARES | {"Slag (%)": 80}, binder=400, sand_share=40)


def test_design_weighs_out_a_dose_in_ounces(tmp_path, monkeypatch):
    mix_tables.shorten_search(monkeypatch)
    mixes = [
        PLAIN | {"Cement (kg/m3)": 280 + 4 * step, "Retarder (kg/m3)": 1, "VMA (oz/cwt)": 3 + step % 4}
        for step in range(12)
    ]
    model = work_with(tmp_path, ("linear",), data=write_sheet(tmp_path / "mixes.csv", *mixes)).model
    assert "VMA (oz/cwt)" in Batching(model, DesignRequest()).keys
    batch = next_tests(model, Specification(), DesignRequest(), Trials(count=2))
    rows = {row[0]: row[1:] for row in weigh_out_table(batch, 50).rows}
    binder = 0.05 * batch.mixes.X[:, :2].sum(axis=1)
    assert np.array(rows["VMA, as mL"]) == approx(0.652 * batch.mixes.X[:, -1] * binder, abs=0.06)
