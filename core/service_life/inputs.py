"""What the user has typed for service life. It is kept as typed, so that a half-filled form is saved too."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field, ValidationError

from core.common.errors import InputError
from core.common.records import Record
from core.common.settings import Settings
from core.concrete.columns import ColumnSpec

MethodName = Literal["fib", "life365"]
Values = dict[str, int | float | str]
MOST_CONCRETES = 8

Form = TypeVar("Form", bound=Settings)


class Entry(Record):
    """One concrete. `mix` names the mix whose prediction is its coefficient; None is typed results."""

    values: Values = {}
    mix: str | None = None


class Case(Record):
    """A structure, and the concretes that are compared in it.

    `confirmed_units` are, by the header of a model's result, the assumed units that the user has said are right.
    """

    structure: Values = {}
    concretes: tuple[Entry, ...] = Field((Entry(),), min_length=1, max_length=MOST_CONCRETES)
    confirmed_units: dict[str, str] = {}

    def name_of(self, place: int) -> str:
        entry = self.concretes[place]
        return str(entry.values.get("name") or entry.mix or f"Concrete {place + 1}")

    def with_unit_confirmed(self, result: ColumnSpec) -> "Case":
        return self.replace(confirmed_units=self.confirmed_units | {result.header: result.unit})

    def with_entry(self, place: int, entry: Entry) -> "Case":
        return self.replace(concretes=(*self.concretes[:place], entry, *self.concretes[place + 1 :]))

    def without(self, place: int) -> "Case":
        return self.replace(concretes=self.concretes[:place] + self.concretes[place + 1 :] or (Entry(),))

    def with_mixes(self, names: list[str]) -> "Case":
        """A concrete for each mix that has none, in place of any that are still blank."""
        kept = [entry for entry in self.concretes if entry != Entry()]
        test: Values = next(({"test": e.values["test"]} for e in kept if e.mix is not None and "test" in e.values), {})
        new = [Entry(mix=name, values=test) for name in names if all(entry.mix != name for entry in kept)]
        return self.replace(concretes=tuple(kept + new)[:MOST_CONCRETES] or (Entry(),))


class LifeInputs(Record):
    """Each method has its own case, since the parameters of one mean something else in the other."""

    method: MethodName = "fib"
    fib: Case = Case()
    life365: Case = Case()

    @property
    def case(self) -> Case:
        return getattr(self, self.method)

    @property
    def is_blank(self) -> bool:
        return self.fib == self.life365 == Case()

    def with_case(self, case: Case) -> "LifeInputs":
        return self.replace(**{self.method: case})


@dataclass(frozen=True)
class Review(Generic[Form]):
    """A form's settings if it is whole and right; else its first fault, and the fields still to fill."""

    settings: Form | None
    fault: InputError | None = None
    missing: tuple[str, ...] = ()


def review(form: type[Form], values: Mapping[str, Any], needed: tuple[str, ...] = ()) -> Review[Form]:
    """A wrong value is found even while other fields are blank. `needed` adds to the fields that have no default."""
    missing = tuple(
        name
        for name, field in form.model_fields.items()
        if name not in values and (field.is_required() or name in needed)
    )
    try:
        settings = form(**values)
    except ValidationError as error:
        wrong = [fault for fault in error.errors() if fault["type"] != "missing"]
        return Review(None, form._explain(wrong[0]) if wrong else None, missing)
    return Review(None if missing else settings, None, missing)
