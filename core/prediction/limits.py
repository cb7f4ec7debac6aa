"""A limit on a test result, and the chance that a mix meets it."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from core.common.errors import InputError
from core.common.formatting import given, number
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Floats, Ints
from core.common.settings import Settings, setting
from core.concrete.classes import higher_is_better
from core.concrete.columns import ColumnSpec
from core.concrete.units import pretty
from core.prediction.processes import process_of
from core.training.distribution import Distribution
from core.training.scope import Doubt
from core.training.trained import TrainedModel

MOST_TYPED_SHARE = 0.8
"""However great a test scatter is typed in, a fifth of a prediction's variance stays the model's."""
WRONG_UNIT = 1e6
"""A limit this many times a typical result, or this small a part of one, has the wrong power of ten."""
DOUBT_WORDS = {
    Doubt.MISSING_INPUT: "an input is missing, which every tested mix had",
    Doubt.GUESSED_INPUT: "Design filled in an input that may be a measurement",
    Doubt.FAR_OUTSIDE: "the mix is too far from those that were tested",
    Doubt.EARLY_RESULT: "a measured result of the mix is in doubt",
    Doubt.UNTESTED_MATERIAL: "the model has no test of this mix's ingredients, curing, age or test method",
    Doubt.UNTESTED_AGE: "the model has no test at this age",
    Doubt.CANNOT_BE_MADE: "this mix cannot be made",
}


class Limit(Settings):
    """With no `value` there is no limit. `test` names the result and unit that it was set for, if that is known."""

    value: float | None = setting(None, "Limit", "The result that the specification allows.", gt=0)
    age: float | None = setting(None, "At an age of", "When the specification has the test made.", gt=0)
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
    test: str = ""

    def of(self, model: TrainedModel) -> "Limit":
        """A limit of 2000 C says nothing of another kind of test, so a model of one starts with no limit."""
        test = f"{model.table.target.meaning or model.table.target.header} {model.table.target.unit}"
        if self.test not in ("", test):
            return Limit(test=test)
        return self.replace(test=test, age=self.age if not self.test or model.table.time_column is not None else None)


def check_size(model: TrainedModel, limit: Limit) -> None:
    """A limit of 5 on results in m²/s would pass any mix."""
    table = model.table
    typical = model.typical_result
    if limit.value and typical and not 1 / WRONG_UNIT < limit.value / typical < WRONG_UNIT:
        unit = pretty(table.target.unit) or "the unit of the results"
        raise InputError(f"Give the limit in {unit}, where a typical result is typed as {typical:.3g}.", "value")


def with_its_unit(value: float, spec: ColumnSpec) -> str:
    return f"{given(value)} {pretty(spec.unit)}".strip()


def sign_of(target: ColumnSpec) -> int:
    """1 where lower results are better, and -1 where higher ones are."""
    return -1 if higher_is_better(target.meaning) else 1


def meets(target: ColumnSpec, limit: Limit, results: Floats | float) -> Flags:
    value = limit.value or 0.0
    return np.asarray(sign_of(target) * (results - value) <= 1e-9 * value)


def limit_in_words(target: ColumnSpec, time: ColumnSpec | None, limit: Limit) -> str:
    """Such as: at most 2000 C at 56 d (the mean of 3 specimens). `time` is the input that holds the age."""
    parts = ["at least" if higher_is_better(target.meaning) else "at most", with_its_unit(limit.value or 0, target)]
    if time is not None and limit.age is not None:
        parts.append(f"at {with_its_unit(limit.age, time)}")
    if limit.specimens > 1:
        parts.append(f"(the mean of {limit.specimens} specimens)")
    return " ".join(parts)


def scatter_in_words(target: ColumnSpec, limit: Limit, learned: float | None) -> str:
    """What averaging takes the test scatter to be, or "" if nothing is averaged."""
    if learned is not None:
        return f"{number(learned, 2)} {pretty(target.unit)} at a typical result, learned from the data"
    if limit.specimens > 1:
        return f"{given(limit.scatter or 0)}%, as entered"
    return ""


def chance_in_words(chance: float) -> str:
    """Rounded down, so that a mix just short of 90% never reads as 90%. No calibration supports a certainty."""
    if chance > 0.99:
        return "over 99%"
    if chance < 0.01:
        return "under 1%"
    return f"{int(100 * chance + 1e-6)}%"


class LimitCheck:
    """A limit, applied to one model. `sign` is 1 where lower results are better, and -1 where higher ones are."""

    def __init__(self, model: TrainedModel, limit: Limit, monitor: Monitor = SILENT) -> None:
        if limit.value is None:
            raise InputError("Give the limit that the mix must meet.", "value")
        check_size(model, limit)
        self.model = model
        self.limit = limit
        self.value = limit.value
        self.target = model.table.target
        self.time = model.table.time_column
        self.sign = sign_of(self.target)
        tested_at = self.target.age
        if self.time is None and limit.age not in (None, tested_at):
            if tested_at:
                only = f"its results are all at {given(tested_at)} days"
            else:
                only = "age is not one of its inputs"
            raise InputError(f"This model cannot judge a limit at an age of {given(limit.age or 0)}: {only}.", "age")
        self._process = None
        if limit.specimens > 1 and limit.scatter is None:
            self._process = process_of(model, monitor)

    def meets(self, results: Floats) -> Flags:
        return meets(self.target, self.limit, results)

    def at_age(self, X: Floats) -> Floats:
        X = X.copy()
        if self.time is not None and self.limit.age is not None:
            X[:, self.time] = self.limit.age
        return X

    def is_at_age(self, X: Floats) -> Flags:
        return np.asarray(np.isclose(self.at_age(X), X, equal_nan=True).all(axis=1))

    def averaged(self, single: Distribution, X: Floats, study: Ints) -> Distribution:
        """The distribution of the mean of n specimens. Of the variance, the test's share s becomes s / n."""
        if self.limit.specimens == 1:
            return single
        lower, upper = single.interval(0.8)
        variance = ((upper - lower) / (2 * ndtri(0.9))) ** 2
        if self._process:
            # Whatever calibration added to the process's own spread is error of the model.
            whole = np.maximum(variance, self._process.spread(X, study) ** 2)
            share = np.minimum(self._test_deviation(single.value, study) ** 2 / whole, 1)
        else:
            share = np.minimum((single.value * (self.limit.scatter or 0) / 100) ** 2 / variance, MOST_TYPED_SHARE)
        gone = share * (1 - 1 / self.limit.specimens)
        # The mean of skewed results lies above their median.
        with np.errstate(all="ignore"):
            lift = np.where(single.power < 1, (1 - single.power) * gone * variance / (2 * single.value), 0)
        return replace(single, value=single.value + lift, scale=single.scale * np.sqrt(1 - gone))

    def chance(self, mean: Distribution, doubts: Ints) -> Floats:
        """NaN where the interval has not been shown to hold: it is uncalibrated, or the row has a `Doubt`."""
        below = mean.below(self.value)
        return np.where(mean.calibrated & (doubts == Doubt.NONE), below if self.sign > 0 else 1 - below, np.nan)

    def bound(self, mean: Distribution, confidence: float) -> Floats:
        """The one-sided bound: the result is no worse than this, with that confidence."""
        return mean.quantile(confidence if self.sign > 0 else 1 - confidence)

    def in_words(self) -> str:
        return limit_in_words(self.target, self.model.table.time_input, self.limit)

    @property
    def learned_scatter(self) -> float | None:
        """The standard deviation between specimens at a typical result, if averaging learned it from the data."""
        if not self._process:
            return None
        return float(self._test_deviation(np.array([self.model.typical_result]), np.array([self.model.usual_study]))[0])

    def _test_deviation(self, values: Floats, study: Ints) -> Floats:
        """A laboratory with tidier tests than most has less to gain from averaging."""
        process = self._process
        assert process is not None
        tidiness = dict(zip(process.studies.tolist(), np.minimum(process.study_scatter, 1), strict=True))
        variance = process.noise_variance * np.array([tidiness.get(code, 1.0) for code in study.tolist()])
        return process.target.deviation(process.target.forward(values), np.sqrt(variance))
