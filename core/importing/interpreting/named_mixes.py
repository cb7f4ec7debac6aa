"""What follows from a mix's name standing on several rows: its blanks are filled, and its recipes must agree."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Flags, Ints
from core.data.grouping import UNNAMED, first_rows, is_recipe
from core.importing.cells import Problem
from core.importing.finding.grid import line_name
from core.importing.interpreting.draft import Draft
from core.importing.lexicon import Kind
from core.importing.mix_names import mix_names, name_codes, name_columns, plainly_differs


def _recipe(drafts: Sequence[Draft]) -> list[Draft]:
    return [draft for draft in drafts if draft.role == "input" and is_recipe(draft.finish().spec)]


def fill_from_same_mix(drafts: Sequence[Draft]) -> None:
    """A blank in a recipe takes the value on another row of that name, if the rows agree in all that they give."""
    recipe = _recipe(drafts)
    if not any(draft.count(Kind.BLANK) for draft in recipe):
        return
    columns = [draft.finish() for draft in drafts]
    for label in name_columns(columns):
        is_headed_mix = drafts[columns.index(label)].header.says("mix")
        names = name_codes(label, columns)
        # A name that comes back in another block with another recipe still holds within its own run of rows.
        runs = np.where(names == UNNAMED, UNNAMED, np.cumsum(np.diff(names, prepend=UNNAMED) != 0))
        if is_headed_mix or (label.spec.is_category and _agreeing(names, recipe)[names != UNNAMED].all()):
            _fill(names, recipe)
            _fill(runs, recipe)


def _donors(names: Ints, draft: Draft) -> Ints:
    """For each row, the first row of its name that is not blank in this column, or else a blank one."""
    order = np.argsort(draft.kinds == Kind.BLANK, kind="stable")
    donors = np.empty_like(order)
    donors[order] = order[first_rows(names[order])]
    return donors


def _agreeing(names: Ints, recipe: Sequence[Draft]) -> Flags:
    """The named rows whose name has only one value in each column."""
    differs = np.zeros(len(names), dtype=bool)
    for draft in recipe:
        amounts = np.where(draft.kinds == Kind.NONE, 0, draft.values)
        differs |= np.abs(amounts - amounts[_donors(names, draft)]) > 0
    return (names != UNNAMED) & ~np.isin(names, names[differs])


def _fill(names: Ints, recipe: Sequence[Draft]) -> None:
    agreeing = _agreeing(names, recipe)
    for draft in recipe:
        donors = _donors(names, draft)
        rows = agreeing & (draft.kinds == Kind.BLANK) & np.isfinite(draft.values[donors])
        # A single row with no cement or water is more likely to be unfinished than to be a way of writing.
        if draft.known and draft.known.essential and rows.sum() < 2:
            continue
        for array in (draft.values, draft.entries, draft.unreadable):
            array[rows] = array[donors[rows]]
        draft.report("changed", rows, "a blank takes the value on another row of the same mix.")


def check_names(drafts: Sequence[Draft], explained: Flags) -> list[Problem]:
    """A problem for each name that stands for two recipes. `explained` rows have had their fault named already."""
    recipe = _recipe(drafts)
    if not recipe:
        return []
    table = recipe[0].table
    specs = [draft.finish().spec for draft in recipe]
    X = np.column_stack([draft.values for draft in recipe])
    problems = {}
    for codes in mix_names([draft.finish() for draft in drafts]):
        names = np.where(explained, UNNAMED, codes)
        firsts = first_rows(names)
        differs = plainly_differs(X, X[firsts], specs) & (names != UNNAMED)[:, None]
        rows = np.flatnonzero(differs.any(axis=1))
        for row in rows[np.unique(names[rows], return_index=True)[1]].tolist():
            first = int(firsts[row])
            draft = recipe[int(differs[row].argmax())]
            column = draft.finish()
            places = [line_name(int(table.lines[each]), table.turned) for each in (first, row)]
            message = (
                f"{places[0]} and {places[1].lower()} have the same mix name but different recipes: {draft.name} is "
                f"{column.text(first)} in one and {column.text(row)} in the other. They are tested as one mix."
            )
            problems[row] = table.problem("doubt", [first, row], draft.index, message)
    return list(problems.values())
