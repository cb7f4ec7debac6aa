"""Give each column its meaning and unit, from its header, its values and its neighbours."""

from collections.abc import Sequence

import numpy as np

from core.concrete.meanings import meanings
from core.concrete.units import convertible, factor, kind_of, pretty
from core.data.draft import Draft
from core.data.lexicon import Kind

# The smallest mass of cement, water or aggregate that is taken for a cubic metre's, and not for a share or a batch.
_SMALLEST_MASS = 100.0
_LARGEST_MPA = 300.0


def cell_unit(draft: Draft) -> str | None:
    """The unit that most of a column's cells carry, if a fair part of them carry one."""
    units = draft.entries["unit"][(draft.kinds == Kind.NUMBER) & (draft.entries["value"] != 0)]
    if not len(units):
        units = draft.entries["unit"][draft.kinds == Kind.NUMBER]
    if not len(units) or 2 * np.count_nonzero(units) < len(units):
        return None
    return draft.table.lexicon.units[int(np.bincount(units[units > 0]).argmax())]


def _holds_text(draft: Draft) -> bool:
    numbers, words = draft.count(Kind.NUMBER), draft.count(Kind.WORD)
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
        chosen = "fine_aggregate" if "fly_ash" in taken or beside_coarse or typical > 550 else "fly_ash"
    else:
        fits = [key for key in keys if not typical or _in_range(key, typical)]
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


def _in_range(key: str, value: float) -> bool:
    low, high = meanings()[key].plausible or (0, np.inf)
    return low <= value <= high or (key == "chloride_coefficient" and value < 1e-6)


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
    for draft in open_ones:
        header = draft.header
        # Beside "Age", or in hours, "Time" and "Curing time" are something else.
        other_time = draft.meaning == "age" and not header.spelt_out and (has_age or header.unit in ("h", "min"))
        scatter = draft.group == "result" and header.says("spread") and not header.says("mean")
        only_an_age = not draft.meaning and header.age and header.stem == f"{header.age:g} d"
        if other_time or (header.says("unused") and draft.group != "condition"):
            draft.meaning = None
        elif scatter or only_an_age:
            draft.meaning = "other_result"
    for draft in drafts:
        draft.category = _holds_text(draft) if draft.choice.category is None else draft.choice.category
        numbers_expected = draft.known and not draft.known.category and draft.group not in ("property", "result")
        if draft.category and numbers_expected and draft.choice.meaning is None:
            draft.meaning = "cement_type" if draft.meaning == "cement" else None


def stated_unit(draft: Draft) -> str | None:
    """The unit that the user, the header or the cells give."""
    if draft.choice.unit is not None:
        return draft.choice.unit or None
    unit, known = draft.header.unit or cell_unit(draft), draft.known
    if unit == "C" and (draft.meaning == "temperature" or not known):
        return "degC" if known else None
    if unit == "l/m3" and draft.meaning == "water":
        return "kg/m3"
    if known and not draft.header.unit and kind_of(unit) == "time" and draft.group == "condition":
        return "d"
    return unit


def _share_unit(draft: Draft) -> str:
    return "fraction" if len(draft.sizes) and draft.sizes.max() <= 1 and draft.group != "admixture" else "%"


def _amount_unit(draft: Draft, drafts: Sequence[Draft]) -> str | None:
    """The unit of an ingredient whose header gives none."""
    assert draft.known
    amounts = [other for other in drafts if other.known and other.known.is_amount and not other.category]
    bulk = [other for other in amounts if other.known and not other.known.optional]
    stated = [other.header.unit for other in bulk if kind_of(other.header.unit) == "mass"]
    mass = next(filter(None, stated), "kg/m3")
    has_masses = any(other.typical >= _SMALLEST_MASS and other.meaning == "cement" for other in bulk)
    has_masses |= any(other.group == "binder" and kind_of(other.header.unit) == "mass" for other in amounts)
    largest = draft.sizes.max(initial=0)
    if draft.header.share:
        return _share_unit(draft)
    beside_masses = any(other.typical > 2 * _SMALLEST_MASS for other in amounts)
    if not draft.known.optional and (draft.typical > _SMALLEST_MASS or not largest or beside_masses):
        if mass != "kg/m3":
            draft.assume(f"has no unit, and is taken to be in {pretty(mass)} like its neighbours.")
        elif not stated and any(other.meaning == "water" and other.typical > 260 for other in bulk):
            draft.assume("has no unit, and is taken to be in kg/m³, though the water would suit lb/yd³.")
        return mass
    binders = [other.values for other in amounts if other.group == "binder"]
    if draft.group == "binder" and len(binders) > 1 and len(draft.values):
        total = np.nansum(binders, axis=0)
        for whole, unit in ((100, "%"), (1, "fraction")):
            if np.isclose(total, whole, rtol=0.015).mean() > 0.8:
                return unit
    if not draft.known.optional:
        return None
    if largest > 100 or (has_masses and not largest):
        return mass
    unit = mass if has_masses and (largest > 1 or draft.group == "admixture") else _share_unit(draft)
    if largest and (unit != mass or stated):
        draft.assume(f"has no unit, and is taken to be {'a fraction' if unit == 'fraction' else f'in {pretty(unit)}'}.")
    return unit


def _usual_unit(draft: Draft, drafts: Sequence[Draft]) -> str | None:
    known, unit = draft.known, draft.usual_unit
    if known and known.is_amount and kind_of(unit) == "share" and not draft.header.share:
        # A model trained on shares may be given a sheet of masses under the same bare names.
        cement = [other for other in drafts if other.meaning == "cement" and kind_of(other.usual_unit) != "mass"]
        if draft.sizes.max(initial=0) > 100 or any(other.typical > _SMALLEST_MASS for other in cement):
            unit = None
    if unit or not known:
        return unit
    if known.is_amount:
        return _amount_unit(draft, drafts)
    if kind_of(known.unit) == "coefficient" and draft.typical:
        unit = "m2/s" if draft.typical < 1e-9 else "cm2/s" if draft.typical < 5e-7 else known.unit
        unit = "mm2/s" if 5e-7 <= draft.typical < 1e-3 else unit
        if unit != "m2/s":
            draft.assume(f"has no unit, and is taken to be in {pretty(unit)}.")
        return unit
    if known.unit == "MPa" and draft.typical > _LARGEST_MPA:
        draft.assume("has no unit, and is taken to be in psi.")
        return "psi"
    if draft.group == "ratio":
        return "%" if draft.typical > 5 else None
    if known.plausible and draft.typical and not _in_range(known.key, draft.typical):
        return None
    return known.unit or None


def settle_units(drafts: Sequence[Draft]) -> None:
    for draft in drafts:
        if draft.category or draft.choice.unit is not None:
            continue
        if draft.unit is None:
            draft.unit = _usual_unit(draft, drafts)
        elif draft.unit == "kg" and draft.known and draft.known.is_amount:
            if any(other.group in ("binder", "aggregate") and other.typical > 2 * _SMALLEST_MASS for other in drafts):
                draft.unit = "kg/m3"
        elif draft.unit == "m2/s" and draft.typical > 1e-3:
            draft.unit = "1e-12 m2/s"
            draft.assume("is far too large for m²/s, and is taken to be in ×10⁻¹² m²/s.")
        elif draft.unit == "%" and not draft.entries["unit"].any() and len(draft.sizes):
            # No mix has under 1% of fly ash or slag, or a w/b under 1%, on every row.
            small = draft.meaning in ("cement", "fly_ash", "slag", "water_binder_ratio", "water_cement_ratio")
            if small and draft.sizes.max() <= 1 and draft.usual_unit != "%":
                draft.unit = "fraction"
                draft.assume("is headed as a percentage, but has no value over 1, so it is taken for a fraction.")


def plausible_range(draft: Draft) -> tuple[float, float] | None:
    """The values other than zero that concrete gives, in the column's own unit."""
    known = draft.known
    if not known or not known.plausible:
        return None
    if known.is_amount and kind_of(draft.unit) == "share":
        return 0.0, 100 * (factor("%", draft.unit) or 1) * (1 if known.optional or draft.group == "binder" else 10)
    unit = draft.unit or known.unit
    by = factor(unit, known.unit) if convertible(unit, known.unit) else None
    return (known.plausible[0] / by, known.plausible[1] / by) if by else None
