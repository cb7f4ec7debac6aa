import openpyxl
import pytest

from core.prediction.what_if import typical_mix
from gui.dialogs.ticket import NO_MIXES, TicketDialog
from tests.tickets import METRIC, masses, write_sheet

SAND = "Sand (kg/m3)"


def opened(user, mix=None):
    dialog = TicketDialog(user.workspace, mix)
    dialog.open()
    user.wait()
    return dialog


@pytest.fixture
def dialog(user):
    user.open(write_sheet(user.folder / "mixes.csv", METRIC, METRIC | {"Cement (kg/m3)": 320}))
    dialog = opened(user)
    user.fill(dialog.form, volume="50")
    user.type(dialog.materials.fields[SAND, "moisture"], "6")
    user.type(dialog.materials.fields[SAND, "absorption"], "2,0")
    return dialog


def test_the_table_follows_the_moisture(dialog):
    assert ["Sand", 765, 1.5, 39.75, None] in dialog.table.table.rows


def test_another_mix_of_the_day_keeps_the_moisture(user, dialog):
    user.choose(dialog.chooser, "B (your data)")
    assert masses(dialog.page.ticket)["Cement"] == pytest.approx(16)
    assert masses(dialog.page.ticket)["Sand"] == pytest.approx(39.75)


def test_the_next_ticket_has_the_absorption_and_volume_but_not_the_moisture(user, dialog):
    dialog.reject()
    again = opened(user)
    assert again.materials.fields[SAND, "absorption"].text() == "2"
    assert masses(again.page.ticket)["Sand"] == pytest.approx(38.25)


def test_a_slip_stops_the_saving(user, dialog):
    user.type(dialog.materials.fields[SAND, "moisture"], "6o")
    assert dialog.warnings.text().startswith("Sand: Moisture must be")
    assert not dialog.pdf_button.isEnabled()


def test_a_ticket_that_was_not_written_is_not_announced(user, dialog):
    saved = []
    dialog.saved.connect(saved.append)
    user.will_pick_file(user.folder / "nowhere" / "ticket.pdf")
    user.click(dialog.pdf_button)
    assert "does not exist" in dialog.status.text()
    assert saved == []


def test_the_mix_is_announced_even_if_the_dialog_is_closed_at_once(user):
    user.open_made_up()
    user.train()
    mix = typical_mix(user.project.model).replace(name="Pier")
    dialog = opened(user, mix)
    saved = []
    dialog.saved.connect(saved.append)
    path = user.will_pick_file(user.folder / "ticket.xlsx")
    user.click(dialog.workbook_button, wait=False)
    dialog.reject()
    user.wait()
    assert saved == [mix]
    assert openpyxl.load_workbook(path).active["A2"].value == "Pier"


def test_a_mix_of_shares_is_asked_about_in_the_projects_units(user):
    user.open(write_sheet(user.folder / "mixes.csv", {"Fly ash (%)": 25, "w/b": 0.4}))
    user.project.update(units="us")
    dialog = opened(user)
    assert dialog.page is None
    user.fill(dialog.form, volume="2.7", binder="600", sand_share="40")
    assert dialog.table.table.rows[0] == ["Cement", 450, None, 45]
    assert dialog.page.paper == "Letter"


def test_it_fits_a_small_screen(dialog):
    assert dialog.width() <= 1093
    assert dialog.height() <= 560


def test_an_empty_project_says_what_to_do(user):
    assert opened(user).warnings.text() == NO_MIXES
