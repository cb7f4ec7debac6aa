"""How a laboratory's workbook was read, so that the next one like it is read the same way."""

import re

from core.common.records import Record
from core.importing.options import ColumnChoice, ReadOptions

_LAST_ROW = re.compile(r"\$?\d+\s*$")
_LASTING_ROLES = ("ignored", "label", "result")
"""The other roles are those of a model's own columns, which it finds by itself."""


class RememberedLayout(Record):
    """It holds no row, but it does name sheets and columns.

    Attributes
    ----------
    options
        Where the table was and what the user said of its columns.
    headers
        Those of the table as it lay, by which another workbook is known to be like it.
    sources
        The headers that were stacked into the result to predict.
    time_meaning, times
        If the sheet of mixes had no column of ages: the meaning of the input that held them, and its usual values.
    is_day_first
        The order of day and month in the dates that were typed as text, if they showed it.
    """

    options: ReadOptions = ReadOptions()
    headers: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    time_meaning: str = ""
    times: tuple[float, ...] = ()
    is_day_first: bool | None = None

    def fits(self, headers: list[str]) -> bool:
        return 2 * len(set(headers) & set(self.headers)) > min(len(headers), len(self.headers))

    def only_times(self) -> "RememberedLayout":
        """For a model that leaves the laboratory."""
        return RememberedLayout(time_meaning=self.time_meaning, times=self.times)


def lasting_options(options: ReadOptions, ignored: list[str]) -> ReadOptions:
    """Without what concerns only this file's rows. `ignored` are the headers that `options.ignore` names."""
    columns = {header: ColumnChoice(role="ignored") for header in ignored}
    for header, choice in options.columns.items():
        role = choice.role if choice.role in _LASTING_ROLES else columns.get(header, ColumnChoice()).role
        columns[header] = choice.replace(role=role)
    return ReadOptions(
        sheet=options.sheet,
        joined=options.joined,
        header_row=options.header_row,
        cell_range=options.cell_range and _LAST_ROW.sub("", options.cell_range),
        orientation=options.orientation,
        decimal_mark=options.decimal_mark,
        gather=options.gather,
        columns=columns,
    )
