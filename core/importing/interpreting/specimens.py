"""Unknown columns of numbers that may have been measured after casting, which a planned mix cannot have."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Ints
from core.concrete.columns import Role
from core.concrete.units import kind_of
from core.data.grouping import row_groups
from core.data.measured import looks_measured
from core.importing.interpreting.bookkeeping import recipe_groups, settles
from core.importing.interpreting.column_units import cell_unit
from core.importing.interpreting.draft import Draft

_FEWEST_ROWS = 5
_NOMINAL_SCATTER = 0.03
"""The coefficient of variation below which values are one nominal size as measured, and no series of doses."""
_SPECIMEN_SCATTER = 0.1
_CHOSEN_KINDS = ("time", "temperature", "dose", "volume", "concentration")


def possible_roles(inputs: Sequence[Draft], drafts: Sequence[Draft]) -> dict[Draft, list[Role]]:
    """For each input, the likeliest first. Their values need not be settled yet."""
    found: dict[Draft, list[Role]] = {draft: ["input"] for draft in inputs}
    unknown = [draft for draft in inputs if not draft.known and not draft.category]
    known = [draft.cell_groups.astype(float) for draft in inputs if draft.known]
    if unknown and known and (recipes := recipe_groups(drafts)) is not None:
        tests = row_groups(known)
        found |= {draft: _roles_of(draft, drafts, recipes, tests) for draft in unknown}
    return found


def _roles_of(draft: Draft, drafts: Sequence[Draft], recipes: Ints, tests: Ints) -> list[Role]:
    """The rows of one of the `tests` agree in every recognised input."""
    header = draft.header
    kind = kind_of(header.unit or cell_unit(draft))
    rows = np.isfinite(draft.likely_values)
    if rows.sum() < _FEWEST_ROWS:
        return ["input"]
    values = draft.likely_values[rows]
    if kind in _CHOSEN_KINDS or header.names_ingredient or header.says("curing") or _goes_with_study(draft, drafts):
        return ["input"]
    is_measured = looks_measured(values, recipes[rows])
    # With no unit it may be an aggregate's mass, which varies nearly as little.
    most_scatter = _NOMINAL_SCATTER if kind else _NOMINAL_SCATTER / 2
    is_nominal = len(np.unique(values)) > 2 and values.min() > 0 and values.std() < most_scatter * values.mean()
    if header.says("of_specimen") and (is_measured or is_nominal):
        return ["result"]
    # An ingredient's mass is adjusted a little from mix to mix, but none comes near a concrete's density.
    if kind == "mass" and header.unit in ("kg/m3", "lb/yd3") and values.mean() < 1900:
        return ["input"]
    if kind in ("share", "batch", None) and _stands_among_ingredients(draft, drafts):
        return ["input"]
    if is_nominal or (is_measured and _differs_by_specimen(draft, tests)):
        return ["result", "input"]
    if not is_measured or " / " in header.stem or (header.says("property") and kind != "length"):
        return ["input"]
    return ["result", "input"] if kind == "stress" else ["input", "result"]


def _stands_among_ingredients(draft: Draft, drafts: Sequence[Draft]) -> bool:
    """Whether it lies between two of them, or just after them with the size of an aggregate that the table lacks."""
    places = [other.index for other in drafts if other.known and other.known.is_ingredient]
    if not places or draft.index < min(places):
        return False
    lacking = {"fine_aggregate", "coarse_aggregate"} - {other.meaning for other in drafts}
    may_be_aggregate = draft.header.unit in (None, "kg", "lb") and 300 < draft.likely_size < 2000
    return draft.index <= max(places) + (len(lacking) if may_be_aggregate else 0)


def _goes_with_study(draft: Draft, drafts: Sequence[Draft]) -> bool:
    """Whether each laboratory has one value, as of its cement's fineness."""
    studies = [other.cell_groups for other in drafts if other.role == "study"]
    return bool(studies) and 2 * (studies[0].max() + 1) <= len(draft.values) and settles(studies[0], draft.cell_groups)


def _differs_by_specimen(draft: Draft, tests: Ints) -> bool:
    """Whether it differs, a little, between the specimens of most tests."""
    rows = draft.likely_values > 0
    tests = np.unique(tests[rows], return_inverse=True)[1]
    logarithms = np.log(draft.likely_values[rows])
    specimens = np.bincount(tests)
    within = (logarithms - (np.bincount(tests, logarithms) / specimens)[tests])[specimens[tests] > 1]
    return len(within) >= _FEWEST_ROWS and (np.abs(within) > 1e-9).mean() > 0.7 and within.std() < _SPECIMEN_SCATTER
