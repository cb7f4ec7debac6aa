"""Several files as one workbook, whose sheets can then be joined."""

from collections.abc import Sequence
from pathlib import Path

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.importing.reading import read_workbook
from core.importing.workbook import Workbook


def with_file(workbook: Workbook, other: Workbook) -> Workbook:
    """The first keeps its name, and its sheets theirs. A sheet whose name is taken is named after its file too."""
    sheets = list(workbook.sheets)
    for sheet in other.sheets:
        taken = [each.name for each in sheets]
        names = [sheet.name, f"{sheet.name} of {other.name}"]
        free = [name for name in names if name not in taken]
        if not free:
            raise InputError(f"A file called {other.name} has been joined already.")
        sheets.append(sheet.replace(name=free[0]))
    return workbook.replace(sheets=tuple(sheets), separator=workbook.separator or other.separator)


def require_joined(sheets_read: Sequence[str], files_joined: int) -> None:
    """Refuse to go on as if a file that the user has named were not there."""
    if len(sheets_read) <= files_joined:
        raise InputError(
            f"The files cannot be joined, and only {' and '.join(f'“{name}”' for name in sheets_read)} would be read. "
            "One file needs a row for each mix, and each of the others further results under the same mix names."
        )


def read_files(paths: Sequence[Path], *, encoding: str | None = None, monitor: Monitor = SILENT) -> Workbook:
    """`encoding` is for the text files among them."""
    workbook = read_workbook(paths[0], encoding=encoding, monitor=monitor.part(0, 1 / len(paths)))
    for place, path in enumerate(paths[1:], 1):
        if path.resolve() in [earlier.resolve() for earlier in paths[:place]]:
            raise InputError(f"{path.name} cannot be joined to itself.")
        part = monitor.part(place / len(paths), (place + 1) / len(paths))
        workbook = with_file(workbook, read_workbook(path, encoding=encoding, monitor=part))
    return workbook
