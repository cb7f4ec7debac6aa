"""From held-out errors to the distribution of a new measurement."""

from itertools import product

import numpy as np
from pydantic import Field
from scipy.special import betaln, ndtri, stdtrit

from core.common.records import Floats, Ints, Record
from core.training.distribution import Distribution, departure
from core.training.estimates import Estimates, HeldOut, floor_of

CALIBRATED_MIXES = 20
CALIBRATED_STUDIES = 5

_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
_POWER_PRIOR_MEAN = 0.4
_POWER_PRIOR_SD = 0.3
_REACHES = (1.5, 3.0, 6.0)
"""The distances at which errors may have grown by √2, as multiples of the held-out rows' mean distance."""
_DEGREES_OF_FREEDOM = (3.0, 4.0, 6.0, 10.0)
_USUAL_DEGREES_OF_FREEDOM = 5.0
_DEGREES_OF_FREEDOM_PRIOR_LOG_SD = 0.4
_MATCHED_LEVELS = np.array([0.8, 0.85, 0.9, 0.95])
MODEL_SD_PRIOR_WEIGHT = 15
MODEL_SD_HALF_WIDTH = 1.85
"""A model's own standard deviation counts as that many mixes, which put 90% within this many deviations."""
_UNTESTED_LABORATORY_WIDENING = 2.0
"""How much wider a new laboratory's errors are taken to be, where neither a test nor the model can say."""
_LEAST_NEW_LABORATORY_WIDENING = 1.1
_REFERENCE_PRIOR_WEIGHT = 8
_JOINING_LABORATORY_WIDENING = 1.15
"""Beside a laboratory's few errors, those of reference data count as that many mixes, and as this much larger."""
_EM_STEPS = 8
_FIRST_MIXES_HALF_WIDTH = 2.1
"""With too few mixes to hold any out, the 90% interval is this many of the starting process's deviations."""


class Spread(Record):
    """The errors of one case, a known laboratory or a new one: a `Distribution` whose scale is `factor × widths`.

    Attributes
    ----------
    typical
        The median prediction.
    reach
        For a model with no standard deviation of its own, the distance at which errors have grown by √2.
    """

    factor: float = Field(gt=0, allow_inf_nan=False)
    degrees_of_freedom: float = Field(ge=1, allow_inf_nan=False)
    calibrated: bool
    power: float = Field(ge=0, le=1)
    typical: float = Field(gt=0, allow_inf_nan=False)
    reach: float = Field(gt=0, allow_inf_nan=False)

    def widths(self, estimates: Estimates) -> Floats:
        """The model's own standard deviation, or else a width that grows with the result and the distance."""
        size = self.typical * np.abs(estimates.value / self.typical) ** (1 - self.power)
        assumed = size * np.hypot(1, estimates.distance / self.reach)
        return np.where(np.isnan(estimates.spread), assumed, np.maximum(estimates.spread, 1e-9 * self.typical))

    def ratios(self, held_out: HeldOut) -> Floats:
        return np.abs(departure(held_out.measured, held_out.value, self.power)) / self.widths(held_out)

    @property
    def half_width(self) -> float:
        """Of the 90% interval, in `widths`."""
        return self.factor * _t_95(self.degrees_of_freedom)

    def usual_half_width(self, held_out: HeldOut) -> float:
        return self.half_width * float(np.median(self.widths(held_out)))

    def widened(self, by: float) -> "Spread":
        """Never narrower."""
        return self.scaled(max(by, 1))

    def scaled(self, by: float) -> "Spread":
        return self.replace(factor=self.factor * by)


class Calibration(Record):
    """`least` is the lowest that any interval goes, or None if results can be negative.

    If it `is_borrowed`, the laboratory has too few mixes to calibrate on, and the widths are other laboratories'.
    """

    least: float | None
    known: Spread
    new: Spread
    is_borrowed: bool = False

    @classmethod
    def borrowed(cls, results: Floats, new_mixes: HeldOut | None) -> "Calibration":
        """For a model whose own standard deviation rests on other laboratories. Held-out mixes count as they come."""
        nu = _USUAL_DEGREES_OF_FREEDOM
        known = Spread(
            factor=(MODEL_SD_HALF_WIDTH if new_mixes else _FIRST_MIXES_HALF_WIDTH) / _t_95(nu),
            degrees_of_freedom=nu,
            calibrated=True,
            power=0,
            typical=float(np.median(results)),
            reach=1,
        )
        if new_mixes:
            seen = ndtri(0.95) * _root_mean_square(known.ratios(new_mixes)) / known.half_width
            known = known.scaled(
                np.sqrt(np.average([1, seen**2], weights=[MODEL_SD_PRIOR_WEIGHT, new_mixes.mix_count]))
            )
        return cls(least=floor_of(results) / 10, known=known, new=known.replace(calibrated=False), is_borrowed=True)

    def scaled(self, by: float) -> "Calibration":
        return self.replace(known=self.known.scaled(by), new=self.new.scaled(by))

    @classmethod
    def learn(
        cls, results: Floats, new_mixes: HeldOut, new_studies: HeldOut | None, study: Ints | None = None
    ) -> "Calibration":
        """`results` and `study` are those of every row of the training table."""
        positive = bool(results.min() > 0)
        at_home = new_mixes.take(new_mixes.known)
        if at_home.mix_count < min(CALIBRATED_MIXES, new_mixes.mix_count):
            at_home = new_mixes
        known = _learn_spread(at_home, positive, at_home.mix_count, CALIBRATED_MIXES)
        if new_studies:
            # Errors in a new laboratory go together, so it is laboratories that count, not mixes.
            tested = new_studies.mix_count
            if study is not None:
                tested = len(np.unique(study[new_studies.rows]))
            new = _learn_spread(new_studies, positive, tested, CALIBRATED_STUDIES)
            least_half_width = _LEAST_NEW_LABORATORY_WIDENING * known.usual_half_width(at_home)
            new = new.widened(least_half_width / new.usual_half_width(new_studies))
            if new_studies.mix_count < CALIBRATED_MIXES:
                new = new.replace(calibrated=False)
        elif new_mixes.has_model_sd:
            new = known.widened(1 / known.factor).replace(calibrated=False)
        else:
            new = known.widened(_UNTESTED_LABORATORY_WIDENING).replace(calibrated=False)
        least = None
        if results.min() >= 0:
            least = floor_of(results) / 10
        return cls(least=least, known=known, new=new)

    def for_laboratory(self, results: Floats, own: HeldOut) -> "Calibration":
        """With `known` suited to the laboratory that joined reference data, from the errors on its `own` mixes.

        Enough mixes calibrate by themselves. Fewer can only widen the interval, since they may be close by luck.
        """
        if own.mix_count >= CALIBRATED_MIXES:
            positive = bool(results.min() > 0)
            return self.replace(known=_learn_spread(own, positive, own.mix_count, CALIBRATED_MIXES))
        seen_half_width = ndtri(0.95) * _root_mean_square(self.known.ratios(own))
        widenings = np.array([_JOINING_LABORATORY_WIDENING, seen_half_width / self.known.half_width])
        widening = np.sqrt(np.average(widenings**2, weights=[_REFERENCE_PRIOR_WEIGHT, own.mix_count]))
        return self.replace(known=self.known.widened(widening))

    def distribution(self, estimates: Estimates) -> Distribution:
        known = self.known
        new = self.new
        is_known = estimates.known
        return Distribution(
            value=estimates.value,
            scale=np.where(is_known, known.factor * known.widths(estimates), new.factor * new.widths(estimates)),
            degrees_of_freedom=np.where(is_known, known.degrees_of_freedom, new.degrees_of_freedom),
            calibrated=np.where(is_known, known.calibrated, new.calibrated),
            power=np.where(is_known, known.power, new.power),
            least=-np.inf if self.least is None else self.least,
        )


def held_out_chances(
    results: Floats, new_mixes: HeldOut, new_studies: HeldOut | None, studies: bool, study: Ints | None = None
) -> Floats:
    """Where each held-out measurement of one case fell in its distribution, from 0 to 1; NaN if that cannot be told.

    Each fold is scored with the other folds' calibration, so the coverage that follows is itself held out.
    """
    scored = new_mixes
    if studies and new_studies:
        scored = new_studies
    chances = np.full(len(scored.rows), np.nan)
    for fold in np.unique(scored.fold):
        in_fold = scored.fold == fold
        other_mixes = _without(new_mixes, scored.rows[in_fold])
        other_studies = new_studies and _without(new_studies, scored.rows[in_fold])
        if other_mixes.mix_count < 2 or (other_studies and other_studies.mix_count < 2):
            continue
        calibration = Calibration.learn(results, other_mixes, other_studies, study)
        distribution = calibration.distribution(scored.take(in_fold))
        chances[in_fold] = distribution.below(scored.measured[in_fold])
    return chances


def _without(held_out: HeldOut, rows: Ints) -> HeldOut:
    return held_out.take(~np.isin(held_out.rows, rows))


def _t_95(degrees_of_freedom: float) -> float:
    """The 95th percentile of Student's t: half the width of its central 90%."""
    return float(stdtrit(degrees_of_freedom, 0.95))


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _learn_spread(held_out: HeldOut, positive: bool, tested: int, enough: int) -> Spread:
    """`tested` counts the independent mixes or laboratories, and `enough` of them calibrate."""
    shape = _likeliest_shape(held_out, positive)
    ratios = shape.ratios(held_out)
    if held_out.mix_count >= CALIBRATED_MIXES and tested >= enough:
        # The scale that puts the right share of errors inside the usual intervals, with the allowance of a
        # conformal prediction for the next mix.
        nu = shape.degrees_of_freedom
        levels = np.minimum(_MATCHED_LEVELS * (1 + 1 / held_out.mix_count), 0.99)
        scales = np.quantile(ratios, levels) / stdtrit(nu, (1 + _MATCHED_LEVELS) / 2)
        half_width = float(scales.mean()) * _t_95(nu)
    else:
        nu = float(np.clip(tested - 1, 3, _USUAL_DEGREES_OF_FREEDOM))
        half_width = _root_mean_square(ratios) * _t_95(max(tested - 1, 2))
    half_width = max(half_width, 1e-9)
    if held_out.has_model_sd:
        prior_share = MODEL_SD_PRIOR_WEIGHT / (MODEL_SD_PRIOR_WEIGHT + held_out.mix_count)
        half_width = half_width ** (1 - prior_share) * MODEL_SD_HALF_WIDTH**prior_share
    return shape.replace(factor=half_width / _t_95(nu), degrees_of_freedom=nu, calibrated=tested >= enough)


def _likeliest_shape(held_out: HeldOut, positive: bool) -> Spread:
    """The skew, the growth with distance and the tails that best explain the errors, each mix counting once."""
    typical = float(np.median(np.abs(held_out.value)) or np.abs(held_out.measured).max() or 1)
    distance = max(float(held_out.distance.mean()), 0.02)
    powers = _POWERS if positive else (1.0,)
    reaches = _REACHES[:1] if held_out.has_model_sd else _REACHES
    candidates = []
    for power, reach in product(powers, reaches):
        shape = Spread(
            factor=1, degrees_of_freedom=1, calibrated=False, power=power, typical=typical, reach=reach * distance
        )
        scores = _log_posterior(shape, held_out)
        best = shape.replace(degrees_of_freedom=_DEGREES_OF_FREEDOM[scores.argmax()])
        candidates.append((scores.max(), best))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _log_posterior(shape: Spread, held_out: HeldOut) -> Floats:
    """Up to a constant, that of `shape` with each of `_DEGREES_OF_FREEDOM`, at its likeliest scale."""
    nu = np.array(_DEGREES_OF_FREEDOM)[:, None]
    ratios = shape.ratios(held_out)

    # The squared scale of Student's t, by expectation-maximisation.
    variance = np.full(nu.shape, np.mean(ratios) ** 2 + 1e-18)
    for _ in range(_EM_STEPS):
        weights = (nu + 1) / (nu + ratios**2 / variance)
        variance = np.mean(weights * ratios**2, axis=1, keepdims=True) + 1e-18

    # ln t(r) = -(ν + 1)/2 ln(1 + r²/νσ²) - ln(νσ²)/2 - ln B(1/2, ν/2)
    log_density = -(nu + 1) / 2 * np.log1p(ratios**2 / variance / nu)
    log_density -= np.log(variance * nu) / 2 + betaln(0.5, nu / 2)
    # The Jacobians, from the ratio to the departure and from that to the measurement.
    log_density -= np.log(shape.widths(held_out))
    if shape.power < 1:
        log_density += (shape.power - 1) * np.log(held_out.measured / held_out.value)

    power_z = (shape.power - _POWER_PRIOR_MEAN) / _POWER_PRIOR_SD
    nu_z = np.log(nu[:, 0] / _USUAL_DEGREES_OF_FREEDOM) / _DEGREES_OF_FREEDOM_PRIOR_LOG_SD
    return log_density.mean(axis=1) * held_out.mix_count - (power_z**2 + nu_z**2) / 2
