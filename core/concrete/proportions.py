"""The ratios, shares and totals that follow from a Composition."""

from collections.abc import Iterator, Sequence
from enum import StrEnum, auto

import numpy as np

from core.common.records import Flags, Floats, Record
from core.concrete.composition import Basis, Composition
from core.concrete.terms import Term


class Quantity(StrEnum):
    WATER_BINDER = auto()
    WATER_CEMENT = auto()
    BINDER = auto()
    CEMENT = auto()
    WATER = auto()
    AGGREGATE = auto()
    SILICA_FUME_CEMENT = auto()
    SHARE_OF_BINDER = auto()
    SHARE_OF_FINE = auto()
    SHARE_OF_COARSE = auto()
    SHARE_OF_AGGREGATE = auto()


class Proportion(Record):
    """`scale` × the mass of the ingredients `top`, over that of `bottom` if there are any. A share is in percent.

    Attributes
    ----------
    ingredient
        For a share, the key of the ingredient whose share it is.
    meanings
        A column with one of these meanings may hold it.
    raising, lowering
        The columns to multiply to raise it, and to lower it.
    """

    quantity: Quantity
    ingredient: str
    top: tuple[int, ...]
    bottom: tuple[int, ...]
    unscaled: Term
    scale: float
    meanings: tuple[str | None, ...]
    raising: tuple[int, ...]
    lowering: tuple[int, ...]

    @property
    def key(self) -> str:
        """What a saved file calls it."""
        return f"{self.quantity}:{self.ingredient}"

    @property
    def term(self) -> Term:
        return self.unscaled * self.scale

    @property
    def is_share(self) -> bool:
        return set(self.top) < set(self.bottom)

    def of(self, X: Floats) -> Floats:
        return self.scale * self.unscaled.evaluate(X)

    def move(self, X: Floats, wanted: Floats, free: Flags | None = None) -> None:
        """Bring it to `wanted` in the rows `X`, in place, by scaling the columns that are `free` to move."""
        raising = [column for column in self.raising if free is None or free[column]]
        lowering = [column for column in self.lowering if free is None or free[column]]
        now = self.of(np.nan_to_num(X))
        with np.errstate(all="ignore"):
            growth = wanted / now
            # A share rises at the expense of the rest, so that the whole stays as it was.
            if self.is_share:
                shrinkage = (self.scale - wanted) / (self.scale - now)
            else:
                shrinkage = 1 / growth
        X[:, raising] *= np.where(np.isfinite(growth), growth, 1)[:, None]
        if self.is_share or not raising:
            X[:, lowering] *= np.where(np.isfinite(shrinkage), shrinkage, 1)[:, None]


def proportion(
    composition: Composition,
    quantity: Quantity,
    top: Sequence[int],
    bottom: Sequence[int] | None = None,
    meanings: Sequence[str | None] = (),
) -> Proportion | None:
    """With no `bottom` it is a mass. None if the table lacks its ingredients."""
    if not top or bottom == [] or top == bottom:
        return None
    if quantity is Quantity.BINDER:
        unscaled = composition.binder
    elif bottom is None:
        unscaled = composition.mass(top)
    else:
        unscaled = composition.ratio(top, bottom)
    if unscaled is None:
        return None
    bottom = bottom or []
    raising = composition.columns_of(top, Basis.MASS) or composition.columns_of(top)
    lowering = composition.columns_of([place for place in bottom if place not in top], Basis.MASS)
    if quantity is Quantity.BINDER:
        raising = composition.binder_columns
    elif top == composition.having("cement") and not raising:
        lowering = composition.columns_of(composition.having("binder"))
    is_share = quantity.startswith("share")
    return Proportion(
        quantity=quantity,
        ingredient=composition.ingredients[top[0]].key if is_share else "",
        top=tuple(top),
        bottom=tuple(bottom),
        unscaled=unscaled,
        scale=100.0 if is_share else 1.0,
        meanings=tuple(meanings),
        raising=tuple(raising),
        lowering=tuple(lowering),
    )


def proportions_of(composition: Composition) -> list[Proportion]:
    binder = composition.having("binder")
    cement = composition.having("cement")
    water = composition.having("water")
    silica_fume = composition.having("silica_fume")
    # A column headed w/c often holds w/b, so either may be in either.
    water_ratios = ("water_binder_ratio", "water_cement_ratio")
    found = [
        proportion(composition, Quantity.WATER_BINDER, water, binder, water_ratios),
        proportion(composition, Quantity.WATER_CEMENT, water, cement, water_ratios),
        proportion(composition, Quantity.BINDER, binder, meanings=["binder"]),
        proportion(composition, Quantity.CEMENT, cement),
        proportion(composition, Quantity.WATER, water),
        proportion(composition, Quantity.AGGREGATE, composition.having("aggregate"), meanings=["total_aggregate"]),
        proportion(composition, Quantity.SILICA_FUME_CEMENT, silica_fume, cement, ["silica_fume_cement_ratio"]),
        *_shares(composition),
    ]
    return [each for each in found if each]


def _shares(composition: Composition) -> Iterator[Proportion | None]:
    """Those that no ingredient is given in already."""
    binder = composition.having("binder")
    aggregate = composition.having("aggregate")
    for place, each in enumerate(composition.ingredients):
        if each.basis is Basis.REST_OF_BINDER:
            yield proportion(composition, Quantity.SHARE_OF_BINDER, [place], binder, ["cement"])
        if each.basis is not Basis.MASS or each.meaning in ("cement", "fibre"):
            continue
        if each.group in ("binder", "admixture"):
            yield proportion(composition, Quantity.SHARE_OF_BINDER, [place], binder, [each.meaning])
        elif each.meaning == "recycled_aggregate":
            if each.is_fine:
                quantity = Quantity.SHARE_OF_FINE
            else:
                quantity = Quantity.SHARE_OF_COARSE
            natural = composition.having("fine_aggregate" if each.is_fine else "coarse_aggregate")
            yield proportion(composition, quantity, [place], [place, *natural], [each.meaning])
        elif each.meaning == "fine_aggregate":
            yield proportion(composition, Quantity.SHARE_OF_AGGREGATE, [place], aggregate, [each.meaning, "sand_ratio"])
        elif each.meaning == "rubber":
            yield proportion(composition, Quantity.SHARE_OF_AGGREGATE, [place], aggregate, [each.meaning])
