"""What the spreadsheet readers have in common."""

import re
from typing import Protocol
from xml.parsers import expat
from zipfile import ZipFile

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.importing.workbook import DATE, NUMBER, PERCENT

PROTECTED = "is password-protected: save a copy without the password, and open that."
DAYS_TO_1904 = 1462
_CHUNK = 1 << 16


class Handler(Protocol):
    def start(self, tag: str, attributes: dict[str, str]) -> None: ...
    def end(self, tag: str) -> None: ...
    def text(self, text: str) -> None: ...


def stream(archive: ZipFile, part: str, handler: Handler, monitor: Monitor) -> None:
    """Feed a part's XML to `handler` without building a tree, so that memory does not grow with empty cells."""

    def refuse(*_: object) -> None:
        raise InputError("is damaged: it holds declarations that no spreadsheet has.")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler = handler.start
    parser.EndElementHandler = handler.end
    parser.CharacterDataHandler = handler.text
    size = archive.getinfo(part).file_size
    with archive.open(part) as source:
        while chunk := source.read(_CHUNK):
            parser.Parse(chunk, False)
            monitor.progress(source.tell() / size)
    parser.Parse(b"", True)


def shown_as(number_format: str) -> int:
    """Whether an Excel number format shows a NUMBER, a PERCENT or a DATE. Quoted and escaped text does not count."""
    bare = re.sub(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', "", number_format.lower()).partition(";")[0]
    if "%" in bare:
        return PERCENT
    if re.search("[dmyhs]", bare) and bare not in ("general", "standard", "g/standard"):
        return DATE
    return NUMBER
