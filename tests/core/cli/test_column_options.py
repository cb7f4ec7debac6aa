import json

import pytest

from core.cli.commands import run


@pytest.fixture
def inspect(tmp_path):
    path = tmp_path / "mixes.csv"
    path.write_text("Cement (kg/m3),Powder X,Oven,Resistivity,D\n300,50,20,11,90\n350,0,40,18,60\n400,80,20,25,45\n")
    return lambda *words: run(["inspect", str(path), "--json", *words])


@pytest.mark.parametrize(
    ("words", "place", "expected"),
    [
        (["--meaning", "powder=fly_ash"], 1, ("fly_ash", "kg/m3")),
        (["--meaning", "Powder X=Fly ash", "--unit", "Powder X=%"], 1, ("fly_ash", "%")),
        (["--meaning", "Oven=temperature", "--unit", "Oven=°C"], 2, ("temperature", "degC")),
        (["--meaning", "Resistivity=bulk_resistivity", "--unit", "Resistivity=Ω·m"], 3, ("bulk_resistivity", "ohm.m")),
        (["--meaning", "Cement=none", "--unit", "Cement=none"], 0, (None, None)),
        (["--unit", "D=mm²/year"], 4, ("chloride_coefficient", "mm2/yr")),
        (["--unit", "D=1e-13 m2/s"], 4, ("chloride_coefficient", "1e-13 m2/s")),
        (["--unit", "D=×10⁻¹² m²/s"], 4, ("chloride_coefficient", "1e-12 m2/s")),
    ],
)
def test_a_meaning_and_a_unit_can_be_given(inspect, capsys, words, place, expected):
    assert inspect(*words) == 0
    column = json.loads(capsys.readouterr().out)["columns"][place]
    assert (column["meaning"], column["unit"]) == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--meaning", "D"], "NAME=VALUE"),
        (["--meaning", "D=speed"], "migration_coefficient"),
        (["--meaning", "Sand=fly_ash"], "no column “Sand”"),
        (["--unit", "D=MPa"], "cannot be in “MPa”"),
        (["--unit", "D=furlongs"], "mm2/yr"),
    ],
)
def test_a_wrong_one_is_refused_with_the_choices(inspect, capsys, words, message):
    assert inspect(*words) == 2
    assert message in capsys.readouterr().err
