"""The class of a test result, on the scale for its kind of test."""

import tomllib
from dataclasses import dataclass
from functools import cache

import numpy as np

from core.common.records import Floats
from core.concrete.units import factor
from resources import RESOURCES

RULE = "A value exactly on a limit takes the worse class, except that the worst class begins only beyond its limit."


def higher_is_better(meaning: str | None) -> bool:
    return meaning is not None and ("strength" in meaning or "resistivity" in meaning)


@dataclass(frozen=True, eq=False)
class Scale:
    """`names` run from the lowest value to the highest, and `limits` lie between them."""

    title: str
    quality: str
    limits: Floats
    names: tuple[str, ...]
    belongs_above: tuple[bool, ...]

    def classify(self, values: Floats) -> list[str]:
        """Each value's class, or "" for an unknown one."""
        on_limit = np.isclose(values[:, None], self.limits, rtol=1e-9, atol=0)
        places = np.where(on_limit, self.belongs_above, values[:, None] > self.limits).sum(axis=1)
        return np.where(np.isnan(values), "", np.array(self.names)[places]).tolist()


@cache
def scale_for(meaning: str | None, unit: str | None) -> Scale | None:
    """The scale with its limits in `unit`. None if this kind of test has no scale, or the unit is not known."""
    entry = tomllib.loads((RESOURCES / "classes.toml").read_text(encoding="utf-8")).get(meaning or "")
    if not entry or not (size := factor(entry["unit"], unit)):
        return None
    above = tuple((limit in entry["better_at"]) == higher_is_better(meaning) for limit in entry["limits"])
    return Scale(entry["title"], entry["quality"], np.array(entry["limits"]) * size, tuple(entry["names"]), above)
