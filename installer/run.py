"""Sets Chlorcast up in `.venv` beside this checkout, then opens it or tests it. It needs only Python 3.11 or later.

python installer/run.py                open the window (any further words go to `chlorcast`)
python installer/run.py test           run the tests (any further words go to pytest)
python installer/run.py check          run ruff, mypy and the import rules
"""

import hashlib
import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
CHECKS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"])


def set_up(with_tools: bool) -> None:
    """Install the locked versions, unless they are there already."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.lock", "pyproject.toml"))
    stamp = hashlib.sha256(wanted + f"{ROOT} {sys.version}".encode()).hexdigest()
    marker = ENVIRONMENT / ("tools.stamp" if with_tools else "program.stamp")
    if PYTHON.exists() and marker.exists() and marker.read_text() == stamp:
        return
    print("Setting Chlorcast up. This takes a few minutes, the first time only.", file=sys.stderr)
    own_pip = find_spec("ensurepip") is not None
    if not own_pip and find_spec("pip") is None:
        sys.exit("This Python cannot install packages. On Debian or Ubuntu: sudo apt-get install python3-venv")
    venv.create(ENVIRONMENT, with_pip=own_pip, symlinks=os.name != "nt")
    if own_pip:
        pip = [str(PYTHON), "-m", "pip"]
    else:
        pip = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    install = ["install", "--quiet", "--constraint", "requirements.lock", "--editable", ".[dev]" if with_tools else "."]
    if subprocess.call(pip + install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The libraries could not be installed. Check the network connection, then run this again.")
    marker.write_text(stamp)


def main(words: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Chlorcast needs Python 3.11 or later.")
    task = words[0] if words else ""
    set_up(with_tools=task in ("test", "check"))
    if task == "check":
        return max(subprocess.call([str(PROGRAMS / name), *rest], cwd=ROOT) for name, *rest in CHECKS)
    if task == "test":
        return subprocess.call([str(PYTHON), "-m", "pytest", "--numprocesses", "auto", *words[1:]], cwd=ROOT)
    return subprocess.call([str(PYTHON), str(ROOT / "main.py"), *words])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
