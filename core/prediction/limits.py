"""A requirement on a test result as it applies to a model, and the chance that a mix meets it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Floats, Ints
from core.concrete.composition import Composition
from core.concrete.meanings import SLUMP
from core.concrete.units import factor, pretty
from core.data.programme import STANDARD_AGE
from core.data.recorded import AGE_TOLERANCE, is_tested_age
from core.prediction.findings import Obstacle, is_between
from core.prediction.processes import process_of
from core.prediction.specification import Requirement, Specification, subject_of
from core.prediction.translation import Filler, Translation, usual_value
from core.training.distribution import Distribution
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel

MOST_TYPED_SHARE = 0.8
"""However great a test scatter is typed in, a fifth of a prediction's variance stays the model's."""
WRONG_UNIT = 1e6
"""A limit this many times a typical result, or this small a part of one, has the wrong power of ten."""


class Unchecked(Exception):
    """A requirement cannot be checked with a model."""

    def __init__(self, obstacle: Obstacle) -> None:
        self.obstacle = obstacle


def tested_days(test: TrainedModel) -> tuple[float, ...]:
    """The ages at which a model has results, as far as they are known."""
    table = test.table
    if table.time_column is None and table.target.meaning == SLUMP:
        return ()
    if table.time_column is None:
        return (table.target.age,) if table.target.age else table.recorded.ages
    return tuple(time * _days_in_time_unit(test) for time in test.range_check.scope.times[table.time_column])


def model_for(models: ModelSet, requirement: Requirement) -> TrainedModel | None:
    """Of several of one test: one that has the age, the target before the others, then that at 28 days, the fullest."""
    found = [each for each in (models.target, *models.others) if subject_of(each.table.target) == requirement.test]

    def fitness(test: TrainedModel) -> tuple[bool, bool, bool, int]:
        has_age = requirement.age is not None and tested_day_for(requirement, test) is not None
        return has_age, test is models.target, test.table.target.age == STANDARD_AGE, len(test.table)

    return max(found, key=fitness, default=None)


def check_size(models: ModelSet, requirement: Requirement) -> None:
    """A limit of 5 on results in m²/s would pass any mix."""
    test = model_for(models, requirement)
    size = test and _size_in(test, requirement)
    if not (test and size and test.typical_result):
        return
    typical = test.typical_result / size
    for end in ("least", "most"):
        value = getattr(requirement, end)
        if value and not 1 / WRONG_UNIT < value / typical < WRONG_UNIT:
            unit = pretty(requirement.unit) or "the unit of the results"
            raise InputError(f"Give the limit in {unit}, where a typical result is typed as {typical:.3g}.", end)


class LimitCheck:
    """Raises `Unchecked` if no model of the set can judge the requirement.

    Attributes
    ----------
    low, high
        The ends, in the unit of the `test`. An open one is infinite.
    time
        When it is judged, in the unit of the test's time. None is each mix's own, or the only one that was tested.
    """

    def __init__(
        self,
        models: ModelSet,
        requirement: Requirement,
        monitor: Monitor = SILENT,
        composition: Composition | None = None,
        filler: Filler | None = None,
    ) -> None:
        test = model_for(models, requirement)
        if test is None:
            raise Unchecked(Obstacle.NOT_LEARNT)
        size = _size_in(test, requirement)
        if size is None:
            raise Unchecked(Obstacle.OTHER_UNIT)
        check_size(models, requirement)
        self.requirement = requirement
        self.test = test
        self.is_of_target = test is models.target
        self.translation = Translation(models.target, test, composition, filler)
        if self.translation.lacks_essential:
            raise Unchecked(Obstacle.LACKS_INPUT)
        self.low = size * (requirement.held_least or -np.inf)
        self.high = size * (requirement.most or np.inf)
        self.time = self._time_to_judge()
        self._process = None
        if requirement.specimens > 1 and requirement.scatter is None:
            self._process = process_of(test, monitor)

    @property
    def sign(self) -> int:
        """1 where lower results are better, and -1 where higher ones are. A range counts by its upper end."""
        return 1 if np.isfinite(self.high) else -1

    @property
    def limit(self) -> float:
        """The end that `sign` speaks of."""
        return self.high if self.sign > 0 else self.low

    @property
    def is_at_tested_time(self) -> bool:
        return self.requirement.age is None or tested_day_for(self.requirement, self.test) is not None

    def meets(self, results: Floats) -> Flags:
        return is_between(results, self.low, self.high)

    def averaged(self, single: Distribution, X: Floats, study: Ints) -> Distribution:
        """The distribution of the mean of n specimens. Of the variance, the test's share s becomes s / n."""
        specimens = self.requirement.specimens
        if specimens == 1:
            return single
        lower, upper = single.interval(0.8)
        variance = ((upper - lower) / (2 * ndtri(0.9))) ** 2
        if self._process:
            # Whatever calibration added to the process's own spread is error of the model.
            whole = np.maximum(variance, self._process.spread(X, study) ** 2)
            share = np.minimum(self._test_deviation(single.value, study) ** 2 / whole, 1)
        else:
            typed = single.value * (self.requirement.scatter or 0) / 100
            share = np.minimum(typed**2 / variance, MOST_TYPED_SHARE)
        gone = share * (1 - 1 / specimens)
        # The mean of skewed results lies above their median.
        with np.errstate(all="ignore"):
            lift = np.where(single.power < 1, (1 - single.power) * gone * variance / (2 * single.value), 0)
        return replace(single, value=single.value + lift, scale=single.scale * np.sqrt(1 - gone))

    def below_ends(self, mean: Distribution, raised: Floats | float = 0.0, lowered: Floats | float = 0.0) -> Floats:
        """`(2, rows)`: the chances of a result below each end. The low one may be `raised`, and the high `lowered`."""
        chances = np.array([np.zeros(len(mean.value)), np.ones(len(mean.value))])
        if np.isfinite(self.low):
            chances[0] = mean.below(self.low + raised)
        if np.isfinite(self.high):
            chances[1] = np.maximum(mean.below(self.high - lowered), chances[0])
        return chances

    @property
    def learned_scatter(self) -> float | None:
        """The standard deviation between specimens at a typical result, if averaging learned it from the data."""
        if not self._process:
            return None
        return float(self._test_deviation(np.array([self.test.typical_result]), np.array([self.test.usual_study]))[0])

    def _time_to_judge(self) -> float | None:
        table = self.test.table
        age = self.requirement.age
        if age is None:
            if self.is_of_target or table.time_input is None:
                return None
            return usual_value(table.X[:, table.time_column], table.time_input)
        tested = tested_day_for(self.requirement, self.test)
        # The model's own result is still predicted at an untested age, with no chance.
        if tested is None and not (self.is_of_target and table.time_input):
            raise Unchecked(Obstacle.OTHER_AGE)
        if table.time_input is None:
            return None
        if tested and self.requirement.is_within_age:
            age = min(tested, age)
        return float(f"{age / _days_in_time_unit(self.test):.12g}")

    def _test_deviation(self, values: Floats, study: Ints) -> Floats:
        """A laboratory with tidier tests than most has less to gain from averaging."""
        process = self._process
        assert process is not None
        tidiness = dict(zip(process.studies.tolist(), np.minimum(process.study_scatter, 1), strict=True))
        variance = process.noise_variance * np.array([tidiness.get(code, 1.0) for code in study.tolist()])
        return process.target.deviation(process.target.forward(values), np.sqrt(variance))


def own_limit(model: TrainedModel, specification: Specification) -> LimitCheck | None:
    """The first requirement that can be checked on the model's own result, as for one specimen. It takes no time."""
    for requirement in specification.requirements:
        with suppress(Unchecked):
            return LimitCheck(ModelSet(model), requirement.replace(specimens=1))
    return None


def specified_time(model: TrainedModel, specification: Specification) -> float | None:
    """When the model's own result is judged, in the unit of its time."""
    check = own_limit(model, specification)
    return check.time if check else None


def _days_in_time_unit(test: TrainedModel) -> float:
    time = test.table.time_input
    return time.days_per_unit if time else 1.0


def _size_in(test: TrainedModel, requirement: Requirement) -> float | None:
    """What turns the requirement's figures into the unit of the test's results."""
    if requirement.unit is None:
        return 1.0
    return factor(requirement.unit, test.table.target.unit)


def tested_day_for(requirement: Requirement, test: TrainedModel) -> float | None:
    """The tested age that answers for the requirement's: that very one, or the latest of those within it."""
    age = requirement.age or 0
    days = tested_days(test)
    if test.table.time_column is None and len(days) != 1:
        return None
    if requirement.is_within_age:
        return max((day for day in days if day <= age * (1 + AGE_TOLERANCE)), default=None)
    return age if is_tested_age(np.array([age]), days)[0] else None
