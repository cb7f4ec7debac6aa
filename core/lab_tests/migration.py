"""The migration coefficient, from the readings of a rapid chloride migration test."""

import numpy as np
from pydantic import field_validator

from core.common.errors import InputError
from core.common.formatting import count, given, number
from core.common.records import Floats
from core.common.settings import setting
from core.concrete.migration import ELECTRODE_VOLTS, least_depth, migration_coefficient
from core.figures.axes import level_line
from core.figures.figure import Axis, Bars, Chart
from core.importing.number_lists import as_numbers, read_series
from core.lab_tests.base import Calculator, Measurement


def _depths(text: str) -> Floats:
    series = read_series(text)
    if len(series) != 1:
        raise InputError("Paste one column or one row: the depths of one specimen, without their positions.")
    depths = np.array(as_numbers(series[0], near=15, unit="mm"))
    if (depths < 0).any():
        raise InputError(f"A depth cannot be negative, as {given(depths.min())} is.")
    return depths


class MigrationCalculator(Calculator):
    title = "Migration coefficient"
    method = "After NT Build 492: the non-steady-state migration coefficient, from the mean depth of penetration."
    meaning = "migration_coefficient"
    example = "Paste the depths measured across the split face, or type their mean."

    voltage: float = setting(..., "Voltage", "The voltage that was applied.", unit="V", le=100)
    hours: float = setting(..., "Duration", "How long the voltage was applied.", unit="h", ge=1, le=1000)
    temperature: float = setting(
        ..., "Anolyte temperature", "The mean of its first and last temperatures.", unit="°C", ge=0, le=80
    )
    thickness: float = setting(..., "Specimen thickness", "Usually 50 mm.", unit="mm", ge=10, le=200)
    readings: str = setting(..., "Depths of penetration (mm)", "One specimen's depths, or their mean.")

    @field_validator("voltage")
    @classmethod
    def _check_voltage(cls, voltage: float) -> float:
        if voltage <= ELECTRODE_VOLTS:
            raise InputError(f"The voltage must be over 2 V, which the electrodes take up, not {given(voltage)} V.")
        return voltage

    @field_validator("readings")
    @classmethod
    def _check_readings(cls, text: str) -> str:
        _depths(text)
        return text

    def measure(self) -> Measurement:
        depths = _depths(self.readings)
        mean = float(depths.mean())
        setup = (self.voltage, self.temperature, self.thickness)
        if depths.max() >= self.thickness:
            raise InputError(
                f"A depth must be less than the thickness, and {given(depths.max())} mm is not.", "readings"
            )
        if mean <= least_depth(*setup):
            raise InputError(
                f"At {given(self.voltage)} V, a mean depth under {number(least_depth(*setup), 2)} mm gives a negative "
                "coefficient. Test again for longer, or at a higher voltage.",
                "readings",
            )
        places = np.arange(len(depths), dtype=float)
        x = Axis("Reading", ticks=[str(place + 1) for place in range(len(depths))])
        y = Axis("Depth (mm)", limits=(0, self.thickness), inverted=True)
        return Measurement(
            self.meaning,
            migration_coefficient(*setup, mean, self.hours),
            f"Mean depth {number(mean)} mm, from {count(len(depths), 'reading')}.",
            Chart(
                "", x, y, [Bars(places, depths, faint=True), level_line(mean, -0.5, len(depths) - 0.5, "Mean", "ink")]
            ),
        )
