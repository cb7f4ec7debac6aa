"""The checks that an engineer would make. They raise doubts, and change no value."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.common.formatting import number
from core.common.records import Flags, Floats
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition
from core.concrete.units import factor, quantity
from core.data.grouping import row_groups
from core.importing.cells import Problem
from core.importing.interpreting.column_units import plausible_range
from core.importing.interpreting.draft import Draft
from core.importing.interpreting.likely_units import VOLUME_RANGE
from core.importing.interpreting.named_mixes import check_names

_RATIO_TOLERANCE = 0.025
# A slipped digit is a factor of ten, so a gap of six between neighbouring values is already suspect.
_SUSPECT_GAP = 6.0
# Between laboratories, charge passed scatters by 18% (ASTM C1202), so twice another reading is far outside it.
_SUSPECT_REPEAT = 2.0
_WATER_RATIOS = ("water_binder_ratio", "water_cement_ratio")


def _strays(draft: Draft) -> Flags:
    """The smaller group of values on the far side of a wide gap."""
    sizes = np.sort(draft.sizes)
    none = np.zeros(len(draft.values), dtype=bool)
    if len(sizes) < 5 or draft.group == "condition":
        return none
    steps = sizes[1:] / sizes[:-1]
    cut = int(steps.argmax()) + 1
    high = 2 * cut >= len(sizes)
    bulk = sizes[:cut] if high else sizes[cut:]
    # A small dose of an addition is normal, and so is a wide gap in a column that is widely spread.
    if not high and (not draft.known or draft.known.optional or draft.group == "property") and steps.max() < 50:
        return none
    middle = float(np.median(bulk))
    far = (sizes[cut] / middle if high else middle / sizes[cut - 1]) >= _SUSPECT_GAP
    spread = np.percentile(bulk, 90) / np.percentile(bulk, 10)
    few = len(sizes) - len(bulk) <= max(len(sizes) // 10, 1)
    if not far or steps.max() < (max(3.0, min(spread, _SUSPECT_GAP)) if few else 30):
        return none
    if high:
        return draft.values >= sizes[cut]
    return (draft.values > 0) & (draft.values < sizes[cut])


def _check_sizes(draft: Draft) -> Flags:
    strays = _strays(draft)
    if draft.unit == "%" and draft.group == "binder" and draft.typical >= 10:
        strays |= (draft.values > 0) & (draft.values < 1) & (draft.entries["unit"] == 0)
    if strays.any():
        usual = float(np.median(draft.values[(draft.values > 0) & ~strays]))
        times = max(ratio := float(np.median(draft.values[strays])) / usual, 1 / ratio)
        if times < 30 and strays.sum() < 4:
            cause = "a digit may have slipped"
        else:
            cause = "the column may mix two units"
        draft.report("doubt", strays, f"{{}} is far from the usual {quantity(usual, draft.unit)}; {cause}.")
    limits = None
    if draft.unit or draft.group == "ratio":
        limits = plausible_range(draft)
    if not limits:
        return strays
    may_be_small = bool(draft.known and draft.known.optional) or draft.group == "binder"
    too_small = (draft.values > 0) & (draft.values < limits[0]) & (not may_be_small)
    outside = ~strays & ((draft.values > limits[1]) | too_small)
    draft.report("doubt", outside, "{} is outside what concrete gives: check the value and its unit.")
    return strays | outside


def _agreement(stated: Floats, worked_out: Floats | None) -> float:
    if worked_out is None or not (both := np.isfinite(stated + worked_out)).any():
        return 0.0
    return float((np.abs(stated - worked_out)[both] <= _RATIO_TOLERANCE).mean())


def _composition(drafts: Sequence[Draft]) -> tuple[Composition, Floats]:
    """Of the columns that the program knows, with their rows."""
    columns = [draft.finish() for draft in drafts if draft.known and draft.group not in ("result", "condition")]
    X = np.array([column.values for column in columns]).reshape(len(columns), len(drafts[0].table)).T
    return Composition([column.spec for column in columns], X), X


def _from_masses(drafts: Sequence[Draft], ratio: str) -> Floats | None:
    """w/b or w/c as the masses give it, whatever any column of ratios says."""
    composition, X = _composition([draft for draft in drafts if draft.meaning not in _WATER_RATIOS] or drafts)
    term = composition.term_for(ColumnSpec(header=ratio, meaning=ratio))
    return term.evaluate(X) if term else None


def settle_water_ratio(drafts: Sequence[Draft]) -> None:
    """A column headed w/c often holds w/b. The masses tell."""
    if any(draft.meaning == "water_binder_ratio" for draft in drafts):
        return
    for draft in drafts:
        if draft.meaning == "water_cement_ratio" and draft.choice.meaning is None and not draft.category:
            stated = draft.values * (factor(draft.unit, "") or 1)
            to_binder = _agreement(stated, _from_masses(drafts, "water_binder_ratio"))
            to_cement = _agreement(stated, _from_masses(drafts, "water_cement_ratio"))
            if to_binder > max(to_cement, 0.7):
                draft.meaning = "water_binder_ratio"
                draft.assume("agrees with water over all the binder, not over cement alone, so it is taken for w/b.")


def _check_ratios(drafts: Sequence[Draft], explained: Flags) -> None:
    for draft in drafts:
        if draft.meaning not in _WATER_RATIOS or draft.category:
            continue
        worked_out = _from_masses(drafts, draft.meaning)
        if worked_out is not None:
            stated = draft.values * (factor(draft.unit, "") or 1)
            rows = (np.abs(stated - worked_out) > _RATIO_TOLERANCE) & ~explained
            first = number(worked_out[rows.argmax()])
            draft.report("doubt", rows, f"{{}} disagrees with the masses, which give {first}.")


def _check_volume(drafts: Sequence[Draft], explained: Flags) -> list[Problem]:
    composition, X = _composition(drafts)
    if composition.volume is None:
        return []
    volume = composition.volume.evaluate(X)
    overfull = volume > VOLUME_RANGE[1]
    underfull = (volume < VOLUME_RANGE[0]) & composition.lists_whole_mix
    problems = []
    for rows, verdict in ((overfull & ~explained, "fit into"), (underfull & ~explained, "fill")):
        if rows.any():
            taken = volume[rows.argmax()]
            message = f"These masses take up about {taken:.0f} litres, so they cannot {verdict} a cubic metre."
            problems.append(drafts[0].table.problem("doubt", rows, None, message))
    return problems


def check_unknown_masses(drafts: Sequence[Draft]) -> None:
    """Adds a problem to each column that a recipe weighs without knowing what it is."""
    inputs = [draft for draft in drafts if draft.role == "input" and not draft.category]
    if all(draft.known for draft in inputs):
        return
    X = np.column_stack([draft.values for draft in inputs])
    ingredients = Composition([draft.finish().spec for draft in inputs], X).ingredients
    if not any(ingredient.meaning for ingredient in ingredients):
        return
    unknown = {ingredient.key for ingredient in ingredients if ingredient.meaning is None}
    for draft in inputs:
        if draft.name in unknown and len(draft.sizes):
            draft.assume(
                "is not a known material, so it is left out of the binder, w/cm and yield, and counts as much CO₂ as "
                "cement. Click the column and choose its Meaning, or set its Role to Not used if it is no ingredient."
            )


def _check_repeats(drafts: Sequence[Draft], explained: Flags) -> list[Problem]:
    inputs = [draft.values for draft in drafts if draft.role in ("input", "study")]
    target = next((draft for draft in drafts if draft.role == "target" and not draft.category), None)
    if not inputs or target is None:
        return []
    table = target.table
    tested = np.isfinite(target.values)
    for draft in drafts:
        if draft.role == "input" and draft.known and draft.known.essential:
            tested &= np.isfinite(draft.values)
    tests = row_groups(inputs)
    copies = row_groups([tests.astype(float), target.values])
    first = np.unique(copies, return_index=True)[1][copies]
    problems = []
    if (rows := tested & (table.lines[first] != table.lines)).any():
        message = f"This row has the same inputs and result as the one at {table.cell(int(first[rows.argmax()]))}."
        problems.append(replace(table.problem("doubt", rows, None, message), remedy="leave out"))
    lowest = np.full(tests.max() + 1, np.inf)
    usable = tested & ~explained & (target.values > 0)
    np.minimum.at(lowest, tests[usable], target.values[usable])
    rows = usable & (target.values > _SUSPECT_REPEAT * lowest[tests])
    other = f"{lowest[tests[rows.argmax()]]:.5g}"
    target.report("doubt", rows, f"{{}} is very different from the {other} that the same mix and test gave.")
    return problems


def check(drafts: Sequence[Draft], left_out: Flags) -> list[Problem]:
    """Adds to each column's problems, and gives those of whole rows. A fault is named once, where it starts."""
    explained = left_out.copy()
    for draft in drafts:
        if draft.role in ("input", "target") and not draft.category:
            explained |= _check_sizes(draft)
    _check_ratios(drafts, explained)
    return _check_volume(drafts, explained) + _check_repeats(drafts, explained) + check_names(drafts, explained)
