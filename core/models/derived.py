"""The inputs that a concrete technologist would work out before looking at a mix."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Floats
from core.data.columns import ColumnSpec
from core.models.terms import Sum, Term, column_terms


def _masses(inputs: Sequence[ColumnSpec], group: str) -> Sum:
    factors = ((column, spec.factor_to("kg/m3")) for column, spec in enumerate(inputs) if spec.group == group)
    return tuple((column, factor) for column, factor in factors if factor)


def concrete_terms(X: Floats, inputs: Sequence[ColumnSpec]) -> list[Term]:
    """The table's own columns with times on a log scale, then binder content, w/b and each addition's share."""
    terms = []
    for term in column_terms(X, inputs):
        column = term.numerator[0][0]
        is_time = inputs[column].meaning in ("age", "exposure") and term.category is None
        if is_time and not np.any(X[:, column] <= 0):
            term = term.replace(name=f"log {term.name}", curve="log")
        terms.append(term)
    binder = _masses(inputs, "binder")
    if any(inputs[column].meaning == "cement" for column, _ in binder):
        terms.append(Term(name="Binder content", numerator=binder))
        if water := _masses(inputs, "water"):
            terms.append(Term(name="Water/binder", numerator=water, denominator=binder))
        terms += [
            Term(name=f"{inputs[column].header} / binder", numerator=((column, factor),), denominator=binder)
            for column, factor in binder
            if inputs[column].meaning != "cement"
        ]
    return terms
