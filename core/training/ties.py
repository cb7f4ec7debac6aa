"""The sums and ratios that tie a mix's masses together."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Floats
from core.data.columns import ColumnSpec
from core.models.inputs.terms import Sum, Term


def masses(inputs: Sequence[ColumnSpec], *, group: str = "", meaning: str = "") -> Sum:
    """The columns of a group or a meaning that are masses, each with its factor to kg/m³."""
    picked = ((c, spec) for c, spec in enumerate(inputs) if spec.group == group or spec.meaning == meaning)
    return tuple((column, factor) for column, spec in picked if (factor := spec.factor_to("kg/m3")))


def binder_masses(inputs: Sequence[ColumnSpec]) -> Sum:
    """The binder content: the sum of its parts where they are all masses, or else the table's own total."""
    parts = masses(inputs, group="binder")
    listed = sum(spec.group == "binder" for spec in inputs)
    return parts if masses(inputs, meaning="cement") and len(parts) == listed else masses(inputs, meaning="binder")[:1]


def recipe_terms(inputs: Sequence[ColumnSpec]) -> list[Term]:
    """Binder content and w/b, where the masses give them."""
    binder, water = binder_masses(inputs), masses(inputs, meaning="water")[:1]
    terms = [Term(name="Binder content (kg/m³)", numerator=binder)] if len(binder) > 1 else []
    return terms + ([Term(name="Water/binder", numerator=water, denominator=binder)] if binder and water else [])


class Recipe:
    """Keeps a table's ratio and total columns in step with its masses.

    A column is tied to a formula only if the tested rows bear that out, since a column headed w/c often holds w/b.
    """

    def __init__(self, inputs: Sequence[ColumnSpec], tested: Floats) -> None:
        binder, cement = binder_masses(inputs), masses(inputs, meaning="cement")
        self._water = masses(inputs, meaning="water")[:1]
        ratios = [Term(name="", numerator=self._water, denominator=d) for d in (binder, cement) if d and self._water]
        formulas = {
            "water_binder_ratio": ratios,
            "water_cement_ratio": ratios[::-1],
            "binder": [Term(name="", numerator=binder)] if cement and cement[0] in binder else [],
        }
        self.tied: dict[int, Term] = {}
        for column, spec in enumerate(inputs):
            agreement = [
                (np.isclose(term.evaluate(tested), tested[:, column], rtol=0.04).mean(), term)
                for term in formulas.get(spec.meaning or "", [])
            ]
            share, term = max(agreement, key=lambda pair: pair[0], default=(0, None))
            if term and share >= 0.7:
                self.tied[column] = term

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
