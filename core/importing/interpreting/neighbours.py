"""Meanings that a header leaves open or gets wrong, and that the values and the other columns settle."""

import re
from collections.abc import Sequence

import numpy as np

from core.concrete.meanings import STRENGTH, meanings
from core.concrete.units import convert, factor, kind_of
from core.data.measured import looks_measured
from core.importing.doubts import Doubt
from core.importing.headers import are_test_ages
from core.importing.interpreting.bookkeeping import recipe_groups
from core.importing.interpreting.column_units import cell_unit, in_range
from core.importing.interpreting.draft import Draft
from core.importing.lexicon import Kind

# EN 197-1's strength classes.
_CEMENT_CLASS = re.compile(r"[345]2[.,]5 ?[nrl]?", re.IGNORECASE)
_SAND_GRADING = re.compile(r"(?<![\d.,])0 ?[-–/] ?[1-5](?!\d)")
_MOST_COARSE = 1400.0
"""In kg/m³. In any unit, coarse aggregate is up to about twice the sand, and all the aggregate more than that."""
_LEAST_BULK = 100.0
_LEAST_CHARGE = 200.0
_MOST_LEVELS = 6
_CEMENT_MASSES = (120.0, 650.0)
"""The usual ones, in kg/m³."""
_LEAST_BINDER = 200.0
_MOST_CHLORIDE = 50.0
"""In kg/m³ or in percent."""


def settle_by_neighbours(drafts: Sequence[Draft]) -> None:
    """Of a table that is about concrete. What the user or a model has settled is left alone."""
    open_ones = [draft for draft in drafts if draft.choice.meaning is None and not draft.header.says("unused")]
    for draft in open_ones:
        if draft.meaning in (None, "other_result", STRENGTH) and _holds_cement_classes(draft):
            draft.meaning = "cement_strength"
        elif draft.meaning is None and draft.count(Kind.NUMBER) > draft.count(Kind.WORD):
            draft.meaning = _hinted(draft, drafts) or _result_by_unit(draft, drafts) or _time(draft, drafts)
    for draft in open_ones:
        if draft.meaning == "density" and draft.header.is_symbol:
            _settle_density(draft, drafts)
    _settle_aggregates(drafts)
    _settle_profile_fit(open_ones, drafts)
    _settle_unnamed_cement(open_ones, drafts)


def _settle_profile_fit(open_ones: Sequence[Draft], drafts: Sequence[Draft]) -> None:
    """Cs, Ci and R² come out of the same test as the coefficient beside them."""
    if not any(draft.known and kind_of(draft.known.unit) == "coefficient" for draft in drafts):
        return
    for draft in open_ones:
        header = draft.header
        is_named = header.says("profile_fit") and header.says_only("profile_fit", "profile_basis", "fitted", "filler")
        is_content = header.unit is None or kind_of(header.unit) in ("share", "mass")
        if draft.meaning is None and is_named and is_content and draft.likely_size < _MOST_CHLORIDE:
            draft.meaning = "other_result"


def _settle_unnamed_cement(open_ones: Sequence[Draft], drafts: Sequence[Draft]) -> None:
    """Beside additions and water but no cement, a mass of a cement's size may be one, under its trade name."""
    additions = [draft for draft in drafts if draft.group == "binder"]
    if not additions or not _having(drafts, "water") or _having(drafts, "cement") or _having(drafts, "binder"):
        return
    cement = next((draft for draft in open_ones if _may_be_cement(draft, drafts)), None)
    if cement is None:
        return
    added = np.nansum([draft.likely_values for draft in additions], axis=0)
    # An alkali-activated concrete has no cement, and its additions are binder enough.
    if (added[cement.likely_values > 0] >= _LEAST_BINDER).all():
        cement.ask(Doubt.MEANING, ["", "cement"])
        return
    cement.meaning = "cement"
    cement.assume("is taken for the cement, by its size and because no other column gives one.")
    cement.ask(Doubt.MEANING, ["cement", "binder", ""])


def _may_be_cement(draft: Draft, drafts: Sequence[Draft]) -> bool:
    if draft.meaning or draft.choice.role not in (None, "input") or draft.count(Kind.WORD) > draft.count(Kind.NUMBER):
        return False
    unit = draft.header.unit or cell_unit(draft)
    if unit is None:
        is_in_recipe = any(other.known and other.known.is_ingredient for other in drafts[draft.index :])
        if not is_in_recipe or draft.header.says("property") or draft.header.says("label"):
            return False
    elif kind_of(unit) not in ("mass", "batch"):
        return False
    mass = draft.likely_size * (factor(unit or "kg/m3", "kg/m3") or 1)
    return _CEMENT_MASSES[0] <= mass <= _CEMENT_MASSES[1]


def _having(drafts: Sequence[Draft], meaning: str) -> list[Draft]:
    return [draft for draft in drafts if draft.meaning == meaning]


def _holds_cement_classes(draft: Draft) -> bool:
    cells = draft.table.columns[draft.index]
    rows = np.flatnonzero(np.isin(draft.kinds, (Kind.NUMBER, Kind.WORD)))
    return len(rows) > 2 and all(
        _CEMENT_CLASS.fullmatch(draft.table.lexicon.text(cells.codes[row], cells.numbers[row]).strip()) for row in rows
    )


def _hinted(draft: Draft, drafts: Sequence[Draft]) -> str | None:
    """ "Basalt fibre" is a fibre, and "fcu of cubes" a strength, if their values are such as those have."""
    known = meanings().get(draft.header.hint or "")
    if known is None:
        return None
    unit = draft.header.unit or cell_unit(draft)
    if not known.is_amount:
        return known.key if draft.likely_size >= known.plausible[0] or kind_of(known.unit) == "coefficient" else None
    may_be_several = known.group == "aggregate" or known.key == "fibre" or draft.header.says("cement_kind")
    if _having(drafts, known.key) and not may_be_several:
        return None
    if kind_of(unit) == "share":
        return known.key if known.optional else None
    beside_masses = any(other.known and other.known.is_amount and other.likely_size > _LEAST_BULK for other in drafts)
    is_enough = known.optional or draft.likely_size > _LEAST_BULK
    is_plausible = not draft.likely_size or in_range(known.key, draft.likely_size)
    return known.key if beside_masses and is_enough and is_plausible else None


def _result_by_unit(draft: Draft, drafts: Sequence[Draft]) -> str | None:
    """In any language, hundreds of C are a charge, and scattered tens of MPa are likely the compressive strength."""
    unit = draft.header.unit or cell_unit(draft)
    is_scattered = len(np.unique(draft.sizes)) > max(_MOST_LEVELS, len(draft.sizes) ** 0.5)
    if not is_scattered or draft.header.names_ingredient:
        return None
    if unit == "C" and np.quantile(draft.sizes, 0.75) > _LEAST_CHARGE and not _having(drafts, "charge_passed"):
        key = "charge_passed"
    elif kind_of(unit) == "stress" and 10 <= draft.likely_size * (factor(unit, "MPa") or 0) <= 200:
        key = STRENGTH
    else:
        return None
    if any(other.meaning == key and other.header.candidates for other in drafts):
        return None
    draft.assume(f"is taken for {meanings()[key].label.lower()}, by its unit and its values.")
    return key


def _time(draft: Draft, drafts: Sequence[Draft]) -> str | None:
    """Days in salt are the exposure. In a table that gives no age, a column of 7, 28 and 90 is the age."""
    header = draft.header
    unit = header.unit or cell_unit(draft)
    is_long_time = kind_of(unit) == "time" and unit not in ("h", "min")
    if is_long_time and not _having(drafts, "exposure"):
        if header.says("exposed"):
            return "exposure"
        if _having(drafts, "diffusion_coefficient") and not header.says("curing"):
            draft.assume("is taken for the time of exposure to chloride.")
            draft.ask(Doubt.MEANING, ["exposure", *([] if _having(drafts, "age") else ["age"]), ""])
            return "exposure"
    has_age = any(other.meaning == "age" or (other.group == "result" and other.header.age) for other in drafts)
    if has_age or header.names_ingredient or header.says("exposed") or not (is_long_time or unit is None):
        return None
    days = convert(draft.values, unit or "d", "d")
    if days is None or not are_test_ages(days.tolist()) or (unit is None and not np.ptp(days)):
        return None
    draft.assume("holds the usual test ages, so it is taken for the age.")
    return "age"


def _settle_density(draft: Draft, drafts: Sequence[Draft]) -> None:
    """A bare "Density" or "D" beside recycled aggregate and its absorption is that aggregate's."""
    if not _having(drafts, "recycled_aggregate") or _having(drafts, "particle_density"):
        return
    recipes = recipe_groups([other for other in drafts if other.meaning != "absorption"])
    rows = draft.values > 0
    # One aggregate serves several mixes, whereas each concrete has a density of its own.
    recurs = recipes is not None and rows.any() and not looks_measured(draft.values[rows], recipes[rows])
    if not _having(drafts, "absorption") and not recurs:
        return
    if _having(drafts, "absorption") and recurs:
        draft.meaning = "particle_density"
        draft.assume("is taken for the aggregate's particle density, not for the concrete's density.")
    else:
        draft.ask(Doubt.ROLE, ["result", "input"])


def _settle_aggregates(drafts: Sequence[Draft]) -> None:
    """A bare "Aggregate" is all of it only where it stands alone, or is large enough to hold the others."""
    totals = _having(drafts, "total_aggregate")
    bare = [draft for draft in totals if draft.choice.meaning is None and not draft.header.says("summary")]
    sand = sum(draft.likely_size for draft in _having(drafts, "fine_aggregate"))
    coarse = sum(draft.likely_size for draft in _having(drafts, "coarse_aggregate"))
    for draft in bare:
        size = draft.likely_size
        if not size or draft.header.spelt_out or kind_of(draft.header.unit) == "share":
            continue
        if _SAND_GRADING.search(draft.name):
            draft.meaning = "fine_aggregate"
        elif len(bare) > 1 and re.search(r"\d", draft.header.stem):
            draft.meaning = "coarse_aggregate"
        elif coarse and size < 0.9 * (sand + coarse):
            draft.meaning = "coarse_aggregate" if sand else "fine_aggregate"
        elif sand and not coarse:
            _settle_beside_sand(draft, size, sand)


def _settle_beside_sand(draft: Draft, size: float, sand: float) -> None:
    if size <= _MOST_COARSE or size < 1.7 * sand:
        draft.meaning = "coarse_aggregate"
    elif size < 2.1 * sand:
        draft.ask(Doubt.MEANING, ["total_aggregate", "coarse_aggregate"])
