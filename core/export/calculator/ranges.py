"""The last checks of `RangeCheck` as formulas: those that concern several inputs at once."""

from typing import Any

import numpy as np

from core.common.formatting import number
from core.export.calculator.formulas import IF, IFERROR, INDEX, INT, MATCH, MID, MOD, OR, SUMPRODUCT, Formula, clipped
from core.export.calculator.pages import Cells, Page
from core.export.calculator.terms import Mix, names_of
from core.training.range_check import GRID, RangeCheck

UNTESTED = "x"
TESTED = "."
FAR = "Untested combination: taken together, the inputs are unlike those of any tested mix."


def outside(value: Formula, low: Any, high: Any, check: RangeCheck, place: int) -> Formula:
    slack = float(check.slack[place])
    return OR(value < low - slack, value > high + slack)


def first_where(flags: Formula, words: Formula, otherwise: Any) -> Formula:
    return IFERROR(INDEX(words, MATCH(1, flags, 0)), otherwise)


def combination_fault(mix: Mix, check: RangeCheck, page: Page) -> Formula:
    """Why the inputs were not tested together, or "" if they were."""
    scaled = mix.scaled("Inputs, as shares of their ranges", check.numbers, page)
    fault = mix.working.one("Fault in the distance", IF(_distance(mix, check, page, scaled) > check.reach, FAR, ""))
    if len(check.pairs):
        fault = mix.working.one("Fault in a pair, or that", _hole(mix, check, page, scaled, fault))
    if check.recipe:
        fault = mix.working.one("Fault in the recipe, or that", _recipe(mix, check, page, fault))
    return fault


def _distance(mix: Mix, check: RangeCheck, page: Page, scaled: Cells) -> Formula:
    """The squared Mahalanobis distance."""
    names = names_of(check.numbers)
    middle = page.more("Middle of the tested mixes", check.middle)
    precision = page.table("Inverse of their scatter", names, names, check.precision)
    places = range(len(names))
    off = mix.working.more(
        "From the middle", [clipped(scaled.cell(0, c), -1e6, 1e6) - middle.cell(0, c) for c in places]
    )
    steps = mix.working.more("Times the inverse", [SUMPRODUCT(off.row(0), precision.row(c)) for c in places])
    return mix.working.one("Distance from the middle, squared", SUMPRODUCT(off.row(0), steps.row(0)))


def _hole(mix: Mix, check: RangeCheck, page: Page, scaled: Cells, otherwise: Formula) -> Formula:
    names = names_of(check.numbers)
    labels = [f"{names[first]} with {names[second]}" for first, second in check.pairs]
    words = [
        f"Untested combination: no tested mix is like this one in both {names[a]} and {names[b]}."
        for a, b in check.pairs
    ]
    maps = ["".join(np.where(holes.ravel(), UNTESTED, TESTED)) for holes in check.holes]
    headers = ["Warning", f"{GRID} × {GRID} steps; {UNTESTED} is untested"]
    grids = page.table("Pairs with untested parts", headers, labels, zip(words, maps, strict=True))
    exact = [clipped(scaled.cell(0, c), 0, 1) * (GRID - 1) for c in range(len(names))]
    # A half goes to the even step, as in the program.
    rounded = [INT(step + 0.5) - MOD(step, 2).equals(0.5) for step in exact]
    steps = mix.working.table("Place in the range", names, ["Step"], [rounded])
    tests = [
        [1 * MID(grids.cell(pair, 1), GRID * steps.cell(0, a) + steps.cell(0, b) + 1, 1).equals(UNTESTED)]
        for pair, (a, b) in enumerate(check.pairs.tolist())
    ]
    return first_where(mix.working.table("Pairs", ["Untested"], labels, tests).column(0), grids.column(0), otherwise)


def _recipe(mix: Mix, check: RangeCheck, page: Page, otherwise: Formula) -> Formula:
    first = len(check.seen)
    known = [(place, term) for place, term in enumerate(check.recipe, first) if not np.isnan(check.low[place])]
    names = [term.name for _, term in known]
    rows = []
    tests = []
    for place, term in known:
        low = check.low[place]
        high = check.high[place]
        rows.append([low, high, f"{term.name} is outside the tested {number(low, 4)} to {number(high, 4)}."])
    limits = page.table("Recipe", ["Tested from", "Tested to", "Warning"], names, rows)
    for row, (place, term) in enumerate(known):
        beyond = outside(mix.term(term), limits.cell(row, 0), limits.cell(row, 1), check, place)
        tests.append([IFERROR(1 * beyond, 0)])
    return first_where(mix.working.table("Recipe", ["Outside"], names, tests).column(0), limits.column(2), otherwise)
