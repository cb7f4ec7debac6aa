"""A column while its meaning, unit, role and values are being worked out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.concrete.columns import ColumnSpec, Role
from core.concrete.meanings import Meaning, meanings
from core.data.grouping import row_groups
from core.importing.cells import CellTable, Problem, ProblemKind
from core.importing.dataset import Bounds, Column
from core.importing.doubts import Doubt, Doubts
from core.importing.headers import Header, read_parts
from core.importing.lexicon import Kind
from core.importing.options import ColumnChoice

NO_MEASUREMENT = 1e30
_LARGEST_VALUE = 30_000
"""Nothing that is measured on concrete is larger, in its usual units."""


@dataclass(eq=False)
class Draft:
    """
    Attributes
    ----------
    choice
        What the user, or a trained model, has settled about it.
    entries
        Each cell's `Lexicon` entry.
    usual_unit
        The unit to take if neither the header nor the cells give one.
    named_as_trained
        Its header is that of one of a model's columns, letter for letter.
    """

    table: CellTable
    index: int
    choice: ColumnChoice
    header: Header
    entries: np.ndarray
    values: Floats
    unreadable: Flags
    meaning: str | None = None
    unit: str | None = None
    unit_assumed: bool = False
    usual_unit: str | None = None
    named_as_trained: bool = False
    role: Role = "input"
    category: bool = False
    categories: tuple[str, ...] | None = None
    bounds: Bounds | None = None
    problems: list[Problem] = field(default_factory=list)
    doubts: Doubts = field(default_factory=dict)

    @classmethod
    def of(cls, table: CellTable, index: int, choice: ColumnChoice) -> "Draft":
        cells = table.columns[index]
        entries = table.lexicon.entries(cells.codes, cells.numbers)
        unreadable = np.zeros(len(table), dtype=bool)
        return cls(table, index, choice, read_parts(cells.parts), entries, entries["value"].copy(), unreadable)

    @property
    def name(self) -> str:
        return self.table.columns[self.index].header

    @property
    def kinds(self) -> Ints:
        return self.entries["kind"]

    @property
    def known(self) -> Meaning | None:
        return meanings().get(self.meaning or "")

    @property
    def group(self) -> str | None:
        return self.known.group if self.known else None

    def count(self, *kinds: Kind) -> int:
        return sum(int(np.count_nonzero(self.kinds == kind.value)) for kind in kinds)

    @property
    def is_empty(self) -> bool:
        return self.count(Kind.BLANK) == len(self.kinds)

    @property
    def sizes(self) -> Floats:
        """Its values above zero."""
        return self.values[self.values > 0]

    @property
    def typical(self) -> float:
        """The median of `sizes`, or zero."""
        return float(np.median(sizes)) if len(sizes := self.sizes) else 0.0

    @cached_property
    def likely_values(self) -> Floats:
        """Its values before the decimal mark is settled: 3,592 is read in the way that lies nearer to the others."""
        decimal = self.entries["value"]
        grouped = self.entries["grouped"]
        is_open = np.isfinite(grouped)
        values = np.where(np.abs(decimal) > NO_MEASUREMENT, np.nan, decimal)
        if not is_open.any():
            return values
        others = np.abs(decimal[~is_open & (np.abs(decimal) > 0)])
        if len(others):
            is_thousands = np.abs(grouped) < np.median(others) * 1000**0.5
        else:
            is_thousands = np.median(np.abs(grouped[is_open])) < _LARGEST_VALUE
        return np.where(is_open & is_thousands, grouped, values)

    @cached_property
    def likely_size(self) -> float:
        """`typical`, of the `likely_values`."""
        values = self.likely_values
        return float(np.median(values[values > 0])) if (values > 0).any() else 0.0

    @cached_property
    def cell_groups(self) -> Ints:
        """A code shared by the rows whose cells are the same."""
        cells = self.table.columns[self.index]
        return row_groups([cells.codes.astype(float), cells.numbers])

    def text(self, row: int) -> str:
        """A cell as typed, short enough to quote."""
        text = " ".join(self.table.text(row, self.index).split())
        return text if len(text) <= 40 else f"{text[:39]}…"

    def report(self, kind: ProblemKind, rows: Flags, message: str) -> None:
        """Note a problem with `rows`, if there are any. "{}" in the message stands for the first one's text."""
        if rows.any():
            message = message.replace("{}", f"“{self.text(int(rows.argmax()))}”", 1)
            self.problems.append(self.table.problem(kind, rows, self.index, f"{self.name}: {message}"))

    def assume(self, message: str) -> None:
        self.problems.append(self.table.column_problem("doubt", self.index, f"“{self.name}” {message}"))

    def ask(self, doubt: Doubt, readings: Sequence[str]) -> None:
        """Leave a question for the user, if more than one reading remains. The first is the one in use."""
        if len(readings) > 1:
            self.doubts[doubt] = tuple(readings)

    def discard(self, rows: Flags, message: str) -> None:
        """Make `rows` unknown, and say why."""
        self.report("unknown", rows, message)
        self.values[rows] = np.nan
        self.unreadable |= rows

    def finish(self) -> Column:
        spec = ColumnSpec(
            header=self.name,
            meaning=self.meaning,
            unit=self.unit,
            categories=self.categories,
            age=self.header.age,
            unit_assumed=self.unit_assumed,
        )
        doubts = dict(self.doubts)
        if self.choice.role:
            doubts.pop(Doubt.ROLE, None)
        return Column(spec, self.role, self.values, self.unreadable, self.bounds, doubts)
