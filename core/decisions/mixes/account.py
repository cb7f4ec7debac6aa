"""What every proposal says of itself: the mixes tested so far, the assumptions, and what to bear in mind."""

from typing import Any

import numpy as np

from core.common.formatting import given
from core.common.records import Floats, Ints
from core.concrete.materials import exposure_classes, is_assumed
from core.data.measured import looks_measured
from core.data.recipe import row_groups
from core.decisions.limits import Limit
from core.decisions.mixes import practice
from core.decisions.mixes.batching import CUBIC_METRE, FILLER_GRAVITY, Batching
from core.decisions.mixes.brief import Brief, Range
from core.decisions.mixes.proposal import Mixes, stamp_of
from core.decisions.mixes.space import Space

FIGURES = {"specific_gravity": "specific gravity {}", "co2": "{} kg CO₂e/kg", "cost": "cost {} a tonne"}


def tested_mixes(space: Space) -> tuple[Mixes, Ints]:
    """The laboratory's mixes that were measured under the same conditions, with the number of results of each."""
    batching, table = space.batching, space.model.table
    rows = batching.own_rows
    for bound in space.bounds:
        if bound.kind == "condition":
            values = table.X[rows, bound.column]
            rows = rows[np.isclose(values, bound.low) | np.isnan(values) | np.isnan(bound.low)]
    # The doses of an unknown additive are one mix for testing a model, but their results must not be averaged.
    chosen = [
        values[rows]
        for spec, values in zip(table.inputs, table.X.T, strict=True)
        if spec.group != "condition" and not looks_measured(values[~np.isnan(values)], table.mix[~np.isnan(values)])
    ]
    groups = row_groups([table.mix[rows], table.study[rows], *chosen])
    _, first, counts = np.unique(groups, return_index=True, return_counts=True)
    names = [table.row_names[row] for row in rows[first]]
    if batching.study < 0 and table.studies:
        studies = table.study[rows[first]]
        names = [f"{n} ({table.studies[s]})" if s >= 0 else n for n, s in zip(names, studies, strict=True)]
    X = np.where([spec.is_category for spec in table.inputs], table.X, batching.tested)[rows[first]]
    return Mixes.of(batching, names, X, np.bincount(groups, table.y[rows]) / counts), counts


def keeps_to_wishes(space: Space, X: Floats) -> np.ndarray:
    """Which tested mixes lie within the ranges that the user set, and within usual practice."""
    masses, kept = space.batching.masses(X), np.ones(len(X), dtype=bool)
    for bound in (bound for bound in space.bounds if bound.asked):
        values = bound.proportion.of(masses) if bound.proportion and bound.column is None else X[:, bound.column]
        kept &= (values >= bound.low - 1e-6 * abs(bound.low)) & (values <= bound.high + 1e-6 * abs(bound.high))
    return kept


def common_parts(space: Space, limit: Limit, brief: Brief, mixes: Mixes) -> dict[str, Any]:
    """The fields of a `Proposal` that need no words."""
    model, batching, table = space.model, space.batching, space.model.table
    laboratory = table.studies[batching.study] if batching.study >= 0 else None
    is_pooled = batching.study >= 0 and batching.study == model.origin.own_study
    return {
        "stamp": stamp_of(model),
        "model_name": model.name,
        "limit": limit,
        "brief": brief,
        "inputs": table.inputs,
        "target": table.target,
        "study": (table.study_header, laboratory) if table.study_header and not is_pooled else None,
        "ingredients": tuple(batching.names),
        "mixes": mixes,
        "filler": batching.filler(mixes.X),
        "binder": brief.aims.binder if model.origin.reference and batching.ingredients.needs_binder else None,
    }


def assumptions(space: Space, brief: Brief) -> list[tuple[str, str]]:
    batching, table, aims = space.batching, space.model.table, brief.aims
    lines = [("Model", f"{space.model.name}, data fingerprint {space.model.data_fingerprint}")]
    if table.studies:
        lines.append(("Laboratory", table.studies[batching.study] if batching.study >= 0 else "one with no tests here"))
    if batching.ingredients.needs_binder:
        lines.append(("Binder content", f"{given(aims.binder or 0)} kg/m³; the model does not know its effect"))
    if rule := exposure_classes().get(aims.exposure):
        counted = "the whole binder counts as cement" if aims.additions_count else "additions do not count"
        words = f"w/c at most {rule.water_cement_ratio:g}, cement at least {rule.cement:g} kg/m³; {counted}"
        lines.append((f"Exposure class {aims.exposure}, after EN 206", words))
    for bound in space.bounds:
        if bound.kind == "category":
            names = table.inputs[bound.column or 0].categories or ()
            lines.append((bound.name, "not given" if np.isnan(bound.low) else names[int(bound.low)]))
        elif bound.kind == "property" and not bound.asked:
            lines.append((bound.name, "as in the nearest tested mix"))
        elif bound.kind == "practice":
            lines.append((bound.name, f"{practice.in_words(bound)}†, from usual practice, unless you give a range"))
        elif bound.name in brief.ranges or bound.column is not None:
            span = Range(low=bound.shown(bound.low), high=bound.shown(bound.high)).in_words()
            origin = "as you asked" if bound.asked else "the usual" if bound.kind == "condition" else "as tested"
            lines.append((bound.name, "not given" if np.isnan(bound.low) else f"{span}, {origin}"))
    lines.append(("Volume", _volume(space)))
    lines += [(name, _material(batching, brief, place)) for place, name in enumerate(batching.names)]
    lines.append(("Materials", "indicative unless marked as yours; † is Chlorcast's assumption, not a published value"))
    lines += [("Masses", note) for note in batching.ingredients.notes()]
    return [*lines, ("Seed", str(aims.seed))]


def _volume(space: Space) -> str:
    batching = space.batching
    air = "the mix's own air content" if batching.air is None else f"{given(batching.air)}% air"
    if batching.fills:
        return f"{CUBIC_METRE:g} ± {space.repair.litres_out:g} L, with {air}"
    return (
        f"not checked; in a trial batch, aggregate of specific gravity {FILLER_GRAVITY:g}† fills the rest, with {air}"
    )


def _material(batching: Batching, brief: Brief, place: int) -> str:
    own, meaning = brief.materials.get(batching.names[place]), batching.ingredients.listed[place].meaning
    parts = []
    for figure, words in FIGURES.items():
        value = given(batching.figures[figure][place])
        if getattr(own, figure, None) is not None:
            parts.append(f"{words.format(value)} (yours)")
        elif figure == "specific_gravity" and batching.weighed_by_density[place]:
            parts.append("specific gravity from the mix's particle density")
        elif figure == "specific_gravity" and batching.fitted[place]:
            parts.append(f"{words.format(value)} (so that the tested mixes fill 1 m³)")
        else:
            parts.append(words.format(value + "†" * is_assumed(meaning, figure)))
    return "; ".join(parts)


def cautions(space: Space, brief: Brief, X: Floats) -> list[str]:
    batching, found = space.batching, practice.departures(space.batching, X)
    if not batching.aggregate.any():
        found.append("The table has no aggregate, so CO₂ and cost are of the paste alone.")
    elif not batching.fills:
        found.append(
            "The table's masses do not add up to a cubic metre, so volume is unchecked, "
            "and CO₂ and cost are of the paste alone."
        )
    if unweighed := [f"“{batching.table.inputs[column].header}”" for column in batching.ingredients.unweighed]:
        found.append(f"No mass follows from {', '.join(unweighed)}, so CO₂, cost and weighing leave that out.")
    if batching.study < 0 and space.model.table.studies:
        found.append("Predicted for a laboratory with no tests in the data.")
    if brief.aims.exposure != "none":
        found.append("The EN 206 check is partial: it covers w/c and cement content only, and national rules differ.")
    return found
