"""Page one: the predictions, every reason to doubt them, and the model's error."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from core.analysis.verdict import error_figure, error_in_words, mixes
from core.common.formatting import count, given, number, percent
from core.concrete.classes import RULE, scale_for
from core.concrete.columns import ColumnSpec
from core.concrete.units import pretty
from core.export.report.document import Block, Callout, Heading, SmallPrint
from core.export.report.requirements import compliance_blocks, one_row_for_each_mix, tally_callout
from core.figures.axes import short_name, shorten
from core.figures.converting import column_name, converted_cell
from core.figures.display_units import as_given, is_converted, shown, shown_as_given, to_display, unit_words
from core.figures.figure import Cell, Given, Table
from core.prediction.compliance import headline_of, verdict_in_words
from core.prediction.limits import model_for
from core.prediction.predictions import UNTESTED_NOTE
from core.prediction.sheets import PredictedSheet
from core.prediction.verdicts import CheckedSheet
from core.prediction.what_if import (
    MOST_SIDE_BY_SIDE,
    answer_in_words,
    intervals_chart,
    predictions_table,
    subject_in_words,
)
from core.training.metrics import Scores
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel
from core.training.validation import Trial

MOST_NAMED = 5
FEW_MIXES = 5
"""So many fit side by side, with their inputs down the page."""


def answer(model: TrainedModel, sheets: Sequence[PredictedSheet]) -> list[Block]:
    """The technical report's. The words come before the tables, to be on page one however many mixes there are."""
    blocks: list[Block] = [_headline(model, sheets), *_warnings(model, sheets)]
    blocks += [Heading("How far the model can be trusted"), *_trust(model, sheets, for_client=False)]
    for sheet in sheets:
        blocks += [*_tables(model, sheet, with_classes=sheet is sheets[0]), *_as_given(model, sheet)]
    return blocks + _scales(model, sheets)


def client_answer(model: TrainedModel, sheets: Sequence[PredictedSheet], recipes: Sequence[Block]) -> list[Block]:
    """The verdict, each requirement and the mix. `recipes` are those of the mixes that Design proposed."""
    checked = [sheet for sheet in sheets if isinstance(sheet, CheckedSheet)]
    is_one_row = sum(len(sheet.names) for sheet in sheets) == 1
    blocks: list[Block] = [_verdict(model, checked) if checked else _headline(model, sheets), *_warnings(model, sheets)]
    blocks += compliance_blocks(model, checked)
    for sheet in sheets:
        if checked and is_one_row:
            blocks += map(partial(_one_prediction, model), _at_every_age(sheet))
        else:
            blocks += _tables(model, sheet, with_classes=sheet is sheets[0])
        blocks += _as_given(model, sheet)
    trust = _trust(model, sheets, for_client=True)
    blocks += [*recipes, *(block for block in trust if isinstance(block, Callout))]
    blocks.append(SmallPrint(" ".join(block for block in trust if isinstance(block, str))))
    return blocks if checked else blocks + _scales(model, sheets)


def _warnings(model: TrainedModel, sheets: Sequence[PredictedSheet]) -> list[Block]:
    blocks: list[Block] = []
    if model.out_of_date:
        advice = "This report describes the model as it was trained. Train again to bring it up to date."
        blocks.append(Callout("warning", "Out of date.", f"{model.out_of_date} {advice}"))
    if model.origin.shift:
        blocks.append(Callout("warning", "Results have shifted.", model.origin.shift))
    return blocks + _range_warnings(sheets)


def _verdict(model: TrainedModel, sheets: Sequence[CheckedSheet]) -> Callout:
    sheets = [one_row_for_each_mix(model, sheet) for sheet in sheets]
    if sum(len(sheet.names) for sheet in sheets) > 1:
        return tally_callout(sheets)
    compliance = sheets[0].compliance
    lead = f"{shorten(sheets[0].names[0], 60)}: {headline_of(compliance, 0)}"
    return Callout("answer", lead, verdict_in_words(compliance, 0, is_brief=True))


def _at_every_age(sheet: PredictedSheet) -> list[PredictedSheet]:
    """A sheet that gives no ages was predicted at each at which the laboratory tests."""
    return [sheet.at_age(age) for age in sheet.by_age] or [sheet]


def _tables(model: TrainedModel, sheet: PredictedSheet, with_classes: bool) -> list[Block]:
    first, *later = _at_every_age(sheet)
    rule = class_rule(model.table.target) if with_classes else ""
    return [_predictions(model, first, rule), *(_predictions(model, each, "") for each in later)]


def _one_prediction(model: TrainedModel, sheet: PredictedSheet) -> str:
    """What the table of requirements does not show: the class, and the notes."""
    found = sheet.predictions
    value, detail = answer_in_words(model, found)
    parts = filter(None, (f"{subject_in_words(model, found)}: {value}", detail))
    scale = scale_for(model.table.target.meaning, model.table.target.unit)
    source = f" ({scale.title.partition(', ')[2] or scale.title})" if scale and found.classes[0] else ""
    return f"{'  ·  '.join(parts)}{source}. {found.notes[0]}".strip()


def _as_given(model: TrainedModel, sheet: PredictedSheet) -> list[Block]:
    if sheet.headers and len(sheet.names) <= FEW_MIXES:
        table = _side_by_side(converted_sheet(model, sheet))
        designed = [name for name, is_designed in zip(sheet.names, sheet.is_designed, strict=False) if is_designed]
        return [
            replace(
                table, caption=f"A proposal, to be confirmed by a trial mix: {', '.join(designed)}." if designed else ""
            )
        ]
    return []


def converted_sheet(model: TrainedModel, sheet: PredictedSheet) -> PredictedSheet:
    """With the columns that the model read as they stand in the units shown. Any other keeps its header and cells."""
    headers = list(sheet.headers)
    rows = [list(cells) for cells in sheet.cells]
    for spec, read in zip(model.table.inputs, sheet.predictions.rows.X.T, strict=True):
        if not (is_converted(spec.unit) and spec.header in headers):
            continue
        place = headers.index(spec.header)
        pairs = list(zip(rows, read.tolist(), strict=True))
        if all(row[place] in (None, value) for row, value in pairs):
            headers[place] = column_name(spec)
            for row, value in pairs:
                row[place] = None if row[place] is None else as_given(value, spec.unit)
    return replace(sheet, headers=headers, cells=rows)


def _scales(model: TrainedModel, sheets: Sequence[PredictedSheet]) -> list[Block]:
    blocks: list[Block] = []
    for sheet in sheets:
        if len(sheet.names) <= MOST_SIDE_BY_SIDE and not np.isnan(sheet.predictions.value).all():
            title = "The predictions side by side" if len(sheet.names) > 1 else "The prediction on its scale"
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
        detail = f"No mixes were predicted. This report describes the model of {column_name(target)}."
        return Callout("answer", lead, detail)
    if len(sheets) == 1 and len(sheets[0].names) == 1:
        value, detail = answer_in_words(model, sheets[0].predictions)
        if age := _age(model, sheets[0]):
            value += f" at {age}"
        return Callout("answer", f"{shorten(sheets[0].names[0], 60)}: {value}", detail.strip())
    values = np.concatenate([sheet.predictions.value for sheet in sheets])
    values = values[~np.isnan(values)]
    if not values.size:
        return Callout("answer", "No prediction")
    least = number(to_display(values.min(), target.unit))
    lead = f"{count(values.size, 'prediction')}, from {least} to {shown(values.max(), target.unit)}"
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
    return shown_as_given(age, model.table.inputs[time].unit)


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
    first, *others = (line for line in error_in_words(model, for_client) if line != model.origin.shift)
    blocks: list[Block] = [first, " ".join([*others, *_errors_of_other_tests(model, sheets)])]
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


def _errors_of_other_tests(model: TrainedModel, sheets: Sequence[PredictedSheet]) -> list[str]:
    """Of those that a requirement is about."""
    findings = (each for sheet in sheets[:1] if isinstance(sheet, CheckedSheet) for each in sheet.compliance.findings)
    sentences = {}
    for finding in (each for each in findings if each.is_test and not (each.obstacle or each.is_of_target)):
        test = model_for(ModelSet.of(model), finding.requirement)
        if test and (trial := test.main_trial):
            error = error_figure(test, trial.held_out.scores)
            name = short_name(test.table.target)
            sentences[name] = f"For “{name}”, the typical error on {mixes(trial.held_out.mix_count)} is {error}."
    return list(sentences.values())


def _predictions(model: TrainedModel, sheet: PredictedSheet, rule: str) -> Table:
    found = sheet.predictions
    shared, notes = _shared_note(found.notes, ~np.isnan(found.value))
    table = predictions_table(model, replace(sheet, predictions=replace(found, notes=notes)), with_inputs=False)
    headers = list(table.headers)
    columns = [list(column) for column in zip(*table.rows, strict=True)]
    if not any(notes):
        del headers[-1], columns[-1]
    conditions = _conditions(model, sheet)
    headers[1:1] = [column_name(spec) for spec in conditions]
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


def _conditions(model: TrainedModel, sheet: PredictedSheet) -> dict[ColumnSpec, list[Cell]]:
    """The age, and any other test conditions that differ, which tell the rows of one mix apart."""
    found: dict[ColumnSpec, list[Cell]] = {}
    time = model.table.time_column
    for column, spec in enumerate(model.table.inputs):
        values = sheet.predictions.rows.X[:, column]
        if column == time or (spec.group == "condition" and len(np.unique(values)) > 1):
            names = dict(enumerate(spec.categories or ()))
            cells = [names.get(v) if names else None if np.isnan(v) else Given(v) for v in values.tolist()]
            found[spec] = [converted_cell(cell, spec.unit) for cell in cells]
    return found


def _told_apart(model: TrainedModel, sheet: PredictedSheet) -> PredictedSheet:
    """With each row's conditions after its name, if names repeat: "M1, 28 d"."""
    names = list(sheet.names)
    if len(set(names)) < len(names):
        names = [shorten(name, 16) for name in names]
        for spec, cells in _conditions(model, sheet).items():
            words = [f"{given(c)} {unit_words(spec.unit)}".strip() if isinstance(c, float) else c for c in cells]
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
