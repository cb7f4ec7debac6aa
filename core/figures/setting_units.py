"""Settings in the units that the laboratory reads. They are declared, checked and stored in SI units."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from pydantic.fields import FieldInfo

from core.common.errors import InputError
from core.common.formatting import given
from core.common.settings import RELATIONS, LimitError, detail
from core.figures.display_units import (
    CONVERTED_DIGITS,
    difference,
    is_converted,
    si_unit_printed_as,
    to_display,
    unit_words,
)

_SOUND_DIGITS = 12
"""Beyond these a converted limit is rounding noise, which must not tip it inwards."""


def setting_unit(declared: FieldInfo) -> str | None:
    """None if it is the same in either system."""
    unit = si_unit_printed_as(detail(declared, "unit") or "")
    return difference(unit) if detail(declared, "is_difference") else unit


def converted_error(error: InputError) -> InputError:
    """A limit is rounded inwards, so that the figure which is quoted can be typed."""
    if not isinstance(error, LimitError) or not is_converted(unit := setting_unit(error.declared)):
        return error
    rounding = ROUND_CEILING if error.relation in ("gt", "ge") else ROUND_FLOOR
    limit = Context(CONVERTED_DIGITS, rounding).create_decimal(f"{to_display(error.limit, unit):.{_SOUND_DIGITS}g}")
    wanted = f"{RELATIONS[error.relation]} {given(float(limit))} {unit_words(unit)}"
    typed = given(to_display(float(error.value), unit))
    return InputError(f"{error.declared.title} must be {wanted}, not {typed}.", error.field)
