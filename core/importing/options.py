"""Everything that the user has said about how to read a workbook. Each edit gives new options, so undo is a stack."""

from collections.abc import Mapping
from typing import Literal

from core.common.records import Record
from core.concrete.columns import Role
from core.data.periods import Period
from core.importing.finding.layout import Layout

Typed = float | str | None


class ColumnChoice(Record):
    """None leaves it to the program. A `meaning` or `unit` of "" says that the column has none."""

    role: Role | None = None
    meaning: str | None = None
    unit: str | None = None
    category: bool | None = None


class Correction(Record):
    """A value in place of the cell on a `CellTable` line under a header. A number is in the column's own unit.

    `sheet` names the joined sheet of results on which the line is. For the sheet of mixes it is "".
    """

    line: int
    header: str
    value: Typed
    sheet: str = ""


class ReadOptions(Layout):
    """
    Attributes
    ----------
    target, study, inputs, ignore
        Columns named as on the command line. `inputs` are the only inputs, unless none of them would have been an
        input anyway (other results, say): then they are added to the usual ones.
    decimal_mark
        Settles numbers such as 3,592.
    columns
        Choices by exact header.
    left_out
        `CellTable.row_key`s. One with no second part covers every row that was stacked from its line.
    stack
        The headers of result columns to stack into rows.
    gather
        With no `stack`, whether a result that is spread over columns is stacked all the same.
    recipe_once
        In a sheet to predict too, a row with no recipe takes that of the row above.
    added
        Rows to append, each by header.
    vouched
        Copies of the added rows whose result the user has since corrected or confirmed, so that it is no slip.
    periods
        Where the concrete changed, as with a new cement. New mixes are predicted for the latest.
    """

    target: str | None = None
    study: str | None = None
    inputs: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    decimal_mark: Literal[".", ","] | None = None
    columns: dict[str, ColumnChoice] = {}
    corrections: tuple[Correction, ...] = ()
    left_out: tuple[tuple[int, str], ...] = ()
    stack: tuple[str, ...] = ()
    gather: bool = True
    recipe_once: bool = False
    added: tuple[dict[str, Typed], ...] = ()
    vouched: tuple[dict[str, Typed], ...] = ()
    periods: tuple[Period, ...] = ()


def with_row(options: ReadOptions, values: Mapping[str, Typed]) -> ReadOptions:
    """The same options with one more row. A header that the table lacks starts a new column."""
    return options.replace(added=(*options.added, dict(values)))
