"""Columns that keep the books: tickets, keys and places in a paper. Their cells give them away, in any language."""

import re
from collections.abc import Sequence

import numpy as np

from core.common.records import Floats, Ints
from core.data.grouping import row_groups
from core.importing.interpreting.draft import Draft
from core.importing.lexicon import Kind
from core.importing.wording import listed, tokens

_ADDRESS = re.compile(r"https?://|www\.|\b10\.\d{4,}/|\.(?:pdf|xlsx?|csv|docx?|txt)$", re.IGNORECASE)
_FEWEST_NAMES = 3
_NEARLY_ALL = 0.8
_FEWEST_TICKETS = 6
_LEAST_TICKET = 1000
_YEARS = np.arange(1950, 2050)


def recipe_groups(drafts: Sequence[Draft]) -> Ints | None:
    """A code shared by the rows of one recognised recipe, or None if the table has none."""
    recipe = [draft for draft in drafts if draft.group not in ("condition", "result", None) and not draft.category]
    values = [draft.values for draft in recipe if draft.meaning != "air_content"]
    return row_groups(values) if values else None


def settles(first: Ints, second: Ints) -> bool:
    """Whether the rows that share a code in the first also share one in the second."""
    return len(np.unique(first)) == len(np.unique(first * (second.max() + 1) + second))


def cites_places(draft: Draft) -> bool:
    """Whether most of its cells are such as "Table 2", "Fig. 5", a DOI or a file's name."""
    codes = draft.table.columns[draft.index].codes
    texts = [draft.table.lexicon.texts[code] for code in np.unique(codes[draft.kinds == Kind.WORD])[:50].tolist()]
    cited = sum(bool(_ADDRESS.search(text)) or _is_place(tokens(text)) for text in texts)
    return 2 * cited > len(texts)


def _is_place(words: str) -> bool:
    found = listed("place_in_source").search(words)
    return found is not None and bool(re.match(r" (?:[a-z] )?\d", words[found.end() :]))


def repeats_study(draft: Draft, study: Draft) -> bool:
    """Whether it is one more name for each study, or its year. A material or a curing may go with the study too."""
    if draft.header.names_ingredient or draft.header.says("curing"):
        return False
    if not draft.category:
        are_years = len(draft.sizes) > 0 and bool(np.isin(draft.sizes, _YEARS).all())
        return are_years and settles(study.cell_groups, draft.cell_groups)
    if draft.header.says("property") and not draft.header.says_only("study", "label"):
        return False
    rows = (study.kinds != Kind.BLANK) & (draft.kinds != Kind.BLANK)
    own = draft.cell_groups[rows]
    studies = study.cell_groups[rows]
    return len(np.unique(own)) >= _FEWEST_NAMES and settles(own, studies) and settles(studies, own)


def names_recipes(draft: Draft, drafts: Sequence[Draft]) -> bool:
    """Whether each of its names goes with one recipe only, as a trial's reference does and a study's does not."""
    recipes = recipe_groups(drafts)
    named = draft.kinds != Kind.BLANK
    names = draft.cell_groups[named]
    count = len(np.unique(names))
    if recipes is None or count < _FEWEST_NAMES:
        return count == len(named) >= _FEWEST_NAMES
    # A slip in one recipe does not make the names those of studies.
    return len(np.unique(names * (recipes.max() + 1) + recipes[named])) <= 1.15 * count


def is_mix_reference(draft: Draft, drafts: Sequence[Draft]) -> bool:
    """A "Ref.", "Lab no." or "Trial no." that goes with one recipe is the mix's own. A trial's needs no third row."""
    header = draft.header
    if not header.may_refer_to_mix:
        return False
    recipes = recipe_groups(drafts)
    if header.says("trial") and recipes is not None and settles(draft.cell_groups, recipes):
        return True
    return names_recipes(draft, drafts)


def has_name_for_each_recipe(draft: Draft, drafts: Sequence[Draft]) -> bool:
    """Whether names and recipes pair off, but for a few, as when a mix is cast again under a new name."""
    recipes = recipe_groups(drafts)
    if recipes is None:
        return False
    named = draft.kinds != Kind.BLANK
    names = len(np.unique(draft.cell_groups[named]))
    pairs = len(np.unique(draft.cell_groups[named] * (recipes.max() + 1) + recipes[named]))
    count = len(np.unique(recipes))
    return min(names, count) >= _NEARLY_ALL * max(pairs, count - 1)


def holds_tickets(draft: Draft) -> bool:
    """Whether it holds long whole numbers that are close together, and are handed out in order or never recur."""
    numbers = draft.likely_values[np.isfinite(draft.values)]
    if draft.header.unit or draft.header.names_ingredient or draft.header.says("property") or not len(numbers):
        return False
    in_turn: Floats = numbers[np.r_[True, np.diff(numbers) != 0]]
    if len(in_turn) < _FEWEST_TICKETS or (numbers % 1).any() or numbers.min() < _LEAST_TICKET:
        return False
    if numbers.max() > 1.5 * numbers.min() or not (numbers % 5).any():
        return False
    rises = (np.diff(in_turn) > 0).mean() >= 0.9
    return bool(rises or (numbers.min() >= 10 * _LEAST_TICKET and len(np.unique(in_turn)) == len(in_turn)))
