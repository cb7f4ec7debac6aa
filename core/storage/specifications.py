"""The specifications that any project can use: the laboratory's own, and the presets."""

import tomllib
from functools import cache
from pathlib import Path

from core.common.errors import InputError
from core.common.files import why_unreadable, write_whole
from core.common.records import Record
from core.common.user_paths import home
from core.prediction.specification import BINDER, CEMENT, WATER_BINDER, WATER_CEMENT, Specification
from resources import RESOURCES

_EN_206 = "EN 206 "


class _Library(Record):
    specifications: tuple[Specification, ...] = ()


@cache
def presets() -> dict[str, Specification]:
    entries = tomllib.loads((RESOURCES / "specifications.toml").read_text(encoding="utf-8"))["presets"]
    return {entry["name"]: Specification.model_validate(entry) for entry in entries}


def kept() -> dict[str, Specification]:
    """The laboratory's own, by name. A file that cannot be read is an error, so that it is never written over."""
    path = _library_path()
    try:
        library = _Library.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise InputError(f"Your specifications in {path} could not be opened: {why_unreadable(error)}.") from None
    except ValueError:
        raise InputError(f"Your specifications in {path} are damaged. Restore that file, or move it away.") from None
    return {each.name: each for each in library.specifications}


def keep(specification: Specification) -> None:
    """In place of any that has its name."""
    _write(kept() | {specification.name: specification})


def forget(name: str) -> None:
    _write({other: each for other, each in kept().items() if other != name})


def unlike_its_preset(specification: Specification) -> Specification:
    """One that was changed no longer goes by the standard's name alone, nor by its note if nothing of it is left."""
    sources = [each for each in presets().values() if each.note == specification.note]
    if sources and not any(set(each.requirements) & set(specification.requirements) for each in sources):
        specification = specification.replace(note="")
    preset = presets().get(specification.name)
    if preset is None or specification == preset:
        return specification
    return specification.replace(name=f"{specification.name}, edited")


def specification_named(name: str) -> Specification:
    known = presets() | kept()
    for other, specification in known.items():
        if other.casefold() == name.strip().casefold():
            return specification
    raise InputError(f"There is no specification called “{name}”. There are: {', '.join(known)}.")


def exposure_classes() -> list[str]:
    return [name.removeprefix(_EN_206) for name in presets() if name.startswith(_EN_206)]


def with_exposure_class(specification: Specification, name: str, additions_count: bool) -> Specification:
    """With the requirements of an EN 206 class added. If `additions_count`, the whole binder stands for cement."""
    preset = presets()[_EN_206 + name]
    subjects = {WATER_CEMENT: WATER_BINDER, CEMENT: BINDER} if additions_count else {}
    added = [each.replace(subject=subjects.get(each.subject, each.subject)) for each in preset.requirements]
    return specification.plus(*added).replace(note=f"{specification.note} {preset.note}".strip())


def _library_path() -> Path:
    return home() / "specifications.json"


def _write(by_name: dict[str, Specification]) -> None:
    library = _Library(specifications=tuple(by_name.values()))
    write_whole(_library_path(), library.model_dump_json(indent=1).encode())
