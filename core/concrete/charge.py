"""The charge passed in the rapid chloride permeability test, after ASTM C1202."""

import numpy as np

from core.common.records import Floats

READINGS = 13
MINUTES_APART = 30
STANDARD_DIAMETER = 95.0


def charge_passed(currents: Floats) -> float:
    """`Q = 900 (I0 + 2 I30 + ... + 2 I330 + I360)` in coulombs, from the currents `I` in amperes."""
    return float(np.trapezoid(currents, dx=60 * MINUTES_APART))


def standard_charge(charge: float, diameter: float) -> float:
    """`Qs = Q (95 / diameter)²`: the charge through a standard specimen, from that through one of `diameter` mm."""
    return charge * (STANDARD_DIAMETER / diameter) ** 2
