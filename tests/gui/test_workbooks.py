import openpyxl
from PySide6.QtCore import QLocale, Qt

from gui.dialogs.import_options import ImportDialog
from tests.core.importing.programmes import RECIPE, Tested, made_up, save, two_sheets, wide_results

TESTED = made_up(1, count=12, gaps=False)
NEXT = made_up(2, count=3, first=13, gaps=False)


def test_from_two_sheets_to_next_month_s_workbook_with_the_answers_in_it(user):
    user.open(save(user.folder / "laboratory.xlsx", two_sheets(TESTED)))
    assert user.tab("Data").target.currentText() == "Charge passed (C)"
    user.train()
    assert (user.project.model.row_count, user.project.model.mix_count) == (48, 12)

    tab = user.tab("Predict")
    user.click(tab.sheet_button)
    page = tab.sheet
    user.will_pick_file(save(user.folder / "next.xlsx", two_sheets(NEXT)))
    user.click(page.open_button)
    assert "3 rows predicted at 28 d and 56 d" in page.tally.text()
    copy = user.will_pick_file(user.folder / "copy.xlsx")
    user.click(page.copy_button)
    assert "It holds the whole of next.xlsx" in user.message
    assert openpyxl.load_workbook(copy)["Mixes"]["F3"].value == "Predicted charge passed at 28 d (C)"

    user.frame.setLocale(QLocale("de_DE"))
    table = user.will_pick_file(user.folder / "table.csv")
    user.click(page.export_button)
    assert table.read_text(encoding="utf-8-sig").startswith("Mix;Date cast;")


def test_another_test_is_offered_once_and_gathered_when_it_is_chosen(user):
    user.open(save(user.folder / "laboratory.xlsx", two_sheets(TESTED)))
    user.choose(user.tab("Data").target, "Surface resistivity")
    assert len(user.project.prepared.data.table) == 24


def test_another_file_is_joined_reloaded_and_given_up(user):
    user.open(save(user.folder / "mixes.xlsx", {"Sheet1": [RECIPE, *TESTED.mixes, *NEXT.mixes]}))
    results = user.will_pick_file(save(user.folder / "results.xlsx", {"Sheet1": wide_results(TESTED)}))
    user.click(user.tab("Data").join_button)
    assert len(user.project.prepared.data.table) == 48
    assert results.resolve() in user.project.state.files_read
    save(results, {"Sheet1": wide_results(Tested(TESTED.mixes + NEXT.mixes, TESTED.results + NEXT.results))})
    user.menu("Reload the spreadsheet")
    assert len(user.project.prepared.data.table) == 60
    user.project.undo()
    user.project.undo()
    user.wait()
    assert user.project.state.joined_sources == ()


def test_a_joined_sheet_can_be_unticked(user):
    user.open(save(user.folder / "laboratory.xlsx", two_sheets(TESTED)))
    user.click(user.tab("Data").reading_button)
    dialog = user.frame.findChild(ImportDialog)
    assert dialog.joined.item(0).checkState() == Qt.CheckState.Checked
    dialog.joined.setCurrentRow(0)
    user.qtbot.keyClick(dialog.joined, Qt.Key.Key_Space)
    user.wait()
    user.click(dialog.use_button)
    assert user.project.dataset.sheets == ["Mixes"]
