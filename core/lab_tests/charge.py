"""Charge passed, from the currents of a rapid chloride permeability test."""

import re
from typing import Literal

import numpy as np
from pydantic import field_validator

from core.common.errors import InputError
from core.common.formatting import given, number
from core.common.records import Floats
from core.common.settings import setting
from core.concrete.charge import MINUTES_APART, READINGS, charge_passed, standard_charge
from core.figures.figure import Axis, Band, Chart, Line, Points
from core.importing.number_lists import as_numbers, read_series
from core.lab_tests.base import Calculator, Measurement

MOST_AMPERES = 2.0
MINUTES = MINUTES_APART * np.arange(READINGS, dtype=float)


def _check_times(cells: list[str]) -> None:
    """Minutes, hours or times of day."""
    clocks = [re.fullmatch(r"(\d\d?):(\d\d)(?::00)?", cell) for cell in cells]
    minutes = [60 * int(clock[1]) + int(clock[2]) for clock in clocks if clock]
    if all(clocks):
        steps = np.diff(minutes) % 1440.0
    else:
        steps = np.diff(as_numbers(cells, 100, "min"))
    if len(cells) != READINGS or not (np.allclose(steps, MINUTES_APART) or np.allclose(steps, MINUTES_APART / 60)):
        raise InputError("With two columns, the first must be the times, 30 minutes apart. Paste one specimen only.")


def _currents(text: str) -> Floats:
    series = read_series(re.sub(r"(?<=\d) ?m?A\b", "", text))
    if len(series) not in (1, 2):
        raise InputError("Paste one column of currents, with or without a column of times before it.")
    currents = np.array(as_numbers(series[-1], near=10))
    if len(currents) != READINGS:
        raise InputError(
            f"The test has 13 readings, one every 30 minutes from 0 to 360; there are {len(currents)} here."
        )
    if len(series) == 2:
        _check_times(series[0])
    if (currents <= 0).any():
        place = int(np.argmax(currents <= 0))
        raise InputError(f"A current must be greater than 0: at {MINUTES[place]:g} minutes it is {currents[place]:g}.")
    return currents


class ChargeCalculator(Calculator):
    title = "Charge passed"
    method = "After ASTM C1202: the area under the current over six hours, corrected to a specimen of 95 mm."
    meaning = "charge_passed"
    example = "Paste 13 currents, one every 30 minutes, with or without their times."

    diameter: float = setting(..., "Specimen diameter", "The result is corrected to 95 mm.", unit="mm", ge=25, le=200)
    unit: Literal["mA", "A"] = setting(
        "mA", "Currents are in", "The unit of the readings.", choices={"mA": "Milliamperes", "A": "Amperes"}
    )
    readings: str = setting(..., "Currents", "Thirteen readings, from 0 to 360 minutes.")

    @field_validator("readings")
    @classmethod
    def _check_readings(cls, text: str) -> str:
        _currents(text)
        return text

    def measure(self) -> Measurement:
        currents = _currents(self.readings)
        amperes = currents / 1000 if self.unit == "mA" else currents
        if amperes.max() > MOST_AMPERES:
            raise InputError(f"{given(currents.max())} {self.unit} is more than the test can pass.", "unit")
        if amperes.max() < 0.001:
            raise InputError("Every reading is under 1 mA: they look like amperes.", "unit")
        raw = charge_passed(amperes)
        marks = [Band(MINUTES, 0 * currents, currents), Line(MINUTES, currents), Points(MINUTES, currents)]
        y = Axis(f"Current ({self.unit})", limits=(0, 1.1 * currents.max()))
        jumps = np.flatnonzero(np.abs(np.diff(np.log(currents))) > np.log(2))
        return Measurement(
            self.meaning,
            standard_charge(raw, self.diameter),
            f"Corrected to 95 mm, from {number(raw, 4)} C through {given(self.diameter)} mm.",
            Chart("", Axis("Time (minutes)"), y, marks),  # type: ignore[arg-type]
            [f"The current jumps at {MINUTES[place + 1]:g} minutes: check that reading." for place in jumps[:1]],
        )
