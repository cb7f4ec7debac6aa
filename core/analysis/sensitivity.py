"""Which inputs matter, and how."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Floats
from core.data.table import TrainingTable
from core.figures.axes import column_axis, short_names, with_unit
from core.figures.figure import Axis, Band, Bars, Cell, Chart, Line, Mark, Points, Table
from core.training.trained import TrainedModel

MOST_BARS = 20
EFFECT_ROWS = 100
COSINE_ROWS = 2000


def cosine_amplitude(X: Floats, y: Floats) -> Floats:
    """`r_i = sum(x_i y) / sqrt(sum(x_i²) sum(y²))` for each input i, over the rows that have it (whale paper)."""
    x = np.nan_to_num(X)
    present = ~np.isnan(X)
    with np.errstate(all="ignore"):
        return y @ x / np.sqrt((x**2).sum(axis=0) * (y**2 @ present))


def cosine_table(models: Sequence[TrainedModel]) -> Table:
    """A row for the measurements and one for each model's predictions of the same rows."""
    table = max((model.table for model in models), key=lambda table: len(table.inputs))
    rows = np.random.default_rng(0).permutation(len(table))[:COSINE_ROWS]
    results = {"Measured": table.y[rows]} | {
        m.name: m.estimate(m.table.X[rows], m.table.study[rows]).value for m in models
    }
    numbers = [column for column, spec in enumerate(table.inputs) if not spec.is_category]
    X = table.X[rows][:, numbers]
    lines: list[list[Cell]] = [[name, *cosine_amplitude(X, y).tolist()] for name, y in results.items()]
    caption = (
        "The whale paper's measure, from 0 to 1. It is high for any input that varies little, whatever its effect, "
        "so prefer “Which inputs matter”."
    )
    return Table("Cosine amplitude", ["", *short_names([table.inputs[c] for c in numbers])], lines, caption)


def _bars(
    title: str, label: str, table: TrainingTable, values: Floats, caption: str, each: Floats | None = None
) -> Chart:
    order = np.argsort(-values, kind="stable")[:MOST_BARS]
    places = np.arange(len(order))
    names = short_names(table.inputs)
    marks: list[Mark] = [Bars(places, values[order], horizontal=True)]
    if each is not None and len(each) > 1:
        marks.append(Points(each[:, order].ravel(), np.tile(places, len(each)), colour="ink", size=4))
    return Chart(title, Axis(label), Axis(ticks=[names[column] for column in order], inverted=True), marks, caption)


def permutation_chart(model: TrainedModel) -> Chart:
    assert model.validation is not None
    each = model.validation.importance
    caption = (
        "How much worse held-out predictions get when an input is swapped for another mix's. Dots are folds. "
        "Inputs that move together share their importance."
    )
    label = with_unit("Rise in typical error", model.table.target)
    return _bars(f"{model.name}: which inputs matter", label, model.table, each.mean(axis=0), caption, each)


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
    return _bars(f"{model.name}: Garson's importance", "Share (%)", model.table, connection_shares(model), caption)


def effect_curve(model: TrainedModel, column: int) -> Chart:
    """Partial dependence: the tested mixes, each with this one input moved across its range."""
    table = model.table
    spec = model.table.inputs[column]
    rows = np.random.default_rng(0).permutation(len(table))[:EFFECT_ROWS]
    steps = table.tested_values(column, 21)
    X = np.tile(table.X[rows], (len(steps), 1))
    X[:, column] = np.repeat(steps, len(rows))
    values = model.estimate(model.derived_columns.settle(X, column), np.tile(table.study[rows], len(steps))).value
    lower, middle, upper = np.quantile(values.reshape(len(steps), len(rows)), [0.25, 0.5, 0.75], axis=1)
    marks: list[Mark] = [Band(steps, lower, upper, "Middle half of the mixes"), Line(steps, middle, "Median mix")]
    if spec.is_category or len(steps) < 2:
        marks = [
            Bars(steps, upper, lower, name="Middle half of the mixes", faint=True),
            Points(steps, middle, "Median mix"),
        ]
    caption = "What the model predicts for the tested mixes as this input alone is changed. It is not proof of a cause."
    y = Axis(with_unit("Predicted", table.target))
    return Chart(f"{model.name}: effect of {spec.header}", column_axis(spec), y, marks, caption)
