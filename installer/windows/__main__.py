"""Builds the Windows installer into dist/, on Linux: `python3 -m installer.windows [--quick]`."""

import argparse
import io
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from core import __version__
from gui.system import APPLICATION_ID
from installer import parts
from installer.windows.runtime import compile_folder, runtime

HERE = Path(__file__).parent
PROGRAM_FOLDER = "chlorcast-program"


def command_line(tools: Path) -> bytes:
    """chlorcast.exe: the launcher that pip uses, then the Python to run, then the script in a zip."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr(zipfile.ZipInfo("__main__.py"), "import sys\nfrom main import main\nsys.exit(main())\n")
    launcher = (parts.site_packages(tools) / "distlib" / "t64.exe").read_bytes()
    return launcher + f"#!<launcher_dir>\\..\\{PROGRAM_FOLDER}\\python.exe -I\n".encode() + script.getvalue()


def build(quick: bool) -> None:
    parts.require("uv", "micromamba", "makensis", "objdump")
    tools = parts.tools()
    python = runtime()
    with TemporaryDirectory() as name:
        stage = Path(name)
        parts.copy_program(stage / "program")
        compile_folder(stage / "program")
        parts.run(tools / "bin" / "python", HERE / "icon.py", parts.ICON, stage)
        (stage / "chlorcast.exe").write_bytes(command_line(tools))
        defines = {
            "VERSION": __version__,
            "APPLICATION_ID": APPLICATION_ID,
            "PROGRAM_FOLDER": PROGRAM_FOLDER,
            "RUNTIME": python,
            "STAGE": stage,
            "COMPRESSOR": "zlib" if quick else "/SOLID lzma",
        }
        parts.run(
            "makensis", "-V2", "-WX", *(f"-D{key}={value}" for key, value in defines.items()), HERE / "chlorcast.nsi"
        )
        parts.DIST.mkdir(exist_ok=True)
        shutil.move(stage / "Chlorcast-setup.exe", parts.WINDOWS_INSTALLER)
    parts.report(parts.WINDOWS_INSTALLER)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python3 -m installer.windows", description="Build the Windows installer.")
    parser.add_argument("--quick", action="store_true", help="compress less: a larger file, much sooner")
    build(parser.parse_args().quick)
