"""Finds the unit in a header, with any power of ten that goes with it."""

import re
from typing import NamedTuple

from core.concrete.meanings import meanings
from core.concrete.units import kind_of
from core.importing.header_meanings import bare, names_something_in
from core.importing.wording import tokens, unit_patterns

_SCALE = re.compile(r"(?:[x×*·] ?|(?<![a-z\d]))(?:10 ?(?:\^ ?[({]?([-+]? ?\d\d?)[)}]?|(- ?\d\d?))|1?e(-\d\d?))(?!\d)")
# A diffusion coefficient whose "/s" was lost in print, as in "D·10⁻¹² m²".
_WITHOUT_SECONDS = re.compile(r"^d[a-z]{0,4}\b.*(?<![a-z])m\^?2(?=[)\] ]*$)")
# The slash of "Fly ash/%" and "Sand/(kg/m³)".
_BEFORE_UNIT = re.compile(r"/ ?(?=[(\[]? ?$)")
# These are also words or symbols, so they are units only in brackets, or last and set apart from a name.
_SHORT = {"C", "d", "h", "K", "m", "g", "in", "cm", "l/m3", "degC", "kC"}
_BRACKETS_WORTH = 20
"""In characters. The longest spelling of a unit wins, but one in brackets wins over nearly any other."""


class FoundUnit(NamedTuple):
    """`rest` is the header without the unit and its power of ten."""

    unit: str | None
    rest: str
    power: int | None = None

    def scaled(self, candidates: tuple[str, ...]) -> str | None:
        """The unit with its power of ten, for a header that may have these meanings."""
        if self.power is None:
            return self.unit
        unit = self.unit
        if not unit and candidates and kind_of(meanings()[candidates[0]].unit) == "coefficient":
            unit = "m2/s"
        if not unit:
            return None
        if kind_of(unit) == "coefficient":
            # "D × 10¹²" and "D (10⁻¹²)" say the same of a coefficient.
            return f"1e{-abs(self.power)} {unit}"
        return f"1e{self.power} {unit}"


def find_unit(text: str) -> FoundUnit:
    """`text` is a `plain` header."""
    if scale := _SCALE.search(text):
        found = _find_plain_unit(_WITHOUT_SECONDS.sub(r"\g<0>/s", _SCALE.sub(" ", text)))
        power = int((scale[1] or scale[2] or scale[3]).replace(" ", ""))
        # With no ^ it may be a size, such as 10-20.
        may_be_size = bool(scale[2])
        is_coefficient = kind_of(found.unit) == "coefficient" or (not found.unit and power in (-12, -13))
        if is_coefficient or not may_be_size:
            return found._replace(power=power)
    return _find_plain_unit(text)


def _find_plain_unit(text: str) -> FoundUnit:
    candidates = []
    for unit, pattern in unit_patterns().items():
        for match in pattern.finditer(text):
            if worth := _worth_as_unit(unit, match):
                candidates.append((worth, match.start(), match.end(), unit))
    if not candidates:
        return FoundUnit(None, text)
    _, start, end, unit = max(candidates)
    rest = f"{_BEFORE_UNIT.sub(' ', text[:start])} {text[end:]}"
    # "Coulombs" and "Days" are both the name and the unit.
    says_no_more = not tokens(rest) or ("coulomb" in text and not bare(tokens(rest)))
    if unit in ("C", "d", "years") and says_no_more:
        return FoundUnit(unit, text)
    return FoundUnit(unit, rest)


def _worth_as_unit(unit: str, match: re.Match[str]) -> int:
    """How surely these letters are the header's unit; 0 if they are not."""
    spelling = match[0]
    before = match.string[: match.start()].rstrip()
    after = match.string[match.end() :].lstrip()
    is_size = kind_of(unit) == "length" and re.search(r"\d$", before)
    if is_size:
        return 0
    if before.endswith(("(", "[", "(in", ",")) and after.startswith((")", "]", ",")):
        return len(spelling) + _BRACKETS_WORTH
    # "w/c" and "Fly ash C" end in a letter that is no unit, and "Charge passed, C" in one that is.
    is_short = unit in _SHORT and len(spelling.rstrip(".")) < 3 and not spelling.startswith("°")
    if is_short and (after or not names_something_in(unit, tokens(before))):
        return 0
    return len(spelling)
