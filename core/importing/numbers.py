"""Numbers as people type them: 0,45, 3,592, 8.5×10⁻¹², 28 d, 10%, 3592 ± 120."""

import math
import re
from functools import cache
from typing import Literal, NamedTuple

from core.concrete.meanings import words
from core.data.results import ABOVE, BELOW
from core.importing.wording import plain, unit_named

_SIMPLE = re.compile(r"-?(?:\d+|(?:0|\d{4,})[.,]\d+|\d+[.,](?:\d{1,2}|\d{4,}))", re.ASCII)
_NUMBER = re.compile(
    r"(?P<about>~|≈|ca\.|approx\.?)? ?'?(?P<sign>[-+])? ?(?P<digits>[.,]?\d(?:[\d.,]|[ '](?=\d{3}(?!\d)))*)"
    r"(?:e(?P<e>[-+]?\d{1,3})| ?[x×*·⋅] ?10 ?(?:(?:\^|\*\*) ?\(?(?P<power>[-+]?\d{1,3})\)?|(?P<minus>-\d{1,2})))?"
    r"(?P<rest>.*)",
    re.ASCII,
)
_SPREAD = re.compile(r"\(?(?:±|\+/?-) ?\d[\d.,]*\)?|\(\d[\d.,]* ?%?\)|\*+$")
_ERROR = re.compile(r"#[^\W\d_][\w/]*[!?]|#n/[ad]|#nv|#{3,}|#¡.+!|err:\d+|-?inf(?:inity)?|=.*")
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:[ t].*)?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)(?: .*)?|\d+月\d+日"
    r"|(?:\d\d?[-. ]{1,2})?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*(?:(?<=\D)[-. ,]{1,2}\d{1,4}){0,2}"
)

TextKind = Literal["none", "unknown", "error", "limit", "date", "word"]


class Reading(NamedTuple):
    """A number found in a text.

    Attributes
    ----------
    grouped
        For a text such as 3,592, its value if `mark` separates thousands; `value` takes it for a decimal mark.
    mark
        The decimal mark that the text uses or implies, if any.
    trimmed
        Something beside the number and its unit was dropped, such as "± 120".
    """

    value: float
    grouped: float | None = None
    mark: str = ""
    unit: str | None = None
    trimmed: bool = False


def _digits(text: str) -> tuple[str, str | None, str] | None:
    """The digits in Python's form, their other reading if there are two, and the decimal mark."""
    if text.isdigit():
        return text, None, ""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return text.replace(",", "."), text[:-4] + text[-3:], text[-4]
    if found := re.fullmatch(r"(\d*)([.,])(\d*)", text):
        return f"{found[1]}.{found[3]}", None, found[2] if found[3] else ""
    if found := re.fullmatch(r"([1-9]\d{0,2}([., '])(?:\d{2,3}\2)*\d{3})(?:(?!\2)([.,])(\d+))?", text):
        mark = found[3] or {",": ".", ".": ","}.get(found[2], "")
        return f"{found[1].replace(found[2], '')}.{found[4] or ''}", None, mark
    return None


def read_number(text: str) -> Reading | None:
    """The number that the whole text stands for, or None."""
    if len(text) > 60:
        return None
    if _SIMPLE.fullmatch(text):
        return Reading(float(text.replace(",", ".")), None, "," if "," in text else "." if "." in text else "")
    text = plain(text)
    if negative := re.fullmatch(r"\(([\d., ]+)\)|([\d.,]+)-", text):
        text = f"-{negative[1] or negative[2]}"
    found = _NUMBER.fullmatch(text)
    if not found or not (digits := _digits(found["digits"])):
        return None
    rest, dropped = _SPREAD.subn("", found["rest"].strip())
    rest = rest.strip()
    if (graded := re.fullmatch(r"(.*?) ?\((.+)\)", rest)) and graded[2] in _markers("grade"):
        rest = graded[1]
        dropped = 1
    unit = unit_named(rest) if rest else None
    if rest and not unit:
        return None
    power = found["e"] or found["power"] or found["minus"]
    value, grouped = (float(f"{found['sign'] or ''}{form}e{power or 0}") if form else None for form in digits[:2])
    if value is None or not math.isfinite(value):
        return None
    # Nobody groups thousands in front of a power of ten.
    return Reading(value, None if power else grouped, digits[2], unit, bool(dropped or found["about"]))


@cache
def _markers(purpose: str) -> frozenset[str]:
    return frozenset(map(plain, words(purpose)))


@cache
def _bound_patterns() -> dict[int, re.Pattern[str]]:
    def before_number(purpose: str) -> str:
        phrases = sorted(_markers(purpose), key=len, reverse=True)
        return rf"(?:{'|'.join(map(re.escape, phrases))}) ?([\d.,].*)"

    return {ABOVE: re.compile(rf"{before_number('over')}|(\d.*?) ?\+"), BELOW: re.compile(before_number("under"))}


def read_bound(text: str) -> tuple[int, Reading] | None:
    """For a text such as ">4000", "4000+" or "under 100": the side on which the true value lies, and the number."""
    text = plain(text[:80])
    for side, pattern in _bound_patterns().items():
        found = pattern.fullmatch(text)
        if found and (reading := read_number(found[found.lastindex or 1])):
            return side, reading
    return None


def text_kind(text: str) -> TextKind:
    """What a text that is not a number says in place of one."""
    text = plain(text[:80])
    if text in _markers("none") or not text:
        return "none"
    if text in _markers("unknown"):
        return "unknown"
    if _ERROR.fullmatch(text):
        return "error"
    if read_bound(text):
        return "limit"
    if _DATE.fullmatch(text) and re.search(r"\d", text):
        return "date"
    return "word"


def parse_typed(text: str, *, near: float | None = None) -> float | None:
    """The number in a form field, with either decimal mark, or None if there is none.

    1.250 is a decimal. 1,250 may be either, so it takes a typical value, `near`, to settle it; with none it is None.
    """
    reading = read_number(text.strip())
    if reading is None or reading.unit or reading.trimmed:
        return None
    if reading.grouped is None or (reading.mark == "." and not near):
        return reading.value
    if not near:
        return None
    return min(reading.value, reading.grouped, key=lambda value: abs(math.log(abs(value / near))))
