"""Shapley values: how much each of a mix's factors moves its prediction away from that of the tested mixes.

They are estimated by sampling orders of the factors (Štrumbelj and Kononenko, 2014). Along each order a tested mix is
turned into the one to be explained, one factor at a time and at constant yield, so every step is a mix that can exist.
"""

import numpy as np

from core.analysis.sensitivity import AT_CONSTANT_YIELD, factor_labels
from core.common.formatting import given, number
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats, Ints
from core.figures.axes import shorten
from core.figures.converting import converted_chart, titled
from core.figures.display_units import difference, shown, to_display
from core.figures.figure import Axis, Bars, Chart, Colour, Line, Mark, Points, Table, Text
from core.figures.labels import unit_of
from core.prediction.sheets import TypedMix, typed_rows
from core.training.trained import TrainedModel

MOST_SHOWN = 12
SWARM_MIXES = 80
SWARM_STEPS = 300
ONE_MIX_STEPS = 2500
"""About how many predictions go into the values of each mix of the swarm, and of a mix by itself."""
_THIRDS: tuple[tuple[str, Colour], ...] = (("Low", 0), ("Middle, or a name", "muted"), ("High", 4))


def shapley_values(model: TrainedModel, x: Floats, study: int, steps: int, rng: np.random.Generator) -> Floats:
    """One for each factor that varies, in the result's unit. They add up to the prediction less that of the base.

    The base is a sample of the tested mixes, in this mix's laboratory. Each is walked in one order and its reverse.
    """
    factors = model.factors
    varied = np.array(factors.varied, dtype=np.int64)
    count = len(varied)
    walks = max(steps // (2 * (count + 1)), 2)
    background = factors.values(model.table.X[np.resize(rng.permutation(len(model.table)), walks)])
    turn = rng.permuted(np.tile(np.arange(count), (walks, 1)), axis=1)
    turn = np.vstack([turn, count - 1 - turn])

    # By walk, step and factor: whether the factor has had its turn, and so has this mix's value.
    is_own = np.ones((2 * walks, count + 1, len(factors.keys)), dtype=bool)
    is_own[:, :, varied] = turn[:, None, :] < np.arange(count + 1)[:, None]
    values = np.where(is_own, factors.values(x[None]), np.tile(background, (2, 1))[:, None])
    values = values.reshape(-1, len(factors.keys))
    X = factors.mixes(np.tile(x, (len(values), 1)), values)
    predicted = model.predict(X, np.full(len(X), study)).reshape(2 * walks, count + 1)
    predicted[:, -1] = model.predict(x[None], np.array([study]))[0]
    return np.take_along_axis(np.diff(predicted, axis=1), turn, axis=1).mean(axis=0)


def why_this_value(model: TrainedModel, mix: TypedMix) -> Chart | Table | None:
    """None if the mix cannot be predicted."""
    if model.summary:
        return Table("Why this value", ["Input"], [], "This model was shared without the tested mixes to compare with.")
    rows = typed_rows(model, [mix])
    if rows.faults or not model.factors.varied:
        return None
    return _waterfall(model, rows.X[0], int(rows.study[0]))


def _waterfall(model: TrainedModel, x: Floats, study: int) -> Chart:
    """From the average tested mix to this one, the largest step first."""
    shares = shapley_values(model, x, study, ONE_MIX_STEPS, np.random.default_rng(0))
    value = float(model.predict(x[None], np.array([study]))[0])
    base = value - shares.sum()
    names = _with_values(model, x)
    order = np.argsort(-np.abs(shares), kind="stable")
    steps = shares[order[:MOST_SHOWN]]
    ticks = [names[place] for place in order[:MOST_SHOWN].tolist()]
    if len(order) > MOST_SHOWN:
        steps = np.append(steps, shares[order[MOST_SHOWN:]].sum())
        ticks.append("All the others")
    ends = base + np.cumsum(steps)
    starts = ends - steps
    places = np.arange(len(steps))
    unit = model.table.target.unit
    height = np.array([-0.5, len(steps) - 0.5])
    marks: list[Mark] = [
        Line(np.full(2, base), height, f"Average tested mix, {shown(base, unit)}", "muted", dashed=True, width=1),
        Line(np.full(2, value), height, f"This mix, {shown(value, unit)}", "ink", width=1),
    ]
    for is_up, colour in ((True, 4), (False, 0)):
        picked = (steps > 0) == is_up
        marks.append(Bars(places[picked], ends[picked], starts[picked], 0.6, True, colour=colour))
    for place, step in enumerate(steps.tolist()):
        words = ("+" if step > 0 else "−") + number(to_display(abs(step), difference(unit)), 2)
        marks.append(Text(max(starts[place], ends[place]), place, words, anchor=(0, 0.5)))
    reach = np.r_[base, ends]
    span = np.ptp(reach) or abs(base) or 1.0
    limits = (reach.min() - 0.04 * span, reach.max() + 0.16 * span)
    x_axis = Axis(titled("Predicted", unit), limits=limits)
    caption = "Shapley values, from the recipe alone: they explain the model, and do not prove a cause."
    return converted_chart(Chart("", x_axis, Axis(ticks=ticks, inverted=True), marks, caption), unit)


def _with_values(model: TrainedModel, x: Floats) -> list[str]:
    """For each factor that varies, its label and this mix's value."""
    factors = model.factors
    values = factors.values(x[None])[0]
    names = []
    for place, label in factor_labels(model).items():
        value = to_display(float(values[place]), unit_of(factors.keys[place], model.table.inputs))
        spec = model.table.inputs[factors.columns[place]] if place in factors.columns else None
        if np.isnan(value):
            words = "not given"
        elif spec and spec.categories:
            words = spec.categories[int(value)] if value >= 0 else "untested"
        else:
            words = given(float(f"{value:.3g}"))
        names.append(f"{shorten(label, 27)}: {words}")
    return names


def beeswarm(model: TrainedModel, monitor: Monitor = SILENT) -> Chart:
    table = model.table
    rng = np.random.default_rng(0)
    rows = np.sort(rng.permutation(len(table))[:SWARM_MIXES])
    shares = np.empty((len(rows), len(model.factors.varied)))
    for place, row in enumerate(rows.tolist()):
        monitor.progress(place / len(rows))
        shares[place] = shapley_values(model, table.X[row], int(table.study[row]), SWARM_STEPS, rng)
    order = np.argsort(-np.abs(shares).mean(axis=0), kind="stable")[:MOST_SHOWN]
    shares = to_display(shares[:, order], difference(table.target.unit))
    drawn = [model.factors.varied[place] for place in order.tolist()]
    thirds = _thirds(model, rows, drawn)
    heights = np.arange(len(drawn)) + _spread_out(shares)

    marks: list[Mark] = [Line(np.zeros(2), np.array([-0.5, len(drawn) - 0.5]), colour="muted", width=1)]
    for third, (name, colour) in enumerate(_THIRDS):
        mixes = rows[np.nonzero(thirds == third)[0]]
        tips = [table.row_names[row] for row in mixes.tolist()]
        picked = thirds == third
        marks.append(Points(shares[picked], heights[picked], name, colour, tips, table.rows[mixes], size=5))
    labels = factor_labels(model)
    x = Axis(titled("Shapley value", table.target.unit))
    y = Axis(ticks=[labels[place] for place in drawn], inverted=True)
    caption = f"Each point is one of {len(rows)} tested rows, coloured by how much of that thing it has."
    if len(model.factors.columns) < len(model.factors.keys):
        caption += f" {AT_CONSTANT_YIELD}"
    return Chart(f"{model.name}: Shapley values", x, y, marks, caption)


def _thirds(model: TrainedModel, rows: Ints, drawn: list[int]) -> Ints:
    """0, 1 or 2 for each of these rows and factors: in which third of the factor's tested range its value lies."""
    factors = model.factors
    values = factors.values(model.table.X)[:, drawn]
    low, high = np.nanquantile(values, [0.02, 0.98], axis=0)
    with np.errstate(all="ignore"):
        thirds = np.clip(np.nan_to_num(3 * (values[rows] - low) / (high - low), nan=1), 0, 2).astype(np.int64)
    for place, factor in enumerate(drawn):
        if factor in factors.columns and model.table.inputs[factors.columns[factor]].is_category:
            thirds[:, place] = 1
    return thirds


def _spread_out(shares: Floats) -> Floats:
    """An offset for each point, so that those which would lie on each other stand side by side."""
    bins = np.round(shares / ((np.ptp(shares) if shares.size else 0) / 80 or 1))
    offsets = np.zeros_like(shares)
    for column, own in enumerate(bins.T):
        for value in np.unique(own):
            crowd = np.flatnonzero(own == value)
            reach = min(0.04 * (len(crowd) - 1), 0.36)
            offsets[crowd, column] = np.linspace(-reach, reach, len(crowd))
    return offsets
