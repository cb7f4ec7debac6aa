"""What both packages leave out, because no run of the program can load it.

Nothing here goes by what one run happens to import, so a feature may start to use any library lazily.
"""

import re
import subprocess
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

LIBRARY_FILES = (
    # For building or testing the libraries.
    "*/tests/* *.pyi *.pyx *.pxd *.pxi *.tp *.c *.cpp *.h *.lib *.a */meson.build numpy/distutils/* "
    "pyqtgraph/examples/* sklearn/datasets/data/* sklearn/datasets/descr/* sklearn/datasets/images/* "
    # pyqtgraph's 3-D charts need PyOpenGL.
    "pyqtgraph/opengl/* "
    # Qt's messages in other languages, and its plugins for embedded screens and for GTK.
    "PySide6/*translations/* PySide6/*plugins/egl* PySide6/*plugins/generic/* PySide6/*plugins/platformthemes/*gtk*"
)
QT_PLUGINS = {
    "imageformats": ("qgif", "qico", "qjpeg", "qsvg", "qtiff", "qwebp"),
    "platforms": ("qwindows", "qxcb", "qwayland-generic", "qwayland-egl", "qoffscreen"),
}
"""The plugins that ship, of these two kinds. A logo is read by its content, whatever its name says."""


def is_unused(name: str) -> bool:
    """Whether to leave out a library's file, given by its path under site-packages."""
    path = Path(name)
    if name.startswith("PySide6/") and path.parent.name in QT_PLUGINS:
        return path.stem.removeprefix("lib") not in QT_PLUGINS[path.parent.name]
    return any(fnmatchcase(name, pattern) for pattern in LIBRARY_FILES.split())


def _linked_names(binary: Path) -> set[str]:
    headers = subprocess.check_output(["objdump", "--private-headers", binary], text=True, errors="replace")
    return {name.lower() for name in re.findall(r"(?:NEEDED|DLL Name:)\s+(\S+)", headers)}


def unlinked(libraries: Iterable[Path], binaries: Iterable[Path]) -> set[Path]:
    """The shared `libraries` that none of the other `binaries` links to, directly or through one of them."""
    left = set(libraries)
    reached = set(binaries) - left
    while reached:
        names = {name for binary in reached for name in _linked_names(binary)}
        reached = {library for library in left if library.name.lower() in names}
        left -= reached
    return left
