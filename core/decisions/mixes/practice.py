"""Usual practice: what keeps a search among other people's tests from ending at a mix that nobody would order.

The literature holds mixes with 100 kg of cement, and dry ones whose admixture went unreported. What the laboratory has
cast itself is its own practice, so each limit is widened to take those mixes in. The figures are Chlorcast's
assumptions: the binder content and w/b follow EN 206's mildest chloride classes, and fly ash and slag Life-365's range.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.common.formatting import count, given
from core.common.records import Floats
from core.decisions.mixes.batching import Batching
from core.decisions.mixes.bounds import Bound
from core.decisions.mixes.brief import Range
from core.decisions.mixes.proportions import BINDER, CEMENT, WATER, WATER_BINDER, Proportion
from core.decisions.mixes.strength import STRENGTH

LEAST = {WATER: 130.0, CEMENT: 150.0, BINDER: 300.0}
"""In kg/m³."""
MOST = {WATER_BINDER: 0.55}
FOR_CHLORIDE_ONLY = (BINDER, WATER_BINDER)
MOST_SHARES = {"fly_ash": 50.0, "slag": 70.0, "silica_fume": 10.0, "metakaolin": 20.0, "limestone": 20.0}
"""In percent of the binder."""
PLAIN_WATER, DOSE_PER_KG = 170.0, 0.0002
"""Below this much water, each kilogram less takes this share of the binder in superplasticiser: 0.8% at 130 kg."""


def _usual(batching: Batching) -> Iterator[Bound]:
    ingredients = batching.ingredients
    skipped = {*FOR_CHLORIDE_ONLY} if batching.table.target.meaning == STRENGTH else set()
    skipped |= {BINDER} if ingredients.needs_binder else set()
    for each in batching.proportions:
        if each.name in LEAST | MOST and each.name not in skipped:
            yield Bound(each.name, "practice", LEAST.get(each.name, 0), MOST.get(each.name, np.inf), None, each)
    binder = tuple(ingredients.having(group="binder"))
    for meaning, most in MOST_SHARES.items():
        if (top := tuple(ingredients.having(meaning=meaning))) and ingredients.having(meaning="cement"):
            others = ingredients.columns([place for place in binder if place not in top], "kg")
            name = f"{ingredients.listed[top[0]].name} (% of binder)"
            share = Proportion(name, top, binder, 100, (), tuple(ingredients.columns(top)), tuple(others))
            yield Bound(name, "practice", 0, most, None, share)


def _values(bound: Bound, masses: Floats) -> Floats:
    assert bound.proportion is not None
    values = bound.proportion.of(masses)
    return values[np.isfinite(values)]


def _is_set(usual: Bound, asked: Bound, batching: Batching) -> bool:
    """Whether the user's own range is on the same thing: an ingredient's mass and its share count as one."""
    ours, theirs = usual.proportion, asked.proportion
    assert ours is not None
    if usual.name == WATER_BINDER:
        ratio = asked.column is not None and batching.table.inputs[asked.column].meaning in ours.meanings
        return ratio or bool(theirs and theirs.top == ours.top and theirs.bottom)
    if theirs:
        return theirs.top == ours.top and (theirs.is_share or not theirs.bottom)
    if usual.name == BINDER:
        return asked.column is not None and batching.table.inputs[asked.column].meaning == "binder"
    return asked.column in batching.ingredients.columns(ours.top, "kg" if usual.name == WATER else "")


def practice_bounds(batching: Batching, bounds: list[Bound]) -> list[Bound]:
    """Those that narrow the tested range, and are on nothing for which the user gave a range."""
    tested, own = batching.masses(batching.tested), batching.masses(batching.own_mixes)
    found = []
    for bound in _usual(batching):
        # A table of shares does not say with how much binder its driest mix was cast.
        if not (bound.name == WATER and batching.ingredients.needs_binder):
            cast = _values(bound, own)
            bound = replace(bound, low=float(cast.min(initial=bound.low)), high=float(cast.max(initial=bound.high)))
        values = _values(bound, tested)
        narrows = ((values < bound.low) | (values > bound.high)).any()
        if narrows and not any(each.asked and _is_set(bound, each, batching) for each in bounds):
            found.append(replace(bound, asked=True))
    return found


def easings(bound: Bound) -> list[Bound]:
    """The limit, then ever milder ones, so that it gives way to the user's ranges only as far as it must."""
    return [replace(bound, low=bound.low * part, high=bound.high / part) for part in (1, 0.9, 0.8, 0.7, 0.6, 0.5)]


def dryness_premium(batching: Batching, X: Floats) -> Floats:
    """Water's own trace of CO₂ would put the driest of equally lean mixes first, so a very dry one counts 1% more."""
    water = batching.ingredients.having(meaning="water")
    return 1 + 0.01 * (batching.masses(X)[:, water].sum(axis=1) < LEAST[WATER]) * bool(water)


def least_dose(batching: Batching, X: Floats, with_practice: bool) -> tuple[Floats, Floats]:
    """Each mix's superplasticiser in kg/m³, and the least with which it could be placed.

    That is the least of any tested mix as dry. Other people's tests may leave it out, so usual practice holds too,
    unless the laboratory has itself cast a mix as dry with less.
    """
    ingredients = batching.ingredients
    kinds = [ingredients.having(meaning=meaning) for meaning in ("water", "superplasticiser")]
    if not all(kinds):
        return np.zeros(len(X)), np.zeros(len(X))

    def water_and_dose(mixes: Floats) -> list[Floats]:
        masses = batching.masses(mixes)
        return [masses[:, places].sum(axis=1) for places in kinds]

    def as_dry(mixes: Floats) -> Floats:
        """Infinite where none is."""
        their_water, their_dose = water_and_dose(mixes)
        order = np.argsort(their_water)
        least = np.minimum.accumulate(np.r_[np.inf, their_dose[order]])
        return least[np.searchsorted(their_water[order], water + 1, side="right")]

    (water, dose), (tested_water, tested_dose) = water_and_dose(X), water_and_dose(batching.tested)
    least = np.minimum(as_dry(batching.tested), tested_dose[tested_water == tested_water.min()].min())
    if with_practice:
        binder = batching.masses(X)[:, ingredients.having(group="binder")].sum(axis=1)
        usual = np.minimum(DOSE_PER_KG * (PLAIN_WATER - water) * binder, 0.5 * tested_dose.max())
        least = np.maximum(least, np.minimum(usual, as_dry(batching.own_mixes)))
    return dose, least


def in_words(bound: Bound) -> str:
    low, high = (None if end in (0, np.inf) else bound.shown(end) for end in (bound.low, bound.high))
    return Range(low=low, high=high).in_words()


def departures(batching: Batching, X: Floats) -> list[str]:
    """A caution, if the laboratory's own tests or the user's ranges led beyond usual practice."""
    masses, found = batching.masses(X), []
    for bound in _usual(batching):
        values = _values(bound, masses)
        if beyond := int(((values < 0.99 * bound.low) | (values > 1.01 * bound.high)).sum()):
            side = f"under {given(bound.low)}" if bound.low else f"over {given(bound.high)}"
            found.append(f"{bound.name} {side} in {count(beyond, 'mix', 'mixes')}")
    return [f"Beyond usual practice: {'; '.join(found)}."] if found else []
