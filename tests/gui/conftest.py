import gc

import pytest

from core.training.workers import Workers
from gui.app import make_application
from gui.frame import Frame
from gui.window import Window
from tests.gui.user import User


@pytest.fixture(scope="session")
def application(qapp):
    return make_application()


@pytest.fixture
def workers():
    """Folds run in the job's own thread, unless a test asks for processes."""
    return Workers(0)


@pytest.fixture
def user(application, qtbot, tmp_path, monkeypatch, workers):
    """A person at a freshly opened window. The test fails if a thread or an error dialog is left behind."""
    monkeypatch.setenv("CHLORCAST_HOME", str(tmp_path / "home"))
    frame = Frame()
    frame.resize(1366, 700)
    frame.show()
    person = User(Window(frame, workers), qtbot, monkeypatch, tmp_path)
    yield person
    unexpected = person.error_dialogs()
    frame.may_close = lambda: True
    frame.close()
    assert person.workspace.jobs.is_idle
    frame.deleteLater()
    gc.collect()
    assert not unexpected, "an unexpected error was shown: see the captured log"
