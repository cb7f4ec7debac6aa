"""What the Predict tab shows of one mix, or of a few side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.common.formatting import given, number, percent
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats
from core.concrete.classes import scale_for
from core.concrete.units import pretty, quantity
from core.data.table import InputRows, TrainingTable
from core.figures.axes import column_axis, shorten, with_unit
from core.figures.figure import Axis, Band, Bars, Cell, Chart, Given, Line, Mark, Points, Table, Text
from core.prediction.limits import Limit, LimitCheck
from core.prediction.predictions import Predictions, predict
from core.prediction.sheets import PredictedSheet, TypedMix, predict_typed
from core.prediction.verdicts import CheckedSheet, check_sheet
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
    found = sheet.predictions
    others = predict_typed(model, kept, level) if kept else None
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


def checked_view(
    model: TrainedModel, view: MixView, mix: TypedMix, limit: Limit, monitor: Monitor = SILENT
) -> tuple[MixView, str]:
    """The Predict tab's view of a typed mix with the limit drawn in, and that mix's verdict."""
    sheet = check_sheet(model, predict_typed(model, [mix]), limit, monitor)
    if not isinstance(sheet, CheckedSheet):
        return view, ""
    if view.kept:
        kept = check_sheet(model, view.kept, limit, monitor)
        view = replace(view, kept=kept, kept_table=predictions_table(model, kept))
    limit_check = LimitCheck(model, limit.of(model), monitor)
    # The chart is of the mix at its own age, so a limit at another would mislead there.
    at_age = limit_check.is_at_age(sheet.predictions.rows.X)[0]
    if view.scale and at_age:
        line = Line(np.full(2, limit_check.value), np.array(view.scale.y.limits), colour="bad", dashed=True)
        view = replace(view, scale=replace(view.scale, marks=[*view.scale.marks, line]))
    verdict = sheet.verdicts[0]
    is_plain = at_age and limit.specimens == 1
    return view, verdict if is_plain or not verdict else f"{verdict} The limit is {sheet.limit}."


def typical_mix(model: TrainedModel) -> TypedMix:
    """The tested mix nearest the middle of the data, from the user's own laboratory where that is known.

    A shared model has only a made-up one.
    """
    if model.summary:
        return mix_of(model, model.summary.made_up_row)
    table = model.table
    study = model.usual_study
    rows = np.flatnonzero((table.study == study) | (study < 0))
    X = np.nan_to_num(table.X[rows])
    distance = (np.abs(X - np.median(X, axis=0)) / (np.ptp(X, axis=0) + 1e-300)).sum(axis=1)
    row = int(rows[np.argmin(distance + np.isnan(table.X[rows]).sum(axis=1))])
    return mix_of(model, table.X[row])


def mix_of(model: TrainedModel, x: Floats) -> TypedMix:
    """One row of inputs as the form shows it, in the model's usual laboratory."""
    table = model.table
    study = model.usual_study
    values = {spec.header: shown for spec, shown in zip(table.inputs, _shown(model, x), strict=True)}
    return TypedMix(name="Mix 1", values=values, study=table.studies[study] if study >= 0 else None)


def _shown(model: TrainedModel, x: Floats) -> list[float | str | None]:
    pairs = zip(model.table.inputs, x.tolist(), strict=True)
    return [None if np.isnan(v) else v if spec.categories is None else spec.categories[int(v)] for spec, v in pairs]


def answer_in_words(model: TrainedModel, predictions: Predictions, row: int = 0) -> tuple[str, str]:
    """The prediction, and a line with its interval and class."""
    target = model.table.target
    value = predictions.value[row]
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
    target = model.table.target
    predictions = sheet.predictions
    rows = np.flatnonzero(~np.isnan(predictions.value))[:MOST_SIDE_BY_SIDE]
    places = np.arange(len(rows))
    top = -1.1
    bottom = len(rows) - 0.4
    value = predictions.value[rows]
    lower = predictions.lower[rows]
    upper = predictions.upper[rows]
    if model.summary:
        usual = np.array([2 * model.typical_result])
    else:
        usual = np.quantile(model.table.y, [0.05, 0.95])
    reach = np.r_[value, lower, upper, usual]
    start = min(0.0, float(np.nanmin(reach)))
    end = float(np.nanmax(reach))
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
    if predictions.distribution:
        caption = f"Bars are {percent(predictions.level)} intervals. "
    else:
        caption = ""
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
        if table.studies:
            study = [table.studies[table.study[row]] if table.study[row] >= 0 else None]
        else:
            study = []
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
    table = model.table
    spec = model.table.inputs[column]
    own = mix.rows.X[0]
    steps = _steps_across(model, column)
    X = np.tile(own, (len(steps), 1))
    X[:, column] = steps
    rows = replace(
        mix.rows,
        X=model.derived_columns.settle(X, column),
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
    """For reading: the answers first; then, `with_inputs`, any verdict on a limit and the user's own columns."""
    found = sheet.predictions
    target = model.table.target
    level = percent(found.level)
    caption = ""
    columns: list[tuple[str, Sequence[Cell]]] = [("Mix", sheet.names)]
    at_age = f" at {sheet.age_label}" if sheet.age_label else ""
    if not np.isnan(sheet.measured).all():
        columns.append((with_unit(f"Measured{at_age}", target), list(map(Given, sheet.measured))))
    columns.append((with_unit(f"Predicted{at_age}", target), found.value.tolist()))
    columns.append((f"{level} from", found.lower.tolist()))
    columns.append((f"{level} to", found.upper.tolist()))
    if any(found.classes):
        columns.append(("Class", found.classes))
    for other in sheet.other_ages if with_inputs else ():
        columns.append((with_unit(f"Predicted at {other.label}", target), other.predictions.value.tolist()))
        columns.append((f"{level} from, at {other.label}", other.predictions.lower.tolist()))
        columns.append((f"{level} to, at {other.label}", other.predictions.upper.tolist()))
    if with_inputs and isinstance(sheet, CheckedSheet):
        columns.append(("Against the limit", sheet.verdicts))
        caption = f"The limit is {sheet.limit}."
    in_range = np.where(found.in_range, "yes", "no")
    columns.append(("In range", np.where(np.isnan(found.value), "", in_range).tolist()))
    columns.append(("Note", found.notes))
    if with_inputs:
        for other in sheet.other_ages:
            if other.predictions.notes != found.notes:
                columns.append((f"Note, at {other.label}", other.predictions.notes))
        # The first column of typed mixes is their names again.
        for place in range(0 if sheet.source else 1, len(sheet.headers)):
            columns.append((sheet.headers[place], [_given(cells[place]) for cells in sheet.cells]))
    rows = [list(row) for row in zip(*(cells for _, cells in columns), strict=True)]
    return Table("Predictions", [header for header, _ in columns], rows, caption)


def _given(cell: Cell) -> Cell:
    return Given(cell) if isinstance(cell, float) else cell
