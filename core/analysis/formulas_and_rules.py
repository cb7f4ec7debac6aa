"""Models that a person can read: a formula, or fuzzy rules."""

from functools import partial
from typing import Any

import numpy as np

from core.common.formatting import number
from core.common.records import Floats
from core.concrete.terms import Term
from core.figures.display_units import is_converted
from core.figures.figure import Axis, Cell, Chart, LazyFigure, Line, Table
from core.models.parts.formula import coefficient, unscaled
from core.training.trained import TrainedModel

_NOTATION = "Each input is in its column's own unit. A category counts 1 where it applies and 0 elsewhere."
_NOT_CONVERTED = " These figures, and the result, are in the data's own units: they are not converted."


def readings(model: TrainedModel) -> list[LazyFigure]:
    fitted: Any = model.fitted
    if fitted.kind in ("linear", "empirical"):
        return [LazyFigure("Formula", lambda _: formula_table(model))]
    if fitted.kind != "anfis" or not fitted.features.terms:
        return []
    rules = [f"Rule {number} ({rule.share:.0%} of the firing)" for number, rule in enumerate(fitted.rules(), 1)]
    names = [_plain_name(term) for term in fitted.features.terms]
    return [
        LazyFigure("Fuzzy rules", partial(rule_table, model), rules),
        LazyFigure("Membership functions", partial(membership_chart, model), names),
    ]


def formula_table(model: TrainedModel) -> Table:
    """The coefficients one to a row, with the whole formula in the caption."""
    fitted: Any = model.fitted
    linear = fitted.kind == "linear"
    if linear:
        scaled = (0.0, fitted.slopes)
    else:
        scaled = (fitted.trend.intercept, fitted.trend.slopes)
    intercept, slopes = unscaled(fitted.features, fitted.target, *scaled)
    rows: list[list[Cell]] = [["Constant", intercept]]
    rows += [[term.name, float(slope)] for term, slope in zip(fitted.features.terms, slopes, strict=True)]
    if not linear:
        offsets = fitted.target.scale * fitted.trend.study_offsets
        rows += [[f"k for {name}", float(k)] for name, k in zip(model.table.studies, offsets, strict=False) if k]
    total = f"ln({fitted.result})" if fitted.target.log else fitted.result
    caption = f"{fitted.formula()}\nThe terms in the table add up to {total}. {_NOTATION}{_units_note(model)}"
    if len(rows) > len(slopes) + 1:
        caption += " Add only the mix's own laboratory's k; for a new laboratory it is 0."
    return Table(f"{model.name}: formula", ["Term", "Coefficient"], rows, caption, exact=True)


def rule_table(model: TrainedModel, index: int) -> Table:
    fitted: Any = model.fitted
    rule = fitted.rules()[index]
    rows: list[list[Cell]] = []
    for term, centre, width, slope in zip(fitted.features.terms, rule.centre, rule.width, rule.slopes, strict=True):
        if _is_logarithm(term):
            spread = f"× or ÷ {number(np.exp(width))}"
        else:
            spread = f"± {number(width)}"
        rows.append(
            [_plain_name(term), float(_plain_values(term, centre)), spread, f"{coefficient(slope)} × [{term.name}]"]
        )
    rows.append(["", "", "", coefficient(rule.intercept)])
    total = f"ln({fitted.result})" if fitted.target.log else fitted.result
    caption = (
        f"The last column adds up to this rule's {total}. A prediction is the mean of all the rules, each weighted by "
        f"how well the mix fits it. Logarithms are natural. {_NOTATION}{_units_note(model)}"
    )
    if fitted.trend.study_offsets.any():
        caption += " A mix from a known laboratory is then adjusted for that laboratory."
    headers = ["If", "is near", "give or take (σ)", "then add"]
    return Table(f"{model.name}: rule {index + 1}", headers, rows, caption)


def membership_chart(model: TrainedModel, index: int) -> Chart:
    fitted: Any = model.fitted
    term = fitted.features.terms[index]
    tested = term.evaluate(model.table.X)
    steps = np.linspace(np.nanmin(tested), np.nanmax(tested), 101)
    lines = [
        Line(_plain_values(term, steps), rule.membership(index, steps), f"Rule {place + 1}", place, place >= 16)
        for place, rule in enumerate(fitted.rules())
    ]
    caption = (
        "How well each value in the tested range fits each rule. Flat curves mean that it does not choose the rule."
    )
    caption += _units_note(model)
    x = Axis(_plain_name(term), log=_is_logarithm(term))
    return Chart(f"{model.name}: membership functions", x, Axis("Membership", limits=(0, 1.05)), lines, caption)


def _units_note(model: TrainedModel) -> str:
    columns = (*model.table.inputs, model.table.target)
    return _NOT_CONVERTED if any(is_converted(spec.unit) for spec in columns) else ""


def _is_logarithm(term: Term) -> bool:
    return term.curve == "log" and not term.offset and term.times is None


def _plain_name(term: Term) -> str:
    """The logarithm of an age is shown as the age."""
    if _is_logarithm(term):
        return term.name.removeprefix("log ")
    return term.name


def _plain_values(term: Term, values: Floats) -> Floats:
    return np.exp(values) if _is_logarithm(term) else values
