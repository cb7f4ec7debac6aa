"""A setting's value between the unit in which it is stored, and that in which it is shown and typed."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from core.common.errors import InputError
from core.common.formatting import editable
from core.common.settings import Settings
from core.figures.display_units import as_given, display_unit, from_display, is_converted, unit_words
from core.figures.setting_units import converted_error, setting_unit
from core.importing.number_lists import read_list

_Schema = TypeVar("_Schema", bound=Settings)


def shown_setting(value: Any, unit: str | None) -> Any:
    if not is_converted(unit):
        return value
    return _each_number(value, unit, lambda number: as_given(number, unit))


def stored_setting(typed: Any, unit: str | None) -> Any:
    if not is_converted(unit):
        return typed
    return _each_number(typed, display_unit(unit), lambda number: from_display(number, unit))


def parse_typed_settings(schema: type[_Schema], typed: Mapping[str, Any], others: Mapping[str, Any]) -> _Schema:
    """`typed` are in the units shown, and override `others`, which are in the declared ones."""
    values = {name: stored_setting(value, setting_unit(schema.model_fields[name])) for name, value in typed.items()}
    try:
        return schema.parse({**others, **values})
    except InputError as error:
        raise converted_error(error) from None


def described(settings: Settings) -> list[tuple[str, str]]:
    """`Settings.describe`, in the units shown."""
    converted = {}
    for name, declared in type(settings).model_fields.items():
        if is_converted(unit := setting_unit(declared)):
            converted[declared.title] = f"{editable(shown_setting(getattr(settings, name), unit))} {unit_words(unit)}"
    return [(title, converted.get(title, words)) for title, words in settings.describe()]


def _each_number(value: Any, unit: str | None, convert: Callable[[float], float]) -> Any:
    """Of a number, or of a list of them as text. Other text is left for the settings to refuse."""
    if not isinstance(value, str):
        return None if value is None else convert(value)
    try:
        return " ".join(editable(convert(number)) for number in read_list(value, near=10, unit=unit))
    except InputError:
        return value
