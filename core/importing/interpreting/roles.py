"""Decide what each column is for."""

from collections.abc import Sequence

import numpy as np

from core.common.errors import InputError
from core.concrete.columns import Role
from core.concrete.units import kind_of
from core.data.grouping import row_groups
from core.importing.headers import Header
from core.importing.interpreting.draft import Draft
from core.importing.interpreting.leaks import restates
from core.importing.lexicon import Kind

_MOST_CATEGORIES = 30
# Excel's numbers for the days of the years 2000 to 2049.
_DAY_NUMBERS = (36526, 54788)


def _distinct(draft: Draft) -> int:
    cells = draft.table.columns[draft.index]
    return len(np.unique(cells.codes[cells.codes >= 0])) + len(np.unique(cells.numbers[np.isfinite(cells.numbers)]))


def _counts_rows(draft: Draft) -> bool:
    """Whether it runs 1, 2, 3, ... down the sheet."""
    values = draft.values[np.unique(draft.table.lines, return_index=True)[1]]
    values = values[np.isfinite(values)]
    return len(values) > 3 and not draft.header.unit and values[0] % 1 == 0 and bool((np.diff(values) == 1).all())


def _holds_day_numbers(draft: Draft) -> bool:
    days = draft.values[np.isfinite(draft.values)]
    in_range = (days >= _DAY_NUMBERS[0]) & (days <= _DAY_NUMBERS[1]) & (days % 1 == 0)
    return len(days) > 0 and not draft.header.unit and bool(in_range.all())


def _names_mixes(draft: Draft, drafts: Sequence[Draft]) -> bool:
    """Whether a column of text has a name for nearly every row, or one name for each recipe."""
    names = _distinct(draft)
    filled = len(draft.kinds) - draft.count(Kind.BLANK)
    if names > 2 and (names == filled or (names > _MOST_CATEGORIES and 5 * names > filled)):
        return True
    recipe = [
        other.values for other in drafts if other.group not in ("condition", "result", None) and not other.category
    ]
    if draft.index or names < 3 or not recipe:
        return False
    codes = draft.table.columns[draft.index].codes.astype(float)
    return names == row_groups(recipe).max() + 1 == row_groups([*recipe, codes]).max() + 1


def _of_aggregate(draft: Draft, drafts: Sequence[Draft]) -> bool:
    """Whether an absorption is the aggregate's, and so known before the mix is cast."""
    beside = any(other.meaning in ("recycled_aggregate", "particle_density") for other in drafts)
    return beside or draft.header.says("aggregate")


def _is_clerical(header: Header) -> bool:
    """Whether it holds clients, prices or the places of specimens on a rig. Neither is a cause or a mix's name."""
    is_apparatus = header.says("apparatus") and header.says_only("apparatus", "label") and not header.unit
    return is_apparatus or header.says("confidential")


def _is_office_record(header: Header) -> bool:
    """Such as a job or a ticket number. CO₂ in percent is that of a curing chamber."""
    return header.says("office") and header.says_only("office", "label") and kind_of(header.unit) != "share"


def _usual_role(draft: Draft, drafts: Sequence[Draft]) -> Role:
    header = draft.header
    if draft.group == "result":
        return "result"
    if draft.is_empty or header.says("unused") or header.says_only("unused_alone"):
        return "ignored"
    if draft.meaning == "absorption" and not _of_aggregate(draft, drafts):
        draft.assume("is taken for a result measured on the concrete. If it is the aggregate's, make it an input.")
        return "result"
    if draft.known:
        return "input"
    if header.says_only("study", "label") and header.says("study") and not header.says("mix"):
        # A "Ref." that differs on every row is the mix's own reference.
        if "ref" in header.stem and _distinct(draft) == len(draft.kinds) > 2:
            return "label"
        return "study"
    numbered = any(char.isdigit() for char in header.stem) and header.says_only("specimen", "mean", "spread")
    if (numbered or header.says_only("mean", "spread")) and not draft.category:
        return "result"
    if (header.says_only("label") and not header.unit) or draft.name.startswith("#"):
        return "label"
    if draft.count(Kind.DATE) > draft.count(Kind.NUMBER, Kind.WORD):
        return "ignored"
    if _is_clerical(header):
        return "ignored"
    if draft.category and _names_mixes(draft, drafts) and not header.says("curing"):
        return "label"
    if _is_office_record(header):
        return "ignored"
    if draft.category:
        return "result" if header.says_only("verdict") else "input"
    if _counts_rows(draft):
        return "label"
    if _holds_day_numbers(draft) and any(other.known for other in drafts):
        draft.assume("looks like dates that have lost their format, so it is not used.")
        return "ignored"
    if not draft.table.columns[draft.index].parts:
        draft.assume("has no header, so it is not used.")
        return "ignored"
    return "input" if draft.count(Kind.NUMBER) else "ignored"


def _rank(draft: Draft) -> tuple[object, ...]:
    """Chloride results before strength, a mean before its specimens, 28 days before other ages, then the fullest."""
    assert draft.known
    direct = draft.known.chloride and "resistivity" not in draft.known.key
    filled = draft.count(Kind.NUMBER)
    corrected = "corrected" in draft.header.stem.split()
    standard = draft.header.age == 28 and 2 * filled > len(draft.kinds)
    return filled > 0, draft.known.chloride, direct, draft.header.says("mean"), corrected, standard, filled


def _only(role: Role, drafts: Sequence[Draft]) -> Draft | None:
    chosen = [draft for draft in drafts if draft.choice.role == role]
    if len(chosen) > 1:
        raise InputError(f"“{chosen[0].name}” and “{chosen[1].name}” cannot both be the {role} column.")
    return chosen[0] if chosen else None


def _narrow_inputs(drafts: Sequence[Draft], named_inputs: Sequence[int]) -> None:
    """Take out the columns that only restate the result, and those that the user's choice of inputs leaves out."""
    target = next((draft for draft in drafts if draft.role == "target"), None)
    inputs = [draft for draft in drafts if draft.role == "input"]
    leaks = [draft for draft in inputs if target and restates(draft, target, drafts)]
    # To name a column that is an input anyway can only mean that the others are not wanted.
    selecting = any(drafts[i] not in leaks and _usual_role(drafts[i], drafts) == "input" for i in named_inputs)
    for draft in inputs:
        if draft.choice.role:
            continue
        if target and draft in leaks:
            draft.role = "result"
            draft.assume(
                f"follows “{target.name}” as a second measurement would, so it is taken for a result. "
                "If it is known before the test, make it an input."
            )
        elif selecting:
            draft.role = "ignored"


def settle_roles(drafts: Sequence[Draft], named_inputs: Sequence[int] = ()) -> None:
    for draft in drafts:
        draft.role = draft.choice.role or _usual_role(draft, drafts)
    if not _only("target", drafts):
        results = [draft for draft in drafts if draft.choice.role is None and draft.known and not draft.category]
        results = [d for d in results if d.known and (d.known.chloride or d.meaning == "compressive_strength")]
        # The new age column belongs to the stacked result, and to no other.
        stacked = [draft for draft in drafts if draft.name in draft.table.stacked_headers[1:] and not draft.choice.role]
        if stacked:
            stacked[0].role = "target"
        elif results:
            target = max(results, key=_rank)
            target.role = "target"
            for draft in results:
                if draft.known and draft.known.chloride and not _rank(target)[1]:
                    draft.assume(f"holds no results, so “{target.name}” is predicted instead.")
    _narrow_inputs(drafts, named_inputs)
    studies = [draft for draft in drafts if draft.role == "study"]
    study = _only("study", drafts) or next(iter(studies), None)
    for draft in studies:
        draft.role = "study" if draft is study else "label"
    for draft in drafts:
        numbers_only = draft.count(Kind.NUMBER, Kind.BLANK) == len(draft.kinds)
        if draft.role == "study" or (draft.role == "label" and not (numbers_only and _typed_as_numbers(draft))):
            draft.category = True


def _typed_as_numbers(draft: Draft) -> bool:
    return bool((draft.table.columns[draft.index].codes < 0).all())
