"""The days on which mixes were cast, and the ages that follow from the days on which they were tested."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.importing.cells import CellTable, Problem
from core.importing.finding.ages_once import names_specimens
from core.importing.headers import Header, read_parts
from core.importing.lexicon import Kind
from core.importing.stacking import AGE_HEADER
from core.importing.workbook import BLANK, DATE, DAY_ZERO, NUMBER

_NUMERIC_DATE = re.compile(r"\s*(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[ T].*)?")
_NAMED_DATE = re.compile(r"\s*(\d\d?)[-. ]+([a-z]{3})[a-z]*[-., ]+(\d{4}|\d\d)\s*", re.IGNORECASE)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_RECIPE_GROUPS = ("binder", "water", "aggregate", "total", "ratio")
_LEAST_AGE_RATIO = 1.25
"""Tests that lie closer in age than this were all meant for one day."""


def cast_dates(table: CellTable, usually_day_first: bool | None = None) -> np.ndarray:
    """Each row's, as `datetime64[D]`. NaT is a date that is not given, or that may be day-first or month-first.

    `usually_day_first` is the laboratory's habit, which counts if the table's own dates show no order.
    """
    days = np.full(len(table), np.nan)
    if (column := cast_column(table)) is not None:
        days = _days(table, column, usually_day_first)
    return np.datetime64(DAY_ZERO.date()) + days.astype("timedelta64[D]")


def unread_cast_dates(table: CellTable, usually_day_first: bool | None) -> list[Problem]:
    """A problem for the cast dates that are not known, because either number may be the day."""
    column = cast_column(table)
    if column is None:
        return []
    rows = np.isnan(_days(table, column, usually_day_first)) & np.isfinite(_days(table, column, True))
    if not rows.any():
        return []
    message = (
        f"{table.headers[column]}: “{table.text(int(rows.argmax()), column)}” is not used, because nothing shows "
        "which number is the day. Write such dates as 2026-08-10."
    )
    return [table.problem("unknown", rows, column, message)]


def with_ages_from_dates(table: CellTable) -> CellTable:
    """A column of ages for a table that has none, if its dates show that its tests were made at several."""
    headers = [read_parts(column.parts) for column in table.columns]
    tested = [index for index in _date_columns(table) if headers[index].says("tested")]
    cast = cast_column(table)
    if len(tested) != 1 or cast is None:
        return table
    used = [header for header in headers if not header.says("unused")]
    if any(header.candidates[:1] == ("age",) or (header.age and header.group == "result") for header in used):
        return table
    same_mix = _continues_mix(table, headers)
    same_test = same_mix & _undated_specimens(table, headers, tested[0])
    ages = _days_filled_down(table, tested[0], same_test) - _days_filled_down(table, cast, same_mix)
    is_known = ages > 0
    if not is_known.any() or ages[is_known].max() < _LEAST_AGE_RATIO * ages[is_known].min():
        return table
    column = replace(
        table.columns[tested[0]],
        header=AGE_HEADER,
        parts=(AGE_HEADER,),
        is_derived=True,
        codes=np.where(is_known, NUMBER, BLANK),
        numbers=np.where(is_known, ages, np.nan),
        has_fractions=False,
    )
    table = replace(table, columns=(*table.columns, column))
    message = f"“{AGE_HEADER}” is the time from “{table.headers[cast]}” to “{table.headers[tested[0]]}”."
    if (is_known & ((table.columns[cast].codes == BLANK) | (table.columns[tested[0]].codes == BLANK))).any():
        message += " A date that is typed once holds for the rows of its mix or test under it."
    return replace(table, problems=(*table.problems, table.column_problem("changed", len(headers), message)))


def _last_given(given: Flags) -> Ints:
    return np.maximum.accumulate(np.where(given, np.arange(len(given)), 0))


def _continues_mix(table: CellTable, headers: Sequence[Header]) -> Flags:
    """The rows whose mix name and recipe are blank, or the same as above."""
    names = [index for index, header in enumerate(headers) if header.says_only("label", "reference")]
    names = [index for index in names if not names_specimens(headers[index])]
    names = [index for index in names if headers[index].says("mix")] or names
    recipe = [index for index, header in enumerate(headers) if header.group in _RECIPE_GROUPS]
    continues = np.full(len(table), bool(names or recipe))
    for index in (*names, *recipe):
        cells = table.columns[index]
        is_blank = cells.codes == BLANK
        above = np.r_[0, _last_given(~is_blank)[:-1]]
        is_same = (cells.codes == cells.codes[above]) & ((cells.codes >= 0) | (cells.numbers == cells.numbers[above]))
        continues &= is_blank | is_same
    return continues


def _undated_specimens(table: CellTable, headers: Sequence[Header], tested: int) -> Flags:
    """The second and later specimens of each test, if it is the sheet's habit to date only the first."""
    specimens = [index for index, header in enumerate(headers) if names_specimens(header)]
    is_blank = table.columns[tested].codes == BLANK
    if len(specimens) != 1 or not is_blank.any():
        return np.zeros(len(table), dtype=bool)
    names = np.array([table.text(row, specimens[0]) for row in range(len(table))])
    is_later = names != names[0]
    is_habit = (~is_later).sum() > 1 and 2 * (is_later & is_blank).sum() > is_later.sum()
    return np.asarray(is_later & is_habit)


def _days_filled_down(table: CellTable, column: int, may_take: Flags) -> Floats:
    """As `_days`, and a blank on a row that `may_take` one has the date above it."""
    takes = may_take & (table.columns[column].codes == BLANK)
    return _days(table, column)[_last_given(~takes)]


def _date_columns(table: CellTable) -> list[int]:
    found = []
    for index, column in enumerate(table.columns):
        kinds = table.lexicon.kinds(column.codes)
        if 2 * (kinds == Kind.DATE).sum() > (kinds != Kind.BLANK).sum():
            found.append(index)
    return found


def cast_column(table: CellTable) -> int | None:
    """The dates that are called so, or else the only ones that stand with the mixes and are not those of tests."""
    headers = {index: read_parts(table.columns[index].parts) for index in _date_columns(table)}
    untested = [index for index, header in headers.items() if not header.says("tested")]
    called = [index for index in untested if headers[index].says("cast")]
    called += [index for index in untested if _is_date_of_batch(headers[index])]
    plain = [index for index in untested if headers[index].says_only("unused", "mix") and not table.sheet_of(index)]
    if called or len(plain) == 1:
        return (called or plain)[0]
    return None


def _is_date_of_batch(header: Header) -> bool:
    """Such as "Batch date", but not "Cement batch date"."""
    return header.says("cast_alone") and header.says_only("cast_alone", "unused", "mix", "of")


def is_day_first(table: CellTable) -> bool | None:
    """The order that suits more of the dates that are typed as text, or None if neither does."""
    codes = {code for index in _date_columns(table) for code in np.unique(table.columns[index].codes).tolist()}
    texts = [table.lexicon.texts[code] for code in codes if code >= 0]
    day_first = np.isfinite([_day_number(text, is_day_first=True) for text in texts]).sum()
    month_first = np.isfinite([_day_number(text, is_day_first=False) for text in texts]).sum()
    return None if day_first == month_first else bool(day_first > month_first)


def _days(table: CellTable, column: int, usually_day_first: bool | None = None) -> Floats:
    """Whole days from `DAY_ZERO`. A date such as 3/4/2026 is read in the one order that suits all the table's dates."""
    cells = table.columns[column]
    days = np.floor(np.where(cells.codes == DATE, cells.numbers, np.nan))
    order = is_day_first(table)
    if order is None:
        order = usually_day_first
    for code in np.unique(cells.codes[cells.codes >= 0]).tolist():
        day_first = _day_number(table.lexicon.texts[code], is_day_first=True)
        month_first = _day_number(table.lexicon.texts[code], is_day_first=False)
        if order is not None or day_first == month_first:
            days[cells.codes == code] = day_first if order else month_first
    return days


def _day_number(text: str, *, is_day_first: bool) -> float:
    if (found := _NAMED_DATE.fullmatch(text)) and found[2].lower() in _MONTHS:
        parts = [int(found[3]), _MONTHS.index(found[2].lower()) + 1, int(found[1])]
    elif found := _NUMERIC_DATE.fullmatch(text):
        parts = [int(part) for part in found.groups()]
        # Nobody who writes dots puts the month first.
        if len(found[1]) < 4 and (is_day_first or "." in text):
            parts.reverse()
        elif len(found[1]) < 4:
            parts = [parts[2], parts[0], parts[1]]
    else:
        return np.nan
    if parts[0] < 100:
        parts[0] += 2000
    try:
        return (date(*parts) - DAY_ZERO.date()).days
    except ValueError:
        return np.nan
