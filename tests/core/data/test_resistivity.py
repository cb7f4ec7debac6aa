import pytest

from core.concrete.classes import scale_for
from core.data.build import build_dataset
from core.data.reading import read_pasted


@pytest.mark.parametrize(("kind", "has_classes"), [("Surface", True), ("Bulk", False)])
def test_only_surface_resistivity_gets_the_surface_classes(kind, has_classes):
    text = f"Cement (kg/m3)\t{kind} resistivity (kΩ·cm)\n300\t12\n350\t18\n400\t25"
    (target,) = build_dataset(read_pasted(text)).with_role("target")
    assert (scale_for(target.spec.meaning, target.spec.unit) is not None) == has_classes
