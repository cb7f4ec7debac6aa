"""The choices about a column that change the answer, and that a file may leave open."""

from enum import StrEnum, auto


class Doubt(StrEnum):
    """Its readings are, in this order: headers, keys of meanings, units, and roles."""

    TARGET = auto()
    MEANING = auto()
    UNIT = auto()
    ROLE = auto()


Doubts = dict[Doubt, tuple[str, ...]]
"""The readings that remain for each doubt. The first is the likeliest, and the one in use. "" is no meaning."""
