"""Give each column its meaning, from its header, its values and its neighbours."""

from collections.abc import Sequence

import numpy as np

from core.concrete.meanings import meanings
from core.concrete.units import kind_of
from core.importing.interpreting.column_units import cell_unit, in_range
from core.importing.interpreting.draft import Draft
from core.importing.lexicon import Kind


def _holds_text(draft: Draft) -> bool:
    numbers = draft.count(Kind.NUMBER)
    words = draft.count(Kind.WORD)
    if not draft.known:
        return words + draft.count(Kind.DATE) > numbers
    if draft.known.category:
        return True
    if draft.group == "property":
        # Sizes such as 0-1 and 4-10 are classes, even where some are single numbers.
        return words > max(numbers / 3, 1) or (words > 0 and not numbers)
    # However many results are "to do", the column is one of numbers.
    return words > 1 and (not numbers or (draft.group != "result" and words > 4 * numbers))


def _choose(draft: Draft, taken: set[str | None], expected: set[str | None]) -> str | None:
    """The meaning of a symbol such as FA, C or T. `expected` are the meanings that a trained model needs."""
    keys = list(draft.header.candidates)
    needed = [key for key in keys if key in expected - taken]
    if len(needed) == 1:
        return needed[0]
    typical = max(draft.typical, float(np.nanmax(draft.entries["grouped"], initial=0)))
    if "fly_ash" in keys:
        share = draft.header.share or kind_of(draft.header.unit or cell_unit(draft)) == "share"
        if "fine_aggregate" in taken or share or not typical:
            return "fly_ash"
        beside_coarse = "coarse_aggregate" in taken and (draft.values > 0).mean() > 0.8 and typical > 300
        if "fly_ash" in taken or beside_coarse or typical > 550:
            chosen = "fine_aggregate"
        else:
            chosen = "fly_ash"
    else:
        fits = [key for key in keys if not typical or in_range(key, typical)]
        free = [key for key in fits if key not in taken]
        if "age" in keys and "age" in free and len(draft.sizes) and ((draft.sizes > 15) & (draft.sizes < 27)).all():
            free.reverse()
        if "cement" in keys and "cement" in taken and typical > 60:
            free = [key for key in free if key != "temperature"]
        if not free:
            return None
        chosen = free[0]
        if chosen in ("cement", "silica_fume") and (taken & {"water", "water_binder_ratio", "water_cement_ratio"}):
            return chosen
    other = next(key for key in keys if key != chosen)
    draft.assume(f"is taken to mean {meanings()[chosen].label.lower()}, not {meanings()[other].label.lower()}.")
    return chosen


def settle_meanings(drafts: Sequence[Draft], expected: set[str | None]) -> None:
    open_ones = [draft for draft in drafts if draft.choice.meaning is None]
    # In a table that has nothing to do with concrete, W and S are just letters.
    about_concrete = sum(bool(draft.header.candidates) for draft in drafts) >= min(3, len(drafts)) or bool(
        expected - {None}
    )
    about_concrete |= any(draft.header.spelt_out and draft.header.group != "condition" for draft in drafts)
    for draft in drafts:
        if draft.choice.meaning is not None:
            draft.meaning = draft.choice.meaning or None
        elif len(draft.header.candidates) == 1 and (about_concrete or len(draft.header.stem) > 2):
            draft.meaning = draft.header.candidates[0]
    for draft in open_ones:
        if len(draft.header.candidates) > 1 and about_concrete and draft.count(Kind.NUMBER) >= draft.count(Kind.WORD):
            draft.meaning = _choose(draft, {other.meaning for other in drafts}, expected)
    has_age = any(draft.meaning == "age" and (draft.header.spelt_out or draft.choice.meaning) for draft in drafts)
    # Where nothing is named as a result, columns headed 1, 2, 3 or 2019, 2020 hold the results.
    unnamed_results = about_concrete and not any(draft.group == "result" for draft in drafts)
    for draft in open_ones:
        header = draft.header
        # Beside "Age", or in hours, "Time" and "Curing time" are something else.
        brief = header.unit in ("h", "min") or "mixing" in header.stem
        other_time = draft.meaning == "age" and not header.spelt_out and (has_age or brief)
        scatter = draft.group == "result" and header.says("spread") and not header.says("mean")
        only_an_age = not draft.meaning and header.age and header.stem == f"{header.age:g} d"
        if other_time or (header.says("unused") and draft.group != "condition"):
            draft.meaning = None
        elif scatter or only_an_age or (unnamed_results and draft.name.isdecimal()):
            draft.meaning = "other_result"
        elif draft.meaning == "silica_fume" and not header.spelt_out and "vol" in draft.name.lower():
            draft.meaning = "fibre"
            draft.assume("is given by volume, so it is taken to mean steel fibre, not silica fume.")
    for draft in drafts:
        if draft.choice.category is None:
            draft.category = _holds_text(draft)
        else:
            draft.category = draft.choice.category
        numbers_expected = draft.known and not draft.known.category and draft.group not in ("property", "result")
        if draft.category and numbers_expected and draft.choice.meaning is None:
            draft.meaning = "cement_type" if draft.meaning == "cement" else None
