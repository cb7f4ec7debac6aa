"""The log's findings in whole sentences."""

from collections.abc import Sequence

from core.common.formatting import count, percent
from core.concrete.columns import ColumnSpec
from core.figures.axes import short_name
from core.figures.display_units import shown
from core.tracking.findings import Shift, Tally, above_or_below, chart_of, standing_shifts, strays
from core.tracking.log import PredictionLog
from core.tracking.outcomes import Outcome
from core.training.trained import TrainedModel

TELLING_MIXES = 4
MOST_NAMED = 5
NOTHING_YET = (
    "No result has arrived since the model was trained. Add next month's results, or type them into your spreadsheet "
    "and reload it, and each is set beside what was predicted."
)


def _mixes(amount: int) -> str:
    return count(amount, "mix", "mixes")


def warning_in_words(shifts: Sequence[Shift]) -> str:
    """It names every test that has shifted, but no mix, and so may go to a client."""
    first, *others = shifts
    sentences = [first.sentence]
    for shift in others:
        name = short_name(shift.test, 60)
        sentences.append(f"Over the last {_mixes(shift.mixes)}, “{name}” ran {above_or_below(shift.ratio)} them.")
    return f"{' '.join(sentences)} The model does not allow for that, so its predictions and intervals may be wrong."


def verdict_in_words(log: PredictionLog, model: TrainedModel) -> list[str]:
    """Whether results have shifted, since when and by how much, and which single mixes need a look."""
    checks = checks_in_words(log, model)
    if standing_shifts(log, model):
        return [*_shifts_in_words(log, model), *checks]
    if checks and not any(record.current for record in log.records):
        return checks
    return [*checks, *_shifts_in_words(log, model)]


def checks_in_words(log: PredictionLog, model: TrainedModel) -> list[str]:
    """The mixes that are beyond the control limits, and the results that are set aside."""
    lines = []
    far = [
        f"{stray.mix}, with “{short_name(stray.test, 60)}” {above_or_below(stray.ratio)} the prediction"
        for stray in strays(log, model)
    ]
    if far:
        lines.append(f"Beyond the control limits: {_first_few(far)}. Check the entry, the batch and the test.")
    slips = [
        f"{slip.mix}, with “{short_name(record.test, 60)}” of {shown(slip.measured, record.test.unit)}"
        for record in log.records
        for slip in record.set_aside
    ]
    if slips:
        lines.append(f"Set aside as a likely slip, and not charted: {_first_few(slips)}. See the Data tab's problems.")
    return lines


def _first_few(items: Sequence[str]) -> str:
    words = "; ".join(items[:MOST_NAMED])
    return f"{words}; and {len(items) - MOST_NAMED:,} more" if len(items) > MOST_NAMED else words


def _shifts_in_words(log: PredictionLog, model: TrainedModel) -> list[str]:
    if shifts := standing_shifts(log, model):
        first, *others = shifts
        lines = [f"{first.sentence} {_detail(first)}"]
        for shift in others:
            name = short_name(shift.test, 60)
            lines.append(f"“{name}” has shifted too: {above_or_below(shift.ratio)}, from {shift.first_mix} on.")
        return lines
    chart = chart_of(log, model)
    charted = len(chart.castings) if chart else 0
    if not any(record.current for record in log.records):
        return [NOTHING_YET]
    if model.calibration is None:
        return ["This model was not tested on held-out mixes, so nothing says whether its misses are a shift."]
    if not charted and model.latest_period:
        return [f"Predictions follow the period since {model.latest_period.label}. No further mix has been tested yet."]
    if not charted:
        return [f"No new mix has a result for “{short_name(model.table.target, 60)}” that could show a shift."]
    assert chart is not None
    if chart.alarms:
        past = Shift.of(model.table.target, chart, chart.alarms[-1])
        return [
            f"No shift now. From {past.first_mix}, {_mixes(past.mixes)} ran {above_or_below(past.ratio)} the "
            "predictions, but the later ones are as predicted."
        ]
    if charted < TELLING_MIXES:
        return [f"No shift is seen in {_mixes(charted)}, but it can take {TELLING_MIXES} to show one."]
    if checks_in_words(log, model):
        return [f"Taken together, the {charted:,} new mixes on the chart show no shift."]
    return [f"No shift: the misses of {charted:,} new mixes are within the usual scatter."]


def _detail(shift: Shift) -> str:
    low = f"{shift.low - 1:+.0%}"
    high = f"{shift.high - 1:+.0%}"
    return f"The shift began with {shift.first_mix}, and its true size is probably {low} to {high}."


def tally_in_words(test: ColumnSpec, outcomes: Sequence[Outcome]) -> str:
    tally = Tally.of(outcomes)
    words = f"{short_name(test, 60)}: {count(tally.results, 'result')} of {_mixes(tally.mixes)}"
    if tally.ratio is not None:
        words += f", on average {above_or_below(tally.ratio)} the predictions"
    if tally.judged:
        levels = {outcome.forecast.level for outcome in outcomes}
        interval = f"{percent(min(levels))} interval" if len(levels) == 1 else "interval"
        words += f"; {tally.inside:,} inside the {interval}"
    return f"{words}."
