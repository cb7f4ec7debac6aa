"""Picks the command and turns its faults into an exit status. Only the chosen command is imported."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, Protocol

from core import __version__
from core.common.errors import InputError
from core.common.files import ProtectedSpreadsheet

COMMANDS = {
    "inspect": "show how a spreadsheet is read",
    "train": "train and test one model, and save it",
    "compare": "train several models on the same folds, and rank them",
    "study": "test whether the optimisers help on a table, over many seeds at equal evaluations",
    "predict": "predict the mixes of a spreadsheet",
    "report": "write a model's report as a PDF or a workbook",
    "calculator": "export a model as an Excel calculator",
    "share": "save a model that holds no tested row, for people outside the laboratory",
    "design": "find mixes that meet a specification, or the next mixes to test",
    "ticket": "write the batch ticket of a mix",
    "track": "check new results against what the model predicts for them",
    "life": "work out service life",
}
"""Each is a module of this package with `add_arguments(parser)` and `run(arguments)`."""


class Painter(Protocol):
    """What draws for the commands. It needs Qt, which `core` never imports."""

    def require(self) -> None:
        """Raise `InputError` if Qt cannot be loaded."""

    def pdf(self, report: Any) -> bytes: ...

    def ticket(self, page: Any) -> bytes: ...

    def pictures(self, charts: Any, style: Any, monitor: Any) -> dict[str, bytes]:
        """Each of `charts` in every format, by its path with the suffix."""


def run(words: Sequence[str], painter: Painter | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = argparse.ArgumentParser(
        "chlorcast",
        usage="chlorcast [FILE] | chlorcast COMMAND ... | chlorcast --self-test",
        description="With no command, opens the window, with a spreadsheet, model or project if FILE is given.",
    )
    parser.add_argument("--version", action="version", version=f"chlorcast {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, prog="chlorcast")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if words and words[0] == name:
            module = import_module(f"core.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run, painter=painter)
    arguments = parser.parse_args(words)
    try:
        arguments.run(arguments)
        print(end="", flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants. Python would flush again on leaving, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except MemoryError:
        print("The computer ran out of memory. Close other programs, or use a smaller table.", file=sys.stderr)
        return 2
    except ProtectedSpreadsheet as error:
        print(error, "To replace it and lose what it holds, add --overwrite.", file=sys.stderr)
        return 2
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. Nothing was written.", file=sys.stderr)
        return 130
    return 0
