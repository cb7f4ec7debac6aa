"""The bulk diffusion coefficient, fitted to a chloride profile."""

import numpy as np
from pydantic import field_validator

from core.common.errors import InputError
from core.common.formatting import given, number
from core.common.records import Flags, Floats
from core.common.settings import setting
from core.concrete.diffusion import fit_profile
from core.figures.axes import level_line
from core.figures.figure import Axis, Chart, Line, Mark, Points
from core.importing.number_lists import as_numbers, read_series
from core.lab_tests.base import Calculator, Measurement

FEWEST_DEPTHS = 3
ADVISED_DEPTHS = 6
THINNEST_SURFACE_LAYER = 1.0
"""In mm."""


def _profile(text: str) -> tuple[Floats, Floats]:
    series = read_series(text)
    if len(series) != 2 or len(series[0]) != len(series[1]):
        raise InputError("Paste two columns of the same length: the depth in mm, then the chloride content.")
    depths = np.array(as_numbers(series[0], 8, "mm"))
    chloride = np.array(as_numbers(series[1], 0.3, "%"))
    if min(depths.min(), chloride.min()) < 0:
        raise InputError("Depths and chloride contents cannot be negative.")
    if not 2 <= depths.max() <= 1000 or chloride.max() > depths.max():
        raise InputError("The first column must be the depth in mm, and the second the chloride in percent.")
    order = np.argsort(depths, kind="stable")
    return depths[order], chloride[order]


def _in_surface_layer(depths: Floats, chloride: Floats) -> Flags:
    """The points, of those sorted by depth, that washing and drying have moved off the diffusion curve.

    The first layer is the surface layer if no other as thick would fit before it; a profile of 2, 3, 4 mm has lost its
    surface layer already. Where the chloride peaks below the surface, diffusion begins at the peak.
    """
    levels = np.unique(depths)
    outer = depths <= THINNEST_SURFACE_LAYER
    if len(levels) > 1 and levels[0] <= levels[1] / 2:
        outer |= depths == levels[0]
    peak = depths[chloride.argmax()]
    if np.count_nonzero(levels >= peak) >= FEWEST_DEPTHS:
        outer |= depths < peak
    return outer


def _left_out_in_words(depths: Floats) -> str:
    if not len(depths):
        return "No point is left out."
    return f"Left out as the surface layer: {', '.join(given(depth) for depth in np.unique(depths))} mm."


class DiffusionCalculator(Calculator):
    title = "Diffusion fit"
    method = "After ASTM C1556: a least-squares fit of the error function to a chloride profile."
    meaning = "diffusion_coefficient"
    example = "Paste two columns: the depth of each layer's middle (mm), and its chloride (%)."

    days: float = setting(..., "Time immersed", "How long the specimen was exposed.", unit="days", ge=1, le=40_000)
    initial: float = setting(..., "Initial chloride", "Before exposure, on the profile's own basis.", unit="%", ge=0)
    skin: float | None = setting(
        None,
        "Leave out the first",
        "Points shallower than this are drawn, but not fitted. Blank leaves out the surface layer; 0 fits every point.",
        unit="mm",
        ge=0,
    )
    readings: str = setting(..., "Chloride profile", "Depth in mm, then chloride in percent.")

    @field_validator("readings")
    @classmethod
    def _check_readings(cls, text: str) -> str:
        _profile(text)
        return text

    def measure(self) -> Measurement:
        depths, chloride = _profile(self.readings)
        if self.skin is None:
            used = ~_in_surface_layer(depths, chloride)
        else:
            used = depths >= self.skin
        if (count := len(np.unique(depths[used]))) < FEWEST_DEPTHS:
            if used.all():
                raise InputError(f"A fit needs at least {FEWEST_DEPTHS} depths, and has {count}.", "readings")
            raise InputError(
                f"A fit needs at least {FEWEST_DEPTHS} depths below the surface layer, and has {count}.", "skin"
            )
        if chloride[used].max() <= self.initial:
            raise InputError("The initial chloride is as high as the whole profile.", "initial")
        try:
            fit = fit_profile(depths[used], chloride[used], self.initial, self.days)
        except InputError as error:
            raise InputError(str(error), "readings") from None
        curve = np.linspace(0, 1.05 * depths[-1], 120)
        marks: list[Mark] = [
            level_line(self.initial, 0, curve[-1], "Initial"),
            Line(curve, fit.at(curve), "Fitted", 1),
            Points(depths[used], chloride[used], "Measured", size=8),
            *([] if used.all() else [Points(depths[~used], chloride[~used], "Left out", hollow=True, size=8)]),
        ]
        doubts = {
            f"With fewer than {ADVISED_DEPTHS} depths the fit is uncertain.": count < ADVISED_DEPTHS,
            "The curve fits poorly: check the readings.": fit.r2 < 0.9,
            "The chloride peaks below the surface: consider leaving out the outer layer.": chloride[used].argmax() > 0,
        }
        y = Axis("Chloride (%)", limits=(0, 1.05 * max(fit.surface, chloride.max())))
        return Measurement(
            self.meaning,
            fit.coefficient,
            f"Surface chloride {number(fit.surface)}%; R² {fit.r2:.3f}, over {int(used.sum())} points. "
            + _left_out_in_words(depths[~used]),
            Chart("", Axis("Depth (mm)", limits=(0, curve[-1])), y, marks),
            [doubt for doubt, applies in doubts.items() if applies],
            {"exposure": self.days},
        )
