"""What the Predict tab shows of one mix, or of a few side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.axes import column_axis, shorten, with_unit
from core.analysis.figures import Axis, Band, Bars, Cell, Chart, Given, Line, Mark, Points, Table, Text
from core.common.formatting import given, number, percent
from core.common.records import Floats
from core.concrete.classes import scale_for
from core.concrete.units import pretty, quantity
from core.data.table import InputRows, TrainingTable
from core.training.predictions import Predictions, predict
from core.training.sheets import PredictedSheet, TypedMix, predict_typed
from core.training.trained import TrainedModel

NEAREST = 6
CURVE_POINTS = 41
MOST_SIDE_BY_SIDE = 25


@dataclass(frozen=True, eq=False)
class MixView:
    """The figures are None if the mix could not be predicted, or if no mixes are kept."""

    answer: str
    detail: str
    note: str
    is_doubtful: bool
    scale: Chart | None
    curve: Chart | None
    nearest: Table | None
    kept: PredictedSheet | None
    kept_chart: Chart | None
    kept_table: Table | None


def view_of_mix(model: TrainedModel, mix: TypedMix, kept: Sequence[TypedMix], varied: int, level: float) -> MixView:
    """`varied` is the input of the what-if curve."""
    sheet = predict_typed(model, [mix], level)
    found, others = sheet.predictions, predict_typed(model, kept, level) if kept else None
    made = not np.isnan(found.value[0])
    return MixView(
        *answer_in_words(model, found),
        note=found.notes[0],
        is_doubtful=bool(found.doubts[0]) or not found.in_range[0],
        scale=replace(intervals_chart(model, sheet), caption="") if made else None,
        curve=what_if_curve(model, found, varied) if made else None,
        nearest=nearest_table(model, found.rows) if made else None,
        kept=others,
        kept_chart=replace(intervals_chart(model, others, letters=40), caption="") if others else None,
        kept_table=predictions_table(model, others) if others else None,
    )


def typical_mix(model: TrainedModel) -> TypedMix:
    """The tested mix nearest the middle of the data, from the user's own laboratory where that is known.

    A shared model has only a made-up one.
    """
    if model.summary:
        return mix_of(model, model.summary.made_up_row)
    table, study = model.table, model.usual_study
    rows = np.flatnonzero((table.study == study) | (study < 0))
    X = np.nan_to_num(table.X[rows])
    distance = (np.abs(X - np.median(X, axis=0)) / (np.ptp(X, axis=0) + 1e-300)).sum(axis=1)
    row = int(rows[np.argmin(distance + np.isnan(table.X[rows]).sum(axis=1))])
    return mix_of(model, table.X[row])


def mix_of(model: TrainedModel, x: Floats) -> TypedMix:
    """One row of inputs as the form shows it, in the model's usual laboratory."""
    table, study = model.table, model.usual_study
    values = {spec.header: shown for spec, shown in zip(table.inputs, _shown(model, x), strict=True)}
    return TypedMix(name="Mix 1", values=values, study=table.studies[study] if study >= 0 else None)


def _shown(model: TrainedModel, x: Floats) -> list[float | str | None]:
    pairs = zip(model.table.inputs, x.tolist(), strict=True)
    return [None if np.isnan(v) else v if spec.categories is None else spec.categories[int(v)] for spec, v in pairs]


def answer_in_words(model: TrainedModel, predictions: Predictions, row: int = 0) -> tuple[str, str]:
    """The prediction, and a line with its interval and class."""
    target, value = model.table.target, predictions.value[row]
    if np.isnan(value):
        return "No prediction", ""
    parts = []
    if predictions.distribution:
        span = f"{number(predictions.lower[row])} to {number(predictions.upper[row])} {pretty(target.unit)}".strip()
        holds = predictions.distribution.calibrated[row] and not predictions.doubts[row]
        kind = "interval" if holds else "interval, uncalibrated"
        parts.append(f"{percent(predictions.level)} {kind}: {span}")
    if scale := scale_for(target.meaning, target.unit):
        parts.append(f"{predictions.classes[row].capitalize()} {scale.quality}")
    return quantity(value, target.unit), "  ·  ".join(parts)


def intervals_chart(model: TrainedModel, sheet: PredictedSheet, letters: int = 90) -> Chart:
    """Each prediction with its interval, over the classes of its test. `letters` would fill the chart's width."""
    target, predictions = model.table.target, sheet.predictions
    rows = np.flatnonzero(~np.isnan(predictions.value))[:MOST_SIDE_BY_SIDE]
    places, top, bottom = np.arange(len(rows)), -1.1, len(rows) - 0.4
    value, lower, upper = predictions.value[rows], predictions.lower[rows], predictions.upper[rows]
    usual = 2 * model.typical_result if model.summary else np.quantile(model.table.y, [0.05, 0.95])
    reach = np.r_[value, lower, upper, usual]
    start, end = min(0.0, float(np.nanmin(reach))), float(np.nanmax(reach))
    end += 0.06 * (end - start)
    marks: list[Mark] = []
    if scale := scale_for(target.meaning, target.unit):
        edges = np.clip(np.r_[start, scale.limits, np.inf], start, end)
        for place, (name, left, right) in enumerate(zip(scale.names, edges, edges[1:], strict=False)):
            if place % 2 and right > left:
                marks.append(Band(np.array([left, right]), np.full(2, top), np.full(2, bottom), colour="muted"))
            if right - left > len(name) / letters * (end - start):
                marks.append(Text((left + right) / 2, top, name, "muted", (0.5, 0)))
    if predictions.distribution:
        marks.append(Bars(places, upper, lower, 0.45, True, faint=True))
    fits = predictions.in_range[rows]
    marks.append(Points(value[fits], places[fits], size=11))
    if not fits.all():
        marks.append(Points(value[~fits], places[~fits], "Outside the tested range" * (len(rows) > 1), "bad", size=11))
    caption = f"Bars are {percent(predictions.level)} intervals. " if predictions.distribution else ""
    caption += f"Classes: {scale.title}. " if scale else ""
    caption += f"The first {len(rows)} mixes are drawn." if len(predictions) > MOST_SIDE_BY_SIDE else ""
    y = Axis(ticks=[shorten(sheet.names[row], 24) for row in rows.tolist()], limits=(top, bottom), inverted=True)
    return Chart("", Axis(with_unit("Predicted", target), limits=(start, end)), y, marks, caption.strip())


def nearest_table(model: TrainedModel, rows: InputRows) -> Table:
    if model.summary:
        return Table("Nearest tested mixes", ["Mix"], [], "This model was shared without its tested mixes.")
    table = model.table
    lines: list[list[Cell]] = []
    _, nearest = model.neighbours.nearest(rows.X[0], NEAREST)
    for row in nearest:
        study = [table.studies[table.study[row]] if table.study[row] >= 0 else None] if table.studies else []
        lines.append([table.row_names[row], _result(table, row), *study, *_shown(model, table.X[row])])
    headers = ["Mix", with_unit("Measured", table.target), *(["Laboratory"] if table.studies else [])]
    headers += [spec.header for spec in table.inputs]
    return Table("Nearest tested mixes", headers, lines, keys=table.rows[nearest].tolist(), exact=True)


def _result(table: TrainingTable, row: int) -> Cell:
    value = float(table.y[row])
    if not table.side[row]:
        return value
    return f"{'over' if table.side[row] > 0 else 'under'} {given(value)}"


def what_if_curve(model: TrainedModel, mix: Predictions, column: int) -> Chart:
    """The first row of `mix`, with one input moved across its tested range and w/b kept in step with the masses."""
    table, spec, own = model.table, model.table.inputs[column], mix.rows.X[0]
    steps = _steps_across(model, column)
    X = np.tile(own, (len(steps), 1))
    X[:, column] = steps
    rows = replace(
        mix.rows,
        X=model.ties.settle(X, column),
        study=np.full(len(steps), mix.rows.study[0]),
        faults={},
        cautions={},
        unseen={},
    )
    found = predict(model, rows, mix.level)
    interval = f"{percent(mix.level)} interval"
    marks: list[Mark] = []
    if spec.is_category or len(steps) < 2:
        marks += [Bars(steps, found.upper, found.lower, name=interval, faint=True)] if found.distribution else []
        marks.append(Points(steps, found.value))
    else:
        marks += [Band(steps, found.lower, found.upper, interval)] if found.distribution else []
        marks.append(
            Line(steps, found.value, "" if found.in_range.all() else "Outside the tested range", dashed=True, width=1)
        )
        marks.append(Line(steps, np.where(found.in_range, found.value, np.nan), "Predicted"))
    marks.append(Points(own[[column]], mix.value[:1], "This mix", 1, size=11))
    return Chart("", column_axis(spec), Axis(with_unit("Predicted", table.target)), marks)


def _steps_across(model: TrainedModel, column: int) -> Floats:
    """Even steps across an input's tested range, or its tested categories."""
    check = model.range_check
    if model.table.inputs[column].is_category:
        return np.array(check.seen[column], dtype=float)
    steps = np.unique(np.linspace(check.low[column], check.high[column], CURVE_POINTS))
    return steps[~np.isnan(steps)]


def predictions_table(model: TrainedModel, sheet: PredictedSheet, with_inputs: bool = True) -> Table:
    """For reading: the answers first, then the user's own columns."""
    found, target = sheet.predictions, model.table.target
    level = percent(found.level)
    headers = ["Mix", with_unit("Predicted", target), f"{level} from", f"{level} to", "Class", "In range", "Note"]
    ranges = np.where(np.isnan(found.value), "", np.where(found.in_range, "yes", "no")).tolist()
    numbers = [array.tolist() for array in (found.value, found.lower, found.upper)]
    columns: list = [sheet.names, *numbers, found.classes, ranges, found.notes]
    if not any(found.classes):
        del headers[4], columns[4]
    if not np.isnan(sheet.measured).all():
        headers.insert(1, with_unit("Measured", target))
        columns.insert(1, list(map(Given, sheet.measured)))
    rows = [list(row) for row in zip(*columns, strict=True)]
    if with_inputs:
        own = [c for c in range(len(sheet.headers)) if sheet.source or c]
        headers += [sheet.headers[c] for c in own]
        rows = [row + [_given(cells[c]) for c in own] for row, cells in zip(rows, sheet.cells, strict=True)]
    return Table("Predictions", headers, rows)


def _given(cell: Cell) -> Cell:
    return Given(cell) if isinstance(cell, float) else cell
