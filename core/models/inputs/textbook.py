"""What is known of concrete before any test: the direction and rough size of each effect, and how unsure that is.

Every slope is a change in the natural logarithm of the result. They are starting beliefs, which the tests overrule.
"""

from collections.abc import Iterator
from typing import NamedTuple

from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition, stated
from core.concrete.derived_columns import DerivedColumns
from core.concrete.meanings import TIMES, meanings
from core.concrete.terms import Term


class Effect(NamedTuple):
    """`ln(result)` is believed to rise by `slope` ± `prior_sd` (one standard deviation) for each unit of `term`."""

    term: Term
    slope: float
    prior_sd: float


_STRENGTHS = {"compressive_strength": 1.0, "tensile_strength": 0.67, "flexural_strength": 0.6, "elastic_modulus": 0.35}
"""The power of compressive strength with which each property goes, much as in EN 1992-1-1."""

_PORE_REFINEMENT = {
    "fly_ash": (0.3, -0.6, 0.35),
    "slag": (0.3, -0.9, 0.35),
    "silica_fume": (0.05, -0.9, 0.3),
    "metakaolin": (0.08, -0.8, 0.3),
    "limestone": (0.3, 0.2, 0.35),
    "other_addition": (0.2, -0.5, 0.4),
}
"""The share at which an addition's benefit levels off, then the slope and its deviation on `ln(share + that)`."""

_STRENGTH_OF_SHARE = {
    "fly_ash": (-0.8, 0.35),
    "slag": (-0.2, 0.3),
    "silica_fume": (1.0, 0.7),
    "metakaolin": (0.8, 0.7),
    "limestone": (-1.2, 0.4),
    "other_addition": (-0.3, 0.55),
}
_START = 0.1 / 28
"""Added to time over 28 days, so that a time of zero has a logarithm."""


def effects(composition: Composition, X: Floats, target: ColumnSpec) -> list[Effect]:
    """The known effects that this table has the columns for. There are none for a result of unknown meaning."""
    if target.known and target.known.chloride:
        found = _transport(composition, X)
        power = -1.0 if "resistivity" in target.known.key else 1.0
    elif target.meaning in _STRENGTHS:
        found = _strength(composition, X)
        power = _STRENGTHS[target.meaning]
    else:
        return []
    return [Effect(term, power * slope, abs(power) * prior_sd) for term, slope, prior_sd in found]


def usual_power(target: ColumnSpec) -> float | None:
    """The power of the result on which effects add up and scatter is even, if that is known."""
    if target.known and target.known.chloride:
        return 0.15
    return 0.5 if target.meaning in _STRENGTHS else None


def _transport(composition: Composition, X: Floats) -> Iterator[Effect]:
    """After Life-365: `D ∝ 10^(2.4 w/b) exp(-16.5 SF) (28/t)^m` with `m = 0.2 + 0.8 FA + 0.57 slag`.

    SF, FA and slag are fractions of the binder, and t is in days. The slopes that Life-365 lacks are our assumptions.
    """
    if ratio := _water_binder(composition, X):
        yield Effect(_log(ratio), 1.8, 0.5)
    if composition.binder:
        yield Effect(_log(composition.binder.named("Binder content")), 0.2, 0.35)
    for addition, (knee, slope, prior_sd) in _PORE_REFINEMENT.items():
        if share := _share(composition, addition):
            yield Effect(_log(share).replace(offset=knee), slope, prior_sd)
    if time := _time(composition):
        yield Effect(_log(time), -0.25, 0.1)
        yield from _late_reaction(composition, time, {"fly_ash": -0.8, "slag": -0.5}, 0.3)
    yield from _replacement(composition, "rubber", 320.0, 0.0, 0.9)
    yield from _replacement(composition, "recycled_aggregate", 1000.0, 0.25, 0.2)


def _strength(composition: Composition, X: Floats) -> Iterator[Effect]:
    """Abrams' law, and the fib Model Code's gain with age: `f(t) = f28 exp(s (1 - sqrt(28/t)))`, s about 0.25."""
    if ratio := _water_binder(composition, X):
        yield Effect(_log(ratio), -1.2, 0.3)
    if composition.binder:
        yield Effect(_log(composition.binder.named("Binder content")), 0.0, 0.2)
    for addition, (slope, prior_sd) in _STRENGTH_OF_SHARE.items():
        if share := _share(composition, addition):
            yield Effect(share, slope, prior_sd)
    if time := _time(composition):
        youth = time.replace(name=f"1 / sqrt {time.name}", curve="inverse_sqrt")
        yield Effect(youth, -0.25, 0.08)
        yield Effect(_log(time), 0.04, 0.035)
        yield from _late_reaction(composition, time, {"fly_ash": 0.25, "slag": 0.2}, 0.1)
    yield from _replacement(composition, "rubber", 320.0, -2.2, 0.9)
    yield from _replacement(composition, "recycled_aggregate", 1000.0, -0.15, 0.1)
    if air := stated(composition.columns, "air_content", "%"):
        yield Effect(air.named("Air content"), -0.05, 0.02)


def _log(term: Term) -> Term:
    return term.replace(name=f"log {term.name}", curve="log")


def _water_binder(composition: Composition, X: Floats) -> Term | None:
    """A stated w/b that differs from that of the masses counts the effective water, which is what matters."""
    ratio = stated(composition.columns, "water_binder_ratio", "")
    if ratio is None or ratio.columns <= DerivedColumns.learn(composition, X).repeated:
        ratio = composition.water_binder
    return ratio.named("Water/binder") if ratio else None


def _share(composition: Composition, addition: str) -> Term | None:
    share = composition.share(composition.having(addition))
    if share:
        return share.named(f"{meanings()[addition].label} share")
    return None


def _time(composition: Composition) -> Term | None:
    """Age or exposure over 28 days; with both, their sum, which is the concrete's age when the test ends."""
    times = {meaning: days for meaning in TIMES if (days := stated(composition.columns, meaning, "d"))}
    if not times:
        return None
    relative = Term.total(times.values()) * (1 / 28)
    return relative.replace(name=f"{' + '.join(times)} / 28 d", offset=_START)


def _late_reaction(composition: Composition, time: Term, slopes: dict[str, float], prior_sd: float) -> Iterator[Effect]:
    """Slow additions go on reacting, so their effect grows with the logarithm of time."""
    for addition, slope in slopes.items():
        if share := _share(composition, addition):
            yield Effect(share.replace(name=f"{share.name} × log {time.name}", times=_log(time)), slope, prior_sd)


def _replacement(
    composition: Composition, meaning: str, full: float, slope: float, prior_sd: float
) -> Iterator[Effect]:
    """The fraction of an aggregate that is replaced, where `full` kg/m³ would replace all of it."""
    mass = composition.mass(composition.having(meaning))
    if mass and composition.unit == "kg/m3":
        fraction: Term | None = mass * (1 / full)
    else:
        fraction = stated(composition.columns, meaning, "fraction")
    if fraction:
        yield Effect(fraction.named(f"{meanings()[meaning].label} share"), slope, prior_sd)
