import json

import pytest

from core.cli.commands import run
from core.storage.model_file import save_model
from tests import made_up
from tests.lives import MONTHS, coefficient_model, model_of, write_coefficients, write_mixes_in_range

SITE = "--zone splash --surface 3.0 --surface-sd 1.5 --initial 0.1 --temperature 10 --temperature-sd 5 --cover 55"
FIB = f"life --method fib --coefficient 1.9 --age 28 --binder cem3b --water-binder 0.45 {SITE} --years 50"
LIFE365 = f"life --method life365 --zone spray --cover 60 --temperature {MONTHS} --fly-ash 15"


def test_the_worked_example(capsys):
    assert run([*FIB.split(), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["pf"], found["beta"]) == pytest.approx((0.10, 1.28), rel=0.02)
    assert found["cautious"]["beta"] < 1
    assert run(FIB.split()) == 0
    assert "48 years" in capsys.readouterr().out


def test_a_coefficient_in_square_metres_a_second_reads_the_same(capsys):
    assert run(FIB.replace("1.9", "1.9e-12").split()) == 0
    assert "48 years" in capsys.readouterr().out


def test_a_thin_cover_is_never_passed_over_in_silence(capsys):
    def printed(options):
        assert run(f"life --method fib --age 28 --zone submerged --surface 1.5 --temperature 5 {options}".split()) == 0
        return capsys.readouterr().out

    text = printed("--coefficient 0.5 --cover 60")
    assert "unless your code asks for more" in text
    assert "give the code minimum cover" in text
    assert "Convection depth, sd" not in text, "there is no convection zone under water"
    text = printed("--coefficient 0.5 --cover 2.5 --code-minimum 35")
    assert "35 mm minimum, set by the code" in text
    assert "check that it is in millimetres" in text


def test_a_binder_outside_its_water_ratio_takes_the_cautious_exponent(capsys):
    assert run([*FIB.split(), "--water-binder", "0.35", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["exponent"] == 0.30


def test_a_binder_named_with_no_water_ratio_asks_for_its_exponent_and_is_told_the_range(capsys):
    assert run([*FIB.replace("--water-binder 0.45", "").split(), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["pf"] == pytest.approx(0.10, rel=0.02)
    assert "holds only for a w/c from 0.40 to 0.60" in found["notes"][0]


def life_from(folder, header):
    save_model(model_of(write_coefficients(folder / "tests.csv", header)), folder / "m.chlormodel")
    mixes = write_mixes_in_range(folder / "mixes.csv", 1)
    return [*f"life --method fib {SITE} --model".split(), str(folder / "m.chlormodel"), "--mixes", str(mixes)]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("Steady-state migration coefficient (1e-12 m2/s)", "non-steady-state"),
        ("Deff (1e-12 m2/s)", "non-steady-state"),
        ("Dnssm", '--unit "Dnssm=1e-12 m2/s"'),
        ("Dnssm (m2/s)", '--unit "Dnssm (m2/s)=1e-12 m2/s"'),
    ],
)
def test_these_results_give_no_years(tmp_path, capsys, header, message):
    assert run([*life_from(tmp_path, header), "--test", "migration"]) == 2
    assert message in capsys.readouterr().err


def test_an_assumed_unit_gives_years_once_it_is_confirmed(tmp_path, capsys):
    words = life_from(tmp_path, "Dnssm")
    assert run([*words, "--unit", "Dnssm=mm2/yr"]) == 2
    assert "Train it again" in capsys.readouterr().err
    assert run([*words, "--unit", "Dnssm=1e-12 m2/s"]) == 0


def test_a_unit_given_in_training_needs_no_confirming(tmp_path):
    words = life_from(tmp_path, "Dnssm")
    training = ["train", str(tmp_path / "tests.csv"), "--model", "empirical", "--out", str(tmp_path / "m.chlormodel")]
    assert run([*training, "--unit", "Dnssm=1e-12 m2/s"]) == 0
    assert run(words) == 0


def test_life365(capsys):
    assert run(f"{LIFE365} --water-binder 0.36 --json".split()) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["initiation_years"], found["repair_years"]) == pytest.approx((19.58, 25.58), rel=0.03)


def test_coefficients_come_from_a_models_predictions(tmp_path, capsys):
    save_model(coefficient_model(), tmp_path / "m.chlormodel")
    mixes = write_mixes_in_range(tmp_path / "mixes.csv", 3)
    words = [*f"life --method fib {SITE} --json --model".split(), str(tmp_path / "m.chlormodel"), "--mixes", str(mixes)]
    assert run(words) == 2, "the header “D” does not say which migration test it was"
    assert "--test" in capsys.readouterr().err
    words += ["--test", "migration"]
    assert run(words) == 0
    found = json.loads(capsys.readouterr().out)["concretes"]
    truth = made_up.dataset(ages=(28,)).columns[-1].values[:3] / 300
    assert [each["coefficient"] for each in found] == pytest.approx(truth, rel=0.3)
    assert run([*words, "--age", "90"]) == 2
    assert "--age differs" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{FIB} --cover -5", "--cover: Nominal cover must be greater than 0"),
        (f"{FIB} --cover nan", "--cover"),
        (f"{FIB} --zone moon", "--zone"),
        (f"{FIB} --temperature 10 12", "--temperature"),
        (f"{FIB} --test charge", "not converted"),
        (f"{FIB} --decay 0.3", "never mixed"),
        ("life --method fib --coefficient 1.9 --cover 50", "--zone, --temperature, --surface, --age"),
        (f"{LIFE365} --coefficient 3", "--age, --exposure"),
    ],
)
def test_faults(words, message, capsys):
    assert run(words.split()) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out
