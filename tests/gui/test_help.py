import re

from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from gui.dialogs.about import AboutDialog
from gui.dialogs.manual import PAGES, ManualDialog, anchor_of, manual_folder


def test_the_manual_opens_offline_and_can_be_searched(user):
    user.menu("Manual")
    manual = user.frame.findChild(ManualDialog)
    user.pick(manual.contents, "Testing and predicting")
    user.type(manual.search, "Mahalanobis\r")
    assert manual.page.textCursor().selectedText() == "Mahalanobis"
    manual.close()


def test_a_link_leads_to_its_heading_on_another_page(user):
    user.menu("Manual")
    manual = user.frame.findChild(ManualDialog)
    manual.page.setSource(QUrl("predicting.md#a-sheet-of-mixes"))
    user.wait()
    assert manual.contents.currentItem().text() == "Predict a mix"
    assert manual.page.cursorForPosition(QPoint(40, 8)).block().text() == "A sheet of mixes"
    manual.close()


def test_no_paragraph_of_a_long_page_is_left_undrawn(user):
    user.menu("Manual")
    manual = user.frame.findChild(ManualDialog)
    user.pick(manual.contents, "Command line")
    document = manual.page.document()
    document.size()
    blocks = [document.findBlockByNumber(number) for number in range(document.blockCount())]
    assert [block.text() for block in blocks if block.text() and not block.layout().lineCount()] == []
    manual.close()


def test_the_arrow_keys_pass_over_the_heading_of_a_part(user):
    user.menu("Manual")
    manual = user.frame.findChild(ManualDialog)
    user.pick(manual.contents, "Publish a study")
    QTest.keyClick(manual.contents, Qt.Key.Key_Down)
    assert manual.page.source().fileName() == "glossary.md"
    manual.close()


def test_every_page_is_listed_and_every_link_leads_somewhere():
    pages = {path.name: path.read_text(encoding="utf-8") for path in manual_folder().glob("*.md")}
    assert pages.keys() == {f"{name}.md" for name in PAGES}
    for name, text in pages.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            assert (manual_folder() / (target or name)).exists(), (name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", pages[target or name], re.MULTILINE)
                assert anchor in [anchor_of(each) for each in headings], (name, target, anchor)


def test_about_credits_the_reference_data(user):
    user.menu("About Chlorcast")
    about = user.frame.findChild(AboutDialog)
    assert "doi:10.5061/dryad" in " ".join(each.text() for each in about.findChildren(QLabel))
    about.close()
