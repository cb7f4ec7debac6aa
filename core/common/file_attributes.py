"""What a file system keeps about a file besides its content: who may use it, and a label.

Memory sticks and WebDAV folders keep neither, and raise OSError.
"""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import ctypes

    _DACL_SECURITY_INFORMATION = 4
    _LARGEST_DESCRIPTOR = 1 << 17

    def copy_permissions(source: Path, target: Path) -> None:
        descriptor = ctypes.create_string_buffer(_LARGEST_DESCRIPTOR)
        needed = ctypes.c_ulong()
        security = ctypes.windll.advapi32
        part = _DACL_SECURITY_INFORMATION
        if not security.GetFileSecurityW(str(source), part, descriptor, len(descriptor), ctypes.byref(needed)):
            raise ctypes.WinError()
        if not security.SetFileSecurityW(str(target), part, descriptor):
            raise ctypes.WinError()

    def set_label(path: Path, label: bytes) -> None:
        """The label is an alternate data stream."""
        Path(f"{path}:chlorcast").write_bytes(label)

    def read_label(path: Path) -> bytes:
        return Path(f"{path}:chlorcast").read_bytes()

elif sys.platform == "linux":
    _ACCESS_LIST = "system.posix_acl_access"
    _LABEL = "user.chlorcast"

    def copy_permissions(source: Path, target: Path) -> None:
        status = source.stat()
        # Any member of the group may set the group, but only an administrator the owner.
        with suppress(OSError):
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)
        shutil.copymode(source, target)
        if _ACCESS_LIST in os.listxattr(source):
            os.setxattr(target, _ACCESS_LIST, os.getxattr(source, _ACCESS_LIST))

    def set_label(path: Path, label: bytes) -> None:
        """The label is an extended attribute."""
        os.setxattr(path, _LABEL, label)

    def read_label(path: Path) -> bytes:
        return os.getxattr(path, _LABEL)

else:
    copy_permissions = shutil.copymode

    def set_label(path: Path, label: bytes) -> None:
        """Python has no call for it here."""

    def read_label(path: Path) -> bytes:
        return b""
