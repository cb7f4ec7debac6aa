import pytest

from core.cli.commands import run


@pytest.fixture
def chlorcast(capsys, tmp_path, monkeypatch):
    """Runs a command in the temporary folder; gives its status, its output and its messages."""
    from core.cli import training_run
    from core.training.workers import Workers

    monkeypatch.setattr(training_run, "Workers", lambda *_: Workers(0))
    monkeypatch.chdir(tmp_path)

    def call(*words):
        status = run([str(word) for word in words])
        return status, *capsys.readouterr()

    return call
