import numpy as np
import pytest

from tests.core.data.sheets import column, read

RANDOM = np.random.default_rng(3)
CHARGE = RANDOM.integers(900, 5000, 14)
MIXES = {"Cement": RANDOM.integers(300, 420, 14), "Water": RANDOM.integers(150, 190, 14), "Charge (C)": CHARGE}
NOISE = RANDOM.uniform(1, 9, 14).round(2)


def table(columns, **options):
    return read([list(columns), *zip(*columns.values(), strict=True)], **options)


@pytest.mark.parametrize("cells", [np.log(CHARGE), 1e5 / CHARGE, np.where(CHARGE > 2500, "fail", "pass")])
def test_the_result_in_another_form_is_no_input(cells):
    dataset = table(MIXES | {"Zeta": cells})
    assert column(dataset, "Zeta").role == "result"
    assert "D1" in [problem.cell for problem in dataset.problems]
    assert len(table(MIXES | {"Zeta": cells}, inputs=("Zeta",)).with_role("input")) == 3


@pytest.mark.parametrize("cells", [NOISE, np.where(CHARGE > 2500, "air", "steam"), ["low", "high"] * 7])
def test_other_unknown_columns_are_inputs(cells):
    assert column(table(MIXES | {"Zeta": cells}), "Zeta").role == "input"


def test_the_one_thing_that_a_series_varies_is_an_input():
    dose = np.arange(0, 50, 5)
    series = {"Cement": 400 - dose, "Water": [160] * 10, "Biochar": dose, "Charge (C)": 4000 - 40 * dose}
    assert column(table(series), "Biochar").role == "input"


@pytest.mark.parametrize(
    "header", ["I0 (mA)", "Cs (%)", "Chloride penetration (mm)", "R28 (MPa)", "Carga (kN)", "Oxygen diffusion", "90"]
)
def test_other_measurements_are_neither_input_nor_target(header):
    assert column(table({header: NOISE} | MIXES), header).role == "result"


def test_a_specified_strength_is_not_the_one_to_predict():
    dataset = table({"Cement": MIXES["Cement"], "Design strength": [30, 40] * 7, "fc": NOISE + 35})
    assert column(dataset, "fc").role == "target"


def test_results_headed_only_by_numbers():
    dataset = table({"Cement": MIXES["Cement"], "Water": MIXES["Water"], "3": NOISE, "7": NOISE + 9, "28": NOISE + 30})
    assert dataset.stackable == (("3", "7", "28"),)
