"""Adds to what PyInstaller's analysis finds, and takes away from it."""

import re
from pathlib import Path

from installer.unused import is_unused, unlinked

Entry = tuple[str, str, str]
"""PyInstaller's: the path in the bundle, the source (or a link's target), and the kind."""

FROM_SYSTEM = re.compile(r"/(usr/)?lib(64)?/")
# Of the system's libraries, only those that a desktop may lack are bundled: the rest must match its drivers and fonts.
MAY_BE_ABSENT = re.compile(
    r"lib(python|xcb-(cursor|icccm|image|keysyms|render-util|shape|util|xkb)|xkbcommon|ffi|bz2|lzma|ssl|crypto|sqlite"
    r"|uuid|expat|mpdec|z\.)"
)


def own_modules(program: Path) -> list[str]:
    """Models, optimisers, commands and dialogs are imported by name, so the analysis would not find them."""
    paths = (path.relative_to(program).with_suffix("") for path in program.glob("*/**/*.py"))
    return sorted(".".join(path.parts).removesuffix(".__init__") for path in paths)


def library_modules(program: Path, libraries: Path) -> list[str]:
    """Each library module that the program's source names anywhere, since a lazy import may be only a string."""
    source = "\n".join(path.read_text(encoding="utf-8") for path in program.rglob("*.py"))
    found = set()
    for name in set(re.findall(r"[A-Za-z_]\w*(?:\.\w+)*", source)):
        words = name.split(".")
        for length in range(1, len(words) + 1):
            path = libraries.joinpath(*words[:length])
            if not (path / "__init__.py").exists() and not path.with_suffix(".py").exists():
                break
            found.add(".".join(words[:length]))
    return sorted(found)


def _is_left_to_the_system(name: str, source: str) -> bool:
    return "/" not in name and bool(FROM_SYSTEM.match(source)) and not MAY_BE_ABSENT.match(name)


def shipped(entries: list[Entry]) -> list[Entry]:
    """Without the unused files, the Qt libraries that only they need, and the links to either."""
    files = {
        name: Path(source)
        for name, source, kind in entries
        if kind != "SYMLINK" and not is_unused(name) and not _is_left_to_the_system(name, source)
    }
    qt = {name: source for name, source in files.items() if name.startswith("PySide6/") and ".so" in source.suffixes}
    spare = unlinked((source for name, source in qt.items() if name.startswith("PySide6/Qt/lib/")), qt.values())
    kept = {name for name, source in files.items() if source not in spare}
    return [(name, source, kind) for name, source, kind in entries if name in kept or source in kept]
