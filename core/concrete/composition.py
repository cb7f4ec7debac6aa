"""What is in a cubic metre of concrete, from whatever a table's columns give: masses, shares, ratios or doses.

This is the only place that does a mix's arithmetic. It gives each answer as a `Term`, so that import, the models, the
range check, Design and the Excel calculator all work out the very same formula.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

import numpy as np

from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.concrete.materials import usual_figures
from core.concrete.meanings import meanings
from core.concrete.terms import Term
from core.concrete.units import kind_of

ONE = Term.constant(1.0)
TOTAL_TOLERANCE = 0.02
"""How far a stated total of binder may be from the sum of its parts, for rounding."""
REPEAT_TOLERANCE = 0.2
"""How far one admixture in two units may seem to differ, for rounding and for its true specific gravity."""
_RATIOS = {
    "water_binder_ratio": ("water", "binder"),
    "water_cement_ratio": ("water", "cement"),
    "silica_fume_cement_ratio": ("silica_fume", "cement"),
}
_DENSITY_UNITS = ("g/cm3", "lb/ft3")
_FINE_WORDS = ("fine", "sand", "rfa", "细")


class Basis(Enum):
    """What an ingredient's amount is measured against."""

    MASS = auto()
    BINDER = auto()
    CEMENT = auto()
    COARSE_AGGREGATE = auto()
    REST_OF_BINDER = auto()


class Assumption(StrEnum):
    """A reading of the columns that they do not settle by themselves."""

    CEMENT_IS_THE_REST = auto()
    RECYCLED_IS_IN_COARSE = auto()
    SHARES_ARE_OF_WHOLE_BINDER = auto()
    DOSES_ARE_OF_BINDER = auto()
    WATER_IS_RATIO_OF_CEMENT = auto()
    WATER_CEMENT_IS_WATER_BINDER = auto()


@dataclass(frozen=True)
class Ingredient:
    """`amount` is its mass if the `basis` is MASS, and else its fraction of that basis.

    Attributes
    ----------
    key
        The header of its column if that column is the ingredient's own, or else its meaning.
    meaning
        None for a mass of something that the program does not know.
    column
        The column that its amount is read from. Cement that is the rest of the binder has none.
    """

    key: str
    meaning: str | None
    column: int | None
    basis: Basis
    amount: Term

    @property
    def group(self) -> str | None:
        if self.meaning == "total_aggregate":
            return "aggregate"
        return meanings()[self.meaning].group if self.meaning else None

    @property
    def is_liquid_admixture(self) -> bool:
        return self.group == "admixture" and self.meaning != "fibre"

    @property
    def is_fine(self) -> bool:
        """Whether a recycled aggregate stands in for sand."""
        return _names_sand(self.key)


def stated(columns: Sequence[ColumnSpec], meaning: str, unit: str) -> Term | None:
    """What the first column with this meaning says, in `unit`. A ratio's unit is ""."""
    for column, spec in enumerate(columns):
        if spec.meaning == meaning and (factor := spec.factor_to(unit)):
            return Term.of_column(column, factor)
    return None


class Composition:
    """The ingredients of a table's mixes, each with the formula of its mass. What the columns cannot give is None.

    Parameters
    ----------
    X
        The table's rows. They settle what the headers leave open.
    binder_content
        In kg/m³, for a table that `needs_binder`.

    Attributes
    ----------
    unit
        That of the masses: "kg/m3", or the cement's own unit in a table of batch weights, where ratios still hold.
    unweighed
        The columns of the ingredients from which no mass follows.
    repeats
        By the header of an admixture that is not counted, that of the column which gives the same one in another unit.
    needs_binder
        Nothing in the table says how much binder a cubic metre holds.
    sums_binder
        The binder follows from its own parts, and not from a total or from the water.
    """

    def __init__(self, columns: Sequence[ColumnSpec], X: Floats, binder_content: float | None = None) -> None:
        self.columns = tuple(columns)
        self.unit = "kg/m3" if binder_content else _mass_unit(columns)
        self.ingredients: list[Ingredient] = []
        self.unweighed: list[int] = []
        self.repeats: dict[str, str] = {}
        self.assumptions: set[Assumption] = set()
        self._total = stated(columns, "binder", self.unit)
        self._list_amounts()
        self._list_implied()
        self._list_recycled_share(X)

        summed = self._summed_binder()
        if summed and self._total and _disagree(summed.evaluate(X), self._total.evaluate(X)):
            summed = None
        self.sums_binder = summed is not None
        self.binder = summed or self._total or self._binder_from_water()
        self.needs_binder = self.binder is None
        if self.needs_binder and binder_content:
            self.binder = Term.constant(binder_content)
        self._drop_repeated_admixtures(X)
        self._note_assumptions()
        self._masses = [self._mass_of(ingredient) for ingredient in self.ingredients]

    def having(self, *kinds: str, basis: Basis | None = None) -> list[int]:
        """The places of the ingredients that have any of these meanings or groups, or of all if none is named."""
        return [
            place
            for place, each in enumerate(self.ingredients)
            if (not kinds or each.meaning in kinds or each.group in kinds) and basis in (None, each.basis)
        ]

    def columns_of(self, places: Iterable[int], basis: Basis | None = None) -> list[int]:
        picked = (self.ingredients[place] for place in places)
        return [each.column for each in picked if each.column is not None and basis in (None, each.basis)]

    @property
    def binder_columns(self) -> list[int]:
        """The columns that grow when the binder content does."""
        totals = list(self._total.columns) if self._total else []
        return self.columns_of(self.having("binder"), Basis.MASS) + totals

    @property
    def source_columns(self) -> set[int]:
        """The columns that the masses are worked out from."""
        sources = set(self.columns_of(self.having()))
        return sources | self.binder.columns if self.binder else sources

    def mass(self, places: Sequence[int]) -> Term | None:
        """Of some ingredients together, in `unit`."""
        return _total([self._masses[place] for place in places])

    def share(self, places: Sequence[int]) -> Term | None:
        """The mass of some ingredients over that of the binder."""
        if all(self.ingredients[place].basis is Basis.MASS for place in places):
            return _divided(self.mass(places), self.binder)
        return _total([self._share_of(self.ingredients[place]) for place in places])

    @property
    def water_binder(self) -> Term | None:
        return self.share(self.having("water")) or self._stated_ratio()

    def ratio(self, top: Sequence[int], bottom: Sequence[int]) -> Term | None:
        """The mass of some ingredients over that of others. It may be known where the masses are not."""
        if list(bottom) == self.having("binder"):
            return self.share(top)
        return _divided(self.mass(top), self.mass(bottom)) or _divided(self.share(top), self.share(bottom))

    def term_for(self, spec: ColumnSpec) -> Term | None:
        """What a column like this would hold, in its own unit: a mass, a share of the binder or a ratio."""
        meaning = spec.meaning or ""
        if meaning in _RATIOS:
            top, bottom = _RATIOS[meaning]
            term = self.ratio(self.having(top), self.having(bottom))
            size = spec.factor_to("")
        elif spec.group in ("binder", "admixture") and meaning != "fibre" and (size := _to_share(spec)):
            term = self.share(self.having(meaning))
        elif meaning == "binder":
            term = self.binder
            size = spec.factor_to(self.unit)
        else:
            term = self.mass(self.having("aggregate" if meaning == "total_aggregate" else meaning))
            size = _to_mass(spec, self.unit)
        return term * (1 / size) if term and size else None

    def masses(self, X: Floats) -> Floats:
        """`(rows, ingredients)` in `unit`, with NaN for a mass that the table does not give."""
        masses = np.full((len(X), len(self.ingredients)), np.nan)
        for place, mass in enumerate(self._masses):
            if mass:
                masses[:, place] = mass.evaluate(X)
        return masses

    @property
    def volume(self) -> Term | None:
        """The litres that the known masses take up, at the usual specific gravities."""
        litres = []
        for ingredient, mass in zip(self.ingredients, self._masses, strict=True):
            if mass and ingredient.meaning and self.unit == "kg/m3":
                litres.append(mass * (1 / usual_figures(ingredient.meaning)["specific_gravity"]))
        return Term.total(litres) if litres else None

    @property
    def lists_whole_mix(self) -> bool:
        """Whether there is a mass for the binder, the water and all the aggregate, so that they should fill 1 m³."""
        has_aggregate = self.having("total_aggregate") or (
            self.having("fine_aggregate") and self.having("coarse_aggregate")
        )
        if not has_aggregate or any(self.columns[column].group == "aggregate" for column in self.unweighed):
            return False
        return self.unit == "kg/m3" and not self.needs_binder and bool(self.having("water"))

    def _amounts(self, kind: str, basis: Basis) -> list[Term]:
        return [self.ingredients[place].amount for place in self.having(kind, basis=basis)]

    def _stated_ratio(self) -> Term | None:
        return stated(self.columns, "water_binder_ratio", "") or stated(self.columns, "water_cement_ratio", "")

    def _list_amounts(self) -> None:
        for column, spec in enumerate(self.columns):
            if spec.is_category:
                continue
            mass = _to_mass(spec, self.unit)
            if spec.known is None:
                if mass and self.unit == "kg/m3" and spec.unit not in _DENSITY_UNITS:
                    self._list_column(column, Basis.MASS, mass)
                continue
            if not spec.known.is_ingredient:
                continue
            share = _to_share(spec)
            if mass:
                self._list_column(column, Basis.MASS, mass)
            elif share and spec.group == "admixture" and spec.meaning != "fibre":
                self._list_column(column, Basis.BINDER, share)
            elif stated(self.columns, spec.known.key, self.unit):
                continue
            # A share of aggregate or of fibre is seldom by mass, and its header seldom says of what.
            elif share and spec.group != "aggregate" and spec.meaning != "fibre":
                self._list_column(column, Basis.BINDER, share)
            else:
                self.unweighed.append(column)

    def _list_column(self, column: int, basis: Basis, factor: float) -> None:
        spec = self.columns[column]
        self.ingredients.append(Ingredient(spec.header, spec.meaning, column, basis, Term.of_column(column, factor)))

    def _list_from(self, meaning: str, amount: Term, basis: Basis) -> None:
        (column,) = amount.columns
        self.ingredients.append(Ingredient(meaning, meaning, column, basis, amount))

    def _list_implied(self) -> None:
        """The ingredients that have no column of their own, but follow from a ratio, a total or the other shares."""
        ratio = self._stated_ratio()
        cement_shares = self.having("cement", basis=Basis.BINDER)
        if len(self.having("binder")) > 1 and len(cement_shares) == 1:
            del self.ingredients[cement_shares[0]]
        has_binder = self._total or ratio or self.having("binder", basis=Basis.BINDER)
        is_cement_free = self.having("binder", basis=Basis.MASS) and not (self._total or ratio)
        if has_binder and not is_cement_free and not self.having("cement"):
            self.ingredients.insert(0, Ingredient("cement", "cement", None, Basis.REST_OF_BINDER, ONE))
        if not self.having("silica_fume") and (dose := stated(self.columns, "silica_fume_cement_ratio", "")):
            self._list_from("silica_fume", dose, Basis.CEMENT)
        if not self.having("water") and ratio:
            is_of_cement = not stated(self.columns, "water_binder_ratio", "") and self._amounts("cement", Basis.MASS)
            self._list_from("water", ratio, Basis.CEMENT if is_of_cement else Basis.BINDER)
        if not self.having("aggregate") and (aggregate := stated(self.columns, "total_aggregate", self.unit)):
            self._list_from("total_aggregate", aggregate, Basis.MASS)

    def _list_recycled_share(self, X: Floats) -> None:
        """A share of recycled aggregate has a mass if the coarse aggregate's column includes it.

        That shows in the rows: a column of natural aggregate alone would fall as the share rises.
        """
        coarse = self.having("coarse_aggregate")
        share = stated(self.columns, "recycled_aggregate", "fraction")
        if len(coarse) != 1 or not share:
            return
        (column,) = share.columns
        if column not in self.unweighed or _names_sand(self.columns[column].header):
            return
        whole = self.ingredients[coarse[0]]
        shares = share.evaluate(X)
        masses = whole.amount.evaluate(X)
        known = np.isfinite(shares + masses)
        if not known.any() or not np.ptp(shares[known]):
            return
        slope, mass_at_none = np.polyfit(shares[known], masses[known], 1)
        if slope > -0.3 * mass_at_none:
            self.unweighed.remove(column)
            recycled = Ingredient("recycled_aggregate", "recycled_aggregate", column, Basis.COARSE_AGGREGATE, share)
            self.ingredients.insert(coarse[0] + 1, recycled)

    def _drop_repeated_admixtures(self, X: Floats) -> None:
        """Two columns of one meaning may be two products, or one in two units. Of the latter, the mass is kept."""
        admixtures = [each for each in self.ingredients if each.is_liquid_admixture]
        kept: list[Ingredient] = []
        for each in sorted(admixtures, key=lambda each: each.basis is not Basis.MASS):
            twin = next((other for other in kept if self._is_repeat(each, other, X)), None)
            if twin is None:
                kept.append(each)
                continue
            self.repeats[each.key] = twin.key
            self.ingredients.remove(each)

    def _is_repeat(self, one: Ingredient, other: Ingredient, X: Floats) -> bool:
        units = {spec.unit for spec in self.columns if spec.header in (one.key, other.key)}
        if one.meaning != other.meaning or len(units) == 1:
            return False
        if _without_unit(one.key) == _without_unit(other.key):
            return True
        # A retarder and a viscosity modifier share this meaning, and may well have like doses.
        if one.meaning == "other_admixture":
            return False
        first = self._mass_of(one)
        second = self._mass_of(other)
        if first is None or second is None:
            return one.basis is not other.basis
        masses = np.array([first.evaluate(X), second.evaluate(X)])
        masses = masses[:, masses.sum(axis=0) > 0]
        if not masses.size:
            return one.basis is not other.basis
        return bool(np.isclose(masses[0], masses[1], rtol=REPEAT_TOLERANCE, atol=0).mean() >= 0.9)

    def _summed_binder(self) -> Term | None:
        """`(masses + cement × shares of cement) / (1 - shares of binder)`."""
        masses = self._amounts("binder", Basis.MASS)
        if not masses or self.having(basis=Basis.REST_OF_BINDER):
            return None
        cement = Term.total(self._amounts("cement", Basis.MASS))
        binder = Term.total([*masses, *(cement * share for share in self._amounts("binder", Basis.CEMENT))])
        if shares := self._amounts("binder", Basis.BINDER):
            return binder / (ONE - Term.total(shares))
        return binder

    def _binder_from_water(self) -> Term | None:
        return _divided(_total(self._amounts("water", Basis.MASS)), self._stated_ratio())

    def _mass_of(self, ingredient: Ingredient) -> Term | None:
        match ingredient.basis:
            case Basis.MASS if ingredient.meaning == "coarse_aggregate":
                recycled = self._amounts("recycled_aggregate", Basis.COARSE_AGGREGATE)
                if recycled:
                    return ingredient.amount * (ONE - recycled[0])
                return ingredient.amount
            case Basis.MASS:
                return ingredient.amount
            case Basis.COARSE_AGGREGATE:
                return ingredient.amount * self._amounts("coarse_aggregate", Basis.MASS)[0]
            case Basis.CEMENT if cement := self._amounts("cement", Basis.MASS):
                return ingredient.amount * Term.total(cement)
        share = self._share_of(ingredient)
        return share * self.binder if share and self.binder else None

    def _share_of(self, ingredient: Ingredient) -> Term | None:
        match ingredient.basis:
            case Basis.BINDER:
                return ingredient.amount
            case Basis.CEMENT:
                cement = self.share(self.having("cement"))
                return ingredient.amount * cement if cement else None
            case Basis.REST_OF_BINDER:
                return self._rest_of_binder()
        return _divided(self._mass_of(ingredient), self.binder)

    def _rest_of_binder(self) -> Term | None:
        """The cement's share: `(1 - the other shares of binder) / (1 + shares of cement)`."""
        rest = ONE
        for place in self.having("binder", basis=Basis.MASS) + self.having("binder", basis=Basis.BINDER):
            share = self._share_of(self.ingredients[place])
            if share is None:
                return None
            rest = rest - share
        if on_cement := self._amounts("binder", Basis.CEMENT):
            return rest / (ONE + Term.total(on_cement))
        return rest

    def _note_assumptions(self) -> None:
        is_blended = len(self.having("binder")) > 1
        from_water_cement = is_blended and not stated(self.columns, "water_binder_ratio", "")
        water_of_binder = self.having("water", basis=Basis.BINDER) or (self.binder and self._is_binder_from_water())
        found = {
            Assumption.CEMENT_IS_THE_REST: self.having(basis=Basis.REST_OF_BINDER),
            Assumption.RECYCLED_IS_IN_COARSE: self.having(basis=Basis.COARSE_AGGREGATE),
            Assumption.SHARES_ARE_OF_WHOLE_BINDER: self.sums_binder and self.having("binder", basis=Basis.BINDER),
            Assumption.DOSES_ARE_OF_BINDER: self.having("admixture", basis=Basis.BINDER),
            Assumption.WATER_IS_RATIO_OF_CEMENT: is_blended and self.having("water", basis=Basis.CEMENT),
            Assumption.WATER_CEMENT_IS_WATER_BINDER: from_water_cement and water_of_binder and self._stated_ratio(),
        }
        self.assumptions = {assumption for assumption, holds in found.items() if holds}

    def _is_binder_from_water(self) -> bool:
        return not (self.sums_binder or self._total or self.needs_binder)


def _without_unit(header: str) -> str:
    return re.sub(r"[(\[][^(\[]*$", "", header).strip().casefold()


def _to_mass(spec: ColumnSpec, unit: str) -> float | None:
    """What turns a column into a mass in `unit`. An ingredient's litres are weighed at its usual specific gravity."""
    if unit == "kg/m3" and spec.known and spec.known.is_ingredient and (litres := spec.factor_to("l/m3")):
        return litres * usual_figures(spec.meaning)["specific_gravity"]
    return spec.factor_to(unit)


def _to_share(spec: ColumnSpec) -> float | None:
    """What turns a share, or a dose such as oz/cwt or ml/100 kg, into a fraction of the binder's mass."""
    if litres_per_kg := spec.factor_to("l/kg"):
        return litres_per_kg * usual_figures(spec.meaning)["specific_gravity"]
    return spec.factor_to("fraction")


def _mass_unit(columns: Sequence[ColumnSpec]) -> str:
    for spec in columns:
        if spec.meaning == "cement" and not spec.is_category and kind_of(spec.unit) in ("batch", None):
            return spec.unit or ""
    return "kg/m3"


def _names_sand(header: str) -> bool:
    return any(word in header.casefold() for word in _FINE_WORDS)


def _total(terms: Sequence[Term | None]) -> Term | None:
    known = [term for term in terms if term]
    return Term.total(known) if known and len(known) == len(terms) else None


def _divided(top: Term | None, bottom: Term | None) -> Term | None:
    return top / bottom if top and bottom else None


def _disagree(summed: Floats, total: Floats) -> bool:
    """Whether a stated total holds more than a stray slip, as when it counts an addition that has no column."""
    both = np.isfinite(summed + total)
    is_off = np.abs(summed - total)[both] > TOTAL_TOLERANCE * total[both]
    return bool(is_off.sum() > 0.1 * both.sum())
