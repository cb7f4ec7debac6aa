"""Which of a table's results is the one to predict."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.concrete.meanings import STRENGTH
from core.importing.doubts import Doubt
from core.importing.interpreting.draft import Draft
from core.importing.lexicon import Kind
from core.importing.wording import listed

_MOST_OFFERED = 6
_SPECIMEN_MARK = re.compile(r"(?<!\S)(?:[\d.]+|[a-z]|i+|/)(?!\S)")


class _Standing(NamedTuple):
    """What the file itself says in favour of a result. Of two that stand level, only the user knows."""

    has_values: bool
    is_chloride: bool
    is_direct: bool
    is_measured: bool
    is_corrected: bool


def _standing(draft: Draft) -> _Standing:
    assert draft.known
    return _Standing(
        has_values=draft.count(Kind.NUMBER) > 0,
        is_chloride=draft.known.chloride,
        is_direct=draft.known.chloride and "resistivity" not in draft.known.key,
        is_measured=not draft.header.says("fitted"),
        is_corrected="corrected" in draft.header.stem.split(),
    )


def _rank(draft: Draft, results: Sequence[Draft]) -> tuple[object, ...]:
    """Then a mean before its specimens, the outcome before its baseline, 28 days before other ages, and the fullest."""
    filled = draft.count(Kind.NUMBER)
    is_standard_age = draft.header.age == 28 and 2 * filled > len(draft.kinds)
    is_outcome = not _is_baseline(draft, results)
    return _standing(draft), is_outcome, draft.header.says("mean"), is_standard_age, filled


def _is_baseline(draft: Draft, results: Sequence[Draft]) -> bool:
    """A result from before a treatment is said to be, or is copied down beside each of the results after it."""
    others = [other for other in results if other.meaning == draft.meaning and _name(other) != _name(draft)]
    if others and draft.header.says("baseline"):
        return True
    for other in others:
        both = np.isfinite(draft.values + other.values)
        if both.sum() > 3 and 1.8 * len(np.unique(draft.values[both])) <= len(np.unique(other.values[both])):
            return True
    return False


def _name(draft: Draft) -> tuple[str | None, str]:
    """What the columns of one test share, whatever their ages and specimens."""
    words = listed("specimen", "mean", "filler", "label").sub(" ", draft.header.stem)
    return draft.meaning, " ".join(_SPECIMEN_MARK.sub(" ", words).split())


def choose_target(drafts: Sequence[Draft]) -> None:
    """Chloride results come before strength. A table may have none."""
    open_ones = [draft for draft in drafts if draft.choice.role is None]
    # The new age column belongs to the stacked result, and to no other.
    stacked = [draft for draft in open_ones if draft.name in draft.table.stacked_headers[1:]]
    results = [d for d in open_ones if d.known and not d.category and (d.known.chloride or d.meaning == STRENGTH)]
    if stacked:
        stacked[0].role = "target"
    elif results:
        _choose_among(results)


def _choose_among(results: Sequence[Draft]) -> None:
    ranked = sorted(results, key=lambda draft: _rank(draft, results), reverse=True)
    target = ranked[0]
    target.role = "target"
    standing = _standing(target)
    for draft in results:
        if _standing(draft).is_chloride and not standing.is_chloride:
            draft.assume(f"holds no results, so “{target.name}” is predicted instead.")
    rivals: dict[tuple[str | None, str], str] = {}
    for draft in ranked:
        is_its_specimen = target.header.says("mean") and draft.meaning == target.meaning and draft is not target
        if _standing(draft) == standing and not (is_its_specimen and not draft.header.says("mean")):
            rivals.setdefault(_name(draft), draft.name)
    if standing.has_values:
        target.ask(Doubt.TARGET, list(rivals.values())[:_MOST_OFFERED])
