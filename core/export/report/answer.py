"""Page one: the predictions, every reason to doubt them, and the model's error."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.analysis.verdict import error_figure, error_in_words, mixes
from core.common.formatting import count, given, number, percent
from core.concrete.classes import RULE, scale_for
from core.concrete.columns import ColumnSpec
from core.concrete.units import pretty, quantity
from core.export.report.document import Block, Callout, Heading
from core.figures.axes import shorten
from core.figures.figure import Cell, Given, Table
from core.prediction.limits import with_its_unit
from core.prediction.predictions import UNTESTED_NOTE
from core.prediction.sheets import PredictedSheet
from core.prediction.verdicts import CheckedSheet
from core.prediction.what_if import MOST_SIDE_BY_SIDE, answer_in_words, intervals_chart, predictions_table
from core.training.metrics import Scores
from core.training.trained import TrainedModel
from core.training.validation import Trial

MOST_NAMED = 5
FEW_MIXES = 5
"""So many fit side by side, with their inputs down the page."""


def answer(
    model: TrainedModel,
    sheets: Sequence[PredictedSheet],
    limit_rule: str = "",
    for_client: bool = False,
) -> list[Block]:
    """The words come before the tables, so that they are on page one however many mixes there are.

    Sheets that have been checked against a limit show their verdicts, which `limit_rule` explains.
    """
    is_one_row = sum(len(sheet.names) for sheet in sheets) == 1
    blocks: list[Block] = [_headline(model, sheets)]
    if model.out_of_date:
        advice = "This report describes the model as it was trained. Train again to bring it up to date."
        blocks.append(Callout("warning", "Out of date.", f"{model.out_of_date} {advice}"))
    blocks += _range_warnings(sheets)
    if limit_rule:
        blocks.append(limit_rule)
    blocks += [Heading("How far the model can be trusted"), *_trust(model, sheets, for_client)]
    for sheet in sheets:
        blocks.append(_predictions(model, sheet, class_rule(model.table.target) if sheet is sheets[0] else ""))
        if isinstance(sheet, CheckedSheet) and not is_one_row:
            blocks.append(_verdicts(model, sheet))
        if sheet.headers and len(sheet.names) <= FEW_MIXES:
            blocks.append(_side_by_side(sheet))
    for sheet in sheets:
        if len(sheet.names) <= MOST_SIDE_BY_SIDE and not np.isnan(sheet.predictions.value).all():
            if len(sheet.names) > 1:
                title = "The predictions side by side"
            else:
                title = "The prediction on its scale"
            blocks.append(replace(intervals_chart(model, _told_apart(model, sheet)), title=title))
    return blocks


def _held_out_scores(model: TrainedModel, trial: Trial | None) -> Scores | None:
    """The trial's, or those that a shared model keeps in place of its trials."""
    if model.summary and model.summary.error:
        return model.summary.error.scores
    return trial.held_out.scores if trial else None


def _headline(model: TrainedModel, sheets: Sequence[PredictedSheet]) -> Callout:
    target = model.table.target
    if not sheets:
        scores = _held_out_scores(model, model.main_trial)
        if scores:
            lead = f"Typical error {error_figure(model, scores)}"
        else:
            lead = "No error estimate"
        return Callout("answer", lead, f"No mixes were predicted. This report describes the model of {target.header}.")
    if len(sheets) == 1 and len(sheets[0].names) == 1:
        value, detail = answer_in_words(model, sheets[0].predictions)
        if age := _age(model, sheets[0]):
            value += f" at {age}"
        if isinstance(sheets[0], CheckedSheet) and (verdict := sheets[0].verdicts[0]):
            detail += f"\nThe limit is {sheets[0].limit}. {verdict}"
        return Callout("answer", f"{shorten(sheets[0].names[0], 60)}: {value}", detail.strip())
    values = np.concatenate([sheet.predictions.value for sheet in sheets])
    values = values[~np.isnan(values)]
    if not values.size:
        return Callout("answer", "No prediction")
    lead = f"{count(values.size, 'prediction')}, from {number(values.min())} to {quantity(values.max(), target.unit)}"
    if not (scale := scale_for(target.meaning, target.unit)):
        return Callout("answer", lead)
    tally = Counter(name for sheet in sheets for name in sheet.predictions.classes)
    classes = ", ".join(f"{tally[name]:,} {name}" for name in scale.names if tally[name])
    return Callout("answer", lead, f"Chloride {scale.quality}: {classes}.")


def _age(model: TrainedModel, sheet: PredictedSheet) -> str:
    """The age that a sheet of one row is predicted at, or "" if the model does not know it."""
    if np.isnan(sheet.predictions.value[0]):
        return ""
    time = model.table.time_column
    if time is None:
        return tested_age(model)
    age = sheet.predictions.rows.X[0, time]
    if np.isnan(age):
        return ""
    return with_its_unit(age, model.table.inputs[time])


def tested_age(model: TrainedModel) -> str:
    """For a model that has no age among its inputs, the age of all its tests, or ""."""
    if model.table.time_column is not None:
        return ""
    in_header = model.table.target.age
    ages = (in_header,) if in_header else model.table.recorded.ages
    return f"{given(ages[0])} d" if len(ages) == 1 else ""


def _range_warnings(sheets: Sequence[PredictedSheet]) -> list[Block]:
    outside: list[str] = []
    failed: list[str] = []
    for sheet in sheets:
        found = sheet.predictions
        for row in np.flatnonzero(~found.in_range).tolist():
            (failed if np.isnan(found.value[row]) else outside).append(shorten(sheet.names[row], 30))
    total = sum(len(sheet.names) for sheet in sheets)

    def which(names: list[str]) -> str:
        distinct = list(dict.fromkeys(names))
        listed = ", ".join(distinct[:MOST_NAMED]) + (" and others" if len(distinct) > MOST_NAMED else "")
        return f"{len(names):,} of {total:,}: {listed}." if total > 1 else ""

    blocks: list[Block] = []
    if outside:
        why = "The model has seen no such mix, and its error may be larger than the interval shows. See the notes."
        blocks.append(Callout("warning", "Outside the tested range.", f"{which(outside)} {why}".strip()))
    if failed:
        blocks.append(Callout("warning", "Not predicted.", f"{which(failed)} The notes say why.".strip()))
    if total and not blocks:
        blocks.append(f"{'Every' if total > 1 else 'The'} mix lies within the range of the tested mixes.")
    return blocks


def _trust(model: TrainedModel, sheets: Sequence[PredictedSheet], for_client: bool) -> list[Block]:
    scores = _held_out_scores(model, model.deciding_trial)
    first, *others = error_in_words(model, for_client)
    blocks: list[Block] = [first, " ".join(others)]
    if model.origin.is_made_up:
        blocks[0] = Callout("warning", "Made-up data.", first)
    if model.calibration is None:
        blocks = [Callout("warning", "Untested.", UNTESTED_NOTE)]
    if scores and scores.r2 is not None and scores.r2 <= 0:
        blocks.append(Callout("warning", "Not to be relied on.", "On held-out mixes it did no better than the mean."))
    rough = sum(
        int((~found.distribution.calibrated & ~np.isnan(found.value)).sum())
        for found in (sheet.predictions for sheet in sheets)
        if found.distribution
    )
    if rough:
        why = f"Too few mixes or studies were tested to calibrate {count(rough, 'interval')} in this report."
        blocks.append(Callout("warning", "Uncalibrated.", why))
    if model.origin.reference and (for_client or model.summary):
        blocks.append(f"The model rests partly on reference data. {model.origin.credit}".strip())
    elif reference := model.origin.reference:
        own = len(np.unique(model.table.mix[model.table.rows >= 0]))
        blocks.append(
            f"The model rests on reference data: {reference} supplies {model.table.mix_count - own:,} of its "
            f"{mixes(model.table.mix_count)}. {model.origin.credit}".strip()
        )
    return blocks


def _predictions(model: TrainedModel, sheet: PredictedSheet, rule: str) -> Table:
    found = sheet.predictions
    shared, notes = _shared_note(found.notes, ~np.isnan(found.value))
    table = predictions_table(model, replace(sheet, predictions=replace(found, notes=notes)), with_inputs=False)
    headers = list(table.headers)
    columns = [list(column) for column in zip(*table.rows, strict=True)]
    if not any(notes):
        del headers[-1], columns[-1]
    conditions = _conditions(model, sheet)
    headers[1:1] = [spec.header for spec in conditions]
    columns[1:1] = conditions.values()
    if found.distribution:
        caption = f"About {percent(found.level)} of test results should fall in the interval. "
    else:
        caption = ""
    if sheet.source:
        title = f"Predictions for {sheet.source}"
    else:
        title = "Predictions"
    caption = "\n".join(filter(None, [(caption + shared).strip(), rule]))
    return Table(title, headers, list(zip(*columns, strict=True)), caption)


def _verdicts(model: TrainedModel, sheet: CheckedSheet) -> Table:
    """A mix is judged at the limit's age, so its rows at other ages would only repeat the chance."""
    time = model.table.time_column
    recipes = np.delete(sheet.predictions.rows.X, [] if time is None else [time], axis=1)
    keys = [(name, recipe.tobytes()) for name, recipe in zip(sheet.names, recipes, strict=True)]
    judged = {key for key, is_at_age in zip(keys, sheet.is_at_limit_age, strict=True) if is_at_age}
    conditions = _conditions(model, sheet)
    if time is not None:
        del conditions[model.table.inputs[time]]
    rows = {}
    for place, row in enumerate(zip(sheet.names, *conditions.values(), sheet.verdicts, strict=True)):
        if sheet.is_at_limit_age[place] or keys[place] not in judged:
            rows[keys[place], row] = row
    headers = ["Mix", *(spec.header for spec in conditions), f"The limit is {sheet.limit}"]
    return Table("Against the limit", headers, list(rows.values()))


def _conditions(model: TrainedModel, sheet: PredictedSheet) -> dict[ColumnSpec, list[Cell]]:
    """The age, and any other test conditions that differ, which tell the rows of one mix apart."""
    found: dict[ColumnSpec, list[Cell]] = {}
    time = model.table.time_column
    for column, spec in enumerate(model.table.inputs):
        values = sheet.predictions.rows.X[:, column]
        if column == time or (spec.group == "condition" and len(np.unique(values)) > 1):
            names = dict(enumerate(spec.categories or ()))
            found[spec] = [names.get(v) if names else None if np.isnan(v) else Given(v) for v in values.tolist()]
    return found


def _told_apart(model: TrainedModel, sheet: PredictedSheet) -> PredictedSheet:
    """With each row's conditions after its name, if names repeat: "M1, 28 d"."""
    names = list(sheet.names)
    if len(set(names)) < len(names):
        names = [shorten(name, 16) for name in names]
        for spec, cells in _conditions(model, sheet).items():
            words = [f"{given(c)} {pretty(spec.unit)}".strip() if isinstance(c, float) else c for c in cells]
            names = [f"{name}, {word}" if word else name for name, word in zip(names, words, strict=True)]
    return replace(sheet, names=names)


def _shared_note(notes: list[str], made: np.ndarray) -> tuple[str, list[str]]:
    """The closing sentences that every predicted row has, and the notes without them."""
    distinct = {note for note, predicted in zip(notes, made, strict=True) if predicted}
    if made.sum() < 2:
        return "", notes
    sentences = min(distinct, key=len).split(". ")
    endings = (". ".join(sentences[start:]) for start in range(len(sentences)))
    shared = next((end for end in endings if all(n == end or n.endswith(f". {end}") for n in distinct)), "")
    if not shared:
        return "", notes
    return f"For every row: {shared}", [note.removesuffix(shared).strip() for note in notes]


def _side_by_side(sheet: PredictedSheet) -> Table:
    columns = zip(sheet.headers, *sheet.cells, strict=True)
    rows = [row for row in columns if list(row[1:]) != list(sheet.names) and any(c is not None for c in row[1:])]
    return Table(
        "The mixes as given" if len(sheet.names) > 1 else "The mix as given", ["Column", *sheet.names], rows, exact=True
    )


def class_rule(target: ColumnSpec) -> str:
    """The classes and their limits in words, or "" if this kind of result has none."""
    if not (scale := scale_for(target.meaning, target.unit)):
        return ""
    limits = [given(limit) for limit in scale.limits]
    spans = [f"under {limits[0]}", *map("{} to {}".format, limits, limits[1:]), f"over {limits[-1]}"]
    classes = "; ".join(f"{name}, {span}" for name, span in zip(scale.names, spans, strict=True))
    return (
        f"{scale.title}, in {pretty(target.unit)}: {classes}. {RULE} "
        "The class is that of the prediction; its interval may reach into another."
    )
