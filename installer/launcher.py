"""Chlorcast predicts the chloride resistance of concrete mixes. Run it with the `chlorcast` command."""

# In the wheel this file is chlorcast/__init__.py, and the program's folders lie beside it.

import sys
from pathlib import Path


def main() -> int:
    """The program's own `core`, `gui` and `resources` come before anybody else's."""
    sys.path.insert(0, str(Path(__file__).parent))
    from main import main as run

    return run()
