"""What the words of a header say: its possible meanings, its unit and its test age."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from core.common.formatting import one_line
from core.concrete.meanings import meanings
from core.concrete.units import convert, kind_of
from core.importing.header_meanings import (
    BRACKETS,
    GENERAL,
    bare,
    fitting,
    hinted_meaning,
    names_ingredient,
    read_meaning,
    stem_of,
    with_method,
)
from core.importing.header_units import find_unit
from core.importing.wording import listed, plain, unit_named

AGE = re.compile(
    r"(?<![\d.])(\d+(?:\.\d+)?)[ _-]?(days?|d[ií]as?|tagen?|d|天|weeks?|months?|years?|hours?|h)(?![a-z])",
    re.IGNORECASE,
)
_DAY_FIRST = re.compile(r"(?<!\d)(?<!\d[ -])\bday[ -]?(\d+)\b(?![.,]\d)")
_LONGEST = 300
# These are units only in brackets after a time or a temperature, and in this case: "Water (W)", "Age (A)".
_LETTERS = {"w": "weeks", "y": "years", "a": "years", "F": "degF"}
_MOLAR = re.compile(r"[(\[（](m?)M[)\]）]")
# A bare number in a result's header, as in fc28, is its age if it is one of these.
_TEST_AGES = (7, 14, 21, 28, 56, 60, 84, 90, 91, 120, 180, 270, 360, 365)


@dataclass(frozen=True)
class Header:
    """
    Attributes
    ----------
    stem
        Its words without the unit, by which two headers are known to name the same thing.
    candidates, spelt_out, share
        As in `HeaderMeaning`.
    hint
        For a header with no candidates, what some of its words mean. Only its values can bear that out.
    age
        The test age that it names, in days.
    lowest
        For a header that spans rows, the stem of the part under the group's name.
    """

    stem: str
    unit: str | None = None
    candidates: tuple[str, ...] = ()
    spelt_out: bool = False
    share: bool = False
    age: float | None = None
    lowest: str = ""
    hint: str | None = None

    @property
    def group(self) -> str | None:
        return meanings()[self.candidates[0]].group if self.candidates else None

    @property
    def is_symbol(self) -> bool:
        return bool(self.candidates) and not self.spelt_out

    @property
    def names_ingredient(self) -> bool:
        """Whether an ingredient is among its words, as in "Cement D50"."""
        return names_ingredient(self.stem)

    @property
    def may_refer_to_mix(self) -> bool:
        """Such as "Ref.", "Lab no." or "Trial", but not "Source" or a bare "No."."""
        is_reference = self.says("study") and ("ref" in self.stem or self.says("label"))
        return (is_reference or self.says("trial")) and self.says_only("study", "label", "trial")

    def says(self, purpose: str) -> bool:
        """Whether it holds a word from one of the vocabulary's lists."""
        return bool(listed(purpose).search(self.stem))

    def says_only(self, *purposes: str) -> bool:
        """Whether it holds words from these lists, and otherwise only numbers."""
        for stem in (self.stem, self.lowest):
            rest, found = listed(*purposes).subn("", stem)
            if found and not rest.strip(" /0123456789"):
                return True
        return False


@lru_cache(maxsize=4096)
def read_header(typed: str) -> Header:
    text = _with_day_last(_spaced(typed[:_LONGEST]))
    if _is_test_age(text):
        text += " d"
    found = find_unit(AGE.sub(" ", text))
    reading = read_meaning(found.rest, found.unit)
    header = Header(
        stem=one_line(stem_of(found.rest, found.unit)),
        unit=found.scaled(reading.candidates),
        candidates=reading.candidates,
        spelt_out=reading.spelt_out,
        share=reading.share,
    )
    if not reading.candidates:
        header = replace(header, hint=hinted_meaning(found.rest, found.unit))
    if not reading.candidates and (molar := _MOLAR.search(typed)):
        header = replace(header, unit="mmol/l" if molar[1] else "mol/l")
    if not found.unit and header.group == "condition":
        header = _with_letter_unit(header, typed)
    return _with_age(header, text)


def _spaced(typed: str) -> str:
    """The `plain` text, with spaces between the words of "FlyAsh", "fly_ash" and "ash%"."""
    text = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]|[A-Z]{2})", " ", typed)
    text = plain(text.replace("_", " "))
    return re.sub(r"(?<=[a-z])(?=%)|(?<=%)(?=[a-z])", " ", text)


def _with_day_last(text: str) -> str:
    """ "Charge day 28" is "Charge 28 d", but "Test day 1" may be the first of several ages."""
    found = _DAY_FIRST.search(text)
    if found and (_is_test_age(found[1]) or read_header(_DAY_FIRST.sub(" ", text)).group == "result"):
        return _DAY_FIRST.sub(r"\1 d", text)
    return text


def _is_test_age(word: str) -> bool:
    return word.isdecimal() and int(word) in _TEST_AGES


def are_test_ages(days: Sequence[float]) -> bool:
    """Whether they are all ages at which concrete is commonly tested, with 28 days among them."""
    return 28 in days and set(days) <= {1, 2, 3, *_TEST_AGES}


def _with_letter_unit(header: Header, typed: str) -> Header:
    unit = _LETTERS.get("".join(BRACKETS.findall(typed)))
    if unit and (keys := fitting(header.candidates, unit)):
        return replace(header, unit=unit, candidates=keys)
    return header


def _with_age(header: Header, text: str) -> Header:
    age = None
    if stated := AGE.search(text):
        age = convert(float(stated[1]), unit_named(stated[2]), "d")
    if age:
        return replace(header, stem=f"{header.stem} {age:g} d".strip(), age=age)
    if header.group == "result":
        age = next((float(word) for word in header.stem.split() if _is_test_age(word)), None)
    return replace(header, age=age)


def read_parts(parts: tuple[str, ...]) -> Header:
    """A header that spans rows. The lowest part with a meaning gives it; a unit may come from any part."""
    joined = read_header(" ".join(parts))
    if len(parts) < 2:
        return joined
    upwards = parts[::-1]
    worded = [part for part in upwards if not is_unit(part)] or upwards
    # Under a group's name, C is a symbol. It is a unit only under the name of a charge or a temperature.
    if upwards[0].strip() == "C" and read_header(" ".join(parts[:-1])).group not in ("result", "condition"):
        return replace(read_header("C"), stem=joined.stem, lowest="c", unit=_mass_unit_among(parts[:-1]))
    lowest, *groups = map(read_header, worded)
    named = _naming(joined, lowest, groups)
    header = replace(
        named,
        candidates=with_method(named.candidates, joined.stem),
        stem=joined.stem,
        lowest=lowest.stem,
        age=joined.age,
        hint=named.hint or lowest.hint,
    )
    units = [read_header(part).unit for part in upwards]
    for unit in filter(None, [*units, joined.unit]):
        keys = fitting(header.candidates, re.sub(r"^1e\S+ ", "", unit))
        if keys or not header.candidates:
            return replace(header, unit=unit, candidates=keys)
    return header


def _mass_unit_among(parts: tuple[str, ...]) -> str | None:
    units = (read_header(part).unit for part in parts)
    return next((unit for unit in units if kind_of(unit) in ("mass", "share", "batch")), None)


def _naming(joined: Header, lowest: Header, groups: list[Header]) -> Header:
    """The reading that gives the meaning: of the lowest part, of all the parts joined, or of the group above."""
    if lowest.candidates and joined.candidates:
        # A name may be split over the rows, as "Recycled" over "aggregate" or "Cement" over "strength".
        is_split = all(joined.candidates != part.candidates for part in (lowest, *groups))
        if is_split or lowest.candidates[0] in GENERAL:
            return joined
    if lowest.candidates:
        return lowest
    if joined.candidates or not bare(lowest.stem) or lowest.says_only("label", "study", "unused"):
        return joined
    group_meanings = {group.candidates[0] for group in groups if group.candidates}
    if "other_result" in group_meanings:
        return replace(joined, candidates=("other_result",))
    if "binder" in group_meanings and kind_of(joined.unit) == "mass" and not lowest.says("property"):
        return replace(joined, candidates=("other_addition",))
    return joined


def is_unit(text: str) -> bool:
    """Whether a cell holds a unit and nothing else, as in a row of units."""
    header = read_header(f"({text.strip('()[]（） ')})")
    return bool(header.unit) and (not bare(header.stem) or unit_named(header.stem) is not None)
