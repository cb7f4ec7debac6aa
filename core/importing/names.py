"""When two spellings name the same column: in a command, in a form, or in the header of another sheet."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from core.common.errors import InputError
from core.importing.headers import read_header
from core.importing.wording import name_key


def _words_and_unit(name: str) -> Hashable:
    header = read_header(name)
    return header.stem and (header.stem, header.unit)


def _words(name: str) -> Hashable:
    return read_header(name).stem


SPELLINGS: tuple[Callable[[str], Hashable], ...] = (str, name_key, _words_and_unit, _words)
"""What two names may share, from the strictest: everything; all but case and spaces; words and unit; words."""


def pair_names(wanted: Sequence[str], names: Sequence[str]) -> dict[int, int]:
    """For each wanted name that just one of `names` answers to, the place of that one."""
    pairs: dict[int, int] = {}
    for spelling in SPELLINGS:
        free = {place: spelling(name) for place, name in enumerate(names) if place not in pairs.values()}
        sought = {index: spelling(name) for index, name in enumerate(wanted) if index not in pairs}
        for index, key in sought.items():
            same = [place for place, other in free.items() if key and other == key]
            if len(same) == 1 and list(sought.values()).count(key) == 1:
                pairs[index] = same[0]
    return pairs


def find_name(
    typed: str,
    names: Sequence[str],
    owner: str,
    *,
    meanings: Sequence[str | None] = (),
    preferred: int = 0,
    field: str | None = None,
) -> int:
    """The place of the name that the user means: spelt alike, or by its meaning, or by a part that only it has.

    Where several fit equally, one of the first `preferred` wins. `owner` is whose names they are, for a message.
    """
    for found in _ever_looser_matches(typed, names, meanings):
        found = [place for place in found if place < preferred] or found
        if len(found) == 1:
            return found[0]
        if found:
            fitting = _quoted([names[place] for place in found])
            raise InputError(f"“{typed}” fits several columns of {owner}: {fitting}.", field)
    raise InputError(f"There is no column “{typed}” in {owner}; its columns are {_quoted(names)}.", field)


def _ever_looser_matches(typed: str, names: Sequence[str], meanings: Sequence[str | None]) -> Iterator[list[int]]:
    header = read_header(typed)
    key = name_key(typed)
    # Whoever types a unit means that unit.
    for spelling in SPELLINGS[:-1] if header.unit else SPELLINGS:
        yield [place for place, name in enumerate(names) if spelling(typed) and spelling(name) == spelling(typed)]
    yield [place for place, name in enumerate(names) if key and name_key(name).partition("(")[0] == key]
    meant = {typed.casefold(), *header.candidates[:1]}
    yield [place for place, meaning in enumerate(meanings) if meaning in meant and not header.unit]
    yield [place for place, name in enumerate(names) if key and key in name_key(name)]


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)
