"""What either method finds for one concrete."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from core.common.formatting import editable, given, number
from core.common.records import Floats
from core.figures.display_units import as_given, is_converted, to_display, unit_words
from core.figures.figure import Given
from core.service_life.common_settings import LONGEST_YEARS, Structure

OVER = f"over {LONGEST_YEARS}"
THICKEST_COVER = 300


class Swing(NamedTuple):
    """The nominal cover needed (mm) with one assumption at a low value and at a high one."""

    assumption: str
    low: str
    high: str
    at_low: float
    at_high: float


class Profile(NamedTuple):
    """Chloride against depth: at the mean values, and the 10th and 90th percentiles."""

    typical: Floats
    lower: Floats
    upper: Floats


def cover_for_target(structure: Structure, covers: Floats) -> float:
    return float(np.quantile(covers, 1 - structure.accepted_probability, method="higher"))


@dataclass(frozen=True, eq=False)
class Outcome:
    """
    Attributes
    ----------
    coefficient, exponent
        What the method starts from, in 10⁻¹² m²/s, and the mean exponent of its fall with time.
    starts
        For each sample, sorted, the years until corrosion starts; infinite if it never does.
    covers
        For each sample, sorted, the nominal cover in mm that would just last the design life.
    typical_start
        The years until corrosion starts with every variable at its mean.
    profile
        Takes the depths in mm and the years.
    swings
        Gives the cover needed with no assumption moved, and with each one moved.
    """

    structure: Structure
    coefficient: float
    exponent: float
    starts: Floats
    covers: Floats
    typical_start: float
    profile: Callable[[Floats, float], Profile]
    swings: Callable[[], tuple[float, list[Swing]]]

    def probability_by(self, years: Floats) -> Floats:
        return np.searchsorted(self.starts, years, side="right") / len(self.starts)

    def probability_with(self, cover: Floats) -> Floats:
        return 1 - np.searchsorted(self.covers, cover) / len(self.covers)

    @property
    def probability(self) -> float:
        """That corrosion starts within the design life."""
        return float(self.probability_by(np.array(self.structure.years)))

    @property
    def reliability(self) -> float:
        """`β = −Φ⁻¹(pf)`, kept within what one sample in all can show."""
        least = 1 / len(self.starts)
        return float(-ndtri(np.clip(self.probability, least, 1 - least)))

    @property
    def meets_target(self) -> bool:
        return self.probability <= self.structure.accepted_probability

    @property
    def life(self) -> float:
        """The years until the reliability falls to its target."""
        return float(self.starts[int(self.structure.accepted_probability * len(self.starts))])

    @property
    def calculated_cover(self) -> float:
        return cover_for_target(self.structure, self.covers)

    @property
    def minimum_cover(self) -> float:
        """Rounded up to a millimetre, and never below the code's."""
        return max(float(np.ceil(self.calculated_cover - self.structure.allowance)), self.structure.least_cover)

    @property
    def nominal_cover(self) -> float:
        return self.minimum_cover + self.structure.allowance

    @property
    def code_governs(self) -> bool:
        return self.minimum_cover == self.structure.code_minimum


def shown_years(years: float) -> float | str:
    """Rounded down, so that a life just short of the design life does not read as reaching it."""
    if years > LONGEST_YEARS:
        return OVER
    if years < 0.1:
        return "under 0.1"
    return Given(np.floor(years * 10) / 10 if years < 30 else np.floor(years))


def shown_span(low: float, high: float, unit: str) -> tuple[str, str]:
    """The ends of a `Swing`, with the unit after the second."""
    gap = "" if unit in ("", "%") else " "
    return number(to_display(low, unit), 2), f"{number(to_display(high, unit), 2)}{gap}{unit_words(unit)}"


def shown_cover(cover: float) -> float | str:
    """A cover that is needed. In inches it is rounded up to a hundredth."""
    if cover > THICKEST_COVER:
        return f"over {given(as_given(THICKEST_COVER, 'mm'))}"
    if is_converted("mm"):
        return Given(np.ceil(round(100 * to_display(cover, "mm"), 6)) / 100)
    return Given(cover)


def cover_in_words(cover: float) -> str:
    return f"{editable(shown_cover(cover))} {unit_words('mm')}"


def shown_percent(probability: float) -> float | str:
    if probability < 0.001:
        return "under 0.1"
    if probability > 0.999:
        return "over 99.9"
    return Given(round(100 * probability, 1))


def shown_reliability(outcome: Outcome) -> float | str:
    bound = {0.0: "over", 1.0: "under"}.get(outcome.probability)
    if bound:
        return f"{bound} {outcome.reliability:.1f}"
    return Given(round(outcome.reliability, 2))
