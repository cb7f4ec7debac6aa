"""From held-out errors to the distribution of a new measurement."""

import numpy as np
from scipy.special import stdtrit

from core.common.records import Floats, Record
from core.training.distribution import Distribution
from core.training.estimates import Estimates, HeldOut

CALIBRATED_MIXES = 20


class Spread(Record):
    """How wide errors are in one case: a known laboratory or a new one."""

    factor: float
    freedom: float
    calibrated: bool


def _widths(estimates: Estimates, log: bool) -> Floats:
    own = estimates.spread / estimates.value if log else estimates.spread
    return np.where(np.isnan(own), np.hypot(1, 3 * estimates.distance), own)


def _learn_spread(held_out: HeldOut, log: bool) -> Spread:
    errors = np.log(held_out.measured / held_out.value) if log else held_out.measured - held_out.value
    ratios = np.abs(errors) / _widths(held_out, log)
    mixes = held_out.mix_count
    if mixes < CALIBRATED_MIXES:
        return Spread(factor=float(np.sqrt(np.mean(ratios**2))) + 1e-300, freedom=max(mixes - 1, 2), calibrated=False)
    reach = np.quantile(ratios, 0.9 * (mixes + 1) / mixes)
    return Spread(factor=float(reach / stdtrit(5, 0.95)) + 1e-300, freedom=5, calibrated=True)


class Calibration(Record):
    log: bool
    positive: bool
    known: Spread
    new: Spread

    @classmethod
    def learn(cls, results: Floats, new_mixes: HeldOut, new_studies: HeldOut | None) -> "Calibration":
        """`results` are all those of the training table."""
        log = bool(results.min() > 0)
        known = _learn_spread(new_mixes, log)
        new = (
            _learn_spread(new_studies, log) if new_studies else known.replace(factor=2 * known.factor, calibrated=False)
        )
        return cls(log=log, positive=bool(results.min() >= 0), known=known, new=new)

    def distribution(self, estimates: Estimates) -> Distribution:
        def pick(name: str) -> Floats:
            return np.where(estimates.known, getattr(self.known, name), getattr(self.new, name))

        scale = pick("factor") * _widths(estimates, self.log)
        least = 0.0 if self.positive else -np.inf
        return Distribution(estimates.value, scale, pick("freedom"), pick("calibrated"), self.log, least)


def held_out_chances(results: Floats, new_mixes: HeldOut, new_studies: HeldOut | None, studies: bool) -> Floats:
    """Where each held-out measurement of one case fell in its distribution, from 0 to 1; NaN if that cannot be told.

    Each fold is scored with the other folds' calibration, so the coverage that follows is itself held out.
    """
    scored = new_studies if studies and new_studies else new_mixes
    chances = np.full(len(scored.rows), np.nan)
    for fold in np.unique(scored.fold):
        mine = scored.fold == fold
        others = scored.take(~np.isin(scored.rows, scored.rows[mine]))
        if others.mix_count >= 2:
            calibration = Calibration.learn(results, *((new_mixes, others) if studies else (others, new_studies)))
            chances[mine] = calibration.distribution(scored.take(mine)).below(scored.measured[mine])
    return chances
