import shutil

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from core.project.opening import load_project
from gui.preferences import recent_files
from tests import made_up


def test_save_close_and_reopen_from_recent_files(user, tmp_path):
    user.open_made_up()
    user.train()
    assert "not saved" in user.frame.windowTitle()
    path = user.will_pick_file(tmp_path / "job.chlorcast")
    user.menu("Save project")
    assert user.frame.windowTitle() == "job – Chlorcast"
    user.menu("Close")
    (tmp_path / "mixes.csv").unlink()
    assert recent_files()[0] == path
    user.click(user.frame.start_screen.recent_buttons[0])
    assert (len(user.project.dataset), user.project.model.name) == (90, "Linear regression")


def test_unsaved_work_is_asked_about(user, tmp_path):
    user.open_made_up()
    user.train()
    user.will_answer("Cancel")
    assert not user.frame.close()
    user.will_answer("Save")
    user.will_pick_file(tmp_path / "job.chlorcast")
    assert user.frame.close()
    assert load_project(tmp_path / "job.chlorcast").model


def test_a_save_that_fails_keeps_the_window_open(user, tmp_path):
    user.open_made_up()
    user.train()
    user.will_answer("Save")
    user.will_pick_file(tmp_path / "gone" / "job.chlorcast")
    assert not user.frame.close()
    assert "does not exist" in user.message


def test_a_file_that_will_not_open_costs_nothing(user, tmp_path):
    user.open_made_up()
    user.train()
    (tmp_path / "bad.chlorcast").write_text("not a project")
    user.open(tmp_path / "bad.chlorcast")
    assert "bad.chlorcast is damaged" in user.message
    assert user.project.model


def test_dropping_a_file_and_pasting_cells_both_open_a_table(user, tmp_path):
    path = made_up.write_csv(tmp_path / "mixes.csv")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    user.frame.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        )
    )
    user.wait()
    assert len(user.project.dataset) == 90
    QApplication.clipboard().setText("\n".join(path.read_text().replace(",", "\t").splitlines()[:21]))
    user.menu("Paste cells as a new table")
    assert len(user.project.dataset) == 20
    assert user.project.unsaved


def test_reloading_keeps_the_roles_and_marks_the_results(user, tmp_path):
    user.open_made_up()
    user.project.edit(user.project.state.options.replace(ignore=("Sand (kg/m3)",)))
    user.train()
    made_up.write_csv(tmp_path / "mixes.csv", mixes=35)
    user.menu("Reload the spreadsheet")
    assert len(user.project.dataset) == 105
    assert [column.spec.header for column in user.project.dataset.with_role("ignored")] == ["Sand (kg/m3)"]
    assert "data has changed" in user.window.standing.reason
    user.menu("Undo change to the data")
    assert not user.window.standing.reason


def test_work_left_by_a_crash_is_offered_at_the_next_start(user):
    recovery = user.window.recovery
    user.open_made_up()
    user.train()
    recovery.save_now()
    user.wait()
    assert recovery.left_behind() == []
    left = shutil.copy(recovery.path, recovery.path.with_stem("crashed"))
    user.will_answer("Don't save")
    user.menu("Close")
    assert "did not close properly" in user.message
    user.click(user.frame.notice.buttons[0])
    assert user.project.model
    assert user.project.unsaved
    assert not left.exists()
    assert load_project(recovery.path).model
