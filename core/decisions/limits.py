"""A limit on a test result, the chance that a mix meets it, and whether a measured result did."""

from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.special import ndtri

from core.analysis.figures import Cell, Line, Table
from core.analysis.what_if import MixView
from core.common.errors import InputError
from core.common.formatting import given, number
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Floats, Ints
from core.common.settings import Settings, setting
from core.concrete.classes import higher_is_better
from core.concrete.units import pretty
from core.data.columns import ColumnSpec
from core.data.headers import read_header
from core.data.recipe import row_groups
from core.data.table import TrainingTable
from core.decisions.process import process_of
from core.models.inputs.derived import TIMES
from core.training.distribution import Distribution
from core.training.predictions import predict
from core.training.scope import Doubt
from core.training.sheets import PredictedSheet, TypedMix, predict_typed
from core.training.trained import TrainedModel

MOST_TYPED_SHARE = 0.8
"""However great a test scatter is typed in, a fifth of a prediction's variance stays the model's."""
WRONG_UNIT = 1e6
"""A limit this many times a typical result, or this small a part of one, has the wrong power of ten."""
DOUBT_WORDS = {
    Doubt.MISSING_INPUT: "an input is missing, which every tested mix had",
    Doubt.FAR_OUTSIDE: "the mix is too far from those that were tested",
    Doubt.EARLY_RESULT: "the mix's earlier result is in doubt",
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
        return self.replace(test=test, age=self.age if not self.test or time_column(model.table) is not None else None)


def check_size(model: TrainedModel, limit: Limit) -> None:
    """A limit of 5 on results in m²/s would pass any mix."""
    table, typical = model.table, model.typical_result
    if limit.value and typical and not 1 / WRONG_UNIT < limit.value / typical < WRONG_UNIT:
        unit = pretty(table.target.unit) or "the unit of the results"
        raise InputError(f"Give the limit in {unit}, where a typical result is typed as {typical:.3g}.", "value")


def time_column(table: TrainingTable) -> int | None:
    """The input that a limit's age stands for: the age at the test, or else the time of exposure."""
    meanings = [None if spec.is_category else spec.meaning for spec in table.inputs]
    return next((meanings.index(meaning) for meaning in TIMES if meaning in meanings), None)


def with_its_unit(value: float, spec: ColumnSpec) -> str:
    return f"{given(value)} {pretty(spec.unit)}".strip()


def limit_in_words(table: TrainingTable, limit: Limit) -> str:
    """Such as: at most 2000 C at 56 d (the mean of 3 specimens)."""
    side, time = "at least" if higher_is_better(table.target.meaning) else "at most", time_column(table)
    words = f"{side} {with_its_unit(limit.value or 0, table.target)}"
    if time is not None and limit.age is not None:
        words += f" at {with_its_unit(limit.age, table.inputs[time])}"
    return words + (f" (the mean of {limit.specimens} specimens)" if limit.specimens > 1 else "")


def chance_in_words(chance: float) -> str:
    """Rounded down, so that a mix just short of 90% never reads as 90%. No calibration supports a certainty."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{int(100 * chance + 1e-6)}%"


class Judge:
    """A limit, applied to one model. `sign` is 1 where lower results are better, and -1 where higher ones are."""

    def __init__(self, model: TrainedModel, limit: Limit, monitor: Monitor = SILENT) -> None:
        if limit.value is None:
            raise InputError("Give the limit that the mix must meet.", "value")
        check_size(model, limit)
        self.model, self.limit, self.value = model, limit, limit.value
        self.target, self.time = model.table.target, time_column(model.table)
        self.sign = -1 if higher_is_better(self.target.meaning) else 1
        tested_at = read_header(self.target.header).age
        if self.time is None and limit.age not in (None, tested_at):
            only = f"its results are all at {given(tested_at)} days" if tested_at else "age is not one of its inputs"
            raise InputError(f"This model cannot judge a limit at an age of {given(limit.age or 0)}: {only}.", "age")
        self._process = process_of(model, monitor) if limit.specimens > 1 and limit.scatter is None else None

    def meets(self, results: Floats) -> Flags:
        return self.sign * (results - self.value) <= 1e-9 * self.value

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
        return limit_in_words(self.model.table, self.limit)

    def scatter_in_words(self) -> str:
        """What averaging takes the test scatter to be, or "" if nothing is averaged."""
        if not self._process:
            return f"{given(self.limit.scatter or 0)}%, as entered" if self.limit.specimens > 1 else ""
        typical = np.array([self.model.typical_result])
        deviation = self._test_deviation(typical, np.array([self.model.usual_study]))[0]
        return f"{number(deviation, 2)} {pretty(self.target.unit)} at a typical result, learned from the data"

    def _test_deviation(self, values: Floats, study: Ints) -> Floats:
        """A laboratory with tidier tests than most has less to gain from averaging."""
        process = self._process
        assert process is not None
        tidiness = dict(zip(process.studies.tolist(), np.minimum(process.study_scatter, 1), strict=True))
        variance = process.noise_variance * np.array([tidiness.get(code, 1.0) for code in study.tolist()])
        return process.target.deviation(process.target.forward(values), np.sqrt(variance))


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedSheet(PredictedSheet):
    """A predicted sheet with each row's chance of meeting `limit` (NaN where none is claimed) and its verdict."""

    limit: str
    chances: Floats
    verdicts: list[str]


def check_sheet(model: TrainedModel, sheet: PredictedSheet, limit: Limit, monitor: Monitor = SILENT) -> PredictedSheet:
    """Every row is judged at the limit's age, whatever its own. With no limit, the sheet comes back as it is."""
    limit = limit.of(model)
    if limit.value is None:
        return sheet
    judge, found = Judge(model, limit, monitor), sheet.predictions
    made, study = ~np.isnan(found.value), found.rows.study
    X = judge.at_age(np.where(made[:, None], found.rows.X, model.stand_in_row))
    value, single, in_range, doubts = found.value.copy(), found.distribution, found.in_range.copy(), found.doubts.copy()
    moved = np.flatnonzero(made & ~judge.is_at_age(found.rows.X))
    if moved.size:
        early = found.early and found.early.take(moved)
        again = predict(model, replace(found.rows.take(moved), X=X[moved]), found.level, early, monitor)
        value[moved], in_range[moved], doubts[moved] = again.value, again.in_range, again.doubts
        single = single.with_rows(moved, again.distribution) if single and again.distribution else None
    chances = judge.chance(judge.averaged(single, X, study), doubts) if single else np.full(len(X), np.nan)
    verdicts = _measured_verdicts(judge, sheet, made)
    meets = judge.meets(value)
    for row in np.flatnonzero(made).tolist():
        expectation = _expectation(chances[row], meets[row], in_range[row], Doubt(doubts[row]))
        verdicts[row] = f"{verdicts[row]} {expectation}".strip()
    parts = {field.name: getattr(sheet, field.name) for field in fields(PredictedSheet)}
    return CheckedSheet(**parts, limit=judge.in_words(), chances=chances, verdicts=verdicts)


def _expectation(chance: float, meets: bool, in_range: bool, doubt: Doubt) -> str:
    if doubt:
        return f"No chance is given: {DOUBT_WORDS[doubt]}."
    if np.isnan(chance):
        words = f"Predicted {'within' if meets else 'beyond'} the limit; no confidence is claimed"
    else:
        words = f"Chance of meeting the limit: {chance_in_words(chance)}"
    return words + ("." if in_range else ", but the mix is outside the tested range.")


def _bounded_verdict(judge: Judge, mean: float, results: int, side: int) -> str:
    """For a mean that is known only to lie `ABOVE` or `BELOW` a value, because a result in it is a bound."""
    words = f"Measured {'over' if side > 0 else 'under'} {with_its_unit(float(f'{mean:.5g}'), judge.target)}"
    is_settled = side * (mean - judge.value) >= 0 and results >= judge.limit.specimens
    if not is_settled:
        return f"{words}, which does not settle it."
    return f"{words}: {'fails' if side == judge.sign else 'passes'}."


def measured_verdict(judge: Judge, mean: float, results: int) -> str:
    """Only a measured result "passes", and only with as many specimens as the limit asks for."""
    meets, words = judge.meets(np.array(mean)), f"Measured {with_its_unit(float(f'{mean:.5g}'), judge.target)}"
    if results < judge.limit.specimens:
        return (
            f"{words} on {results} of {judge.limit.specimens} specimens: {'within' if meets else 'beyond'} the limit."
        )
    return f"{words}{f' (mean of {results})' if results > 1 else ''}: {'passes' if meets else 'fails'}."


def _measured_verdicts(judge: Judge, sheet: PredictedSheet, made: Flags) -> list[str]:
    """From the sheet's own results; for typed mixes, from the tests of the same mix in the same laboratory."""
    rows, table = sheet.predictions.rows, judge.model.table
    X = judge.at_age(rows.X)
    if not len(X):
        return []
    results, sides = sheet.measured, np.zeros(len(X))
    if sheet.bounds:
        sides = sheet.bounds.side
        results = np.where(sides == 0, results, sheet.bounds.value)
    results = np.where(judge.is_at_age(rows.X), results, np.nan)
    keys = np.column_stack([X, rows.study])
    if not sheet.source:
        keys = np.vstack([keys, np.column_stack([table.X, table.study])])
        results = np.r_[results, table.y]
        sides = np.r_[sides, table.side]
    # Rows that are alike are specimens of one test only if the limit asks for several.
    apart = (judge.limit.specimens == 1 and bool(sheet.source)) | np.r_[~made, np.zeros(len(keys) - len(X), bool)]
    groups = row_groups([*keys.T, np.where(apart, np.arange(len(keys)), -1)])
    counts = np.bincount(groups, ~np.isnan(results))
    means = np.bincount(groups, np.nan_to_num(results)) / np.maximum(counts, 1)
    group_sides = np.sign(np.bincount(groups, np.where(np.isnan(results), 0, sides)))
    verdicts = []
    for group in groups[: len(X)].tolist():
        if not counts[group]:
            verdicts.append("")
        elif group_sides[group]:
            verdicts.append(_bounded_verdict(judge, means[group], int(counts[group]), int(group_sides[group])))
        else:
            verdicts.append(measured_verdict(judge, means[group], int(counts[group])))
    return verdicts


def checked_view(
    model: TrainedModel, view: MixView, mix: TypedMix, limit: Limit, monitor: Monitor = SILENT
) -> tuple[MixView, str]:
    """The Predict tab's view of a typed mix with the limit drawn in, and that mix's verdict."""
    sheet = check_sheet(model, predict_typed(model, [mix]), limit, monitor)
    if not isinstance(sheet, CheckedSheet):
        return view, ""
    if view.kept and view.kept_table:
        kept = check_sheet(model, view.kept, limit, monitor)
        view = replace(view, kept=kept, kept_table=with_limit(view.kept_table, kept))
    judge = Judge(model, limit.of(model), monitor)
    # The chart is of the mix at its own age, so a limit at another would mislead there.
    at_age = judge.is_at_age(sheet.predictions.rows.X)[0]
    if view.scale and at_age:
        line = Line(np.full(2, judge.value), np.array(view.scale.y.limits), colour="bad", dashed=True)
        view = replace(view, scale=replace(view.scale, marks=[*view.scale.marks, line]))
    verdict, is_plain = sheet.verdicts[0], at_age and limit.specimens == 1
    return view, verdict if is_plain or not verdict else f"{verdict} The limit is {sheet.limit}."


def limit_columns(sheet: PredictedSheet) -> dict[str, list[Cell]]:
    """What an exported table gains after its standard answers. Import knows both headers for an earlier run's."""
    if not isinstance(sheet, CheckedSheet):
        return {}
    notes: list[Cell] = [verdict and f"{verdict} The limit is {sheet.limit}." for verdict in sheet.verdicts]
    return {"predicted_chance": sheet.chances.tolist(), "limit_note": notes}


def with_limit(table: Table, sheet: PredictedSheet) -> Table:
    """A table of the sheet's rows for reading, with each verdict before the range check."""
    if not isinstance(sheet, CheckedSheet):
        return table
    place = table.headers.index("In range") if "In range" in table.headers else len(table.headers)
    rows = [[*row[:place], verdict, *row[place:]] for row, verdict in zip(table.rows, sheet.verdicts, strict=True)]
    headers = [*table.headers[:place], "Against the limit", *table.headers[place:]]
    return replace(table, headers=headers, rows=rows, caption=f"The limit is {sheet.limit}. {table.caption}".strip())
