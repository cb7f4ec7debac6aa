import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from core.importing.cells import Problem
from gui.dialogs.import_options import ImportDialog
from gui.steps import Step
from tests.core.importing.sheets import CLEAN, HEADERS, ROWS, as_text, changed, clean, understood, values, write_xlsx


def open_rows(user, rows, change=None):
    user.open(write_xlsx(user.folder / "mixes.xlsx", rows, change))
    return user.tab("Data")


def click_cell(user, table, row, column):
    index = table.model().index(row, column)
    table.scrollTo(index)
    user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(index).center())


def type_in_cell(user, table, text):
    user.qtbot.keyClick(table, Qt.Key.Key_F2)
    editor = table.indexWidget(table.currentIndex())
    assert isinstance(editor, QLineEdit)
    user.qtbot.keyClicks(editor, text)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    user.wait()


def test_a_problem_leads_to_its_cell_which_is_corrected_and_undone_without_touching_the_file(user):
    tab = open_rows(user, changed(D5=1680))
    saved = (user.folder / "mixes.xlsx").read_bytes()
    user.pick(tab.problems.list, "slipped")
    assert (tab.table.currentIndex().row(), tab.table.currentIndex().column()) == (3, 3)
    type_in_cell(user, tab.table, "168")
    assert understood(user.project.dataset) == CLEAN
    assert "You corrected “1680” to “168”" in tab.problems.list.item(0).text()
    user.menu("Undo change to the data")
    assert tab.table.currentIndex().data() == "1680"
    assert (user.folder / "mixes.xlsx").read_bytes() == saved


def test_a_correction_that_is_no_number_is_refused(user):
    tab = open_rows(user, clean())
    click_cell(user, tab.table, 0, 1)
    type_in_cell(user, tab.table, "lots")
    assert "not a number" in user.message
    assert understood(user.project.dataset) == CLEAN


def test_role_meaning_unit_and_target_can_be_changed(user):
    tab = open_rows(user, clean())
    click_cell(user, tab.table, 0, 2)
    user.choose(tab.column_panel.meaning, "Fly ash")
    user.choose(tab.column_panel.unit, "lb/yd³")
    user.choose(tab.column_panel.role, "Not used")
    column = user.project.dataset.columns[2]
    assert (column.spec.meaning, column.spec.unit, column.role) == ("fly_ash", "lb/yd3", "ignored")
    assert tab.target.currentText() == "Charge passed (C)"
    user.choose(tab.target, "Water")
    assert user.project.prepared.data.table.target.meaning == "water"


def test_rows_are_left_out_and_put_back(user):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.row_dimensions[4].hidden = True

    user.will_answer("Use them")
    tab = open_rows(user, clean(), hide)
    user.click(tab.hidden_button)
    assert user.project.prepared.data.table.rows.tolist() == [0, 3, 4, 5]
    assert not tab.hidden_button.isVisible()
    click_cell(user, tab.table, 1, 0)
    assert tab.leave_button.text() == "Put back 1 row"
    user.click(tab.leave_button)
    assert user.project.prepared.data.table.rows.tolist() == [0, 1, 3, 4, 5]


def test_results_are_stacked_unasked_which_can_be_undone(user):
    wide = [[*early[:5], early[6], late[6]] for early, late in zip(ROWS[::2], ROWS[1::2], strict=True)]
    tab = open_rows(user, [[*HEADERS[:5], "RCPT 28 d", "RCPT 90 d"], *wide])
    assert understood(user.project.dataset) == CLEAN
    user.click(tab.unstack_button)
    assert len(user.project.dataset) == 3
    user.click(tab.stack_button)
    assert understood(user.project.dataset) == CLEAN


def test_rows_with_no_result_are_offered_for_prediction(user):
    tab = open_rows(user, changed(G3=None, G5="pending"))
    assert tab.untested_button.text() == "Predict 2 rows with no result"
    user.click(tab.untested_button)
    assert user.project.state.sheet is not None
    assert user.window.steps.currentWidget() is user.window.tabs[Step.PREDICT]


@pytest.mark.parametrize(("answer", "rows"), [("use", 3), ("cancel", 6)])
def test_a_range_is_previewed_before_it_is_used(user, answer, rows):
    user.click(open_rows(user, clean()).reading_button)
    dialog = user.frame.findChild(ImportDialog)
    user.type(dialog.cell_range, "A1")
    user.qtbot.waitUntil(lambda: "not a range" in dialog.notice.text)
    assert not dialog.use_button.isEnabled()
    user.type(dialog.cell_range, "A1:G4")
    user.qtbot.waitUntil(dialog.use_button.isEnabled)
    assert (dialog.preview.model().rowCount(), len(user.project.dataset)) == (3, 6)
    if answer == "use":
        user.click(dialog.use_button)
    else:
        user.qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert len(user.project.dataset) == rows


def test_the_encoding_can_be_chosen(user):
    path = user.folder / "mixes.csv"
    path.write_bytes(as_text(changed(A2="Müller"), ";").encode("cp1252"))
    user.open(path)
    user.click(user.tab("Data").reading_button)
    dialog = user.frame.findChild(ImportDialog)
    user.choose(dialog.encoding, "Cyrillic")
    user.click(dialog.use_button)
    assert user.project.dataset.row_names[0] == "Mьller"


def test_a_sheet_in_which_no_table_is_found_can_still_be_opened(user):
    user.open(write_xlsx(user.folder / "mixes.xlsx", [[1, 2, 3], [380, 0.45, 4120], [300, 0.42, 2480]]))
    assert "holds no table" in user.message
    dialog = user.frame.findChild(ImportDialog)
    user.type(dialog.header_row, "1")
    user.qtbot.waitUntil(dialog.use_button.isEnabled)
    user.click(dialog.use_button)
    assert values(user.project.dataset, "3") == [4120, 2480]


def test_figures_and_links_from_results(user):
    user.open_made_up()
    tab = user.tab("Data")
    user.page(tab.views, "Statistics and charts")
    user.pick(tab.figures.list, "Histograms")
    assert "Charge passed" in tab.figures.view.figure.title
    user.tab("Model")
    user.workspace.show_row(40)
    assert tab.table.isVisible()
    assert tab.table.selected_rows() == [40]
    tab.table.copy_selection()
    assert QApplication.clipboard().text().count("\t") == 7


def test_a_long_place_does_not_overprint_the_kind_of_problem(user):
    problems = open_rows(user, changed(D5=1680)).problems

    def corner(cell):
        problems.show_problems([Problem(cell, "Correct it.", "unknown")])
        metrics = problems.list.fontMetrics()
        width = metrics.horizontalAdvance("unknown")
        viewport = problems.list.viewport()
        return viewport.grab(QRect(viewport.width() - width, 0, width, metrics.height())).toImage()

    assert corner("row 11 of “Mix Designs”; row 30 of “Results of the bridge deck study”") == corner("A1")
