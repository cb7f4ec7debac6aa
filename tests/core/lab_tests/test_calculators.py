import numpy as np
import pytest

from core.common.errors import InputError
from core.concrete.charge import charge_passed
from core.concrete.diffusion import fit_profile
from core.importing.build import build_dataset
from core.importing.options import ReadOptions
from core.importing.reading import read_pasted
from core.lab_tests.charge import ChargeCalculator
from core.lab_tests.diffusion import DiffusionCalculator
from core.lab_tests.migration import MigrationCalculator
from core.lab_tests.recording import with_measurement

RISING = [100, 104, 108, 112, 115, 118, 121, 123, 125, 127, 128, 129, 130]
DEPTHS = [2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 25]
CHLORIDE = [0.450, 0.410, 0.326, 0.266, 0.231, 0.175, 0.183, 0.132, 0.124, 0.117, 0.080, 0.078]


def cells(*series, by="\t"):
    return "\r\n".join(by.join(map(str, line)) for line in zip(*series, strict=True))


def charge(readings, **others):
    return ChargeCalculator.parse({"diameter": 100, "readings": readings} | others).measure()


def migration(readings="10", **others):
    usual = {"voltage": 30, "temperature": 22, "thickness": 50, "hours": 24}
    return MigrationCalculator.parse(usual | {"readings": readings} | others).measure()


def diffusion(readings, **others):
    return DiffusionCalculator.parse({"days": 365, "initial": 0.085, "readings": readings} | others).measure()


@pytest.mark.parametrize(("currents", "raw", "corrected"), [([100] * 13, 2160.0, 1949.4), (RISING, 2565.0, 2314.9)])
def test_charge(currents, raw, corrected):
    assert charge_passed(np.array(currents) / 1000) == pytest.approx(raw)
    assert charge(cells(currents)).value == pytest.approx(corrected, abs=0.05)


def test_the_class_is_that_of_the_corrected_charge():
    assert charge(cells([100] * 13)).grade == "Low penetrability"


@pytest.mark.parametrize(
    "text",
    [
        " ".join(map(str, RISING)),
        ",".join(map(str, RISING)),
        ", ".join(map(str, RISING)),
        "Time (min)\tCurrent (mA)\n" + cells(range(0, 361, 30), RISING) + "\n\n",
        cells([f"{half // 2}:{half % 2 * 30:02}" for half in range(18, 31)], [f"{each} mA" for each in RISING]),
        cells([half / 2 for half in range(13)], [f"{each},0" for each in RISING]),
        "\t".join(["Minutes", *map(str, range(0, 361, 30))]) + "\n" + "\t".join(["mA", *map(str, RISING)]),
    ],
)
def test_currents_read_the_same_however_they_are_laid_out(text):
    assert charge(text).value == pytest.approx(2314.9, abs=0.05)


def test_amperes():
    assert charge(cells([f"0,{each}" for each in RISING]), unit="A").value == pytest.approx(2314.9, abs=0.05)


@pytest.mark.parametrize(
    ("voltage", "temperature", "depth", "hours", "expected"),
    [(30, 22, "10", 24, 4.3397), (30, 22, "19\n20\n21", 24, 9.2103), (60, 23, "4,5\t5,5", 96, 0.26363)],
)
def test_migration(voltage, temperature, depth, hours, expected):
    found = migration(depth, voltage=voltage, temperature=temperature, hours=hours)
    assert found.value == pytest.approx(expected, rel=3e-5)


def test_diffusion():
    fit = fit_profile(np.array(DEPTHS, dtype=float), np.array(CHLORIDE), 0.085, 365)
    assert (fit.surface, fit.coefficient) == pytest.approx((0.60484, 0.48593), rel=2e-5)
    pasted = "Depth\tChloride\n" + cells([0.5, *DEPTHS], [f"{each}%" for each in [0.3, *CHLORIDE]])
    assert "outer layer" in diffusion(pasted, skin=0).cautions[-1]
    assert diffusion(pasted, skin=1).value == pytest.approx(0.48593, rel=2e-5)


@pytest.mark.parametrize(
    ("depths", "chloride", "words"),
    [
        ([], [], "No point is left out."),
        ([1], [0.368], "surface layer: 1 mm."),
        ([1], [0.48], "surface layer: 1 mm."),
        ([0.5, 1.5], [0.2, 0.35], "surface layer: 0.5, 1.5 mm."),
    ],
)
def test_the_surface_layer_is_left_out_by_default_and_named(depths, chloride, words):
    found = diffusion(cells(depths + DEPTHS, chloride + CHLORIDE))
    assert found.value == pytest.approx(0.48593, rel=2e-5)
    assert found.detail.endswith(words)


def test_a_thick_first_layer_is_the_surface_layer_too():
    found = diffusion(cells([2.5, 7.5, 12.5, 17.5, 22.5], [0.55, 0.5, 0.3, 0.18, 0.11]))
    assert found.detail.endswith("surface layer: 2.5 mm.")


def test_zero_fits_every_point():
    found = diffusion(cells([1, *DEPTHS], [0.368, *CHLORIDE]), skin=0)
    assert found.value == pytest.approx(1.42 * 0.48593, rel=0.01)


@pytest.mark.parametrize(
    ("calculate", "field", "words"),
    [
        (lambda: charge(cells(RISING[:12])), "readings", "there are 12"),
        (lambda: charge(cells(RISING, RISING)), "readings", "one specimen"),
        (lambda: charge(cells([*RISING[:12], "13O"])), "readings", "“13O” is not a number"),
        (lambda: charge(cells([each / 1000 for each in RISING])), "unit", "amperes"),
        (lambda: charge(cells(RISING), unit="A"), "unit", "more than the test"),
        (lambda: migration(voltage=2), "voltage", "over 2 V"),
        (lambda: migration("0.2"), "readings", "negative coefficient"),
        (lambda: migration("55"), "readings", "less than the thickness"),
        (lambda: diffusion(cells(CHLORIDE, DEPTHS)), "readings", "first column"),
        (lambda: diffusion(cells(DEPTHS, CHLORIDE[::-1])), "readings", "nothing fits"),
        (lambda: diffusion(cells(DEPTHS, CHLORIDE) + "\n30"), "readings", "“30”"),
        (lambda: diffusion(cells(DEPTHS, CHLORIDE), initial=0.5), "initial", "as high as"),
    ],
)
def test_impossible_readings_name_their_field(calculate, field, words):
    with pytest.raises(InputError, match=words) as caught:
        calculate()
    assert caught.value.field == field


def table(header, results):
    mixes = [["Mix", "A", "B", "C"], ["Cement (kg/m3)", 400, 350, 300], ["Water (kg/m3)", 160, 170, 180]]
    workbook = read_pasted(
        cells(*mixes, ["Age (days)", 28, 28, 56], ["Strength (MPa)", 50, 45, 40], [header, *results])
    )
    return workbook, build_dataset(workbook)


def test_a_result_joins_the_data_in_its_unit_with_the_mix_but_no_other_result():
    workbook, dataset = table("Migration coefficient (m2/s)", [5e-12, 7e-12, 9e-12])
    options = with_measurement(ReadOptions(), dataset, migration(), "Migration coefficient (m2/s)", 1, "90")
    row = [column.shown()[-1] for column in build_dataset(workbook, options).columns]
    assert row[:-1] == ["B", 350, 170, 90, None]
    assert row[-1] * 1e12 == pytest.approx(4.3397)


@pytest.mark.parametrize(
    ("header", "results", "words"),
    [
        ("Charge passed (C)", [2000, 3000, 4000], "another kind of test"),
        ("Bulk diffusion coefficient (1e-12 m2/s)", [5, 7, 9], "another kind of test"),
        ("DCl (1e-12 m2/s)", [5, 7, 9], "Which test"),
    ],
)
def test_another_kind_of_test_is_refused(header, results, words):
    with pytest.raises(InputError, match=words):
        with_measurement(ReadOptions(), table(header, results)[1], migration(), header, 0, "28")
