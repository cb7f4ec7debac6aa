"""Fick's second law in concrete, and its fit to a measured chloride profile, after ASTM C1556."""

from dataclasses import dataclass

import numpy as np
from scipy.special import erfc

from core.common.errors import InputError
from core.common.records import Floats

DAYS_A_YEAR = 365.0
MM2_A_YEAR = 31.536
"""10⁻¹² m²/s in mm² a year."""


def chloride_at(depth: Floats | float, reach: Floats | float, surface: Floats | float, initial: float) -> Floats:
    """`C = Ci + (Cs − Ci) erfc(x / 2√(D t))`, with the depth x and the `reach` √(D t) in mm."""
    return initial + (surface - initial) * erfc(depth / (2 * np.maximum(reach, 1e-12)))


@dataclass(frozen=True)
class ProfileFit:
    """`coefficient` is Da in 10⁻¹² m²/s. `surface` and `initial` are in the profile's own unit."""

    coefficient: float
    surface: float
    initial: float
    days: float
    r2: float

    def at(self, depths: Floats) -> Floats:
        reach = np.sqrt(self.coefficient * MM2_A_YEAR * self.days / DAYS_A_YEAR)
        return chloride_at(depths, reach, self.surface, self.initial)


def fit_profile(depths: Floats, chloride: Floats, initial: float, days: float) -> ProfileFit:
    """Least squares. Cs is linear once the reach is fixed, so only the reach is searched, and needs no first guess."""
    from scipy.optimize import minimize_scalar

    gained = chloride - initial

    def solve(log_reach: float) -> tuple[float, float]:
        shape = chloride_at(depths, np.exp(log_reach), 1.0, 0.0)
        rise = max(float(shape @ gained / (shape @ shape)), 0.0)
        return float(np.sum((gained - rise * shape) ** 2)), rise

    grid = np.log(np.geomspace(np.unique(depths)[1] / 5, 20 * depths.max(), 200))
    best = int(np.argmin([solve(each)[0] for each in grid]))
    if best in (0, len(grid) - 1):
        raise InputError("The chloride does not fall steadily with depth towards the initial content: nothing fits.")
    found = minimize_scalar(lambda each: solve(each)[0], bounds=grid[[best - 1, best + 1]], options={"xatol": 1e-10})
    squares, rise = solve(found.x)
    coefficient = float(np.exp(2 * found.x)) / (MM2_A_YEAR * days / DAYS_A_YEAR)
    return ProfileFit(coefficient, initial + rise, initial, days, 1 - squares / float(len(gained) * gained.var()))
