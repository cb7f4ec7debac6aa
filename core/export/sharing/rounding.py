"""Numbers made coarse enough to give away no tested value."""

import math

STEPS_IN_RANGE = 10
"""A range's ends are moved out by at most this part of it."""
LONE_VALUE_SPAN = 0.4
"""A value that never varies is rounded as though it had varied by this share of itself."""


def round_step(most: float) -> float:
    """The greatest of 1, 2 and 5 times a power of ten that does not exceed `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return max(digit * power for digit in (1, 2, 5) if digit * power <= most * (1 + 1e-9))


def step_for(low: float, high: float) -> float:
    span = high - low
    if span <= 1e-9 * abs(high):
        span = LONE_VALUE_SPAN * abs(high)
    return round_step(span / STEPS_IN_RANGE)


def widened(low: float, high: float) -> tuple[float, float]:
    """The nearest round numbers beyond each end. Zero stays, since it says only that an ingredient can be absent."""
    if math.isnan(low) or low == high == 0:
        return low, high
    step = step_for(low, high)
    below = (math.ceil(low / step - 1e-6) - 1) * step
    above = (math.floor(high / step + 1e-6) + 1) * step
    if low >= 0:
        below = max(below, 0)
    return tidy(below), tidy(above)


def rounded_down(value: float) -> float:
    """To 1, 2 or 5 times a power of ten, for a value that is not negative."""
    return tidy(round_step(value)) if value else 0.0


def tidy(value: float) -> float:
    """Without the last digits that binary arithmetic leaves."""
    return float(f"{value:.12g}")
