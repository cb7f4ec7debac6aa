"""The chloride model of fib Bulletin 34, by sampling.

    C(x, t) = C0 + (Cs − C0) erfc((x − Δx) / 2√(Dapp t))   for x > Δx, else Cs
    Dapp    = D_RCM exp(be (1/293 − 1/T)) (t0 / t)^a

x is the depth and Δx the convection depth (mm); t the time and t0 the age at test (years); C0 and Cs the initial and
surface chloride (% of binder); D_RCM the migration coefficient; T the temperature (K); be a constant (K); a the ageing
exponent. Corrosion starts when C reaches the critical content at the cover. The equation is solved exactly for each
sample's time and cover, so nothing is stepped or searched.
"""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
from scipy.special import erfcinv

from core.common.records import Floats
from core.concrete.diffusion import DAYS_A_YEAR, MM2_A_YEAR, chloride_at
from core.service_life.coefficient import Coefficient, generator
from core.service_life.fib_settings import DEEPEST_CONVECTION, FibConcrete, FibStructure
from core.service_life.outcome import Outcome, Profile, Swing, cover_for_target, shown_span

KELVIN = 273.15
TEST_KELVIN = 293.0
SAMPLES_FOR_BANDS = 4000
SAMPLES_FOR_SWINGS = 25_000
VARIABLES = {
    "ageing": ("Ageing exponent", ""),
    "coefficient": ("Coefficient", "1e-12 m2/s"),
    "surface": ("Surface chloride", "%"),
    "critical": ("Critical chloride", "%"),
    "temperature": ("Temperature", "degC"),
    "activation": ("Temperature constant", "K"),
    "convection": ("Convection depth", "mm"),
    "cover_error": ("Cover as built", "mm"),
}


@dataclass(frozen=True, eq=False)
class Draws:
    """Each variable's samples, or one value for all. `cover_error` is the cover as built less the nominal cover."""

    ageing: Floats
    coefficient: Floats
    surface: Floats
    critical: Floats
    temperature: Floats
    activation: Floats
    convection: Floats
    cover_error: Floats
    initial: float
    test_years: float

    def first(self, count: int) -> "Draws":
        return replace(self, **{name: getattr(self, name)[:count] for name in VARIABLES})

    def apparent_coefficient(self, years: float) -> Floats:
        """Dapp in mm² a year."""
        warmth = np.exp(self.activation * (1 / TEST_KELVIN - 1 / (self.temperature + KELVIN)))
        return self.coefficient * MM2_A_YEAR * warmth * (self.test_years / years) ** self.ageing

    def chloride(self, depth: Floats | float, years: float) -> Floats:
        reach = np.sqrt(self.apparent_coefficient(years) * years)
        return chloride_at(np.maximum(depth - self.convection, 0), reach, self.surface, self.initial)

    def first_year_front(self) -> Floats:
        """How far beyond Δx the critical content lies after a year. It moves on as `t^((1−a)/2)`.

        Infinite where the concrete is cast with that content, and NaN where even the surface never has it.
        """
        with np.errstate(all="ignore"):
            share = (self.critical - self.initial) / (self.surface - self.initial)
            front = 2 * erfcinv(np.where(self.surface > self.critical, share, np.nan))
            return np.where(self.critical <= self.initial, np.inf, front * np.sqrt(self.apparent_coefficient(1)))

    def covers(self, front: Floats, years: float) -> Floats:
        needed = self.convection + front * years ** ((1 - self.ageing) / 2) - self.cover_error
        return np.where(np.isnan(needed), 0, needed)

    def starts(self, front: Floats, cover: float) -> Floats:
        with np.errstate(all="ignore"):
            years = (np.maximum(cover + self.cover_error - self.convection, 0) / front) ** (2 / (1 - self.ageing))
        return np.where(np.isnan(years), np.inf, years)


def at_means(structure: FibStructure, concrete: FibConcrete, coefficient: float) -> Draws:
    means = (concrete.exponent[0], coefficient, structure.surface, structure.critical, structure.temperature)
    arrays = np.array([*means, structure.activation, structure.convection_depth, 0.0])[:, None]
    return Draws(
        **dict(zip(VARIABLES, arrays, strict=True)), initial=structure.initial, test_years=concrete.age / DAYS_A_YEAR
    )


@lru_cache(maxsize=8)
def _beta(seed: int, count: int, variable: str, mean: float, sd: float, low: float, high: float) -> Floats:
    """Kept, since these draws are the slow ones and most edits leave them as they are."""
    if sd < 1e-6 or not mean:
        return np.full(count, float(mean))
    share = (mean - low) / (high - low)
    weight = (mean - low) * (high - mean) / sd**2 - 1
    return low + (high - low) * generator(seed, variable).beta(share * weight, (1 - share) * weight, count)


def _draw(site: FibStructure, concrete: FibConcrete, coefficient: Coefficient) -> Draws:
    def normal(variable: str, mean: float, sd: float) -> Floats:
        return generator(site.seed, variable).normal(mean, sd, site.samples)

    beta = partial(_beta, site.seed, site.samples)
    log_variance = np.log1p((site.surface_spread / site.surface) ** 2)
    return Draws(
        ageing=beta("ageing", *concrete.exponent, 0, 1),
        coefficient=coefficient.samples,
        surface=site.surface * np.exp(normal("surface", -log_variance / 2, np.sqrt(log_variance))),
        critical=beta("critical", site.critical, site.critical_sd, site.critical_low, site.critical_high),
        temperature=normal("temperature", site.temperature, site.temperature_sd),
        activation=normal("activation", site.activation, site.activation_sd),
        convection=beta("convection", site.convection_depth, site.convection_sd, 0, DEEPEST_CONVECTION),
        cover_error=normal("cover", 0, site.cover_sd),
        initial=site.initial,
        test_years=concrete.age / DAYS_A_YEAR,
    )


def evaluate(structure: FibStructure, concrete: FibConcrete, coefficient: Coefficient) -> Outcome:
    draws = _draw(structure, concrete, coefficient)
    means = at_means(structure, concrete, coefficient.value)
    front = draws.first_year_front()
    return Outcome(
        structure,
        coefficient.value,
        concrete.exponent[0],
        starts=np.sort(draws.starts(front, structure.cover)),
        covers=np.sort(draws.covers(front, structure.years)),
        typical_start=float(means.starts(means.first_year_front(), structure.cover)[0]),
        profile=partial(_profile, means, draws.first(SAMPLES_FOR_BANDS)),
        swings=partial(_swings, structure, draws.first(SAMPLES_FOR_SWINGS)),
    )


def _profile(means: Draws, draws: Draws, depths: Floats, years: float) -> Profile:
    lower, upper = np.quantile(draws.chloride(depths[:, None], years), [0.1, 0.9], axis=1)
    return Profile(means.chloride(depths, years), lower, upper)


def _swings(structure: FibStructure, draws: Draws) -> tuple[float, list[Swing]]:
    """Each variable is held at its 10th, then its 90th, percentile, while the others go on varying."""

    def cover(changed: Draws) -> float:
        return cover_for_target(structure, changed.covers(changed.first_year_front(), structure.years))

    swings = []
    for name, (words, unit) in VARIABLES.items():
        low, high = np.quantile(getattr(draws, name), [0.1, 0.9])
        if low < high:
            at_low, at_high = (cover(replace(draws, **{name: np.array([value])})) for value in (low, high))  # type: ignore[arg-type]
            swings.append(Swing(words, *shown_span(low, high, unit), at_low, at_high))
    return cover(draws), swings
