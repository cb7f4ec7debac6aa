"""What both packages are made from: the program's files, the locked libraries, and a cache for the slow steps."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path

from core import __version__

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "chlorcast-build"
ICON = ROOT / "resources" / "icons" / "chlorcast.svg"
WINDOWS_INSTALLER = DIST / f"Chlorcast-{__version__}-setup.exe"
LINUX_BUNDLE = DIST / f"chlorcast-{__version__}-linux-{platform.machine()}.tar.gz"
PYTHON_VERSION = "{}.{}".format(*sys.version_info)

BUILD_TOOLS = ("pyinstaller==6.22.3", "distlib==0.4.5")
QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "Test", "OpenGL", "OpenGLWidgets")
"""All of Qt that ships. pyqtgraph imports the last two, though no chart uses them."""

# The lock file only pins versions here, so the development tools that it also lists are left out.
LOCKED = ("--requirements", ROOT / "pyproject.toml", "--constraints", ROOT / "requirements.lock")


def require(*programs: str) -> None:
    if missing := [name for name in programs if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)} first: docs/installing.md says how.")


def run(*words: str | Path, folder: Path = ROOT) -> None:
    if status := subprocess.call([str(word) for word in words], cwd=folder):
        sys.exit(f"{Path(words[0]).name} failed with status {status}.")


def cached(name: str, inputs: Iterable[str | Path], make: Callable[[Path], object]) -> Path:
    """The folder that `make` fills. It is made again when any of `inputs`, text or files, has changed."""
    contents = (each.read_bytes() if isinstance(each, Path) else each.encode() for each in inputs)
    folder = CACHE / name
    stamp = CACHE / f"{name}.stamp"
    key = hashlib.sha256(b"\0".join(contents)).hexdigest()
    if not (folder.is_dir() and stamp.exists() and stamp.read_text() == key):
        print(f"Making {folder}, which later runs reuse.", flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        remove([stamp, folder])
        make(folder)
        stamp.write_text(key)
    return folder


def remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def library_inputs() -> list[str | Path]:
    """What the choice of libraries depends on."""
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    return [*wanted, ROOT / "requirements.lock", sys.version]


def tools() -> Path:
    """An environment for this computer, with the locked libraries and the build tools."""

    def make(folder: Path) -> None:
        run("uv", "venv", "--quiet", "--python", sys.executable, folder)
        run("uv", "pip", "install", "--quiet", "--python", folder / "bin" / "python", *LOCKED, *BUILD_TOOLS)

    return cached("tools", [*library_inputs(), *BUILD_TOOLS], make)


def site_packages(environment: Path) -> Path:
    return environment / "lib" / f"python{PYTHON_VERSION}" / "site-packages"


def copy_program(folder: Path) -> None:
    """The program, with the manual among its resources."""
    litter = shutil.ignore_patterns("__pycache__", ".*", "~$*")
    for source, place in {"core": "core", "gui": "gui", "resources": "resources", "docs": "resources/manual"}.items():
        shutil.copytree(ROOT / source, folder / place, ignore=litter)
    shutil.copy(ROOT / "main.py", folder)


def report(package: Path) -> None:
    print(f"Built {package} ({package.stat().st_size / 1e6:.0f} MB).")
