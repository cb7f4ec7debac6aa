"""Decide what each column is for."""

from collections.abc import Sequence

import numpy as np

from core.common.errors import InputError
from core.concrete.columns import Role
from core.concrete.units import kind_of
from core.data.measured import looks_measured
from core.importing.doubts import Doubt
from core.importing.finding.named_sections import SECTION_HEADERS
from core.importing.headers import Header
from core.importing.interpreting import leaks, specimens
from core.importing.interpreting.bookkeeping import (
    cites_places,
    has_name_for_each_recipe,
    holds_tickets,
    is_mix_reference,
    recipe_groups,
    repeats_study,
    settles,
)
from core.importing.interpreting.draft import Draft
from core.importing.interpreting.targets import choose_target
from core.importing.lexicon import Kind

_MOST_CATEGORIES = 30
# Outside the first column, a few names that go with the recipes may well be those of materials.
_FEWEST_LATER_NAMES = 8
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
    return names >= (_FEWEST_LATER_NAMES if draft.index else 3) and has_name_for_each_recipe(draft, drafts)


def _names_people(draft: Draft) -> bool:
    """Such as "Tech" or "Checked by". An OP that holds plain numbers may be an ingredient."""
    header = draft.header
    is_named = header.says("person") and header.says_only("person", "label", "study", "tested", "cast")
    return is_named and (draft.category or header.says("label"))


def _absorption_role(draft: Draft, drafts: Sequence[Draft]) -> Role:
    """The aggregate's absorption is known before casting, and recurs from mix to mix. The concrete's does neither."""
    if draft.header.says("aggregate"):
        return "input"
    recipes = recipe_groups(drafts)
    rows = np.isfinite(draft.values)
    is_measured = recipes is not None and looks_measured(draft.values[rows], recipes[rows])
    if any(other.meaning in ("recycled_aggregate", "particle_density") for other in drafts):
        if is_measured and not any(other.meaning == "particle_density" for other in drafts):
            draft.ask(Doubt.ROLE, ["input", "result"])
        return "input"
    draft.assume("is taken for a result measured on the concrete. If it is the aggregate's, make it an input.")
    if not is_measured and 0 < 2 * len(np.unique(draft.sizes)) <= len(draft.sizes):
        draft.ask(Doubt.ROLE, ["result", "input"])
    return "result"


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
    if draft.is_empty or header.says("unused") or header.says_only("unused_alone") or _names_people(draft):
        return "ignored"
    if draft.meaning == "absorption":
        return _absorption_role(draft, drafts)
    if draft.known:
        return "input"
    if header.says("mix") and header.says_only("reference", "label") and not header.unit:
        return "label"
    if header.says_only("study", "label") and header.says("study") and not header.says("mix"):
        return "label" if is_mix_reference(draft, drafts) else "study"
    numbered = any(char.isdigit() for char in header.stem) and header.says_only("specimen", "mean", "spread")
    if (numbered or header.says_only("mean", "spread")) and not draft.category:
        return "result"
    if (header.says_only("label") and not header.unit) or draft.name.startswith("#"):
        return "label"
    if draft.count(Kind.DATE) > draft.count(Kind.NUMBER, Kind.WORD):
        return "ignored"
    if header.says_only("place_in_source", "label") and not header.unit:
        return "ignored"
    if _is_clerical(header) or (draft.category and cites_places(draft)):
        return "ignored"
    if draft.category and _names_mixes(draft, drafts) and not header.says("curing"):
        return "label"
    if _is_office_record(header):
        return "ignored"
    if draft.category:
        return "result" if header.says_only("verdict") else "input"
    if header.says("fitted") and not header.names_ingredient:
        return "result"
    if _counts_rows(draft):
        return "label"
    if _holds_day_numbers(draft) and any(other.known for other in drafts):
        draft.assume("looks like dates that have lost their format, so it is not used.")
        return "ignored"
    if holds_tickets(draft) and any(other.known for other in drafts):
        draft.assume("looks like serial numbers, so it is not used.")
        return "ignored"
    if not draft.table.columns[draft.index].parts:
        draft.assume("has no header, so it is not used.")
        return "ignored"
    return "input" if draft.count(Kind.NUMBER) else "ignored"


def _only(role: Role, drafts: Sequence[Draft]) -> Draft | None:
    chosen = [draft for draft in drafts if draft.choice.role == role]
    if len(chosen) > 1:
        raise InputError(f"“{chosen[0].name}” and “{chosen[1].name}” cannot both be the {role} column.")
    return chosen[0] if chosen else None


def _measured_later(inputs: Sequence[Draft], drafts: Sequence[Draft]) -> dict[Draft, list[Role]]:
    """The roles that each input may have, given that it may restate the result or be measured on the specimen."""
    target = next((draft for draft in drafts if draft.role == "target"), None)
    if target is None:
        return {draft: ["input"] for draft in inputs}
    found = specimens.possible_roles(inputs, drafts)
    for draft, by_result in leaks.possible_roles(inputs, target, drafts).items():
        if by_result[0] == "result" and found[draft] != ["result"]:
            found[draft] = by_result
            reason = f"follows “{target.name}” as a second measurement would"
        else:
            reason = "scatters as a measurement of the specimens would"
        if found[draft][0] == "result" and not draft.choice.role:
            draft.assume(f"{reason}, so it is taken for a result. If it is known before the test, make it an input.")
    return found


def _narrow_inputs(drafts: Sequence[Draft], named_inputs: Sequence[int]) -> None:
    """Take out the columns that only a test can give, and those that the user's choice of inputs leaves out."""
    roles = _measured_later([draft for draft in drafts if draft.role == "input"], drafts)
    # To name a column that is an input anyway can only mean that the others are not wanted.
    named = [drafts[index] for index in named_inputs]
    selecting = any(roles[draft][0] == "input" and _usual_role(draft, drafts) == "input" for draft in named)
    for draft, possible in roles.items():
        if draft.choice.role:
            continue
        if not selecting:
            draft.role = possible[0]
            draft.ask(Doubt.ROLE, possible)
        else:
            draft.role = "ignored" if possible[0] == "input" else "result"


def _settle_studies(drafts: Sequence[Draft]) -> None:
    """A table has one study column. Its other names, such as a paper's key, are no inputs."""
    studies = [draft for draft in drafts if draft.role == "study"]
    study = _only("study", drafts) or next(iter(studies), None)
    for draft in studies:
        draft.role = "study" if draft is study else "label"
    for draft in drafts:
        if study and draft.role == "input" and not (draft.known or draft.choice.role) and repeats_study(draft, study):
            draft.role = "ignored"
            draft.assume(f"says no more than “{study.name}” does, so it is not used.")


def _drop_idle_categories(drafts: Sequence[Draft]) -> None:
    """Nothing is learnt from a name for each mix, or from titles that say what another column says."""
    categories = [draft for draft in drafts if draft.role == "input" and draft.category]
    for draft in categories:
        if draft.choice.role:
            continue
        if _distinct(draft) >= _FEWEST_LATER_NAMES and has_name_for_each_recipe(draft, drafts):
            draft.role = "ignored"
            draft.assume("has another name for nearly every mix, so it is not used.")
        elif draft.name in SECTION_HEADERS:
            others = [other for other in categories if other is not draft and other.role == "input"]
            if _distinct(draft) == 1 or any(settles(other.cell_groups, draft.cell_groups) for other in others):
                draft.role = "ignored"


def settle_roles(drafts: Sequence[Draft], named_inputs: Sequence[int] = (), *, predicting: bool = False) -> None:
    for draft in drafts:
        draft.role = draft.choice.role or _usual_role(draft, drafts)
    if not _only("target", drafts):
        choose_target(drafts)
    _settle_studies(drafts)
    if not predicting:
        _drop_idle_categories(drafts)
    _narrow_inputs(drafts, named_inputs)
    for draft in drafts:
        numbers_only = draft.count(Kind.NUMBER, Kind.BLANK) == len(draft.kinds)
        if draft.role == "study" or (draft.role == "label" and not (numbers_only and _typed_as_numbers(draft))):
            draft.category = True


def _typed_as_numbers(draft: Draft) -> bool:
    return bool((draft.table.columns[draft.index].codes < 0).all())
