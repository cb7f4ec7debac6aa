# PyInstaller's recipe. It runs beside a copy of the program, and its arguments are the Qt modules to keep.
import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

program = Path("program")
# Models, optimisers, commands and dialogs are imported by name, so the analysis would not find them.
own = [".".join(path.relative_to(program).with_suffix("").parts) for path in program.glob("[cg]*/**/[!_]*.py")]
qt = Path(find_spec("PySide6").origin).parent
unused_qt = [f"PySide6.{name}" for path in qt.glob("Qt*.so") if (name := path.name.split(".")[0])[2:] not in sys.argv]

analysis = Analysis(
    [str(program / "main.py")],
    pathex=[str(program)],
    hiddenimports=own,
    datas=[(str(program / "resources"), "resources")],
    # readline is under the GPL.
    excludes=[*unused_qt, "readline", "tkinter", "setuptools", "distlib", "PyInstaller", "pyqtgraph.examples"],
)

# Of the system's libraries, only those that a desktop may lack are bundled: the rest must match its drivers and fonts.
from_system = re.compile(r"/(usr/)?lib(64)?/")
wanted = re.compile(r"lib(python|xcb-(cursor|icccm|image|keysyms|render-util|shape|util|xkb)|xkbcommon|ffi|bz2|lzma|ssl|crypto|sqlite|uuid|expat|mpdec|z\.)")
unwanted = re.compile(r"PySide6/Qt/(translations|plugins/(egl|generic|platformthemes/libqgtk|platforms/libq(eglfs|linuxfb|vnc|vkkhr|minimalegl)))")
analysis.binaries = [
    (name, source, kind)
    for name, source, kind in analysis.binaries
    if not unwanted.match(name) and ("/" in name or not from_system.match(source) or wanted.match(name))
]
analysis.datas = [entry for entry in analysis.datas if not unwanted.match(entry[0])]
sources = [source for _, source, kind in (*analysis.pure, *analysis.binaries) if Path(source).is_absolute()]
Path("sources.json").write_text(json.dumps(sources), encoding="utf-8")

launcher = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="chlorcast", upx=False)
COLLECT(launcher, analysis.binaries, analysis.datas, name="chlorcast", upx=False)
