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
_USUAL_POWER, _POWER_DOUBT = 0.4, 0.3
_REACHES = (1.5, 3.0, 6.0)
"""The distances at which errors may have grown by √2, as multiples of the held-out rows' mean distance."""
_FREEDOMS = (3.0, 4.0, 6.0, 10.0)
_USUAL_FREEDOM = 5.0
_MATCHED = np.array([0.8, 0.85, 0.9, 0.95])
_OWN_WORD, _OWN_HALF_WIDTH = 15, 1.85
"""A model's own standard deviation counts as this many mixes, which put 90% within this many deviations."""
_UNTESTED_LABORATORY = 2.0
"""How much wider a new laboratory's errors are taken to be, where neither a test nor the model can say."""
_REFERENCE_WORD, _NEWCOMER = 8, 1.15
"""Beside a laboratory's few errors, those of reference data count as this many mixes, and as this much larger."""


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
    freedom: float = Field(ge=1, allow_inf_nan=False)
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

    def usual_half_width(self, held_out: HeldOut) -> float:
        return self.factor * float(np.median(self.widths(held_out)) * stdtrit(self.freedom, 0.95))


class Calibration(Record):
    """`least` is the lowest that any interval goes, or None if results can be negative."""

    least: float | None
    known: Spread
    new: Spread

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
            tested = new_studies.mix_count if study is None else len(np.unique(study[new_studies.rows]))
            new = _learn_spread(new_studies, positive, tested, CALIBRATED_STUDIES)
            shortfall = 1.1 * known.usual_half_width(at_home) / new.usual_half_width(new_studies)
            calibrated = new.calibrated and new_studies.mix_count >= CALIBRATED_MIXES
            new = new.replace(factor=new.factor * max(shortfall, 1), calibrated=calibrated)
        else:
            widening = _UNTESTED_LABORATORY if np.isnan(new_mixes.spread).any() else max(1, 1 / known.factor)
            new = known.replace(factor=known.factor * widening, calibrated=False)
        return cls(least=floor_of(results) / 10 if results.min() >= 0 else None, known=known, new=new)

    def for_laboratory(self, results: Floats, own: HeldOut) -> "Calibration":
        """With `known` suited to the laboratory that joined reference data, from the errors on its `own` mixes.

        Enough mixes calibrate by themselves. Fewer can only widen the interval, since they may be close by luck.
        """
        known, mixes = self.known, own.mix_count
        if mixes >= CALIBRATED_MIXES:
            return self.replace(known=_learn_spread(own, bool(results.min() > 0), mixes, CALIBRATED_MIXES))
        usual = known.factor * stdtrit(known.freedom, 0.95)
        seen = ndtri(0.95) * np.sqrt(np.mean(known.ratios(own) ** 2)) / usual
        widening = np.sqrt(np.average([_NEWCOMER**2, seen**2], weights=[_REFERENCE_WORD, mixes]))
        return self.replace(known=known.replace(factor=known.factor * max(widening, 1)))

    def distribution(self, estimates: Estimates) -> Distribution:
        def pick(name: str) -> Floats:
            return np.where(estimates.known, getattr(self.known, name), getattr(self.new, name))

        scale = pick("factor") * np.where(estimates.known, self.known.widths(estimates), self.new.widths(estimates))
        least = -np.inf if self.least is None else self.least
        return Distribution(estimates.value, scale, pick("freedom"), pick("calibrated"), pick("power"), least)


def held_out_chances(
    results: Floats, new_mixes: HeldOut, new_studies: HeldOut | None, studies: bool, study: Ints | None = None
) -> Floats:
    """Where each held-out measurement of one case fell in its distribution, from 0 to 1; NaN if that cannot be told.

    Each fold is scored with the other folds' calibration, so the coverage that follows is itself held out.
    """
    scored = new_studies if studies and new_studies else new_mixes
    chances = np.full(len(scored.rows), np.nan)
    for fold in np.unique(scored.fold):
        mine = scored.fold == fold
        mixes, laboratories = (
            held and held.take(~np.isin(held.rows, scored.rows[mine])) for held in (new_mixes, new_studies)
        )
        if mixes and mixes.mix_count >= 2 and not (laboratories and laboratories.mix_count < 2):
            calibration = Calibration.learn(results, mixes, laboratories, study)
            chances[mine] = calibration.distribution(scored.take(mine)).below(scored.measured[mine])
    return chances


def _learn_spread(held_out: HeldOut, positive: bool, tested: int, enough: int) -> Spread:
    """`tested` counts the independent mixes or laboratories, and `enough` of them calibrate."""
    shape = _likeliest_shape(held_out, positive)
    ratios = shape.ratios(held_out)
    if held_out.mix_count >= CALIBRATED_MIXES and tested >= enough:
        # The scale that puts the right share of errors inside the usual intervals, with the allowance of a
        # conformal prediction for the next mix.
        levels = np.minimum(_MATCHED * (1 + 1 / held_out.mix_count), 0.99)
        scale = np.mean(np.quantile(ratios, levels) / stdtrit(shape.freedom, (1 + _MATCHED) / 2))
        freedom, half_width = shape.freedom, scale * stdtrit(shape.freedom, 0.95)
    else:
        freedom = min(max(tested - 1.0, 3.0), _USUAL_FREEDOM)
        half_width = np.sqrt(np.mean(ratios**2)) * stdtrit(max(tested - 1, 2), 0.95)
    half_width = max(half_width, 1e-9)
    if not np.isnan(held_out.spread).any():
        trust = _OWN_WORD / (_OWN_WORD + held_out.mix_count)
        half_width = half_width ** (1 - trust) * _OWN_HALF_WIDTH**trust
    return shape.replace(factor=half_width / stdtrit(freedom, 0.95), freedom=freedom, calibrated=tested >= enough)


def _likeliest_shape(held_out: HeldOut, positive: bool) -> Spread:
    """The skew, the growth with distance and the tails that best explain the errors, each mix counting once."""
    typical = float(np.median(np.abs(held_out.value)) or np.abs(held_out.measured).max() or 1)
    distance = max(float(held_out.distance.mean()), 0.02)
    reaches = _REACHES if np.isnan(held_out.spread).any() else _REACHES[:1]
    freedoms = np.array(_FREEDOMS)[:, None]
    candidates = []
    for power, reach in product(_POWERS if positive else (1.0,), reaches):
        shape = Spread(factor=1, freedom=1, calibrated=False, power=power, typical=typical, reach=reach * distance)
        ratios = shape.ratios(held_out)
        variance = np.full(freedoms.shape, np.mean(ratios) ** 2 + 1e-18)
        for _ in range(8):
            variance = np.mean((freedoms + 1) / (freedoms + ratios**2 / variance) * ratios**2, axis=1, keepdims=True)
            variance += 1e-18
        density = -(freedoms + 1) / 2 * np.log1p(ratios**2 / variance / freedoms) - np.log(shape.widths(held_out))
        density -= np.log(variance * freedoms) / 2 + betaln(0.5, freedoms / 2)
        if power < 1:
            density += (power - 1) * np.log(held_out.measured / held_out.value)
        belief = ((power - _USUAL_POWER) / _POWER_DOUBT) ** 2 + (np.log(freedoms[:, 0] / _USUAL_FREEDOM) / 0.4) ** 2
        scores = density.mean(axis=1) * held_out.mix_count - belief / 2
        candidates.append((scores.max(), shape.replace(freedom=_FREEDOMS[scores.argmax()])))
    return max(candidates, key=lambda candidate: candidate[0])[1]
