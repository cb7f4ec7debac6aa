"""What was found of some mixes against a specification, as facts. `compliance` puts them into words."""

from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from core.common.records import Flags, Floats, Ints, Record, require_shape
from core.prediction.specification import Requirement, Specification
from core.training.scope import Doubt

RELATIVE_TOLERANCE = 1e-9


class Obstacle(IntEnum):
    """Why a requirement cannot be checked with a model."""

    NONE = 0
    NOT_LEARNT = 1
    OTHER_AGE = 2
    OTHER_UNIT = 3
    LACKS_INPUT = 4
    NOT_IN_RECIPE = 5
    UNKNOWN_INGREDIENT = 6


class Verdict(IntEnum):
    """Only a measured result passes or fails, and only a recipe is met or not."""

    NOT_CHECKED = 0
    MET = 1
    NOT_MET = 2
    PASSES = 3
    FAILS = 4
    LIKELY = 5
    IN_DOUBT = 6
    UNLIKELY = 7


GOOD = (Verdict.MET, Verdict.PASSES, Verdict.LIKELY)
BAD = (Verdict.NOT_MET, Verdict.FAILS, Verdict.UNLIKELY)


def is_between(values: Floats | float, low: float, high: float) -> Flags:
    return np.asarray(
        (values >= low - RELATIVE_TOLERANCE * abs(low)) & (values <= high + RELATIVE_TOLERANCE * abs(high))
    )


class Finding(Record):
    """One requirement, with an entry in each array for each mix. NaN is what is not known.

    Attributes
    ----------
    unit, low, high
        The unit of the values, and the ends that they are held to. An open end is infinite.
    is_of_target
        Its test is the model's own result.
    age, age_unit
        When it is judged.
    value, lower, upper, chance
        The prediction with its interval, and the chance of meeting the requirement. A recipe has only a value.
    measured, specimens, side, is_queried
        The mean of so many results, its side if it is only a bound, and whether it seems to be a slip.
    learned_scatter
        The standard deviation between specimens at a typical result, if averaging learned it from the data.
    """

    requirement: Requirement
    obstacle: Obstacle = Obstacle.NONE
    unit: str | None = None
    low: float = -np.inf
    high: float = np.inf
    is_of_target: bool = False
    age_unit: str | None = "d"
    learned_scatter: float | None = None
    age: Floats
    value: Floats
    lower: Floats
    upper: Floats
    chance: Floats
    doubts: Ints
    in_range: Flags
    measured: Floats
    specimens: Ints
    side: Ints
    is_queried: Flags

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for name, array in self._arrays().items():
            require_shape(name, array, self.value.size)
        return self

    @classmethod
    def of(cls, requirement: Requirement, count: int, **known: Any) -> Self:
        """With nothing but what is `known`."""
        blank: dict[str, Any] = dict.fromkeys(
            ("age", "value", "lower", "upper", "chance", "measured"), np.full(count, np.nan)
        )
        blank |= dict.fromkeys(("doubts", "specimens", "side"), np.zeros(count, dtype=np.int64))
        blank |= {"in_range": np.ones(count, dtype=bool), "is_queried": np.zeros(count, dtype=bool)}
        return cls(requirement=requirement, **blank | known)

    def take(self, rows: Ints) -> Self:
        return self.replace(**{name: array[rows] for name, array in self._arrays().items()})

    @property
    def is_test(self) -> bool:
        return self.requirement.about.is_test

    def meets(self, values: Floats | float) -> Flags:
        return is_between(values, self.low, self.high)

    @cached_property
    def is_settled(self) -> Flags:
        """Where what was measured decides: there are enough specimens, and a bound leaves no doubt."""
        over = (self.side > 0) & ((self.measured >= self.high) | (np.isinf(self.high) & (self.measured >= self.low)))
        under = (self.side < 0) & ((self.measured <= self.low) | (np.isinf(self.low) & (self.measured <= self.high)))
        is_enough = self.specimens >= self.requirement.specimens
        return np.asarray(is_enough & ~self.is_queried & ((self.side == 0) | over | under))

    @cached_property
    def passes(self) -> Flags:
        """Where it `is_settled`, whether it is so in the mix's favour."""
        of_bounds = np.where(self.side > 0, np.isinf(self.high), np.isinf(self.low))
        return np.where(self.side == 0, self.meets(self.measured), of_bounds)

    def verdicts(self, wanted_chance: float) -> Ints:
        is_met = self.meets(self.value)
        is_unknown = np.isnan(self.value)
        if not self.is_test:
            return np.select([is_unknown, is_met], [Verdict.NOT_CHECKED, Verdict.MET], Verdict.NOT_MET)
        is_gainsaid = self.is_queried | ((self.specimens > 0) & ~self.passes)
        is_likely = (self.chance >= wanted_chance - RELATIVE_TOLERANCE) & self.in_range & ~is_gainsaid
        cases = [
            (is_unknown, Verdict.NOT_CHECKED),
            (self.is_settled & self.passes, Verdict.PASSES),
            (self.is_settled, Verdict.FAILS),
            (is_likely, Verdict.LIKELY),
            (~is_met & ~(self.chance >= 0.5), Verdict.UNLIKELY),
        ]
        return np.select([holds for holds, _ in cases], [verdict for _, verdict in cases], Verdict.IN_DOUBT)

    def _arrays(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in type(self).model_fields}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


class Compliance(Record):
    """`chance` is that a new casting of each mix meets every requirement that could be checked, or NaN.

    If it `has_designed` mixes, their chances allow for having been picked by a search.
    """

    specification: Specification
    findings: tuple[Finding, ...]
    chance: Floats
    level: float
    has_designed: bool = False

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for finding in self.findings:
            require_shape("value", finding.value, self.chance.size)
        return self

    def take(self, rows: Ints) -> Self:
        return self.replace(findings=tuple(each.take(rows) for each in self.findings), chance=self.chance[rows])

    def doubted(self, doubt: Doubt) -> Self:
        """With no chance left, for this reason."""
        unknown = np.full(len(self.chance), np.nan)
        findings = [
            each.replace(chance=unknown, doubts=np.maximum(each.doubts, doubt)) if each.is_test else each
            for each in self.findings
        ]
        return self.replace(findings=tuple(findings), chance=np.where(self.chance == 0, 0, unknown))

    @property
    def unchecked(self) -> list[Finding]:
        return [each for each in self.findings if each.obstacle]

    @property
    def of_target(self) -> Finding | None:
        """The first on the model's own result."""
        return next((each for each in self.findings if each.is_of_target), None)

    @property
    def doubts(self) -> Ints:
        return np.max([np.full(len(self.chance), Doubt.NONE), *(each.doubts for each in self.findings)], axis=0)

    @cached_property
    def verdicts(self) -> Ints:
        """`(requirements, mixes)`."""
        wanted = self.specification.confidence / 100
        return np.array([each.verdicts(wanted) for each in self.findings]).reshape(-1, len(self.chance))

    @cached_property
    def overall(self) -> Ints:
        """Each mix's `Verdict` on the whole. It is never good while anything is unchecked."""
        verdicts = self.verdicts

        def some(verdict: Verdict) -> Flags:
            return np.asarray((verdicts == verdict).any(axis=0))

        all_good = np.isin(verdicts, GOOD).all(axis=0)
        is_sure_enough = self.chance >= self.specification.confidence / 100 - RELATIVE_TOLERANCE
        cases = [
            ((verdicts == Verdict.NOT_CHECKED).all(axis=0), Verdict.NOT_CHECKED),
            (some(Verdict.FAILS), Verdict.FAILS),
            (some(Verdict.NOT_MET), Verdict.NOT_MET),
            (some(Verdict.UNLIKELY), Verdict.UNLIKELY),
            (all_good & some(Verdict.LIKELY) & is_sure_enough, Verdict.LIKELY),
            (~all_good | some(Verdict.LIKELY), Verdict.IN_DOUBT),
            (some(Verdict.PASSES), Verdict.PASSES),
        ]
        return np.select([holds for holds, _ in cases], [verdict for _, verdict in cases], Verdict.MET)
