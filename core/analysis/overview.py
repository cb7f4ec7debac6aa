"""A first look at a table, before any model: statistics, histograms and correlations."""

from functools import partial

import numpy as np

from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.data.table import TrainingTable
from core.figures.axes import column_axis, short_names, thinned, thinning_note
from core.figures.figure import Axis, Bars, Cell, Chart, Heatmap, LazyFigure, Points, Table, Text

HIGH_CORRELATION = 0.8
MOST_LABELLED = 16


def overview(table: TrainingTable) -> list[LazyFigure]:
    headers = [spec.header for spec, _ in _columns(table)]
    return [
        LazyFigure("Statistics", lambda _: statistics(table)),
        LazyFigure("Histograms", partial(histogram, table), headers),
        LazyFigure("Correlations", lambda _: correlation_map(table)),
        LazyFigure("Result against each input", partial(target_against, table), headers[1:]),
    ]


def _columns(table: TrainingTable) -> list[tuple[ColumnSpec, Floats]]:
    return [(table.target, table.y), *zip(table.inputs, table.X.T, strict=True)]


def statistics(table: TrainingTable) -> Table:
    rows: list[list[Cell]] = []
    for spec, values in _columns(table):
        known = values[~np.isnan(values)]
        figures: list[Cell] = [None] * 5
        if known.size and not spec.is_category:
            deviation = float(known.std(ddof=1)) if known.size > 1 else None
            figures = [*map(float, (known.min(), known.max(), known.mean(), np.median(known))), deviation]
        rows.append([spec.header, known.size, len(np.unique(known)), *figures])
    headers = ["Column", "Values", "Distinct", "Least", "Greatest", "Mean", "Median", "Standard deviation"]
    return Table("Statistics", headers, rows, "Over the rows that can train. The deviation is that of a sample.")


def histogram(table: TrainingTable, column: int) -> Chart:
    spec, values = _columns(table)[column]
    known = values[~np.isnan(values)]
    if spec.categories is not None:
        counts = np.bincount(known.astype(int), minlength=len(spec.categories))
        bars = Bars(np.arange(len(counts)), counts)
    else:
        counts, edges = np.histogram(known, int(np.clip(np.sqrt(known.size), 5, 30)))
        bars = Bars((edges[1:] + edges[:-1]) / 2, counts, thickness=0.94 * (edges[1] - edges[0]))
    return Chart(f"Spread of {spec.header}", column_axis(spec), Axis("Rows"), [bars])


def correlation_map(table: TrainingTable) -> Chart:
    """Pearson's r of each pair of number columns, over the rows that have both."""
    columns = [(spec, v) for spec, v in _columns(table) if not spec.is_category and len(np.unique(v[~np.isnan(v)])) > 1]
    if columns and columns[0][0] is table.target:
        columns = columns[1:] + columns[:1]
    names = short_names([spec for spec, _ in columns])
    size = len(columns)
    r = _pairwise_correlation(np.array([values for _, values in columns]).reshape(size, len(table)).T)
    high = (np.abs(r) > HIGH_CORRELATION) & ~np.eye(size, dtype=bool)
    labels = [
        Text(column, row, f"{r[row, column]:.2f}{'*' if high[row, column] else ''}")
        for row, column in np.argwhere(~np.isnan(r) & (size <= MOST_LABELLED)).tolist()
    ]
    pairs = [f"{names[a]} and {names[b]}" for a, b in np.argwhere(np.triu(high))]
    listed = "; ".join(pairs[:6]) + (f"; and {len(pairs) - 6} more" if len(pairs) > 6 else "")
    caption = f"* |r| is over {HIGH_CORRELATION}, so a model cannot well tell the two apart: {listed}."
    return Chart(
        "Correlations (Pearson's r)",
        Axis(ticks=[str(place + 1) for place in range(size)]),
        Axis(ticks=[f"{name}  {place + 1}" for place, name in enumerate(names)], inverted=True),
        [Heatmap(r), *labels],
        caption if pairs else f"No pair has |r| over {HIGH_CORRELATION}.",
    )


def _pairwise_correlation(values: Floats) -> Floats:
    present = (~np.isnan(values)).astype(float)
    x = np.nan_to_num((values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0))
    both = present.T @ present
    sums = x.T @ present
    squares = (x**2).T @ present
    with np.errstate(all="ignore"):
        variance = squares - sums**2 / both
        return np.clip((x.T @ x - sums * sums.T / both) / np.sqrt(variance * variance.T), -1, 1)


def target_against(table: TrainingTable, column: int) -> Chart:
    spec = table.inputs[column]
    rows = thinned(len(table))
    points = Points(
        table.X[rows, column], table.y[rows], tips=[table.row_names[r] for r in rows], keys=table.rows[rows]
    )
    title = f"The result against {spec.header}"
    return Chart(title, column_axis(spec), column_axis(table.target), [points], thinning_note(len(table)).strip())
