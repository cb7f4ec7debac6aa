"""How far a new mix should miss its prediction if nothing has changed, on the scale of logarithms."""

import numpy as np
from pydantic import Field
from scipy.special import ndtri

from core.common.records import Floats, Record
from core.training.distribution import Distribution
from core.training.trained import TrainedModel

USUAL_BETWEEN_SHARE = 0.75
"""Of one specimen's variance, the share that all the specimens of its mix have in common."""
PRIOR_MIXES = 10
"""Beside the held-out mixes, the model's own interval counts as so many."""
WIDTH_EXPONENT = 0.5
"""A mix's scatter follows the width of its interval to this power, since the widths are themselves estimates."""
_LEAST_SD = 0.01


class Scatter(Record):
    """The standard deviations `between` mixes, with the model's error, and `within` one. The model learnt `mixes`."""

    between: float = Field(gt=0)
    within: float = Field(ge=0)
    mixes: int = Field(ge=1)

    def of_mean(self, specimens: int) -> float:
        return float(np.sqrt(self.between**2 + self.within**2 / specimens))


def scatters(model: TrainedModel, distribution: Distribution) -> list[Scatter | None]:
    """For each row of one of the model's distributions. A prediction that is not positive has none."""
    widths = _log_widths(distribution)
    between = USUAL_BETWEEN_SHARE
    within = 1 - USUAL_BETWEEN_SHARE
    mixes = model.mix_count
    if not model.summary and (own := np.unique(model.table.mix[model.table.study == model.usual_study])).size:
        mixes = len(own)
    trial = model.main_trial
    if trial and model.calibration and trial.held_out.measured.min() > 0 and trial.held_out.value.min() > 0:
        held_out = trial.held_out
        held_widths = _log_widths(model.calibration.distribution(held_out))
        typical = np.median(held_widths)
        widths = typical * (widths / typical) ** WIDTH_EXPONENT
        held_widths = typical * (held_widths / typical) ** WIDTH_EXPONENT
        errors = np.log(held_out.measured / held_out.value) / held_widths
        between, within = _variance_components(errors, held_out.mix)
    found: list[Scatter | None] = []
    for width in widths.tolist():
        if np.isfinite(width):
            found.append(Scatter(between=max(width * between**0.5, _LEAST_SD), within=width * within**0.5, mixes=mixes))
        else:
            found.append(None)
    return found


def _log_widths(distribution: Distribution) -> Floats:
    """The standard deviation of the log-normal distribution that has so wide a 90% interval."""
    with np.errstate(all="ignore"):
        relative = (distribution.quantile(0.95) - distribution.quantile(0.05)) / (2 * distribution.value)
        return np.where(distribution.value > 0, np.maximum(np.arcsinh(relative) / ndtri(0.95), 1e-6), np.nan)


def _variance_components(errors: Floats, mix: np.ndarray) -> tuple[float, float]:
    """Between and within mixes, by the one-way analysis of variance, each drawn towards its usual share of 1."""
    _, mix, sizes = np.unique(mix, return_inverse=True, return_counts=True)
    means = np.bincount(mix, errors) / sizes
    squares_within = np.sum((errors - means[mix]) ** 2)
    within = (squares_within + PRIOR_MIXES * (1 - USUAL_BETWEEN_SHARE)) / (len(errors) - len(sizes) + PRIOR_MIXES)
    # One wild mix must not deafen the chart.
    squares = np.minimum(means**2, 9)
    squares_between = max(np.sum(squares - within / sizes), 0)
    between = (squares_between + PRIOR_MIXES * USUAL_BETWEEN_SHARE) / (len(sizes) + PRIOR_MIXES)
    return float(between), float(within)
