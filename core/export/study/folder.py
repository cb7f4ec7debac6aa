"""Writes a study's folder, and never in the place of a file that somebody has made or changed there."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from core.common.errors import InputError
from core.common.files import ProtectedSpreadsheet, why_unreadable, write_whole
from core.common.monitor import SILENT, Monitor
from core.common.provenance import digest_of

MANIFEST = ".chlorcast-export.json"
"""The digest of each file of the last export, by its path in the folder."""


def check_folder(folder: Path, overwrite: bool = False) -> None:
    """Refuse, before any work is done, all but a new folder, an empty one, or an export that is as it was written."""
    if not folder.resolve().parent.is_dir():
        raise InputError(f"{folder.name} cannot be made: the folder {folder.parent} does not exist.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder.name} is a file. Name a folder for the export.")
    if overwrite:
        return
    try:
        exported = _exported(folder)
        for path in folder.rglob("*"):
            name = path.relative_to(folder).as_posix()
            is_litter = path.name.startswith((".", "~$")) or path.name in ("Thumbs.db", "desktop.ini")
            if path.is_file() and not is_litter and exported.get(name) != digest_of(path.read_bytes()):
                raise ProtectedSpreadsheet(
                    f"Nothing was exported: {folder.name} holds {name}, which Chlorcast did not write, or which has "
                    "been changed since. Choose a new folder."
                )
    except OSError as error:
        raise InputError(f"{folder.name} could not be opened: {why_unreadable(error)}.") from None


def write_folder(folder: Path, files: Mapping[str, bytes], overwrite: bool = False, monitor: Monitor = SILENT) -> None:
    """The files of an earlier export that this one lacks are removed, unless they have been changed."""
    check_folder(folder, overwrite)
    earlier = _exported(folder)
    digests = {}
    try:
        for place, (name, content) in enumerate(files.items()):
            monitor.progress(place / len(files))
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content, overwrite=True)
            digests[name] = digest_of(path.read_bytes())
        for path in list(folder.rglob("*")):
            name = path.relative_to(folder).as_posix()
            if name in earlier and name not in files and earlier[name] == digest_of(path.read_bytes()):
                path.unlink()
                with suppress(OSError):
                    path.parent.rmdir()
    except OSError as error:
        raise InputError(f"{folder.name} could not be written: {(error.strerror or 'it failed').lower()}.") from None
    finally:
        if digests:
            write_whole(folder / MANIFEST, json.dumps(earlier | digests).encode())


def _exported(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
