"""The charts of an assessment."""

from collections.abc import Callable

import numpy as np

from core.common.formatting import given
from core.common.records import Floats
from core.figures.axes import level_line, shorten
from core.figures.converting import converted_chart, titled
from core.figures.display_units import shown_as_given
from core.figures.figure import Axis, Band, Bars, Chart, Line, Mark, Points
from core.service_life.assessment import Assessment
from core.service_life.common_settings import LONGEST_YEARS
from core.service_life.outcome import THICKEST_COVER, Outcome

PROBABILITY = "Probability of corrosion (%)"


def _upright(x: float, low: float, high: float, name: str = "") -> Line:
    return Line(np.full(2, x), np.array([low, high]), name, "ink", width=1)


def _probabilities(
    assessment: Assessment, x: Floats, chance: Callable[[Outcome, Floats], Floats], marked: float
) -> tuple[list[Mark], Axis, str]:
    """A curve for each concrete, with the target and an upright line at `marked`."""
    marks: list[Mark] = []
    highest = 0.0
    caption = ""
    for place, name, result in assessment.results:
        own = 100 * chance(result.outcome, np.r_[x, marked])
        marks += [
            Line(x, own[:-1], shorten(name, 24), place),
            Points(np.array([marked]), own[-1:], colour=place, size=9),
        ]
        highest = max(highest, own.max())
        if result.cautious:
            cautious = 100 * chance(result.cautious, x)
            marks.append(Line(x, cautious, colour=place, dashed=True, width=1.5))
            highest = max(highest, cautious.max())
            caption = " Dashed curves have an ageing exponent of 0.30."
    structure = assessment.results[0][2].outcome.structure
    target = 100 * structure.accepted_probability
    top = min(max(1.08 * highest, 2 * target), 101)
    marks.append(level_line(target, x[0], x[-1], f"Target, β = {given(structure.reliability)}", "bad"))
    return [_upright(marked, 0, top), *marks], Axis(PROBABILITY, limits=(0, top)), caption


def probability_chart(assessment: Assessment) -> Chart:
    structure = assessment.results[0][2].outcome.structure
    years = np.linspace(0, min(2 * structure.years, LONGEST_YEARS) ** 0.5, 200) ** 2
    marks, y, dashed = _probabilities(assessment, years, Outcome.probability_by, structure.years)
    cover = shown_as_given(structure.cover, "mm")
    caption = f"With {cover} of nominal cover. The upright line is the design life.{dashed}"
    return Chart("", Axis("Time (years)", limits=(0, years[-1])), y, marks, caption)


def cover_chart(assessment: Assessment) -> Chart:
    outcomes = [each for *_, result in assessment.results for each in (result.outcome, result.cautious) if each]
    structure = outcomes[0].structure
    needed = [structure.cover, *(min(outcome.calculated_cover, THICKEST_COVER) for outcome in outcomes)]
    covers = np.linspace(max(0.5 * min(needed), 0), 1.25 * max(needed), 200)
    marks, y, dashed = _probabilities(assessment, covers, Outcome.probability_with, structure.cover)
    caption = f"Within {given(structure.years)} years. The upright line is the cover given.{dashed}"
    x = Axis(titled("Nominal cover", "mm"), limits=(covers[0], covers[-1]))
    return converted_chart(Chart("", x, y, marks, caption), "mm")


def profile_chart(assessment: Assessment, which: int) -> Chart:
    """`which` counts among the concretes that have a result."""
    _, name, result = assessment.results[which]
    outcome = result.outcome
    structure = result.outcome.structure
    depths = np.linspace(0, 1.6 * structure.cover, 81)
    marks: list[Mark] = []
    for colour, share in ((2, 0.1), (1, 0.5), (0, 1)):
        profile = outcome.profile(depths, share * structure.years)
        after = f"{given(share * structure.years)} years"
        marks.append(Line(depths, profile.typical, after, colour))
    top = 1.05 * max(profile.upper.max(), structure.threshold)
    marks.insert(0, Band(depths, profile.lower, profile.upper))
    marks += [
        level_line(structure.threshold, 0, depths[-1], "Critical", "bad"),
        _upright(structure.cover, 0, top, "Cover"),
    ]
    caption = f"{name}: lines are at the mean values, and the band holds 80% of the cases after {after}."
    y = Axis(f"Chloride ({assessment.method.chloride_unit})", limits=(0, top))
    x = Axis(titled("Depth", "mm"), limits=(0, depths[-1]))
    return converted_chart(Chart("", x, y, marks, caption), "mm")


def assumptions_chart(assessment: Assessment, which: int) -> Chart:
    _, name, result = assessment.results[which]
    base, swings = result.outcome.swings()
    ends = np.array([(swing.at_low, swing.at_high) for swing in swings]).reshape(-1, 2)
    limit = THICKEST_COVER if np.isinf([base, *ends.flat]).any() else np.inf
    base = min(base, limit)
    ends = np.minimum(ends, limit)
    order = np.argsort(-np.ptp(ends, axis=1), kind="stable")
    places = np.arange(len(order), dtype=float)
    marks: list[Mark] = [
        Bars(places + shift, ends[order, side], base, 0.36, True, words, side)
        for side, shift, words in ((0, -0.18, "At its low value"), (1, 0.18, "At its high value"))
    ]
    ticks = [f"{swings[each].assumption}, {swings[each].low} to {swings[each].high}" for each in order]
    caption = f"{name}: each assumption in turn is held at a low value and a high one."
    if swings:
        caption += f" {swings[order[0]].assumption} matters most."
    marks.append(_upright(base, -0.5, len(order) - 0.5))
    x = Axis(titled("Nominal cover needed", "mm"))
    return converted_chart(Chart("", x, Axis(ticks=ticks, inverted=True), marks, caption), "mm")
