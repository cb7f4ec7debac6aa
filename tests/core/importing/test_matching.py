import numpy as np
import pytest

from core.common.errors import InputError
from core.concrete.columns import ColumnSpec
from core.data.mixes import UNKNOWN_STUDY
from core.data.table import UNSEEN_CATEGORY
from core.importing.headers import read_header
from core.importing.matching import match_column, match_inputs, read_rows
from core.importing.programme import training_table
from tests.core.importing.sheets import changed, clean, read, workbook

MASSES = training_table(read(clean()))
SHARES = training_table(
    read(
        [
            ["Lab", "Cement type", "Slag (% of binder)", "w/b", "Dnssm"],
            ["North", "CEM I", 0, 0.4, 9],
            ["North", 42.5, 30, 0.5, 7],
            ["South", "CEM I", 50, 0.45, 4],
        ]
    )
)


def matched(rows, table=MASSES):
    dataset = read_rows(workbook(rows), table.inputs, table.target, table.study_header)
    return match_inputs(dataset, table.inputs, table.studies, table.study_header)


def test_the_training_sheet_matches_itself():
    assert matched(clean()).X.tolist() == MASSES.X.tolist()


def test_one_row_in_another_order_language_and_unit_with_an_old_prediction():
    rows = matched([["Edad (semanas)", "prediction", "Agua (L)", "GGBS", "Cement (lb/yd3)"], [4, 2000, 168, "", 600]])
    assert rows.X[0] == pytest.approx([355.966, 0, 168, 0.47196, 28], rel=1e-4)
    assert not rows.faults


def test_shares_and_the_water_ratio_follow_from_masses():
    rows = matched([["Cement type", "Cement", "Slag", "Water"], ["cem i", 240, 80, 160]], SHARES)
    assert rows.X.tolist() == [[0, 25, 0.5]]


def test_masses_follow_from_shares_of_a_stated_binder():
    rows = matched([["Binder (kg/m3)", "Slag (%)", "w/b", "Age"], [400, 25, 0.42, 28]])
    assert rows.X.tolist() == [[300, 100, 168, 0.42, 28]]


def test_a_share_beside_the_cements_mass_is_of_the_whole_binder():
    rows = matched([["Cement", "Slag (%)", "Water", "w/b", "Age"], [300, 25, 168, 0.42, 28]])
    assert rows.X.tolist() == [[300, 100, 168, 0.42, 28]]


def test_a_share_is_never_taken_for_a_mass():
    with pytest.raises(InputError, match=r"“Slag \(%\)”.* cannot be converted"):
        matched([["Slag (%)", "w/b", "Age"], [25, 0.42, 28]])


def test_a_column_that_had_no_unit_in_training_is_taken_as_it_stands():
    table = training_table(read([["Humidity", "Charge"], [50, 900], [70, 1100]]))
    assert matched([["Mix", "Humidity (%)"], ["A", 60]], table).X.tolist() == [[60]]


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match=r"no column for “Age \(days\)”"):
        matched([row[:5] for row in clean()])


def test_a_column_given_twice_is_refused():
    with pytest.raises(InputError, match="twice"):
        matched([[*row, row[1]] for row in clean()])


def test_bad_rows_get_a_fault_and_keep_their_place():
    rows = matched(changed(B2="", C3="#REF!", F4="soon", E5="", G6="junk"))
    assert len(rows.X) == 6
    assert sorted(rows.faults) == [0, 1, 2]
    assert "C3" in rows.faults[1]
    assert rows.X[3, 3] == 0.42


def test_a_blank_that_is_not_essential_is_a_gap():
    rows = matched([["Cement type", "Slag", "w/b"], ["CEM I", 10, ""], ["CEM I", 10, 0.4]], SHARES)
    assert np.isnan(rows.X[0, 2])
    assert not rows.faults


def test_a_mix_with_only_its_name_still_gets_a_row():
    rows = matched([*clean()[:3], ["D"], *clean()[3:]])
    assert (len(rows.X), list(rows.faults)) == (7, [2])


def test_categories_and_studies():
    rows = matched(
        [["Lab", "Cement type", "Slag", "w/b"], ["south", "42.5", 10, 0.4], ["East", "CEM V", 20, 0.4]], SHARES
    )
    assert rows.X.tolist() == [[1, 10, 0.4], [UNSEEN_CATEGORY, 20, 0.4]]
    assert rows.unseen == {(1, 0): "CEM V"}
    assert rows.study.tolist() == [1, UNKNOWN_STUDY]


def test_a_mix_with_no_study_is_not_given_the_one_above():
    rows = matched([["Lab", "Cement type", "Slag", "w/b"], ["South", "CEM I", 10, 0.4], ["", "CEM I", 20, 0.4]], SHARES)
    assert rows.study.tolist() == [1, UNKNOWN_STUDY]


def test_an_addition_that_the_model_does_not_know_is_pointed_out():
    rows = matched([["Cement", "Slag", "Silica fume", "Water", "Age"], [300, 0, 0, 160, 28], [300, 0, 30, 160, 28]])
    assert list(rows.cautions) == [1]


def test_results_of_other_methods_or_ages_are_never_matched():
    dataset = read([["w/b", "Da (m2/s)", "RCPT 56 d"], [0.4, 5e-12, 900], [0.5, 8e-12, 1800]])

    def match(header, meaning, unit):
        return match_column(dataset, ColumnSpec(header=header, meaning=meaning, unit=unit, age=read_header(header).age))

    assert match("D", "diffusion_coefficient", "1e-12 m2/s") == pytest.approx([5, 8])
    assert match("D", "migration_coefficient", "1e-12 m2/s") is None
    assert match("Q at 28 d", "charge_passed", "C") is None


@pytest.mark.parametrize(
    "heading",
    [
        [["Cement", "Water", "Cover (mm)", "Voltage"], ["kg/m3", "kg/m3", "mm", "-"]],
        [["Mix (kg/m3)", "", "Set-up", ""], ["Cement", "Water", "Cover (mm)", "Voltage"]],
    ],
)
def test_unknown_columns_under_two_rows_of_headers(heading):
    mixes = [[400, 160, 30, 60], [350, 170, 50, 30]]
    rows = [["Cement", "Water", "Cover (mm)", "Voltage", "Charge"], *([*mix, 3000] for mix in mixes)]
    assert matched([*heading, *mixes], training_table(read(rows))).X.tolist() == mixes


def test_a_recycled_share_of_the_coarse_aggregate_is_not_counted_twice():
    paste = ["Cement (kg/m3)", "Water (kg/m3)"]
    masses = [*paste, "Superplasticizer (kg/m3)", "Coarse aggregate (kg/m3)", "Recycled aggregate (kg/m3)", "Dnssm"]
    tested = [[400, 160, 2, 1000, 0, 9], [380, 170, 3, 500, 500, 12], [420, 165, 4, 700, 300, 10]]
    shares = [*paste, "Superplasticizer (% of binder)", "Coarse aggregate (kg/m3)", "RCA replacement (%)"]
    rows = matched([shares, [400, 160, 0.5, 1000, 0], [400, 160, 1, 1000, 40]], training_table(read([masses, *tested])))
    assert rows.X.tolist() == [[400, 160, 2, 1000, 0], [400, 160, 4, 600, 400]]
    assert rows.unused == ()
