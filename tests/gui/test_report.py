from pypdf import PdfReader

from gui.dialogs.report import ReportDialog


def open_dialog(user):
    user.menu("Export report…")
    return next(each for each in user.frame.findChildren(ReportDialog) if each.isVisible())


def test_a_report_is_saved(user):
    user.open_made_up()
    user.train("linear")
    dialog = open_dialog(user)
    path = user.will_pick_file(user.folder / "report.pdf")
    user.click(dialog.save_button)
    assert "typical error" in PdfReader(path).pages[0].extract_text()
