"""The materials and ages that a table's tests cover, whether or not a model takes them as inputs."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Flags, Floats, Record

AGE_TOLERANCE = 0.1
"""Tests at 90 and 91 days, or at 56 and 60, count as being at one age."""


class Recorded(Record):
    """`materials` has the `material_key` of each column with something in it. `ages` are in days."""

    materials: tuple[str, ...] = ()
    ages: tuple[float, ...] = ()


def distinct_ages(ages: Floats) -> tuple[float, ...]:
    """To three digits, in order."""
    return tuple(sorted({float(f"{age:.3g}") for age in np.unique(ages[~np.isnan(ages)])}))


def is_tested_age(ages: Floats, tested: Sequence[float]) -> Flags:
    distinct, which = np.unique(ages, return_inverse=True)
    is_near = np.isclose(distinct[:, None], tested, rtol=AGE_TOLERANCE, atol=0)
    return np.asarray(is_near.any(axis=1))[which]
