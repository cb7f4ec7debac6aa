import pytest

from core.importing.programme import training_table
from tests.core.importing.series import RECIPE, RESULT, cycle, table
from tests.core.importing.test_matching import matched

# 400 kg of binder at 10 oz/cwt take 2.608 litres, which weigh 2.869 kg.
SAME_DOSE = {
    "HRWR (oz/cwt)": 10,
    "Superplasticiser, mL/100 kg of cement": 651.985,
    "SP (ml/kg)": 6.51985,
    "HRWR (oz/yd3)": 67.4222,
    "SP (l/m3)": 2.60794,
    "SP (kg/m3)": 2.86873,
    "SP (%)": 0.717184,
}


def trained_on(header):
    return training_table(table(RECIPE | {"Slag (kg/m3)": cycle(0, 100), header: cycle(1, 2)} | RESULT))


def sheet_with(header):
    return [[*RECIPE, "Slag (kg/m3)", header], [300, 160, 750, 1050, 100, f"{SAME_DOSE[header]:.5f}"]]


@pytest.mark.parametrize("trained", SAME_DOSE)
def test_a_dose_converts_to_the_models_unit(trained):
    model = trained_on(trained)
    doses = [matched(sheet_with(given), model).X[0, -1] for given in SAME_DOSE]
    assert doses == pytest.approx([SAME_DOSE[trained]] * len(SAME_DOSE), rel=1e-4)


def test_a_converted_dose_counts_as_used():
    assert matched(sheet_with("HRWR (oz/cwt)"), trained_on("SP (kg/m3)")).unused == ()
