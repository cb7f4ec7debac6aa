"""One declaration for each setting, from which the form, `--set`, the saved file and the report all come."""

from collections.abc import Collection, Mapping
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from core.common.errors import InputError
from core.common.records import Record

Preset = Literal["recommended", "published"]
PRESETS: dict[Preset, str] = {
    "recommended": "Recommended: changed to predict well",
    "published": "Published: the papers' own method",
}
RELATIONS = {"gt": "greater than", "ge": "greater than or equal to", "lt": "less than", "le": "less than or equal to"}


class LimitError(InputError):
    """A setting's `value` is beyond its `limit`. `relation` is one of `RELATIONS`."""

    def __init__(self, message: str, field: str, declared: FieldInfo, relation: str, limit: float, value: Any) -> None:
        super().__init__(message, field)
        self.declared = declared
        self.relation = relation
        self.limit = limit
        self.value = value

    def __reduce__(self) -> tuple[type[InputError], tuple[str, str | None]]:
        """It leaves a worker process as a plain fault."""
        return InputError, (str(self), self.field)


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    unit: str = "",
    is_difference: bool = False,
    published: Any = None,
    choices: Mapping[Any, str] | None = None,
    **limits: Any,
) -> Any:
    """Declare a setting.

    Parameters
    ----------
    default
        Its value in the recommended preset, or `...` if the user must give one.
    label, help
        What the form shows beside it, and its tooltip, in an engineer's words.
    is_difference
        It is a change or a standard deviation, which matters when a temperature is shown in another unit.
    published
        Its value in the published preset, where that differs.
    choices
        For a setting with a few fixed values, the words shown for each.
    limits
        `ge`, `gt`, `le` and `lt`.
    """
    extra: dict[str, Any] = {
        "unit": unit,
        "is_difference": is_difference,
        "published": published,
        "choices": dict(choices or {}),
    }
    return Field(default, title=label, description=help, json_schema_extra=extra, **limits)


def detail(field: FieldInfo, name: Literal["unit", "is_difference", "published", "choices"]) -> Any:
    """What `setting` was told beyond the default, label, help and limits."""
    extra = field.json_schema_extra
    return extra.get(name) if isinstance(extra, dict) else None


class Settings(Record):
    """A group of settings. A validator that spans several raises `InputError(message, field)`."""

    model_config = ConfigDict(allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any], preset: Preset = "recommended") -> Self:
        """The preset's values, overridden by `values`. A fault is an `InputError` that names its field."""
        papers = {name: detail(field, "published") for name, field in cls.model_fields.items()}
        start = {name: value for name, value in papers.items() if value is not None and preset == "published"}
        try:
            return cls(**{**start, **values})
        except ValidationError as error:
            raise cls._explain(error.errors()[0]) from None

    @classmethod
    def _explain(cls, fault: Any) -> InputError:
        cause = fault.get("ctx", {}).get("error")
        name = str(fault["loc"][0]) if fault["loc"] else None
        if isinstance(cause, InputError):
            return InputError(str(cause), cause.field or name)
        if name not in cls.model_fields:
            return InputError(f"There is no setting called {name}." if name else fault["msg"], name)
        label = cls.model_fields[name].title or name
        if fault["type"] == "missing" or fault["input"] is None:
            return InputError(f"{label} is needed.", name)
        reason = (
            fault["msg"]
            .replace("Input should", "must")
            .partition(", unable")[0]
            .replace("valid integer", "whole number")
        )
        message = f"{label} {reason}, not {fault['input']}."
        for relation in fault.get("ctx", {}).keys() & RELATIONS.keys():
            return LimitError(message, name, cls.model_fields[name], relation, fault["ctx"][relation], fault["input"])
        return InputError(message, name)

    def describe(self, without: Collection[str] = ()) -> list[tuple[str, str]]:
        """Each label with its value in words, for a report. `without` names fields to leave out."""
        lines = []
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            if field.title and value is not None and name not in without:
                if isinstance(value, bool):
                    words = "yes" if value else "no"
                elif isinstance(value, float):
                    words = f"{value:g}"
                else:
                    words = (detail(field, "choices") or {}).get(value, str(value))
                lines.append((field.title, f"{words} {detail(field, 'unit') or ''}".strip()))
        return lines
