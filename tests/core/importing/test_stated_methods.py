import numpy as np
import pytest

from core.common.errors import InputError
from core.concrete.classes import scale_for
from core.importing.build import build_dataset
from core.importing.headers import read_header, read_parts
from core.importing.reading import read_pasted
from core.training.pooling import pool

HEADERS = {
    "steady_state_coefficient": [
        "Steady-state migration coefficient (1e-12 m2/s)",
        "Migration coefficient, steady state",
        "Migration coefficient (NT Build 355)",
        "Effective chloride diffusion coefficient",
        "Dssm",
        "D_ssm (m2/s)",
        "Deff 28 d",
        "Dss",
        "De (1e-12 m2/s)",
        "Coeficiente de migración en estado estacionario",
        "Coeficiente de difusão efetivo",
        "Stationärer Migrationskoeffizient",
        "稳态迁移系数",
    ],
    "migration_coefficient": [
        "Non-steady-state migration coefficient (1e-12 m2/s)",
        "Non steady state chloride migration",
        "NonSteadyStateMigration",
        "Effective migration coefficient (NT Build 492)",
        "Dnssm",
        "Migration coefficient, water cured",
        "Coeficiente de migración en estado no estacionario",
        "Instationärer Migrationskoeffizient",
        "非稳态氯离子迁移系数",
    ],
    "diffusion_coefficient": ["Apparent diffusion coefficient in sea water", "Effective diffusion (NT Build 443)"],
    "chloride_coefficient": ["Chloride diffusion after drying", "Coeficiente de difusión de cloruros en agua"],
    "other_result": [
        "Water diffusion coefficient (m2/s)",
        "Apparent diffusion coefficient of water",
        "Effective oxygen diffusivity",
        "Sulfate migration coefficient",
        "Iodide diffusion (1e-12 m2/s)",
        "Oxygen diffusion after chloride ingress",
        "Coeficiente de difusión de agua",
        "水分扩散系数",
    ],
    "resistivity": [
        "Resistivity (kΩ·cm)",
        "Electrical resistivity 28 d",
        "电阻率",
        "ER (ohm.m)",
        "Resistivity, surface dry",
    ],
    "surface_resistivity": [
        "Surface electrical resistivity",
        "Resistivity (Wenner)",
        "Resistivity AASHTO T 358 (kΩ·cm)",
        "SR (kΩ·cm)",
        "Resistividade superficial",
    ],
    "bulk_resistivity": [
        "Bulk electrical resistivity",
        "Resistivity ASTM C1876 (ohm.m)",
        "Resistivity (AASHTO TP119)",
        "Uniaxial resistivity",
        "Resistividade volumétrica",
        "体积电阻率",
    ],
}


@pytest.mark.parametrize(("meaning", "header"), [(key, each) for key, some in HEADERS.items() for each in some])
def test_a_header_says_which_test_it_is(meaning, header):
    assert read_header(header).candidates == (meaning,)


@pytest.mark.parametrize(
    ("parts", "meaning"),
    [
        (("NT Build 355", "Migration coefficient"), "steady_state_coefficient"),
        (("Migration coefficient", "steady state", "1e-12 m2/s"), "steady_state_coefficient"),
        (("Resistivity (kΩ·cm)", "Bulk"), "bulk_resistivity"),
        (("Wenner", "Resistivity"), "surface_resistivity"),
    ],
)
def test_the_method_may_stand_in_another_row_of_the_header(parts, meaning):
    assert read_parts(parts).candidates == (meaning,)


def table(header):
    return build_dataset(read_pasted(f"Cement (kg/m3)\t{header}\n300\t11\n350\t18\n400\t25"))


def scale_of(header):
    (target,) = table(header).with_role("target")
    return scale_for(target.spec.meaning, target.spec.unit)


@pytest.mark.parametrize("header", ["Resistivity (kΩ·cm)", "Steady-state migration coefficient (1e-12 m2/s)"])
def test_these_have_no_class(header):
    assert scale_of(header) is None


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Surface resistivity (kΩ·cm)", [11, 20, 36, 250, 260]),
        ("Bulk resistivity (kΩ·cm)", [5, 10, 20, 200, 210]),
        ("Resistivity ASTM C1876 (ohm.m)", [50, 100, 200, 2000, 2100]),
    ],
)
def test_each_method_has_its_own_scale(header, values):
    classes = scale_of(header).classify(np.array(values, dtype=float))
    assert classes == ["high", "moderate", "low", "very low", "negligible"]


def test_a_steady_state_coefficient_is_not_pooled_with_a_non_steady_one():
    with pytest.raises(InputError, match="never pooled"):
        pool(table("Dssm (1e-12 m2/s)"), table("Dnssm (1e-12 m2/s)"), "the reference")
