"""What is known of concrete before any test: the direction and rough size of each effect, and how unsure that is.

Every slope is a change in the natural logarithm of the result. They are starting beliefs, which the tests overrule.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.data.columns import ColumnSpec
from core.models.inputs.derived import TIMES, Recipe
from core.models.inputs.terms import Term


class Effect(NamedTuple):
    """`ln(result)` is believed to rise by `slope` ± `doubt` (one standard deviation) for each unit of `term`."""

    term: Term
    slope: float
    doubt: float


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
"""The share at which an addition's benefit starts to level off, then slope and doubt on `ln(share + that)`."""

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


def effects(inputs: Sequence[ColumnSpec], target: ColumnSpec) -> list[Effect]:
    """The known effects that this table has the columns for. There are none for a result of unknown meaning."""
    recipe = Recipe(inputs)
    if target.known and target.known.chloride:
        found, power = _transport(recipe), -1.0 if "resistivity" in target.known.key else 1.0
    elif target.meaning in _STRENGTHS:
        found, power = _strength(recipe), _STRENGTHS[target.meaning]
    else:
        return []
    return [Effect(term, power * slope, abs(power) * doubt) for term, slope, doubt in found]


def usual_power(target: ColumnSpec) -> float | None:
    """The power of the result on which effects add up and scatter is even, if that is known."""
    if target.known and target.known.chloride:
        return 0.15
    return 0.5 if target.meaning in _STRENGTHS else None


def _transport(recipe: Recipe) -> Iterator[Effect]:
    """After Life-365: `D ∝ 10^(2.4 w/b) exp(-16.5 SF) (28/t)^m` with `m = 0.2 + 0.8 FA + 0.57 slag`.

    SF, FA and slag are fractions of the binder, and t is in days. The slopes that Life-365 lacks are our assumptions.
    """
    if ratio := recipe.water_binder:
        yield Effect(_log(ratio), 1.8, 0.5)
    if recipe.binder:
        yield Effect(_log(Term(name="Binder content", numerator=recipe.binder)), 0.2, 0.35)
    for addition, (knee, slope, doubt) in _PORE_REFINEMENT.items():
        if share := recipe.share(addition):
            yield Effect(_log(share).replace(offset=knee), slope, doubt)
    if time := _time(recipe):
        yield Effect(_log(time), -0.25, 0.1)
        yield from _late_reaction(recipe, time, {"fly_ash": -0.8, "slag": -0.5}, 0.3)
    yield from _replacement(recipe, "rubber", 320.0, 0.0, 0.9)
    yield from _replacement(recipe, "recycled_aggregate", 1000.0, 0.25, 0.2)


def _strength(recipe: Recipe) -> Iterator[Effect]:
    """Abrams' law, and the fib Model Code's gain with age: `f(t) = f28 exp(s (1 - sqrt(28/t)))`, s about 0.25."""
    if ratio := recipe.water_binder:
        yield Effect(_log(ratio), -1.2, 0.3)
    if recipe.binder:
        yield Effect(_log(Term(name="Binder content", numerator=recipe.binder)), 0.0, 0.2)
    for addition, (slope, doubt) in _STRENGTH_OF_SHARE.items():
        if share := recipe.share(addition):
            yield Effect(share, slope, doubt)
    if time := _time(recipe):
        youth = time.replace(name=f"1 / sqrt {time.name}", curve="inverse_sqrt")
        yield Effect(youth, -0.25, 0.08)
        yield Effect(_log(time), 0.04, 0.035)
        yield from _late_reaction(recipe, time, {"fly_ash": 0.25, "slag": 0.2}, 0.1)
    yield from _replacement(recipe, "rubber", 320.0, -2.2, 0.9)
    yield from _replacement(recipe, "recycled_aggregate", 1000.0, -0.15, 0.1)
    if air := recipe.amount("air_content", "%"):
        yield Effect(Term(name="Air content", numerator=air), -0.05, 0.02)


def _log(term: Term) -> Term:
    return term.replace(name=f"log {term.name}", curve="log")


def _time(recipe: Recipe) -> Term | None:
    """Age or exposure over 28 days; with both, their sum, which is the concrete's age when the test ends."""
    times = {meaning: days[0] for meaning in TIMES if (days := recipe.amount(meaning, "d"))}
    numerator = tuple((column, factor / 28) for column, factor in times.values())
    return Term(name=f"{' + '.join(times)} / 28 d", numerator=numerator, offset=_START) if times else None


def _late_reaction(recipe: Recipe, time: Term, slopes: dict[str, float], doubt: float) -> Iterator[Effect]:
    """Slow additions go on reacting, so their effect grows with the logarithm of time."""
    for addition, slope in slopes.items():
        if share := recipe.share(addition):
            yield Effect(share.replace(name=f"{share.name} × log {time.name}", times=_log(time)), slope, doubt)


def _replacement(recipe: Recipe, meaning: str, full: float, slope: float, doubt: float) -> Iterator[Effect]:
    """The fraction of an aggregate that is replaced, where `full` kg/m³ would replace all of it."""
    masses = tuple((column, factor / full) for column, factor in recipe.amount(meaning, "kg/m3"))
    if fraction := masses or recipe.amount(meaning, "fraction"):
        yield Effect(Term(name=f"{meaning.replace('_', ' ').capitalize()} share", numerator=fraction), slope, doubt)
