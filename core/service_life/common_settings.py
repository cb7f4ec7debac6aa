"""The settings that the two methods share."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import field_validator
from scipy.special import ndtr

from core.common.errors import InputError
from core.common.formatting import given
from core.common.settings import Settings, setting
from core.figures.display_units import is_converted, shown_as_given
from core.importing.number_lists import read_list

LONGEST_YEARS = 150
COEFFICIENT_UNIT = "1e-12 m2/s"
PLAUSIBLE_COEFFICIENTS = (0.005, 150.0)
THIN_COVER = 20.0
"""In mm. Less is not a cover for concrete that is exposed to chloride."""
NO_CONVERSION = (
    "Charge passed is not converted into a coefficient: it responds to every ion in the pore water, and to heating, "
    "so no conversion holds from one binder to the next. Use a migration or bulk-diffusion test."
)
NOT_STEADY_STATE = (
    "A steady-state or effective coefficient is many times smaller than the non-steady-state one that service life "
    "needs, so it would give far too long a life. Use a test after NT Build 492 or ASTM C1556."
)


class Structure(Settings):
    """The member and its exposure. `basics` are the fields shown first; the others are assumptions with defaults."""

    basics: ClassVar[tuple[str, ...]]

    cover: float = setting(
        ..., "Nominal cover", "The cover on the drawings, taken as the mean.", unit="mm", gt=0, le=300
    )
    years: float = setting(
        50, "Design life", "The time for which corrosion should not start.", unit="years", ge=1, le=LONGEST_YEARS
    )
    code_minimum: float | None = setting(
        None,
        "Code minimum cover",
        "The minimum cover that your code requires for this exposure. No less is ever proposed, "
        "or 20 mm (0.79 in) if blank.",
        unit="mm",
        ge=0,
        le=300,
    )
    reliability: float = setting(
        1.3, "Target reliability β", "1.3 accepts a 10% probability that corrosion has started.", gt=0, le=3.1
    )
    cover_sd: float = setting(8, "Cover, sd", "The standard deviation of the cover as built.", unit="mm", ge=0, le=30)
    allowance: float = setting(
        10, "Fixing allowance", "Nominal cover less minimum cover, as your code gives it.", unit="mm", ge=0, le=50
    )
    samples: int = setting(100_000, "Samples", "How many random cases are drawn.", ge=10_000, le=1_000_000)
    seed: int = setting(0, "Seed", "The same seed gives the same numbers.", ge=0, lt=2**32)

    @property
    def accepted_probability(self) -> float:
        return float(ndtr(-self.reliability))

    @property
    def least_cover(self) -> float:
        """The least minimum cover that is proposed, in mm."""
        return THIN_COVER if self.code_minimum is None else self.code_minimum

    @property
    def threshold(self) -> float:
        """The mean chloride content at which corrosion starts."""
        raise NotImplementedError

    def cautions(self) -> list[str]:
        cover = shown_as_given(self.cover, "mm")
        if self.cover < THIN_COVER:
            unit = "inches" if is_converted("mm") else "millimetres"
            return [f"A cover of {cover} is very thin: check that it is in {unit}."]
        if self.code_minimum is None:
            return []
        least = round(self.code_minimum + self.allowance, 9)
        below = f"The cover of {cover} is less than the code minimum plus the allowance, {shown_as_given(least, 'mm')}."
        return [below] if self.cover < least else []

    @classmethod
    def needed(cls, values: Mapping[str, Any]) -> tuple[str, ...]:
        """The fields that these values make necessary."""
        return ()


class Concrete(Settings):
    """`accepts` is the one laboratory test whose coefficient the method takes."""

    basics: ClassVar[tuple[str, ...]]
    accepts: ClassVar[str]

    name: str = setting("", "Name", "What the charts and the report call this concrete.", max_length=60)
    coefficient: str = setting(
        "",
        "Results",
        "One result, or those of several specimens with spaces between them. Cells can be pasted.",
        unit="×10⁻¹² m²/s",
    )
    variation: float = setting(
        20,
        "Coefficient, least CoV",
        "How much the coefficient varies in the structure. Where replicates or a prediction scatter more, their own "
        "scatter is used in its place.",
        unit="%",
        ge=0,
        le=100,
    )

    @field_validator("coefficient")
    @classmethod
    def _check_results(cls, text: str) -> str:
        low, high = PLAUSIBLE_COEFFICIENTS
        for value in _results(text):
            if value <= 0:
                raise InputError(f"A coefficient must be greater than 0, not {given(value)}.")
            if value < low:
                raise InputError(f"{given(value)} is too small: for 4.5×10⁻¹² m²/s, type 4.5.")
            if value > high:
                raise InputError(f"{given(value)} is too large for a coefficient in 10⁻¹² m²/s. Is it a charge?")
        if text and not _results(text):
            raise InputError(f"“{text[:30]}” is not a number.")
        return text

    @property
    def results(self) -> list[float]:
        return _results(self.coefficient)

    @classmethod
    def needed(cls, values: Mapping[str, Any]) -> tuple[str, ...]:
        """The fields that these values make necessary."""
        return ("coefficient",)

    @classmethod
    def unused(cls, values: Mapping[str, Any]) -> tuple[str, ...]:
        """The fields that these values make pointless."""
        return ()


def refuse_unusable_test(test: str) -> None:
    """Those that neither method takes."""
    if test == "charge":
        raise InputError(NO_CONVERSION)
    if test == "steady-state":
        raise InputError(NOT_STEADY_STATE)


def _results(text: str) -> list[float]:
    """A result typed in m²/s, as 4.5e-12, can mean nothing else."""
    low, high = PLAUSIBLE_COEFFICIENTS
    values = read_list(text, near=5, unit=COEFFICIENT_UNIT)
    return [value * 1e12 if low <= value * 1e12 <= high else value for value in values]
