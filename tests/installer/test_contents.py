import json
import shutil
import sys
from pathlib import Path

import PySide6
import pytest

from installer import notices, parts, qt_notices, unused
from installer.linux import contents

QT = Path(PySide6.__file__).parent / "Qt"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the packages are built on Linux")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    "name",
    [
        "scipy/linalg/tests/test_basic.py",
        "sklearn/tree/_tree.pyx",
        "PySide6/plugins/platforms/qdirect2d.dll",
        "PySide6/Qt/plugins/imageformats/libqpdf.so",
        "PySide6/Qt/translations/qt_de.qm",
    ],
)
def test_what_cannot_be_loaded_is_left_out(name):
    assert unused.is_unused(name)


@pytest.mark.parametrize(
    "name",
    [
        "numpy/testing/__init__.py",
        "sklearn/ensemble/_forest.py",
        "pandas/core/reshape/merge.py",
        "chardet/models/models.bin",
        "PySide6/plugins/platforms/qwindows.dll",
        "PySide6/Qt/plugins/platforms/libqwayland-egl.so",
        "PySide6/Qt/plugins/imageformats/libqjpeg.so",
        "resources/manual/installing.md",
    ],
)
def test_what_some_feature_may_load_stays(name):
    assert not unused.is_unused(name)


def test_every_module_of_the_program_is_bundled_wherever_it_lies(tmp_path):
    write(tmp_path, dict.fromkeys(["main.py", "core/__init__.py", "core/new/__init__.py", "gui/_private.py"], ""))
    assert contents.own_modules(tmp_path) == ["core", "core.new", "gui._private"]


def test_a_library_that_is_named_only_in_a_string_is_bundled(tmp_path):
    program = write(tmp_path / "program", {"core/lazy.py": 'KIND = "learn.svm.SVR"\nimport_module("frames")'})
    names = ["learn/__init__.py", "learn/svm.py", "learn/other.py", "frames/__init__.py"]
    libraries = write(tmp_path / "libraries", dict.fromkeys(names, ""))
    assert contents.library_modules(program, libraries) == ["frames", "learn", "learn.svm"]


@on_linux
@pytest.mark.skipif(not shutil.which("objdump"), reason="needs binutils")
def test_a_qt_library_ships_with_its_link_only_if_a_shipped_file_needs_it():
    plugins = ["plugins/imageformats/libqsvg.so", "plugins/generic/libqtuiotouchplugin.so"]
    libraries = [f"libQt6{module}.so.6" for module in ("Svg", "DBus", "Network")]
    files = [*plugins, *(f"lib/{name}" for name in [*libraries, "libQt6Gui.so.6"])]
    entries = [(f"PySide6/Qt/{name}", str(QT / name), "BINARY") for name in files]
    entries += [(name, f"PySide6/Qt/lib/{name}", "SYMLINK") for name in libraries]
    names = [Path(name).name.partition(".")[0] for name, _, _ in contents.shipped(entries)]
    assert names == ["libqsvg", "libQt6Svg", "libQt6DBus", "libQt6Gui", "libQt6Svg", "libQt6DBus"]


@on_linux
@pytest.mark.parametrize(
    "words", ["The FreeType Project LICENSE", "In Qt: HarfBuzz", "Philip Hazel", "Thomas G. Lane", "In Qt: ICU"]
)
def test_the_notices_hold_those_of_the_code_in_qt(words):
    assert words in notices.text_of([])


def test_the_notices_of_the_code_in_qt_are_for_the_locked_qt():
    lock = (parts.ROOT / "requirements.lock").read_text(encoding="utf-8")
    assert f"pyside6-essentials=={notices.QT_NOTICES_VERSION} " in lock


def test_a_component_of_qt_gets_its_holders_and_each_of_its_licences(tmp_path):
    shipped = {"Id": "a", "Name": "A", "QDocModule": "qtgui", "License": "Both", "LicenseId": "X AND Y"}
    entries = [shipped | {"Copyright": ["Ann", "Bo"]}, shipped | {"Id": "b", "QDocModule": "qtsql"}]
    write(tmp_path, {"a/qt_attribution.json": json.dumps(entries), "LICENSES/X.txt": "Ex", "LICENSES/Y.txt": "Why"})
    (notice,) = qt_notices.notices_of([tmp_path])
    assert notices.section(notice).endswith("Ann\nBo\n\nEx\n\nWhy")
