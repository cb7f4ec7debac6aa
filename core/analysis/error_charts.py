"""Charts of predictions against what was measured: of one model, or of several laid over each other."""

from collections.abc import Sequence

import numpy as np

from core.analysis.scored import Scored
from core.common.formatting import number, percent
from core.common.records import Floats, Ints
from core.figures.axes import level_line, shorten, thinned, thinning_note
from core.figures.converting import converted_chart, titled
from core.figures.display_units import difference, shown, to_display
from core.figures.figure import Axis, Band, Chart, Colour, Line, Mark, Points
from core.training.metrics import Scores

MOST_STUDIES = 25
_SAMPLE_AXIS = "Sample, in the order of the table"


def _points(
    entry: Scored, drawn: Ints, x: Floats, y: Floats, name: str, colour: Colour, hollow: bool = False
) -> Points:
    """`drawn` are the places, among the entry's rows, of the points at `x` and `y`."""
    table = entry.table
    rows = entry.rows[drawn]
    results = to_display(np.column_stack([entry.measured[drawn], entry.value[drawn]]), table.target.unit)
    tips = [
        f"{table.row_names[row]}\nMeasured {number(measured)}, predicted {number(value)}"
        for row, (measured, value) in zip(rows, results, strict=True)
    ]
    return Points(x, y, name, colour, tips, table.rows[rows], hollow, 7 if len(x) < 400 else 5)


def _title(entries: Sequence[Scored], words: str) -> str:
    if len(entries) > 1:
        return words[0].upper() + words[1:]
    return f"{entries[0].name}: {words}"


def _caption(entry: Scored, *sentences: str) -> str:
    basis = entry.basis
    return " ".join([f"{basis.name}.", basis.caution, *sentences]) + thinning_note(len(entry.rows))


def _fit_in_words(entry: Scored) -> str:
    """Of the points that are drawn."""
    scores = Scores.of(entry.measured, entry.value)
    rmse = f"RMSE {shown(scores.rmse, difference(entry.table.target.unit))}"
    if scores.r2 is None:
        return rmse
    return f"R² {scores.r2:.3f}, {rmse}".replace("R² -", "R² −")


def parity(entries: Sequence[Scored]) -> Chart:
    first = entries[0]
    both = np.concatenate([np.r_[entry.measured, entry.value] for entry in entries])
    ends = np.array([both.min(), both.max()])
    log = bool(ends[0] > 0 and first.measured.max() > 30 * first.measured.min())
    margin = 0.04 * (ends[1] - ends[0]) or 1.0
    if log:
        limits = (ends[0] / 1.2, ends[1] * 1.2)
    else:
        limits = (ends[0] - margin, ends[1] + margin)

    marks: list[Mark] = [Line(ends, ends, "Equal", "ink", width=1)]
    if ends[0] >= 0:
        marks.insert(0, Band(ends, 0.8 * ends, 1.2 * ends, "Within 20%", "muted"))
    for entry in entries:
        drawn = thinned(len(entry.rows))
        name = f"{entry.name}: {_fit_in_words(entry)}" if len(entries) > 1 else _fit_in_words(entry)
        marks.append(_points(entry, drawn, entry.measured[drawn], entry.value[drawn], name, entry.colour))
    unit = first.table.target.unit
    x = Axis(titled("Measured", unit), log, limits)
    y = Axis(titled("Predicted", unit), log, limits)
    chart = Chart(_title(entries, "predicted against measured"), x, y, marks, _caption(first), square=True)
    return converted_chart(chart, unit, unit)


def by_sample(entries: Sequence[Scored], study: int | None = None) -> Chart:
    """Of all the rows, or of those of one `study`."""
    first = entries[0]
    drawn = np.arange(len(first.rows))
    words = "sample by sample"
    if study is not None:
        drawn = np.flatnonzero(first.table.study[first.rows] == study)
        words = f"the samples of {shorten(first.table.studies[study], 40)}"
    places = thinned(len(drawn))
    drawn = drawn[places]
    samples = places + 1.0
    measured = first.measured[drawn]
    marks: list[Mark] = []
    for entry in entries:
        stems = np.column_stack([measured, entry.value[drawn], np.full(len(drawn), np.nan)]).ravel()
        marks.append(Line(np.repeat(samples, 3), stems, "", "muted", width=1))
    marks.append(_points(first, drawn, samples, measured, "Measured", "ink", hollow=True))
    for entry in entries:
        name = entry.name if len(entries) > 1 else "Predicted"
        marks.append(_points(entry, drawn, samples, entry.value[drawn], name, entry.colour))
    y = Axis(titled("Result", first.table.target.unit))
    chart = Chart(_title(entries, words), Axis(_SAMPLE_AXIS), y, marks, _caption(first))
    return converted_chart(chart, y=first.table.target.unit)


def largest_studies(entry: Scored) -> list[int]:
    study = entry.table.study[entry.rows]
    codes, sizes = np.unique(study[study >= 0], return_counts=True)
    return codes[np.argsort(-sizes, kind="stable")[:MOST_STUDIES]].tolist()


def errors_by_study(entry: Scored) -> Chart:
    """Every row's own error, since errors of opposite sign would cancel in a mean."""
    table = entry.table
    study = table.study[entry.rows]
    largest = largest_studies(entry)
    errors = to_display(entry.value - entry.measured, difference(table.target.unit))
    drawn = np.flatnonzero(np.isin(study, largest))
    drawn = drawn[thinned(len(drawn))]
    places = np.array([largest.index(code) for code in study[drawn].tolist()], dtype=float)
    ticks = []
    for code in largest:
        mae = np.abs(errors[study == code]).mean()
        ticks.append(f"{shorten(table.studies[code], 22)}  ±{number(mae, 2)}")
    marks: list[Mark] = [
        Line(np.zeros(2), np.array([-0.5, len(largest) - 0.5]), colour="muted", dashed=True, width=1),
        _points(entry, drawn, errors[drawn], places, "", entry.colour),
    ]
    sentences = ["Each point is one result. Beside each study's name is its typical error."]
    if len(np.unique(study[study >= 0])) > len(largest):
        sentences.append(f"The {len(largest)} largest studies are drawn.")
    x = Axis(titled("Predicted less measured", table.target.unit))
    y = Axis(ticks=ticks, inverted=True)
    return Chart(f"{entry.name}: errors study by study", x, y, marks, _caption(entry, *sentences))


def relative_errors(entries: Sequence[Scored]) -> Chart:
    first = entries[0]
    nonzero = np.flatnonzero(first.measured != 0)
    places = thinned(len(nonzero))
    ends = np.array([0.0, len(nonzero) + 1])
    marks: list[Mark] = [
        Band(ends, np.full(2, -20), np.full(2, 20), "±20%", "muted"),
        Band(ends, np.full(2, -10), np.full(2, 10), "±10%", "good"),
        level_line(0, *ends),
    ]
    sentences = []
    for entry in entries:
        errors = 100 * (entry.value - entry.measured)[nonzero] / np.abs(entry.measured[nonzero])
        name = entry.name if len(entries) > 1 else ""
        marks.append(_points(entry, nonzero[places], places + 1.0, errors[places], name, entry.colour))
        if errors.size and len(entries) <= 2:
            close, near = (percent(float(np.mean(np.abs(errors) <= limit))) for limit in (10, 20))
            sentences.append(f"{entry.name} is within 10% of {close} of the measurements, and within 20% of {near}.")
    y = Axis("Error (% of the measurement)")
    return Chart(_title(entries, "relative error"), Axis(_SAMPLE_AXIS), y, marks, _caption(first, *sentences))
