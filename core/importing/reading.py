"""Open a file of any supported kind, going by its content and not by its suffix. The file is only ever read."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from core.common.errors import InputError
from core.common.files import SPREADSHEET_SUFFIXES, why_unreadable
from core.common.monitor import SILENT, Monitor
from core.importing.readers.delimited import decode, read_delimited
from core.importing.readers.ods import read_ods
from core.importing.readers.shared import NOT_A_TABLE, PROTECTED
from core.importing.readers.web_page import is_markup, read_web_page
from core.importing.readers.xlsx import read_xlsx
from core.importing.workbook import Sheet, Workbook, check_size

SUFFIXES = SPREADSHEET_SUFFIXES
_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (BadZipFile, zlib.error, EOFError, ExpatError, LookupError, ValueError, OverflowError, NotImplementedError)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Turn whatever goes wrong into one sentence about the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name} {error}") from None
    except FileNotFoundError:
        raise InputError(f"{name} does not exist.") from None
    except OSError as error:
        cause = why_unreadable(error) if error.errno else "it is damaged"
        raise InputError(f"{name} cannot be opened: {cause}.") from None
    except _DAMAGE:
        raise InputError(f"{name} is damaged or incomplete: save it again from the program that made it.") from None


def _read_archive(path: Path, monitor: Monitor) -> list[Sheet]:
    with ZipFile(path) as archive:
        parts = archive.infolist()
        names = archive.namelist()
        if any(part.flag_bits & 1 for part in parts):
            raise InputError(PROTECTED)
        check_size(size=sum(part.file_size for part in parts if "/media/" not in part.filename))
        if "content.xml" in names or "encrypted-package" in names:
            return read_ods(archive, monitor)
        return read_xlsx(archive, monitor)


def read_workbook(path: Path | str, *, encoding: str | None = None, monitor: Monitor = SILENT) -> Workbook:
    """Every sheet of a file. `encoding` is for a text file whose encoding was not recognised."""
    path = Path(path)
    with _naming(path.name or str(path)):
        if path.is_dir():
            raise InputError("is a folder, not a file.")
        with path.open("rb") as file:
            start = file.read(4)
        if not start:
            raise InputError("is empty.")
        if start == _ZIP:
            return Workbook(name=path.name, sheets=tuple(_read_archive(path, monitor)))
        # Text takes up to four bytes a character in memory.
        check_size(size=path.stat().st_size, text=True)
        if start == _COMPOUND_FILE:
            from core.importing.readers.xls import read_xls

            return Workbook(name=path.name, sheets=tuple(read_xls(path.read_bytes(), monitor)))
        if start == b"%PDF":
            raise InputError(NOT_A_TABLE)
        text, found = decode(path.read_bytes(), encoding)
        if is_markup(text):
            # Its numbers are text, like those of pasted cells.
            sheets = tuple(read_web_page(text, monitor))
            return Workbook(name=path.name, sheets=sheets, encoding=found, chosen_encoding=encoding, separator="\t")
        sheet, separator = read_delimited(path.stem, text, monitor)
        return Workbook(name=path.name, sheets=(sheet,), encoding=found, chosen_encoding=encoding, separator=separator)


def read_pasted(text: str) -> Workbook:
    """Cells copied from a spreadsheet, which separates them with tabs."""
    name = "Pasted cells"
    with _naming("The pasted text"):
        check_size(size=len(text), text=True)
        sheet, separator = read_delimited(name, text, SILENT, "\t" if "\t" in text else None)
    return Workbook(name=name, sheets=(sheet,), separator=separator)
