"""The numbers that a model sees, each declared once as a small formula over the table's columns."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from core.common.records import Floats, Record, require_shape
from core.concrete.columns import ColumnSpec
from core.concrete.terms import Term


def column_terms(X: Floats, inputs: Sequence[ColumnSpec]) -> list[Term]:
    """Each number as it is, and an indicator for each category that occurs."""
    terms = []
    for column, spec in enumerate(inputs):
        itself = ((column, 1.0),)
        if spec.categories is None:
            terms.append(Term(name=spec.header, numerator=itself))
        else:
            codes = [int(code) for code in np.unique(X[:, column]) if code >= 0]
            terms += [Term(name=f"{spec.header}: {spec.categories[c]}", numerator=itself, category=c) for c in codes]
    return terms


class Features(Record):
    """Terms with their scaling: `(term - centre) / scale`, and `fill` in place of a term that has no value."""

    terms: tuple[Term, ...]
    fill: Floats
    centre: Floats
    scale: Floats

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for name in ("fill", "centre", "scale"):
            require_shape(name, getattr(self, name), len(self.terms))
        return self

    @classmethod
    def learn(cls, terms: Sequence[Term], X: Floats, scaling: Literal["standard", "range"] = "standard") -> Self:
        """Scale to mean 0 and deviation 1, or onto 0 to 1. Terms that are constant or repeat another are dropped."""
        kept = []
        rows = []
        seen = set()
        for term in terms:
            values = term.evaluate(X)
            present = values[~np.isnan(values)]
            if not present.size or np.ptp(present) <= 1e-12 * np.abs(present).max():
                continue
            fill = np.median(present) if term.category is None else present.mean()
            values = np.nan_to_num(values, nan=fill)
            shape = (np.round((values - values.mean()) / values.std(), 8) + 0.0).tobytes()
            if shape not in seen:
                seen.add(shape)
                kept.append(term)
                standard = scaling == "standard"
                rows.append((fill, values.mean(), values.std()) if standard else (fill, values.min(), np.ptp(values)))
        fills, centre, scale = np.reshape(rows, (-1, 3)).T
        return cls(terms=tuple(kept), fill=fills, centre=centre, scale=scale)

    def evaluate(self, X: Floats) -> Floats:
        """Each term's value for each row, unscaled and with its gaps."""
        return np.array([term.evaluate(X) for term in self.terms]).reshape(len(self.terms), len(X)).T

    def transform(self, X: Floats) -> Floats:
        values = self.evaluate(X)
        return np.ascontiguousarray((np.where(np.isnan(values), self.fill, values) - self.centre) / self.scale)
