"""The inputs of the fib Bulletin 34 model. Chloride is in percent of the binder's mass."""

from typing import Literal, Self

from pydantic import field_validator, model_validator

from core.common.errors import InputError
from core.common.settings import setting
from core.figures.display_units import to_display
from core.service_life.common_settings import Concrete, Structure, refuse_unusable_test

OF_BINDER = "% binder"
ZONES = {
    "splash": "Splash (sea or road)",
    "tidal": "Tidal",
    "submerged": "Submerged",
    "spray": "Spray",
    "atmospheric": "Airborne salt",
}
BINDERS = {"cem1": "CEM I", "fly-ash": "20% fly ash or more", "cem3b": "CEM III/B", "other": "Another binder"}
TESTS = {
    "migration": "Migration (NT 492)",
    "steady-state": "Steady-state test",
    "bulk": "Bulk-diffusion test",
}

AGEING = {"cem1": (0.30, 0.12), "fly-ash": (0.60, 0.15), "cem3b": (0.45, 0.20), "other": (0.30, 0.12)}
"""The ageing exponent's mean and standard deviation."""
CAUTIOUS_AGEING = AGEING["cem1"]
MEASURED_RATIOS = {"fly-ash": (0.40, 0.62), "cem3b": (0.40, 0.60)}
"""For each binder with more than the cautious exponent, the least and greatest w/c at which that was measured."""
CONVECTION_DEPTH = 8.9
DEEPEST_CONVECTION = 50.0
SURFACE_VARIATION = 0.5


def usual_ageing(binder: str, water_binder: float | None) -> tuple[float, float]:
    """The binder's ageing exponent and its standard deviation, or the cautious ones where those were not measured."""
    if binder not in MEASURED_RATIOS or water_binder is None:
        return CAUTIOUS_AGEING
    low, high = MEASURED_RATIOS[binder]
    if low <= round(water_binder, 2) <= high:
        return AGEING[binder]
    return CAUTIOUS_AGEING


def _check_beta(
    mean: float, sd: float, low: float, high: float, words: str, field: str, unit: str | None = None
) -> None:
    """A beta distribution exists only for a mean inside its bounds and a small enough deviation."""
    mean, sd, low, high = (to_display(figure, unit) for figure in (mean, sd, low, high))
    if not low < mean < high:
        raise InputError(f"{words} must lie between {low:g} and {high:g}, not at {mean:g}.", field)
    if sd >= (most := ((mean - low) * (high - mean)) ** 0.5):
        raise InputError(f"With a mean of {mean:g}, the standard deviation must be under {most:.2g}.", f"{field}_sd")


class FibStructure(Structure):
    basics = ("zone", "temperature", "surface", "cover", "code_minimum", "years")

    zone: Literal["splash", "tidal", "submerged", "spray", "atmospheric"] = setting(
        ...,
        "Exposure",
        "In splash and tidal zones, wetting and drying carry chloride into the outer layer.",
        choices=ZONES,
    )
    temperature: float = setting(..., "Temperature", "The mean over the year, at the site.", unit="°C", ge=-20, le=50)
    surface: float = setting(
        ...,
        "Surface chloride",
        "The site's own value, in percent of the binder's mass. As a rough guide only: XS1 1.5 to 3, XS2 3.5, "
        "XS3 3 to 5, XD1 and XD2 2, XD3 3.",
        unit=OF_BINDER,
        gt=0,
        le=20,
    )
    surface_sd: float | None = setting(
        None, "Surface chloride, sd", "Lognormal. Blank is half the mean.", unit=OF_BINDER, ge=0, le=20
    )
    initial: float = setting(0.1, "Initial chloride", "In the concrete as cast.", unit=OF_BINDER, ge=0)
    critical: float = setting(0.6, "Critical chloride", "The mean content that starts corrosion.", unit=OF_BINDER, gt=0)
    critical_sd: float = setting(0.15, "Critical chloride, sd", "A beta distribution.", unit=OF_BINDER, ge=0)
    critical_low: float = setting(0.2, "Critical chloride, least", "Its lower bound.", unit=OF_BINDER, ge=0)
    critical_high: float = setting(2.0, "Critical chloride, most", "Its upper bound.", unit=OF_BINDER, gt=0, le=20)
    convection: float | None = setting(
        None,
        "Convection depth",
        "The outer layer, which chloride crosses at once. Blank is 8.9 mm (0.35 in) in splash and tidal zones, and 0 "
        "elsewhere.",
        unit="mm",
        ge=0,
    )
    convection_sd: float = setting(
        5.6, "Convection depth, sd", "A beta distribution from 0 to 50 mm (2 in).", unit="mm", ge=0
    )
    temperature_sd: float = setting(
        5, "Temperature, sd", "A normal distribution.", unit="°C", is_difference=True, ge=0, le=20
    )
    activation: float = setting(
        4800, "Temperature constant", "bₑ: how strongly warmth speeds diffusion.", unit="K", ge=0, le=15_000
    )
    activation_sd: float = setting(700, "Temperature constant, sd", "A normal distribution.", unit="K", ge=0, le=3000)

    @model_validator(mode="after")
    def _check_distributions(self) -> Self:
        if self.critical_low >= self.critical_high:
            raise InputError("The least critical chloride must be below the most.", "critical_low")
        _check_beta(
            self.critical, self.critical_sd, self.critical_low, self.critical_high, "Critical chloride", "critical"
        )
        if self.convection_depth:
            _check_beta(
                self.convection_depth, self.convection_sd, 0, DEEPEST_CONVECTION, "The depth", "convection", "mm"
            )
        if self.initial >= self.critical:
            raise InputError(f"Initial chloride must be below the critical content of {self.critical:g}%.", "initial")
        if self.surface <= self.initial:
            raise InputError(f"Surface chloride must be above the initial content of {self.initial:g}%.", "surface")
        return self

    @property
    def threshold(self) -> float:
        return self.critical

    @property
    def convection_depth(self) -> float:
        usual = CONVECTION_DEPTH if self.zone in ("splash", "tidal") else 0.0
        return usual if self.convection is None else self.convection

    @property
    def surface_spread(self) -> float:
        if self.surface_sd is None:
            return SURFACE_VARIATION * self.surface
        return self.surface_sd

    def cautions(self) -> list[str]:
        low = "The surface chloride is low: check that it is in percent of the binder, not of the concrete."
        return super().cautions() + ([low] if self.surface <= 1 else [])


class FibConcrete(Concrete):
    basics = ("name", "test", "coefficient", "age", "binder", "water_binder")
    accepts = "migration"

    test: Literal["migration", "steady-state", "bulk", "charge"] = setting(
        ...,
        "Measured by",
        "This model takes a non-steady-state migration coefficient, after NT Build 492, and no other.",
        choices=TESTS,
    )
    age: float = setting(
        ..., "Age at test", "The coefficient falls with time from this age on.", unit="days", ge=1, le=3650
    )
    binder: Literal["cem1", "fly-ash", "cem3b", "other"] = setting(
        "other",
        "Binder",
        "It sets the ageing exponent. Any binder outside the three classes takes 0.30.",
        choices=BINDERS,
    )
    water_binder: float | None = setting(
        None,
        "w/c",
        "Water over all the binder, by mass. The exponents of fly ash and CEM III/B were measured from 0.40 to 0.60 "
        "(0.62 with fly ash). Outside that, or if this is blank, the exponent is 0.30.",
        gt=0,
        le=2,
    )
    ageing: float | None = setting(
        None,
        "Ageing exponent",
        "Blank is 0.30; or, within their w/c, 0.60 with fly ash and 0.45 for CEM III/B.",
        ge=0,
        le=0.9,
    )
    ageing_sd: float | None = setting(
        None, "Ageing exponent, sd", "Blank is 0.12 for CEM I, 0.15 with fly ash and 0.20 for CEM III/B.", ge=0
    )

    @field_validator("test")
    @classmethod
    def _check_test(cls, test: str) -> str:
        refuse_unusable_test(test)
        if test == "bulk":
            raise InputError("The fib model takes a migration coefficient. For bulk diffusion, choose Life-365.")
        return test

    @model_validator(mode="after")
    def _check_ageing(self) -> Self:
        if self.exponent != (0, 0):
            _check_beta(*self.exponent, 0, 1, "An ageing exponent that varies", "ageing")
        return self

    @property
    def exponent(self) -> tuple[float, float]:
        """The ageing exponent's mean and standard deviation."""
        mean, sd = usual_ageing(self.binder, self.water_binder)
        return mean if self.ageing is None else self.ageing, sd if self.ageing_sd is None else self.ageing_sd

    def cautions(self) -> list[str]:
        """Why the exponent is not that of the binder, or is more than the model supports."""
        usual, _ = usual_ageing(self.binder, self.water_binder)
        if self.ageing is not None and self.ageing <= usual:
            return []
        if self.binder not in MEASURED_RATIOS or usual == AGEING[self.binder][0]:
            if self.ageing is not None:
                return [f"The ageing exponent of {self.ageing:.2f} is your own: the model gives {usual:.2f}."]
            if self.binder == "other":
                return ["The binder is not one of the model's three classes, so it takes an ageing exponent of 0.30."]
            return []
        low, high = MEASURED_RATIOS[self.binder]
        measured = f"The binder's ageing exponent holds only for a w/c from {low:.2f} to {high:.2f}."
        if self.water_binder is None:
            ratio = "No w/c is given"
        else:
            ratio = f"The w/c is {self.water_binder:.2f}"
        if self.ageing is None:
            return [f"{measured} {ratio}, so the concrete takes 0.30."]
        return [f"{measured} {ratio}, so the exponent of {self.ageing:.2f} rests on your word."]
