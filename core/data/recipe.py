"""What follows from the amounts of a mix: masses from shares, and shares and ratios from masses."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Floats, Ints
from core.concrete.units import factor
from core.data.dataset import Column

_RATIOS = {
    "water_binder_ratio": ("water", "binder"),
    "water_cement_ratio": ("water", "cement"),
    "silica_fume_cement_ratio": ("silica_fume", "cement"),
}


def row_groups(columns: Sequence[Floats]) -> Ints:
    """A code shared by the rows that are equal in every column, gaps included."""
    groups = np.zeros(len(columns[0]), dtype=np.int64)
    for values in columns:
        levels, codes = np.unique(values, return_inverse=True)
        groups = np.unique(groups * len(levels) + codes, return_inverse=True)[1]
    return groups


class Recipe:
    """The amounts in some columns. Masses are in kg/m³, and shares are fractions of the binder. None is unknown."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = [column for column in columns if column.spec.known and not column.spec.is_category]
        self._binders = {column.spec.meaning or "" for column in self._columns if column.spec.group == "binder"}

    def given(self, meaning: str, unit: str) -> Floats | None:
        """What the columns state in units of that kind. Two sizes of one aggregate add up."""
        found = [(c.values, factor(c.spec.unit, unit)) for c in self._columns if c.spec.meaning == meaning]
        parts = [values * by for values, by in found if by]
        return None if not parts else parts[0] if meaning in (*_RATIOS, "binder") else np.sum(parts, axis=0)

    def binder(self) -> Floats | None:
        if (total := self.given("binder", "kg/m3")) is not None:
            return total
        if self.given("cement", "kg/m3") is None:
            return None
        masses = {key: self.given(key, "kg/m3") for key in sorted(self._binders)}
        # Whether "20%" beside a mass of cement is of that mass or of the whole binder, the sheet does not say.
        parts = [mass for mass in masses.values() if mass is not None]
        return (
            np.sum(parts, axis=0)
            if len(parts) == len(masses) and self.given("silica_fume_cement_ratio", "") is None
            else None
        )

    def mass(self, meaning: str) -> Floats | None:
        if meaning == "binder":
            return self.binder()
        if (given := self.given(meaning, "kg/m3")) is not None:
            return given
        for ratio, (top, bottom) in _RATIOS.items():
            stated = self.given(ratio, "") if top == meaning else None
            if stated is not None and (base := self.mass(bottom)) is not None:
                return stated * base
        share, binder = self._stated_share(meaning), self.given("binder", "kg/m3")
        return None if share is None or binder is None else share * binder

    def share(self, meaning: str) -> Floats | None:
        stated = self._stated_share(meaning)
        return stated if stated is not None else _divided(self.given(meaning, "kg/m3"), self.binder())

    def ratio(self, meaning: str) -> Floats | None:
        """A ratio worked out from the masses, whatever its own column says."""
        if meaning not in _RATIOS:
            return None
        top, bottom = _RATIOS[meaning]
        return _divided(self.mass(top), self.mass(bottom))

    def _stated_share(self, meaning: str) -> Floats | None:
        if meaning not in (*self._binders, "cement"):
            return None
        given = self.given(meaning, "fraction")
        if given is not None or meaning != "cement":
            return given
        additions = [self.given(key, "fraction") for key in sorted(self._binders - {"cement"})]
        stated = [share for share in additions if share is not None]
        return 1 - np.sum(stated, axis=0) if stated and len(stated) == len(additions) else None


def _divided(top: Floats | None, bottom: Floats | None) -> Floats | None:
    return None if top is None or bottom is None else top / np.where(bottom > 0, bottom, np.nan)
