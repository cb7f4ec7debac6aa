"""The process for a laboratory's first few mixes. Its sizes are those seen in other laboratories, and not searched.

A handful of results cannot say how rough their own surface is, so the sizes are averaged over a grid, by the evidence.
"""

from itertools import product

import numpy as np

from core.common.records import Floats
from core.concrete.beliefs import Departures
from core.concrete.composition import Composition
from core.models.base import Fitting
from core.models.gaussian_process.fit import GaussianProcessFit, kernel_inputs
from core.models.gaussian_process.kernel import Kernel, Surface
from core.models.gaussian_process.training import BETWEEN_LAB_SD, centred, known_effects, scaled_inputs
from core.models.inputs.derived import concrete_terms, softened
from core.models.inputs.features import Features
from core.models.inputs.power_scale import PowerScale

_LEVEL_VARIANCE = 4.0
"""Of a laboratory's own level, which is all but unknown."""
_OTHERS_LENGTH = 1.2
_OTHERS_LINEAR_SHARE = 0.7
_GRID = (-1.5, -0.75, 0.0, 0.75, 1.5)
_TIDINESS_CORRELATION = 0.6
"""A laboratory with a smooth surface tends to have little scatter too."""


def fit_start(fitting: Fitting, composition: Composition, departures: Departures) -> GaussianProcessFit:
    """It works on `ln(result)`. Its first inputs are the textbook's terms, each in units of its effect on that."""
    X = fitting.X
    known = known_effects(fitting, composition)
    target = PowerScale.logarithmic(fitting.y)
    textbook = centred([effect.term for effect in known], X)
    slopes = np.array([effect.slope for effect in known])
    slope_sds = np.array([effect.prior_sd for effect in known])
    others = scaled_inputs(softened(concrete_terms(composition, X), X), X)
    inputs = Features(
        terms=textbook.terms + others.terms,
        fill=np.r_[textbook.fill, others.fill],
        centre=np.r_[textbook.centre, others.centre],
        scale=np.r_[1 / np.hypot(slopes, slope_sds), others.scale],
    )
    is_other = np.arange(len(inputs.terms)) >= len(known)
    per_other = is_other / max(is_other.sum(), 1)
    unknown = np.full(len(X), -1)
    points = kernel_inputs(inputs, textbook, X, unknown)
    prior_slopes = np.r_[0.0, slopes, np.zeros(len(is_other))]
    residuals = target.forward(fitting.y) - points.trend @ prior_slopes
    batch = np.unique(fitting.context.mix, return_inverse=True)[1]
    scatter = departures.casting**2 * (batch[:, None] == batch) + departures.test**2 * np.eye(len(X))

    def kernel_with(roughness: float) -> Kernel:
        curve = roughness * departures.curve**2
        other = roughness * departures.others**2
        surfaces = (
            Surface(variance=curve, rates=~is_other / departures.curve_length, per_study=False),
            Surface(variance=other, rates=np.sqrt(per_other) / _OTHERS_LENGTH, per_study=False),
        )
        variances = np.r_[_LEVEL_VARIANCE, slope_sds**2, _OTHERS_LINEAR_SHARE**2 * other * per_other]
        return Kernel(surfaces=surfaces, slopes=variances, study_slopes=np.zeros(len(variances)))

    lines = kernel_with(0).between(points, points)
    surface = kernel_with(1).between(points, points) - lines
    roughness, untidiness = _likely_sizes(lines, surface, scatter, residuals, departures.tidiness)
    kernel = kernel_with(roughness)
    alpha = np.linalg.solve(lines + roughness * surface + untidiness * scatter, residuals)
    casting = untidiness * departures.casting**2
    noise = untidiness * departures.test**2
    named = np.unique(fitting.context.study[fitting.context.study >= 0])
    return GaussianProcessFit(
        target=target,
        inputs=inputs,
        textbook=textbook,
        kernel=kernel,
        slopes=prior_slopes + kernel.slopes * (alpha @ points.trend),
        studies=named[:0],
        study_slopes=np.zeros((0, len(prior_slopes))),
        study_scatter=np.zeros(0),
        weights=alpha,
        centres=points.inputs,
        centre_textbook=points.trend[:, 1 : 1 + len(known)],
        centre_study=unknown,
        centre_batch=batch,
        centre_casting=np.full(len(X), casting),
        centre_noise=np.full(len(X), noise),
        batch_variance=casting,
        noise_variance=noise,
        lone_study=int(named[0]) if len(named) else None,
        stranger_variance=BETWEEN_LAB_SD**2 * len(named),
    )


def _likely_sizes(lines: Floats, surface: Floats, scatter: Floats, residuals: Floats, sd: float) -> Floats:
    """The multiples of the usual variances of the surface and of the scatter: their posterior geometric means."""
    deviates = np.array(list(product(_GRID, repeat=2)))
    rho = _TIDINESS_CORRELATION
    logs = 2 * sd * deviates @ np.array([[1, rho], [0, np.sqrt(1 - rho**2)]])
    costs = []
    for roughness, untidiness in np.exp(logs):
        covariance = lines + roughness * surface + untidiness * scatter
        costs.append(residuals @ np.linalg.solve(covariance, residuals) + np.linalg.slogdet(covariance)[1])
    log_posterior = -(np.array(costs) + (deviates**2).sum(axis=1)) / 2
    return np.exp(np.average(logs, axis=0, weights=np.exp(log_posterior - log_posterior.max())))
