"""Where the program keeps its own files."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    folder = Path(os.environ.get("CHLORCAST_HOME") or user_data_path("Chlorcast", appauthor=False))
    # The program works without it, and autosave says that it cannot write.
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder
