"""The licence notices of everything that a package holds."""

import re
from collections.abc import Iterable
from importlib.metadata import Distribution
from pathlib import Path
from typing import NamedTuple

from installer.parts import ROOT

COMMON_LICENCES = Path("/usr/share/common-licenses")
QT_NOTICES = Path(__file__).with_name("qt_notices.txt")
QT_NOTICES_VERSION = "6.9.3"
"""The Qt whose libraries `QT_NOTICES` was compared with."""
INTRODUCTION = """\
Chlorcast is free software under the MIT licence, which comes first below. It includes the work of others, each under
its own licence.

Qt and Qt for Python (PySide6, Shiboken6), copyright The Qt Company Ltd and other contributors, are used unchanged under
the GNU Lesser General Public License, version 3. That licence, and the General Public License that it supplements, are
below. Qt is loaded from separate files in the program's PySide6 and shiboken6 folders: you may replace them with your
own builds, and reverse-engineer the program to debug such changes. Its source is at https://download.qt.io, under
official_releases or archive.

The notices of the code that Qt itself includes come last, each headed "In Qt". Some of it is in one system's package
only. Where it offers a choice of licences, it is used under the one that is not the General Public License. This
software is based in part on the work of the FreeType Team (https://freetype.org), and in part on the work of the
Independent JPEG Group.

The Python libraries are compiled from unchanged source, which https://pypi.org has under the names and versions below.

The example data keeps its own credits, which Help > About Chlorcast shows.
"""


class Notice(NamedTuple):
    title: str
    files: list[Path]
    holders: str = ""
    """Copyright lines that the files lack."""


def of_library(library: Distribution) -> Notice:
    about = library.metadata
    terms = (about.get_all("License-Expression") or about.get_all("License") or [""])[0].partition("\n")[0][:80]
    names = [file for file in library.files or () if re.match(r"licen[sc]e|copying|notice", file.name, re.IGNORECASE)]
    files = [
        path for name in names if (path := Path(str(name.locate()))).is_file() and not path.suffix.startswith(".py")
    ]
    return Notice(f"{library.name} {library.version}" + (f" ({terms})" if terms else ""), files)


def section(notice: Notice) -> str:
    texts = dict.fromkeys(file.read_text(encoding="utf-8", errors="replace").strip() for file in notice.files)
    heading = f"{'=' * 100}\n{notice.title}\n{'=' * 100}"
    return "\n\n".join(filter(None, [heading, notice.holders, *texts]))


def text_of(notices: Iterable[Notice]) -> str:
    first = [
        Notice("Chlorcast", [ROOT / "LICENSE"]),
        Notice("Qt and Qt for Python", [COMMON_LICENCES / "LGPL-3", COMMON_LICENCES / "GPL-3"]),
    ]
    others = sorted(notices, key=lambda notice: notice.title.lower())
    return "\n\n".join([INTRODUCTION, *map(section, first + others), QT_NOTICES.read_text(encoding="utf-8")])
