"""What the words of a header say: its possible meanings, its unit and its test age."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from core.common.formatting import one_line
from core.concrete.meanings import Meaning, meanings
from core.concrete.units import convert, kind_of, units_for
from core.data.stated_methods import with_stated_method
from core.data.wording import any_of, listed, plain, tokens, unit_named, unit_patterns

_BRACKETS = re.compile(r"[(\[{【]([^()\[\]{}【】]*)[)\]}】]")
_SCALE = re.compile(r"(?:[x×*·] ?|(?<![a-z\d]))(?:10 ?(?:\^ ?[({]?([-+]? ?\d\d?)[)}]?|(- ?\d\d?))|1?e(-\d\d?))(?!\d)")
AGE = re.compile(
    r"(?<![\d.])(\d+(?:\.\d+)?)[ _-]?(days?|d[ií]as?|tagen?|d|天|weeks?|months?|years?|hours?|h)(?![a-z])",
    re.IGNORECASE,
)
_BASIS = re.compile(
    r"(?<!\S)(?:of|by|del|de|do|v) (?:(?:total|mass|weight|wt|of) )*(?:binder|cement\w*|sand|fine agg\w*)"
)
# The slash of "Fly ash/%" and "Sand/(kg/m³)".
_BEFORE_UNIT = re.compile(r"/ ?(?=[(\[]? ?$)")
# These are also words or symbols, so they are units only in brackets, or last and set apart from a name.
_SHORT = {"C", "d", "h", "K", "m", "g", "in", "cm", "l/m3", "degC", "kC"}
# These are units only in brackets after a time or a temperature, and in this case: "Water (W)", "Age (A)".
_LETTERS = {"w": "weeks", "y": "years", "a": "years", "F": "degF"}
# The slash of a grading (8/16) or of a kind of cement (CEM III/B) makes no ratio.
_NO_RATIO = re.compile(r"(?<=\d) ?/ ?(?=\d)|(?:(?<=\bii)|(?<=\biii)) ?/ ?[abc](?:-(?:ll|[a-z]))?\b")
# The bare words "diffusion" and "strength" give way to anything more exact.
_GENERAL = ("chloride_coefficient", "compressive_strength", "total_aggregate", "other_result")
# A bare number in a result's header, as in fc28, is its age if it is one of these.
_TEST_AGES = (7, 14, 21, 28, 56, 60, 84, 90, 91, 120, 180, 270, 360, 365)
_RATIOS = {
    ("water", "cement"): "water_cement_ratio",
    ("water", "binder"): "water_binder_ratio",
    ("silica_fume", "cement"): "silica_fume_cement_ratio",
}


@dataclass(frozen=True)
class Header:
    """
    Attributes
    ----------
    stem
        Its words without the unit, by which two headers are known to name the same thing.
    candidates
        The meanings that it may have, the likeliest first.
    spelt_out
        The meaning comes from a name and not from a short symbol.
    share
        It names a share of the binder, whether or not it gives a unit.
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

    @property
    def group(self) -> str | None:
        return meanings()[self.candidates[0]].group if self.candidates else None

    def says(self, purpose: str) -> bool:
        """Whether it holds a word from one of the vocabulary's lists."""
        return bool(listed(purpose).search(self.stem))

    def says_only(self, *purposes: str) -> bool:
        """Whether it holds words from these lists, and otherwise only numbers."""
        left = (listed(*purposes).subn("", stem) for stem in (self.stem, self.lowest))
        return any(found and not rest.strip(" /0123456789") for rest, found in left)


@cache
def _names() -> list[tuple[Meaning, re.Pattern[str]]]:
    return [(meaning, any_of(meaning.names)) for meaning in meanings().values()]


@cache
def _symbols() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for meaning in meanings().values():
        for symbol in meaning.symbols:
            found.setdefault(tokens(symbol), []).append(meaning.key)
    return found


def _take_unit(text: str) -> tuple[str | None, str]:
    """The unit in a `plain` header, and the header without it."""
    found = []
    for unit, pattern in unit_patterns().items():
        for match in pattern.finditer(text):
            before, after = text[: match.start()].rstrip(), text[match.end() :].lstrip()
            bracketed = before.endswith(("(", "[", "(in", ",")) and after.startswith((")", "]", ","))
            if unit in _SHORT and len(match[0].rstrip(".")) < 3 and not bracketed and not match[0].startswith("°"):
                # "w/c" and "Fly ash C" end in a letter that is no unit, and "Charge passed, C" in one that is.
                name = tokens(before)
                if after or not any(m.search(name) and _fits(unit, meaning) for meaning, m in _names()):
                    continue
            if not (kind_of(unit) == "length" and re.search(r"\d$", before)):
                found.append((len(match[0]) + 20 * bracketed, match.start(), match.end(), unit))
    if not found:
        return None, text
    _, start, end, unit = max(found)
    # "Coulombs" and "Days" are both the name and the unit.
    rest = f"{_BEFORE_UNIT.sub(' ', text[:start])} {text[end:]}"
    is_name = unit in ("C", "d", "years") and (not tokens(rest) or ("coulomb" in text and not _bare(tokens(rest))))
    return unit, text if is_name else rest


def _fits(unit: str | None, meaning: Meaning) -> bool:
    """Whether a quantity with this meaning can come in this unit."""
    return unit is None or unit in units_for(meaning) or (unit == "C" and meaning.key == "temperature")


def _bare(text: str) -> str:
    """`tokens` without numbers and words that add nothing."""
    return " ".join(re.sub(r"\d+", " ", listed("filler", "mean", "spread").sub(" ", text)).split())


def _by_symbol(text: str) -> list[str]:
    trimmed = " ".join(word for word in text.split() if word in ("c", "f") or _bare(word))
    found = _symbols().get(text) or _symbols().get(trimmed) or _symbols().get(_bare(text), [])
    # S1 and C3 can be anything, but Q1 and Q2 are specimens.
    if len(trimmed) == 1 and re.search(r"\d", text):
        return found if found == ["charge_passed"] else []
    return found


def _by_name(text: str, unit: str | None, whole: str) -> list[str]:
    hits = [(found.start(), found.end(), meaning) for meaning, names in _names() for found in names.finditer(text)]
    hits = [hit for hit in hits if not any(o[0] <= hit[0] and hit[1] <= o[1] and o[:2] != hit[:2] for o in hits)]
    others = [hit for hit in hits if not hit[2].is_amount]
    if fitting := [meaning for _, _, meaning in sorted(others, key=lambda hit: hit[0]) if _fits(unit, meaning)]:
        fitting.sort(key=lambda meaning: meaning.key in _GENERAL)
        return [fitting[0].key]
    if others:
        return ["other_result"] if any(meaning.group == "result" for _, _, meaning in others) else []
    named = {meaning.key for _, _, meaning in hits}
    if len(named) > 1 and "limestone" in named:
        named.remove("limestone")  # as in "limestone sand" or "Portland limestone cement"
    elif len(named) > 1 and "replacement" in text:
        named -= {"cement", "fine_aggregate", "coarse_aggregate"}
    if len(named) != 1 or listed("property").search(whole):
        return []
    key = named.pop()
    if key == "cement" and "replacement" in text:
        return []
    for start, end, _ in hits:
        text = text[:start] + " " * (end - start) + text[end:]
    rest = re.sub(r"\b(?:mm|i+|[nr])\b", "", _bare(text)).strip()
    is_mass = kind_of(unit) == "mass" and meanings()[key].is_ingredient
    return [key] if not rest or is_mass or key in _symbols().get(rest, ()) else []


def _read_words(text: str, unit: str | None, whole: str) -> Header | None:
    if keys := [key for key in _by_symbol(text) if _fits(unit, meanings()[key])]:
        amount = meanings()[keys[0]].is_amount
        return None if amount and listed("property").search(whole) else Header("", candidates=tuple(keys))
    sides = re.split(r" (?:/|to) ", text)
    if len(sides) == 2:
        top, bottom = (_by_symbol(side) or _by_name(side, None, side) for side in sides)
        if top and meanings()[top[0]].is_amount and (not bottom or meanings()[bottom[0]].is_amount):
            pair = top[0], bottom[0] if bottom else ""
            if re.match(r"(?:c|cement) \w", sides[1]) and pair[1] != "cement":
                pair = pair[0], "binder"  # as in w/(c + fa)
            if pair in _RATIOS:
                return Header("", candidates=(_RATIOS[pair],), spelt_out=True)
            if pair[1] == "binder" and meanings()[pair[0]].group in ("binder", "admixture"):
                return Header("", candidates=pair[:1], share=True)
            if " / " in text:
                return Header("", candidates=pair[:1] if pair[0] == pair[1] else ())
    keys = [key for key in _by_name(text, unit, whole) if _fits(unit, meanings()[key])]
    return Header("", candidates=tuple(keys), spelt_out=True) if keys else None


def _take_scale_and_unit(text: str) -> tuple[int | None, str | None, str]:
    """The power of ten and the unit in a `plain` header, and the header without them."""
    if scale := _SCALE.search(text):
        unit, rest = _take_unit(_SCALE.sub(" ", text))
        power = int((scale[1] or scale[2] or scale[3]).replace(" ", ""))
        # With no ^ it may be a size, such as 10-20.
        if not scale[2] or kind_of(unit) == "coefficient" or (not unit and power in (-12, -13)):
            return power, unit, rest
    return None, *_take_unit(text)


def _read_meaning(text: str, unit: str | None) -> Header:
    """The words outside brackets come first. `text` has no unit left in it."""
    stem, text = tokens(text), _NO_RATIO.sub(" ", text)
    whole, outside = tokens(text), tokens(_BRACKETS.sub(" ", text))
    if kind_of(unit) == "share":
        stem, whole, outside = (_BASIS.sub("", words).strip() for words in (stem, whole, outside))
    inside = [found for part in _BRACKETS.findall(text) if (found := _read_words(tokens(part), unit, whole))]
    reading = _read_words(whole if outside.endswith("/") else outside, unit, whole) or _read_words(whole, unit, whole)
    if reading is None:
        # A symbol in brackets, as in "Humidity (s)", is not enough.
        reading = next((found for found in inside if found.spelt_out or not _bare(outside)), Header(""))
    elif len(reading.candidates) > 1 or reading.candidates == ("chloride_coefficient",):
        # "FA (fly ash)" and "Diffusion coefficient (RCM)" are settled by what stands in brackets.
        reading = next((found for found in inside if len(found.candidates) == 1), reading)
    if reading.candidates in ((), ("other_result",)) and (implied := _implied(unit, text)):
        reading = Header("", candidates=(implied,), spelt_out=True)
    reading = _with_method(reading, whole)
    return replace(reading, stem=one_line(stem), share=reading.share or "replacement" in whole)


def _with_method(reading: Header, words: str) -> Header:
    return replace(reading, candidates=tuple(with_stated_method(key, words) for key in reading.candidates))


@lru_cache(maxsize=4096)
def read_header(header: str) -> Header:
    text = plain(re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]|[A-Z]{2})", " ", header[:300]).replace("_", " "))
    text = re.sub(r"(?<=[a-z])(?=%)|(?<=%)(?=[a-z])", " ", text)
    if text.isdecimal() and int(text) in _TEST_AGES:
        text += " d"
    stated_age = AGE.search(text)
    age = convert(float(stated_age[1]), unit_named(stated_age[2]), "d") if stated_age else None
    power, unit, rest = _take_scale_and_unit(AGE.sub(" ", text))
    reading = _read_meaning(rest, unit)
    if not unit and reading.group == "condition" and (letter := _LETTERS.get("".join(_BRACKETS.findall(header)))):
        keys = tuple(key for key in reading.candidates if _fits(letter, meanings()[key]))
        unit, reading = (letter, replace(reading, candidates=keys)) if keys else (unit, reading)
    stem = f"{reading.stem} {age:g} d".strip() if age else reading.stem
    if not age and reading.group == "result":
        age = next((float(word) for word in stem.split() if word.isdecimal() and int(word) in _TEST_AGES), None)
    return replace(reading, stem=stem, age=age, unit=unit if power is None else _scaled(unit, power, reading))


def _implied(unit: str | None, rest: str) -> str | None:
    """The meaning that a unit gives away."""
    if kind_of(unit) == "coefficient":
        return "chloride_coefficient"
    if kind_of(unit) == "resistivity":
        return "resistivity"
    # Currents, loads and symbols in MPa are read in a test. Cs in percent is the surface chloride fitted with Da.
    symbol = re.sub(r"[\d ]", "", tokens(rest))
    if unit in ("mA", "kN") or (kind_of(unit) == "stress" and 0 < len(symbol) < 4) or (unit, symbol) == ("%", "cs"):
        return "other_result"
    return "charge_passed" if unit == "C" and re.search("chlor|clor|氯", rest) else None


def _scaled(unit: str | None, power: int, reading: Header) -> str | None:
    keys = reading.candidates
    if kind_of(unit) == "coefficient" or (not unit and keys and kind_of(meanings()[keys[0]].unit) == "coefficient"):
        # "D × 10¹²" and "D (10⁻¹²)" say the same of a coefficient.
        return f"1e{-abs(power)} {unit or 'm2/s'}"
    return f"1e{power} {unit}" if unit else None


def read_parts(parts: tuple[str, ...]) -> Header:
    """A header that spans rows. The lowest part with a meaning gives it; a unit may come from any part."""
    joined = read_header(" ".join(parts))
    if len(parts) < 2:
        return joined
    each = [read_header(part) for part in reversed(parts)]
    worded = [header for header, part in zip(each, reversed(parts), strict=True) if not is_unit(part)] or each
    lowest, named = worded[0], worded[0] if worded[0].candidates else joined
    if joined.candidates and lowest.candidates:
        # A name may be split over the rows, as "Recycled" over "aggregate" or "Cement" over "strength".
        in_no_part = all(joined.candidates != header.candidates for header in worded)
        named = joined if in_no_part or lowest.candidates[0] in _GENERAL else lowest
    elif not named.candidates and _bare(lowest.stem) and not lowest.says_only("label", "study", "unused"):
        groups = {header.candidates[:1] for header in worded[1:]}
        if ("other_result",) in groups:
            named = replace(named, candidates=("other_result",))
        elif ("binder",) in groups and kind_of(joined.unit) == "mass" and not lowest.says("property"):
            named = replace(named, candidates=("other_addition",))
    named = _with_method(named, joined.stem)
    named = replace(named, stem=joined.stem, lowest=lowest.stem, age=joined.age)
    for unit in (*(part.unit for part in each), joined.unit):
        keys = tuple(key for key in named.candidates if _fits(unit and re.sub(r"^1e\S+ ", "", unit), meanings()[key]))
        if unit and (keys or not named.candidates):
            return replace(named, unit=unit, candidates=keys)
    return named


def is_unit(text: str) -> bool:
    """Whether a cell holds a unit and nothing else, as in a row of units."""
    header = read_header(f"({text.strip('()[]（） ')})")
    return bool(header.unit) and (not _bare(header.stem) or unit_named(header.stem) is not None)
