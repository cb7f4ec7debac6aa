"""A small formula over a table's columns. It is plain data, so that numpy and a spreadsheet can both work it out."""

from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np

from core.common.records import Floats, Record

_CURVES: dict[str, Callable[[Floats], Floats]] = {
    "plain": np.positive,
    "log": np.log,
    "sqrt": np.sqrt,
    "inverse_sqrt": lambda value: 1 / np.sqrt(value),
}


class Term(Record):
    """`curve(offset + numerator / denominator) × times`; or 1 where a column holds `category`, and 0 elsewhere.

    The numerator and the denominator are weighted sums, each part of which is a column's index or another term.
    `name` is only for showing. Arithmetic on terms gives a term with no name, offset, curve or `times` of its own.
    """

    name: str = ""
    numerator: "tuple[tuple[int | Term, float], ...]"
    denominator: "tuple[tuple[int | Term, float], ...]" = ()
    offset: float = 0.0
    curve: Literal["plain", "log", "sqrt", "inverse_sqrt"] = "plain"
    category: int | None = None
    times: "Term | None" = None

    @classmethod
    def of_column(cls, column: int, weight: float = 1.0, name: str = "") -> "Term":
        return cls(name=name, numerator=((column, weight),))

    @classmethod
    def constant(cls, value: float) -> "Term":
        return cls(numerator=((cls(numerator=(), offset=1.0), value),))

    @classmethod
    def total(cls, terms: Iterable["Term"]) -> "Term":
        return cls(numerator=tuple(part for term in terms for part in term._as_sum()))

    def named(self, name: str) -> "Term":
        return self.replace(name=name)

    def __add__(self, other: "Term") -> "Term":
        return Term.total([self, other])

    def __sub__(self, other: "Term") -> "Term":
        return self + other * -1.0

    def __mul__(self, other: "Term | float") -> "Term":
        if isinstance(other, Term):
            return Term(numerator=((Term(numerator=self._as_sum(), times=other), 1.0),))
        return Term(numerator=tuple((part, weight * other) for part, weight in self._as_sum()))

    def __truediv__(self, other: "Term") -> "Term":
        return Term(numerator=self._as_sum(), denominator=other._as_sum())

    @property
    def columns(self) -> set[int]:
        columns = self.times.columns if self.times else set()
        for part, _ in self.numerator + self.denominator:
            columns |= part.columns if isinstance(part, Term) else {part}
        return columns

    def evaluate(self, X: Floats) -> Floats:
        """A value for each row of `X`. It is NaN where an input is missing or the formula has no finite value."""
        with np.errstate(all="ignore"):
            value = self._evaluate(X)
        return np.where(np.isfinite(value), value, np.nan)

    def _evaluate(self, X: Floats) -> Floats:
        value = _weighted_sum(self.numerator, X)
        if self.category is not None:
            return np.where(np.isnan(value), np.nan, value == self.category)
        if self.denominator:
            value = value / _weighted_sum(self.denominator, X)
        value = _CURVES[self.curve](value + self.offset)
        if self.times:
            value = value * self.times._evaluate(X)
        return value

    def _as_sum(self) -> "Sum":
        if self.denominator or self.offset or self.times or self.curve != "plain" or self.category is not None:
            return ((self, 1.0),)
        return self.numerator


Sum = tuple[tuple[int | Term, float], ...]


def _weighted_sum(parts: Sum, X: Floats) -> Floats:
    total = np.zeros(len(X))
    for part, weight in parts:
        values = part._evaluate(X) if isinstance(part, Term) else X[:, part]
        total += weight * values
    return total
