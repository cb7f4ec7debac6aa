"""A specification: a named list of requirements. It names tests and units, and so belongs to no one model."""

from functools import cache
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from core.common.errors import InputError
from core.common.formatting import given
from core.common.settings import Settings, setting
from core.concrete.classes import higher_is_better
from core.concrete.columns import ColumnSpec
from core.concrete.meanings import STRENGTH, meanings
from core.concrete.required_average import required_average
from core.concrete.units import factor
from core.training.trained import TrainedModel

SPECIFIED_STRENGTH = "specified_strength"
WATER_BINDER = "water_binder"
WATER_CEMENT = "water_cement"
BINDER = "binder"
CEMENT = "cement"
ALL_ADDITIONS = "all_additions"
_OF_COLUMN = "column:"
"""Begins the subject of a test that the program does not know, which then goes by its header."""
_LEAST_RATIO = 0.1
_MOST_RATIO = 2.0
_LEAST_STRENGTH_MPA = 1.0

Ends = Literal["least", "most", "both"]


class Subject(NamedTuple):
    """What a requirement can be about. One that is no test follows from the recipe."""

    label: str
    unit: str | None
    ends: Ends
    is_test: bool


@cache
def subjects() -> dict[str, Subject]:
    """By key, in the order in which they are offered."""
    found = {}
    for key, meaning in meanings().items():
        if meaning.group != "result" or key == "other_result":
            continue
        if key == STRENGTH:
            found[SPECIFIED_STRENGTH] = Subject("Strength (f'c)", meaning.unit, "least", True)
            found[key] = Subject("Average strength", meaning.unit, "least", True)
        elif higher_is_better(key):
            found[key] = Subject(meaning.label, meaning.unit, "least", True)
        else:
            found[key] = Subject(meaning.label, meaning.unit, "most" if meaning.chloride else "both", True)
    found[WATER_BINDER] = Subject("w/cm", None, "most", False)
    found[WATER_CEMENT] = Subject("w/c, of the cement alone", None, "most", False)
    found[BINDER] = Subject("Binder", "kg/m3", "both", False)
    found[CEMENT] = Subject("Cement", "kg/m3", "both", False)
    for key, meaning in meanings().items():
        if meaning.group == "binder" and key != CEMENT:
            found[key] = Subject(f"{meaning.label} in the binder", "%", "both", False)
    found[ALL_ADDITIONS] = Subject("All additions in the binder", "%", "both", False)
    return found


def subject_called(key: str) -> Subject:
    if key.startswith(_OF_COLUMN):
        return Subject(key.removeprefix(_OF_COLUMN), None, "both", True)
    if key not in subjects():
        raise InputError(f"A requirement cannot be about “{key}”.", "subject")
    return subjects()[key]


def subject_of(result: ColumnSpec) -> str:
    """The key of a test."""
    if result.meaning in subjects():
        return str(result.meaning)
    return f"{_OF_COLUMN}{result.header}"


def test_of(subject: str) -> str:
    """The key of the test by whose results a subject is judged."""
    return STRENGTH if subject == SPECIFIED_STRENGTH else subject


class Requirement(Settings):
    """`least`, `most` and `deviation` are in `unit`. A test with no unit is in that of its own results."""

    subject: str
    unit: str | None = None
    least: float | None = setting(None, "Least", "The lowest value that is allowed.", gt=0)
    most: float | None = setting(None, "Most", "The highest value that is allowed.", ge=0)
    age: float | None = setting(None, "Age", "When the specification has the test made.", unit="d", gt=0)
    is_within_age: bool = False
    specimens: int = setting(
        1,
        "Specimens averaged",
        "The limit is on the mean of this many results, each like one row of your data. If your rows are means "
        "already, leave it at 1. Averaging lessens test scatter, but not the model's own error.",
        ge=1,
        le=30,
    )
    scatter: float | None = setting(
        None,
        "Test scatter",
        "The coefficient of variation between specimens of one casting. Left blank, it is learned from the data.",
        unit="%",
        ge=0,
        le=50,
    )
    deviation: float | None = setting(
        None,
        "Standard deviation",
        "That of the plant's record of strength tests. With no record, the required average has a fixed margin.",
        gt=0,
    )

    @model_validator(mode="after")
    def _check_ends(self) -> Self:
        label = self.about.label
        if self.least is None and self.most is None:
            raise InputError(f"{label} needs its limit.", "least" if self.about.ends == "least" else "most")
        if self.least is not None and self.most is not None and self.least > self.most:
            raise InputError(
                f"{label}: the least, {given(self.least)}, is above the most, {given(self.most)}.", "least"
            )
        if self.about.is_test and self.most == 0:
            raise InputError(f"The limit on {label} must be greater than 0.", "most")
        if self.subject in (WATER_BINDER, WATER_CEMENT) and not _LEAST_RATIO <= (self.most or 0) <= _MOST_RATIO:
            raise InputError(f"{label} is a ratio, such as 0.45.", "most")
        if self.unit == "%" and not self.about.is_test and max(self.least or 0, self.most or 0) > 100:
            raise InputError(f"{label} cannot be more than 100%.", "most")
        in_mpa = factor(self.unit, "MPa")
        if self.subject == SPECIFIED_STRENGTH and not in_mpa:
            raise InputError("A required average needs the unit of the strengths: give it on the Data tab.", "least")
        if self.test == STRENGTH and self.least and in_mpa and self.least * in_mpa < _LEAST_STRENGTH_MPA:
            raise InputError(f"No concrete is specified at {given(self.least)} {self.unit}: check the unit.", "least")
        return self

    @classmethod
    def on(cls, model: TrainedModel, value: float, age: float | None = None, **others: object) -> Self:
        """A limit on a model's own result, in its units: at most `value`, or at least it where higher is better."""
        target = model.table.target
        time = model.table.time_input
        if age is not None and time:
            age *= time.days_per_unit
        end = "least" if higher_is_better(target.meaning) else "most"
        return cls.parse({"subject": subject_of(target), "unit": target.unit, end: value, "age": age} | others)

    @property
    def about(self) -> Subject:
        return subject_called(self.subject)

    @property
    def test(self) -> str:
        return test_of(self.subject)

    @property
    def held_least(self) -> float | None:
        """What results are held to. A specified strength is not a mean to aim at."""
        if self.subject == SPECIFIED_STRENGTH and self.least:
            return required_average(self.least, self.deviation, self.unit)
        return self.least


class Specification(Settings):
    """`note` says where the requirements come from, or what they leave out. It is printed with them."""

    name: str = setting("", "Name", "Under this name it is kept for your other projects.", max_length=80)
    confidence: float = setting(
        90.0,
        "Confidence",
        "The least chance that a casting meets every requirement, allowing for the model's error and test scatter.",
        unit="%",
        ge=50,
        le=99,
    )
    note: str = setting("", "Note", "It is printed with the requirements.", max_length=300)
    requirements: tuple[Requirement, ...] = ()

    def plus(self, *requirements: Requirement) -> Self:
        return self.replace(requirements=(*self.requirements, *requirements))
