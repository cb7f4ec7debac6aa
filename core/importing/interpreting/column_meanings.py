"""Give each column its meaning, from its header, its values and its neighbours."""

from collections.abc import Sequence

from core.importing.interpreting.draft import Draft
from core.importing.interpreting.neighbours import settle_by_neighbours
from core.importing.interpreting.symbols import symbol_meaning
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
            draft.meaning = symbol_meaning(draft, {other.meaning for other in drafts}, expected)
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
            draft.doubts.clear()
        elif scatter or only_an_age or (unnamed_results and draft.name.isdecimal()):
            draft.meaning = "other_result"
        elif draft.meaning == "silica_fume" and not header.spelt_out and "vol" in draft.name.lower():
            draft.meaning = "fibre"
            draft.assume("is given by volume, so it is taken to mean steel fibre, not silica fume.")
    if about_concrete:
        settle_by_neighbours(drafts)
    for draft in drafts:
        if draft.choice.category is None:
            draft.category = _holds_text(draft)
        else:
            draft.category = draft.choice.category
        numbers_expected = draft.known and not draft.known.category and draft.group not in ("property", "result")
        if draft.category and numbers_expected and draft.choice.meaning is None:
            draft.meaning = "cement_type" if draft.meaning == "cement" else None
