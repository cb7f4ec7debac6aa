"""Usual practice: what keeps a search among other people's tests from ending at a mix that nobody would order.

The literature holds mixes with 100 kg of cement, and dry ones whose admixture went unreported. What the laboratory has
cast itself is its own practice, so each limit is widened to take those mixes in. The figures are Chlorcast's
assumptions: the binder content and w/b follow EN 206's mildest chloride classes, and fly ash and slag Life-365's range.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.common.records import Floats, Record
from core.concrete.composition import Basis
from core.concrete.meanings import STRENGTH
from core.concrete.proportions import Quantity, proportion
from core.design.batching import Batching
from core.design.bounds import Bound

LEAST = {Quantity.WATER: 130.0, Quantity.CEMENT: 150.0, Quantity.BINDER: 300.0}
"""In kg/m³."""
MOST = {Quantity.WATER_BINDER: 0.55}
FOR_CHLORIDE_ONLY = (Quantity.BINDER, Quantity.WATER_BINDER)
MOST_SHARES = {"fly_ash": 50.0, "slag": 70.0, "silica_fume": 10.0, "metakaolin": 20.0, "limestone": 20.0}
"""In percent of the binder."""
PLAIN_WATER = 170.0
DOSE_PER_KG = 0.0002
"""Below `PLAIN_WATER`, each kilogram less takes this share of the binder in superplasticiser: 0.8% at 130 kg."""
EASINGS = (1, 0.9, 0.8, 0.7, 0.6, 0.5)


class Departure(Record):
    """The proposed mixes at these `places` lie beyond usual practice's `limit` on the proportion with this `key`."""

    key: str
    limit: float
    is_under: bool
    places: tuple[int, ...]


def practice_bounds(batching: Batching, bounds: list[Bound]) -> list[Bound]:
    """Those that narrow the tested range, and are on nothing for which the user gave a range."""
    found = []
    for bound in _usual_bounds(batching):
        # A table of shares does not say with how much binder its driest mix was cast.
        if not (bound.quantity is Quantity.WATER and batching.composition.needs_binder):
            cast = _values(bound, batching, batching.own_mixes)
            bound = replace(bound, low=float(cast.min(initial=bound.low)), high=float(cast.max(initial=bound.high)))
        tested = _values(bound, batching, batching.tested)
        narrows = ((tested < bound.low) | (tested > bound.high)).any()
        is_overruled = any(each.asked and _is_on_the_same(bound, each, batching) for each in bounds)
        if narrows and not is_overruled:
            found.append(replace(bound, asked=True))
    return found


def easings(bound: Bound) -> list[Bound]:
    """The limit, then ever milder ones, so that it gives way to the user's ranges only as far as it must."""
    return [replace(bound, low=bound.low * part, high=bound.high / part) for part in EASINGS]


def departures(batching: Batching, X: Floats) -> list[Departure]:
    """Where the laboratory's own tests, or the user's ranges, led beyond usual practice."""
    found = []
    for bound in _usual_bounds(batching):
        assert bound.proportion is not None
        values = batching.value_of(bound.proportion, X)
        if beyond := np.flatnonzero((values < 0.99 * bound.low) | (values > 1.01 * bound.high)).tolist():
            found.append(
                Departure(key=bound.key, limit=bound.low or bound.high, is_under=bound.low > 0, places=tuple(beyond))
            )
    return found


def dryness_premium(batching: Batching, X: Floats) -> Floats:
    """Water's own trace of CO₂ would put the driest of equally lean mixes first, so a very dry one counts 1% more."""
    if not batching.composition.having("water"):
        return np.ones(len(X))
    return np.where(batching.mass_of("water", X) < LEAST[Quantity.WATER], 1.01, 1.0)


def least_dose(batching: Batching, X: Floats, with_practice: bool) -> Floats:
    """The least superplasticiser, in kg/m³, with which each mix could be placed.

    That is the least of any tested mix as dry. Other people's tests may leave it out, so usual practice holds too,
    unless the laboratory has itself cast a mix as dry with less.
    """
    composition = batching.composition
    if not (composition.having("water") and composition.having("superplasticiser")):
        return np.zeros(len(X))
    water = batching.mass_of("water", X)
    tested_water = batching.mass_of("water", batching.tested)
    tested_dose = batching.mass_of("superplasticiser", batching.tested)
    dose_of_driest = tested_dose[tested_water == tested_water.min()].min()
    least = np.minimum(_least_dose_as_dry(batching, batching.tested, water), dose_of_driest)
    if not with_practice:
        return least
    usual = DOSE_PER_KG * (PLAIN_WATER - water) * batching.mass_of("binder", X)
    usual = np.minimum(usual, 0.5 * tested_dose.max())
    usual = np.minimum(usual, _least_dose_as_dry(batching, batching.own_mixes, water))
    return np.maximum(least, usual)


def _least_dose_as_dry(batching: Batching, mixes: Floats, water: Floats) -> Floats:
    """For each water content, the least dose of those `mixes` that have no more water. Infinite where none has."""
    their_water = batching.mass_of("water", mixes)
    order = np.argsort(their_water)
    doses = batching.mass_of("superplasticiser", mixes)[order]
    least_so_far = np.minimum.accumulate(np.r_[np.inf, doses])
    return least_so_far[np.searchsorted(their_water[order], water + 1, side="right")]


def _usual_bounds(batching: Batching) -> Iterator[Bound]:
    composition = batching.composition
    quantities = {*LEAST, *MOST}
    if batching.table.target.meaning == STRENGTH:
        quantities -= set(FOR_CHLORIDE_ONLY)
    if composition.needs_binder:
        quantities.discard(Quantity.BINDER)
    for each in batching.proportions:
        if each.quantity in quantities:
            yield Bound.on(batching, each, "practice", LEAST.get(each.quantity, 0), MOST.get(each.quantity, np.inf))
    binder = composition.having("binder")
    for meaning, most in MOST_SHARES.items():
        share = proportion(composition, Quantity.SHARE_OF_BINDER, composition.having(meaning), binder)
        if share and composition.having("cement"):
            yield Bound.on(batching, share, "practice", 0, most)


def _values(bound: Bound, batching: Batching, X: Floats) -> Floats:
    assert bound.proportion is not None
    values = batching.value_of(bound.proportion, X)
    return values[np.isfinite(values)]


def _is_on_the_same(usual: Bound, asked: Bound, batching: Batching) -> bool:
    """Whether the user's own range is on the same thing: an ingredient's mass and its share count as one."""
    ours = usual.proportion
    theirs = asked.proportion
    assert ours is not None
    if asked.column is None:
        meaning = None
    else:
        meaning = batching.table.inputs[asked.column].meaning
    if ours.quantity is Quantity.WATER_BINDER:
        return meaning in ours.meanings or bool(theirs and theirs.top == ours.top and theirs.bottom)
    if theirs:
        return theirs.top == ours.top and (theirs.is_share or not theirs.bottom)
    if ours.quantity is Quantity.BINDER:
        return meaning == "binder"
    basis = Basis.MASS if ours.quantity is Quantity.WATER else None
    return asked.column in batching.composition.columns_of(ours.top, basis)
