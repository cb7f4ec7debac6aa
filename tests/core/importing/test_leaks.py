import numpy as np
import pytest

from tests import made_up
from tests.core.importing.sheets import column, read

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
    assert [each.spec.header for each in dataset.with_role("result")] == ["3", "7", "28"]


def made_up_columns(**options):
    return {each.spec.header: each.values for each in made_up.dataset(**options).columns}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("batch", [0, 0.3])
@pytest.mark.parametrize("scale", [lambda q: q, lambda q: q / 22, lambda q: 4e4 / q], ids=["same", "part", "inverse"])
@pytest.mark.parametrize("blank", [0, 0.3])
def test_a_second_measurement_is_a_result(seed, batch, scale, blank):
    columns = made_up_columns(mixes=25, ages=(28,), batch=batch, seed=seed)
    rng = np.random.default_rng(seed + 10)
    second = scale(columns["Charge passed (C)"] * rng.lognormal(0, 0.12, 25)).round(1)
    cells = np.where(rng.random(25) < blank, "", second.astype(str))
    assert column(table(columns | {"Uusinta": cells}), "Uusinta").role == "result"


def test_a_few_retests_are_a_result():
    cells = [*(CHARGE[:4] * [1.04, 0.95, 1.08, 0.99]).round(), *[""] * 10]
    assert column(table(MIXES | {"Duplicate": cells}), "Duplicate").role == "result"


def test_a_reading_that_follows_each_specimen_is_a_result():
    columns = made_up_columns(mixes=12, ages=(28, 28, 28))
    results = np.log(columns["Charge passed (C)"]).reshape(12, 3)
    heating = 30 + 40 * (results - results.mean(axis=1, keepdims=True)).ravel()
    assert column(table(columns | {"Zeta": heating.round(1)}), "Zeta").role == "result"


@pytest.mark.parametrize("levels", [(0, 1, 2, 4), range(0, 301, 25), (7, 14, 35, 56, 90, 180, 365)])
@pytest.mark.parametrize("ages", [(28,), (28, 28, 28)])
def test_an_unknown_dose_count_or_time_stays_an_input_however_strong_its_effect(levels, ages):
    columns = made_up_columns(mixes=20, ages=ages)
    chosen = np.random.default_rng(1).choice(levels, 20 * len(ages))
    columns["Charge passed (C)"] = (columns["Charge passed (C)"] * np.exp(-2 * chosen / chosen.max())).round()
    assert column(table(columns | {"Zeta": chosen}), "Zeta").role == "input"
