"""Which inputs matter, and how."""

from collections.abc import Sequence

import numpy as np

from core.analysis.colours import colour_of
from core.analysis.overview import inputs_as_numbers
from core.common.records import Floats
from core.figures.axes import short_names
from core.figures.converting import column_axis, converted_chart, titled
from core.figures.display_units import difference, to_display
from core.figures.figure import Axis, Band, Bars, Cell, Chart, Colour, Line, Mark, Points, Table
from core.figures.labels import label_of, unit_of
from core.training.trained import TrainedModel

MOST_BARS = 20
EFFECT_ROWS = 100
EFFECT_STEPS = 21
COSINE_ROWS = 2000
AT_CONSTANT_YIELD = "Cement is the rest of the binder, and any aggregate in the table fills the volume."
_COSINE_CAPTION = (
    "The whale paper's measure, from 0 to 1. It is high for any input that varies little, whatever its effect, "
    "so prefer “Which inputs matter”. A column of two names counts as 1 and 2, as in the paper."
)


def cosine_amplitude(X: Floats, y: Floats) -> Floats:
    """`r_i = sum(x_i y) / sqrt(sum(x_i²) sum(y²))` for each input i, over the rows that have it (whale paper)."""
    x = np.nan_to_num(X)
    present = ~np.isnan(X)
    with np.errstate(all="ignore"):
        return y @ x / np.sqrt((x**2).sum(axis=0) * (y**2 @ present))


def _cosines(models: Sequence[TrainedModel]) -> tuple[list[str], dict[str, Floats]]:
    """The inputs' names, and their cosine amplitudes for the measurements and for each model's predictions."""
    table = max((model.table for model in models), key=lambda table: len(table.inputs))
    rows = np.random.default_rng(0).permutation(len(table))[:COSINE_ROWS]
    names, X = inputs_as_numbers(table)
    results = {"Measured": table.y[rows]}
    for model in models:
        results[model.name] = model.predict(model.table.X[rows], model.table.study[rows])
    return names, {name: cosine_amplitude(X[rows], y) for name, y in results.items()}


def cosine_table(models: Sequence[TrainedModel]) -> Table:
    names, amplitudes = _cosines(models)
    lines: list[list[Cell]] = [[name, *values.tolist()] for name, values in amplitudes.items()]
    return Table("Cosine amplitude", ["", *names], lines, _COSINE_CAPTION)


def cosine_chart(models: Sequence[TrainedModel]) -> Chart:
    names, amplitudes = _cosines(models)
    colours: list[Colour] = ["ink", *(colour_of(model.plan) for model in models)]
    thickness = 0.8 / len(colours)
    places = np.arange(len(names))[:MOST_BARS]
    marks: list[Mark] = []
    for place, ((name, values), colour) in enumerate(zip(amplitudes.items(), colours, strict=True)):
        positions = places - 0.4 + thickness * (place + 0.5)
        marks.append(Bars(positions, values[places], 0.0, thickness, True, name, colour))
    y = Axis(ticks=names[:MOST_BARS], inverted=True)
    return Chart("Cosine amplitude", Axis("Strength of the relation"), y, marks, _COSINE_CAPTION)


def _bars(
    title: str, label: str, names: Sequence[str], values: Floats, caption: str, each: Floats | None = None
) -> Chart:
    order = np.argsort(-values, kind="stable")[:MOST_BARS]
    places = np.arange(len(order))
    marks: list[Mark] = [Bars(places, values[order], horizontal=True)]
    if each is not None and len(each) > 1:
        marks.append(Points(each[:, order].ravel(), np.tile(places, len(each)), colour="ink", size=4))
    return Chart(title, Axis(label), Axis(ticks=[names[column] for column in order], inverted=True), marks, caption)


def permutation_chart(model: TrainedModel) -> Chart:
    assert model.validation is not None
    each = to_display(model.validation.importance, difference(model.table.target.unit))
    keys = model.validation.factors
    caption = "How much worse held-out predictions get when one thing is swapped for another mix's. Dots are folds."
    if set(keys) <= {spec.header for spec in model.table.inputs}:
        caption += " Inputs that move together share their importance."
    else:
        caption += f" {AT_CONSTANT_YIELD}"
    label = titled("Rise in typical error", model.table.target.unit)
    names = [label_of(key, model.table.inputs) for key in keys]
    return _bars(f"{model.name}: which inputs matter", label, names, each.mean(axis=0), caption, each)


def has_connections(model: TrainedModel) -> bool:
    return hasattr(model.fitted, "connection_importance")


def connection_shares(model: TrainedModel) -> Floats:
    """Garson's shares in percent, by input. A derived input's share is divided among the columns that it is made of."""
    shares = np.zeros(len(model.table.inputs))
    terms, weights = model.fitted.features.terms, model.fitted.connection_importance()  # type: ignore[attr-defined]
    for term, weight in zip(terms, weights, strict=True):
        shares[list(term.columns)] += weight / len(term.columns)
    return 100 * shares / shares.sum() if shares.sum() else shares


def garson_chart(model: TrainedModel) -> Chart:
    anfis = model.plan.model == "anfis"
    if anfis:
        caption = "From the rules' slopes, weighted by how strongly each fires."
    else:
        caption = "From the absolute connection weights."
    return _bars(
        f"{model.name}: Garson's importance",
        "Share (%)",
        short_names(model.table.inputs),
        connection_shares(model),
        caption,
    )


def factor_labels(model: TrainedModel) -> dict[int, str]:
    """By its place, the label of each factor that varies."""
    factors = model.factors
    return {place: label_of(factors.keys[place], model.table.inputs) for place in factors.varied}


def by_importance(model: TrainedModel) -> list[int]:
    """The places of the factors that vary, the most important first if that was measured."""
    rises = {}
    if model.validation:
        rises = dict(zip(model.validation.factors, model.validation.importance.mean(axis=0), strict=True))
    return sorted(model.factors.varied, key=lambda place: -rises.get(model.factors.keys[place], 0))


def effect_curve(model: TrainedModel, factor: int) -> Chart:
    """Partial dependence: the tested mixes, each with one of its `Factors` moved across the tested range."""
    table = model.table
    factors = model.factors
    values = factors.values(table.X)
    label = label_of(factors.keys[factor], table.inputs)
    x = Axis(label)
    if factor in factors.columns:
        x = column_axis(table.inputs[factors.columns[factor]])
    steps = np.unique(values[~np.isnan(values[:, factor]), factor])
    if not x.ticks:
        steps = np.linspace(steps[0], steps[-1], EFFECT_STEPS)

    sample = np.random.default_rng(0).permutation(len(table))[:EFFECT_ROWS]
    rows = np.tile(sample, len(steps))
    moved = values[rows]
    moved[:, factor] = np.repeat(steps, len(sample))
    predicted = model.predict(factors.mixes(table.X[rows], moved, held=factor), table.study[rows])
    lower, middle, upper = np.quantile(predicted.reshape(len(steps), -1), [0.25, 0.5, 0.75], axis=1)
    marks: list[Mark] = [Band(steps, lower, upper, "Middle half of the mixes"), Line(steps, middle, "Median mix")]
    if x.ticks:
        marks = [
            Bars(steps, upper, lower, name="Middle half of the mixes", faint=True),
            Points(steps, middle, "Median mix"),
        ]
    caption = "What the model predicts for the tested mixes as this alone is changed. It is not proof of a cause."
    if len(factors.columns) < len(factors.keys):
        caption += f" {AT_CONSTANT_YIELD}"
    y = Axis(titled("Predicted", table.target.unit))
    chart = Chart(f"{model.name}: effect of {label}", x, y, marks, caption)
    return converted_chart(chart, unit_of(factors.keys[factor], table.inputs), table.target.unit)
