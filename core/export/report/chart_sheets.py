"""A chart as a sheet: one of Excel's own charts, and beside it the numbers."""

import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from core.export.spreadsheet import INK, MUTED, Book
from core.figures.figure import Axis, Band, Bars, Chart, Colour, Line, Points, Table

SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
WIDTH = 560
PRINTED_COLUMNS = 3
Columns = list[tuple[str, list]]
"""Each header with its cells. The first is empty, since the chart stands on it."""
GRID = {"visible": True, "line": {"color": "#e3e7ec"}}


@dataclass(frozen=True)
class _Series:
    """The columns that hold its x and y, and how many rows they fill."""

    mark: Points | Line | Band | Bars
    x: int
    y: int
    length: int


def chart_sheet(book: Book, chart: Chart) -> Any:
    """A chart that Excel has no likeness of gives its numbers alone, or None if they mean nothing without it."""
    by_category = bool(chart.x.ticks or chart.y.ticks)
    if by_category:
        columns, series = _category_columns(chart)
    else:
        columns, series = _scatter_columns(chart)
    if chart.bare or len(columns) < 3:
        return None
    columns = columns if series else columns[1:]
    table = Table(chart.title, [header for header, _ in columns], list(zip_longest(*(c for _, c in columns))))
    words = chart.title.partition(": ")[2] or chart.title
    sheet = book.table(table, words[:1].upper() + words[1:])
    if not series:
        return sheet
    if chart.y.ticks:
        kind = "bar"
    else:
        kind = "column" if by_category else "scatter"
    native = book.workbook.add_chart({"type": kind})
    for each in series:
        native.add_series(
            {
                "name": _literal(each.mark.name) or [sheet.name, 0, each.y],
                "categories": [sheet.name, 1, each.x, each.length, each.x],
                "values": [sheet.name, 1, each.y, each.length, each.y],
                **({"fill": {"color": _colour(each.mark.colour)}, "gap": 50} if by_category else _look(each.mark)),
            }
        )
    if chart.square:
        spans = [_span(chart, [columns[c][1] for s in series for c in (s.x, s.y)])] * 2
    else:
        spans = [{}, {}]
    native.set_title({"name": _literal(chart.title), "name_font": {"size": 12}})
    native.set_x_axis(_axis(chart.x) | spans[0])
    native.set_y_axis(_axis(chart.y) | spans[1])
    # A band's two edges share one entry.
    names = [each.mark.name for each in series]
    unnamed = [place for place, name in enumerate(names) if not name or name in names[:place]]
    hidden = len(series) in (1, len(unnamed))
    native.set_legend({"none": True} if hidden else {"position": "bottom", "delete_series": unnamed})
    if max(map(len, chart.y.ticks), default=0) < 30:
        for_each_name = 22
    else:
        for_each_name = 36
    if chart.square:
        height = WIDTH
    else:
        height = max(360, for_each_name * len(chart.y.ticks) + 120)
    native.set_size({"width": WIDTH, "height": height})
    sheet.insert_chart(1, 0, native, {"x_offset": 8, "y_offset": 8, "description": chart.title})
    sheet.set_column_pixels(0, 0, WIDTH + 24)
    sheet.set_portrait()
    sheet.print_area(0, 0, max(len(table.rows), 3 + height // 16), min(PRINTED_COLUMNS, len(columns) - 1))
    sheet.fit_to_pages(1, 0)
    return sheet


def _named(*words: str) -> str:
    return ": ".join(filter(None, words))


def _scatter_columns(chart: Chart) -> tuple[Columns, list[_Series]]:
    """Points come first, since they are the data and the rest are guides."""
    columns: Columns = [("Chart", [])]
    series = []
    marks = [mark for mark in chart.marks if isinstance(mark, Points | Line | Band) and len(mark.x)]
    for mark in sorted(marks, key=lambda mark: not isinstance(mark, Points)):
        guide = "" if isinstance(mark, Points) or len(marks) == 1 else "Line"
        if isinstance(mark, Points) and len(mark.tips):
            columns.append(("Mix", [tip.partition("\n")[0] for tip in mark.tips]))
        x = len(columns)
        columns.append((_named(mark.name or guide, chart.x.label), mark.x.tolist()))
        if isinstance(mark, Band):
            edges = {"from": mark.lower, "to": mark.upper}
        else:
            edges = {"": mark.y}
        for edge, values in edges.items():
            series.append(_Series(mark, x, len(columns), len(values)))
            columns.append((_named(f"{mark.name or guide} {edge}".strip(), chart.y.label), values.tolist()))
    return columns, series


def _category_columns(chart: Chart) -> tuple[Columns, list[_Series]]:
    """Only marks that give each category one value, which a bar from zero can show, are drawn."""
    if chart.y.ticks:
        names = chart.y
        measure = chart.x
    else:
        names = chart.x
        measure = chart.y
    columns: Columns = [("Chart", []), (names.label or "Name", list(names.ticks))]
    series: list[_Series] = []
    for mark in chart.marks:
        if isinstance(mark, Bars) and np.any(mark.start):
            if not mark.name:
                return [], []
            columns.append(
                (_named(f"{mark.name} from", measure.label), np.broadcast_to(mark.start, len(mark.end)).tolist())
            )
            columns.append((_named(f"{mark.name} to", measure.label), mark.end.tolist()))
            continue
        if isinstance(mark, Bars):
            places = mark.position
            values = mark.end
        elif isinstance(mark, Points):
            places, values = (mark.y, mark.x) if chart.y.ticks else (mark.x, mark.y)
        else:
            continue
        by_place = dict(zip(np.rint(places).astype(int).tolist(), values.tolist(), strict=True))
        if by_place and len(by_place) == len(places):
            series.append(_Series(mark, 1, len(columns), len(names.ticks)))
            columns.append((_named(mark.name, measure.label), [by_place.get(p) for p in range(len(names.ticks))]))
    return columns, series


def _colour(colour: Colour) -> str:
    named = {"ink": INK, "muted": MUTED, "good": "#00805e", "bad": "#b8420a"}
    if isinstance(colour, int):
        return SERIES[colour % len(SERIES)]
    return named[colour]


def _look(mark: Points | Line | Band | Bars) -> dict[str, Any]:
    colour = {"color": _colour(mark.colour)}
    if isinstance(mark, Points):
        return {"marker": {"type": "circle", "size": 5, "fill": colour, "border": colour}}
    solid = isinstance(mark, Line) and not mark.dashed
    line = {"width": 1.5 if solid else 0.75, "dash_type": "solid" if solid else "dash"}
    return {"marker": {"type": "none"}, "line": colour | line}


def _literal(text: str) -> str:
    """xlsxwriter takes a name such as "A!B1" for a reference to a cell, unless something parts the two."""
    return text.replace("!", "!\u200b")


def _axis(axis: Axis) -> dict[str, Any]:
    return {
        "name": _literal(axis.label) or None,
        "name_font": {"bold": False},
        "num_format": "General",
        "interval_unit": 1 if axis.ticks else None,
        "reverse": axis.inverted,
        "log_base": 10 if axis.log else None,
        "label_position": "low" if axis.ticks else "next_to",
        "crossing": "max" if axis.inverted else None if axis.ticks else "min",
        "major_gridlines": {"visible": False} if axis.ticks else GRID,
    }


def _span(chart: Chart, columns: list[list]) -> dict[str, float]:
    """Round limits that both axes of a square chart share."""
    values = np.concatenate(columns)
    least = float(np.nanmin(values))
    greatest = float(np.nanmax(values))
    if chart.x.log:
        return {"min": 10.0 ** math.floor(math.log10(least)), "max": 10.0 ** math.ceil(math.log10(greatest))}
    step = 10.0 ** math.floor(math.log10(greatest - least or 1))
    return {"min": step * math.floor(least / step), "max": step * math.ceil(greatest / step)}
