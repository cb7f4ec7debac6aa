"""Checks that Qt can start on this computer, and opens the window. Nothing here imports Qt until that is known."""

import ctypes
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from core.common.errors import InputError

APPLICATION_ID = "Chlorcast.Chlorcast"
"""The installer gives the Start menu's shortcut this id too. A change would part users' pins from the window."""
BASE_PACKAGES = "libgl1 libegl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core"
SCREEN_PACKAGES = "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"


def has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def missing_libraries(cause: str) -> InputError:
    return InputError(
        f"Qt needs system libraries that are missing ({cause}). On Debian or Ubuntu, install them with:\n"
        f"sudo apt-get install {BASE_PACKAGES} {SCREEN_PACKAGES}"
    )


def require_qt(screen: bool) -> None:
    """Qt aborts the process when its screen plugin will not load, so that is tried first."""
    if sys.platform != "linux":
        return
    try:
        from PySide6 import QtWidgets  # noqa: F401

        spec = find_spec("PySide6")
        if screen and spec and spec.origin and os.environ.get("DISPLAY") and "QT_QPA_PLATFORM" not in os.environ:
            ctypes.CDLL(str(Path(spec.origin).parent / "Qt/plugins/platforms/libqxcb.so"))
    except (ImportError, OSError) as error:
        raise missing_libraries(str(error).partition(":")[0]) from None


def name_for_taskbar() -> None:
    """Windows would otherwise group and pin the window as Python's. This must come before any window is shown."""
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APPLICATION_ID)


def open_window(words: Sequence[str]) -> int:
    """`words` is empty, a file to open, or `--self-test`."""
    testing = list(words) == ["--self-test"]
    try:
        if testing and not has_screen():
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if words and not testing and not has_screen() and not Path(words[0]).exists():
            raise InputError(f"{words[0]} is neither a file nor a command. `chlorcast --help` lists the commands.")
        require_qt(screen=True)
        if not has_screen():
            raise InputError("There is no screen to open the window on. `chlorcast --help` lists the commands.")
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    name_for_taskbar()
    if testing:
        from gui.self_test import self_test

        return self_test()
    from gui.app import launch

    return launch(Path(words[0]) if words else None)
