from PySide6.QtWidgets import QApplication

from tests import made_up
from tests.core.importing.sheets import clean, write_xlsx


def hiding(*rows):
    def hide(sheet):
        for row in rows:
            sheet.row_dimensions[row].hidden = True

    return hide


def open_hidden(user, answer):
    user.will_answer(answer)
    user.open(write_xlsx(user.folder / "mixes.xlsx", clean(), hiding(3, 4)))
    user.wait()


def test_hidden_rows_are_left_out_on_request(user):
    open_hidden(user, "Leave them out")
    assert user.project.prepared.data.table.rows.tolist() == [0, 3, 4, 5]


def test_a_reload_asks_about_rows_hidden_since(user):
    open_hidden(user, "Leave them out")
    write_xlsx(user.folder / "mixes.xlsx", clean(), hiding(3, 4, 7))
    user.will_answer("Leave them out")
    user.window.files.reload()
    user.wait()
    user.wait()
    assert user.project.prepared.data.table.rows.tolist() == [0, 3, 4]


def test_a_saved_project_does_not_ask_again(user):
    open_hidden(user, "Use them")
    path = user.will_pick_file(user.folder / "work.chlorcast")
    user.window.files.save()
    user.wait()
    user.open(path)
    assert QApplication.activeModalWidget() is None
    assert len(user.project.prepared.data.table) == 6


def test_the_data_tab_shows_what_was_grouped(user):
    rows = [[*row, cell] for row, cell in zip(clean(), ["Layer", *["top", "bottom"] * 3], strict=True)]
    user.open(write_xlsx(user.folder / "mixes.xlsx", rows))
    tab = user.tab("Data")
    assert "6 rows are grouped into 3 mixes" in tab.grouping.text
    user.click(tab.grouping.buttons[0])
    assert tab.figures.view.figure.rows[0] == ["A", 2, "rows 2 to 3", "“Layer”"]


def test_hidden_rows_of_a_sheet_to_predict_are_left_out_on_request(user):
    user.open_made_up()
    user.train()
    page = user.tab("Predict").sheet
    dataset = made_up.dataset(mixes=4, ages=(28,), seed=5)
    headers, cells = dataset.as_typed()
    user.will_pick_file(write_xlsx(user.folder / "new.xlsx", [headers, *cells], hiding(3)))
    user.click(user.tab("Predict").sheet_button)
    user.will_answer("Leave them out")
    user.click(page.open_button)
    user.wait()
    assert list(page.sheet.names) == ["Row 2", "Row 4", "Row 5"]
