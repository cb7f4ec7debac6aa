"""What is known of concrete before any test: the direction and rough size of each effect, and how unsure that is.

Every slope is a change in the natural logarithm of the result. They are starting beliefs, which the tests overrule.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.common.records import Floats, Ints
from core.concrete.beliefs import beliefs_of, knees
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition, stated
from core.concrete.derived_columns import DerivedColumns
from core.concrete.meanings import TIMES, meanings
from core.concrete.terms import Term


class Effect(NamedTuple):
    """`ln(result)` is believed to rise by `slope` ± `prior_sd` (one standard deviation) for each unit of `term`."""

    key: str
    term: Term
    slope: float
    prior_sd: float


Terms = Iterator[tuple[str, Term]]
"""Each with the key of its slope."""
_START = 0.1 / 28
"""Added to time over 28 days, so that a time of zero has a logarithm."""
_FULL_REPLACEMENT = {"rubber": 320.0, "recycled_aggregate": 1000.0}
"""The kg/m³ that would replace all of the sand, and all of the coarse aggregate."""


def effects(composition: Composition, X: Floats, target: ColumnSpec) -> list[Effect]:
    """The known effects that this table has the columns for. There are none for a result of unknown meaning."""
    beliefs = beliefs_of(target)
    if beliefs is None:
        return []
    terms = _strength(composition) if beliefs.family == "strength" else _transport(composition)
    return [Effect(key, term, *beliefs.slopes[key]) for key, term in (*_paste(composition, X), *terms)]


def can_start(composition: Composition, X: Floats, y: Floats, study: Ints, target: ColumnSpec) -> bool:
    """Whether these are one laboratory's results of a test that has slopes, with a recipe to apply them to."""
    if y.min() <= 0 or len(np.unique(study[study >= 0])) > 1:
        return False
    of_recipe = [each.term for each in effects(composition, X, target) if each.key not in ("time", "youth")]
    return any(np.isfinite(term.evaluate(X)).any() for term in of_recipe)


def usual_power(target: ColumnSpec) -> float | None:
    """The power of the result on which effects add up and scatter is even, if that is known."""
    beliefs = beliefs_of(target)
    if beliefs is None:
        return None
    return 0.5 if beliefs.family == "strength" else 0.15


def _paste(composition: Composition, X: Floats) -> Terms:
    if ratio := _water_binder(composition, X):
        yield "water_binder", _log(ratio)
    if composition.binder:
        yield "binder", _log(composition.binder.named("Binder content"))


def _transport(composition: Composition) -> Terms:
    """In the form of Life-365: `D ∝ 10^(2.4 w/b) exp(-16.5 SF) (28/t)^m` with `m = 0.2 + 0.8 FA + 0.57 slag`.

    SF, FA and slag are fractions of the binder, and t is in days.
    """
    for addition, knee in knees().items():
        if share := _share(composition, addition):
            yield addition, _log(share).replace(offset=knee)
    if time := _time(composition):
        yield "time", _log(time)
        yield from _late_reaction(composition, time)
    yield from _replacements(composition)


def _strength(composition: Composition) -> Terms:
    """Abrams' law, and the fib Model Code's gain with age: `f(t) = f28 exp(s (1 - sqrt(28/t)))`, s about 0.25."""
    for addition in knees():
        if share := _share(composition, addition):
            yield addition, share
    if time := _time(composition):
        yield "youth", time.replace(name=f"1 / sqrt {time.name}", curve="inverse_sqrt")
        yield "time", _log(time)
        yield from _late_reaction(composition, time)
    yield from _replacements(composition)
    if air := stated(composition.columns, "air_content", "%"):
        yield "air", air.named("Air content")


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


def _late_reaction(composition: Composition, time: Term) -> Terms:
    """Slow additions go on reacting, so their effect grows with the logarithm of time."""
    for addition in ("fly_ash", "slag"):
        if share := _share(composition, addition):
            yield f"{addition}_late", share.replace(name=f"{share.name} × log {time.name}", times=_log(time))


def _replacements(composition: Composition) -> Terms:
    """The fraction of an aggregate that is replaced."""
    for meaning, full in _FULL_REPLACEMENT.items():
        mass = composition.mass(composition.having(meaning))
        if mass and composition.unit == "kg/m3":
            fraction: Term | None = mass * (1 / full)
        else:
            fraction = stated(composition.columns, meaning, "fraction")
        if fraction:
            yield meaning, fraction.named(f"{meanings()[meaning].label} share")
