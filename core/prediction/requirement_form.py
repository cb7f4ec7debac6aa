"""A requirement as it is typed: what is on offer for a model, in which unit, and what the typed text comes to."""

from collections.abc import Collection, Mapping
from typing import Any

from core.common.errors import InputError
from core.common.formatting import editable, given
from core.concrete.meanings import SLUMP, STRENGTH
from core.concrete.units import convertible, factor
from core.data.programme import STANDARD_AGE
from core.figures.display_units import display_unit, shown
from core.importing.numbers import parse_typed
from core.prediction.compliance import OBSTACLE_WORDS
from core.prediction.limits import LimitCheck, Unchecked, check_size, tested_day_for, tested_days
from core.prediction.recipe_limits import RecipeCheck
from core.prediction.specification import (
    ALL_ADDITIONS,
    BINDER,
    SPECIFIED_STRENGTH,
    WATER_BINDER,
    Requirement,
    subject_called,
    subject_of,
    subjects,
    test_of,
)
from core.training.model_set import ModelSet

NUMBERS = ("least", "most", "age", "specimens", "scatter", "deviation")
IN_UNIT = ("least", "most", "deviation")


class RequirementForm:
    def __init__(self, models: ModelSet) -> None:
        self._models = models
        self._tests = {subject_of(test.table.target): test for test in (*models.others, models.target)}

    @property
    def subjects(self) -> dict[str, str]:
        """The label of each: the model's own result first."""
        keys = [subject_of(self._models.target.table.target), *subjects(), *self._tests]
        return {key: subject_called(key).label for key in keys}

    def next_subject(self, taken: Collection[str]) -> str:
        """What a new line is likeliest to be about."""
        own = subject_of(self._models.target.table.target)
        likely = [SPECIFIED_STRENGTH if own == STRENGTH else own]
        likely += [SPECIFIED_STRENGTH] if STRENGTH in self._tests else []
        likely += [WATER_BINDER, BINDER]
        return next((subject for subject in likely if subject not in taken), ALL_ADDITIONS)

    def unit_of(self, subject: str) -> str | None:
        """That in which its figures are typed. A test's is that of its results, as the laboratory reads them."""
        usual = subject_called(subject).unit
        test = self._tests.get(test_of(subject))
        if test is None or (test.table.target.unit and usual and not convertible(test.table.target.unit, usual)):
            return display_unit(usual)
        return display_unit(test.table.target.unit)

    def usual_age(self, subject: str) -> float | None:
        """In days: 28 if the test is made then, or else its latest age."""
        test = self._tests.get(test_of(subject))
        days = tested_days(test) if test else ()
        return STANDARD_AGE if STANDARD_AGE in days else max(days, default=None)

    def fields_of(self, subject: str, specimens: str) -> set[str]:
        """The `NUMBERS` that bear on it."""
        about = subject_called(subject)
        fields: set[str] = {"least", "most"} if about.ends == "both" else {about.ends}
        if about.is_test:
            fields |= {"specimens"} if subject == SLUMP else {"age", "specimens"}
        if about.is_test and specimens.strip() not in ("", "1"):
            fields.add("scatter")
        if subject == SPECIFIED_STRENGTH:
            fields.add("deviation")
        return fields

    def texts_of(self, requirement: Requirement) -> dict[str, str]:
        size = factor(requirement.unit, self.unit_of(requirement.subject)) or 1
        texts = {}
        for name in NUMBERS:
            value = getattr(requirement, name)
            if value is not None and name in IN_UNIT and size != 1:
                value = float(f"{value * size:.4g}")
            texts[name] = editable(value)
        return texts

    def parse(
        self, subject: str, texts: Mapping[str, str], is_within_age: bool, before: Requirement | None
    ) -> Requirement:
        """Figures that were not touched stay as they were `before`, in their own unit."""
        unit = self.unit_of(subject)
        test = self._tests.get(test_of(subject))
        typical = test.typical_result * (factor(test.table.target.unit, unit) or 1) if test else None
        values: dict[str, Any] = {"subject": subject, "unit": unit, "is_within_age": is_within_age}
        for name in self.fields_of(subject, texts["specimens"]):
            if text := texts[name].strip():
                value = parse_typed(text, near=typical if name in ("least", "most") else None)
                if value is None:
                    raise InputError(f"“{text}” is not a number.", name)
                values[name] = value
        if before and before.subject == subject and all(self.texts_of(before)[name] == texts[name] for name in IN_UNIT):
            values |= before.model_dump(include={"unit", *IN_UNIT})
        values["is_within_age"] &= "age" in values
        requirement = Requirement.parse(values)
        check_size(self._models, requirement)
        return requirement

    def remark(self, requirement: Requirement) -> str:
        """What the user should know before relying on it, or ""."""
        try:
            if not requirement.about.is_test:
                RecipeCheck(self._models.target.table, requirement)
                return ""
            check = LimitCheck(self._models, requirement.replace(specimens=1))
        except Unchecked as unchecked:
            return f"It cannot be checked: {OBSTACLE_WORDS[unchecked.obstacle]}. Every export will say so."
        sentences = []
        if requirement.subject == SPECIFIED_STRENGTH:
            sentences.append(f"Held to a required average of {shown(requirement.held_least or 0, requirement.unit)}.")
        if not check.is_at_tested_time:
            sentences.append("The model has no test at this age, so no chance will be given.")
        elif requirement.is_within_age and (day := tested_day_for(requirement, check.test)):
            sentences.append(f"Judged at {given(min(day, requirement.age or day))} d, your latest test by then.")
        return " ".join(sentences)
