"""Opens the window, or runs a command."""

import gc
import multiprocessing
import os
import sys
from typing import Any

from core.cli.commands import COMMANDS, run


class Painter:
    """Draws for the command line. Qt loads only when a PDF or a picture is asked for."""

    def require(self) -> None:
        from gui.system import require_qt

        require_qt(screen=False)

    def pdf(self, report: Any) -> bytes:
        self.require()
        from gui.report.headless import headless_pdf

        return headless_pdf(report)

    def ticket(self, page: Any) -> bytes:
        self.require()
        from gui.report.headless import headless_ticket

        return headless_ticket(page)

    def pictures(self, charts: Any, style: Any, monitor: Any) -> dict[str, bytes]:
        self.require()
        from gui.report.headless import headless_pictures

        return headless_pictures(charts, style, monitor)


def run_command(words: list[str]) -> int:
    # Nearly all that a command makes lasts until it ends, so looking for garbage as often as usual only costs time.
    gc.set_threshold(200_000)
    status = run(words, Painter())
    gc.freeze()
    return status


def main() -> int:
    # Folds run side by side, one to a core, and give the same numbers on any number of cores.
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    multiprocessing.freeze_support()
    words = sys.argv[1:]
    is_file = len(words) == 1 and words[0] not in COMMANDS and not words[0].startswith("-")
    if words and not is_file and words != ["--self-test"]:
        return run_command(words)
    from gui.system import open_window

    return open_window(words)


if __name__ == "__main__":
    sys.exit(main())
