"""Writing a file so that it is either whole or untouched, and never in the place of somebody's work."""

import errno
import os
import secrets
from contextlib import suppress
from pathlib import Path

from core.common import provenance
from core.common.errors import InputError
from core.common.file_attributes import copy_permissions

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv", ".txt")
DRAFT_SUFFIX = ".chlorcast-draft"
ABANDONED_SECONDS = 600
"""A draft is begun only when its content is ready, so nobody is still writing one that has lain for so long."""


class ProtectedSpreadsheet(InputError):
    """The destination holds somebody's work. Only `overwrite` lets an export replace it."""


class ChangedElsewhere(InputError):
    """The file is no longer the one that was read or last saved."""


def write_whole(
    path: Path, content: bytes, *, overwrite: bool = False, expected_digest: str = "", holds_work: bool = False
) -> None:
    """Write a draft beside the file, then swap the two. On any failure the old file is left as it was.

    A spreadsheet is replaced only if it is an untouched export, or with `overwrite`. With `expected_digest`, a file
    of any kind is replaced only if its content still has that digest. A spreadsheet that `holds_work` of the user's
    is not marked as an export, so that no later export replaces it unasked.
    """
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(4)}{DRAFT_SUFFIX}")
    is_export = _is_spreadsheet(path) and not holds_work
    if is_export:
        content = provenance.sealed(content)
    try:
        _check_writable(path)
        _write_draft(draft, content, path)
        _clear_abandoned_drafts(draft)
        if is_export:
            provenance.register(draft, content)
        if not overwrite:
            _protect_spreadsheet(path)
        if expected_digest:
            _check_unchanged(path, expected_digest)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path.name} could not be saved: {_why_unwritable(error, path)}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def check_destination(path: Path, suffixes: tuple[str, ...], *inputs: Path | None, overwrite: bool = False) -> None:
    """Refuse, before any work is done, what `write_whole` would refuse, and any of the work's own inputs."""
    try:
        if any(source and is_same_file(path, source) for source in inputs):
            raise InputError(
                f"{path.name} is one of the files being read, and is never overwritten. Choose another name."
            )
        if path.suffix.lower() not in suffixes:
            raise InputError(f"The name {path.name} must end in {' or '.join(suffixes)}.")
        if not path.resolve().parent.is_dir():
            raise InputError(f"{path.name} cannot be saved: the folder {path.parent} does not exist.")
        if path.is_dir():
            raise InputError(f"{path.name} cannot be saved: a folder has that name.")
        if not os.access(path.resolve().parent, os.W_OK):
            raise InputError(f"{path.name} cannot be saved: the folder is read-only.")
        if not overwrite:
            _protect_spreadsheet(path.resolve())
        _check_writable(path)
    except OSError as error:
        raise InputError(f"{path.name} cannot be saved: {_why_unwritable(error, path)}.") from None


def is_same_file(first: Path, second: Path) -> bool:
    """Whether both names lead to one existing file. On WebDAV every inode is 0, which tells nothing."""
    if not (first.exists() and second.exists()):
        return False
    if first.resolve() == second.resolve():
        return True
    return first.stat().st_ino != 0 and first.samefile(second)


def why_unreadable(error: OSError) -> str:
    """The cause and its remedy, to follow "… cannot be opened:"."""
    if isinstance(error, FileNotFoundError):
        return "there is no such file"
    if _may_be_locked(error):
        return (
            "it is open in another program, such as Excel, or you may not read it. "
            "Close it there and try again, or save a copy from there and open the copy"
        )
    return (error.strerror or "the disk did not answer").lower()


def _why_unwritable(error: OSError, path: Path) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "the disk is full"
    if _may_be_locked(error) or error.errno == errno.EROFS:
        if os.access(path, os.F_OK):
            return (
                "it is open in another program, such as Excel, or it or its folder is read-only. "
                "Close it there and try again, or choose another name"
            )
        return "the folder is read-only"
    if isinstance(error, FileNotFoundError):
        return f"the folder {path.parent} does not exist"
    return (error.strerror or "the disk did not answer").lower()


def _may_be_locked(error: OSError) -> bool:
    """Windows reports Excel's lock as a denied permission, and Linux, on a shared folder, as a busy file."""
    return isinstance(error, PermissionError) or error.errno in (errno.EBUSY, errno.ETXTBSY)


def _is_spreadsheet(path: Path) -> bool:
    return path.suffix.lower() in SPREADSHEET_SUFFIXES


def _check_writable(path: Path) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "read-only")


def _protect_spreadsheet(path: Path) -> None:
    if not (_is_spreadsheet(path) and path.is_file()):
        return
    content = path.read_bytes()
    if content and not provenance.is_untouched_export(path, content):
        raise ProtectedSpreadsheet(
            f"{path.name} was not replaced: Chlorcast did not write it, or it has been filled in or changed since. "
            "Choose another name."
        )


def _check_unchanged(path: Path, expected_digest: str) -> None:
    if path.exists() and provenance.digest_of(path.read_bytes()) != expected_digest:
        raise ChangedElsewhere(f"{path.name} has been saved from another window or computer since you opened it.")


def _write_draft(draft: Path, content: bytes, path: Path) -> None:
    with draft.open("xb") as file:
        # First, so that a private file's content is never open to others. A new file has no permissions to keep.
        with suppress(OSError):
            copy_permissions(path, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _clear_abandoned_drafts(new_draft: Path) -> None:
    """Those that a crash left in the folder. The new draft gives the time, since a server's clock may not be ours."""
    now = new_draft.stat().st_mtime
    for draft in new_draft.parent.glob(f".*{DRAFT_SUFFIX}"):
        with suppress(OSError):
            if now - draft.stat().st_mtime > ABANDONED_SECONDS:
                draft.unlink()
