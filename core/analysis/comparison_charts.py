"""Charts that set several models side by side, all on the same rows."""

from collections.abc import Sequence

import numpy as np

from core.analysis.scored import Scored
from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.figures.converting import titled
from core.figures.display_units import difference, to_display
from core.figures.figure import Axis, Bars, Chart, Colour, Line, Mark, Points, Text
from core.training.metrics import Scores

TAYLOR_CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)
TAYLOR_REACHES = (1.5, 3.0, 6.0)
MOST_ON_RADAR = 8
MEASURES = {"mae": "MAE", "rmse": "RMSE", "r2": "R²", "mape": "MAPE"}
"""By their fields of `Scores`."""
_ERRORS = ("mae", "rmse")


def _arc(radius: float, angles: np.ndarray, centre: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    return centre + radius * np.cos(angles), radius * np.sin(angles)


def _guide(x: np.ndarray, y: np.ndarray, colour: Colour = "muted", dashed: bool = False) -> Line:
    return Line(x, y, "", colour, dashed, 0.6)


def taylor(entries: Sequence[Scored]) -> Chart:
    """The radius is a model's standard deviation over that of the measurements, and the angle is arccos(r).

    The distance from the point (1, 0) is then its centred RMS error on the same scale (Taylor, 2001).
    """
    scores = [Scores.of(each.measured, each.value) if each.scores.spread is None else each.scores for each in entries]
    widest = max((each.spread or 0 for each in scores), default=0)
    reach = next((reach for reach in TAYLOR_REACHES if widest <= reach), TAYLOR_REACHES[-1])
    marks = _taylor_guides(reach)
    beyond = []
    for entry, own in zip(entries, scores, strict=True):
        r = own.r or 0.0
        if own.spread is None or own.spread > reach or r < 0:
            beyond.append(entry.name)
            marks.append(Points(np.zeros(0), np.zeros(0), f"{entry.name} (off the diagram)", entry.colour))
            continue
        x, y = _arc(own.spread, np.arccos([min(r, 1)]))
        tip = f"{entry.name}\nr {r:.3f}, deviation {own.spread:.2f}"
        marks.append(Points(x, y, entry.name, entry.colour, [tip], size=11))
    sentences = ["The nearer to “Measured”, the better; the dashed arcs are errors of 0.25, 0.5 and 0.75 deviations."]
    if beyond:
        sentences.append(f"Off the diagram: {', '.join(beyond)}.")
    title, caption = _words("Taylor diagram", entries, sentences)
    across = Axis(limits=(-0.07 * reach, 1.14 * reach))
    return Chart(title, across, Axis(limits=(-0.17 * reach, 1.1 * reach)), marks, caption, square=True, bare=True)


def _taylor_guides(reach: float) -> list[Mark]:
    quarter = np.linspace(0, np.pi / 2, 60)
    marks: list[Mark] = []
    for radius in (reach / 3, 2 * reach / 3, reach):
        marks += [_guide(*_arc(radius, quarter)), Text(radius, -0.013 * reach, f"{radius:g}", "muted", (0.5, 0))]
    for r in (*TAYLOR_CORRELATIONS, 1):
        across = reach * r
        up = reach * np.sqrt(1 - r * r)
        marks += [_guide(np.array([0, across]), np.array([0, up])), Text(1.06 * across, 1.04 * up, f"{r:g}", "muted")]
    for error in (0.25, 0.5, 0.75):
        x, y = _arc(error, np.linspace(0, np.pi, 120), 1)
        marks.append(_guide(x, np.where(np.hypot(x, y) <= reach, y, np.nan), "good", dashed=True))
    return [
        *marks,
        Text(0.85 * reach, 0.82 * reach, "Correlation"),
        Text(0.5 * reach, -0.08 * reach, "Standard deviation over the measured", anchor=(0.5, 0)),
        Points(np.ones(1), np.zeros(1), "Measured", "ink", hollow=True, size=11),
    ]


def _words(kind: str, entries: Sequence[Scored], sentences: Sequence[str]) -> tuple[str, str]:
    """A chart's title and caption, which say on what rows it is."""
    basis = entries[0].basis
    return f"{kind}: {basis.name[0].lower()}{basis.name[1:]}", " ".join([*sentences, basis.caution])


def radar(all_entries: Sequence[Scored]) -> Chart:
    entries = all_entries[:MOST_ON_RADAR]
    scores = [entry.scores for entry in entries]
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
    for entry, own in zip(entries, radii, strict=True):
        closed = np.r_[own, own[0]]
        marks.append(Line(closed * np.cos(angles), closed * np.sin(angles), entry.name, entry.colour))
    sentences = ["The rim is the best model on each measure; halfway in is twice its error, or half its R²."]
    if len(all_entries) > MOST_ON_RADAR:
        sentences.append(f"The best {MOST_ON_RADAR} are drawn.")
    title, caption = _words("Radar of scores", entries, sentences)
    return Chart(title, Axis(limits=(-1.35, 1.35)), Axis(limits=(-1.2, 1.2)), marks, caption, square=True, bare=True)


def measure_label(measure: str, target: ColumnSpec) -> str:
    """`measure` is one of `MEASURES`."""
    if measure in _ERRORS:
        return titled(MEASURES[measure], target.unit)
    return "MAPE (%)" if measure == "mape" else MEASURES[measure]


def box_marks(values: Floats, place: int, colour: Colour) -> list[Mark]:
    """A box plot along x, with a point for each value."""
    values = values[~np.isnan(values)]
    if not values.size:
        return []
    least, first, median, third, greatest = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
    return [
        Line(np.array([least, greatest]), np.full(2, place), colour=colour, width=1),
        Bars(np.array([place]), np.array([third]), first, 0.55, True, colour=colour, faint=True),
        Line(np.full(2, median), place + np.array([-0.275, 0.275]), colour=colour, width=3),
        Points(values, np.full(len(values), place), colour=colour, size=5),
    ]


def fold_boxes(entries: Sequence[Scored], measure: str) -> Chart:
    marks: list[Mark] = []
    for place, entry in enumerate(entries):
        marks += box_marks(_by_fold(entry, measure), place, entry.colour)
    x = Axis(measure_label(measure, entries[0].table.target))
    y = Axis(ticks=[entry.name for entry in entries], inverted=True)
    sentence = "One point for each fold. The box holds the middle half, and the thick line is the median."
    title, caption = _words("Spread over the folds", entries, [sentence])
    return Chart(title, x, y, marks, caption)


def fold_bars(entries: Sequence[Scored], measure: str) -> Chart:
    folds = len(entries[0].folds)
    thickness = 0.8 / len(entries)
    marks: list[Mark] = []
    for place, entry in enumerate(entries):
        positions = np.arange(folds) - 0.4 + thickness * (place + 0.5)
        marks.append(Bars(positions, _by_fold(entry, measure), 0.0, thickness, False, entry.name, entry.colour))
    x = Axis("Fold", ticks=[str(fold + 1) for fold in range(folds)])
    title, caption = _words("Fold by fold", entries, [])
    return Chart(title, x, Axis(measure_label(measure, entries[0].table.target)), marks, caption)


def _by_fold(entry: Scored, measure: str) -> Floats:
    """In the unit of `measure_label`."""
    scores = np.array([getattr(fold, measure) for fold in entry.folds], dtype=float)
    return to_display(scores, difference(entry.table.target.unit)) if measure in _ERRORS else scores
