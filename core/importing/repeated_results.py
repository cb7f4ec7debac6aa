"""Finding one test written down in two tables, perhaps with other rounding or in other units."""

from dataclasses import dataclass

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.importing.dataset import Column, Dataset
from core.importing.matching import match_column

INPUT_TOLERANCE = 0.015
"""A recipe is often copied to the nearest 5 or 10 kg/m³."""
MOST_DIGITS = 7


@dataclass(frozen=True)
class Match:
    """A row of the source and a row of the table that may be one test. `is_exact` says that no rounding is needed."""

    source_row: int
    table_row: int
    is_exact: bool


def find_matches(source: Dataset, source_result: Column, rows: Ints, table: Dataset, result: Column) -> list[Match]:
    """Every row of `table` with the inputs and the result of one of the `rows` of `source`.

    `source_result` is in the unit of `result`, as `match_result` gives it. An unknown input agrees with any value.
    """
    recipes = [
        (values, column)
        for column in table.with_role("input")
        if (values := match_column(source, column.spec)) is not None
    ]
    source_values = source_result.values_or_bounds
    table_values = result.values_or_bounds
    source_sides = source_result.sides
    table_sides = result.sides
    matches = []
    for row in rows.tolist():
        value = source_values[row]
        # Two specimens of a mix may well agree to the nearest hundred coulombs, but seldom to the nearest ten.
        least_digits = 3 if abs(value) >= 100 else 2
        agrees = (table_sides == source_sides[row]) & _equal_but_for_rounding(value, table_values, least_digits)
        found = np.flatnonzero(agrees)
        for values, column in recipes:
            found = found[_inputs_agree(values[row], column.values[found], column.spec.is_category)]
        matches += [Match(row, other, bool(_equal(value, table_values[other]))) for other in found.tolist()]
    return matches


def one_to_one(matches: list[Match]) -> dict[int, int]:
    """The table's row for each source row. No row is used twice, so replicates stay. Exact matches are served first."""
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for match in sorted(matches, key=lambda match: (not match.is_exact, match.source_row)):
        if match.source_row not in pairs and match.table_row not in taken:
            pairs[match.source_row] = match.table_row
            taken.add(match.table_row)
    return pairs


def _inputs_agree(value: float, others: Floats, is_category: bool) -> Flags:
    unknown = np.isnan(value) | np.isnan(others)
    if is_category:
        return unknown | (others == value)
    least_digits = 1 if 1 <= abs(value) < 10 else 2
    is_near = np.isclose(value, others, rtol=INPUT_TOLERANCE, atol=0)
    return unknown | is_near | _equal_but_for_rounding(value, others, least_digits)


def _equal_but_for_rounding(value: float, others: Floats, least_digits: int) -> Flags:
    """Whether one of the two is the other, rounded to `least_digits` significant digits or more."""
    agree = _equal(value, others)
    if value == 0 or np.isnan(value):
        return agree
    first_place = np.floor(np.log10(abs(value)))
    for digits in range(least_digits, MOST_DIGITS + 1):
        step = 10.0 ** (first_place - digits + 1)
        is_round = _equal(value, np.round(value / step) * step) | _equal(others, np.round(others / step) * step)
        agree |= is_round & (abs(others - value) <= 0.500001 * step)
    return agree


def _equal(first: float | Floats, second: float | Floats) -> Flags:
    """But for the last bits, which a change of unit disturbs."""
    return np.asarray(np.isclose(first, second, rtol=1e-9, atol=0))
