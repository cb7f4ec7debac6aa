"""Rows such as "Series B - Fly ash" that alone say what the mixes under them are made of, or how they were cured."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.common.records import Ints
from core.concrete.meanings import meanings
from core.importing.header_meanings import materials_named
from core.importing.headers import AGE, Header
from core.importing.wording import listed, tokens

MATERIAL_HEADER = "Section material"
CURING_HEADER = "Section curing"
SECTION_HEADERS = (MATERIAL_HEADER, CURING_HEADER)
_LONGEST_TITLE = 80
_NUMBERING = re.compile(r"(?:(\w+) +(?:\d+[a-z]?|[a-z]\d*|[ivx]+)\b|(?:\d+|[a-z])[.):] )", re.IGNORECASE)
_PUNCTUATION = " -–—:,;."


@dataclass(frozen=True, eq=False)
class NamedSections:
    """Rows of the Grid that each head a section, in order, and the category that each gives under `header`."""

    rows: Ints
    names: list[str]
    header: str

    def sections_of(self, rows: Ints) -> Ints:
        return np.searchsorted(self.rows, rows) - 1


def find_named_sections(texts: dict[int, str], data_rows: Ints, headers: Sequence[Header]) -> list[NamedSections]:
    """Of materials and of curing, where every row has a title, and some title says what no column does.

    `texts` are those that stand alone on their rows, in order.
    """
    names = {row: _name(text) for row, text in texts.items() if _is_title(text)}
    materials = {row: name for row, name in names.items() if _names_material(name) or not _names_curing(name)}
    curings = {row: name for row, name in names.items() if _names_curing(name) or not _names_material(name)}
    found = []
    by_material = _sections(materials, data_rows, MATERIAL_HEADER)
    if by_material and any(_adds_material(name, headers) for name in by_material.names):
        found.append(by_material)
    by_curing = _sections(curings, data_rows, CURING_HEADER)
    if by_curing and any(map(_names_curing, by_curing.names)) and not any(map(_gives_curing, headers)):
        found.append(by_curing)
    return found


def without_age(title: str) -> str:
    return AGE.sub("", title).strip(_PUNCTUATION)


def _is_title(text: str) -> bool:
    """And not a footnote, a sentence or a remark."""
    if _name(text) != text.strip(_PUNCTUATION) and listed("series").match(tokens(text)):
        return True
    if not text or len(text) > _LONGEST_TITLE or text.endswith(".") or listed("unused").match(tokens(text)):
        return False
    return text[0].isalnum() and (not text[0].islower() or _names_material(text) or _names_curing(text))


def _name(title: str) -> str:
    """Without its numbering, so that "Series B - Fly ash" and "Series E: fly ash" are one category."""
    name = title
    numbering = _NUMBERING.match(title)
    if numbering and (not numbering[1] or listed("series").fullmatch(tokens(numbering[1]))):
        name = title[numbering.end() :]
    name = name.strip(_PUNCTUATION)
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1]
    return name or title


def _sections(names: dict[int, str], data_rows: Ints, header: str) -> NamedSections | None:
    rows = np.array(list(names), dtype=np.int64)
    above = np.searchsorted(rows, data_rows) - 1
    if not len(above) or above[0] < 0:
        return None
    rows = rows[np.unique(above)]
    return NamedSections(rows, [names[row] for row in rows.tolist()], header)


def _names_curing(name: str) -> bool:
    return bool(listed("curing", "special_curing").search(tokens(name)))


def _gives_curing(header: Header) -> bool:
    """A column of days of curing does not say how."""
    return header.says("curing") and not header.unit


def _names_material(name: str) -> bool:
    words = tokens(name)
    return bool(materials_named(words) - {"water"} or listed("special_material", "rock").search(words))


def _adds_material(name: str, headers: Sequence[Header]) -> bool:
    """Whether it says which addition a column such as "SCM (%)" holds, or names a material that has no column."""
    words = listed("any_addition").sub(" ", tokens(name))
    named = materials_named(words)
    given = {key for header in headers for key in (*header.candidates, header.hint)}
    given |= {key for header in headers for key in materials_named(header.stem)}
    has_unnamed_addition = any(
        header.says("any_addition") and "other_addition" in header.candidates for header in headers
    )
    if has_unnamed_addition and any(
        meanings()[key].group == "binder" for key in named - (given - {"cement", "other_addition"})
    ):
        return True
    if any(meanings()[key].optional for key in named - given):
        return True
    kinds = listed("special_material", "rock").findall(words)
    if "recycled_aggregate" in given:
        kinds = [kind for kind in kinds if kind != "recycled"]
    return any(not any(kind in header.stem for header in headers) for kind in kinds)
