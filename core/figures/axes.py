"""Axes, labels and guide lines that many charts share."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

from core.common.formatting import one_line
from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.concrete.units import pretty, spellings
from core.figures.display_units import is_converted
from core.figures.figure import Colour, Line

MOST_POINTS = 3000


def with_unit(label: str, spec: ColumnSpec) -> str:
    """For numbers that stay in the data's own unit."""
    return f"{label} ({pretty(spec.unit)})" if pretty(spec.unit) else label


@lru_cache(maxsize=1024)
def short_name(spec: ColumnSpec, longest: int = 30) -> str:
    """The header without its unit, on one line, to label a tick."""
    header = one_line(spec.header)
    if not spec.unit:
        return shorten(header, longest)
    if is_converted(spec.unit):
        header = without_unit(spec) or header
    return shorten(header.replace("（", "(").replace("[", "(").partition("(")[0].strip() or header, longest)


def without_unit(spec: ColumnSpec) -> str | None:
    """The header less its unit and any brackets round that. None if the header does not spell the unit."""
    header = one_line(spec.header)
    plain = header.translate(str.maketrans("³²（）[]_", "32()() "))
    unit = rf"(?<![a-z])(?:{spellings().get(spec.unit or '', '(?!)')})(?![a-z])"
    for pattern in (rf"\({unit}[^()]*\)", rf"[, ]*{unit}(?=\))", unit):
        if found := list(re.finditer(pattern, plain, re.IGNORECASE)):
            return one_line(f"{header[: found[-1].start()]}{header[found[-1].end() :]}").strip(" ,_/-")
    return None


def short_names(specs: "tuple[ColumnSpec, ...] | list[ColumnSpec]") -> list[str]:
    """Short names, except where two columns would share one."""
    names = [short_name(spec) for spec in specs]
    uses = Counter(names)
    return [name if uses[name] == 1 else spec.header for name, spec in zip(names, specs, strict=True)]


def shorten(text: str, longest: int) -> str:
    """The end is kept, since that is often all that tells two names apart."""
    tail = longest // 3
    if len(text) <= longest:
        return text
    return f"{text[: longest - tail - 1]}…{text[-tail:]}"


def level_line(level: float, start: float, end: float, name: str = "", colour: Colour = "muted") -> Line:
    return Line(np.array([start, end]), np.full(2, level), name, colour, dashed=True, width=1)


def thinned(count: int) -> Floats:
    """Evenly spaced rows, so that a chart of a large table stays quick to draw and to read."""
    return np.linspace(0, count - 1, min(count, MOST_POINTS)).round().astype(int)


def thinning_note(count: int) -> str:
    if count > MOST_POINTS:
        return f" {MOST_POINTS:,} of the {count:,} rows are drawn."
    return ""
