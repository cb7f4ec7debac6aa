"""Python for Windows with the locked libraries, put together on Linux."""

import json
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path

from installer import notices, parts, unused
from installer.parts import PYTHON_VERSION, QT_MODULES, remove, run

# "lib" would collide with "Lib" on Windows.
UNUSED = (
    "lib libs bin etc include share Scripts Tools Library conda-meta *.pdb "
    "DLLs/_test* DLLs/*_test.pyd DLLs/xx* DLLs/_tkinter* DLLs/*.pdb "
    "Lib/test Lib/tkinter Lib/idlelib Lib/turtledemo Lib/ensurepip Lib/lib2to3 Lib/venv Lib/distutils Lib/pydoc_data"
)
UNUSED_OF_LIBRARIES = "bin .lock *.whl auxiliary docs man notes src stubs"
QT_PLUGIN_KINDS = ("platforms", "styles", "iconengines", "imageformats")
NOT_SHIPPED = ("pip", "setuptools", "wheel", "packaging", "tk", "tzdata", "ca-certificates", "vc")


def compile_folder(folder: Path, *options: str) -> None:
    """Unchecked bytecode stays valid whatever the installer does to the files' times."""
    flags = ["-q", "-f", "-j0", "--invalidation-mode", "unchecked-hash", *options]
    run(sys.executable, "-W", "ignore", "-m", "compileall", *flags, "-s", folder, folder)


def _replace_source_with_bytecode(folder: Path) -> None:
    """Python reads a compiled module's source only to quote it in a traceback."""
    remove(folder.rglob("__pycache__"))
    compile_folder(folder, "-b")
    remove(folder.rglob("*.py"))


def _conda_notices(folder: Path) -> list[notices.Notice]:
    found = []
    for record in (json.loads(path.read_text(encoding="utf-8")) for path in folder.glob("conda-meta/*.json")):
        if record["name"] not in NOT_SHIPPED:
            files = sorted(Path(record["extracted_package_dir"], "info", "licenses").rglob("*"))
            texts = [file for file in files if file.is_file() and file.suffix.lower() not in (".rtf", ".docx")]
            found.append(notices.Notice(f"{record['name']} {record['version']} ({record['license']})", texts))
    return found


def _trim_qt(qt: Path) -> None:
    kept = {"__init__.py", "_config.py", "_git_pyside_version.py", "pyside6.abi3.dll", "plugins", "support"}
    kept |= {name for module in QT_MODULES for name in (f"Qt{module}.pyd", f"Qt6{module}.dll")}
    remove(path for path in qt.iterdir() if path.name not in kept and not path.name.startswith(("msvcp", "vcruntime")))
    remove(path for path in (qt / "plugins").iterdir() if path.name not in QT_PLUGIN_KINDS)


def _remove_unlinked_libraries(folder: Path) -> None:
    """Python and Qt each come with all of Microsoft's runtime, and use a part of it."""
    # These names stand for parts of Windows 10 itself, which never looks for them on the disk.
    remove(folder.glob("api-ms-win-*.dll"))
    libraries = {*folder.glob("*.dll"), *folder.glob("Lib/site-packages/*6/*.dll")}
    # Windows uses its own C runtime, but the test under Wine needs this one.
    libraries.remove(folder / "ucrtbase.dll")
    binaries = (path for path in folder.rglob("*") if path.suffix in (".exe", ".pyd", ".dll"))
    remove(unused.unlinked(libraries, binaries))


def _remove_empty_folders(folder: Path) -> None:
    """Python would import one as an empty package."""
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def _make(folder: Path) -> None:
    conda = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--yes", "--quiet", "--prefix", folder, *conda, f"python={PYTHON_VERSION}")
    found = _conda_notices(folder)
    # Beside python.exe, Windows finds these with no help from the PATH.
    for library in (folder / "Library" / "bin").glob("*.dll"):
        if not library.name.startswith(("tcl", "tk")):
            shutil.copy(library, folder)
    libraries = folder / "Lib" / "site-packages"
    remove([*(path for pattern in UNUSED.split() for path in folder.glob(pattern)), libraries])
    target = ["--target", str(libraries), "--python-platform", "x86_64-pc-windows-msvc", "--python", sys.executable]
    run("uv", "pip", "install", "--quiet", *target, "--only-binary", ":all:", "--link-mode", "copy", *parts.LOCKED)
    launcher = distributions(name="distlib", path=[str(parts.site_packages(parts.tools()))])
    found += map(notices.of_library, (*launcher, *distributions(path=[str(libraries)])))
    (folder / "Licences.txt").write_text(notices.text_of(found), encoding="utf-8-sig", newline="\r\n")
    _trim_qt(libraries / "PySide6")
    remove(path for pattern in UNUSED_OF_LIBRARIES.split() for path in libraries.glob(pattern))
    remove(path for path in libraries.rglob("*") if unused.is_unused(path.relative_to(libraries).as_posix()))
    _remove_unlinked_libraries(folder)
    _replace_source_with_bytecode(folder)
    _remove_empty_folders(folder)


def runtime() -> Path:
    code = [Path(__file__), Path(notices.__file__), Path(unused.__file__)]
    inputs = [*parts.library_inputs(), *code, notices.QT_NOTICES, parts.ROOT / "LICENSE", " ".join(QT_MODULES)]
    return parts.cached("windows-runtime", inputs, _make)
