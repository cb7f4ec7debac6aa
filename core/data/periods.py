"""Periods: the mixes cast since a change, such as a new cement, which a model learns as a study of their own."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from pydantic import field_validator

from core.common.records import Floats, Ints, Record

PERIOD_HEADER = "Period"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Period(Record):
    """It begins on the day `start`, written as 2026-08-10, or where there are no dates with the mix `first_mix`."""

    start: str = ""
    first_mix: str = ""

    @field_validator("start")
    @classmethod
    def _check_date(cls, start: str) -> str:
        return start and date.fromisoformat(start).isoformat()

    @property
    def label(self) -> str:
        return day_in_words(self.start) if self.start else self.first_mix


def day_in_words(day: str) -> str:
    """ "10 Aug 2026", from an ISO date with or without a time."""
    moment = date.fromisoformat(day[:10])
    return f"{moment.day} {_MONTHS[moment.month - 1]} {moment.year}"


def day_numbers(dates: np.ndarray) -> Floats:
    """Days since 1970, with NaN for NaT."""
    return np.where(np.isnat(dates), np.nan, dates.astype("datetime64[D]").astype(np.int64))


def iso_day(day: float) -> str:
    """The date of one of `day_numbers`, or "" for NaN."""
    return "" if np.isnan(day) else str(np.datetime64(int(day), "D"))


def day_number(day: str) -> float:
    return float(day_numbers(np.array(day or "NaT", dtype="datetime64[D]")))


def casting_order(days: Floats) -> Ints:
    """Each row's place in time. A row with no date comes after all the rows above it."""
    return np.argsort(np.argsort(_filled(days), kind="stable"))


def rows_since(period: Period, days: Floats, names: Sequence[str]) -> np.ndarray:
    """Flags for the rows of this period and of later ones: none, if its first mix is not there."""
    if period.start:
        return np.asarray(_filled(days) >= day_number(period.start))
    order = casting_order(days)
    first = order[np.array(names) == period.first_mix].min(initial=len(order))
    return np.asarray(order >= first)


def _filled(days: Floats) -> Floats:
    latest_above = np.maximum.accumulate(np.nan_to_num(days, nan=-np.inf))
    return np.where(np.isnan(days), latest_above, days)
