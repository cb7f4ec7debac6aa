from PySide6.QtWidgets import QPushButton

from gui.dialogs.report import ReportDialog
from gui.steps import Step
from tests import made_up_laboratory, mix_tables, months
from tests.planted import whole_text


def test_a_clients_pdf_is_eight_clicks_from_the_start_screen(user, monkeypatch):
    """The system's file dialogs are not counted."""
    mix_tables.shorten_search(monkeypatch)
    clicks = []

    def click(words, within=user.frame):
        buttons = within.findChildren(QPushButton)
        clicks.append(words)
        user.click(next(each for each in buttons if each.isVisible() and words in each.text().replace("&", "")))

    user.will_pick_file(made_up_laboratory.write(user.folder / "register.xlsx", **months.TESTED))
    click("Open")
    click("Train")
    click("Design a mix")
    chooser = user.window.tabs[Step.DESIGN].form.specification.chooser
    clicks += ["the list of specifications", "one of them"]
    user.choose(chooser, "CSA A23.1 C-1")
    click("Find mixes")
    click("Export report")
    user.will_pick_file(user.folder / "report.pdf")
    click("Save report", user.frame.findChild(ReportDialog))
    assert len(clicks) == 8
    assert "Likely to meet CSA A23.1 C-1" in whole_text((user.folder / "report.pdf").read_bytes())
