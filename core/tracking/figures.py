"""The control chart, and the tables of results and of predictions that wait for one."""

from collections.abc import Callable
from itertools import islice

import numpy as np
from scipy.special import ndtri

from core.analysis.date_axis import date_axis
from core.common.formatting import given, percent
from core.common.records import Floats
from core.data.periods import day_number
from core.data.results import ABOVE, BELOW
from core.figures.axes import level_line, short_name
from core.figures.converting import converted_cell, converted_table, titled
from core.figures.display_units import as_given, shown, unit_words
from core.figures.figure import Axis, Band, Cell, Chart, Figure, Given, LazyFigure, Line, Mark, Points, Table
from core.tracking.findings import Shift, above_or_below
from core.tracking.issues import Forecast
from core.tracking.log import PredictionLog
from core.tracking.outcomes import Outcome, TrackRecord
from core.tracking.wording import tally_in_words
from core.training.trained import TrainedModel

BAND_LEVEL = 0.95
MOST_WAITING = 5000
_SIGNS = {ABOVE: ">", BELOW: "<", 0: ""}


def tracking_offers(log: PredictionLog, model: TrainedModel) -> list[LazyFigure]:
    """Each with a variant for every test, the model's own first."""
    records = [record for record in log.records if record.current]
    records.sort(key=lambda record: record.test.header != model.table.target.header)
    charted = [record for record in records if any(chart.castings for chart in record.charts.values())]
    offers = []
    for title, make, of in (
        ("Control chart", control_chart, charted),
        ("Results and predictions", outcomes_table, records),
    ):
        if of:
            offers.append(_for_each_test(title, make, of))
    if log.waiting_count:
        offers.append(LazyFigure("Waiting for results", lambda _: waiting_table(log)))
    return offers


def _for_each_test(title: str, make: Callable[[TrackRecord], Figure], records: list[TrackRecord]) -> LazyFigure:
    names = [short_name(record.test, 60) for record in records]
    return LazyFigure(title, lambda variant: make(records[variant]), names)


def control_chart(record: TrackRecord) -> Chart:
    """Every period's mixes on one axis of time."""
    charts = list(record.charts.values())
    castings = [casting for chart in charts for casting in chart.castings]
    x, axis = _time_axis([casting[0] for casting in castings])
    miss = _in_percent(np.concatenate([chart.misses.log_ratio for chart in charts]))
    reach = ndtri((1 + BAND_LEVEL) / 2) * np.concatenate([chart.misses.sd for chart in charts])
    order = np.argsort(x, kind="stable")
    margin = max(0.03 * np.ptp(x), 0.15)
    edges = np.r_[x.min() - margin, x[order], x.max() + margin]
    reach = np.pad(reach[order], 1, mode="edge")
    limit = np.pad(np.concatenate([chart.limits for chart in charts])[order], 1, mode="edge")
    limits = _in_percent(np.r_[limit, np.nan, -limit])
    marks: list[Mark] = [
        Band(edges, _in_percent(-reach), _in_percent(reach), f"Usual for {percent(BAND_LEVEL)} of mixes", "muted"),
        Line(np.r_[edges, np.nan, edges], limits, "Control limits", "muted", dashed=True, width=1),
        level_line(0, edges[0], edges[-1]),
    ]
    is_shifted = np.zeros(len(x), dtype=bool)
    offset = 0
    for chart in charts:
        for alarm in chart.alarms:
            shift = Shift.of(record.test, chart, alarm)
            run = offset + alarm.start + np.arange(shift.mixes)
            is_shifted[run] = True
            ends = np.array([x[run].min() - margin, x[run].max() + margin])
            marks.append(
                Line(ends, np.full(2, 100 * (shift.ratio - 1)), f"Shift: {above_or_below(shift.ratio)}", "bad")
            )
        offset += len(chart.castings)
    tips = np.array([_tip(record, casting) for casting in castings])
    if not is_shifted.all():
        marks.append(Points(x[~is_shifted], miss[~is_shifted], "Mix", tips=tips[~is_shifted].tolist(), size=9))
    if is_shifted.any():
        shifted_tips = tips[is_shifted].tolist()
        marks.append(Points(x[is_shifted], miss[is_shifted], "Shifted mix", "bad", shifted_tips, size=12))
    issued = np.array([_issued_miss(casting) for casting in castings])
    differs = np.abs(issued - miss) > 0.5
    if differs.any():
        marks.append(Points(x[differs], issued[differs], "Against the issued prediction", "ink", hollow=True))
    caption = "A point is the mean of a mix's specimens and ages. It takes a run of misses to raise the alarm."
    title = f"{short_name(record.test, 60)}: misses of new mixes"
    return Chart(title, axis, Axis("Measured above predicted (%)"), marks, caption)


def _in_percent(log_ratio: Floats) -> Floats:
    return 100 * np.expm1(log_ratio)


def _issued_miss(casting: list[Outcome]) -> float:
    misses = [miss for outcome in casting for miss in outcome.log_misses(outcome.forecast)]
    return float(100 * np.expm1(np.mean(misses))) if misses else np.nan


def _time_axis(firsts: list[Outcome]) -> tuple[Floats, Axis]:
    """By cast date, or else by order."""
    days = np.array([day_number(outcome.cast) for outcome in firsts])
    if np.isnan(days).any():
        return np.arange(1.0, len(days) + 1), Axis("New mixes, in order")
    return date_axis(days)


def _tip(record: TrackRecord, casting: list[Outcome]) -> str:
    lines = [casting[0].mix]
    for outcome in casting:
        age = f"{given(outcome.age)} d: " if outcome.age else ""
        measured = shown(float(np.mean(outcome.measured)), record.test.unit)
        lines.append(f"{age}{measured}, predicted {shown(outcome.expected.value, record.test.unit)}")
    return "\n".join(lines)


def outcomes_table(record: TrackRecord) -> Table:
    """A row for each specimen, with the latest mixes first."""
    unit = record.test.unit
    rows: list[list[Cell]] = []
    for outcome in sorted(record.current, key=lambda outcome: (outcome.cast, outcome.casting), reverse=True):
        forecast = outcome.forecast
        for value, side in zip(outcome.measured, outcome.sides, strict=True):
            miss = None
            if not side and forecast.value > 0:
                miss = round(100 * (value / forecast.value - 1))
            rows.append(
                [
                    outcome.mix,
                    outcome.cast or None,
                    None if outcome.age is None else Given(outcome.age),
                    f"{_SIGNS[side]}{given(as_given(value, unit))}" if side else Given(value),
                    forecast.value,
                    forecast.lower,
                    forecast.upper,
                    miss,
                    _placing(forecast, value, side),
                    *_origin(forecast),
                ]
            )
    numbers = [titled(name, unit) for name in ("Measured", "Predicted", "From", "To")]
    headers = ["Mix", "Cast", "Age (d)", *numbers, "Miss (%)", "Interval", "Frozen", "By", "Model"]
    caption = tally_in_words(record.test, record.current)
    table = Table(f"{short_name(record.test, 60)}: results and predictions", headers, rows, caption)
    return converted_table(table, dict.fromkeys((3, 4, 5, 6), unit))


def _placing(forecast: Forecast, value: float, side: int) -> str | None:
    place = forecast.place_of(value, side)
    return None if place is None else {ABOVE: "▲ Above", BELOW: "▼ Below", 0: "Inside"}[place]


def _origin(forecast: Forecast) -> list[Cell]:
    return [forecast.day, forecast.how or "On arrival", f"{forecast.model}, trained {forecast.trained[:10]}"]


def waiting_table(log: PredictionLog) -> Table:
    """The latest first."""
    places = (
        (place, row)
        for place in reversed(range(len(log.issues)))
        for row in range(len(log.issues[place]))
        if (place, row) not in log.answered
    )
    rows: list[list[Cell]] = []
    for place, row in islice(places, MOST_WAITING):
        issue = log.issues[place]
        forecast = issue.forecast(row)
        age = issue.age(row)
        test = [short_name(issue.test, 60), None if age is None else Given(age), unit_words(issue.test.unit)]
        figures = [converted_cell(each, issue.test.unit) for each in (forecast.value, forecast.lower, forecast.upper)]
        rows.append([issue.names[row], *test, *figures, *_origin(forecast)])
    headers = ["Mix", "Test", "Age (d)", "Unit", "Predicted", "From", "To", "Frozen", "By", "Model"]
    caption = "Issued predictions stay as they are, whatever is trained later."
    if log.waiting_count > MOST_WAITING:
        caption += f" The latest {MOST_WAITING:,} of {log.waiting_count:,} are listed."
    return Table("Predictions that wait for a result", headers, rows, caption)
