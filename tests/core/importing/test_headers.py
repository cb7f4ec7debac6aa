import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.concrete.meanings import meanings
from core.importing.headers import read_header

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize(
    ("header", "meaning", "unit"),
    [
        ("cement_kg_m3", "cement", "kg/m3"),
        ("Cement, kg/m³", "cement", "kg/m3"),
        ("Cement [kg·m⁻³]", "cement", "kg/m3"),
        ("Cement\n(lb/yd³)", "cement", "lb/yd3"),
        ("Ordinary Portland cement", "cement", None),
        ("Cement CEM I 42.5 R", "cement", None),
        ("CEM I 52.5N (kg/m3)", "cement", "kg/m3"),
        ("Portland limestone cement (kg/m3)", "cement", "kg/m3"),
        ("Zementgehalt", "cement", None),
        ("Slag cement", "slag", None),
        ("BlastFurnaceSlag", "slag", None),
        ("Class F fly ash", "fly_ash", None),
        ("Fly ash C", "fly_ash", None),
        ("Fly ash (% of binder)", "fly_ash", "%"),
        ("Cement replacement by fly ash (%)", "fly_ash", "%"),
        ("GGBS/binder", "slag", None),
        ("Sílica ativa (%)", "silica_fume", "%"),
        ("Coarse aggregate 10-20 mm (kg/m3)", "coarse_aggregate", "kg/m3"),
        ("Coarse aggregate 20 mm", "coarse_aggregate", None),
        ("Crushed limestone aggregate (kg/m3)", "coarse_aggregate", "kg/m3"),
        ("Recycled coarse aggregate (%)", "recycled_aggregate", "%"),
        ("Water (L)", "water", "l/m3"),
        ("High-range water reducer", "superplasticiser", None),
        ("W/C", "water_cement_ratio", None),
        ("w/cm", "water_binder_ratio", None),
        ("w_b", "water_binder_ratio", None),
        ("w/b (-)", "water_binder_ratio", None),
        ("W/(C+FA)", "water_binder_ratio", None),
        ("Water-to-cement ratio", "water_cement_ratio", None),
        ("Water/cementitious materials ratio", "water_binder_ratio", None),
        ("Relación a/c", "water_cement_ratio", None),
        ("w/z-Wert", "water_cement_ratio", None),
        ("硅灰/水泥比（%）", "silica_fume_cement_ratio", "%"),
        ("Cement type", "cement_type", None),
        ("Cement strength (MPa)", "cement_strength", "MPa"),
        ("Fly ash CaO (%)", None, "%"),
        ("Cement + fly ash", None, None),
        ("Sand fineness modulus", None, None),
        ("Water temperature (°C)", "temperature", "degC"),
        ("Water absorption (%)", "absorption", "%"),
        ("Age at RCPT test", "age", None),
        ("Days", "age", "d"),
        ("age_d", "age", "d"),
        ("Edad (días)", "age", "d"),
        ("T (°C)", "temperature", "degC"),
        ("t (d)", "age", "d"),
        ("Coulombs", "charge_passed", "C"),
        ("Q (C)", "charge_passed", "C"),
        ("Charge passed, C", "charge_passed", "C"),
        ("Chloride permeability (m²/s)", "chloride_coefficient", "m2/s"),
        ("RCPT at 56 days (coulombs)", "charge_passed", "C"),
        ("Dnssm\n( x10 ^-12 m2/s)", "migration_coefficient", "1e-12 m2/s"),
        ("D×10¹² (m²/s)", "chloride_coefficient", "1e-12 m2/s"),
        ("DRCM (10-12m2/s)", "migration_coefficient", "1e-12 m2/s"),
        ("Dnssm (E-12 m2/s)", "migration_coefficient", "1e-12 m2/s"),
        ("Chloride diffusion coefficient (RCM)", "migration_coefficient", None),
        ("Da (mm²/year)", "diffusion_coefficient", "mm2/yr"),
        ("DCl (10⁻⁸ cm²/s)", "chloride_coefficient", "1e-8 cm2/s"),
        ("氯离子扩散系数", "chloride_coefficient", None),
        ("Surface resistivity (kΩ·cm)", "surface_resistivity", "kohm.cm"),
        ("f'c (psi)", "compressive_strength", "psi"),
        ("fc28", "compressive_strength", None),
        ("Splitting tensile strength", "tensile_strength", None),
        ("Humidity (%)", None, "%"),
    ],
)
def test_meaning_and_unit(header, meaning, unit):
    found = read_header(header)
    assert (next(iter(found.candidates), None), found.unit) == (meaning, unit)


def test_the_age_in_a_header_is_not_its_unit():
    found = read_header("D_RCM at 28 d (1e-12 m2/s)")
    assert (found.age, found.unit) == (28, "1e-12 m2/s")


@pytest.mark.parametrize("key", [key for key, meaning in meanings().items() if meaning.names])
def test_every_name_gives_its_own_meaning(key):
    assert [name for name in meanings()[key].names if key not in read_header(name).candidates] == []


@seeded
@given(
    st.sampled_from([(m.key, name) for m in meanings().values() if m.is_ingredient for name in m.names]),
    st.sampled_from([str.upper, str.title, str]),
    st.sampled_from([" ", "_", "\n", "  ", "\u00a0"]),
    st.sampled_from([" (kg/m3)", "[kg/m³]", ", kg/m^3", "（kg/m³）", " kg m-3", "_kg_m3"]),
)
def test_case_spacing_and_brackets_do_not_matter(entry, case, space, unit):
    found = read_header(case(entry[1]).replace(" ", space) + unit)
    assert (found.candidates, found.unit) == ((entry[0],), "kg/m3")


@seeded
@given(st.text(max_size=30) | st.text("0123456789e-^×x()/ dCm%.", max_size=14))
def test_any_header_can_be_read(header):
    assert set(read_header(header).candidates) <= set(meanings())
