"""The links from a mix's other tests, and its rows as the model of such a test sees them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.common.records import Floats
from core.concrete.beliefs import NO_LINK, LinkBelief, link_belief
from core.data.grouping import row_groups
from core.data.recorded import distinct_ages, is_tested_age
from core.data.table import TrainingTable
from core.models.fitted import Fitted
from core.training.calibration import Calibration
from core.training.estimates import HeldOut
from core.training.links import Link, Pairs, error_of, learn_link, posterior_slope

MOST_AGES = 4
_LINE_SCATTER = 0.15
"""The standard deviation of a mix's logarithm about a laboratory's line between two chloride tests."""
_UNFORESEEN_MIXES = 10
_UNFORESEEN_GAIN = 0.05
"""Two tests that are not known to go together are linked if so many mixes show the error to fall by this share."""


class OtherTestLink(Link):
    """From the `test` with this header, at `age` in the unit of its model's time; None if that model has no time.

    A few mixes say little of what a recipe does, so the prediction then leans, by `line_share`, on the straight line
    between the logarithms of the two tests. It has the link's slope, and `level` is the tested mixes' mean reading.
    Until there are held-out pairs to show a gain, the interval is moved and not narrowed.
    """

    test: str
    age: float | None
    line_share: float = 0.0
    level: float = 0.0

    @property
    def key(self) -> str:
        return self.test if self.age is None else f"{self.test} @ {self.age:g}"


class Tested(NamedTuple):
    """A test's table, its model, and that model's predictions of held-out mixes if there are any."""

    table: TrainingTable
    fitted: Fitted
    held_out: HeldOut | None


def usual_ages(table: TrainingTable) -> list[float | None]:
    """The commonest times of its tests, in order; or just None, if time is not one of its inputs."""
    if table.time_column is None:
        return [None]
    times = table.X[:, table.time_column]
    ages = sorted(distinct_ages(times), key=lambda age: -is_tested_age(times, [age]).sum())
    kept: list[float] = []
    for age in ages:
        if len(kept) < MOST_AGES and not is_tested_age(np.array([age]), kept)[0]:
            kept.append(age)
    return [*sorted(kept)]


def shares_recipe(table: TrainingTable, other: TrainingTable) -> bool:
    """Whether a row of `table` gives all that the model of `other` needs, but for the conditions of its test."""
    return all(spec in table.inputs or spec.group == "condition" for spec in other.inputs)


def rows_for(other: TrainingTable, table: TrainingTable, X: Floats, times: Floats | float | None) -> Floats:
    """Rows of `table` in the inputs of `other`, at these `times` and under its commonest conditions."""
    rows = np.empty((len(X), len(other.inputs)))
    for column, spec in enumerate(other.inputs):
        if column == other.time_column:
            rows[:, column] = times
        elif spec in table.inputs:
            rows[:, column] = X[:, table.inputs.index(spec)]
        else:
            values, counts = np.unique(other.X[:, column], return_counts=True)
            rows[:, column] = values[counts.argmax()]
    return rows


def links_from(measured: Tested, predicted: Tested, calibration: Calibration) -> Iterator[OtherTestLink]:
    """One for each usual age of the `measured` test. Both tables number their mixes alike."""
    table = predicted.table
    other = measured.table
    if min(table.y.min(), other.y.min()) <= 0 or not shares_recipe(table, other):
        return
    belief = link_belief(table.target, other.target)
    for age in usual_ages(other):
        fields = learn_link(table, calibration, belief, _pairs(measured, predicted, age))
        link = OtherTestLink(test=other.target.header, age=age, **fields)
        if predicted.held_out is not None and not link.mixes:
            # The measured test's model may be far rougher than this one, and its errors would be carried over.
            continue
        if belief.line and predicted.held_out is None:
            link = _with_line(link, belief, measured, predicted).replace(calibration=calibration)
        if belief != NO_LINK or _is_shown(link):
            yield link


def logs_of_tested(test: Tested, table: TrainingTable, time: float | None) -> Floats:
    """The logarithm of the prediction, at this time, for each mix of `table`."""
    first = np.unique(table.mix, return_index=True)[1]
    return np.log(test.fitted.predict(rows_for(test.table, table, table.X[first], time), table.study[first]))


def _with_line(link: OtherTestLink, belief: LinkBelief, measured: Tested, predicted: Tested) -> OtherTestLink:
    table = predicted.table
    if not np.isin(table.mix, measured.table.mix).all():
        return link
    x = logs_of_tested(measured, table, link.age)
    y = logs_of_tested(predicted, table, usual_ages(table)[-1])
    slope = posterior_slope(belief, x - x.mean(), y, np.full(len(x), _LINE_SCATTER**-2))
    slope = np.clip(slope, belief.slope - 2 * belief.sd, belief.slope + 2 * belief.sd)
    return link.replace(slope=float(slope), line_share=belief.line, level=float(x.mean()))


def _is_shown(link: Link) -> bool:
    if link.mixes < _UNFORESEEN_MIXES or not (link.without and link.with_early):
        return False
    return link.with_early.mae < (1 - _UNFORESEEN_GAIN) * link.without.mae


def _pairs(measured: Tested, predicted: Tested, age: float | None) -> Pairs | None:
    if measured.held_out is None or predicted.held_out is None:
        return None
    later = predicted.held_out.take(predicted.held_out.repeat == 0)
    beside = measured.held_out.take(measured.held_out.repeat == 0)
    if age is not None:
        beside = beside.take(is_tested_age(measured.table.X[beside.rows, measured.table.time_column], [age]))
    studies = np.r_[predicted.table.study[later.rows], measured.table.study[beside.rows]]
    casting = row_groups([np.r_[later.mix, beside.mix], studies])
    own, theirs = np.split(casting, [len(later.rows)])
    specimens = np.bincount(theirs, minlength=casting.max() + 1)
    totals = np.bincount(theirs, error_of(beside.measured, beside.value, log=True), len(specimens))
    paired = specimens[own] > 0
    return Pairs(later.take(paired), totals[own[paired]] / specimens[own[paired]])
