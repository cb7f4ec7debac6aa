"""The error of predicting each mix from earlier ones only, which is how a model is used."""

from typing import NamedTuple

import numpy as np

from core.analysis.date_axis import date_axis
from core.analysis.verdict import error_figure, mixes
from core.common.formatting import count
from core.common.records import Floats
from core.data.periods import day_in_words, iso_day
from core.figures.axes import level_line, thinned, thinning_note, with_unit
from core.figures.display_units import shown
from core.figures.figure import Axis, Chart, Mark, Points
from core.training.estimates import HeldOut
from core.training.fitting import fit_fold
from core.training.folds import Fold
from core.training.trained import TrainedModel

FIRST_MIXES = 8
FIRST_SHARE = 0.25
"""The earliest mixes only teach: this many, or this share of them."""
MOST_STEPS = 12
MOST_SLOW_STEPS = 4
QUICK_ROWS = 400
"""A larger table, or a model that searches, is refitted fewer times, on longer blocks of dates."""


class ForwardTest(NamedTuple):
    held_out: HeldOut
    steps: int


def forward_folds(model: TrainedModel) -> list[Fold]:
    """Each learns from the rows cast before a day, and predicts the mixes first cast from then to the next such day.

    Undated rows of the laboratory take no part, and reference data always teaches. With too few dates there are none.
    """
    table = model.table
    if table.cast is None:
        return []
    first_cast = np.full(table.mix.max(initial=0) + 1, np.nan)
    np.fmin.at(first_cast, table.mix, table.cast)
    days = np.sort(first_cast[~np.isnan(first_cast)])
    first = max(FIRST_MIXES, int(FIRST_SHARE * len(days)))
    if len(days) <= first:
        return []
    later = days[days > days[first - 1]]
    is_quick = len(table) <= QUICK_ROWS and model.plan.optimizer == "none"
    blocks = np.array_split(later, MOST_STEPS if is_quick else MOST_SLOW_STEPS)
    starts = np.unique([block[0] for block in blocks if len(block)])
    folds = []
    for number, (start, end) in enumerate(zip(starts, np.r_[starts[1:], np.inf], strict=False)):
        is_hidden = (first_cast[table.mix] >= start) & (first_cast[table.mix] < end) & (table.cast < end)
        is_seen = ((table.cast < start) | (table.rows < 0)) & ~np.isin(table.mix, table.mix[is_hidden])
        test = np.flatnonzero(is_hidden & (table.side == 0))
        if test.size and len(np.unique(table.y[is_seen & (table.side == 0)])) > 1:
            folds.append(Fold("mix", number, np.flatnonzero(is_seen), test))
    return folds


def forward_test(model: TrainedModel) -> ForwardTest:
    """It refits the model for each of `forward_folds`, so it belongs in a job."""
    results = [fit_fold(model.table, model.plan, fold) for fold in forward_folds(model)]
    return ForwardTest(HeldOut.join([result.held_out for result in results if result.held_out]), len(results))


def forward_chart(model: TrainedModel) -> Chart:
    table = model.table
    assert table.cast is not None
    held_out, steps = forward_test(model)
    days = table.cast[held_out.rows]
    x, axis = date_axis(days)
    miss, label = _misses(model, held_out)
    drawn = thinned(len(x))
    tips = []
    for row, value in zip(held_out.rows[drawn].tolist(), held_out.value[drawn].tolist(), strict=True):
        numbers = [shown(each, table.target.unit) for each in (table.y[row], value)]
        tips.append(f"{table.row_names[row]}\n{numbers[0]}, predicted {numbers[1]}")
    caption = (
        f"Predicted from earlier mixes only, the typical error is {error_figure(model, held_out.scores)}, on the "
        f"{mixes(held_out.mix_count)} cast from {day_in_words(iso_day(days.min()))}, in {count(steps, 'step')}."
    )
    if model.validation and (usual := model.validation.held_out("mix")):
        same = usual.take(np.isin(usual.rows, held_out.rows))
        if same.mix_count == held_out.mix_count:
            caption += f" With later mixes to learn from too, it is {error_figure(model, same.scores)} on the same."
    points = Points(x[drawn], miss[drawn], tips=tips, keys=table.rows[held_out.rows[drawn]])
    marks: list[Mark] = [level_line(0, x.min(), x.max()), points]
    return Chart("Predicted from earlier mixes only", axis, Axis(label), marks, caption + thinning_note(len(x)))


def _misses(model: TrainedModel, held_out: HeldOut) -> tuple[Floats, str]:
    if model.floor > 0:
        return 100 * (held_out.measured / held_out.value - 1), "Measured above predicted (%)"
    return held_out.measured - held_out.value, with_unit("Measured above predicted", model.table.target)
