import io
import shutil
import subprocess

import openpyxl
import pytest

from core.export.ticket.page import TicketPage
from core.export.ticket.workbook import NEEDS_ABSORPTION, TOO_WET, ticket_workbook
from tests.tickets import METRIC, ticket_for, worked_ticket


def sheet_of(ticket, system, **options):
    return openpyxl.load_workbook(io.BytesIO(ticket_workbook(TicketPage(ticket, system))), **options).active


def numbers(sheet):
    return {cell.coordinate: cell.value for row in sheet.rows for cell in row if isinstance(cell.value, int | float)}


def test_a_name_is_never_a_formula(tmp_path):
    sheet = sheet_of(ticket_for(tmp_path, METRIC | {"Mix": "=1+1 pier"}), "si")
    assert (sheet["A2"].value, sheet["A2"].data_type) == ("=1+1 pier", "s")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_formulas_follow_what_is_typed_at_the_mixer(tmp_path):
    typed = {"E13": 0.06, "E14": 0.002}
    cases = {
        "si": ("si", "ssd", typed | {"B5": 50}),
        "us": ("us", "ssd", typed | {"B5": 1.5}),
        "dry": ("si", "dry", typed | {"B5": 50}),
        "wet": ("si", "ssd", {"E13": 0.3}),
        "lacking": ("si", "ssd", typed | {"D13": None}),
    }
    for name, (system, basis, cells) in cases.items():
        sheet = sheet_of(worked_ticket(tmp_path, system, volume=7, basis=basis, moisture={}), system)
        for cell, value in cells.items():
            sheet[cell] = value
        sheet.parent.save(tmp_path / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run([*command, *(f"{name}.xlsx" for name in cases)], cwd=tmp_path, check=True, timeout=100)
    done = {name: openpyxl.load_workbook(tmp_path / "done" / f"{name}.xlsx", data_only=True).active for name in cases}
    for name in ("si", "us", "dry"):
        system, basis, _ = cases[name]
        expected = sheet_of(worked_ticket(tmp_path, system, basis=basis), system, data_only=True)
        assert numbers(done[name]) == pytest.approx(numbers(expected))
    assert done["si"]["H15"].value == pytest.approx(6.8028)
    assert done["us"]["J16"].value == pytest.approx(2.88, abs=1e-4)
    assert done["wet"]["A9"].value == TOO_WET
    assert done["lacking"]["A9"].value == NEEDS_ABSORPTION
    assert done["lacking"]["H15"].value == "#N/A"
