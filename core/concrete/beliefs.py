"""What is believed of a test before a laboratory's first result, as `resources/beliefs.toml` gives it."""

import tomllib
from functools import cache
from typing import Any, NamedTuple

from core.concrete.columns import ColumnSpec
from resources import RESOURCES


class Departures(NamedTuple):
    """How real laboratories depart from the slopes. The resource describes each."""

    curve: float
    curve_length: float
    others: float
    casting: float
    test: float
    tidiness: float
    reach: float


class Beliefs(NamedTuple):
    """The test goes as the `power` of its `family`'s. `slopes` are its own means and standard deviations, by term."""

    family: str
    power: float
    slopes: dict[str, tuple[float, float]]
    departures: Departures


class LinkBelief(NamedTuple):
    """A result shares `slope` ± `sd` of another's departure, or `whole` of it if the concrete has changed."""

    slope: float
    sd: float
    whole: float
    narrowing: float
    line: float = 0.0


NO_LINK = LinkBelief(0.0, 0.3, 0.0, 1.0)


@cache
def _resource() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "beliefs.toml").read_text(encoding="utf-8"))


def knees() -> dict[str, float]:
    return dict(_resource()["knees"])


def beliefs_of(test: ColumnSpec) -> Beliefs | None:
    """None for a test of which nothing is known in advance."""
    if test.meaning not in _resource()["tests"]:
        return None
    family, power = _resource()["tests"][test.meaning]
    known = _resource()[family]
    slopes = {key: (power * slope, abs(power) * sd) for key, (slope, sd) in known["slopes"].items()}
    return Beliefs(family, power, slopes, Departures(**known["departures"]))


def earlier_belief() -> LinkBelief:
    """Of a result at an earlier age."""
    return LinkBelief(**_resource()["links"]["earlier"])


def link_belief(predicted: ColumnSpec, measured: ColumnSpec) -> LinkBelief:
    first = beliefs_of(predicted)
    second = beliefs_of(measured)
    if first is None or second is None:
        return NO_LINK
    belief = LinkBelief(**_resource()["links"][first.family][second.family])
    ratio = first.power / second.power
    return belief._replace(slope=ratio * belief.slope, sd=abs(ratio) * belief.sd, whole=ratio * belief.whole)
