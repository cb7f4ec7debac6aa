"""The average strength that a mix must reach for a specified one, after ACI 301."""

from typing import NamedTuple

from core.concrete.units import factor


class _Edition(NamedTuple):
    """With no record, the margins are for f'c under `low`, up to `high`, and above it."""

    unit: str
    low: float
    high: float
    margins: tuple[float, float, float]
    single_test_shortfall: float


_SI = _Edition("MPa", 21, 35, (7.0, 8.3, 5.0), 3.5)
_INCH_POUND = _Edition("psi", 3000, 5000, (1000, 1200, 700), 500)


def required_average(specified: float, deviation: float | None, unit: str | None) -> float:
    """f'cr from f'c and the standard deviation s of the plant's record, if it has one. All are in `unit`."""
    edition = _INCH_POUND if unit in ("psi", "ksi") else _SI
    size = factor(unit, edition.unit) or 1
    f_c = specified * size
    if deviation is None:
        return _without_record(f_c, edition) / size
    s = deviation * size
    if f_c <= edition.high:
        for_single_tests = f_c + 2.33 * s - edition.single_test_shortfall
    else:
        for_single_tests = 0.9 * f_c + 2.33 * s
    return max(f_c + 1.34 * s, for_single_tests) / size


def _without_record(f_c: float, edition: _Edition) -> float:
    if f_c < edition.low:
        return f_c + edition.margins[0]
    if f_c <= edition.high:
        return f_c + edition.margins[1]
    return 1.1 * f_c + edition.margins[2]
