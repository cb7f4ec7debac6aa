"""Rewrite the lock file from pyproject.toml. Needs `uv` on the PATH."""

import subprocess
from pathlib import Path

# Later versions of Qt need Windows libraries that Wine lacks, so the installer could not be tested with them.
QT_PIN = 'PySide6-Essentials==6.9.3; python_version < "3.14"'

if __name__ == "__main__":
    command = "uv pip compile pyproject.toml --universal --all-extras --python-version 3.11 --no-header --no-annotate"
    subprocess.run(
        [*command.split(), "--quiet", "--constraint", "-", "--output-file", "requirements.lock"],
        input=QT_PIN,
        text=True,
        cwd=Path(__file__).parents[1],
        check=True,
    )
