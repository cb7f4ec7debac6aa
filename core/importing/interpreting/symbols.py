"""Choose between the meanings of a symbol such as FA, S, C or T, by its values and its neighbours."""

import numpy as np

from core.concrete.meanings import meanings
from core.concrete.units import kind_of
from core.importing.doubts import Doubt
from core.importing.headers import are_test_ages
from core.importing.interpreting.column_units import cell_unit, in_range
from core.importing.interpreting.draft import Draft

SAND = "fine_aggregate"
_WATER = {"water", "water_binder_ratio", "water_cement_ratio"}
# In kg/m³: below the first it is too little for sand, and above the second too much for an addition.
_LEAST_SAND = 300.0
_MOST_ADDITION = 700.0
_LIKELIER_SAND = 550.0


def symbol_meaning(draft: Draft, taken: set[str | None], expected: set[str | None]) -> str | None:
    """`taken` are the other columns' meanings, and `expected` those that a trained model needs."""
    keys = draft.header.candidates
    needed = [key for key in keys if key in expected - taken]
    if len(needed) == 1:
        return needed[0]
    if SAND in keys:
        readings = _addition_or_sand(draft, taken)
    else:
        readings = _by_size(draft, taken)
    if len(readings) > 1:
        chosen, other = (meanings()[key].label.lower() for key in readings[:2])
        draft.assume(f"is taken to mean {chosen}, not {other}.")
        draft.ask(Doubt.MEANING, readings)
    return readings[0] if readings else None


def _addition_or_sand(draft: Draft, taken: set[str | None]) -> list[str]:
    """FA is fly ash or fine aggregate, and S slag or sand. Every mix has sand, and much of it."""
    addition = next(key for key in draft.header.candidates if key != SAND)
    typical = draft.likely_size
    is_share = draft.header.share or kind_of(draft.header.unit or cell_unit(draft)) == "share"
    if SAND in taken:
        return [addition] if typical <= _MOST_ADDITION or addition not in taken else []
    if is_share or not typical:
        return [addition]
    if addition in taken or typical > _MOST_ADDITION:
        return [SAND]
    is_in_every_mix = (draft.values > 0).mean() > 0.8
    if typical <= _LEAST_SAND:
        # Beside parts of the cement, or a batch's weights, even sand is a small number.
        may_be_sand = is_in_every_mix and "coarse_aggregate" in taken
        return [addition, SAND] if may_be_sand else [addition]
    if is_in_every_mix and taken & {"coarse_aggregate", "recycled_aggregate"}:
        return [SAND] if "cement" in taken else [SAND, addition]
    return [SAND, addition] if typical > _LIKELIER_SAND else [addition, SAND]


def _by_size(draft: Draft, taken: set[str | None]) -> list[str]:
    keys = draft.header.candidates
    typical = draft.likely_size
    free = [key for key in keys if key not in taken and (not typical or in_range(key, typical))]
    if "cement" in keys and "cement" in taken and typical > 60:
        free = [key for key in free if key != "temperature"]
    if len(free) < 2:
        return free
    if free[0] in ("cement", "silica_fume") and taken & _WATER:
        return free[:1]
    if "age" in free and are_test_ages(draft.sizes.tolist()):
        return ["age"]
    is_room_temperature = len(draft.sizes) and np.all((draft.sizes > 15) & (draft.sizes < 27))
    if "age" in free and is_room_temperature:
        free.reverse()
    return free
