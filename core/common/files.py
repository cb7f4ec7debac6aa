"""Writing a file so that it is either whole or untouched."""

import errno
import os
import secrets
from contextlib import suppress
from pathlib import Path

from core.common.errors import InputError


def write_whole(path: Path, content: bytes) -> None:
    """Write beside the file, then swap the two. On any failure the old file is left as it was."""
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(4)}.chlorcast-draft")
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "read-only")
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path.name} could not be saved: {_cause(error, path)}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def check_destination(path: Path, suffixes: tuple[str, ...], *inputs: Path | None) -> None:
    """Refuse, before any work is done, a place that cannot be written or that is one of the work's own inputs."""
    try:
        is_input = path.exists() and any(source and source.exists() and path.samefile(source) for source in inputs)
    except OSError as error:
        raise InputError(f"{path.name} cannot be saved: {_cause(error, path)}.") from None
    if is_input:
        raise InputError(f"{path.name} is one of the files being read, and is never overwritten. Choose another name.")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The name {path.name} must end in {' or '.join(suffixes)}.")
    if not path.resolve().parent.is_dir():
        raise InputError(f"{path.name} cannot be saved: the folder {path.parent} does not exist.")
    if path.is_dir():
        raise InputError(f"{path.name} cannot be saved: a folder has that name.")
    if not os.access(path.resolve().parent, os.W_OK):
        raise InputError(f"{path.name} cannot be saved: the folder is read-only.")


def _cause(error: OSError, path: Path) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "the disk is full"
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        if os.access(path, os.F_OK):
            return "it is open in another program, such as Excel, or it or its folder is read-only"
        return "the folder is read-only"
    if isinstance(error, FileNotFoundError):
        return f"the folder {path.parent} does not exist"
    return (error.strerror or "the disk did not answer").lower()
