# PyInstaller's recipe. It runs beside a copy of the program, and its argument is the checkout.
import json
import sys
import sysconfig
from pathlib import Path

sys.path.insert(0, sys.argv[1])
from installer.linux import contents
from installer.parts import QT_MODULES

del sys.path[0]

program = Path("program")
libraries = Path(sysconfig.get_path("purelib"))
qt_modules = {path.name.partition(".")[0] for path in libraries.glob("PySide6/Qt*.so")}
unused_qt = [f"PySide6.{name}" for name in qt_modules if name.removeprefix("Qt") not in QT_MODULES]

analysis = Analysis(
    [str(program / "main.py")],
    pathex=[str(program)],
    hiddenimports=contents.own_modules(program) + contents.library_modules(program, libraries),
    datas=[(str(program / "resources"), "resources")],
    # readline is under the GPL.
    excludes=[*unused_qt, "readline", "tkinter", "setuptools", "distlib", "PyInstaller", "pyqtgraph.examples"],
)
files = contents.shipped(analysis.binaries + analysis.datas)
sources = [source for _, source, kind in (*analysis.pure, *files) if Path(source).is_absolute()]
Path("sources.json").write_text(json.dumps(sources), encoding="utf-8")

launcher = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="chlorcast", upx=False)
COLLECT(launcher, files, name="chlorcast", upx=False)
