"""Each model's `predict` as formulas. The docstring of its `Fitted` class gives the equation."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from core.common.records import Floats
from core.export.calculator.formulas import EXP, INDEX, MAX, MIN, SQRT, SUM, SUMPRODUCT, Formula, clipped, total
from core.export.calculator.pages import Cells
from core.export.calculator.terms import Mix, names_of

if TYPE_CHECKING:
    from core.models.anfis.rules import AnfisFit
    from core.models.elm import ElmFit
    from core.models.empirical import EmpiricalFit
    from core.models.gaussian_process.fit import GaussianProcessFit
    from core.models.inputs.target import TargetScale
    from core.models.linear import LinearFit
    from core.models.parts.trend import Trend

_GREATEST_EXPONENT = 700
_FARTHEST = 1e3
"""The most standard deviations at which the Gaussian process sees a term."""


def _numbered(word: str, count: int) -> list[str]:
    return [f"{word} {number}" for number in range(1, count + 1)]


def _line(mix: Mix, names: Sequence[str], shared: Floats, departures: Mapping[int, Floats]) -> Cells:
    """A straight line's constant and slopes, with what the chosen laboratory adds to each."""
    headers = ["Constant", *names]
    line = mix.weights.table("Straight line", headers, ["Coefficient"], [shared])
    added = [departures.get(study, 0 * shared) for study in (-1, *mix.studies)]
    if not np.any(added):
        return line
    table = mix.weights.table("What a laboratory adds", headers, ["A new laboratory", *mix.studies.values()], added)
    chosen = [line.cell(0, c) + INDEX(table.column(c), mix.laboratory) for c in range(len(headers))]
    return mix.working.table("Straight line", headers, ["Coefficient in this laboratory"], [chosen])


def _trend(mix: Mix, trend: "Trend", names: Sequence[str], scaled: Cells) -> Formula:
    departures = dict(enumerate(np.column_stack([trend.study_offsets, trend.study_slopes])))
    line = _line(mix, names, np.r_[trend.intercept, trend.slopes], departures)
    return mix.working.one("From the straight line", line.cell(0, 0) + SUMPRODUCT(scaled.row(0), line.row(0, 1)))


def _unscaled(mix: Mix, target: Any, z: Formula) -> Formula:
    constants = mix.weights.table("The result", ["Centre", "Scale"], ["Scaling"], [[target.centre, target.scale]])
    z = mix.working.one("The result, scaled", z)
    return constants.cell(0, 0) + constants.cell(0, 1) * (clipped(z, *target.limits) if target.limits else z)


def _result(mix: Mix, target: "TargetScale", z: Formula) -> Formula:
    value = _unscaled(mix, target, z)
    return EXP(MIN(value, _GREATEST_EXPONENT)) if target.log else value


def linear(mix: Mix, fit: "LinearFit") -> Formula:
    scaled = mix.scaled("Terms", fit.features)
    slopes = mix.weights.more("Slope", fit.slopes)
    return _result(mix, fit.target, SUMPRODUCT(scaled.row(0), slopes.row(0)))


def empirical(mix: Mix, fit: "EmpiricalFit") -> Formula:
    return _result(mix, fit.target, _trend(mix, fit.trend, names_of(fit.features), mix.scaled("Terms", fit.features)))


def elm(mix: Mix, fit: "ElmFit") -> Formula:
    names = names_of(fit.features)
    scaled = mix.scaled("Terms", fit.features)
    trend = _trend(mix, fit.trend, names, scaled)
    labels = _numbered("Neuron", len(fit.output))
    rows = np.column_stack([fit.output, fit.biases, fit.weights.T])
    layer = mix.weights.table("Hidden layer", ["Output weight", "Bias", *names], labels, rows)
    sums = [layer.cell(n, 1) + SUMPRODUCT(scaled.row(0), layer.row(n, 2)) for n in range(len(layer))]
    sigmoids = [[1 / (1 + EXP(MIN(0 - each, _GREATEST_EXPONENT)))] for each in sums]
    hidden = mix.working.table("Hidden layer", ["Output"], labels, sigmoids)
    return _result(mix, fit.target, trend + SUMPRODUCT(hidden.column(0), layer.column(0)))


def anfis(mix: Mix, fit: "AnfisFit") -> Formula:
    names = names_of(fit.features)
    scaled = mix.scaled("Terms", fit.features)
    trend = _trend(mix, fit.trend, names, scaled)
    labels = _numbered("Rule", len(fit.intercepts))
    centres = mix.weights.table("Centres of the rules", names, labels, fit.centres)
    widths = mix.weights.table("Widths of the rules", names, labels, fit.widths)
    lines = mix.weights.table("Lines of the rules", ["Constant", *names], labels, np.c_[fit.intercepts, fit.slopes])
    Z = scaled.row(0)
    rules = range(len(labels))
    logs = [SUMPRODUCT(((Z - centres.row(r)) / widths.row(r)) ** 2) / -2 if names else 0 for r in rules]
    answers = [lines.cell(r, 0) + SUMPRODUCT(Z, lines.row(r, 1)) for r in rules]
    found = mix.working.table("Rules", labels, ["Logarithm of the firing", "The rule's answer"], [logs, answers])
    firing = mix.working.more("Relative firing", [EXP(found.cell(0, r) - MAX(found.row(0))) for r in rules])
    return _result(mix, fit.target, trend + SUMPRODUCT(firing.row(0), found.row(1)) / SUM(firing.row(0)))


def gaussian_process(mix: Mix, fit: "GaussianProcessFit") -> Formula:
    known = mix.scaled("Textbook terms", fit.textbook, farthest=_FARTHEST)
    names = names_of(fit.inputs)
    scaled = mix.scaled("Terms", fit.inputs, farthest=_FARTHEST)
    departures = dict(zip(fit.studies.tolist(), fit.study_slopes, strict=True))
    line = _line(mix, [*names_of(fit.textbook), *names], fit.slopes, departures)
    first = 1 + len(fit.textbook.terms)
    textbook = SUMPRODUCT(known.row(0), line.row(0, 1, first))
    trend = line.cell(0, 0) + textbook + SUMPRODUCT(scaled.row(0), line.row(0, first))
    trend = mix.working.one("From the straight line", trend)
    value = _unscaled(mix, fit.target, trend + _surfaces(mix, fit, scaled))
    if fit.target.power == 1:
        return value
    return MAX(value, 0) ** (1 / fit.target.power)


def _surfaces(mix: Mix, fit: "GaussianProcessFit", scaled: Cells) -> Formula:
    names = names_of(fit.inputs)
    surfaces = fit.kernel.surfaces
    titles = _numbered("Surface", len(surfaces))
    labels = _numbered("Tested row", len(fit.weights))
    rows = [np.r_[surface.variance, surface.rates] for surface in surfaces]
    shapes = mix.weights.table("Variance and rates", ["Variance", *names], titles, rows)
    numbers = {study: number for number, study in enumerate(mix.studies, 2)}
    laboratories = [numbers.get(fit.studies[place], 0) if place >= 0 else 0 for place in fit.centre_study]
    rows = np.column_stack([fit.weights, laboratories, fit.centres]).tolist()
    centres = mix.weights.table("Tested rows", ["Weight", "Laboratory number", *names], labels, rows)
    distances = [
        [SQRT(SUMPRODUCT((shapes.row(s, 1) * (scaled.row(0) - centres.row(j, 2))) ** 2)) for s in range(len(surfaces))]
        for j in range(len(centres))
    ]
    found = mix.working.table("Distance from each tested row", titles, labels, distances)
    parts = []
    for place, surface in enumerate(surfaces):
        r = found.column(place)
        pull = centres.column(0) * (1 + r) * EXP(0 - r)
        if surface.per_study:
            pull = pull * centres.column(1).equals(mix.laboratory)
        parts.append(mix.working.one(f"From surface {place + 1}", shapes.cell(place, 0) * SUMPRODUCT(pull)))
    return total(parts)


FORMULAS: dict[str, Callable[[Mix, Any], Formula]] = {
    "linear": linear,
    "empirical": empirical,
    "gp": gaussian_process,
    "elm": elm,
    "distilled": elm,
    "anfis": anfis,
}
"""By the model's name in the registry, the quickest to train first."""
