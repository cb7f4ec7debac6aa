"""Labels and charts in the units that the laboratory reads. Whatever converts a label must convert its numbers too."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.common.formatting import one_line
from core.concrete.columns import ColumnSpec
from core.figures.axes import short_name, without_unit
from core.figures.display_units import as_given, difference, is_converted, to_display, unit_words
from core.figures.figure import Axis, Band, Bars, Cell, Chart, Given, Line, Mark, Points, Table, Text


def titled(name: str, unit: str | None) -> str:
    """The name of a quantity in `unit`, with the unit in which it is shown."""
    return f"{name} ({unit_words(unit)})" if unit_words(unit) else name


def column_name(spec: ColumnSpec) -> str:
    """The user's own header, unless its values are shown in another unit."""
    if is_converted(spec.unit):
        return titled(without_unit(spec) or short_name(spec, 80), spec.unit)
    return spec.header


def column_axis(spec: ColumnSpec) -> Axis:
    return Axis(one_line(column_name(spec)), ticks=spec.categories or ())


def column_title(spec: ColumnSpec) -> str:
    """The user's own header, unless that lacks the unit or names another than the one shown."""
    header = one_line(spec.header)
    if is_converted(spec.unit):
        return column_name(spec)
    if any(bracket in header for bracket in "([（"):
        return header
    return titled(header, spec.unit)


def converted_cell(cell: Cell, unit: str | None) -> Cell:
    if isinstance(cell, Given):
        return Given(as_given(cell, unit))
    return to_display(cell, unit) if isinstance(cell, float) else cell


def converted_table(table: Table, units: Mapping[int, str | None]) -> Table:
    """`units` are those of the table's numbers, by the place of their column. Its headers must be `titled` already."""
    rows = [[converted_cell(cell, units.get(place)) for place, cell in enumerate(row)] for row in table.rows]
    return replace(table, rows=rows)


def converted_chart(chart: Chart, x: str | None = None, y: str | None = None) -> Chart:
    """`x` and `y` are the units of the chart's numbers. Its labels must be `titled` already."""
    if not (is_converted(x) or is_converted(y)):
        return chart
    marks = [_converted_mark(mark, x, y) for mark in chart.marks]
    return replace(chart, x=_converted_axis(chart.x, x), y=_converted_axis(chart.y, y), marks=marks)


def _converted_axis(axis: Axis, unit: str | None) -> Axis:
    if axis.limits is None:
        return axis
    return replace(axis, limits=(to_display(axis.limits[0], unit), to_display(axis.limits[1], unit)))


def _converted_mark(mark: Mark, x: str | None, y: str | None) -> Mark:
    units: dict[str, str | None] = {}
    if isinstance(mark, Points | Line | Text):
        units = {"x": x, "y": y}
    elif isinstance(mark, Band):
        units = {"x": x, "lower": y, "upper": y}
    elif isinstance(mark, Bars):
        along = x if mark.horizontal else y
        across = y if mark.horizontal else x
        thickness = to_display(mark.thickness, difference(across))
        mark = replace(mark, thickness=thickness)
        units = {"position": across, "start": along, "end": along}
    changes: dict[str, Any] = {name: to_display(getattr(mark, name), unit) for name, unit in units.items()}
    return replace(mark, **changes)
