import pytest

from core.concrete.columns import ColumnSpec
from core.export.report.client import _confidential_names
from core.figures.converting import column_name
from core.figures.display_units import difference, shown, units_in_use


@pytest.mark.parametrize(
    ("header", "unit", "name"),
    [
        ("Cement (kg/m3)", "kg/m3", "Cement (lb/yd³)"),
        ("Cement kg/m³", "kg/m3", "Cement (lb/yd³)"),
        ("Cement (CEM I) [kg/m3]", "kg/m3", "Cement (CEM I) (lb/yd³)"),
        ("Slag (component 2)(kg in a m^3 mixture)", "kg/m3", "Slag (component 2) (lb/yd³)"),
        ("Strength (MPa) 7 d", "MPa", "Strength 7 d (psi)"),
        ("Strength (28 d, MPa)", "MPa", "Strength (28 d) (psi)"),
        ("slump_mm", "mm", "slump (in)"),
        ("Water", "kg/m3", "Water (lb/yd³)"),
        ("Charge, C", "C", "Charge, C"),
    ],
)
def test_a_header_loses_its_own_unit_and_nothing_else(header, unit, name):
    with units_in_use("us"):
        assert column_name(ColumnSpec(header=header, unit=unit)) == name


def test_a_difference_of_temperature_has_no_offset():
    with units_in_use("us"):
        assert [shown(5, "degC"), shown(5, difference("degC"))] == ["41 °F", "9 °F"]


def test_a_confidential_column_is_known_by_its_converted_name_too():
    with units_in_use("us"):
        assert "Cement (lb)" in _confidential_names([ColumnSpec(header="Cement (kg, $)", unit="kg")])
