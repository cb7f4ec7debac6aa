import re
import struct
import subprocess
import sys
from importlib.metadata import distribution

import pytest
from PySide6.QtGui import QImage

from gui.self_test import nothing_is_missing
from installer import notices, parts
from installer.windows import icon
from installer.windows.user_path import with_folder, without_folder

FOLDER = r"C:\Users\Lab engineer\Chlorcast\bin"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the packages are built on Linux")


@pytest.mark.parametrize("path", ["", r"C:\a", r"C:\a;;%HOME%\b;", ";".join(rf"C:\tool {n}" for n in range(1000))])
def test_the_path_gains_the_folder_once_and_comes_back_as_it_was(path):
    added = with_folder(path, FOLDER)
    assert added.startswith(path)
    assert added.endswith(FOLDER)
    assert with_folder(added, FOLDER.upper() + "\\") == added
    assert without_folder(added, FOLDER) == path


def test_a_full_path_is_left_alone():
    assert with_folder("x" * 32_760, FOLDER) == "x" * 32_760


def test_every_qt_module_that_the_program_imports_is_shipped():
    sources = [path.read_text(encoding="utf-8") for path in (parts.ROOT / "gui").rglob("*.py")]
    assert {name for text in sources for name in re.findall(r"PySide6\.Qt(\w+)", text)} <= set(parts.QT_MODULES)


def test_the_icon_holds_each_size(qapp):
    content = icon.icon_bytes(parts.ICON)
    places = [struct.unpack_from("<2I", content, 14 + 16 * place) for place in range(content[4])]
    assert tuple(QImage.fromData(content[start : start + size]).width() for size, start in places) == icon.SIZES


def test_a_librarys_notice_has_its_licence_text():
    notice = notices.of_library(distribution("numpy"))
    assert any("NumPy Developers" in file.read_text(encoding="utf-8") for file in notice.files)


@on_linux
def test_the_linux_script_upgrades_cleanly_and_leaves_the_users_files(tmp_path):
    bundle, home = tmp_path / "bundle", tmp_path / "a home"
    (bundle / "_internal").mkdir(parents=True)
    for name in ("install.sh", "chlorcast.desktop", "chlorcast.xml"):
        (bundle / name).write_bytes((parts.ROOT / "installer" / "linux" / name).read_bytes())
    for name in ("chlorcast", "Licences.txt", "chlorcast.svg", "_internal/old.so"):
        (bundle / name).touch()

    def install(*words):
        subprocess.run(["sh", bundle / "install.sh", *words], env={"HOME": home, "PATH": "/usr/bin:/bin"}, check=True)

    install()
    program = home / ".local/lib/chlorcast"
    assert f'Exec="{program}/chlorcast" %f' in (home / ".local/share/applications/chlorcast.desktop").read_text()
    (bundle / "_internal/old.so").rename(bundle / "_internal/new.so")
    (program / "mine.chlorcast").touch()
    install()
    assert [path.name for path in (program / "_internal").iterdir()] == ["new.so"]
    install("--uninstall")
    assert [path.name for path in program.iterdir()] == ["mine.chlorcast"]
    assert not list((home / ".local/bin").iterdir())


def test_the_self_test_names_a_module_that_will_not_load(qapp, monkeypatch):
    monkeypatch.setitem(sys.modules, "core.cli.calculator", None)
    with pytest.raises(ImportError, match=r"core\.cli\.calculator"):
        nothing_is_missing()


def test_the_self_test_says_why_the_window_would_not_open():
    script = "import sys, gui.self_test as it; it.Window = None; sys.exit(it.self_test())"
    result = subprocess.run([sys.executable, "-c", script], cwd=parts.ROOT, capture_output=True, text=True, check=False)
    assert "'NoneType' object is not callable" in result.stderr
    assert result.stdout == "The self-test failed.\n"
