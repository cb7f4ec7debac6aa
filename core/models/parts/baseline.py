"""What the forest, boosting and support-vector regression start from, and leave to their trees or kernel."""

import numpy as np

from core.common.records import Floats, Ints
from core.models.base import Fitting
from core.models.parts.evidence import read_out, straight_line_variances
from core.models.parts.scaled_rows import ScaledRows
from core.models.parts.trend import Trend

LINE_SHARE = 0.5
"""How much of the straight line is taken out. Trees and kernels alone cannot follow a slope past the tested mixes, and
with all of it taken out they must first undo it wherever it is wrong."""


def baseline(fitting: Fitting, problem: ScaledRows) -> Trend:
    """Published: nothing. Recommended: each laboratory's departure, and part of the straight line."""
    if fitting.preset == "published":
        return Trend.level(problem.width)
    variances = straight_line_variances(problem, fitting.rng, fitting.monitor)
    _, trend = read_out(problem, problem.Z[:, :0], variances, fitting.monitor)
    return trend.replace(slopes=LINE_SHARE * trend.slopes)


def residuals(problem: ScaledRows, trend: Trend) -> Floats:
    """Rounded, so that the last digits, which change with the unit, tip no choice between two equal splits."""
    return (problem.z - trend.predict(problem.Z, problem.study)).round(10)


def tree_columns(Z: Floats, study: Ints, trend: Trend, guided: bool) -> Floats:
    """The inputs and, if `guided`, the straight line and the laboratory's offset too."""
    if not guided:
        return Z
    return np.column_stack([Z, (Z * trend.slopes).sum(axis=1), trend.offsets(study)])
