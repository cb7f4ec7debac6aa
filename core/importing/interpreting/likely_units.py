"""The units that a column with none can be in, by what concrete gives. Each list has the likeliest first."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition
from core.concrete.meanings import STRENGTH
from core.concrete.units import factor
from core.importing.interpreting.draft import Draft

KILOGRAMS = "kg/m3"
POUNDS = "lb/yd3"
VOLUME_RANGE = (800.0, 1200.0)
"""The litres that a cubic metre's ingredients may seem to take up, given air and other densities than the usual."""
MOST_WATER = 260.0
"""In kg/m³ of concrete. In lb/yd³ it is an ordinary amount."""
_LEAST_WATER_IN_POUNDS = 200.0
_MUCH_WATER = 235.0
_US_UNITS = {POUNDS, "psi", "ksi", "in", "oz/cwt", "oz/yd3", "gal/yd3", "lb/ft3", "degF", "in2/yr", "in2/s"}
_METRIC_UNITS = {KILOGRAMS, "MPa", "kgf/cm2", "mm", "l/m3", "ml/100kg", "degC"}
_ORDINARY_STRENGTH = 40.0
_STRENGTH_LEEWAY = 4.0
"""The factor by which a table's typical strength may differ from what its w/b suggests."""
_CHARGE_TIMES_RESISTIVITY = 32_000.0
"""In C × kΩ·cm: AASHTO T 358 sets 12 kΩ·cm beside 4,000 C and 37 beside 1,000; bulk values are about half."""
_MOST_SHARES = {"silica_fume": 20.0, "metakaolin": 30.0, "superplasticiser": 3.0}
_MOST_SHARE = 80.0


def _composition(drafts: Sequence[Draft], units: Sequence[str | None]) -> tuple[Composition, Floats]:
    specs = [ColumnSpec(header=d.name, meaning=d.meaning, unit=unit) for d, unit in zip(drafts, units, strict=True)]
    X = np.full((len(drafts[0].table), len(drafts)), np.nan)
    for column, draft in enumerate(drafts):
        X[:, column] = np.nan_to_num(draft.values) if draft.known and draft.known.optional else draft.values
    return Composition(specs, X), X


def _amounts(drafts: Sequence[Draft]) -> list[Draft]:
    return [draft for draft in drafts if draft.known and draft.known.is_amount and not draft.category]


def _ratios(drafts: Sequence[Draft]) -> list[Draft]:
    return [draft for draft in drafts if draft.group == "ratio" and not draft.category]


def _median(values: Floats) -> float:
    """Zero if none is known."""
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else 0.0


def _has_unit_among(drafts: Sequence[Draft], units: set[str]) -> bool:
    return any((draft.choice.unit or draft.header.unit) in units for draft in drafts)


def mass_units(drafts: Sequence[Draft], trained: str | None = None) -> list[str]:
    """Of a table none of whose masses has a unit. `trained` is the unit of a model that is to predict them."""
    masses = [draft for draft in _amounts(drafts) if not (draft.header.unit or draft.header.share or draft.choice.unit)]
    # Under the very headers that a model was trained on, its unit holds whether or not it was the right one.
    if not masses or (trained and any(draft.named_as_trained for draft in masses)):
        return [trained or KILOGRAMS]
    composition, X = _composition(masses, [KILOGRAMS] * len(masses))
    litres = _median(composition.volume.evaluate(X)) if composition.volume else 0.0
    water = next((draft.typical for draft in masses if draft.meaning == "water"), 0.0)
    least, most = VOLUME_RANGE
    is_overfull = most < litres <= most / (factor(POUNDS, KILOGRAMS) or 1)
    # Heavyweight concrete seems overfull too, but its water is that of any concrete.
    if is_overfull and (water > _MUCH_WATER or _has_unit_among(drafts, _US_UNITS)):
        return [POUNDS]
    fills = least <= litres <= most
    if fills and composition.having("coarse_aggregate", "total_aggregate") and water <= MOST_WATER:
        return [KILOGRAMS]
    if trained:
        return [trained]
    if is_overfull:
        is_heavyweight = 0 < water < _LEAST_WATER_IN_POUNDS
        return [KILOGRAMS] if is_heavyweight else [POUNDS, KILOGRAMS]
    if water > _LEAST_WATER_IN_POUNDS and _has_unit_among(drafts, _US_UNITS):
        return [POUNDS, KILOGRAMS]
    if water > MOST_WATER and not fills and not _has_unit_among(drafts, _METRIC_UNITS):
        return [POUNDS, KILOGRAMS]
    return [KILOGRAMS, POUNDS] if water > _MUCH_WATER else [KILOGRAMS]


def dose_units(draft: Draft, drafts: Sequence[Draft], mass: str) -> list[str]:
    """Of an addition or an admixture, beside masses in `mass`: 20 may be kilograms, or percent of the binder."""
    largest = draft.sizes.max(initial=0)
    most = _MOST_SHARES.get(draft.meaning or "", _MOST_SHARE if draft.group == "binder" else 0)
    if not 0 < largest <= most:
        return [mass]
    if draft.group != "binder":
        return [mass, "%"]
    scatter = {unit: _binder_scatter(draft, unit, drafts, mass) for unit in (mass, "%")}
    best, other = sorted(scatter, key=scatter.__getitem__)
    if scatter[best] < 0.01 and scatter[other] > max(3 * scatter[best], 0.005):
        return [best]
    are_round_shares = not (draft.sizes % (0.5 if most < _MOST_SHARE else 2.5)).any()
    return [mass, "%"] if are_round_shares else [mass]


def _binder_scatter(draft: Draft, unit: str, drafts: Sequence[Draft], mass: str) -> float:
    """How far, as a fraction, the binder that this reading gives strays from what the sheet implies.

    That is the stated total, or the water over the stated w/b, or else one binder content for all the mixes.
    """
    binders = [other for other in _amounts(drafts) if other.group == "binder"]
    units = [unit if other is draft else other.unit or mass for other in binders]
    composition, X = _composition(binders, units)
    if composition.binder is None:
        return np.inf
    binder = composition.binder.evaluate(X)
    stated = {other.meaning: other.values for other in (*_amounts(drafts), *_ratios(drafts))}
    with np.errstate(all="ignore"):
        if "binder" in stated:
            binder = binder / stated["binder"]
        elif "water" in stated and "water_binder_ratio" in stated:
            binder = binder * stated["water_binder_ratio"] / stated["water"]
    binder = binder[np.isfinite(binder) & (binder > 0)]
    return float(np.mean(np.abs(np.log(binder / np.median(binder))))) if len(binder) > 2 else np.inf


def strength_units(draft: Draft, drafts: Sequence[Draft]) -> list[str]:
    """Of a compressive strength, once the masses have their units."""
    is_us = any(other.unit in _US_UNITS for other in drafts)
    expected = _ORDINARY_STRENGTH
    recipe = [*_amounts(drafts), *_ratios(drafts)]
    if recipe:
        composition, X = _composition(recipe, [other.unit for other in recipe])
        water_binder = _median(composition.water_binder.evaluate(X)) if composition.water_binder else 0.0
        if 0.1 < water_binder < 1:
            expected = 27 * (1 / water_binder - 0.5)  # Bolomey's formula
    if draft.typical > 2 * _ORDINARY_STRENGTH:
        units = ["MPa", "psi"] if is_us else ["MPa", "kgf/cm2", "psi"]
    elif is_us and draft.typical:
        units = ["MPa", "ksi"]
    else:
        return ["MPa"]
    misfit = {unit: abs(np.log(draft.typical * (factor(unit, "MPa") or 1) / expected)) for unit in units}
    best, *others = sorted(units, key=misfit.__getitem__)
    return [best, *(unit for unit in others if misfit[unit] < np.log(_STRENGTH_LEEWAY))]


def unit_of_strengths(drafts: Sequence[Draft]) -> str | None:
    """That of the compressive strength, in which a laboratory gives its other strengths too."""
    return next((draft.unit for draft in drafts if draft.meaning == STRENGTH and draft.unit), None)


def resistivity_units(draft: Draft, drafts: Sequence[Draft]) -> list[str]:
    """Ordinary concrete gives 5 to 50 kΩ·cm, which is 50 to 500 Ω·m."""
    units = ["kohm.cm", "ohm.m", "ohm.cm"]
    charge = next((other.typical for other in drafts if other.meaning == "charge_passed" and other.unit == "C"), 0.0)
    if charge:
        expected = _CHARGE_TIMES_RESISTIVITY / charge
        return [min(units, key=lambda unit: abs(np.log(draft.typical * (factor(unit, units[0]) or 1) / expected)))]
    if draft.typical > 2000:
        return ["ohm.cm"]
    if draft.typical > 100:
        return ["ohm.m", "kohm.cm"]
    return units[:2] if draft.typical > 30 else units[:1]
