"""Whether a run of misses shows a shift: Page's CUSUM, as a likelihood ratio that allows for errors in common.

docs/tracking-methods.md has the formulas, and tests/benchmarks/tracking.py the rates of false and of true alarms.
"""

from typing import NamedTuple

import numpy as np

from core.common.records import Floats

SOUGHT_SHIFT = np.log(1.3)
SOUGHT_SDS = (1.0, 2.6)
"""The chart is keenest for `SOUGHT_SHIFT`, or for the nearest shift that is within this many standard deviations."""
THRESHOLD = 4.0
OTHER_TEST_THRESHOLD = 8.0
RETURN_THRESHOLD = 5.0
"""Logarithms of likelihood ratios. It takes more to call a shift over than to raise the alarm."""
GREATEST_MISS = 2.8
"""In standard deviations. A greater miss counts as this, since it may be a slip."""
CONTROL_LIMIT = 3.0
OTHER_TEST_CONTROL_LIMIT = 4.0
"""In standard deviations. A mix beyond them is named, but raises no alarm."""
SCATTER_PRIOR_MIXES = 12
LEAST_VARIANCE_SHARE = 0.8
"""The expected scatter counts as so many mixes beside those on the chart, which can lower it only to this share."""
LONGEST_CHANCE_RUN = 4
"""A shift that is over within so many mixes was probably chance, and so counts towards their scatter."""
FEWEST_MIXES = 2
LONGEST_RUN = 40
SAME_RECIPE_CORRELATION = 0.25
"""Two castings of one recipe share the model's error for that recipe."""


class Misses(NamedTuple):
    """For each mix in order: its mean `ln(measured / predicted)`, and the standard deviation that this should have.

    `learnt` counts the mixes behind its prediction, and `recipe` is a code shared by the castings of one recipe.
    """

    log_ratio: Floats
    sd: Floats
    learnt: Floats
    recipe: Floats

    @property
    def z(self) -> Floats:
        return np.clip(self.log_ratio / self.sd, -GREATEST_MISS, GREATEST_MISS)


class Alarm(NamedTuple):
    """Places among the mixes: the shift's likeliest `start`, where it was `raised`, and where results came back."""

    start: int
    raised: int
    end: int | None
    sign: int


def find_alarms(misses: Misses, *, is_target: bool = True) -> list[Alarm]:
    """In order. Each mix is judged as it came, so later results never take back the fact of an alarm."""
    threshold = THRESHOLD if is_target else OTHER_TEST_THRESHOLD
    z = misses.z
    squares = z**2
    alarms = []
    first = 0
    latest = 0
    while latest < len(z):
        earliest = max(first, latest + 1 - LONGEST_RUN)
        sums, ratios = _runs_ending_at(misses, z, earliest, latest)
        ratios /= _variance_share(squares[: latest + 1].sum(), latest + 1, sums)
        ratios[: FEWEST_MIXES - 1] = -np.inf
        best = int(ratios.argmax())
        if ratios[best] <= threshold:
            latest += 1
            continue
        sign = int(np.sign(sums[best]))
        start = latest - best
        end = _return(sign * z, start, latest)
        alarms.append(Alarm(_likeliest_start(sign * z[:end], earliest, latest), latest, end, sign))
        if end is None:
            break
        if end - start > LONGEST_CHANCE_RUN:
            squares[start:end] = (z[start:end] - z[start:end].mean()) ** 2
        first = end
        latest = end
    return alarms


def _runs_ending_at(misses: Misses, z: Floats, earliest: int, latest: int) -> tuple[Floats, Floats]:
    """For the runs of 1, 2, ... mixes: the sum of `z`, and the log likelihood ratio of a shift in its direction."""
    back = np.arange(latest, earliest - 1, -1)
    m = np.arange(1, len(back) + 1)
    S = np.cumsum(z[back])
    mu = np.cumsum(np.clip(SOUGHT_SHIFT / misses.sd[back], *SOUGHT_SDS))

    # Any two mixes share the error in the model's level, which is about 1/n of the variance after n mixes.
    same_recipe = np.tril(misses.recipe[back, None] == misses.recipe[back], -1).sum(axis=1)
    V = m + m * (m - 1) / (misses.learnt[latest] + 1) + 2 * SAME_RECIPE_CORRELATION * np.cumsum(same_recipe)

    # ln N(|S|; μ, V) - ln N(|S|; 0, V)
    return S, mu * (np.abs(S) - mu / 2) / V


def _variance_share(total_squares: float, mixes: int, sums: Floats) -> Floats:
    """For each run, the variance of all the mixes' `z`, with the run's about their own mean: 1 if it is as expected."""
    squares = total_squares - sums**2 / np.arange(1, len(sums) + 1)
    share = (SCATTER_PRIOR_MIXES + squares) / (SCATTER_PRIOR_MIXES + mixes - 1)
    return np.maximum(share, LEAST_VARIANCE_SHARE)


def _return(z: Floats, start: int, raised: int) -> int | None:
    """The first mix of the run which shows that an upward shift is over: a CUSUM with the hypotheses exchanged."""
    cusum = 0.0
    end = raised + 1
    for latest in range(raised + 1, len(z)):
        size = min(z[start:end].mean(), SOUGHT_SDS[1])
        cusum += size * (size / 2 - z[latest])
        if cusum <= 0:
            cusum = 0.0
            end = latest + 1
        elif cusum > RETURN_THRESHOLD:
            return end
    return None


def _likeliest_start(z: Floats, earliest: int, raised: int) -> int:
    """The maximum-likelihood start of an upward step of unknown size, which lasts to the end of `z`."""
    starts = np.arange(earliest, raised + 2 - FEWEST_MIXES)
    sums = np.cumsum(z[::-1])[::-1][starts]
    return int(starts[np.argmax(sums / np.sqrt(len(z) - starts))])
