"""The inputs that a concrete technologist would work out before looking at a mix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.common.records import Floats
from core.data.columns import ColumnSpec
from core.models.inputs.terms import Sum, Term, column_terms

TIMES = ("age", "exposure")
_REACTIVITY = {"fly_ash": 0.4, "slag": 0.6, "silica_fume": 2.0, "metakaolin": 1.5, "limestone": 0.0}
"""How many kilograms of cement one of each addition is worth: usual k-values. Any other addition counts as half."""


@dataclass(frozen=True)
class Recipe:
    """Reads proportions from whichever columns a table has: masses, shares, totals or ratios."""

    inputs: Sequence[ColumnSpec]

    def amount(self, meaning: str, unit: str) -> Sum:
        """The sum, in `unit`, of the columns with this meaning or in this group."""
        chosen = ((column, spec) for column, spec in enumerate(self.inputs) if meaning in (spec.meaning, spec.group))
        return tuple((column, factor) for column, spec in chosen if (factor := spec.factor_to(unit)))

    def first(self, meaning: str) -> int | None:
        """The first column of numbers with this meaning."""
        found = (column for column, spec in enumerate(self.inputs) if spec.meaning == meaning and not spec.is_category)
        return next(found, None)

    @property
    def mass_unit(self) -> str:
        """kg/m³ if the cement can be had in it. Otherwise the cement's own, since ratios hold in any unit."""
        cement = self.first("cement")
        if cement is None or self.inputs[cement].factor_to("kg/m3"):
            return "kg/m3"
        return self.inputs[cement].unit or ""

    def mass(self, meaning: str) -> Sum:
        return self.amount(meaning, self.mass_unit)

    @property
    def parts(self) -> Sum:
        """The cement and each addition that is given as a mass, or nothing if the cement is not."""
        parts = tuple(part for part in self.mass("binder") if self.inputs[part[0]].group == "binder")
        return parts if self.mass("cement") else ()

    @property
    def binder(self) -> Sum:
        """The total binder, from its own column if the parts do not make it up."""
        total = tuple(part for part in self.mass("binder") if self.inputs[part[0]].group == "total")[:1]
        complete = len(self.parts) == sum(spec.group == "binder" for spec in self.inputs)
        return self.parts if (self.parts and complete) or not total else total

    def share(self, addition: str) -> Term | None:
        """An addition as a fraction of the binder."""
        name = f"{addition.replace('_', ' ').capitalize()} share"
        if self.binder and (mass := self.mass(addition)):
            return Term(name=name, numerator=mass, denominator=self.binder)
        given = self.amount(addition, "fraction") or self.amount(f"{addition}_cement_ratio", "fraction")
        return Term(name=name, numerator=given) if given else None

    @property
    def water_binder(self) -> Term | None:
        """Water over binder, or failing that over cement."""
        stated = self.first("water_binder_ratio")
        if stated is None and self.binder and (water := self.mass("water")):
            return Term(name="Water/binder", numerator=water, denominator=self.binder)
        column = self.first("water_cement_ratio") if stated is None else stated
        return None if column is None else Term(name="Water/binder", numerator=((column, 1.0),))


def concrete_terms(X: Floats, inputs: Sequence[ColumnSpec]) -> list[Term]:
    """The table's own columns with times on a log scale, then binder content, w/b and each addition's share."""
    terms = []
    for term in column_terms(X, inputs):
        column = term.numerator[0][0]
        if inputs[column].meaning in TIMES and term.category is None and not np.any(X[:, column] <= 0):
            term = term.replace(name=f"log {term.name}", curve="log")
        terms.append(term)
    recipe = Recipe(inputs)
    if recipe.parts:
        terms.append(Term(name="Binder content", numerator=recipe.binder))
    if binder := recipe.binder:
        if water := recipe.mass("water"):
            terms.append(Term(name="Water/binder", numerator=water, denominator=binder))
        terms += [
            Term(name=f"{inputs[column].header} / binder", numerator=((column, factor),), denominator=binder)
            for column, factor in recipe.mass("binder")
            if inputs[column].group == "binder" and inputs[column].meaning != "cement"
        ]
    return terms


def proportion_terms(inputs: Sequence[ColumnSpec]) -> list[Term]:
    """Effective w/b, the share of all additions, aggregate/binder and the sand ratio: what trees cannot work out."""
    recipe = Recipe(inputs)
    parts, sand, aggregate = recipe.parts, recipe.mass("fine_aggregate"), recipe.mass("aggregate")
    kinds = [inputs[column].meaning or "" for column, _ in parts]
    worth = [1.0 if kind == "cement" else _REACTIVITY.get(kind, 0.5) for kind in kinds]
    effective = tuple((column, factor * k) for (column, factor), k in zip(parts, worth, strict=True))
    ratios = {
        "Effective water/binder": (recipe.mass("water"), effective),
        "Cement / binder": (recipe.mass("cement"), recipe.binder),
        "Aggregate/binder": (aggregate, recipe.binder),
        "Sand ratio": (sand, aggregate),
    }
    return [Term(name=name, numerator=top, denominator=base) for name, (top, base) in ratios.items() if top and base]


def softened(terms: Sequence[Term], X: Floats) -> list[Term]:
    """Each amount as `ln(x + half its usual dose)`, since the first few kilograms of an ingredient do the most."""
    bent = []
    for term in terms:
        values = term.evaluate(X)
        if term.curve == "plain" and term.category is None and np.any(values > 0) and not np.any(values < 0):
            term = term.replace(name=f"log {term.name}", curve="log", offset=0.5 * float(values[values > 0].mean()))
        bent.append(term)
    return bent
