"""What the words of a header may mean, once its unit and age have been taken out."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from core.concrete.meanings import Meaning, meanings
from core.concrete.units import kind_of, units_for
from core.importing.gradings import find_grading
from core.importing.stated_methods import with_stated_method
from core.importing.wording import any_of, listed, tokens

BRACKETS = re.compile(r"[(\[{【]([^()\[\]{}【】]*)[)\]}】]")
GENERAL = ("chloride_coefficient", "compressive_strength", "total_aggregate", "other_result")
"""The bare words "diffusion" and "strength" give way to anything more exact."""
_BASIS = re.compile(
    r"(?<!\S)(?:of|by|del|de|do|v) (?:(?:total|mass|weight|wt|of) )*(?:binder|cement\w*|sand|fine agg\w*)"
)
# The slash of a grading (8/16) or of a kind of cement (CEM III/B) makes no ratio.
_NO_RATIO = re.compile(r"(?<=\d) ?/ ?(?=\d)|(?:(?<=\bii)|(?<=\biii)) ?/ ?[abc](?:-(?:ll|[a-z]))?\b")
# A standard's name for a kind of material: Type I/II, Type IL, Type GU, Class N, Grade 100.
_KIND = r"(?:(?:i{1,3}|iv|v|1)[alpst]?|gu[lb]?|he|[mh]s|[ml]h|[a-gns]|\d{1,3}(?:[.,]5 ?[nr]?)?)"
_DESIGNATION = re.compile(rf"\b(?:type|tipo|typ|class|grade) {_KIND}(?: ?[/-] ?{_KIND})*\b(?! ?[=:])")
_SPECIMEN_LETTER = re.compile(r"(?<=\d) [a-f]$")
_RATIOS = {
    ("water", "cement"): "water_cement_ratio",
    ("water", "binder"): "water_binder_ratio",
    ("silica_fume", "cement"): "silica_fume_cement_ratio",
}


@dataclass(frozen=True)
class HeaderMeaning:
    """
    Attributes
    ----------
    candidates
        The meanings that the words may have, the likeliest first.
    spelt_out
        The meaning comes from a name and not from a short symbol.
    share
        They name a share of the binder, whether or not there is a unit.
    """

    candidates: tuple[str, ...] = ()
    spelt_out: bool = False
    share: bool = False


class _Mention(NamedTuple):
    """A meaning's name, and where it stands in the text."""

    start: int
    end: int
    meaning: Meaning

    def is_inside(self, other: "_Mention") -> bool:
        is_same_place = (self.start, self.end) == (other.start, other.end)
        return other.start <= self.start and self.end <= other.end and not is_same_place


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


def fits(unit: str | None, meaning: Meaning) -> bool:
    """Whether a quantity with this meaning can come in this unit."""
    return unit is None or unit in units_for(meaning) or (unit == "C" and meaning.key == "temperature")


def fitting(keys: tuple[str, ...] | list[str], unit: str | None) -> tuple[str, ...]:
    return tuple(key for key in keys if fits(unit, meanings()[key]))


def names_something_in(unit: str, words: str) -> bool:
    return any(names.search(words) and fits(unit, meaning) for meaning, names in _names())


@lru_cache(maxsize=4096)
def names_ingredient(words: str) -> bool:
    words = listed("specimen_state").sub(" ", words)
    return any(each.meaning.is_amount for each in _mentions(words)) or bool(listed("aggregate").search(words))


def materials_named(words: str) -> set[str]:
    """The meanings of the ingredients among these words, with additions also by symbols such as FA and SF."""
    words = listed("specimen_state").sub(" ", words)
    keys = {each.meaning.key for each in _mentions(words) if each.meaning.is_ingredient}
    for word in words.split():
        if len(word) > 1:
            keys.update(key for key in _symbols().get(word, ()) if meanings()[key].group == "binder")
    return keys


def bare(words: str) -> str:
    """`tokens` without numbers and words that add nothing."""
    words = listed("filler", "mean", "spread").sub(" ", words)
    return " ".join(re.sub(r"\d+", " ", words).split())


def stem_of(text: str, unit: str | None) -> str:
    """The words of `text`, less the "of binder" that follows a share."""
    words = tokens(text)
    if kind_of(unit) in ("share", "dose"):
        return _BASIS.sub("", words).strip()
    return words


def read_meaning(text: str, unit: str | None) -> HeaderMeaning:
    """The words outside brackets come first. `text` has no unit left in it."""
    if _DESIGNATION.search(text):
        material = read_meaning(_DESIGNATION.sub(" ", text), unit)
        if len(material.candidates) == 1 and meanings()[material.candidates[0]].is_ingredient:
            return replace(material, spelt_out=True)
    if graded := _graded_aggregate(text, unit):
        return graded
    text = _NO_RATIO.sub(" ", text)
    whole = stem_of(text, unit)
    outside = stem_of(BRACKETS.sub(" ", text), unit)
    in_brackets = []
    for part in BRACKETS.findall(text):
        if found := _read_words(tokens(part), unit, whole):
            in_brackets.append(found)

    reading = None
    if not outside.endswith("/"):
        reading = _read_words(outside, unit, whole)
    reading = reading or _read_words(whole, unit, whole)
    if reading is None:
        # A symbol in brackets, as in "Humidity (s)", is not enough.
        reading = next((found for found in in_brackets if found.spelt_out or not bare(outside)), HeaderMeaning())
    elif len(reading.candidates) > 1 or reading.candidates == ("chloride_coefficient",):
        # "FA (fly ash)" and "Diffusion coefficient (RCM)" are settled by what stands in brackets.
        reading = next((found for found in in_brackets if len(found.candidates) == 1), reading)
    if reading.candidates in ((), ("other_result",)) and (implied := _implied_by_unit(unit, text)):
        reading = HeaderMeaning((implied,), spelt_out=True)
    return replace(
        reading, candidates=with_method(reading.candidates, whole), share=reading.share or "replacement" in whole
    )


def _graded_aggregate(text: str, unit: str | None) -> HeaderMeaning | None:
    """The mass of an aggregate of which the header gives a size, and says nothing else."""
    grading = find_grading(text)
    if grading is None or not _may_be_mass(unit):
        return None
    rest, found = listed("graded", "rock").subn(" ", grading.words)
    if not found or bare(listed("grading").sub(" ", rest)) or listed("summary").search(rest):
        return None
    return HeaderMeaning((grading.meaning,), spelt_out=grading.meaning != "total_aggregate")


def _may_be_mass(unit: str | None) -> bool:
    return unit is None or kind_of(unit) in ("mass", "batch")


def _named_by_kind(text: str, unit: str | None) -> str | None:
    """The material of a header that gives only its size or its type, such as "20 mm" or "Type IL"."""
    grading = find_grading(text)
    if grading and not bare(grading.words) and grading.meaning != "total_aggregate":
        return None if grading.may_be_serial and unit is None else grading.meaning
    return "cement" if listed("cement_kind").fullmatch(tokens(text)) else None


def hinted_meaning(text: str, unit: str | None) -> str | None:
    """For words with no meaning as a whole: the ingredient that they qualify, or the result whose symbol they hold."""
    if _may_be_mass(unit) and (material := _named_by_kind(text, unit)):
        return material
    words = stem_of(BRACKETS.sub(" ", text), unit)
    if "/" in words or listed("baseline").search(words):
        return None
    if names_ingredient(words):
        key = _qualified_ingredient(words)
    else:
        key = _result_symbol(words)
    if key and fits(unit, meanings()[key]):
        return with_stated_method(key, words)
    return None


def _qualified_ingredient(words: str) -> str | None:
    """As in "basalt fibre" and "fibra de basalto", but not in "fibre count" or "pH of water"."""
    mentions = _mentions(words)
    if len(mentions) != 1 or not mentions[0].meaning.is_ingredient or listed("property").search(words):
        return None
    before = words[: mentions[0].start]
    after = words[mentions[0].end :]
    is_last = not bare(after) and not listed("of").search(before)
    is_first = not bare(before) and listed("of").match(after.strip())
    return mentions[0].meaning.key if is_last or is_first else None


def _result_symbol(words: str) -> str | None:
    symbol = listed("result_symbol").search(words)
    if symbol is None or listed("spread", "relative").search(words):
        return None
    return _symbols()[symbol[0]][0]


def with_method(candidates: tuple[str, ...], words: str) -> tuple[str, ...]:
    return tuple(with_stated_method(key, words) for key in candidates)


def _read_words(words: str, unit: str | None, whole: str) -> HeaderMeaning | None:
    """As a symbol, else as a ratio, else as a name. `whole` is all of the header's words."""
    if keys := fitting(_by_symbol(words), unit):
        is_property_of_amount = meanings()[keys[0]].is_amount and listed("property").search(whole)
        if is_property_of_amount:
            return None
        return HeaderMeaning(keys)
    if ratio := _as_ratio(words):
        return ratio
    if keys := fitting(_by_name(words, unit, whole), unit):
        return HeaderMeaning(keys, spelt_out=True)
    return None


def _as_ratio(words: str) -> HeaderMeaning | None:
    """A ratio that the program does not know gives a `HeaderMeaning` with no candidates."""
    sides = re.split(r" (?:/|to) ", words)
    if len(sides) != 2:
        return None
    top = _meaning_of_side(sides[0])
    bottom = _meaning_of_side(sides[1])
    if not top or not all(meanings()[key].is_amount for key in (top, bottom) if key):
        return None
    if re.match(r"(?:c|cement) \w", sides[1]) and bottom != "cement":
        bottom = "binder"  # as in w/(c + fa)
    if (top, bottom) in _RATIOS:
        return HeaderMeaning((_RATIOS[top, bottom],), spelt_out=True)
    # FA/B is fly ash, but S/B is as often sand as slag.
    if bottom == "binder" and meanings()[top].group in ("binder", "admixture") and sides[0] != "s":
        return HeaderMeaning((top,), share=True)
    if " / " not in words:
        return None
    if top == bottom:
        return HeaderMeaning((top,))
    return HeaderMeaning()


def _meaning_of_side(words: str) -> str:
    keys = _by_symbol(words) or _by_name(words, None, words)
    return keys[0] if keys else ""


def _by_symbol(words: str) -> list[str]:
    if _SPECIMEN_LETTER.search(words):
        # As in Q28a and fc28b.
        keys = _by_symbol(_SPECIMEN_LETTER.sub("", words))
        if keys and all(meanings()[key].group == "result" for key in keys):
            return keys
    trimmed = " ".join(word for word in words.split() if word in ("c", "f") or bare(word))
    keys = _symbols().get(words) or _symbols().get(trimmed) or _symbols().get(bare(words), [])
    # S1 and C3 can be anything, but Q1 and Q2 are specimens.
    is_numbered_letter = len(trimmed) == 1 and re.search(r"\d", words)
    if is_numbered_letter and keys != ["charge_passed"]:
        return []
    return keys


def _by_name(words: str, unit: str | None, whole: str) -> list[str]:
    """A result, condition or property comes before an ingredient: "Cement strength" is a strength."""
    mentions = _mentions(words)
    not_amounts = [each for each in mentions if not each.meaning.is_amount]
    if not not_amounts:
        return _amount_named(words, mentions, unit, whole)
    possible = [each for each in not_amounts if fits(unit, each.meaning)]
    ends_in_age = any(each.meaning.key == "age" and each.end == len(words) for each in possible)
    # "RCPT age" is an age, but "RCPT at test age" a charge.
    if ends_in_age and not re.search(r"\b(?:at|by|for|with|vs|la|na|im)\b", words):
        return ["age"]
    if possible:
        first = min(possible, key=lambda each: (each.meaning.key in GENERAL, each.start))
        return [first.meaning.key]
    if any(each.meaning.group == "result" for each in not_amounts):
        return ["other_result"]
    return []


def _mentions(words: str) -> list[_Mention]:
    """Those that are not part of a longer name."""
    mentions = []
    for meaning, names in _names():
        mentions += [_Mention(found.start(), found.end(), meaning) for found in names.finditer(words)]
    return [each for each in mentions if not any(each.is_inside(other) for other in mentions)]


def _amount_named(words: str, mentions: list[_Mention], unit: str | None, whole: str) -> list[str]:
    """The one ingredient or total that the words name, if they say nothing else."""
    keys = {each.meaning.key for each in mentions}
    is_replacement = "replacement" in words
    if len(keys) > 1 and "limestone" in keys:
        keys.remove("limestone")  # as in "limestone sand" or "Portland limestone cement"
    elif len(keys) > 1 and is_replacement:
        keys -= {"cement", "fine_aggregate", "coarse_aggregate"}
    if len(keys) != 1 or listed("property").search(whole):
        return []
    key = keys.pop()
    if key == "cement" and is_replacement:
        return []
    for start, end, _ in mentions:
        words = words[:start] + " " * (end - start) + words[end:]
    rest = re.sub(r"\b(?:mm|i+|[nr])\b", "", bare(words)).strip()
    is_mass = kind_of(unit) in ("mass", "dose") and meanings()[key].is_ingredient
    if not rest or is_mass or key in _symbols().get(rest, ()):
        return [key]
    return []


def _implied_by_unit(unit: str | None, text: str) -> str | None:
    kind = kind_of(unit)
    if kind == "coefficient":
        return "chloride_coefficient"
    if kind == "resistivity":
        return "resistivity"
    if kind == "dose":
        return "other_admixture"
    # Currents, loads and symbols in MPa are read in a test. Cs in percent is the surface chloride fitted with Da.
    symbol = re.sub(r"[\d ]", "", tokens(text))
    if unit in ("mA", "kN") or (kind == "stress" and 0 < len(symbol) < 4) or (unit, symbol) == ("%", "cs"):
        return "other_result"
    if unit == "C" and re.search("chlor|clor|氯", text):
        return "charge_passed"
    return None
