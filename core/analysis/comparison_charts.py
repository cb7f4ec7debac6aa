"""Charts that set several models side by side, all on held-out rows."""

import numpy as np

from core.analysis.comparison import Comparison
from core.concrete.columns import ColumnSpec
from core.figures.axes import with_unit
from core.figures.figure import Axis, Bars, Chart, Colour, Line, Mark, Points, Text

TAYLOR_CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)
TAYLOR_REACH = 1.5
MOST_ON_RADAR = 8


def _arc(radius: float, angles: np.ndarray, centre: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    return centre + radius * np.cos(angles), radius * np.sin(angles)


def _guide(x: np.ndarray, y: np.ndarray, colour: Colour = "muted", dashed: bool = False) -> Line:
    return Line(x, y, "", colour, dashed, 0.6)


def taylor(comparison: Comparison) -> Chart:
    """The radius is a model's standard deviation over that of the measurements, and the angle is arccos(r).

    The distance from the point (1, 0) is then its centred RMS error on the same scale (Taylor, 2001).
    """
    quarter = np.linspace(0, np.pi / 2, 60)
    half = np.linspace(0, np.pi, 120)
    marks: list[Mark] = []
    for radius in (0.5, 1.0, TAYLOR_REACH):
        marks += [_guide(*_arc(radius, quarter)), Text(radius, -0.02, f"{radius:g}", "muted", (0.5, 0))]
    for r in (*TAYLOR_CORRELATIONS, 1):
        across = TAYLOR_REACH * r
        up = TAYLOR_REACH * np.sqrt(1 - r * r)
        marks += [_guide(np.array([0, across]), np.array([0, up])), Text(1.06 * across, 1.04 * up, f"{r:g}", "muted")]
    for error in (0.25, 0.5, 0.75):
        x, y = _arc(error, half, 1)
        marks.append(_guide(x, np.where(np.hypot(x, y) <= TAYLOR_REACH, y, np.nan), "good", dashed=True))
    marks += [
        Text(1.25, 1.2, "Correlation"),
        Text(0.75, -0.12, "Standard deviation, relative to the measurements", anchor=(0.5, 0)),
    ]
    marks.append(Points(np.ones(1), np.zeros(1), "Measured", "ink", hollow=True, size=11))
    beyond = []
    for place, entry in enumerate(comparison.ranked):
        measured = entry.held_out.measured
        value = entry.held_out.value
        size = value.std() / measured.std() if np.ptp(measured) else np.inf
        if 0 < size < np.inf:
            r = float(np.corrcoef(measured, value)[0, 1])
        else:
            r = 0.0
        if size > TAYLOR_REACH or r < 0:
            beyond.append(entry.name)
        else:
            x, y = _arc(size, np.arccos([r]))
            marks.append(Points(x, y, entry.name, place, [f"{entry.name}\nr {r:.3f}, deviation {size:.2f}"], size=11))
    caption = "The nearer to “Measured”, the better; the dashed arcs are errors of 0.25, 0.5 and 0.75 deviations."
    caption += f" Off the diagram: {', '.join(beyond)}." if beyond else ""
    return Chart(
        "Taylor diagram", Axis(limits=(-0.1, 1.7)), Axis(limits=(-0.25, 1.65)), marks, caption, square=True, bare=True
    )


def radar(comparison: Comparison) -> Chart:
    entries = comparison.ranked[:MOST_ON_RADAR]
    scores = [entry.held_out.scores for entry in entries]
    errors = np.array([[s.rmse, s.mae, np.nan if s.mape is None else s.mape] for s in scores])
    fits = np.clip([s.r2 or 0 for s in scores], 0, 1)
    with np.errstate(all="ignore"):
        radii = np.nan_to_num(np.column_stack([fits / fits.max(), errors.min(axis=0) / errors]))
    angles = np.pi / 2 - np.pi / 2 * np.arange(5)
    marks: list[Mark] = [_guide(*_arc(radius, angles)) for radius in (0.25, 0.5, 0.75, 1)]
    for name, angle in zip(("R²", "RMSE", "MAE", "MAPE"), angles, strict=False):
        x = np.cos(angle)
        y = np.sin(angle)
        marks += [_guide(np.array([0, x]), np.array([0, y])), Text(1.17 * x, 1.1 * y, name)]
    for place, (entry, own) in enumerate(zip(entries, radii, strict=True)):
        closed = np.r_[own, own[0]]
        marks.append(Line(closed * np.cos(angles), closed * np.sin(angles), entry.name, place))
    caption = "The rim is the best model on each measure; halfway in is twice its error, or half its R²."
    caption += f" The best {MOST_ON_RADAR} are drawn." if len(comparison.ranked) > MOST_ON_RADAR else ""
    return Chart(
        "Radar of held-out scores",
        Axis(limits=(-1.35, 1.35)),
        Axis(limits=(-1.2, 1.2)),
        marks,
        caption,
        square=True,
        bare=True,
    )


def fold_boxes(comparison: Comparison, target: ColumnSpec, measure: str) -> Chart:
    """`measure` is a field of `Scores`."""
    marks: list[Mark] = []
    for place, entry in enumerate(comparison.ranked):
        values = np.array([getattr(fold.scores, measure) for fold in entry.held_out.by_fold()], dtype=float)
        values = values[~np.isnan(values)]
        if values.size:
            least, first, median, third, greatest = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
            marks += [
                Line(np.array([least, greatest]), np.full(2, place), colour=place, width=1),
                Bars(np.array([place]), np.array([third]), first, 0.55, True, colour=place, faint=True),
                Line(np.full(2, median), place + np.array([-0.275, 0.275]), colour=place, width=3),
                Points(values, np.full(len(values), place), colour=place, size=5),
            ]
    label = {"r2": "R²", "mape": "MAPE (%)"}.get(measure) or with_unit(measure.upper(), target)
    y = Axis(ticks=[entry.name for entry in comparison.ranked], inverted=True)
    caption = "One point for each fold. The box holds the middle half, and the thick line is the median."
    return Chart("Spread over the folds", Axis(label), y, marks, caption)
