"""Give each column its unit, from its header, its cells, its neighbours and its values."""

import re
from collections.abc import Sequence

import numpy as np

from core.concrete.meanings import STRENGTH, meanings
from core.concrete.units import convertible, factor, kind_of, pretty
from core.importing.doubts import Doubt
from core.importing.interpreting import likely_units
from core.importing.interpreting.draft import Draft
from core.importing.lexicon import Kind

# The smallest mass of cement, water or aggregate that is taken for a cubic metre's, and not for a share or a batch.
_SMALLEST_MASS = 100.0
_LARGEST_MPA = 300.0
# Few concretes reach it in ×10⁻¹² m²/s, but most do in mm²/yr.
_LARGE_COEFFICIENT = 40.0
_LIKE_A_UNIT = re.compile(r"[(\[](?:[a-z.]{1,6}|[a-z.]+/[a-z.]+[23²³]?)[)\]]$")
# No mix has under 1% of these on every row.
_OVER_ONE_PERCENT = ("cement", "fly_ash", "slag", "recycled_aggregate", "water_binder_ratio", "water_cement_ratio")


def cell_unit(draft: Draft) -> str | None:
    """The unit that most of a column's cells carry, if a fair part of them carry one."""
    units = draft.entries["unit"][(draft.kinds == Kind.NUMBER) & (draft.entries["value"] != 0)]
    if not len(units):
        units = draft.entries["unit"][draft.kinds == Kind.NUMBER]
    if not len(units) or 2 * np.count_nonzero(units) < len(units):
        return None
    return draft.table.lexicon.units[int(np.bincount(units[units > 0]).argmax())]


def stated_unit(draft: Draft) -> str | None:
    """The unit that the user, the header or the cells give."""
    if draft.choice.unit is not None:
        return draft.choice.unit or None
    unit = draft.header.unit or cell_unit(draft)
    known = draft.known
    if unit == "C" and (draft.meaning == "temperature" or not known):
        return "degC" if known else None
    if unit == "l/m3" and draft.meaning == "water":
        return "kg/m3"
    if known and not draft.header.unit and kind_of(unit) == "time" and draft.group == "condition":
        return "d"
    return unit


def _weighs_a_yard(drafts: Sequence[Draft]) -> bool:
    """Whether masses in pounds are those of a cubic yard, and not of a laboratory's batch."""
    return any(draft.group == "aggregate" and 1000 < draft.typical < 2500 for draft in drafts)


def _stated_mass(drafts: Sequence[Draft]) -> str | None:
    """That of the cement, the water or an aggregate, or else pounds if a title says so."""
    bulk = (draft for draft in drafts if draft.known and draft.known.is_amount and not draft.known.optional)
    for draft in bulk:
        unit = draft.choice.unit or draft.header.unit or cell_unit(draft)
        if kind_of(unit) == "mass":
            return unit
        if unit == "lb" and _weighs_a_yard(drafts):
            return "lb/yd3"
    noted = [unit for unit in drafts[0].table.noted_units if unit in ("kg/m3", "lb/yd3")]
    return noted[0] if len(noted) == 1 else None


def _share_unit(draft: Draft) -> str:
    if len(draft.sizes) and draft.sizes.max() <= 1 and draft.group != "admixture":
        return "fraction"
    return "%"


def _mass_unit(draft: Draft, drafts: Sequence[Draft], trained: str | None = None) -> str:
    """The unit of a mass whose header gives none: that of the other masses, or else the one that the mixes suit."""
    usual = trained or likely_units.KILOGRAMS
    if stated := _stated_mass(drafts):
        if stated != usual:
            draft.assume(f"has no unit, and is taken to be in {pretty(stated)}, which the sheet gives elsewhere.")
        return stated
    unit = _likeliest(draft, likely_units.mass_units(drafts, trained), usual)
    water = next((other.typical for other in drafts if other.meaning == "water"), 0)
    suited = likely_units.POUNDS if water > likely_units.MOST_WATER else likely_units.KILOGRAMS
    if water and unit == trained != suited:
        draft.assume(
            f"has no unit, and is taken to be in {pretty(unit)}, though the water would suit {pretty(suited)}."
        )
    return unit


def _amount_unit(draft: Draft, drafts: Sequence[Draft]) -> str | None:
    """The unit of an ingredient whose header gives none."""
    assert draft.known
    amounts = [other for other in drafts if other.known and other.known.is_amount and not other.category]
    bulk = [other for other in amounts if other.known and not other.known.optional]
    stated = _stated_mass(drafts)
    has_masses = any(other.typical >= _SMALLEST_MASS and other.meaning == "cement" for other in bulk)
    has_masses |= any(other.group == "binder" and kind_of(other.header.unit) == "mass" for other in amounts)
    largest = draft.sizes.max(initial=0)
    if draft.header.share:
        return _share_unit(draft)
    beside_masses = any(other.typical > 2 * _SMALLEST_MASS for other in amounts)
    if not draft.known.optional and (draft.typical > _SMALLEST_MASS or not largest or beside_masses):
        return _mass_unit(draft, drafts)
    binders = [other.values for other in amounts if other.group == "binder"]
    if draft.group == "binder" and len(binders) > 1 and len(draft.values):
        total = np.nansum(binders, axis=0)
        for whole, unit in ((100, "%"), (1, "fraction")):
            if np.isclose(total, whole, rtol=0.015).mean() > 0.8:
                return unit
    if not draft.known.optional:
        return None
    mass = stated or likely_units.mass_units(drafts)[0]
    if largest > 100 or (has_masses and not largest):
        return mass
    if has_masses and (largest > 1 or draft.group == "admixture"):
        units = likely_units.dose_units(draft, drafts, mass)
        unit = units[0]
        # Its mass would be in a unit that is itself in doubt, so that question comes first.
        if stated or len(likely_units.mass_units(drafts)) == 1:
            draft.ask(Doubt.UNIT, units)
    else:
        unit = _share_unit(draft)
    if largest and (unit != mass or stated):
        _say_assumed(draft, unit)
    return unit


def _say_assumed(draft: Draft, unit: str) -> None:
    draft.assume(f"has no unit, and is taken to be {'a fraction' if unit == 'fraction' else f'in {pretty(unit)}'}.")


def _likeliest(draft: Draft, units: Sequence[str], usual: str) -> str:
    """The first of the units, with a note unless it is plainly the `usual` one."""
    if list(units) != [usual]:
        _say_assumed(draft, units[0])
    draft.ask(Doubt.UNIT, units)
    return units[0]


def _trained_unit(draft: Draft, drafts: Sequence[Draft], unit: str) -> str | None:
    """The unit of a column that names none and was in `unit` in training. None if the sheet must tell."""
    if draft.known and draft.known.is_amount and kind_of(unit) == "mass":
        unit = _mass_unit(draft, drafts, unit)
    elif draft.known and draft.known.is_amount and kind_of(unit) == "share":
        # A model trained on shares may be given a sheet of masses under the same bare names.
        cement = [other for other in drafts if other.meaning == "cement" and kind_of(other.usual_unit) != "mass"]
        masses = draft.sizes.max(initial=0) > 100 or any(other.typical > _SMALLEST_MASS for other in cement)
        if masses and not draft.header.share:
            return None
        may_be_small = unit == "%" and (draft.named_as_trained or draft.meaning not in (*_OVER_ONE_PERCENT, "rubber"))
        if len(draft.sizes) and not may_be_small and _share_unit(draft) != unit:
            unit = _share_unit(draft)
            _say_assumed(draft, unit)
    return unit


def _noted_unit(draft: Draft) -> str | None:
    """The one unit in the sheet's titles and notes that suits a coefficient's values."""
    known = draft.known
    if not known or kind_of(known.unit) != "coefficient":
        return None
    sizes = {unit: draft.typical * (factor(unit, known.unit) or 0) for unit in draft.table.noted_units}
    suited = [unit for unit, size in sizes.items() if known.plausible[0] <= size <= known.plausible[1]]
    return suited[0] if len(suited) == 1 else None


def _usual_unit(draft: Draft, drafts: Sequence[Draft]) -> str | None:
    if noted := _noted_unit(draft):
        draft.assume(f"has no unit, and is taken to be in {pretty(noted)}, which the sheet gives elsewhere.")
        return noted
    known = draft.known
    unit = None
    if draft.usual_unit:
        unit = _trained_unit(draft, drafts, draft.usual_unit)
    if unit or not known:
        return unit
    if known.is_amount:
        return _amount_unit(draft, drafts)
    if kind_of(known.unit) == "coefficient" and draft.typical:
        if draft.typical < 1e-9:
            unit = "m2/s"
        else:
            unit = "cm2/s" if draft.typical < 5e-7 else known.unit
        unit = "mm2/s" if 5e-7 <= draft.typical < 1e-3 else unit
        if unit != "m2/s":
            _say_assumed(draft, unit)
        if draft.typical > _LARGE_COEFFICIENT:
            draft.ask(Doubt.UNIT, [unit, "mm2/yr", "1e-13 m2/s", "1e-14 m2/s"])
        return unit
    if kind_of(known.unit) == "resistivity" and draft.typical:
        return _likeliest(draft, likely_units.resistivity_units(draft, drafts), known.unit)
    if known.key == STRENGTH:
        return _likeliest(draft, likely_units.strength_units(draft, drafts), known.unit)
    unit = likely_units.unit_of_strengths(drafts) if known.unit == "MPa" and draft.group == "result" else None
    if unit and in_range(known.key, draft.typical * (factor(unit, known.unit) or 0)):
        return _likeliest(draft, [unit], known.unit)
    if known.unit == "MPa" and draft.typical > _LARGEST_MPA:
        _say_assumed(draft, "psi")
        return "psi"
    if draft.group == "ratio":
        return "%" if draft.typical > 5 else None
    if known.plausible and draft.typical and not in_range(known.key, draft.typical):
        return None
    return known.unit or None


def settle_units(drafts: Sequence[Draft]) -> None:
    # A strength is judged by the recipe, and the other results by the strength or the charge.
    in_turn = sorted(drafts, key=lambda d: (d.group == "result", d.meaning not in (STRENGTH, "charge_passed")))
    for draft in in_turn:
        if draft.category or draft.choice.unit is not None:
            continue
        stated = draft.unit
        if draft.unit is None:
            draft.unit = _usual_unit(draft, drafts)
            if pretty(draft.unit) and _LIKE_A_UNIT.search(draft.name) and not draft.problems:
                draft.assume(f"names no unit that is known, and is taken to be in {pretty(draft.unit)}.")
        elif draft.unit == "kg" and draft.known and draft.known.is_amount:
            if any(other.group in ("binder", "aggregate") and other.typical > 2 * _SMALLEST_MASS for other in drafts):
                draft.unit = "kg/m3"
        elif draft.unit == "lb" and draft.known and draft.known.is_amount and _weighs_a_yard(drafts):
            draft.unit = "lb/yd3"
        elif draft.unit == "m2/s" and draft.typical > 1e-3:
            draft.unit = "1e-12 m2/s"
            draft.assume("is far too large for m²/s, and is taken to be in ×10⁻¹² m²/s.")
        elif draft.unit == "%" != draft.usual_unit and draft.meaning in _OVER_ONE_PERCENT and _under_one(draft):
            draft.unit = "fraction"
            draft.assume("is headed as a percentage, but has no value over 1, so it is taken for a fraction.")
        # Values as small as 5e-12 can be in no other unit than m²/s.
        draft.unit_assumed = kind_of(draft.unit) == "coefficient" and draft.unit not in (stated, "m2/s")
    for draft in drafts:
        doubted = draft.meaning in (*_OVER_ONE_PERCENT, "rubber", "silica_fume") and draft.role == "input"
        if doubted and draft.unit == "%" and _under_one(draft):
            draft.assume("has no value over 1, and is read as percent: if it holds fractions, multiply them by 100.")


def _under_one(draft: Draft) -> bool:
    return len(draft.sizes) > 0 and draft.sizes.max() <= 1 and not draft.entries["unit"].any()


def plausible_range(draft: Draft) -> tuple[float, float] | None:
    """The values other than zero that concrete gives, in the column's own unit."""
    known = draft.known
    if not known or not known.plausible:
        return None
    if known.is_amount and kind_of(draft.unit) == "share":
        return 0.0, 100 * (factor("%", draft.unit) or 1) * (1 if known.optional or draft.group == "binder" else 10)
    unit = draft.unit or known.unit
    by = factor(unit, known.unit) if convertible(unit, known.unit) else None
    if by:
        return (known.plausible[0] / by, known.plausible[1] / by)
    return None


def in_range(key: str, value: float) -> bool:
    low, high = meanings()[key].plausible or (0, np.inf)
    return low <= value <= high or (key == "chloride_coefficient" and value < 1e-6)
