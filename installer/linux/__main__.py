"""Builds the Linux bundle into dist/: `python3 -m installer.linux`."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

from installer import notices, parts

HERE = Path(__file__).parent


def _notices(sources: list[Path], libraries: Path) -> list[notices.Notice]:
    """Of the Python libraries and the system's libraries that the bundled files came from."""
    bundled = {str(path) for path in sources}
    found = [
        notices.of_library(library)
        for library in distributions(path=[str(libraries)])
        if any(str(file.locate()) in bundled for file in library.files or ())
    ]
    found.append(notices.Notice(f"Python {parts.PYTHON_VERSION}", [Path(sysconfig.get_path("stdlib"), "LICENSE.txt")]))
    patterns = [f"*/{path.parent.name}/{path.name}" for path in sources if path.parts[1] in ("lib", "usr")]
    owners = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True, check=False).stdout
    packages = {line.partition(":")[0] for line in owners.splitlines()}
    copyrights = {name: Path("/usr/share/doc", name, "copyright") for name in packages}
    return found + [notices.Notice(name, [path] if path.exists() else []) for name, path in copyrights.items()]


def _strip_python(folder: Path) -> None:
    """Takes out the debugger's tables. The wheels' libraries stay as their makers built them."""
    parts.run("strip", "--strip-debug", *folder.glob("libpython*"), *folder.glob("python3*/lib-dynload/*.so"))


def _owned_by_nobody(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = 0
    entry.gid = 0
    entry.uname = ""
    entry.gname = ""
    return entry


def build() -> None:
    parts.require("uv", "dpkg", "objdump", "strip")
    tools = parts.tools()
    with TemporaryDirectory() as name:
        stage = Path(name)
        parts.copy_program(stage / "program")
        shutil.copy(HERE / "chlorcast.spec", stage)
        pyinstaller = tools / "bin" / "pyinstaller"
        parts.run(pyinstaller, "--log-level", "WARN", "chlorcast.spec", "--", parts.ROOT, folder=stage)
        bundle = stage / "dist" / "chlorcast"
        _strip_python(bundle / "_internal")
        if not any(bundle.rglob("libxcb-cursor.so*")):
            sys.exit("The bundle would open no window: install the xcb libraries that docs/installing.md names.")
        sources = [Path(path) for path in json.loads((stage / "sources.json").read_text(encoding="utf-8"))]
        text = notices.text_of(_notices(sources, parts.site_packages(tools)))
        (bundle / "Licences.txt").write_text(text, encoding="utf-8")
        for file in (HERE / "install.sh", HERE / "chlorcast.desktop", HERE / "chlorcast.xml", parts.ICON):
            shutil.copy(file, bundle)
        with tarfile.open(stage / "bundle", "w:gz", compresslevel=6) as archive:
            archive.add(bundle, "chlorcast", filter=_owned_by_nobody)
        parts.DIST.mkdir(exist_ok=True)
        shutil.move(stage / "bundle", parts.LINUX_BUNDLE)
    parts.report(parts.LINUX_BUNDLE)


if __name__ == "__main__":
    build()
