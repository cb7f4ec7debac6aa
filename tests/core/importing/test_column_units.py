import pytest

from core.common.errors import InputError
from core.importing.build import build_dataset
from core.importing.headers import read_header
from core.importing.matching import match_inputs, read_rows
from core.importing.numbers import read_number
from core.importing.programme import training_table
from core.importing.reading import read_workbook
from tests.core.importing.sheets import CLEAN, ROWS, as_text, column, read, understood, workbook

MODEL = training_table(
    read([["Cement (kg/m3)", "Sand (kg/m3)", "Rubber (%)", "Charge"], [400, 700, 0, 3000], [350, 650, 15, 2000]])
)


def matched(*rows):
    dataset = read_rows(workbook(rows), MODEL.inputs, MODEL.target, None)
    return match_inputs(dataset, MODEL.inputs, (), None), " ".join(problem.message for problem in dataset.problems)


@pytest.mark.parametrize(
    ("header", "meaning", "unit"),
    [
        ("GGBS%", "slag", "%"),
        ("%SF", "silica_fume", "%"),
        ("粉煤灰掺量/%", "fly_ash", "%"),
        ("Kies 8/16 [kg/m³]", "coarse_aggregate", "kg/m3"),
        ("CEM III/B", "cement", None),
        ("Age (w)", "age", "weeks"),
        ("Age (A)", "age", None),
        ("Alter [a]", "age", "years"),
        ("Temperature (F)", "temperature", "degF"),
        ("Water (gal/yd3)", "water", "gal/yd3"),
        ("Slump (in.)", "slump", "in"),
        ("Average coulombs", "charge_passed", "C"),
    ],
)
def test_units_and_slashes_in_headers(header, meaning, unit):
    found = read_header(header)
    assert (found.candidates[0], found.unit, found.share) == (meaning, unit, False)


def test_a_number_with_its_class_or_share():
    assert [read_number(text).value for text in ("4120 (High)", "80 (20%)")] == [4120, 80]
    assert read_number("10 (coarse)") is None


def test_sf_by_volume_is_steel_fibre():
    dataset = read([["Cement", "Water", "SF (vol %)", "fc"], [400, 160, 0.5, 50], [380, 160, 1, 52]])
    assert column(dataset, "SF").spec.meaning == "fibre"


def test_units_from_a_title_and_a_note():
    rows = [["Mix", "Cement", "Water", "Dnssm"], ["A", 600, 240, 51], ["B", 560, 250, 32], ["C", 500, 230, 90]]
    dataset = read([["Proportions in lb/yd³"], *rows, [], ["Coefficients in 10^-13 m2/s"]])
    assert [column.spec.unit for column in dataset.columns[1:]] == ["lb/yd3", "lb/yd3", "1e-13 m2/s"]


def test_a_bare_mass_to_predict_takes_its_neighbours_unit():
    rows, said = matched(["Cement (lb/yd3)", "Sand", "Rubber (%)"], [600, 1200, 5])
    assert rows.X[0] == pytest.approx([355.966, 711.932, 5], rel=1e-5)
    assert "lb/yd³" in said


def test_fractions_for_a_model_in_percent():
    assert matched(["Cement", "Sand", "Rubber"], [400, 700, 0.1])[0].X[0, 2] == pytest.approx(10)
    rows, said = matched(["Cement", "Sand", "Rubber (%)"], [400, 700, 0.1])
    assert rows.X[0, 2] == 0.1
    assert "fractions" in said


def test_an_unknown_unit_is_named():
    assert "“Cement (bags)” names no unit" in matched(["Cement (bags)", "Sand", "Rubber (%)"], [8, 700, 5])[1]


def test_sizes_add_up_and_synonyms_do_not():
    assert matched(["Cement", "Sand 0/2", "Sand 2/4", "Rubber (%)"], [400, 350, 350, 5])[0].X[0, 1] == 700
    with pytest.raises(InputError, match="same amount twice"):
        matched(["OPC", "Zement", "Sand", "Rubber (%)"], [400, 400, 700, 5])


def test_a_second_sand_that_is_not_counted_is_named():
    rows, _ = matched(["Cement", "Sand", "Sand 2", "Rubber (%)"], [400, 700, 0, 5], [400, 500, 200, 5])
    assert rows.cautions == {1: "Sand 2 is not counted in Sand."}


@pytest.mark.parametrize(
    ("encoding", "headers"),
    [
        ("cp1250", "Mieszanka,Cement,Żużel,Woda,w/b,Wiek,Ładunek"),
        ("cp950", "編號,水泥,爐石,水,w/b,齡期,電通量"),
    ],
)
def test_an_encoding_that_must_be_chosen_is_pointed_out(tmp_path, encoding, headers):
    path = tmp_path / "mixes.csv"
    path.write_bytes(as_text([headers.split(","), *ROWS], ";").encode(encoding))
    assert any("choose its encoding" in problem.message for problem in build_dataset(read_workbook(path)).problems)
    chosen = build_dataset(read_workbook(path, encoding=encoding))
    assert understood(chosen) == CLEAN
    assert column(chosen, headers.split(",")[-1]).role == "target"
    assert not chosen.problems
