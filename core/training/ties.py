"""The sums and ratios that tie a mix's masses together."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from core.common.records import Floats, Record
from core.concrete.units import pretty
from core.data.columns import ColumnSpec
from core.models.inputs.derived import Recipe
from core.models.inputs.terms import Sum, Term


def _whole_binder(recipe: Recipe) -> Sum:
    """Nothing, if an addition is given as a share and the table has no total."""
    listed = sum(spec.group == "binder" for spec in recipe.inputs)
    return recipe.binder if recipe.binder != recipe.parts or len(recipe.parts) == listed else ()


def recipe_terms(inputs: Sequence[ColumnSpec]) -> list[Term]:
    """Binder content and w/b, where the masses give them."""
    recipe = Recipe(inputs)
    binder, water = _whole_binder(recipe), recipe.mass("water")
    name = f"Binder content ({pretty(recipe.mass_unit)})" if recipe.mass_unit else "Binder content"
    terms = [Term(name=name, numerator=binder)] if len(binder) > 1 else []
    return terms + ([Term(name="Water/binder", numerator=water, denominator=binder)] if binder and water else [])


class Ties(Record):
    """Keeps a table's ratio and total columns in step with its masses.

    A column is tied to a formula only if the tested rows bear that out, since a column headed w/c often holds w/b.
    """

    tied: dict[int, Term]

    @classmethod
    def learn(cls, inputs: Sequence[ColumnSpec], tested: Floats) -> Self:
        recipe = Recipe(inputs)
        binder, cement, water = _whole_binder(recipe), recipe.mass("cement"), recipe.mass("water")
        ratios = [Term(name="", numerator=water, denominator=d) for d in (binder, cement) if d and water]
        formulas = {
            "water_binder_ratio": ratios,
            "water_cement_ratio": ratios[::-1],
            "binder": [Term(name="", numerator=binder)] if cement and cement[0] in binder else [],
        }
        tied = {}
        for column, spec in enumerate(inputs):
            agreement = [
                (np.isclose(term.evaluate(tested), tested[:, column], rtol=0.04).mean(), term)
                for term in formulas.get(spec.meaning or "", [])
            ]
            share, term = max(agreement, key=lambda pair: pair[0], default=(0, None))
            if term and share >= 0.7:
                tied[column] = term
        return cls(tied=tied)

    def settle(self, X: Floats, changed: int | None = None) -> Floats:
        """The rows with every tied column made to agree. Changing a ratio moves the water; a total, each binder."""
        X = X.copy()
        if changed is not None and (term := self.tied.get(changed)):
            with np.errstate(all="ignore"):
                growth = X[:, changed] / term.evaluate(X)
            for column, _ in term.numerator:
                X[:, column] *= np.where(np.isfinite(growth), growth, 1)
        for column, term in self.tied.items():
            if column != changed:
                value = term.evaluate(X)
                X[:, column] = np.where(np.isnan(value), X[:, column], value)
        return X
