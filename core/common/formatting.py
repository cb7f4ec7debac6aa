"""Numbers and text as an engineer reads them."""

import math

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
UNKNOWN = "–"


def superscript(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS)


def number(value: float | None, digits: int = 3) -> str:
    """`digits` significant digits, with whole numbers in full: 3592, 0.452, 8.50×10⁻¹²."""
    if value is None or not math.isfinite(value):
        return UNKNOWN
    if value == 0:
        return "0"
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    power = int(exponent)
    if not -3 <= power <= 6:
        return f"{mantissa}×10{superscript(power)}"
    if value == round(value):
        return f"{value:.0f}"
    return f"{value:.{max(digits - 1 - power, 0)}f}"


def given(value: float) -> str:
    """A value that somebody typed or measured, without padding or rounding: 0.45, 306.7."""
    if not math.isfinite(value) or (value and not 1e-4 <= abs(value) < 1e6):
        return number(value, 4)
    return f"{value:.6g}"


def editable(value: float | str | None) -> str:
    """A value as it stands in a field."""
    if value is None:
        return ""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def one_line(text: str) -> str:
    """Without line breaks or runs of spaces, which headers often hold."""
    return " ".join(text.split())


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.0%}"


def count(amount: int, one: str, many: str = "") -> str:
    """ "1 mix", "12 mixes"."""
    return f"{amount:,} {one if amount == 1 else many or one + 's'}"
