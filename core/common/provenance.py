"""Telling a spreadsheet that Chlorcast wrote, and that nobody has changed since, from anybody's work.

A workbook carries the digest of its own bytes, as the comment of its zip container. A csv file has no room for one,
so its digest is kept in two places outside its content: the file's label, which outlasts a fresh home folder, and a
list in the home folder, which serves for copies and for disks that keep no labels.
"""

import hashlib
import struct
from contextlib import suppress
from pathlib import Path

from core.common.file_attributes import read_label, set_label
from core.common.user_paths import home

_END_RECORD = b"PK\x05\x06"
_END_RECORD_BYTES = 22
"""A zip file with no comment ends with this record, whose last two bytes are the comment's length."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def sealed(content: bytes) -> bytes:
    """A workbook with its digest. Any other content is returned as it is."""
    if not content[-_END_RECORD_BYTES:].startswith(_END_RECORD):
        return content
    body = content[:-2]
    return body + _seal(body)


def register(path: Path, content: bytes) -> None:
    """Keep the digest of a file that could not be sealed. If neither place takes it, the file counts as the user's."""
    if _is_sealed(content):
        return
    digest = digest_of(content)
    with suppress(OSError):
        set_label(path, digest.encode())
    with suppress(OSError), _digest_list().open("ab") as file:
        file.write(f"{digest}\n".encode())


def is_untouched_export(path: Path, content: bytes) -> bool:
    """`content` is what `path` now holds."""
    if _is_sealed(content):
        return True
    digest = digest_of(content).encode()
    with suppress(OSError):
        if read_label(path) == digest:
            return True
    with suppress(OSError):
        return digest in _digest_list().read_bytes()
    return False


def _seal(body: bytes) -> bytes:
    comment = f"Chlorcast sha256 {digest_of(body)}".encode()
    return struct.pack("<H", len(comment)) + comment


def _is_sealed(content: bytes) -> bool:
    body = content[: -len(_seal(b""))]
    return content.endswith(_seal(body))


def _digest_list() -> Path:
    return home() / "exports.sha256"
