import openpyxl
import pytest

from tests.tickets import CUSTOMARY, METRIC, write_sheet

WET_SAND = ("--moisture", "sand=6", "--absorption", "Sand=2%")


def test_a_tested_mix_needs_no_model(chlorcast, tmp_path):
    write_sheet(tmp_path / "mixes.csv", CUSTOMARY)
    chlorcast("ticket", "mixes.csv", "--units", "us", "--volume", 1.5, *WET_SAND, "--out", "ticket.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "ticket.xlsx", data_only=True).active
    assert sheet["H13"].value == pytest.approx(73.6111, abs=1e-4)


def test_a_sheet_keeps_an_ingredient_that_the_model_does_not_read(chlorcast, tmp_path):
    write_sheet(tmp_path / "tested.csv", *(METRIC | {"Cement (kg/m3)": 280 + 5 * step} for step in range(10)))
    write_sheet(tmp_path / "new.csv", METRIC | {"Silica fume (kg/m3)": 25})
    chlorcast("train", "tested.csv", "--model", "linear", "--out", "m.chlormodel")
    _, output, _ = chlorcast("ticket", "m.chlormodel", "new.csv")
    assert "Silica fume 25 – 0.5" in " ".join(output.split())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "Say with --mix which mix to batch: “A”, “B”."),
        (("--mix", "C"), "no mix called “C”"),
        (("--mix", "A", "--volume", "0"), "Trial volume must be greater than 0"),
        (("--mix", "A", "--moisture", "Grit=2"), "--moisture is for “Sand”, “Stone”, not “Grit”"),
        (("--mix", "A", "--moisture", "5"), "takes a name and a number"),
        (("--mix", "A", "--moisture", "Sand=-1"), "Sand: Moisture must be greater than or equal to 0"),
        (("--mix", "A", "--moisture", "Sand=5"), "absorption of Sand is needed"),
        (("--mix", "A", "--binder", "400"), "--binder is not used"),
        (("--mix", "A", "--out", "ticket.docx"), "must end in .pdf or .xlsx"),
    ],
)
def test_a_fault_is_named(chlorcast, tmp_path, words, message):
    write_sheet(tmp_path / "mixes.csv", METRIC, METRIC | {"Cement (kg/m3)": 320})
    assert message in chlorcast("ticket", "mixes.csv", *words)[2]


def test_a_mix_of_shares_names_the_options_that_it_needs(chlorcast, tmp_path):
    write_sheet(tmp_path / "mixes.csv", {"Fly ash (%)": 25, "w/b": 0.4})
    assert "add --binder and --sand-share" in chlorcast("ticket", "mixes.csv")[2]
