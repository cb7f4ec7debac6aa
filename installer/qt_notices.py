"""Rewrites qt_notices.txt from Qt's own attribution files: `python3 -m installer.qt_notices ICU_LICENCE SOURCE...`.

Qt's wheels hold none of these notices. docs/installing.md says where the sources come from.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from installer.notices import QT_NOTICES, Notice, section

SHIPPED_MODULES = (
    "qtcore",
    "qtgui",
    "qtdbus",
    "qtsvg",
    "qttestlib",
    "qtimageformats",
    "qtwaylandcompositor",
    "QtForPython",
)
NOT_IN_THE_LIBRARIES = (
    # Used to build or to test Qt.
    "extra-cmake-modules",
    "kwin",
    "catch2",
    # For Android, macOS and WebAssembly.
    "android-gradle-wrapper",
    "android-native-style",
    "cocoa-platform-plugin",
    "qeventdispatcher_cf",
    "dejayvu",
    # Newer than the locked Qt.
    "tlexpected",
    "wayland-pointer-warp-protocol",
    "wayland-session-management-protocol",
)
OPERATORS = ("AND", "OR", "WITH")


def _entries(source: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in sorted(source.rglob("qt_attribution.json")):
        content = json.loads(path.read_text(encoding="utf-8"), strict=False)
        for entry in content if isinstance(content, list) else [content]:
            yield path.parent, entry


def _notice(source: Path, folder: Path, entry: dict[str, Any]) -> Notice:
    """An entry that names no file of its own has the standard texts of its SPDX expression."""
    if "LicenseFiles" in entry:
        files = [folder / name for name in entry["LicenseFiles"]]
    elif "LicenseFile" in entry:
        files = [folder / entry["LicenseFile"]]
    else:
        files = [source / "LICENSES" / f"{name}.txt" for name in entry["LicenseId"].split() if name not in OPERATORS]
    if "CopyrightFile" in entry:
        files.insert(0, folder / entry["CopyrightFile"])
    holders = entry.get("Copyright", "")
    if isinstance(holders, list):
        holders = "\n".join(holders)
    return Notice(f"In Qt: {entry['Name']} ({entry['License']})", files, holders)


def notices_of(sources: list[Path]) -> list[Notice]:
    """Where two sources describe one component, the first counts."""
    found: dict[str, Notice] = {}
    for source in sources:
        for folder, entry in _entries(source):
            if entry["QDocModule"] in SHIPPED_MODULES and entry["Id"] not in NOT_IN_THE_LIBRARIES:
                found.setdefault(entry["Id"], _notice(source, folder, entry))
    return list(found.values())


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m installer.qt_notices", description="Rewrite qt_notices.txt.")
    parser.add_argument("icu", type=Path, help="the LICENSE file of the ICU that the Linux wheel holds")
    parser.add_argument("sources", type=Path, nargs="+", help="the unpacked source of each Qt module, qtbase first")
    arguments = parser.parse_args()
    notices = [
        *notices_of(arguments.sources),
        Notice("In Qt: ICU, on Linux", [arguments.icu]),
        # Debian's source lacks Wintab's folder, and with it the attribution file.
        Notice(
            "In Qt: Wintab API, on Windows", [arguments.sources[0] / "LICENSES" / "LicenseRef-Lcs-Telegraphics.txt"]
        ),
    ]
    notices.sort(key=lambda notice: notice.title.lower())
    QT_NOTICES.write_text("\n\n".join(map(section, notices)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
