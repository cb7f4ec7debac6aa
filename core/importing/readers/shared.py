"""What the spreadsheet readers have in common."""

from typing import Protocol
from xml.parsers import expat
from zipfile import ZipFile

from core.common.errors import InputError
from core.common.monitor import Monitor

PROTECTED = "is password-protected: save a copy without the password, and open that."
NOT_A_TABLE = "is not a spreadsheet that can be read: save it as xlsx or csv."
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
