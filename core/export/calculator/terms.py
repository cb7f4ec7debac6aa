"""`Term` and `Features` as formulas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.concrete.terms import Sum, Term
from core.export.calculator.formulas import IFERROR, LN, SQRT, Formula, clipped, total
from core.export.calculator.pages import Cells, Page
from core.models.inputs.features import Features

GAP = "not given"
"""Stands for a missing input. Arithmetic on it is an error, as arithmetic on NaN is NaN."""

_CURVES: dict[str, Callable[[Formula], Formula]] = {
    "plain": lambda value: value,
    "log": LN,
    "sqrt": SQRT,
    "inverse_sqrt": lambda value: 1 / SQRT(value),
}


@dataclass(frozen=True, eq=False)
class Mix:
    """The typed mix as the model reads it, and the sheets on which to work.

    `inputs` hold numbers, category codes or `GAP`. `laboratory` is 1 for a new laboratory, or else 2 plus its place in
    `studies`, which pairs each code with its name.
    """

    inputs: Sequence[Formula]
    laboratory: Formula
    studies: dict[int, str]
    weights: Page
    working: Page

    def term(self, term: Term) -> Formula:
        """An error where `Term.evaluate` gives NaN."""
        value = self._sum(term.numerator)
        if term.category is not None:
            # The product with zero passes a gap's error on.
            return 1 * value.equals(term.category) + 0 * value
        if term.denominator:
            value = value / self._sum(term.denominator)
        value = _CURVES[term.curve](value + term.offset if term.offset else value)
        return value * self.term(term.times) if term.times else value

    def scaled(self, title: str, features: Features, page: Page | None = None, farthest: float | None = None) -> Cells:
        """`features.transform`, as one row. Its constants go on `page`, or else with the weights."""
        names = names_of(features)
        labels = ["If it is not given", "Centre", "Scale"]
        constants = (page or self.weights).table(title, names, labels, [features.fill, features.centre, features.scale])
        filled = [IFERROR(1 * self.term(term), constants.cell(0, c)) for c, term in enumerate(features.terms)]
        values = self.working.table(title, names, ["Value"], [filled])
        scaled = [(values.cell(0, c) - constants.cell(1, c)) / constants.cell(2, c) for c in range(len(names))]
        return self.working.more("Scaled", [clipped(z, -farthest, farthest) if farthest else z for z in scaled])

    def _sum(self, parts: Sum) -> Formula:
        weighted = []
        for part, weight in parts:
            value = self.term(part) if isinstance(part, Term) else self.inputs[part]
            weighted.append(value if weight == 1 else weight * value)
        return total(weighted)


def names_of(features: Features) -> list[str]:
    return [term.name for term in features.terms]
