"""Aggregates that a header names by their size: "20 mm agg", "3/4 in. rock", "#57 limestone"."""

import re
from typing import NamedTuple

from core.importing.wording import listed, tokens

LARGEST_FINE = 5.0
"""In mm."""
_LARGEST_POWDER = 1.0
_MM_IN_AN_INCH = 25.4
_NUMBER = r"\d+(?:[.,]\d+)?"
_METRIC = re.compile(rf"(?:(?P<least>{_NUMBER}) ?(?:mm)? ?(?:[-/~]|to) ?)?(?P<most>{_NUMBER}) ?mm\b")
_INCHES = re.compile(
    r"(?:(?P<whole>\d)[ -])?(?P<top>\d+(?:\.\d+)?)(?:[/⁄](?P<bottom>[1-9]\d?))?[ -]?(?:in(?:ch)?\b|[\"”]|'')"
)
# ASTM D448's size numbers. The lowest are left out, since "Aggregate #2" is as often the second bin.
_SIZE_NUMBER = re.compile(r"(?:#|\bno\.?) ?(?P<number>357|467|56|57|67|68|78|89|7|8|9|10)s?\b")
_FINE_NUMBERS = ("9", "10")
_LAST_SERIAL = 10


class Grading(NamedTuple):
    """The `meaning` of an aggregate of this size, and the header's other `words`."""

    meaning: str
    words: str
    may_be_serial: bool = False
    """It is such as "#8", which alone may as well number a specimen."""


def find_grading(text: str) -> Grading | None:
    """`text` is a `plain` header. A powder's size is no grading."""
    if found := _METRIC.search(text):
        meaning = _metric_meaning(found)
    elif found := _SIZE_NUMBER.search(text):
        meaning = "fine_aggregate" if found["number"] in _FINE_NUMBERS else "coarse_aggregate"
    elif found := _INCHES.search(text):
        inches = int(found["whole"] or 0) + float(found["top"]) / int(found["bottom"] or 1)
        meaning = _by_largest_size(inches * _MM_IN_AN_INCH)
    else:
        return None
    words = tokens(text.replace(found[0], " "))
    if meaning is None or listed("milled").search(words):
        return None
    may_be_serial = found.re is _SIZE_NUMBER and int(found["number"]) <= _LAST_SERIAL
    return Grading(meaning, words, may_be_serial)


def _metric_meaning(found: re.Match[str]) -> str | None:
    most = float(found["most"].replace(",", "."))
    if found.string[: found.start()].rstrip().endswith((">", "≥", "+")):
        return "coarse_aggregate" if most > _LARGEST_POWDER else None
    if found["least"] == "0" and most > LARGEST_FINE:
        # An all-in aggregate, unless the other columns show that it is one fraction of several.
        return "total_aggregate"
    return _by_largest_size(most)


def _by_largest_size(millimetres: float) -> str | None:
    if millimetres < _LARGEST_POWDER:
        return None
    return "fine_aggregate" if millimetres <= LARGEST_FINE else "coarse_aggregate"
