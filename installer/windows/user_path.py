"""Run by the installer and the uninstaller: `user_path.py add|remove FOLDER`.

The installer's own strings end at 1024 characters, so it would cut a long PATH short.
"""

import ntpath
import sys

LONGEST_VARIABLE = 32_767


def _is_folder(entry: str, folder: str) -> bool:
    return ntpath.normpath(ntpath.expandvars(entry.strip('"'))).lower() == ntpath.normpath(folder).lower()


def with_folder(path: str, folder: str) -> str:
    """Everything else stays exactly as it is, so that `without_folder` gives the old text back."""
    if any(_is_folder(entry, folder) for entry in path.split(";")) or len(path) + len(folder) + 2 > LONGEST_VARIABLE:
        return path
    return f"{path};{folder}" if path else folder


def without_folder(path: str, folder: str) -> str:
    return ";".join(entry for entry in path.split(";") if not _is_folder(entry, folder))


if __name__ == "__main__" and sys.platform == "win32":
    import winreg

    change = {"add": with_folder, "remove": without_folder}[sys.argv[1]]
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            old, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            old = ""
            kind = winreg.REG_EXPAND_SZ
        if (new := change(old, sys.argv[2])) != old:
            if new:
                winreg.SetValueEx(key, "Path", 0, kind, new)
            else:
                winreg.DeleteValue(key, "Path")
