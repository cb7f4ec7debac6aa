"""Installs the wheel with the oldest libraries that it allows, beside somebody else's `core`, and self-tests it.

python installer/oldest.py
"""

import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
OWN_NAMES = ("core", "gui", "resources", "main")


def oldest_libraries() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [library.replace(">=", "==") for library in project["dependencies"]]


def check(folder: Path) -> None:
    venv.create(folder, with_pip=True)
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    install = ["-m", "pip", "install", "--quiet", "--no-compile", str(ROOT), *oldest_libraries()]
    subprocess.run([programs / "python", *install], check=True)

    site_packages = next(folder.glob("**/site-packages"))
    for name in OWN_NAMES:
        if any(site_packages.glob(name)) or any(site_packages.glob(f"{name}.py")):
            sys.exit(f"The wheel installs the top-level name “{name}”.")
        (site_packages / f"{name}.py").write_text("raise ImportError('this belongs to another program')\n")

    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "CHLORCAST_HOME": str(folder / "home")}
    table = folder / "mixes.csv"
    rows = [f"Béton {mix},{0.35 + mix / 100},{900 + 150 * mix}" for mix in range(8)]
    table.write_text("\n".join(["Mix,w/b,Charge passed (C)", *rows]), encoding="cp1252")
    subprocess.run([programs / "python", ROOT / "installer" / "samples.py"], cwd=folder, check=True)
    for words in (
        "--self-test",
        f"train {table.name} --out model.chlormodel",
        "train two-sheets.xlsx --model linear --out joined.chlormodel",
        "predict joined.chlormodel two-sheets.xlsx --copy --out copy.xlsx",
    ):
        subprocess.run([programs / "chlorcast", *words.split()], cwd=folder, env=environment, check=True)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        check(Path(name))
