"""Text made comparable: the same word in another case, width or accent is the same word."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from core.concrete.meanings import words
from core.concrete.units import spellings

_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_MARKS = str.maketrans(dict.fromkeys("−–—‐‑‒―", "-") | dict.fromkeys("’‘′´", "'") | {"º": "°", "˚": "°"})
# The Turkish dotless i has the same capital as i.
_MARKS[0x131] = "i"
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\u2060\ufeff\u00ad]")
_TOKEN = re.compile(r"[^\W\d_]+|\d+|/")
_IDEOGRAPH = re.compile("([\u3040-\u30ff\u4e00-\u9fff])")


def tidy(text: str) -> str:
    """The text on one line, with single spaces."""
    if not (text.isascii() and text.isprintable()):
        text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def plain(text: str) -> str:
    """Lower case, with no accents, and with one form of each digit, dash and space. 10⁻¹² becomes 10^-12."""
    if not text.isascii():
        text = _RAISED.sub(lambda power: f"^{power[0]}", text.translate(_MARKS))
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).translate(_MARKS)
    return tidy(text).casefold()


def name_key(text: str) -> str:
    """What names share if they differ only in case or spaces."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold().replace(" ", "")


def tokens(text: str) -> str:
    """The words and numbers of a text, one space apart. Each Chinese or Japanese character counts as a word."""
    text = plain(text)
    if not text.isascii():
        text = _IDEOGRAPH.sub(r" \1 ", text)
    return " ".join(_TOKEN.findall(text))


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """A pattern that finds the phrases, longest first, as whole words in `tokens`."""
    choices = sorted({tokens(phrase) for phrase in phrases} - {""}, key=lambda phrase: (-len(phrase), phrase))
    return re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, choices)) or '(?!)'})(?!\S)")


@cache
def listed(*purposes: str) -> re.Pattern[str]:
    """`any_of` the words in some of the vocabulary's lists."""
    return any_of(word for purpose in purposes for word in words(purpose))


@cache
def unit_patterns() -> dict[str, re.Pattern[str]]:
    return {unit: re.compile(rf"(?<![a-z])(?:{spelling})(?![a-z\d])") for unit, spelling in spellings().items()}


@lru_cache(maxsize=4096)
def unit_named(text: str) -> str | None:
    """The unit that the whole of a `plain` text spells."""
    return next((unit for unit, pattern in unit_patterns().items() if pattern.fullmatch(text)), None)
