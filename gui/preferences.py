"""What the program remembers between starts: preferences and recent files."""

from pathlib import Path

from PySide6.QtCore import QSettings

from core.common.user_paths import home

MOST_RECENT = 8


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    return [Path(name) for name in str(preferences().value("recent", "")).splitlines()]


def remember_file(path: Path) -> None:
    paths = list(dict.fromkeys([path.resolve(), *recent_files()]))[:MOST_RECENT]
    preferences().setValue("recent", "\n".join(map(str, paths)))
