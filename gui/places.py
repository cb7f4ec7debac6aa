"""Where the program keeps its own files: preferences, the log and recovered work."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QSettings

MOST_RECENT = 8


def home() -> Path:
    folder = Path(os.environ.get("CHLORCAST_HOME") or user_data_path("Chlorcast", appauthor=False))
    # The program works without it, and autosave says that it cannot write.
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    return [Path(name) for name in str(preferences().value("recent", "")).splitlines()]


def remember_file(path: Path) -> None:
    paths = list(dict.fromkeys([path.resolve(), *recent_files()]))[:MOST_RECENT]
    preferences().setValue("recent", "\n".join(map(str, paths)))
