"""The study of each row, once the user's periods have parted the earlier mixes from the later."""

from typing import NamedTuple

import numpy as np

from core.common.errors import InputError
from core.common.records import Floats, Ints
from core.data.mixes import UNKNOWN_STUDY
from core.data.periods import PERIOD_HEADER, Period, day_numbers, rows_since
from core.importing.dataset import Dataset
from core.importing.dates import cast_dates
from core.importing.options import ReadOptions


class Studies(NamedTuple):
    """`periods` are those that part any rows, in order. `current` is the study of a new mix, if they settle that."""

    header: str | None
    names: tuple[str, ...]
    of_row: Ints
    periods: tuple[Period, ...] = ()
    current: int = UNKNOWN_STUDY


def cast_days(dataset: Dataset) -> Floats:
    """Each row's cast date, in days since 1970, or NaN."""
    if dataset.cells is None:
        return np.full(len(dataset), np.nan)
    return day_numbers(cast_dates(dataset.cells, dataset.layout.is_day_first))


def studies_of(dataset: Dataset, days: Floats) -> Studies:
    """A laboratory's latest period keeps its name and code, and each earlier one becomes a further study.

    A period counts only once it has a result of the test to predict.
    """
    plain = _as_written(dataset)
    is_tested = dataset.has_result & ~dataset.left_out
    since = {period: rows_since(period, days, dataset.row_names) for period in dataset.periods}
    periods: list[Period] = []
    remaining = is_tested
    for period in sorted(since, key=lambda period: -since[period].sum()):
        if (remaining & since[period]).any() and (remaining & ~since[period]).any():
            periods.append(period)
            remaining = remaining & since[period]
    if not periods:
        return plain

    names = list(plain.names or [f"Since {periods[-1].label}"])
    laboratory = plain.of_row if plain.names else np.zeros(len(dataset), dtype=np.int64)
    named = laboratory != UNKNOWN_STUDY
    of_row = laboratory.copy()
    for period in reversed(periods):
        for code in np.unique(laboratory[is_tested & named & since[period]]).tolist():
            earlier = (laboratory == code) & ~since[period]
            if (earlier & is_tested).any():
                of_row[earlier] = len(names)
                names.append(f"{names[code]}, before {period.label}" if plain.names else f"Before {period.label}")
    laboratories = np.unique(laboratory[is_tested])
    current = int(laboratories[0]) if len(laboratories) == 1 else UNKNOWN_STUDY
    return Studies(plain.header or PERIOD_HEADER, tuple(names), of_row, tuple(periods), current)


def with_period(options: ReadOptions, dataset: Dataset, period: Period) -> ReadOptions:
    """Refuses a period that would change no prediction."""
    since = rows_since(period, cast_days(dataset), dataset.row_names)
    is_tested = dataset.has_result & ~dataset.left_out
    if not since.any() and period.start:
        raise InputError(f"No mix of {dataset.name} has a cast date of {period.label} or later.")
    if not since.any():
        raise InputError(f"{dataset.name} has no mix called “{period.first_mix}”.")
    if not (since & is_tested).any():
        raise InputError(
            f"No mix since {period.label} has a result of the test to predict yet, so there is nothing to learn the "
            "new period from."
        )
    if not (~since & is_tested).any():
        raise InputError(f"No tested mix of {dataset.name} comes before {period.label}, so it begins no new period.")
    return options.replace(periods=tuple(dict.fromkeys((*options.periods, period))))


def _as_written(dataset: Dataset) -> Studies:
    for column in dataset.with_role("study"):
        codes = np.nan_to_num(column.values, nan=UNKNOWN_STUDY).astype(np.int64)
        return Studies(column.spec.header, column.spec.categories or (), codes)
    return Studies(None, (), np.full(len(dataset), UNKNOWN_STUDY))
