"""The Life-365 method: Fick's law with a coefficient that falls with age and follows the seasons.

    D(t) = D28 (28 days / t)^m exp(U/R (1/293 − 1/T))      constant after 25 years

t is the concrete's age, m the decay exponent, U the activation energy (J/mol) and T each month's temperature (K). D is
the same at every depth, so the law is solved exactly in `τ = ∫ D dt`: each small rise of the surface chloride at time s
adds its own `erfc(x / 2√(τ(t) − τ(s)))`. A coefficient k times as large moves every content √k times as deep, so one
solution serves all samples. The member is exposed on one face, and is thick beside its cover.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from core.common.records import Floats
from core.concrete.diffusion import DAYS_A_YEAR, MM2_A_YEAR, chloride_at
from core.service_life.coefficient import Coefficient, generator
from core.service_life.common_settings import LONGEST_YEARS
from core.service_life.fib import KELVIN, TEST_KELVIN
from core.service_life.life365_settings import Life365Concrete, Life365Structure
from core.service_life.outcome import Outcome, Profile, Swing, cover_for_target, shown_span

GAS_CONSTANT = 8.314
REFERENCE_YEARS = 28 / DAYS_A_YEAR
HYDRATION_YEARS = 25.0
RISES = 48
_MONTH_ENDS = np.arange(12 * LONGEST_YEARS + 1) / 12


def estimated_coefficient(water_binder: float, silica_fume: float) -> float:
    """`D28 = 10^(−12.06 + 2.40 w/cm) exp(−0.165 SF%)` m²/s, in 10⁻¹² m²/s."""
    return float(10 ** (-0.06 + 2.40 * water_binder) * np.exp(-0.165 * silica_fume))


def _aged_years(age: Floats, decay: float) -> Floats:
    """`∫ D / D28 dt` from casting to `age` years, at 20 °C."""
    young = np.minimum(age, HYDRATION_YEARS)
    return (REFERENCE_YEARS / young) ** decay * (young / (1 - decay) + age - young)


def _warmth(celsius: Floats, activation: float) -> Floats:
    return np.exp(activation / GAS_CONSTANT * (1 / TEST_KELVIN - 1 / (celsius + KELVIN)))


def share_measured(concrete: Life365Concrete, decay: float) -> float:
    """Da over D28: a bulk-diffusion test gives the mean of D(t) over its time of immersion."""
    if concrete.test != "bulk":
        return 1.0
    assert concrete.age is not None
    assert concrete.exposure is not None
    ages = np.array([concrete.age, concrete.age + concrete.exposure]) / DAYS_A_YEAR
    return float(np.ptp(_aged_years(ages, decay)) / np.ptp(ages))


@dataclass(frozen=True, eq=False)
class Ingress:
    """One solution of the law. `coefficient` is the concrete's as given, and `warming` adds to every temperature."""

    structure: Life365Structure
    concrete: Life365Concrete
    coefficient: float
    decay: float
    surface: float
    critical: float
    warming: float = 0.0

    @property
    def reference_coefficient(self) -> float:
        tested_at = self.concrete.test_temperature
        if tested_at is None:
            warmth = 1.0
        else:
            warmth = float(_warmth(np.array(tested_at), self.structure.activation))
        return self.coefficient / share_measured(self.concrete, self.decay) / warmth

    @cached_property
    def _progress(self) -> Floats:
        """τ in mm² at the end of each month of exposure."""
        months = np.resize(self.structure.temperatures, len(_MONTH_ENDS) - 1) + self.warming
        warmth = _warmth(months, self.structure.activation)
        aged = np.diff(_aged_years(_MONTH_ENDS + self.structure.exposed_from / DAYS_A_YEAR, self.decay))
        return self.reference_coefficient * MM2_A_YEAR * np.r_[0, np.cumsum(aged * warmth)]

    def _rises(self, years: Floats) -> tuple[Floats, Floats]:
        """For each time, the reach of each equal rise of the surface chloride, and the surface chloride by then."""
        build_up = self.structure.build_up_years
        initial = self.structure.initial
        moments = np.minimum(years, build_up)[:, None] * (np.arange(RISES) + 0.5) / RISES
        now, then = (np.interp(each, _MONTH_ENDS, self._progress) for each in (years[:, None], moments))
        surface = initial + (self.surface - initial) * years / np.maximum(years, build_up)
        return np.sqrt(now - then), surface[:, None]

    def chloride(self, depths: Floats, years: float) -> Floats:
        return chloride_at(depths[:, None], *self._rises(np.array([years])), self.structure.initial).mean(axis=1)

    def front(self, years: Floats) -> Floats:
        """The depth in mm of the critical content at each time; NaN while even the surface has less."""
        reach, surface = self._rises(years)
        shallow = np.zeros(len(years))
        deep = 12 * reach[:, 0]
        for _ in range(20):
            middle = (shallow + deep) / 2
            beyond = chloride_at(middle[:, None], reach, surface, self.structure.initial).mean(axis=1) > self.critical
            shallow = np.where(beyond, middle, shallow)
            deep = np.where(beyond, deep, middle)
        return np.where(surface[:, 0] > self.critical, deep, np.nan)

    def covers(self, stretch: Floats | float, cover_error: Floats | float) -> Floats:
        return np.nan_to_num(self.front(np.array([self.structure.years])) * stretch - cover_error)


def evaluate(structure: Life365Structure, concrete: Life365Concrete, coefficient: Coefficient) -> Outcome:
    ingress = Ingress(
        structure, concrete, coefficient.value, concrete.exponent, structure.surface_maximum, structure.critical
    )
    stretch = np.sqrt(np.maximum(coefficient.samples / coefficient.value, 1e-12))
    cover_error = generator(structure.seed, "cover").normal(0, structure.cover_sd, structure.samples)
    years = np.union1d(np.linspace(0, LONGEST_YEARS**0.5, 400)[1:-1] ** 2, [structure.years, LONGEST_YEARS])
    front = ingress.front(years)
    begun = ~np.isnan(front)

    def starts(depths: Floats) -> Floats:
        if not begun.any():
            return np.full(len(depths), np.inf)
        return np.interp(depths, np.maximum.accumulate(front[begun]), years[begun], right=np.inf)

    def profile(depths: Floats, after: float) -> Profile:
        return Profile(*(ingress.chloride(depths / each, after) for each in (1, *np.quantile(stretch, [0.1, 0.9]))))

    return Outcome(
        structure,
        ingress.reference_coefficient,
        ingress.decay,
        starts=starts(np.sort((structure.cover + cover_error) / stretch)),
        covers=np.sort(ingress.covers(stretch, cover_error)),
        typical_start=float(starts(np.array([structure.cover]))[0]),
        profile=profile,
        swings=partial(_swings, ingress, stretch, cover_error),
    )


def _swings(ingress: Ingress, stretch: Floats, cover_error: Floats) -> tuple[float, list[Swing]]:
    """The two variables that are sampled go to their 10th and 90th percentiles, and the others by a set step."""

    def cover(stretch: Floats | float = stretch, cover_error: Floats | float = cover_error, **changes: float) -> float:
        return cover_for_target(ingress.structure, replace(ingress, **changes).covers(stretch, cover_error))  # type: ignore[arg-type]

    def swing(words: str, unit: str, name: str, ends: Floats, shown: Floats | None = None) -> Swing:
        low, high = ends if shown is None else shown
        return Swing(words, *shown_span(low, high, unit), *(cover(**{name: end}) for end in ends))

    stretches = np.quantile(stretch, [0.1, 0.9])
    quarter = np.array([0.75, 1.25])
    return cover(), [
        swing("Coefficient", "1e-12 m2/s", "stretch", stretches, ingress.coefficient * stretches**2),
        swing("Cover as built", "mm", "cover_error", np.quantile(cover_error, [0.1, 0.9])),
        swing("Decay exponent", "", "decay", np.clip(ingress.decay + np.array([-0.1, 0.1]), 0, 0.9)),
        swing("Surface chloride", "%", "surface", ingress.surface * quarter),
        swing("Critical chloride", "%", "critical", np.maximum(ingress.critical * quarter, ingress.structure.initial)),
        swing("Change of temperature", "degC difference", "warming", np.array([-3.0, 3.0])),
    ]
