"""What the Predict tab shows of one mix, or of a few side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.common.formatting import given, number, percent
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats, Ints
from core.concrete.classes import scale_for
from core.data.table import InputRows, TrainingTable
from core.figures.axes import shorten
from core.figures.converting import column_title, converted_chart, titled
from core.figures.display_units import as_given, shown, to_display
from core.figures.figure import Axis, Band, Bars, Cell, CellMark, Chart, Given, Line, Mark, Points, Table, Text
from core.prediction.compliance import headline_of, specification_in_words, unchecked_in_words, verdict_in_words
from core.prediction.compliance_tables import requirements_table, screen_columns
from core.prediction.every_test import name_at
from core.prediction.predictions import Predictions
from core.prediction.sheets import PredictedSheet, TypedMix, predict_typed, typed_rows
from core.prediction.specification import Specification
from core.prediction.verdicts import CheckedSheet, check_sheet
from core.training.trained import TrainedModel

NEAREST = 6
BLENDED = 4
MOST_SIDE_BY_SIDE = 25


@dataclass(frozen=True, eq=False)
class MixView:
    """The figures are None if the mix could not be predicted, if there is no requirement, or if no mixes are kept.

    `subject` names the test and the age of the `answer`. `headline` and `verdict` are on the whole specification.
    """

    subject: str
    answer: str
    detail: str
    note: str
    is_doubtful: bool
    headline: CellMark | None
    verdict: str
    requirements: Table | None
    scale: Chart | None
    nearest: Table | None
    kept: PredictedSheet | None
    kept_chart: Chart | None
    kept_table: Table | None


def view_of_mix(
    model: TrainedModel,
    mix: TypedMix,
    kept: Sequence[TypedMix],
    specification: Specification,
    level: float,
    monitor: Monitor = SILENT,
) -> MixView:
    sheet = check_sheet(model, predict_typed(model, [mix], level), specification, monitor)
    found = sheet.predictions
    others = check_sheet(model, predict_typed(model, kept, level), specification, monitor) if kept else None
    made = not np.isnan(found.value[0])
    compliance = sheet.compliance if made and isinstance(sheet, CheckedSheet) else None
    return MixView(
        subject_in_words(model, found),
        *answer_in_words(model, found),
        note=found.notes[0],
        is_doubtful=bool(found.doubts[0]) or not found.in_range[0],
        headline=headline_of(compliance, 0) if compliance else None,
        verdict=verdict_in_words(compliance, 0, is_brief=True) if compliance else "",
        requirements=requirements_table(compliance, 0) if compliance else None,
        scale=replace(intervals_chart(model, sheet), caption="") if made else None,
        nearest=nearest_table(model, found.rows) if made else None,
        kept=others,
        kept_chart=replace(intervals_chart(model, others, letters=40), caption="") if others else None,
        kept_table=predictions_table(model, others) if others else None,
    )


def subject_in_words(model: TrainedModel, predictions: Predictions, row: int = 0) -> str:
    """Such as "Charge passed at 56 d"."""
    time = model.table.time_column
    if time is None or np.isnan(predictions.rows.X[row, time]):
        return name_at(model.table, None)
    return name_at(model.table, predictions.rows.X[row, time])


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


def starting_mix(model: TrainedModel) -> TypedMix:
    """A blend of the tested mixes most like the typical one. A tested recipe itself may be another client's."""
    typical = typical_mix(model)
    if model.summary:
        return typical
    table = model.table
    x = typed_rows(model, [typical]).X[0]
    is_amount = np.array(
        [bool(spec.known and (spec.known.is_amount or spec.group == "ratio")) for spec in table.inputs]
    )
    if not is_amount.any():
        return typical
    recipes = np.unique(np.nan_to_num(table.X[:, is_amount]), axis=0)
    own = np.nan_to_num(x[is_amount])
    distance = (np.abs(recipes - own) / (np.ptp(recipes, axis=0) + 1e-300)).sum(axis=1)
    other_ingredients = ((recipes > 0) != (own > 0)).sum(axis=1)
    blend = recipes[np.lexsort([distance, other_ingredients])[:BLENDED]].mean(axis=0)
    x[is_amount] = np.where(np.isnan(x[is_amount]), np.nan, [_weighable(value) for value in blend.tolist()])
    return mix_of(model, np.array([float(f"{value:.4g}") for value in model.derived_columns.settle(x[None])[0]]))


def _weighable(amount: float) -> float:
    return round(amount) if amount >= 100 else float(f"{amount:.3g}")


def mix_of(model: TrainedModel, x: Floats) -> TypedMix:
    """One row of inputs as the form shows it, in the model's usual laboratory."""
    table = model.table
    study = model.usual_study
    values = {spec.header: spec.shown(value) for spec, value in zip(table.inputs, x.tolist(), strict=True)}
    return TypedMix(name="Mix 1", values=values, study=table.studies[study] if study >= 0 else None)


def answer_in_words(model: TrainedModel, predictions: Predictions, row: int = 0) -> tuple[str, str]:
    """The prediction, and a line with its interval and class."""
    target = model.table.target
    value = predictions.value[row]
    if np.isnan(value):
        return "No prediction", ""
    parts = []
    if predictions.distribution:
        span = (
            f"{number(to_display(predictions.lower[row], target.unit))} to {shown(predictions.upper[row], target.unit)}"
        )
        holds = predictions.distribution.calibrated[row] and not predictions.doubts[row]
        kind = "interval" if holds else "interval, uncalibrated"
        parts.append(f"{percent(predictions.level)} {kind}: {span}")
    if scale := scale_for(target.meaning, target.unit):
        parts.append(f"{predictions.classes[row].capitalize()} {scale.quality}")
    return shown(value, target.unit), "  ·  ".join(parts)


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
    limits = _limits_on_scale(model, sheet, rows)
    reach = np.r_[value, lower, upper, usual, limits[limits < 3 * np.nanmax(usual)]]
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
    marks += [Line(np.full(2, limit), np.array([top, bottom]), colour="bad", dashed=True) for limit in limits]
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
    chart = Chart("", Axis(titled("Predicted", target.unit), limits=(start, end)), y, marks, caption.strip())
    return converted_chart(chart, x=target.unit)


def _limits_on_scale(model: TrainedModel, sheet: PredictedSheet, rows: Ints) -> Floats:
    """Those of the model's own result. The chart has each mix at its own age, so a limit at another would mislead."""
    time = model.table.time_column
    ends = []
    for finding in sheet.compliance.findings if isinstance(sheet, CheckedSheet) else ():
        if finding.is_of_target and (
            time is None or np.allclose(finding.age[rows], sheet.predictions.rows.X[rows, time])
        ):
            ends += [end for end in (finding.low, finding.high) if np.isfinite(end)]
    return np.array(ends)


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
        lines.append([table.row_names[row], _result(table, row), *study, *_inputs(table, row)])
    headers = ["Mix", titled("Measured", table.target.unit), *([table.study_word] if table.studies else [])]
    headers += [column_title(spec) for spec in table.inputs]
    return Table("Nearest tested mixes", headers, lines, keys=table.rows[nearest].tolist(), exact=True)


def _inputs(table: TrainingTable, row: int) -> list[Cell]:
    return [
        spec.shown(as_given(value, spec.unit)) for spec, value in zip(table.inputs, table.X[row].tolist(), strict=True)
    ]


def _result(table: TrainingTable, row: int) -> Cell:
    value = as_given(float(table.y[row]), table.target.unit)
    if not table.side[row]:
        return value
    return f"{'over' if table.side[row] > 0 else 'under'} {given(value)}"


def predictions_table(model: TrainedModel, sheet: PredictedSheet, with_inputs: bool = True) -> Table:
    """For reading: the answers first. `with_inputs` adds any verdicts, the other ages and the user's own columns."""
    found = sheet.predictions
    unit = model.table.target.unit
    level = percent(found.level)
    compliance = sheet.compliance if with_inputs and isinstance(sheet, CheckedSheet) else None
    caption = ""
    columns: list[tuple[str, Sequence[Cell]]] = [("Mix", sheet.names)]

    def add(header: str, values: Floats) -> None:
        columns.append((header, to_display(values, unit).tolist()))

    if compliance:
        columns += screen_columns(compliance)
        caption = f"{specification_in_words(compliance.specification)} {unchecked_in_words(compliance)}".strip()
    at_age = f" at {sheet.age_label}" if sheet.age_label else ""
    if not np.isnan(sheet.measured).all():
        measured = [Given(as_given(value, unit)) for value in sheet.measured.tolist()]
        columns.append((titled(f"Measured{at_age}", unit), measured))
    add(titled(f"Predicted{at_age}", unit), found.value)
    add(f"{level} from", found.lower)
    add(f"{level} to", found.upper)
    if any(found.classes):
        columns.append(("Class", found.classes))
    for other in sheet.other_ages if with_inputs else ():
        add(titled(f"Predicted at {other.label}", unit), other.predictions.value)
        add(f"{level} from, at {other.label}", other.predictions.lower)
        add(f"{level} to, at {other.label}", other.predictions.upper)
    in_range = np.where(found.in_range, "yes", "no")
    columns.append(("In range", np.where(np.isnan(found.value), "", in_range).tolist()))
    columns.append(("Note", found.notes))
    if compliance:
        columns.append(
            (
                "Against the specification",
                [verdict_in_words(compliance, row, is_brief=True) for row in range(len(found))],
            )
        )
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
