"""The inputs of the Life-365 method. Chloride is in percent of the concrete's mass."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from core.common.errors import InputError
from core.common.settings import setting
from core.figures.display_units import as_given, shown_as_given
from core.importing.number_lists import read_list
from core.service_life.common_settings import Concrete, Structure, refuse_unusable_test

OF_CONCRETE = "% concrete"
ZONES = {
    "tidal": "Tidal",
    "spray": "Sea spray",
    "800m": "Within 800 m of the sea",
    "1500m": "Within 1.5 km of the sea",
    "other": "Another exposure",
}
SURFACES = {"tidal": (0.8, 1.0), "spray": (1.0, 10.0), "800m": (0.6, 15.0), "1500m": (0.6, 30.0)}
"""The surface chloride's maximum, and the years that it takes to reach it."""
TESTS = {
    "bulk": "Bulk-diffusion test",
    "d28": "Already D at 28 days",
    "proportions": "Not tested: use w/cm",
    "migration": "Migration test",
    "steady-state": "Steady-state test",
}
GREATEST_DECAY = 0.6


class Life365Structure(Structure):
    basics = ("zone", "temperature", "surface", "build_up", "cover", "code_minimum", "years")

    zone: Literal["tidal", "spray", "800m", "1500m", "other"] = setting(
        ..., "Exposure", "It gives the surface chloride, unless you have the site's own.", choices=ZONES
    )
    temperature: str = setting(
        ...,
        "Temperatures",
        "Twelve monthly means from January on, typed with spaces between them or pasted; or one for the whole year.",
        unit="°C",
    )
    surface: float | None = setting(
        None, "Surface chloride", "Its maximum, in percent of the concrete's mass.", unit=OF_CONCRETE, gt=0, le=5
    )
    build_up: float | None = setting(
        None, "Reached after", "The surface chloride rises steadily for this long.", unit="years", ge=0, le=150
    )
    critical: float = setting(0.05, "Critical chloride", "The content that starts corrosion.", unit=OF_CONCRETE, gt=0)
    initial: float = setting(0, "Initial chloride", "In the concrete as cast.", unit=OF_CONCRETE, ge=0)
    exposed_from: float = setting(
        28, "First exposed at", "The concrete's age when chloride first reaches it.", unit="days", ge=1, le=3650
    )
    propagation: float = setting(
        6, "Propagation", "From the start of corrosion to the first repair.", unit="years", ge=0, le=50
    )
    activation: float = setting(
        35_000, "Activation energy", "How strongly warmth speeds diffusion.", unit="J/mol", ge=0, le=120_000
    )

    @field_validator("temperature")
    @classmethod
    def _check_temperatures(cls, text: str) -> str:
        values = read_list(text, near=10, unit="degC")
        if len(values) not in (1, 12):
            raise InputError(f"Give twelve monthly temperatures, or one for the year, not {len(values)}.")
        if odd := [value for value in values if not -40 <= value <= 50]:
            span = f"{as_given(-40, 'degC'):g} and {shown_as_given(50, 'degC')}"
            raise InputError(f"A mean temperature must lie between {span}, not at {as_given(odd[0], 'degC'):g}.")
        return text

    @model_validator(mode="after")
    def _check_contents(self) -> Self:
        if self.initial >= self.critical:
            raise InputError(f"Initial chloride must be below the critical content of {self.critical:g}%.", "initial")
        if self.surface is not None and self.surface <= self.initial:
            raise InputError(f"Surface chloride must be above the initial content of {self.initial:g}%.", "surface")
        if self.zone in SURFACES and self.surface is None and SURFACES[self.zone][0] <= self.initial:
            raise InputError("Initial chloride must be below the surface chloride.", "initial")
        return self

    @classmethod
    def needed(cls, values: Mapping[str, Any]) -> tuple[str, ...]:
        return ("surface", "build_up") if values.get("zone") == "other" else ()

    @property
    def threshold(self) -> float:
        return self.critical

    @property
    def temperatures(self) -> list[float]:
        return read_list(self.temperature, near=10, unit="degC")

    @property
    def surface_maximum(self) -> float:
        return SURFACES[self.zone][0] if self.surface is None else self.surface

    @property
    def build_up_years(self) -> float:
        if self.build_up is None:
            return SURFACES[self.zone][1]
        return self.build_up

    def cautions(self) -> list[str]:
        found = super().cautions()
        if len(self.temperatures) == 1:
            found.append("One temperature leaves out the warm months, which shorten life: give twelve if you can.")
        if self.surface_maximum > 1.5 or self.critical >= 0.3:
            found.append("A chloride content is high: check that it is in percent of the concrete, not of the binder.")
        return found


class Life365Concrete(Concrete):
    basics = ("name", "test", "coefficient", "age", "exposure", "water_binder", "silica_fume", "fly_ash", "slag")
    accepts = "bulk"

    test: Literal["bulk", "d28", "proportions", "migration", "steady-state", "charge"] = setting(
        ...,
        "Measured by",
        "This method takes a bulk-diffusion coefficient, after ASTM C1556, or estimates one from the proportions.",
        choices=TESTS,
    )
    age: float | None = setting(
        None, "Age when immersed", "The specimens' age when the test began.", unit="days", ge=1, le=3650
    )
    exposure: float | None = setting(
        None,
        "Time immersed",
        "The result is a mean over this time, and is converted to the coefficient at 28 days.",
        unit="days",
        ge=1,
        le=40_000,
    )
    test_temperature: float | None = setting(
        None,
        "Immersed at",
        "The solution's temperature. Blank is 20 °C (68 °F), to which the result is corrected.",
        unit="°C",
        ge=0,
        le=50,
    )
    water_binder: float | None = setting(None, "w/cm", "Water over all the binder, by mass.", ge=0.2, le=0.8)
    silica_fume: float = setting(0, "Silica fume", "Of the binder. The formula holds to 15%.", unit="%", ge=0, le=15)
    fly_ash: float = setting(
        0, "Fly ash", "Of the binder. It sets the decay exponent, up to 50%.", unit="%", ge=0, le=100
    )
    slag: float = setting(0, "Slag", "Of the binder. It sets the decay exponent, up to 70%.", unit="%", ge=0, le=100)
    decay: float | None = setting(
        None, "Decay exponent m", "Blank is 0.2 + 0.4 (fly ash / 50 + slag / 70), at most 0.6.", ge=0, le=0.9
    )

    @field_validator("test")
    @classmethod
    def _check_test(cls, test: str) -> str:
        refuse_unusable_test(test)
        if test == "migration":
            raise InputError("Life-365 takes a bulk-diffusion coefficient. For a migration test, choose the fib model.")
        return test

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if self.fly_ash + self.slag + self.silica_fume >= 100:
            raise InputError("The additions must come to less than 100% of the binder.", "slag")
        for field, words, most in (("fly_ash", "fly ash", 50), ("slag", "slag", 70)):
            if self.decay is None and getattr(self, field) > most:
                raise InputError(f"The formula for m holds to {most}% {words}: give your own decay exponent.", field)
        return self

    @classmethod
    def needed(cls, values: Mapping[str, Any]) -> tuple[str, ...]:
        wanted = {"bulk": ("coefficient", "age", "exposure"), "proportions": ("water_binder",)}
        return wanted.get(values.get("test", ""), ("coefficient",))

    @classmethod
    def unused(cls, values: Mapping[str, Any]) -> tuple[str, ...]:
        of_the_test = ("age", "exposure", "test_temperature")
        if values.get("test") == "proportions":
            return ("coefficient", *of_the_test)
        return ("water_binder", "silica_fume", *(of_the_test if values.get("test") == "d28" else ()))

    @property
    def exponent(self) -> float:
        """`m = 0.2 + 0.4 (FA% / 50 + slag% / 70)`, at most 0.6."""
        usual = min(0.2 + 0.4 * (self.fly_ash / 50 + self.slag / 70), GREATEST_DECAY)
        return usual if self.decay is None else self.decay
