"""What a column is, apart from its values."""

import math
from typing import Literal

from core.common.records import Record
from core.concrete.meanings import Meaning, meanings
from core.concrete.units import factor

Role = Literal["input", "target", "result", "study", "label", "ignored"]
ROLE_WORDS: dict[Role, str] = {
    "input": "Input",
    "target": "Result to predict",
    "result": "Other result",
    "study": "Study",
    "label": "Label",
    "ignored": "Not used",
}


class ColumnSpec(Record):
    """A column's description, which travels with a trained model.

    Attributes
    ----------
    header
        The text that the user typed. No two columns of a table share one.
    meaning
        A key of `meanings()`, or None for a column that the program does not know.
    unit
        The unit of the column's own values. An ingredient in "%" or "fraction" is a share.
    categories
        For a column of text, the names that the codes 0, 1, ... stand for; None for a column of numbers.
    age
        The test age that its header names, in days.
    unit_assumed
        It is a coefficient whose unit neither the column nor the user stated.
    """

    header: str
    meaning: str | None = None
    unit: str | None = None
    categories: tuple[str, ...] | None = None
    age: float | None = None
    unit_assumed: bool = False

    @property
    def is_category(self) -> bool:
        return self.categories is not None

    @property
    def known(self) -> Meaning | None:
        return meanings().get(self.meaning or "")

    @property
    def group(self) -> str | None:
        return self.known.group if self.known else None

    def shown(self, value: float) -> float | str | None:
        """A value as the user knows it: a number, the name of a category, or None if it is unknown."""
        if math.isnan(value):
            return None
        return value if self.categories is None else self.categories[int(value)]

    @property
    def days_per_unit(self) -> float:
        """Of a time. One whose unit is not known is taken to be in days."""
        return self.factor_to("d") or 1.0

    def factor_to(self, unit: str) -> float | None:
        """What turns this column's values into `unit`, or None if nothing does."""
        return None if self.is_category else factor(self.unit, unit)
