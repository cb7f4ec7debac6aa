"""What the user asks of the mixes."""

from typing import Literal

from core.common.errors import InputError
from core.common.formatting import given
from core.common.records import Record
from core.common.settings import Settings, setting
from core.concrete.materials import Material
from core.figures.display_units import as_given

Objective = Literal["co2", "cost"]
OBJECTIVES = {"co2": "CO₂", "cost": "Cost"}


class Aims(Settings):
    objective: Objective = setting("co2", "Keep down", "What the search makes as small as it can.", choices=OBJECTIVES)
    binder: float | None = setting(
        None,
        "Binder content",
        "Your table gives shares of the binder and no masses, so the mixes need a binder content.",
        unit="kg/m³",
        ge=100,
        le=1500,
    )
    air: float | None = setting(None, "Air", "The part of the volume that is left for air.", unit="%", ge=0, le=15)
    seed: int = setting(0, "Seed", "The same seed, model and settings give the same mixes.", ge=0, le=2**31 - 1)


class Trials(Settings):
    count: int = setting(4, "Mixes to test", "How many mixes the next batch has.", ge=1, le=24)
    goal: Literal["learn", "best", "leaner"] = setting(
        "learn",
        "Chosen to",
        "Teach the model most about all the mixes in your ranges; or be likeliest to give a better result than any so "
        "far; or be likeliest to meet the limit on its result with less CO₂ or cost than any so far.",
        choices={"learn": "Teach the model most", "best": "Beat the best result", "leaner": "Meet the limit with less"},
    )
    volume: float = setting(
        20.0, "Trial volume", "How much of each mix is made, with what you allow for waste.", unit="L", gt=0, le=10_000
    )


class Range(Record):
    """None leaves that end where the tests left it. Equal ends fix the value."""

    low: float | None = None
    high: float | None = None

    def check(self, label: str, key: str, unit: str | None = None) -> None:
        if self.low is not None and self.high is not None and self.low > self.high:
            least, most = (given(as_given(end, unit)) for end in (self.low, self.high))
            raise InputError(f"{label}: the least, {least}, is above the most, {most}.", key)

    def shown(self, unit: str | None) -> "Range":
        """From `unit` to the one that the user reads."""
        low, high = (None if end is None else as_given(end, unit) for end in (self.low, self.high))
        return Range(low=low, high=high)

    def in_words(self) -> str:
        if self.low is None:
            return f"at most {given(self.high or 0)}"
        if self.high is None:
            return f"at least {given(self.low)}"
        if self.low == self.high:
            return given(self.low)
        return f"{given(self.low)} to {given(self.high)}"


class DesignRequest(Record):
    """
    Attributes
    ----------
    ranges
        By the header of a column, or the key of a `Proportion`.
    categories
        By header, the name to hold a column of text at.
    materials
        By the key of an `Ingredient`, the user's own figures.
    study
        The laboratory that will test the mixes. None is the user's own if the table shows which that is.
    """

    aims: Aims = Aims()
    ranges: dict[str, Range] = {}
    categories: dict[str, str] = {}
    materials: dict[str, Material] = {}
    study: str | None = None
