"""Charts of one model's held-out predictions against what was measured."""

import numpy as np

from core.common.formatting import number, percent
from core.common.records import Floats
from core.figures.axes import level_line, shorten, thinned, thinning_note, with_unit
from core.figures.figure import Axis, Band, Bars, Chart, Colour, Line, Mark, Points
from core.training.estimates import HeldOut
from core.training.trained import TrainedModel

MOST_STUDIES = 25


def _first_repeat(held_out: HeldOut) -> HeldOut:
    first = held_out.take(held_out.repeat == 0)
    return first.take(np.argsort(first.rows))


def _points(
    model: TrainedModel, shown: HeldOut, x: Floats, y: Floats, name: str = "", colour: Colour = 0, hollow: bool = False
) -> Points:
    tips = [
        f"{model.table.row_names[row]}\nMeasured {number(measured)}, predicted {number(value)}"
        for row, measured, value in zip(shown.rows, shown.measured, shown.value, strict=True)
    ]
    return Points(x, y, name, colour, tips, model.table.rows[shown.rows], hollow, 7 if len(x) < 400 else 5)


def parity(model: TrainedModel, held_out: HeldOut) -> Chart:
    whole = _first_repeat(held_out)
    shown = whole.take(thinned(len(whole.rows)))
    target = model.table.target
    both = np.r_[shown.measured, shown.value]
    ends = np.array([both.min(), both.max()])
    log = bool(ends[0] > 0 and shown.measured.max() > 30 * shown.measured.min())
    marks: list[Mark] = [Line(ends, ends, "Equal", "ink", width=1)]
    if ends[0] >= 0:
        marks.insert(0, Band(ends, 0.8 * ends, 1.2 * ends, "Within 20%", "muted"))
    marks.append(_points(model, shown, shown.measured, shown.value))
    caption = "Each point was predicted by a model that had not seen it." + thinning_note(len(whole.rows))
    margin = 0.04 * (ends[1] - ends[0]) or 1.0
    if log:
        limits = (ends[0] / 1.2, ends[1] * 1.2)
    else:
        limits = (ends[0] - margin, ends[1] + margin)
    axes = [Axis(with_unit(label, target), log, limits) for label in ("Measured", "Predicted")]
    return Chart(f"{model.name}: predicted against measured", axes[0], axes[1], marks, caption, square=True)


def by_sample(model: TrainedModel, held_out: HeldOut) -> Chart:
    whole = _first_repeat(held_out)
    places = thinned(len(whole.rows))
    shown = whole.take(places)
    marks = [
        _points(model, shown, places + 1, shown.measured, "Measured", "ink", hollow=True),
        _points(model, shown, places + 1, shown.value, "Predicted when hidden", 1),
    ]
    stems = Line(
        np.repeat(places + 1.0, 3),
        np.c_[shown.measured, shown.value, np.full(len(places), np.nan)].ravel(),
        "",
        "muted",
        width=1,
    )
    x = Axis("Sample, in the order of the table")
    y = Axis(with_unit("Result", model.table.target))
    return Chart(f"{model.name}: sample by sample", x, y, [stems, *marks], thinning_note(len(whole.rows)).strip())


def by_study(model: TrainedModel, held_out: HeldOut) -> Chart:
    study = model.table.study[held_out.rows]
    codes, sizes = np.unique(study[study >= 0], return_counts=True)
    largest = codes[np.argsort(-sizes, kind="stable")[:MOST_STUDIES]]
    places = np.arange(len(largest))
    marks = [
        Bars(places + shift, np.array([values[study == code].mean() for code in largest]), 0, 0.38, True, name, colour)
        for shift, values, name, colour in (
            (-0.2, held_out.measured, "Measured", 0),
            (0.2, held_out.value, "Predicted", 1),
        )
    ]
    y = Axis(ticks=[shorten(model.table.studies[code], 30) for code in largest], inverted=True)
    if len(codes) > MOST_STUDIES:
        caption = f"The {MOST_STUDIES} largest of {len(codes)} studies."
    else:
        caption = ""
    return Chart(f"{model.name}: study by study", Axis(with_unit("Mean result", model.table.target)), y, marks, caption)


def relative_errors(model: TrainedModel, held_out: HeldOut) -> Chart:
    whole = _first_repeat(held_out)
    whole = whole.take(whole.measured != 0)
    errors = 100 * (whole.value - whole.measured) / np.abs(whole.measured)
    places = thinned(len(errors))
    ends = np.array([0.0, len(errors) + 1])
    marks: list[Mark] = [
        Band(ends, np.full(2, -20), np.full(2, 20), "±20%", "muted"),
        Band(ends, np.full(2, -10), np.full(2, 10), "±10%", "good"),
        level_line(0, *ends),
        _points(model, whole.take(places), places + 1, errors[places]),
    ]
    within = [percent(float(np.mean(np.abs(errors) <= limit)) if errors.size else None) for limit in (10, 20)]
    caption = f"{within[0]} of held-out predictions are within 10% of the measurement, and {within[1]} within 20%."
    x = Axis("Sample, in the order of the table")
    y = Axis("Error (% of the measurement)")
    return Chart(f"{model.name}: relative error", x, y, marks, caption + thinning_note(len(errors)))


def convergence(models: list[TrainedModel]) -> Chart:
    """Of models whose searches share a score."""
    marks = [Line(model.curve[:, 0], model.curve[:, 1], model.name, place) for place, model in enumerate(models)]
    caption = "The final model's search. A falling curve shows that the search works, not that the model is accurate."
    return Chart("Convergence", Axis("Generation or iteration"), Axis(models[0].plan.score_label), marks, caption)
