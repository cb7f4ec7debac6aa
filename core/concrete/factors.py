"""A mix as the things that a designer can choose one by one, and the way back to a mix at constant yield.

A table's columns cannot be varied one at a time: more cement with all else as it was no longer fits a cubic metre. The
factors can. They are the binder content, w/b, each addition's and admixture's share of the binder, each aggregate's
share of all aggregate, and whatever other columns the table has. The cement is the rest of the binder, and the
aggregate fills what the paste leaves.
"""

import numpy as np

from core.common.records import Flags, Floats
from core.concrete.composition import Basis, Composition
from core.concrete.derived_columns import DerivedColumns
from core.concrete.materials import usual_figures
from core.concrete.proportions import Quantity

_STAND_IN_BINDER = 400.0
"""In kg/m³, for a table of shares. It cancels out."""
_WATER_RATIOS = ("water_binder_ratio", "water_cement_ratio")


class Factors:
    """Those of a table's mixes. `X` are its rows, and `gravity` its ingredients' specific gravities if not the usual.

    Attributes
    ----------
    keys
        For each factor, the key of a `Proportion`, or the header of a column. A share is in percent.
    columns
        By the place of a factor that is simply a column, that column.
    varied
        The places of the factors that differ between the table's rows.
    """

    def __init__(self, composition: Composition, X: Floats, gravity: Floats | None = None) -> None:
        self._derived = DerivedColumns.learn(composition, X)
        self._has_binder_content = not composition.needs_binder
        if composition.needs_binder and composition.unit == "kg/m3":
            composition = Composition(composition.columns, X, _STAND_IN_BINDER)
        self._composition = composition
        self._is_concrete = bool(composition.having("binder")) and composition.unit == "kg/m3"
        self._main_binder = -1
        self._main_aggregate = -1
        self._additions: list[int] = []
        self._on_binder: list[int] = []
        self._aggregates: list[int] = []
        self.keys: list[str] = []
        if self._is_concrete:
            self._list_proportions(X)
            if gravity is not None:
                self._gravity = gravity

        taken = set(self._derived.tied)
        if self._is_concrete:
            assert composition.binder is not None
            moved = [*composition.having("binder"), *self._on_binder, *self._aggregates]
            taken |= {*composition.columns_of(moved), *composition.binder.columns}
        plain = [column for column in range(X.shape[1]) if column not in taken]
        self.columns = dict(enumerate(plain, len(self.keys)))
        self.keys += [composition.columns[column].header for column in plain]
        self.varied = [place for place, values in enumerate(self.values(X).T) if _varies(values)]

    def _list_proportions(self, X: Floats) -> None:
        composition = self._composition
        ingredients = composition.ingredients
        masses = np.nan_to_num(composition.masses(X))
        binders = composition.having("binder")
        self._main_binder = max(composition.having("cement") or binders, key=lambda place: masses[:, place].sum())
        self._additions = [place for place in binders if place != self._main_binder]
        shares = masses[:, self._additions].sum(axis=1) / np.maximum(masses[:, binders].sum(axis=1), 1e-9)
        self._most_additions = float(shares.max(initial=0))
        admixtures = [place for place in composition.having("admixture") if ingredients[place].meaning != "fibre"]
        self._on_binder = [*self._additions, *admixtures, *composition.having("water")[:1]]
        self._gravity = np.array([usual_figures(each.meaning)["specific_gravity"] for each in ingredients])

        if self._has_binder_content:
            self.keys.append(f"{Quantity.BINDER}:")
        for place in self._on_binder:
            if ingredients[place].group == "water":
                self.keys.append(f"{Quantity.WATER_BINDER}:")
            else:
                self.keys.append(f"{Quantity.SHARE_OF_BINDER}:{ingredients[place].key}")
        if composition.lists_whole_mix and self._has_binder_content:
            self._aggregates = composition.having("aggregate")
            candidates = composition.having("coarse_aggregate") or self._aggregates
            self._main_aggregate = max(candidates, key=lambda place: masses[:, place].sum())
            self.keys += [f"{Quantity.SHARE_OF_AGGREGATE}:{ingredients[place].key}" for place in self._other_aggregates]

    @property
    def _other_aggregates(self) -> list[int]:
        return [place for place in self._aggregates if place != self._main_aggregate]

    @property
    def _scales(self) -> Floats:
        """From a fraction of the binder to a factor: w/b is a ratio, and the others are in percent."""
        is_water = [self._composition.ingredients[place].group == "water" for place in self._on_binder]
        return np.where(is_water, 1.0, 100.0)

    def values(self, X: Floats) -> Floats:
        """`(rows, factors)`, with NaN where a row does not give one."""
        parts = []
        if self._is_concrete:
            masses = self._composition.masses(X)
            binder = masses[:, self._composition.having("binder")].sum(axis=1, keepdims=True)
            aggregate = masses[:, self._aggregates].sum(axis=1, keepdims=True)
            if self._has_binder_content:
                parts.append(binder)
            with np.errstate(all="ignore"):
                parts.append(self._scales * masses[:, self._on_binder] / binder)
                parts.append(100 * masses[:, self._other_aggregates] / aggregate)
        values = np.hstack([*parts, X[:, list(self.columns.values())]])
        return np.where(np.isfinite(values), values, np.nan)

    def mixes(self, X: Floats, values: Floats, held: int | None = None, *, as_tested: bool = True) -> Floats:
        """The rows `X` with these values of the factors, each taking up the volume that it did. NaN changes nothing.

        Where the additions come to more than the whole binder, or `as_tested` to more than any tested mix had, they
        all give way, except the factor that is `held`.
        """
        values = np.where(np.isnan(values), self.values(X), values)
        changed = X.copy()
        changed[:, list(self.columns.values())] = values[:, list(self.columns)]
        if self._is_concrete:
            self._write(changed, self._masses(X, values, held, self._most_additions if as_tested else 1.0))
            # A gap in a recipe stays a gap, and leaves the masses that depend on it as they were.
            changed = np.where(np.isnan(changed), X, changed)
        return self._derived.settle(changed)

    def _masses(self, X: Floats, values: Floats, held: int | None, most_additions: float) -> Floats:
        before = self._composition.masses(X)
        masses = before.copy()
        is_held = np.arange(values.shape[1]) == held
        first = int(self._has_binder_content)
        on_binder = slice(first, first + len(self._on_binder))
        additions = slice(0, len(self._additions))
        binder = values[:, 0] if self._has_binder_content else np.full(len(X), _STAND_IN_BINDER)

        shares = values[:, on_binder] / self._scales
        shares[:, additions] = _within(shares[:, additions], most_additions, is_held[on_binder][additions])
        masses[:, self._on_binder] = shares * binder[:, None]
        masses[:, self._main_binder] = binder * (1 - shares[:, additions].sum(axis=1))
        if not self._aggregates:
            return masses

        of_aggregate = slice(on_binder.stop, on_binder.stop + len(self._other_aggregates))
        blend = np.zeros_like(masses)
        blend[:, self._other_aggregates] = _within(values[:, of_aggregate] / 100, 1.0, is_held[of_aggregate])
        blend[:, self._main_aggregate] = 1 - blend.sum(axis=1)
        masses[:, self._aggregates] = 0
        litres_left = (np.nan_to_num(before) - np.nan_to_num(masses)) @ (1 / self._gravity)
        aggregate = np.maximum(litres_left, 0) / (blend @ (1 / self._gravity))
        aggregate[np.isnan(before[:, self._aggregates]).any(axis=1)] = np.nan
        masses[:, self._aggregates] = (blend * aggregate[:, None])[:, self._aggregates]
        return masses

    def _write(self, X: Floats, masses: Floats) -> None:
        """Put the masses into the table's own columns, in place."""
        composition = self._composition
        assert composition.binder is not None

        def total(*kinds: str) -> Floats:
            return masses[:, composition.having(*kinds)].sum(axis=1)

        coarse = total("coarse_aggregate") + masses[:, composition.having(basis=Basis.COARSE_AGGREGATE)].sum(axis=1)
        bases = {
            Basis.MASS: np.ones(len(X)),
            Basis.BINDER: total("binder"),
            Basis.CEMENT: total("cement"),
            Basis.COARSE_AGGREGATE: coarse,
        }
        ones = np.ones((1, X.shape[1]))
        for place in {*composition.having("binder"), *self._on_binder, *self._aggregates}:
            ingredient = composition.ingredients[place]
            if ingredient.column is None:
                continue
            mass = masses[:, place]
            if ingredient.meaning == "coarse_aggregate" and composition.having(basis=Basis.COARSE_AGGREGATE):
                mass = coarse
            with np.errstate(all="ignore"):
                amount = mass / bases[ingredient.basis] / ingredient.amount.evaluate(ones)
            X[:, ingredient.column] = np.where(np.isfinite(amount), np.maximum(amount, 0), np.nan)
        for column in composition.binder.columns - set(composition.columns_of(composition.having())):
            spec = composition.columns[column]
            if spec.meaning in _WATER_RATIOS:
                X[:, column] = total("water") / total("binder") / (spec.factor_to("") or 1)
            else:
                X[:, column] = total("binder") / (spec.factor_to("kg/m3") or 1)


def _within(shares: Floats, most: float, is_held: Flags) -> Floats:
    """The shares, with those that are not held shrunk wherever they all come to more than `most`."""
    room = np.maximum(most - shares[:, is_held].sum(axis=1), 0)
    free = shares[:, ~is_held].sum(axis=1)
    shrinkage = np.where(free > room, room / np.maximum(free, 1e-12), 1)
    return np.where(is_held, shares, shares * shrinkage[:, None])


def _varies(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return bool(known.size) and bool(np.ptp(known) > 1e-9 * np.abs(known).max())
