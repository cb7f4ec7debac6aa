import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

LONG = "The file could not be read, for a reason that takes many words. " * 12


def say(user, text, kind):
    user.workspace.message.emit(text, kind)
    user.wait()


def save(user, path):
    user.workspace.write(path, lambda _: path.write_text("saved"))
    user.wait()


@pytest.mark.parametrize("text", ["Short.", LONG])
def test_a_notice_moves_nothing(user, text):
    user.wait()
    before = user.frame.pages.geometry()
    say(user, text, "error")
    assert user.frame.pages.geometry() == before


def test_a_notice_that_is_cut_short_can_be_read_in_full(user):
    say(user, LONG, "info")
    user.click(user.frame.notice.more_button)
    box = QApplication.activeModalWidget()
    shown = box.text()
    box.close()
    assert shown == LONG


def test_an_error_outlasts_a_change_of_tab(user):
    user.open_made_up()
    say(user, "The disk is full.", "error")
    user.tab("Model")
    assert user.message == "The disk is full."


def test_an_error_is_not_lost_under_a_later_notice(user, tmp_path):
    say(user, "The disk is full.", "error")
    save(user, tmp_path / "other.pdf")
    user.click(user.frame.notice.earlier_button)
    box = QApplication.activeModalWidget()
    shown = box.text()
    box.close()
    assert shown == "The disk is full."


def test_saved_opens_the_file_and_its_folder(user, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    save(user, tmp_path / "report #1.pdf")
    for each in user.frame.notice.buttons:
        user.click(each)
    assert opened == [(tmp_path / "report #1.pdf").as_posix(), tmp_path.as_posix()]


def test_a_file_that_nothing_opens_is_an_error(user, tmp_path, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: False)
    save(user, tmp_path / "report.pdf")
    user.click(user.frame.notice.buttons[0])
    assert "could not be opened" in user.message
