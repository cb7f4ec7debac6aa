"""The columns of a table that follow from its others, such as w/b beside the masses, and how they are kept in step."""

from typing import Self

import numpy as np

from core.common.records import Floats, Record
from core.concrete.composition import Composition
from core.concrete.proportions import Proportion, proportions_of

ROUNDING = 0.03
"""How far a column may be from its formula: a w/b of 0.345 is written 0.34 or 0.35."""
EXACT_SCALE = 0.02
TIED_AGREEMENT = 0.7
"""A column that agrees with its formula on this share of the rows is kept in step when a mix is changed."""
REPEAT_AGREEMENT = 0.95
"""One that agrees on this share adds nothing to the Composition but its rounding."""


class DerivedColumns(Record):
    """By column: the formula, in the column's own unit, that the rows bear out best, and the share of them that do.

    A column headed w/c often holds w/b. And a table may give effective water in one column and all the water in
    another, so a formula that is always off is taken to be off by a constant factor.
    """

    formulas: dict[int, Proportion]
    agreement: dict[int, float]

    @classmethod
    def learn(cls, composition: Composition, X: Floats) -> Self:
        formulas = {}
        agreement = {}
        sources = composition.source_columns
        for column, spec in enumerate(composition.columns):
            is_quantity = spec.known and (spec.known.is_amount or spec.group == "ratio") and not spec.is_category
            if column in sources or not is_quantity:
                continue
            if formula := _best_formula(composition, X, column):
                values = X[:, column]
                agrees = np.isclose(formula.of(X), values, rtol=ROUNDING, atol=0.005 * np.nanmax(values))
                formulas[column] = formula
                agreement[column] = round(float(agrees[~np.isnan(values)].mean()), 2)
        return cls(formulas=formulas, agreement=agreement)

    @property
    def tied(self) -> dict[int, Proportion]:
        return {column: each for column, each in self.formulas.items() if self.agreement[column] >= TIED_AGREEMENT}

    @property
    def repeated(self) -> set[int]:
        return {column for column, share in self.agreement.items() if share >= REPEAT_AGREEMENT}

    def settle(self, X: Floats, changed: int | None = None) -> Floats:
        """The rows with every tied column made to agree. Changing a ratio moves the water; a total, each binder."""
        X = X.copy()
        tied = self.tied
        if changed in tied:
            wanted = X[:, changed].copy()
            tied.pop(changed).move(X, wanted)
            X[:, changed] = wanted
        for column, formula in tied.items():
            values = formula.of(X)
            X[:, column] = np.where(np.isnan(values), X[:, column], values)
        return X


def _best_formula(composition: Composition, X: Floats, column: int) -> Proportion | None:
    spec = composition.columns[column]
    best = None
    least_misfit = np.inf
    for each in proportions_of(composition):
        if spec.meaning not in each.meanings:
            continue
        with np.errstate(all="ignore"):
            scales = X[:, column] / each.unscaled.evaluate(X)
        scales = scales[np.isfinite(scales) & (scales > 0)]
        if not scales.size:
            continue
        exact = 1 / (spec.factor_to("" if each.bottom else composition.unit) or 1.0)
        scale = float(np.median(scales))
        is_exact = abs(scale / exact - 1) < EXACT_SCALE
        if is_exact:
            scale = exact
        misfit = float(np.mean(np.abs(scales / scale - 1)))
        if not is_exact:
            misfit += 0.01  # Of two that fit alike, the one that needs no factor is the likelier.
        if misfit < least_misfit:
            best = each.replace(scale=scale)
            least_misfit = misfit
    return best
