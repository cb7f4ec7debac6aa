"""The container of model and project files: a zip of one JSON document and its arrays. Loading runs no code."""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from core import __version__
from core.common.errors import InputError
from core.common.files import why_unreadable, write_whole
from core.common.records import Record
from core.storage.migrations import migrate

DOCUMENT = "content.json"
MOST_BYTES = 1 << 30
MOST_DOCUMENT_BYTES = 200 << 20

Content = TypeVar("Content")


@dataclass(frozen=True)
class Format:
    """`kind` is the word for such a file in messages. Raise `version` with any change that older code would misread."""

    kind: str
    suffix: str
    version: int

    def save(self, record: Record, path: Path) -> None:
        write_whole(path, self.to_bytes(record))

    def to_bytes(self, record: Record) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            stored: set[str] = set()

            def store(array: Any) -> dict[str, str]:
                data = io.BytesIO()
                np.save(data, array, allow_pickle=False)
                # Named by content, so that the table which a project's models share is stored once.
                name = f"arrays/{hashlib.sha256(data.getbuffer()).hexdigest()[:20]}.npy"
                if name not in stored:
                    stored.add(name)
                    archive.writestr(name, data.getvalue())
                return {"$array": name}

            header = {"format": f"chlorcast-{self.kind}", "format_version": self.version, "program": __version__}
            archive.writestr(DOCUMENT, json.dumps(header | {"content": record.model_dump()}, default=store))
        return buffer.getvalue()

    def load(self, path: Path, restore: Callable[[Any], Content]) -> Content:
        """`restore` checks the content and builds its record. Whatever goes wrong in it means a damaged file."""
        try:
            file = path.open("rb")
        except OSError as error:
            raise InputError(f"{path.name} could not be opened: {why_unreadable(error)}.") from None
        try:
            with file, zipfile.ZipFile(file) as archive:
                return restore(self._read(archive, path.name))
        except MemoryError:
            raise
        except _Refusal as refusal:
            raise InputError(str(refusal)) from None
        except Exception as error:
            raise InputError(f"{path.name} is damaged, or is not a Chlorcast {self.kind} file.") from error

    def _read(self, archive: zipfile.ZipFile, name: str) -> Any:
        unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > MOST_BYTES or archive.getinfo(DOCUMENT).file_size > MOST_DOCUMENT_BYTES:
            raise _Refusal(f"{name} unpacks to more than a Chlorcast {self.kind} file may hold, so it was not opened.")
        arrays: dict[str, Any] = {}

        def fetch(entry: dict[str, Any]) -> Any:
            if len(entry) != 1 or not isinstance(member := entry.get("$array"), str):
                return entry
            if member not in arrays:
                arrays[member] = _read_array(_read_member(archive, member))
            return arrays[member]

        text = _read_member(archive, DOCUMENT)
        header = json.loads(text)
        if (
            header["format"] in ("chlorcast-model", "chlorcast-project")
            and header["format"] != f"chlorcast-{self.kind}"
        ):
            raise _Refusal(f"{name} is a {header['format'].removeprefix('chlorcast-')} file, not a {self.kind} file.")
        if header["format_version"] > self.version:
            raise _Refusal(f"{name} was saved by a newer version of Chlorcast. Update Chlorcast to open it.")
        if header["format"] != f"chlorcast-{self.kind}" or header["format_version"] < 1:
            raise ValueError("not a known format")
        content = json.loads(text, object_hook=fetch)["content"]
        return migrate(content, self.kind, header["format_version"])


class _Refusal(Exception):
    pass


def _read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the stated size is unpacked, whatever the compressed bytes hold."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def _read_array(data: bytes) -> Any:
    """The shape is checked against the bytes before any memory is set aside for it."""
    stream = io.BytesIO(data)
    if np.lib.format.read_magic(stream) != (1, 0):
        raise ValueError("not a known array format")
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biuf" or math.prod(shape) * dtype.itemsize != len(data) - stream.tell():
        raise ValueError("an array's shape does not match its size")
    return np.load(io.BytesIO(data), allow_pickle=False)
