"""A first look at a table, before any model: statistics, histograms and correlations."""

from functools import partial

import numpy as np

from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.data.table import TrainingTable
from core.figures.axes import short_name, short_names, thinned, thinning_note
from core.figures.converting import column_axis, column_name, converted_chart
from core.figures.display_units import to_display
from core.figures.figure import Axis, Bars, Cell, Chart, Heatmap, LazyFigure, Points, Table, Text

HIGH_CORRELATION = 0.8
MOST_LABELLED = 16
MOST_CATEGORIES = 4


def overview(table: TrainingTable) -> list[LazyFigure]:
    headers = [column_name(spec) for spec, _ in _columns(table)]
    return [
        LazyFigure("Statistics", lambda _: statistics(table)),
        LazyFigure("Histograms", partial(histogram, table), headers),
        LazyFigure("Correlations", lambda _: correlation_map(table)),
        LazyFigure("Result against each input", partial(target_against, table), headers[1:]),
    ]


def _columns(table: TrainingTable) -> list[tuple[ColumnSpec, Floats]]:
    return [(table.target, table.y), *zip(table.inputs, table.X.T, strict=True)]


def inputs_as_numbers(table: TrainingTable) -> tuple[list[str], Floats]:
    """Names and columns. Two categories count as 1 and 2; of more, each of the commonest is a column of 0 and 1."""
    names = []
    columns = []
    for name, spec, values in zip(short_names(table.inputs), table.inputs, table.X.T, strict=True):
        codes, sizes = np.unique(values[values >= 0], return_counts=True)
        if spec.categories is None:
            names.append(name)
            columns.append(values)
        elif len(codes) <= 2:
            names.append(name)
            columns.append(np.where(np.isnan(values), np.nan, np.searchsorted(codes, values) + 1))
        else:
            for code in codes[np.argsort(-sizes, kind="stable")[:MOST_CATEGORIES]]:
                names.append(f"{name}: {spec.categories[int(code)]}")
                columns.append(np.where(np.isnan(values), np.nan, values == code))
    return names, np.column_stack(columns)


def statistics(table: TrainingTable) -> Table:
    rows: list[list[Cell]] = []
    for spec, values in _columns(table):
        known = to_display(values[~np.isnan(values)], spec.unit)
        figures: list[Cell] = [None] * 5
        if known.size and not spec.is_category:
            deviation = float(known.std(ddof=1)) if known.size > 1 else None
            figures = [*map(float, (known.min(), known.max(), known.mean(), np.median(known))), deviation]
        rows.append([column_name(spec), known.size, len(np.unique(known)), *figures])
    headers = ["Column", "Values", "Distinct", "Least", "Greatest", "Mean", "Median", "Standard deviation"]
    return Table("Statistics", headers, rows, "Over the rows that can train. The deviation is that of a sample.")


def histogram(table: TrainingTable, column: int) -> Chart:
    spec, values = _columns(table)[column]
    known = to_display(values[~np.isnan(values)], spec.unit)
    if spec.categories is not None:
        counts = np.bincount(known.astype(int), minlength=len(spec.categories))
        bars = Bars(np.arange(len(counts)), counts)
    else:
        counts, edges = np.histogram(known, int(np.clip(np.sqrt(known.size), 5, 30)))
        bars = Bars((edges[1:] + edges[:-1]) / 2, counts, thickness=0.94 * (edges[1] - edges[0]))
    return Chart(f"Spread of {column_name(spec)}", column_axis(spec), Axis("Rows"), [bars])


def correlation_map(table: TrainingTable) -> Chart:
    """Pearson's r of each pair of columns, over the rows that have both."""
    names, X = inputs_as_numbers(table)
    names.append(short_name(table.target))
    values = np.column_stack([X, table.y])
    varied = [place for place, each in enumerate(values.T) if len(np.unique(each[~np.isnan(each)])) > 1]
    names = [names[place] for place in varied]
    size = len(varied)
    r = _pairwise_correlation(values[:, varied])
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
    title = f"The result against {column_name(spec)}"
    chart = Chart(title, column_axis(spec), column_axis(table.target), [points], thinning_note(len(table)).strip())
    return converted_chart(chart, spec.unit, table.target.unit)
