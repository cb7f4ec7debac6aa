"""Fitted coefficients written out in the user's own units."""

from collections.abc import Iterable

import numpy as np

from core.common.records import Floats
from core.models.inputs.features import Features
from core.models.inputs.target import TargetScale


def unscaled(features: Features, target: TargetScale, intercept: float, slopes: Floats) -> tuple[float, Floats]:
    """The intercept and slopes on the terms themselves that give the result, or its logarithm if `target.log`."""
    plain = target.scale * slopes / features.scale
    return float(target.centre + target.scale * intercept - plain @ features.centre), plain


def coefficient(value: float) -> str:
    """Six significant digits, because the terms of a sum can nearly cancel."""
    return f"{value:.6g}".replace("-", "−")


def written_sum(intercept: float | None, slopes: Iterable[float], names: Iterable[str]) -> str:
    """ "4.2 − 0.31 × [Cement] + ...", with each name in brackets so that its own signs cannot be misread."""
    parts = [] if intercept is None else [coefficient(intercept)]
    for slope, name in zip(slopes, names, strict=True):
        if parts:
            sign = f"{'−' if slope < 0 else '+'} "
        else:
            sign = "−" * bool(slope < 0)
        parts.append(f"{sign}{coefficient(np.abs(slope))} × [{name}]")
    return " ".join(parts)
