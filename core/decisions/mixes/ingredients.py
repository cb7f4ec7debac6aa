"""From a table's own columns, be they masses, shares or ratios, to the kilograms in a cubic metre."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.axes import short_names
from core.common.errors import InputError
from core.common.records import Floats
from core.concrete.materials import usual_figures
from core.concrete.meanings import meanings
from core.data.table import TrainingTable


@dataclass(frozen=True)
class Ingredient:
    """Its mass is `factor` × its column × its `base`: "kg" (nothing), "binder", "cement" or "coarse".

    Cement that is whatever the additions leave of the binder has the base "rest" and no column.
    """

    name: str
    meaning: str | None
    column: int | None
    factor: float = 1.0
    base: str = "kg"

    @property
    def group(self) -> str:
        if self.meaning == "total_aggregate":
            return "aggregate"
        return meanings()[self.meaning].group if self.meaning else ""


class Ingredients:
    """`listed` are the ingredients whose masses the columns give. `unweighed` are the columns of any others."""

    def __init__(self, table: TrainingTable) -> None:
        self._inputs = table.inputs
        self.listed: list[Ingredient] = []
        self.unweighed: list[int] = []
        self._list_amounts()
        self._total = self._first("binder", "kg/m3")
        self._ratio = self._first("water_binder_ratio", "") or self._first("water_cement_ratio", "")
        if not (self.having(group="binder") or self._total or self._ratio):
            raise InputError(
                "Mixes cannot be designed from this table: none of its inputs is known to be a cement, an addition or "
                "a w/b ratio. Give the columns their meanings and units on the Data tab, and train again."
            )
        self._list_implied()
        self._list_recycled_share(table.X)

    def having(self, *, meaning: str = "", group: str = "", base: str = "") -> list[int]:
        """Places in `listed`."""
        return [
            place
            for place, each in enumerate(self.listed)
            if meaning in ("", each.meaning) and group in ("", each.group) and base in ("", each.base)
        ]

    def columns(self, places: Sequence[int], base: str = "") -> list[int]:
        picked = (self.listed[place] for place in places)
        return [each.column for each in picked if each.column is not None and base in ("", each.base)]

    @property
    def binder_columns(self) -> list[int]:
        """The columns that grow when the binder content does."""
        return self.columns(self.having(group="binder", base="kg")) + ([self._total[0]] if self._total else [])

    @property
    def needs_binder(self) -> bool:
        """Nothing in the table says how much binder a cubic metre holds."""
        from_water = self._ratio and self.having(meaning="water", base="kg")
        return not (self._total or from_water or self.sums_binder)

    @property
    def sums_binder(self) -> bool:
        """The binder is the sum of masses in the table: it gives the cement's, or has a binder with no cement."""
        if self.having(meaning="cement", base="kg"):
            return True
        return bool(self.having(group="binder", base="kg")) and not (self._total or self._ratio)

    def masses(self, X: Floats, binder_content: float = np.nan) -> Floats:
        """`(rows, listed)` in kg/m³. `binder_content` serves a table that `needs_binder`."""
        masses = np.column_stack(
            [np.zeros(len(X)) if each.column is None else X[:, each.column] * each.factor for each in self.listed]
        )

        def total(**kind: str) -> Floats:
            return masses[:, self.having(**kind)].sum(axis=1)

        with np.errstate(all="ignore"):
            if self.sums_binder:
                weighed = total(group="binder", base="kg") + total(group="binder", base="cement") * total(
                    meaning="cement"
                )
                binder = weighed / (1 - total(group="binder", base="binder"))
            elif self._total:
                binder = X[:, self._total[0]] * self._total[1]
            elif self._ratio and not self.needs_binder:
                binder = total(meaning="water") / (X[:, self._ratio[0]] * self._ratio[1])
            else:
                binder = np.full(len(X), binder_content)
        masses[:, self.having(base="binder")] *= binder[:, None]
        if rest := self.having(base="rest"):
            on_cement = total(group="binder", base="cement")
            masses[:, rest[0]] = (binder - total(group="binder") + on_cement) / (1 + on_cement)
        masses[:, self.having(base="cement")] *= total(meaning="cement")[:, None]
        for recycled in self.having(base="coarse"):
            coarse = self.having(meaning="coarse_aggregate")[0]
            masses[:, recycled] *= masses[:, coarse]
            masses[:, coarse] -= masses[:, recycled]
        return masses

    def notes(self) -> list[str]:
        """What was assumed in reading the columns as masses."""
        notes = []
        if self.having(base="rest"):
            notes.append("Cement is what the additions leave of the binder.")
        if self.having(base="coarse"):
            notes.append("Recycled aggregate is a share, by mass, of the coarse aggregate, whose column includes it.")
        if self.having(group="binder", base="binder") and self.sums_binder:
            notes.append("Additions given as shares are taken as shares of the whole binder.")
        if self.having(group="admixture", base="binder"):
            notes.append("Admixtures given as shares are taken as shares of the binder, by mass.")
        for water in (self.listed[place] for place in self.having(meaning="water") if self._ratio):
            if water.base != "kg" and len(self.having(group="binder")) > 1:
                notes.append(f"Water is “{self._inputs[water.column or 0].header}” times the {water.base}.")
        return notes

    def _first(self, meaning: str, unit: str) -> tuple[int, float] | None:
        found = ((c, spec.factor_to(unit)) for c, spec in enumerate(self._inputs) if spec.meaning == meaning)
        return next(((column, factor) for column, factor in found if factor), None)

    def _list_amounts(self) -> None:
        for column, (spec, name) in enumerate(zip(self._inputs, short_names(list(self._inputs)), strict=True)):
            mass, share, litres = (spec.factor_to(unit) for unit in ("kg/m3", "fraction", "l/m3"))
            if spec.known is None and mass and spec.unit not in ("g/cm3", "lb/ft3"):
                self.listed.append(Ingredient(name, None, column, mass))
            if spec.is_category or not (spec.known and spec.known.is_ingredient):
                continue
            if mass or litres:
                mass = mass or (litres or 0) * usual_figures(spec.meaning)["specific_gravity"]
                self.listed.append(Ingredient(name, spec.meaning, column, mass))
            elif self._first(spec.known.key, "kg/m3"):
                continue
            # A share of aggregate or of fibre is seldom by mass, and its header seldom says of what.
            elif share and spec.group != "aggregate" and spec.meaning != "fibre":
                self.listed.append(Ingredient(name, spec.meaning, column, share, "binder"))
            else:
                self.unweighed.append(column)

    def _list_implied(self) -> None:
        if len(self.having(group="binder")) > 1 and len(shares := self.having(meaning="cement", base="binder")) == 1:
            del self.listed[shares[0]]
        if not self.having(meaning="cement") and not self.sums_binder:
            self.listed.insert(0, Ingredient("Cement", "cement", None, base="rest"))
        if not self.having(meaning="silica_fume") and (ratio := self._first("silica_fume_cement_ratio", "")):
            self.listed.append(Ingredient("Silica fume", "silica_fume", *ratio, "cement"))
        if not self.having(meaning="water") and self._ratio:
            # Beside shares of the binder, a column headed w/c holds w/b.
            of_cement = self._inputs[self._ratio[0]].meaning == "water_cement_ratio"
            base = "cement" if of_cement and self.having(meaning="cement", base="kg") else "binder"
            self.listed.append(Ingredient("Water", "water", *self._ratio, base))
        if not self.having(group="aggregate") and (total := self._first("total_aggregate", "kg/m3")):
            self.listed.append(Ingredient("Aggregate", "total_aggregate", *total))

    def _list_recycled_share(self, X: Floats) -> None:
        """A share of recycled aggregate has a mass if the coarse aggregate's column includes it.

        That shows in the tested mixes: a column of natural aggregate alone would fall as the share rises.
        """
        coarse, share = self.having(meaning="coarse_aggregate"), self._first("recycled_aggregate", "fraction")
        if len(coarse) != 1 or not share or share[0] not in self.unweighed or is_fine(self._inputs[share[0]].header):
            return
        natural = self.listed[coarse[0]]
        shares, masses = X[:, share[0]] * share[1], X[:, natural.column] * natural.factor
        known = np.isfinite(shares + masses)
        shares, masses = shares[known], masses[known]
        if not known.any() or not np.ptp(shares):
            return
        slope, at_none = np.polyfit(shares, masses, 1)
        if slope > -0.3 * at_none:
            self.unweighed.remove(share[0])
            self.listed[coarse[0]] = replace(natural, name=f"{natural.name}, natural")
            self.listed.insert(coarse[0] + 1, Ingredient("Recycled aggregate", "recycled_aggregate", *share, "coarse"))


def is_fine(name: str) -> bool:
    """Whether a recycled aggregate stands in for sand."""
    return any(word in name.casefold() for word in ("fine", "sand", "rfa", "细"))
