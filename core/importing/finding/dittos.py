"""Marks such as " and "do." that stand for the cell above."""

from functools import cache

import numpy as np

from core.common.records import Ints
from core.concrete.meanings import words
from core.importing.lexicon import Lexicon


@cache
def _marks() -> frozenset[str]:
    return frozenset(words("ditto"))


def ditto_codes(lexicon: Lexicon) -> list[int]:
    marks = _marks()
    return [code for code, text in enumerate(lexicon.texts) if text.strip().casefold() in marks]


def rows_repeated(codes: Ints, dittos: list[int]) -> Ints:
    """For each cell of a column, the row in which its value is written: its own, unless it is a ditto mark."""
    rows = np.arange(len(codes))
    return np.maximum.accumulate(np.where(np.isin(codes, dittos), 0, rows))
