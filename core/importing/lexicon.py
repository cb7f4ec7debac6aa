"""What each distinct text of a sheet says, worked out once and looked up for whole columns."""

from enum import IntEnum

import numpy as np

from core.common.monitor import SILENT, Monitor
from core.common.records import Floats, Ints
from core.importing.numbers import read_bound, read_number, text_kind
from core.importing.workbook import BLANK, DATE, NUMBER, PERCENT, UNCALCULATED, cell_text


class Kind(IntEnum):
    """What a cell amounts to. NONE is a dash or "nil"; UNKNOWN is "n/a"; LIMIT is "<100"."""

    BLANK = 0
    NUMBER = 1
    WORD = 2
    NONE = 3
    UNKNOWN = 4
    ERROR = 5
    LIMIT = 6
    DATE = 7


_FIELDS = [
    ("kind", "i1"),
    ("value", "f8"),
    ("grouped", "f8"),
    ("mark", "U1"),
    ("unit", "i2"),
    ("trimmed", "?"),
    ("side", "i1"),
]
_UNREAD = (-1, np.nan, np.nan, "", 0, False, 0)
_KINDS = {UNCALCULATED: Kind.ERROR, DATE: Kind.DATE, PERCENT: Kind.NUMBER, NUMBER: Kind.NUMBER, BLANK: Kind.BLANK}


class Lexicon:
    """Entries have the fields of a `Reading`, with `unit` as an index in `units`. A LIMIT also has a `side`."""

    def __init__(self, texts: tuple[str, ...], monitor: Monitor = SILENT) -> None:
        self.texts = texts
        self.units: list[str | None] = [None, "%"]
        self._monitor = monitor
        # The entries of the negative codes come last, where a negative index finds them.
        self._entries = np.full(len(texts) + len(_KINDS), np.array(_UNREAD, _FIELDS))
        for code, kind in _KINDS.items():
            self._entries["kind"][code] = kind
        self._entries["unit"][PERCENT] = 1

    def add(self, texts: list[str]) -> Ints:
        """The codes of texts that the user typed later."""
        first = len(self.texts)
        self._entries = np.insert(self._entries, [first] * len(texts), np.array(_UNREAD, _FIELDS))
        self.texts += tuple(texts)
        return np.array([first + i if text.strip() else BLANK for i, text in enumerate(texts)], dtype=np.int64)

    def kinds(self, codes: Ints) -> Ints:
        wanted = np.zeros(len(self._entries), dtype=bool)
        wanted[codes] = True
        for done, code in enumerate(np.flatnonzero(wanted & (self._entries["kind"] < 0))):
            if done % 2000 == 0:
                self._monitor.check()
            self._read(int(code))
        return self._entries["kind"][codes]

    def entries(self, codes: Ints, numbers: Floats) -> np.ndarray:
        self.kinds(codes)
        # For records, `take` is ten times as quick as indexing.
        entries = self._entries.take(codes)
        entries["value"] = np.where((codes == NUMBER) | (codes == PERCENT), numbers, entries["value"])
        return entries

    def text(self, code: int, number: float) -> str:
        return cell_text(int(code), float(number), self.texts)

    def _read(self, code: int) -> None:
        text = self.texts[code]
        reading = read_number(text)
        kind = Kind.NUMBER if reading else Kind[text_kind(text).upper()]
        side = 0
        if kind == Kind.LIMIT and (bound := read_bound(text)):
            side, reading = bound
        if reading is None:
            self._entries["kind"][code] = kind
            return
        if reading.unit not in self.units:
            self.units.append(reading.unit)
        grouped = np.nan if reading.grouped is None else reading.grouped
        unit = self.units.index(reading.unit)
        self._entries[code] = (kind, reading.value, grouped, reading.mark, unit, reading.trimmed, side)
